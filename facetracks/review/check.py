"""Check mode: a random sample of tracks, named by the user without seeing the result's names.

The answers are kept like corrections, in `OUT/checks.json`, but never reach naming. Truth files are made from them.
"""

from collections import Counter
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from facetracks.analysis.scores import wilson
from facetracks.core.nouns import UNKNOWN, Track
from facetracks.files.tables import write_table
from facetracks.output.result_files import csv_file
from facetracks.review.editions import TrackRef, correction_in, edition_of
from facetracks.review.session import Session
from facetracks.store.corrections import Correction, Corrections, Place
from facetracks.store.placement import places_of, tracks_at
from facetracks.store.results import EpisodeResult, ShowResult
from facetracks.store.stages import fingerprint
from facetracks.store.typed_names import identity, spelled
from facetracks.text.names import name_key


@dataclass(frozen=True)
class Tally:
    right: int
    answered: int
    left_out: int
    corrected: int  # Of those answered, how many have their name from a correction.
    interval: tuple[float, float]
    next_row: int | None
    last_action: int | None
    files: list[str]


def truth_path(episode: EpisodeResult) -> Path:
    return episode.folder / f"{episode.folder.name}.truth.csv"


class Check:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._answers = Corrections(session.out, "checks")
        self._tracks_at = cache(self._find_tracks)

    def answer(self, show: str, track: TrackRef, name: str | None) -> None:
        """None leaves the track out, as one that cannot be told or is no face."""
        with self._session.lock:
            editions, found = self._session.editions, self._session.show(show)
            episode = editions.episode(editions.present(track.edition))
            places = places_of(editions.features(track.edition), editions.index(track))
            details = {} if name is None else {"name": (name := spelled(found, name)), **identity(found, name)}
            self._answers.add([correction_in(episode, "name" if details else "not_face", places=places, **details)])
            self._write_truth(episode)

    def undo(self, action: int) -> None:
        with self._session.lock:
            undone = self._answers.undo(action)
            for episode in self._session.result().episodes:
                if any(answer.concerns(episode.record) for answer in undone):
                    self._write_truth(episode)

    def tally(self, show: ShowResult) -> Tally:
        answers = self._answers.read()
        counts: Counter[str] = Counter()
        waiting, actions, files = [], [], []
        for episode in show.episodes:
            asked, by_index = set(), {track.index: track for track in episode.tracks}
            for answer in _latest(answers, episode):
                tracks = self._tracks_at(edition_of(episode), answer.places)
                asked.update(tracks)
                actions.append(answer.action)
                counts[answer.kind] += 1
                if answer.kind == "name":
                    track = by_index.get(tracks[-1]) if tracks else None
                    true_name = show.shown.get(answer.person or answer.name, answer.name)
                    counts["right"] += name_key(track.name if track else UNKNOWN) == name_key(true_name)
                    counts["corrected"] += bool(track and track.source == "correction")
            if asked and truth_path(episode).is_file():
                files.append(str(truth_path(episode)))
            waiting += [(lot, track.row) for lot, track in _lots(episode) if track.index not in asked]
        return Tally(
            right=counts["right"],
            answered=counts["name"],
            left_out=counts["not_face"],
            corrected=counts["corrected"],
            interval=wilson(counts["right"], counts["name"]),
            next_row=min(waiting)[1] if waiting else None,
            last_action=max(actions, default=None),
            files=files,
        )

    def _find_tracks(self, edition: str, places: tuple[Place, ...]) -> list[int]:
        """The longest last."""
        features = self._session.editions.features(edition)
        return sorted(tracks_at(features, places), key=lambda track: len(features.time[features.rows(track)]))

    def _write_truth(self, episode: EpisodeResult) -> None:
        width, height = episode.record.video_info.width, episode.record.video_info.height
        rows = [
            (f"{time:.3f}", answer.action, *np.multiply(box, [width, height] * 2).round(1).tolist(), answer.name)
            for answer in _latest(self._answers.read(), episode)
            for time, *box in answer.places
            if answer.kind == "name"
        ]
        if not rows:
            truth_path(episode).unlink(missing_ok=True)
            return
        with csv_file(truth_path(episode)) as file:
            write_table(file, ("time", "track", "x", "y", "w", "h", "name"), rows)


def _latest(answers: list[Correction], episode: EpisodeResult) -> list[Correction]:
    """Two tabs may have answered the same question."""
    return list({answer.places: answer for answer in answers if answer.concerns(episode.record)}.values())


def _lots(episode: EpisodeResult) -> list[tuple[float, Track]]:
    """Tracks are asked about in the order of a random number, which depends on nothing that naming decides."""
    generator = np.random.default_rng(int(fingerprint(episode.name, episode.record.video_info.digest), 16))
    lots = generator.random(max((track.index + 1 for track in episode.tracks), default=0)).tolist()
    return [(lots[track.index], track) for track in episode.tracks]
