"""Shots as parts of their videos, with handles."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from facetracks.analysis.shots import Shot
from facetracks.core.spans import Span
from facetracks.output.editing.timecodes import Timecodes
from facetracks.store.results import EpisodeResult


class FoundShot(NamedTuple):
    """A row of what `facetracks find` prints."""

    episode: str
    start: float
    end: float
    timecode_in: str
    timecode_out: str  # Of the frame after its last, as in an EDL.
    shot: int
    scale: str
    seen: tuple[str, ...]  # The largest face first.
    heard: tuple[str, ...]

    def cells(self) -> tuple[object, ...]:
        times, people = (f"{time:.3f}" for time in (self.start, self.end)), map("; ".join, (self.seen, self.heard))
        return self.episode, *times, self.timecode_in, self.timecode_out, self.shot, self.scale, *people


@dataclass(frozen=True)
class Source:
    """An episode, and the shots that were found in it."""

    episode: EpisodeResult
    number: int  # Among the episodes of the run, from 1.
    timecodes: Timecodes
    watched: Span
    shots: Sequence[Shot]

    def clips(self, handle_seconds: float = 0.0) -> Iterator[FoundShot]:
        """Each shot, longer by whole frames at both ends, but never so that a frame comes twice."""
        fps, (free_from, last) = self.episode.record.video_info.fps, self.watched
        handle = round(handle_seconds * fps) / fps
        for shot, following in zip(self.shots, [*(shot.start for shot in self.shots[1:]), last], strict=True):
            start, free_from = max(shot.start - handle, free_from), min(shot.end + handle, following)
            times = start, free_from, self.timecodes.label(start), self.timecodes.label(free_from)
            yield FoundShot(shot.episode, *times, shot.number, shot.scale, tuple(shot.seen), tuple(shot.heard))
