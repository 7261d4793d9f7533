"""What the user has done to a show, with the faces that each action is about."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import groupby

import numpy as np

from facetracks.core.nouns import UNKNOWN
from facetracks.review.editions import Editions, TrackRef, edition_of
from facetracks.store.corrections import Correction, Kind, Place, by_video
from facetracks.store.placement import tracks_at
from facetracks.store.results import ShowResult


@dataclass(frozen=True)
class Action:
    number: int
    kind: Kind
    text: str
    undone: bool
    rows: list[int]  # Of the present result, those marked as not a face too.
    tracks: list[TrackRef]  # For each of the rows.
    episode: str  # Empty for a merge, which is about the whole show.
    time: float | None


class History:
    def __init__(self, editions: Editions) -> None:
        self._tracks_at = cache(lambda edition, places: tracks_at(editions.features(edition), places))

    def actions(self, show: ShowResult, corrections: Sequence[Correction], *, undone: bool) -> list[Action]:
        """The latest first. `corrections` are the show's own."""
        editions = [edition_of(episode) for episode in show.episodes]
        groups = groupby(corrections, key=lambda one: one.action)
        return [self._action(show, editions, list(group), undone) for _, group in groups][::-1]

    def _action(self, show: ShowResult, editions: list[str], action: list[Correction], undone: bool) -> Action:
        first, of_row = action[0], show.evidence.tracks.episode
        starts, of_video = np.searchsorted(of_row, range(len(editions))).tolist(), by_video(action)
        rows = [
            start + index
            for episode, edition, start in zip(show.episodes, editions, starts, strict=True)
            for one in of_video[episode.record.video_info.digest].values()
            if one.places
            for index in self._tracks_at(edition, one.places)
        ]
        if first.kind == "split" and not undone:
            rows = [*_first_parts(show, rows, first.places[0]), *rows]
        rows = list(dict.fromkeys(rows))
        tracks = [TrackRef(editions[at], row - starts[at]) for row, at in zip(rows, of_row[rows].tolist(), strict=True)]
        when = first.places[0] if first.places else first.span
        episode = next(episode.name for episode in show.episodes if first.concerns(episode.record)) if when else ""
        return Action(first.action, first.kind, _text(action), undone, rows, tracks, episode, when[0] if when else None)


def _first_parts(show: ShowResult, second_parts: list[int], place: Place) -> list[int]:
    pairs = show.evidence.links.splits
    pairs = pairs[np.isin(pairs, second_parts).any(axis=1)]
    return [row for row in pairs.ravel().tolist() if show.evidence.tracks.start[row] < place[0] - 1e-2]


def _text(action: list[Correction]) -> str:
    first = action[0]
    tracks = "a track" if len(action) == 1 else f"{len(action)} tracks"
    if first.kind != "merge" and len({(one.kind, one.name) for one in action}) > 1:
        return f"Corrected {tracks}"
    return {
        "name": f"Put {tracks} outside the cast" if first.name == UNKNOWN else f"Named {tracks} {first.name}",
        "speaker": f"Gave a line to {first.name}",
        "not_face": f"Marked {tracks} as not a face",
        "split": f"Split {tracks}",
        "merge": f"Merged {first.old_name} into {first.name}"
        if first.into or not first.person
        else f"Renamed {first.old_name} to {first.name}",
    }[first.kind]
