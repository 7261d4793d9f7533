"""Follow the user's own tracks in place of detecting faces."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from facetracks.core.arrays import interpolate
from facetracks.core.errors import InputError
from facetracks.files.boxes import TRUST, Boxes, read_own_tracks
from facetracks.vision.faces import Face
from facetracks.vision.joining import RawTrack
from facetracks.vision.picture import Picture
from facetracks.vision.tracklet import Tools, Tracklet

_SLACK_SECONDS = 0.015  # The user's times are rounded.
_BETWEEN_FRAMES_SECONDS = 0.1  # A track too short to meet a frame takes the nearest one within this.
_MAX_STEP_SECONDS = 2.0  # Boxes further apart are separate sightings, not a sparse track.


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
            self.tracklet.sight(pictures[seen[surest]], Face.from_box(boxes[surest], TRUST))
            self.tracklet.follow([pictures[index] for index in seen], boxes)


class GivenTracker:
    def __init__(self, tools: Tools, path: Path) -> None:
        self._tools = tools
        self._path = path
        self._boxes = boxes = read_own_tracks(path)
        self._coming = deque(sorted(boxes.rows_by_track(), key=lambda rows: boxes.time[rows[0]]))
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
        return replace(
            RawTrack.of(given.tracklet),
            times=given.times,
            boxes=given.boxes,
            label=label,
            max_gap_seconds=given.max_gap_seconds,
        )
