"""Follow the user's own tracks in place of detecting faces."""

from collections import deque
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from facetracks.arrays import interpolate, unit
from facetracks.boxes import read_boxes
from facetracks.errors import InputError
from facetracks.vision.faces import Face
from facetracks.vision.joining import Trail
from facetracks.vision.picture import Picture
from facetracks.vision.tracklet import Tools, Tracklet

MAX_DESCRIPTOR_LENGTH = 4096
_TRUST = 0.9  # Stands for a detector's score.
_SLACK_SECONDS = 0.015  # The user's times are rounded.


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
    return descriptors


class GivenTracker:
    def __init__(self, tools: Tools, path: Path) -> None:
        self._tools = tools
        self._path = path
        self._boxes = boxes = read_boxes(path)
        own = path.with_suffix(".npy")
        self._descriptors = _read_descriptors(own, len(boxes.time)) if own.exists() else None
        self.descriptor_kind = "" if self._descriptors is None else f"own {self._descriptors.shape[1]}"
        order = np.lexsort((boxes.time, boxes.track))
        tracks = np.split(order, np.flatnonzero(np.diff(boxes.track[order])) + 1) if len(order) else []
        self._coming = deque(sorted(tracks, key=lambda rows: boxes.time[rows[0]]))
        self._live: list[tuple[np.ndarray, Tracklet]] = []
        self._finished: list[tuple[np.ndarray, Tracklet]] = []
        self._any_seen = False

    def update(self, pictures: list[Picture], ends_shot: bool) -> None:
        times = np.array([picture.time for picture in pictures])
        while self._coming and self._boxes.time[self._coming[0][0]] <= times[-1] + _SLACK_SECONDS:
            self._live.append((self._coming.popleft(), Tracklet(self._tools)))
        live = []
        for rows, tracklet in self._live:
            known = self._boxes.time[rows]
            inside = np.flatnonzero((times >= known[0] - _SLACK_SECONDS) & (times <= known[-1] + _SLACK_SECONDS))
            if not len(inside) and not tracklet.sightings and times[0] - known[-1] < 0.1:
                inside = np.abs(times - known[0]).argsort()[:1]  # A track so short that it lies between frames.
            if len(inside):
                boxes = interpolate(times[inside], known, self._boxes.box[rows])
                middle = int(np.abs(times[inside, None] - known).min(axis=1).round(2).argmin())
                tracklet.sight(pictures[inside[middle]], Face.from_box(boxes[middle], _TRUST))
                tracklet.follow([pictures[index] for index in inside], boxes)
            if known[-1] > times[-1]:
                live.append((rows, tracklet))
            else:
                tracklet.close()
                self._finished.append((rows, tracklet))
        self._live = live

    def take(self, last: bool = False) -> Callable[[], list[Trail]]:
        if last:
            for _, tracklet in self._live:
                tracklet.close()
            self._finished += self._live
        finished, self._finished = [pair for pair in self._finished if pair[1].views], []
        self._any_seen |= bool(finished)
        whole_video = not self._tools.settings.start and self._tools.settings.end is None
        if last and whole_video and not self._any_seen:
            raise InputError(self._path, "none of its boxes lies within the video; times must be in seconds")
        return lambda: [self._trail(rows, tracklet) for rows, tracklet in finished]

    def _trail(self, rows: np.ndarray, tracklet: Tracklet) -> Trail:
        trail = Trail.of(tracklet)
        trail.times, trail.boxes = self._boxes.time[rows], self._boxes.box[rows]
        trail.label = self._boxes.ids[self._boxes.track[rows[0]]]
        usual_step = float(np.median(np.diff(trail.times))) if len(rows) > 1 else 0.0
        trail.max_gap_seconds = max(self._tools.settings.occlusion_seconds, 3 * usual_step)
        if self._descriptors is not None:
            parts = np.array_split(rows, min(len(trail.views), len(rows)))
            means = [unit(self._descriptors[part].astype(float)).mean(axis=0) for part in parts]
            trail.views = [replace(view, descriptor=mean) for view, mean in zip(trail.views, means, strict=False)]
        return trail
