"""Follow the user's own tracks in place of detecting faces."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from facetracks.core.arrays import interpolate, unit
from facetracks.core.errors import InputError
from facetracks.files.boxes import Boxes, read_boxes
from facetracks.vision.faces import Face
from facetracks.vision.joining import RawTrack
from facetracks.vision.picture import Picture
from facetracks.vision.tracklet import Tools, Tracklet

MAX_DESCRIPTOR_LENGTH = 4096
_TRUST = 0.9  # Stands for a detector's score.
_SLACK_SECONDS = 0.015  # The user's times are rounded.
_BETWEEN_FRAMES_SECONDS = 0.1  # A track too short to meet a frame takes the nearest one within this.
_MAX_STEP_SECONDS = 2.0  # Boxes further apart are separate sightings, not a sparse track.


def _read_descriptors(path: Path, row_count: int) -> np.ndarray:
    try:
        descriptors = np.lib.format.open_memmap(path, "r")
    except (OSError, ValueError, EOFError) as error:
        raise InputError(path, f"not an array of numbers saved by numpy.save ({error})") from error
    if descriptors.ndim != 2 or len(descriptors) != row_count:
        raise InputError(path, f"has the shape {descriptors.shape}, and needs a row for each of {row_count} boxes")
    if not 2 <= descriptors.shape[1] <= MAX_DESCRIPTOR_LENGTH:
        raise InputError(path, f"descriptors have {descriptors.shape[1]} numbers; 2 to {MAX_DESCRIPTOR_LENGTH} work")
    if descriptors.dtype.kind not in "fiu" or not np.isfinite(descriptors).all():
        raise InputError(path, "holds values that are not finite numbers")
    if not (filled := descriptors.any(axis=1)).all():
        raise InputError(path, f"row {filled.argmin()} (from 0) is all zeros; leave out boxes without a descriptor")
    return descriptors


@dataclass
class _Given:
    """One of the user's tracks, in order of time."""

    rows: np.ndarray
    times: np.ndarray
    boxes: np.ndarray
    max_gap_seconds: float  # Across a longer gap the face is taken to be out of sight.
    tracklet: Tracklet

    @classmethod
    def of(cls, rows: np.ndarray, boxes: Boxes, tools: Tools) -> "_Given":
        times = boxes.time[rows]
        usual_step = min(float(np.median(np.diff(times))) if len(rows) > 1 else 0.0, _MAX_STEP_SECONDS)
        return cls(rows, times, boxes.box[rows], max(tools.settings.occlusion_seconds, 3 * usual_step), Tracklet(tools))

    def follow(self, pictures: list[Picture], times: np.ndarray) -> None:
        place = np.searchsorted(self.times, times)
        before, after = self.times.take(place - 1, mode="clip"), self.times.take(place, mode="clip")
        distance = np.minimum(np.abs(times - before), np.abs(times - after))
        between = (before < times) & (times <= after) & (after - before <= self.max_gap_seconds)
        seen = np.flatnonzero(between | (distance <= _SLACK_SECONDS))
        if not len(seen) and not self.tracklet.sightings and distance.min() < _BETWEEN_FRAMES_SECONDS:
            seen = distance.argsort()[:1]
        if len(seen):
            near = slice(max(place[0] - 1, 0), place[-1] + 1)
            boxes = interpolate(times[seen], self.times[near], self.boxes[near])
            surest = int(distance[seen].round(2).argmin())
            self.tracklet.sight(pictures[seen[surest]], Face.from_box(boxes[surest], _TRUST))
            self.tracklet.follow([pictures[index] for index in seen], boxes)


class GivenTracker:
    def __init__(self, tools: Tools, path: Path) -> None:
        self._tools = tools
        self._path = path
        self._boxes = boxes = read_boxes(path)
        if not len(boxes.time):
            raise InputError(path, "holds no boxes; remove it to have faces detected")
        if boxes.box[:, 2:].max() <= 1:
            raise InputError(path, "no box is larger than 1 pixel; give pixels, not shares of the picture")
        own = path.with_suffix(".npy")
        self._descriptors = _read_descriptors(own, len(boxes.time)) if own.exists() else None
        self.descriptor_kind = "" if self._descriptors is None else f"own {self._descriptors.shape[1]}"
        order = np.lexsort((boxes.time, boxes.track))
        tracks = np.split(order, np.flatnonzero(np.diff(boxes.track[order])) + 1)
        self._coming = deque(sorted(tracks, key=lambda rows: boxes.time[rows[0]]))
        self._live: list[_Given] = []
        self._finished: list[_Given] = []
        self._any_seen = False
        self._reached = 0.0

    def update(self, pictures: list[Picture], ends_shot: bool) -> None:
        times = np.array([picture.time for picture in pictures])
        self._reached = times[-1]
        while self._coming and self._boxes.time[self._coming[0][0]] <= times[-1] + _SLACK_SECONDS:
            self._live.append(_Given.of(self._coming.popleft(), self._boxes, self._tools))
        for given in self._live:
            given.follow(pictures, times)
        self._finish(times[-1])

    def take(self, last: bool = False) -> Callable[[], list[RawTrack]]:
        if last:
            self._finish(np.inf)
            self._check_times()
        finished, self._finished = self._finished, []
        return lambda: [self._raw_track(given) for given in finished]

    def _finish(self, time: float) -> None:
        for given in self._live:
            if given.times[-1] <= time and given.tracklet.sightings:
                given.tracklet.close()
                self._finished.append(given)
                self._any_seen = True
        self._live = [given for given in self._live if given.times[-1] > time]

    def _check_times(self) -> None:
        if self._tools.settings.start or self._tools.settings.end is not None:
            return
        times = self._boxes.time
        if not self._any_seen:
            raise InputError(self._path, "none of its boxes lies within the video; times must be in seconds")
        if (times % 1 == 0).all() and np.median(times) > self._reached + 1:
            raise InputError(self._path, "its times look like frame numbers or milliseconds; they must be in seconds")

    def _raw_track(self, given: _Given) -> RawTrack:
        label = self._boxes.ids[self._boxes.track[given.rows[0]]]
        track = replace(
            RawTrack.of(given.tracklet),
            times=given.times,
            boxes=given.boxes,
            label=label,
            max_gap_seconds=given.max_gap_seconds,
        )
        if self._descriptors is not None:
            parts = np.array_split(given.rows, min(len(track.views), len(given.rows)))
            means = [unit(self._descriptors[part].astype(float)).mean(axis=0) for part in parts]
            track.views = [replace(view, descriptor=mean) for view, mean in zip(track.views, means, strict=False)]
        return track
