"""All that is kept of an episode's pixels and sound. Naming needs nothing else from the video."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np


@dataclass(frozen=True)
class EpisodeFeatures:
    width: int
    height: int
    fps: float
    duration: float  # Of the whole file, as it states.
    damage: str  # Where the file is broken; empty if it is whole.
    descriptor_kind: str  # Only descriptors of one kind can be compared.
    frame_times: np.ndarray

    shot_starts: np.ndarray  # Seconds.
    shot_threads: np.ndarray  # Shots from one camera set-up share a number.

    # A row for each face in each frame, by track and then by time.
    time: np.ndarray
    track: np.ndarray
    box: np.ndarray  # x, y, width, height
    speaking: np.ndarray  # The network's log-odds; NaN where not scored.
    lip_motion: np.ndarray  # NaN where not measured.

    track_ids: np.ndarray  # Each track's, as written in the results.

    # A row for each view of a face that has a descriptor, by track.
    view_track: np.ndarray
    view_descriptor: np.ndarray
    view_quality: np.ndarray
    view_turn: np.ndarray
    view_time: np.ndarray
    view_attire: np.ndarray  # Colours of the hair and of the clothes, as unit vectors; zero where out of frame.
    view_portrait: np.ndarray  # Where its JPEG starts and ends in `portrait_bytes`.
    portrait_bytes: np.ndarray

    # The fields of `facetracks.sound.Sound`, to time subtitles by; empty without sound.
    sound_mfcc: np.ndarray
    sound_voice: np.ndarray
    sound_start: float

    # Each track's; low for the back of a head. Empty in stored features that lack it.
    face_probability: np.ndarray = field(default_factory=lambda: np.zeros(0, np.float32))
    arithmetic: str = ""  # Of the networks, such as "int8 and f32". Empty if none ran, or if it was not recorded.

    @property
    def track_count(self) -> int:
        return len(self.track_ids)

    @property
    def shows_face(self) -> np.ndarray:
        """The probability for each track."""
        return self.face_probability if len(self.face_probability) else np.ones(self.track_count, np.float32)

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

    @cached_property
    def mean_boxes(self) -> np.ndarray:
        return np.add.reduceat(self.box, self.row_starts[:-1]) / np.diff(self.row_starts)[:, None]

    def boxes_at(self, tracks: np.ndarray, times: np.ndarray) -> np.ndarray:
        """Each track's box at the time beside it; before and after a track, its first and last."""
        lane = self.end - self.frame_times[0] + 1  # Lays the tracks end to end, so that one search serves all.
        rows = np.searchsorted(self.track * lane + self.time, tracks * lane + times - 1e-3)
        return self.box[rows.clip(self.row_starts[tracks], self.row_starts[tracks + 1] - 1)]

    def views(self, track: int) -> range:
        return range(*np.searchsorted(self.view_track, [track, track + 1]))

    def view_jpeg(self, view: int) -> bytes:
        return self.portrait_bytes[slice(*self.view_portrait[view])].tobytes()

    def portrait(self, track: int) -> bytes:
        """A 96-pixel JPEG of the track's best view."""
        return self.view_jpeg(max(self.views(track), key=lambda view: self.view_quality[view]))
