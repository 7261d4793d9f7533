"""All that is kept of an episode's pixels and sound. Naming needs nothing else from the video."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np


@dataclass(frozen=True)
class Footage:
    width: int
    height: int
    fps: float
    damage: str  # Where the file is broken; empty if it is whole.
    frame_times: np.ndarray

    shot_starts: np.ndarray  # Seconds.
    shot_threads: np.ndarray  # Shots from one camera set-up share a number.

    # A row for each face in each frame, by track and then by time.
    time: np.ndarray
    track: np.ndarray
    box: np.ndarray  # x, y, width, height
    speaking: np.ndarray  # The network's log-odds; NaN where not scored.
    lip_motion: np.ndarray  # NaN where not measured.

    # A row for each track.
    track_ids: np.ndarray  # As written in the results.
    figures: np.ndarray
    portrait_ends: np.ndarray
    portrait_bytes: np.ndarray  # The tracks' JPEGs, end to end.

    # A row for each good look at a face, by track.
    view_track: np.ndarray
    view_descriptor: np.ndarray
    view_quality: np.ndarray
    view_turn: np.ndarray
    view_score: np.ndarray
    view_time: np.ndarray

    # How likely a voice is, 100 times a second from `voice_start`; empty without sound.
    voice: np.ndarray
    voice_start: float

    @property
    def track_count(self) -> int:
        return len(self.track_ids)

    @property
    def end(self) -> float:
        """When the last frame leaves the screen."""
        return float(self.frame_times[-1]) + 1 / self.fps

    @cached_property
    def row_starts(self) -> np.ndarray:
        """Track k has the rows from `row_starts[k]` up to `row_starts[k + 1]`."""
        return np.searchsorted(self.track, np.arange(self.track_count + 1))

    def rows(self, track: int) -> slice:
        return slice(self.row_starts[track], self.row_starts[track + 1])

    @cached_property
    def track_starts(self) -> np.ndarray:
        return self.time[self.row_starts[:-1]]

    @cached_property
    def track_ends(self) -> np.ndarray:
        """When each track's last frame leaves the screen."""
        following = np.searchsorted(self.frame_times, self.time[self.row_starts[1:] - 1], "right")
        return np.append(self.frame_times, self.end)[following]

    @cached_property
    def track_shots(self) -> np.ndarray:
        return np.searchsorted(self.shot_starts, self.track_starts, "right") - 1

    def portrait(self, track: int) -> bytes:
        """A JPEG of the track's best view."""
        start = self.portrait_ends[track - 1] if track else 0
        return self.portrait_bytes[start : self.portrait_ends[track]].tobytes()
