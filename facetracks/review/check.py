"""Check accuracy: a random sample of tracks, named by the user without seeing the result's names."""

from dataclasses import dataclass
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from facetracks.analysis.checks import (
    CHECKS_FILE,
    as_shown,
    checks_in,
    read_checks,
)
from facetracks.analysis.scores import Samples, percent, wilson
from facetracks.analysis.truth import MISSED, PersonNumbers, checked_boxes, stored_boxes
from facetracks.core.nouns import UNKNOWN, Track
from facetracks.review.editions import Stale, TrackRef, correction_in, edition_of
from facetracks.review.session import Session
from facetracks.store.corrections import Correction, Place
from facetracks.store.placement import places_of, tracks_at
from facetracks.store.results import EpisodeResult, Result, ShowResult
from facetracks.store.stages import fingerprint
from facetracks.store.typed_names import identity, spelled

_UPCOMING = 30  # The page asks these while earlier answers are still being saved.
_SCORED_EPISODES = 1024


class _Counts(NamedTuple):
    right: int
    answered: int
    corrected: int  # Of those answered, how many have their name from a correction.


@dataclass(frozen=True)
class Tally:
    right: int
    answered: int
    corrected: int
    left_out: int
    accuracy: float  # In per cent, as `evaluate` gives it for this show's episodes.
    interval: tuple[float, float]
    all_shows: float | None  # What `evaluate` gives, where other shows have answers too.
    upcoming: list[int]  # Rows.
    last_action: int | None
    names: list[str]  # Given in answers.
    file: str


class Check:
    def __init__(self, session: Session) -> None:
        self._session, self._path = session, session.out / CHECKS_FILE
        self._tracks_at = cache(self._find_tracks)
        self._counts = lru_cache(_SCORED_EPISODES)(self._count)

    def answer(self, show: str, track: TrackRef, name: str | None) -> None:
        """None leaves the track out, as one that cannot be told or is no face."""
        with self._session.lock:
            editions, found = self._session.editions, self._session.show(show)
            places = places_of(editions.features(track.edition), editions.index(track))
            details = {} if name is None else {"name": (name := spelled(found, name)), **identity(found, name)}
            answer = correction_in(
                editions.episode(track.edition), "name" if details else "not_face", places=places, **details
            )
            checks_in(self._path).add([answer])

    def undo(self, action: int) -> None:
        if not checks_in(self._path).undo(action):
            raise Stale

    def tally(self, name: str) -> Tally:
        with self._session.lock:
            result, show = self._session.result(), self._session.show(name)
            answers = read_checks(result, self._path)
            own = [one for episode in show.episodes for one in answers[episode.name]]
            counts, of_all = self._total(result, [show], answers), self._total(result, result.shows, answers)
            low, high = wilson(counts.right, counts.answered)
            return Tally(
                **counts._asdict(),
                left_out=sum(one.kind == "not_face" for one in own),
                accuracy=percent(counts.right, counts.answered),
                interval=(percent(low, 1), percent(high, 1)),
                all_shows=percent(of_all.right, of_all.answered) if of_all != counts else None,
                upcoming=self._upcoming(show, answers),
                last_action=max((one.action for one in own), default=None),
                names=sorted({one.name for one in as_shown(show, own)} - {"", UNKNOWN}),
                file=str(self._path),
            )

    def _total(self, result: Result, shows: list[ShowResult], answers: dict[str, list[Correction]]) -> _Counts:
        counts = [
            self._counts(result.key, show.name, place, tuple(answers[episode.name]))
            for show in shows
            for place, episode in enumerate(show.episodes)
        ]
        return _Counts(*map(sum, zip(*counts, strict=True)))

    def _count(self, _result_key: str, name: str, place: int, answers: tuple[Correction, ...]) -> _Counts:
        """By the steps that `evaluate` takes."""
        if all(answer.kind != "name" for answer in answers):
            return _Counts(0, 0, 0)
        show = self._session.show(name)
        episode = show.episodes[place]
        truth = checked_boxes(self._path, show, episode, list(answers))
        samples = Samples.compare(truth, stored_boxes(episode), PersonNumbers()).faces
        right = samples.track_person == samples.track_answer
        found = [episode.tracks[track] for track in set(samples.found_track.tolist()) - {MISSED}]
        return _Counts(int(right.sum()), len(right), sum(track.source == "correction" for track in found))

    def _upcoming(self, show: ShowResult, answers: dict[str, list[Correction]]) -> list[int]:
        waiting = []
        for episode in show.episodes:
            edition = edition_of(episode)
            asked = {track for answer in answers[episode.name] for track in self._tracks_at(edition, answer.places)}
            waiting += [(lot, track.row) for lot, track in _lots(episode) if track.index not in asked]
        return [row for _, row in sorted(waiting)[:_UPCOMING]]

    def _find_tracks(self, edition: str, places: tuple[Place, ...]) -> list[int]:
        return tracks_at(self._session.editions.features(edition), places)


def _lots(episode: EpisodeResult) -> list[tuple[float, Track]]:
    """Tracks are asked about in the order of a random number, which depends on nothing that naming decides."""
    generator = np.random.default_rng(int(fingerprint(episode.name, episode.record.video_info.digest), 16))
    lots = generator.random(max((track.index + 1 for track in episode.tracks), default=0)).tolist()
    return [(lots[track.index], track) for track in episode.tracks]
