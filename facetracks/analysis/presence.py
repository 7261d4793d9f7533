"""The table of presence: who is seen and who is heard, from when to when, in which shot.

Every statistic, and the table of shots, is read from it. People go by their labels: a name, or "Person 3".
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from facetracks.core.arrays import ranges
from facetracks.core.labels import face_label, is_by_one_person, speaker_label
from facetracks.core.nouns import UNKNOWN, Speech, Track
from facetracks.core.spans import Span, spans_by_name
from facetracks.store.results import EpisodeResult, ShowResult

UNATTRIBUTED = "unattributed"  # The label of speech that is nobody's in particular.
SCALES = ("close", "medium", "long")
# A face's height as a share of the picture's. At a third the picture ends at the chest, and at a seventh at the knees.
SMALLEST_FACES = {"close": 1 / 3, "medium": 1 / 7}
_INSTANT_SECONDS = 1e-3  # Less than any frame lasts: spans that share no more than this only touch.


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
        first = np.searchsorted(cuts, starts + _INSTANT_SECONDS, "right") - 1
        last = np.searchsorted(cuts, ends - _INSTANT_SECONDS)
        item, shot = ranges(first, np.where(ends - starts > _INSTANT_SECONDS, last, first))
        start, end = np.maximum(starts[item], cuts[shot]), np.minimum(ends[item], cuts[shot + 1])
        order = np.argsort(start, kind="stable")
        return cls(*(column[order] for column in (item, shot, np.array(names, str)[item], start, end)))

    def rows(self) -> Iterator[tuple[int, str, float, float]]:
        """Shot, name, start and end."""
        return zip(*(column.tolist() for column in (self.shot, self.name, self.start, self.end)), strict=True)


@dataclass(frozen=True)
class Presence:
    """Of one episode, as far as it was watched."""

    episode: str
    cuts: np.ndarray  # The start of each shot, and the end of the last.
    threads: np.ndarray
    tracks: Sequence[Track]
    speech: Sequence[Speech]
    seen: Stretches  # Faces without a name or a number are UNKNOWN.
    heard: Stretches
    face_height: np.ndarray  # For each row of `seen`: the track's mean, as a share of the picture's height.

    @classmethod
    def of(
        cls,
        episode: str,
        cuts: np.ndarray,
        threads: np.ndarray,
        tracks: Sequence[Track],
        speech: Sequence[Speech],
        face_height: np.ndarray,
    ) -> "Presence":
        seen = Stretches.within(cuts, list(map(face_label, tracks)), [(one.start, one.end) for one in tracks])
        heard = Stretches.within(cuts, list(map(_speaker, speech)), [(line.start, line.end) for line in speech])
        return cls(episode, cuts, threads, tracks, speech, seen, heard, face_height[seen.item])

    @property
    def scale(self) -> np.ndarray:
        """For each row of `seen`, its number among SCALES."""
        return np.digitize(self.face_height, list(SMALLEST_FACES.values()))


def presence_table(show: ShowResult, episode: EpisodeResult) -> Presence:
    features = episode.record.video_info.features(episode.store)
    cuts = np.append(features.shot_starts, features.end)
    heights = show.evidence.tracks.box[[track.row for track in episode.tracks], 3]
    return Presence.of(episode.name, cuts, features.shot_threads, episode.tracks, episode.speech, heights)


def _speaker(line: Speech) -> str:
    label = speaker_label(line)
    return label if is_by_one_person(line) and label not in ("", UNKNOWN) else UNATTRIBUTED


def people_by_screen_time(tracks: Iterable[Track]) -> list[str]:
    """Names and the labels of unnamed people, most seen first."""
    seconds: dict[str, float] = defaultdict(float)
    for track in tracks:
        seconds[face_label(track)] += track.seconds
    return sorted(seconds.keys() - {UNKNOWN}, key=lambda label: (-seconds[label], label))


def spans_on_screen(tracks: Iterable[Track]) -> dict[str, list[Span]]:
    """When each person is in the picture, as ordered spans that do not overlap."""
    spans = spans_by_name((face_label(track), (track.start, track.end)) for track in tracks)
    return {name: own for name, own in spans.items() if name != UNKNOWN}
