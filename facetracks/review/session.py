"""A run under review: its present result, and what the user can do to it."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from facetracks.core.errors import FacetracksError
from facetracks.core.features import EpisodeFeatures
from facetracks.core.nouns import UNKNOWN
from facetracks.execution.naming import load
from facetracks.review.editions import Editions, Stale, TrackRef, correction_in, edition_of
from facetracks.store.corrections import Correction, Corrections, Kind, Place
from facetracks.store.identities import person_shown_as, replay
from facetracks.store.placement import lines_at, places_of, tracks_at
from facetracks.store.results import EpisodeResult, Result, ShowResult
from facetracks.store.stages import Store, fingerprint
from facetracks.store.typed_names import cast_names, identity, spelled

_SAME_SPAN_SECONDS = 0.3
_LATEST_SECONDS = 1e7


@dataclass(frozen=True)
class Change:
    """A track whose name changed without being corrected itself."""

    row: int
    old_name: str


@dataclass(frozen=True)
class Outcome:
    action: int
    changes: list[Change]


class Session:
    """Every action is on disk before naming starts. Safe to use from several threads."""

    def __init__(self, out: Path | str) -> None:
        self.out = Path(out).absolute()
        self.corrections = Corrections(self.out)
        self.editions = Editions()
        self.lock = threading.RLock()
        self.version = ""
        self._result: Result
        self.result()

    def result(self) -> Result:
        """Follows whatever a new run, an import or another server has written meanwhile."""
        with self.lock:
            paths = Store(self.out).folder / "run.json", self.corrections.path
            states = (path.stat() for path in paths if path.is_file())
            version = fingerprint([(state.st_ino, state.st_size, state.st_mtime_ns) for state in states])
            if version != self.version:
                self._result, self.version = load(self.out), version
                self.editions.update(self._result.episodes)
            return self._result

    def show(self, name: str) -> ShowResult:
        for show in self.result().shows:
            if show.name == name:
                return show
        raise Stale

    def name(self, show: str, tracks: Sequence[TrackRef], name: str) -> Outcome:
        """Confirms, renames, or names a whole cluster."""
        with self.lock:
            found = self.show(show)
            name, corrections = spelled(found, name), []
            for track in tracks:
                shown = self.editions.episode(self.editions.present(track.edition)).track(track.index)
                who = identity(found, name, shown.row if shown else None)
                corrections.append(replace(self._correction("name", track), name=name, **who))
            return self._act(show, corrections)

    def name_line(self, show: str, edition: str, start: float, end: float, name: str) -> Outcome:
        """Who says the line from `start` to `end` in that edition's episode. UNKNOWN takes its speaker away."""
        with self.lock:
            found = self.show(show)
            episode, name = self.editions.episode(self.editions.present(edition)), spelled(found, name)
            correction = correction_in(episode, "speaker", span=(start, end), name=name, **identity(found, name))
            if not 0 <= start <= end <= _LATEST_SECONDS or lines_at(episode.speech, [correction]) == [None]:
                raise Stale
            return self._act(show, [correction])

    def not_face(self, show: str, tracks: Sequence[TrackRef]) -> Outcome:
        with self.lock:
            return self._act(show, [self._correction("not_face", track) for track in tracks])

    def split(self, show: str, track: TrackRef, time: float) -> Outcome:
        """The frame shown at `time` starts the second part."""
        with self.lock:
            features = self.editions.features(track.edition)
            times = features.time[features.rows(self.editions.index(track))]
            earlier = times[times <= time + 1e-3]
            if len(earlier) < 2 or time >= features.track_ends[track.index]:
                raise FacetracksError("Move the video to the first frame of the second person, inside this track")
            return self._act(show, [self._correction("split", track, at=float(earlier[-1]))])

    def merge(self, show: str, old_name: str, name: str) -> Outcome:
        """Everything of `old_name` goes to `name`, which may be new."""
        with self.lock:
            found = self.show(show)
            if old_name not in cast_names(found):
                raise FacetracksError(f"There is no character called {old_name}")
            name = spelled(found, name, replacing=old_name)
            if name == old_name:
                raise FacetracksError(f"Choose a name other than {old_name}")
            # One for each episode, so that the merge holds while any of them is in the run.
            into = person_shown_as(name, found.shown | {UNKNOWN: UNKNOWN}) or ""
            details = identity(found, old_name) | {"name": name, "old_name": old_name, "into": into}
            merges = [correction_in(episode, "merge", **details) for episode in found.episodes]
            return self._act(show, merges)

    def undo(self, show: str, action: int) -> Outcome:
        with self.lock:
            before = self.show(show)
            if not self.corrections.undo(action, partial(_with_people, before)):
                raise Stale
            return Outcome(action, _changes(before, self.show(show)))

    def _act(self, show: str, corrections: list[Correction]) -> Outcome:
        if not corrections:
            raise FacetracksError("Choose a face first")
        before = self.show(show)
        action = self.corrections.add(corrections)
        after = self.show(show)
        return Outcome(action, [change for change in _changes(before, after) if change.row not in after.answers])

    def _correction(self, kind: Kind, track: TrackRef, *, at: float | None = None) -> Correction:
        """Tied to the face that the page showed, whatever number that face has now."""
        self.result()
        episode, features = self.editions.episode(track.edition), self.editions.features(track.edition)
        places = places_of(features, self.editions.index(track))
        if (present := self.editions.present(track.edition)) != track.edition:
            _check_unchanged(features, track.index, places, self.editions.features(present))
        places = places if at is None else places_of(features, track.index, at)
        return correction_in(episode, kind, places=places)


def _with_people(show: ShowResult, corrections: list[Correction]) -> list[Correction]:
    """Corrections that give only a name mean whoever had it then, which undoing a rename would hide."""
    own = [one for one in corrections if any(one.concerns(episode.record) for episode in show.episodes)]
    filled = dict(
        zip(
            own,
            replay(own, [*show.evidence.names.tolist(), *(one.name for one in show.called if one.accepted)])[0],
            strict=True,
        )
    )
    return [correction if correction.person else filled.get(correction, correction) for correction in corrections]


def _check_unchanged(old: EpisodeFeatures, index: int, places: Sequence[Place], new: EpisodeFeatures) -> None:
    found = tracks_at(new, places)
    if len(found) != 1:
        raise Stale
    moved = new.track_starts[found[0]] - old.track_starts[index], new.track_ends[found[0]] - old.track_ends[index]
    if max(map(abs, moved)) > _SAME_SPAN_SECONDS:
        raise Stale


def _changes(before: ShowResult, after: ShowResult) -> list[Change]:
    changes, earlier = [], {episode.name: episode.tracks for episode in before.episodes}
    for episode in after.episodes:
        old = {track.index: track for track in earlier.get(episode.name, [])}
        changes += [
            Change(track.row, was.name)
            for track in episode.tracks
            if (was := old.get(track.index)) and was.name != track.name and was.start == track.start
        ]
    return changes


def track_ref(episode: EpisodeResult, index: int) -> TrackRef:
    return TrackRef(edition_of(episode), index)
