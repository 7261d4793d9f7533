"""Faces and lines on one clock, so that the frame rate and the order of rows play no part."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from facetracks.core.arrays import ranges
from facetracks.core.errors import FacetracksError
from facetracks.core.nouns import Speech

TICK_SECONDS = 0.04
LONGEST_ROW_SECONDS = 2.0  # How long a box stands for when a track is sampled sparsely.
MOST_SPEAKERS_AT_ONCE = 10  # On average, while a face is seen. More is a mistake in the times, and costs memory.


@dataclass(frozen=True)
class FaceTicks:
    """Every face at every tick, by track and then by time."""

    row: np.ndarray  # Of the caller's arrays.
    track: np.ndarray
    tick: np.ndarray

    @cached_property
    def frame(self) -> np.ndarray:
        """Equal for the faces on screen together, counting from 0."""
        return np.unique(self.tick, return_inverse=True)[1]

    def around(self, seconds: float) -> tuple[np.ndarray, np.ndarray]:
        """For each sample, the first and the last of its track within about this time of it."""
        places, reach = np.arange(len(self.track)), round(seconds / TICK_SECONDS)
        counts = np.bincount(self.track)
        stops = np.cumsum(counts)
        firsts, lasts = (stops - counts)[self.track], stops[self.track] - 1
        return np.maximum(places - reach, firsts), np.minimum(places + reach, lasts)

    def smoothed(self, values: np.ndarray, seconds: float) -> np.ndarray:
        before, after = self.around(seconds)
        running = np.r_[0, np.cumsum(values)]
        return (running[after + 1] - running[before]) / (after + 1 - before)

    def best_other(self, values: np.ndarray, if_alone: float) -> np.ndarray:
        """For each sample, the highest value among the other faces on screen."""
        order = np.lexsort((-values, self.frame))
        faces = np.bincount(self.frame)
        firsts = np.cumsum(faces) - faces
        result = values[order[firsts]][self.frame]
        result[order[firsts]] = np.where(faces > 1, values[order.take(firsts + 1, mode="clip")], if_alone)
        return result


def _first_tick(seconds: np.ndarray) -> np.ndarray:
    # The 0.37 puts ticks between the usual frame times, so that rounding errors cannot move a frame across one.
    return np.ceil(np.clip(seconds, -1e9, 1e9) / TICK_SECONDS - 0.37).astype(np.int64)


def sample_faces(time: np.ndarray, track: np.ndarray) -> FaceTicks:
    """Each box is used until its track's next box, but not across a gap in the track."""
    order = np.lexsort((time, track))
    time, track = time[order], track[order]
    steps = np.where(track[1:] == track[:-1], np.diff(time), np.inf)
    usual = steps[(steps > 0) & (steps <= LONGEST_ROW_SECONDS)]
    step = float(np.median(usual)) if len(usual) else TICK_SECONDS
    ends = np.where(np.r_[steps <= min(3 * step, LONGEST_ROW_SECONDS), False], np.roll(time, -1), time + step)
    rows, ticks = ranges(_first_tick(time), _first_tick(ends))
    return FaceTicks(order[rows], track[rows], ticks)


def meet_lines(samples: FaceTicks, speech: Sequence[Speech], speaker: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every (line, sample) at the same time. A speaker's overlapping lines count once."""
    starts = _first_tick(np.array([line.start for line in speech]))
    stops = _first_tick(np.array([line.end for line in speech]))
    said_until: dict[int, int] = {}
    for line in np.argsort(starts, kind="stable").tolist():
        starts[line] = max(starts[line], said_until.get(speaker[line], starts[line]))
        said_until[speaker[line]] = max(starts[line], stops[line])
    by_time = np.argsort(samples.tick, kind="stable")
    firsts, lasts = np.searchsorted(samples.tick[by_time], [starts, stops])
    if np.maximum(lasts - firsts, 0).sum() > MOST_SPEAKERS_AT_ONCE * len(by_time) + 100_000:
        raise FacetracksError(
            f"more than {MOST_SPEAKERS_AT_ONCE} people speak at once throughout; check the lines' times"
        )
    lines, places = ranges(firsts, lasts)
    return lines, by_time[places]
