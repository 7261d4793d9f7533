"""A run under review: its present result, and what the user can do to it."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from facetracks.core.errors import FacetracksError
from facetracks.core.features import EpisodeFeatures
from facetracks.execution.naming import load
from facetracks.review.editions import Editions, Stale, TrackRef, correction_in, edition_of
from facetracks.review.history import Action, History
from facetracks.store.corrections import Correction, Corrections, Kind
from facetracks.store.identities import person_shown_as, replay
from facetracks.store.ownership import by_show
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
    rows: list[int]  # The faces that the action is about, in the result after it.


class Session:
    """Every action is on disk before naming starts. Safe to use from several threads."""

    def __init__(self, out: Path | str) -> None:
        self.out = Path(out).absolute()
        self.corrections = Corrections(self.out)
        self.editions = Editions()
        self._history, self._actions = History(self.editions), dict[str, list[Action]]()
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
                self._actions.clear()
            return self._result

    def show(self, name: str) -> ShowResult:
        for show in self.result().shows:
            if show.name == name:
                return show
        raise Stale

    def own(self, show: str, corrections: Sequence[Correction]) -> list[Correction]:
        """Those that belong to the show, addressed to its present videos."""
        records = [episode.record for episode in self.result().episodes]
        return by_show(Store(self.out), records, corrections).get(show, [])

    def history(self, show: str) -> list[Action]:
        """What can be redone, the next first; then what holds, the newest first."""
        with self.lock:
            found = self.show(show)
            if show not in self._actions:
                log = self.corrections.log()
                undone = self._history.actions(found, self.own(show, log.undone), undone=True)
                self._actions[show] = undone + self._history.actions(found, self.own(show, log.holding), undone=False)
            return self._actions[show]

    def name(self, show: str, tracks: Sequence[TrackRef], name: str, *, keep_answers: bool = False) -> Outcome:
        """Confirms or renames tracks. With `keep_answers`, those that the user has answered stay as they are."""
        with self.lock:
            found = self.show(show)
            name, corrections = spelled(found, name), []
            answered = {*found.answers, *found.not_faces} if keep_answers else set()
            for track in tracks:
                row = self._row(found, track)
                if row not in answered:
                    corrections.append(self._correction("name", track, name=name, **identity(found, name, row)))
            if tracks and not corrections:
                raise FacetracksError("You have answered each of these faces already")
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
            for track in tracks:
                self._row(self.show(show), track)
            return self._act(show, [self._correction("not_face", track) for track in tracks])

    def split(self, show: str, track: TrackRef, time: float) -> Outcome:
        """The frame shown at `time` starts the second part."""
        with self.lock:
            self._row(self.show(show), track)
            features = self.editions.features(track.edition)
            times = features.time[features.rows(track.index)]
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
            into = person_shown_as(name, found.shown) or ""
            details = identity(found, old_name) | {"name": name, "old_name": old_name, "into": into}
            merges = [correction_in(episode, "merge", **details) for episode in found.episodes]
            return self._act(show, merges)

    def undo(self, show: str, action: int) -> Outcome:
        return self._move(show, action, partial(self.corrections.undo, complete=partial(self._with_people, show)))

    def redo(self, show: str, action: int) -> Outcome:
        return self._move(show, action, self.corrections.redo)

    def _move(self, show: str, action: int, move: Callable[[int], list[Correction]]) -> Outcome:
        with self.lock:
            before = self.show(show)
            if not self._action(show, action) or not move(action):
                raise Stale
            return self._outcome(before, action)

    def _act(self, show: str, corrections: list[Correction]) -> Outcome:
        if not corrections:
            raise FacetracksError("Choose a face first")
        before = self.show(show)
        return self._outcome(before, self.corrections.add(corrections))

    def _outcome(self, before: ShowResult, action: int) -> Outcome:
        rows = [row for one in self._action(before.name, action) for row in one.rows]
        return Outcome(action, _changes(before, self.show(before.name), set(rows)), rows)

    def _action(self, show: str, number: int) -> list[Action]:
        """Empty if the show has none of that number."""
        return [action for action in self.history(show) if action.number == number]

    def _row(self, show: ShowResult, track: TrackRef) -> int:
        """The present row of the face that the page showed. Stale if it has changed or is another show's."""
        present, index = self.editions.present(track.edition), self.editions.index(track)
        if present != track.edition:
            index = _same_track(self.editions.features(track.edition), index, self.editions.features(present))
        editions = [edition_of(episode) for episode in show.episodes]
        if present not in editions:
            raise Stale
        return int(show.evidence.tracks.episode.searchsorted(editions.index(present))) + index

    def _correction(self, kind: Kind, track: TrackRef, at: float | None = None, **details: Any) -> Correction:
        places = places_of(self.editions.features(track.edition), track.index, at)
        return correction_in(self.editions.episode(track.edition), kind, places=places, **details)

    def _with_people(self, show: str, corrections: list[Correction]) -> list[Correction]:
        """Corrections that give only a name mean whoever had it then, which undoing a rename would hide."""
        found = self.show(show)
        speakers = [*found.evidence.names.tolist(), *(one.name for one in found.called if one.accepted)]
        filled = {(one.action, one.kind, one.name): one for one in replay(self.own(show, corrections), speakers)[0]}
        return [
            replace(one, person=known.person, into=known.into, speaks=known.speaks)
            if not one.person and (known := filled.get((one.action, one.kind, one.name)))
            else one
            for one in corrections
        ]


def _same_track(old: EpisodeFeatures, index: int, new: EpisodeFeatures) -> int:
    found = tracks_at(new, places_of(old, index))
    if len(found) != 1:
        raise Stale
    moved = new.track_starts[found[0]] - old.track_starts[index], new.track_ends[found[0]] - old.track_ends[index]
    if max(map(abs, moved)) > _SAME_SPAN_SECONDS:
        raise Stale
    return found[0]


def _changes(before: ShowResult, after: ShowResult, corrected: set[int]) -> list[Change]:
    changes, earlier = [], {episode.name: episode.tracks for episode in before.episodes}
    for episode in after.episodes:
        old = {track.index: track for track in earlier.get(episode.name, [])}
        changes += [
            Change(track.row, was.name)
            for track in episode.tracks
            if (was := old.get(track.index))
            and was.name != track.name
            and was.start == track.start
            and track.row not in corrected
        ]
    return changes


def track_ref(episode: EpisodeResult, index: int) -> TrackRef:
    return TrackRef(edition_of(episode), index)
