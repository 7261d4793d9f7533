"""The result of a run, as Python objects."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, field, fields, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from facetracks.core.arrays import rank_in_group
from facetracks.core.errors import FacetracksError, InputError
from facetracks.core.features import EpisodeFeatures
from facetracks.core.labels import PERSON_LABEL, face_label
from facetracks.core.nouns import UNKNOWN, Episode, Speech, Track
from facetracks.core.settings import Settings
from facetracks.core.spans import Span, spans_by_name, total_seconds
from facetracks.evidence.table import LOG_LENGTH, Evidence, Source
from facetracks.naming.outcome import CalledName, Naming, People
from facetracks.store.cast import Cast
from facetracks.store.corrections import Correction
from facetracks.store.placement import split_tracks
from facetracks.store.record import EpisodeRecord
from facetracks.store.stages import Store

if TYPE_CHECKING:
    import pandas

_EXAMPLES_PER_CHARACTER = 40
_VOICES_PER_CHARACTER = 20
_MIN_EXAMPLE_CONFIDENCE = 0.9


class FaceBox(NamedTuple):
    """A row of faces.csv."""

    time: float
    track: str
    x: float
    y: float
    w: float
    h: float
    name: str
    confidence: float


class Attribution(NamedTuple):
    """The fields of a `Speech` that naming or the user decides."""

    speaker: str
    source: str
    confidence: float
    cluster: int


@dataclass(frozen=True)
class EpisodeResult:
    record: EpisodeRecord
    tracks: list[Track] = field(repr=False)  # Without those that the user marked as not a face.
    unplaced_corrections: int  # The user's corrections that fit none of the present tracks and lines.
    store: Store = field(repr=False)
    splits: tuple[Correction, ...] = field(repr=False)
    renames: dict[str, str] = field(repr=False)
    speakers: dict[int, Attribution] = field(default_factory=dict, repr=False)  # By line.

    @property
    def episode(self) -> Episode:
        return self.record.episode

    @property
    def name(self) -> str:
        return self.episode.name

    @property
    def folder(self) -> Path:
        return self.store.out / self.name

    @cached_property
    def speech(self) -> list[Speech]:
        lines = self.record.speech(self.store)
        for number, line in enumerate(lines):
            if found := self.speakers.get(number):
                kind = "none" if not found.speaker else "voice" if line.kind == "voice" else "character"
                lines[number] = replace(line, kind=kind, **found._asdict())  # type: ignore[arg-type]
            elif line.speaker:
                lines[number] = replace(line, speaker=self.renames.get(line.speaker, line.speaker), source="text")
        return lines

    def track(self, index: int) -> Track | None:
        return next((track for track in self.tracks if track.index == index), None)

    def features(self) -> EpisodeFeatures:
        """Boxes, shots and portraits. Read from disk on each call, so that a season need not fit in memory."""
        return split_tracks(self.record.video_info.features(self.store), self.splits)[0]

    def faces(self) -> Iterator[FaceBox]:
        """Every face in every frame, in order of time."""
        features, tracks = self.features(), {track.index: track for track in self.tracks}
        rows = np.argsort(features.time, kind="stable")
        columns = features.time[rows], features.track[rows], *features.box[rows].astype(float).round(1).T
        for time, index, x, y, w, h in zip(*(column.tolist() for column in columns), strict=True):
            if track := tracks.get(index):
                yield FaceBox(time, track.id, x, y, w, h, track.name, track.confidence)

    def sightings(self) -> list[tuple[Track, Span]]:
        """When each track has a box. Only the user's own tracks can go out of sight and return."""
        if not self.episode.boxes:
            return [(track, (track.start, track.end)) for track in self.tracks]
        features, tracks = self.features(), {track.index: track for track in self.tracks}
        times = np.append(features.frame_times, features.end)
        frame = np.searchsorted(times, features.time)
        first = np.flatnonzero((np.diff(frame, prepend=-2) != 1) | (np.diff(features.track, prepend=-1) != 0))
        starts, ends = times[frame[first]], times[frame[np.append(first, len(frame))[1:] - 1] + 1]
        runs = zip(features.track[first].tolist(), starts.tolist(), ends.tolist(), strict=True)
        return [(tracks[index], (start, end)) for index, start, end in runs if index in tracks]

    def screen_time(self) -> dict[str, float]:
        """Seconds on screen, by name or as "Person 3", longest first. Two faces of one name at once count once."""
        spans = spans_by_name((face_label(track), span) for track, span in self.sightings())
        return _longest_first((name, total_seconds(own)) for name, own in spans.items())


