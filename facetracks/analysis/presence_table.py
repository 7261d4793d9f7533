"""The table of presence: who is seen and who is heard, from when to when, in which shot.

Every statistic, and the table of shots, is read from it. People go by their labels: a name, or "Person 3".
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from facetracks.core.arrays import ranges
from facetracks.core.labels import face_label, is_by_one_person, speaker_label
from facetracks.core.nouns import UNKNOWN, Speech, Track
from facetracks.core.spans import Span
from facetracks.store.results import EpisodeResult, ShowResult

UNATTRIBUTED = "unattributed"  # The label of speech that is nobody's in particular.
SCALES = ("close", "medium", "long")
# A face's height as a share of the picture's. At a third the picture ends at the chest, and at a seventh at the knees.
_SMALLEST_FACES = (1 / 3, 1 / 7, 0)
INSTANT_SECONDS = 1e-3  # Less than any frame lasts: spans that share no more than this only touch.


@dataclass(frozen=True)
class Stretches:
    """A row for each part of a track or a line that lies in one shot, in order of time."""

    item: np.ndarray  # Its number among the episode's tracks or lines.
    shot: np.ndarray  # From 0.
    name: np.ndarray
    start: np.ndarray
    end: np.ndarray

    @classmethod
    def within(cls, cuts: np.ndarray, names: Sequence[str], spans: Sequence[Span]) -> "Stretches":
        starts, ends = np.reshape(spans, (-1, 2)).T.clip(cuts[0], cuts[-1])
        first = np.searchsorted(cuts, starts + INSTANT_SECONDS, "right") - 1
        last = np.searchsorted(cuts, ends - INSTANT_SECONDS)
        item, shot = ranges(first, np.where(ends - starts > INSTANT_SECONDS, last, first))
        start, end = np.maximum(starts[item], cuts[shot]), np.minimum(ends[item], cuts[shot + 1])
        order = np.argsort(start, kind="stable")
        return cls(*(column[order] for column in (item, shot, np.array(names, str)[item], start, end)))

    @property
    def seconds(self) -> np.ndarray:
        return self.end - self.start

    def rows(self) -> Iterator[tuple[int, str, float, float]]:
        """Shot, name, start and end."""
        return zip(*(column.tolist() for column in (self.shot, self.name, self.start, self.end)), strict=True)


@dataclass(frozen=True)
class PresenceTable:
    """Of one episode, as far as it was watched."""

    episode: str
    cuts: np.ndarray  # The start of each shot, and the end of the last.
    threads: np.ndarray
    tracks: Sequence[Track]  # One that goes out of sight and returns is here twice.
    speech: Sequence[Speech]
    seen: Stretches  # Faces without a name or a number are UNKNOWN.
    heard: Stretches
    face_height: np.ndarray  # For each row of `seen`: the track's mean, as a share of the picture's height, or NaN.
    from_behind: np.ndarray  # For each row of `seen`: the box holds the back of a head.

    @classmethod
    def of(
        cls,
        episode: str,
        cuts: np.ndarray,
        threads: np.ndarray,
        sightings: Sequence[tuple[Track, Span]],
        speech: Sequence[Speech],
        face_height: np.ndarray,
        from_behind: np.ndarray,
    ) -> "PresenceTable":
        """`face_height` and `from_behind` are by the tracks' rows."""
        tracks = [track for track, _ in sightings]
        seen = Stretches.within(cuts, list(map(face_label, tracks)), [span for _, span in sightings])
        heard = Stretches.within(cuts, list(map(_speaker, speech)), [(line.start, line.end) for line in speech])
        rows = np.array([track.row for track in tracks], int)[seen.item]
        return cls(episode, cuts, threads, tracks, speech, seen, heard, face_height[rows], from_behind[rows])

    @property
    def seconds(self) -> float:
        return float(self.cuts[-1] - self.cuts[0])

    @property
    def scale(self) -> np.ndarray:
        """For each row of `seen`; empty where the picture's size is not known."""
        return np.select([self.face_height >= smallest for smallest in _SMALLEST_FACES], list(SCALES), "")


@dataclass(frozen=True)
class _Shots:
    """The few arrays of the stored features that this needs. Reading no others keeps a season quick."""

    fps: float
    frame_times: np.ndarray
    shot_starts: np.ndarray
    shot_threads: np.ndarray


def presence_table(show: ShowResult, episode: EpisodeResult) -> PresenceTable:
    shots = episode.store.required(episode.store.load(episode.record.video_info.features_key, _Shots))
    cuts = np.append(shots.shot_starts, shots.frame_times[-1] + 1 / shots.fps)
    heights = show.evidence.tracks.box[:, 3] if episode.episode.has_video else np.full(len(show.evidence), np.nan)
    faces = heights, show.evidence.tracks.is_back
    return PresenceTable.of(episode.name, cuts, shots.shot_threads, episode.sightings(), episode.speech, *faces)


def _speaker(line: Speech) -> str:
    label = speaker_label(line)
    return label if is_by_one_person(line) and label not in ("", UNKNOWN) else UNATTRIBUTED