@dataclass(frozen=True)
class ShowResult:
    """Episodes that share a cast. The rows of `evidence` and `naming` are their tracks."""

    name: str
    episodes: list[EpisodeResult]
    merges: tuple[str, ...]  # The spellings of names that were made one.
    notes: tuple[str, ...]  # About copies of videos, and the user's corrections.
    evidence: Evidence = field(repr=False)
    people: People = field(repr=False)
    naming: Naming = field(repr=False)
    answers: dict[int, str] = field(repr=False)  # By row: the person that the user named, or UNKNOWN.
    shown: dict[str, str] = field(repr=False)  # Each person's present name, by the one that they were first known by.
    called: list[CalledName] = field(default_factory=list, repr=False)
    attributes: dict[str, dict[str, str]] = field(default_factory=dict, repr=False)  # From cast.toml, by its names.

    @cached_property
    def tracks(self) -> dict[int, Track]:
        """By row."""
        return {track.row: track for episode in self.episodes for track in episode.tracks}

    @property
    def not_faces(self) -> list[int]:
        return [row for row in range(len(self.evidence)) if row not in self.tracks]

    @property
    def renames(self) -> dict[str, str]:
        return {person: name for person, name in self.shown.items() if name != person}

    @property
    def overruled_links(self) -> list[tuple[Track, Track]]:
        """The user's own must-links and cannot-links that the names go against."""
        links, found = self.evidence.links.where(self.evidence.links.source == Source.GIVEN), []
        for rows, is_must in zip(links.pairs.tolist(), links.log_odds > 0, strict=True):
            if (a := self.tracks.get(rows[0])) and (b := self.tracks.get(rows[1])):
                labels = {face_label(a), face_label(b)}
                if labels != {UNKNOWN} and is_must != (len(labels) == 1):
                    found.append((a, b))
        return found

    def episode_of(self, row: int) -> EpisodeResult:
        return self.episodes[self.evidence.tracks.episode[row]]

    def screen_time(self) -> dict[str, float]:
        return _longest_first(entry for episode in self.episodes for entry in episode.screen_time().items())

    def cast(self) -> Cast:
        """The clearest appearances and the longest lines of each character, to name other videos with."""
        naming, traits = self.naming, self.evidence.faces.traits
        sure = (naming.name != UNKNOWN) & (naming.confidence >= _MIN_EXAMPLE_CONFIDENCE)
        sure[self.not_faces] = False
        rows = np.flatnonzero(sure)[np.argsort(-traits[sure, LOG_LENGTH], kind="stable")]
        rows = rows[np.sort(np.unique(self.people.appearance[rows], return_index=True)[1])]
        rows = rows[np.argsort(naming.name[rows], kind="stable")]
        rows = rows[rank_in_group(naming.name[rows]) < _EXAMPLES_PER_CHARACTER]
        if not len(rows):
            raise FacetracksError("No face was named surely enough to save a cast")
        faces = naming.name[rows], self.evidence.faces.vectors[rows], traits[rows]
        return Cast(self.evidence.kind, *faces, *self._example_voices())

    def _example_voices(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        lines = self.evidence.lines.where(self.evidence.lines.number >= 0)
        said = [self.episodes[episode].speech[n] for episode, n in zip(lines.episode, lines.number, strict=True)]
        names = np.array([line.speaker for line in said], str)
        is_sure = np.array([(line.confidence or 1) >= _MIN_EXAMPLE_CONFIDENCE for line in said], bool)
        rows = np.lexsort((-lines.seconds, names))
        rows = rows[(is_sure & ~np.isin(names, ["", UNKNOWN]))[rows]]
        rows = rows[rank_in_group(names[rows]) < _VOICES_PER_CHARACTER]
        return names[rows], lines.vectors[rows].astype(np.float32), lines.seconds[rows]


@dataclass(frozen=True)
class Result:
    out: Path
    settings: Settings
    shows: list[ShowResult]
    problems: list[InputError]  # Input that could not be used, wholly or in part.
    key: str = field(repr=False)  # Changes whenever anything in the result does.
    latest: tuple[str, ...] = ()  # From `identify`: the shows that its run added to or refreshed.

    @property
    def episodes(self) -> list[EpisodeResult]:
        return [episode for show in self.shows for episode in show.episodes]

    @property
    def tracks(self) -> list[Track]:
        return [track for episode in self.episodes for track in episode.tracks]

    def screen_time(self) -> dict[str, float]:
        """Seconds on screen by name, over all episodes, longest first. Of several shows: "Person 3 (Show)"."""
        return _longest_first(
            (f"{name} ({show.name})" if len(self.shows) > 1 and PERSON_LABEL.fullmatch(name) else name, seconds)
            for show in self.shows
            for name, seconds in show.screen_time().items()
        )

    def show(self, name: str | None = None) -> ShowResult:
        """By default the only show, or the only one of the run that gave this result."""
        wanted = [name] if name else self.latest or [show.name for show in self.shows]
        if len(found := [show for show in self.shows if show.name in wanted]) != 1:
            raise FacetracksError(f"Name one show of: {', '.join(show.name for show in self.shows)}")
        return found[0]

    def save_cast(self, path: Path | str, show: str | None = None) -> None:
        self.show(show).cast().save(path)

    def to_frame(self, table: str = "tracks") -> "pandas.DataFrame":
        """The "tracks", "faces" or "speech" of all episodes. Needs the `pandas` extra."""
        try:
            import pandas
        except ImportError as error:
            raise FacetracksError("Data frames need pandas: install facetracks with its `pandas` extra") from error
        if table == "tracks":
            columns = [column.name for column in fields(Track)]
            frame = pandas.DataFrame(map(asdict, self.tracks), columns=columns)
            return frame.drop(columns=["index", "row"]).rename(columns={"id": "track"})
        if table == "faces":
            faces = ((episode.name, *face) for episode in self.episodes for face in episode.faces())
            return pandas.DataFrame(faces, columns=["episode", *FaceBox._fields])
        if table == "speech":
            lines = ({"episode": episode.name} | asdict(line) for episode in self.episodes for line in episode.speech)
            frame = pandas.DataFrame(lines, columns=["episode", *(column.name for column in fields(Speech))])
            return frame.astype({"confidence": float})
        raise FacetracksError(f"table must be tracks, faces or speech, not {table!r}")


def _longest_first(entries: Iterable[tuple[str, float]]) -> dict[str, float]:
    totals: dict[str, float] = defaultdict(float)
    for name, seconds in entries:
        totals[name] += seconds
    return dict(sorted(totals.items(), key=lambda entry: (-entry[1], entry[0])))
