"""Collect finished tracks as compact arrays, and lay them out frame by frame."""

from array import array
from bisect import bisect_left, bisect_right

import numpy as np

from facetracks.arrays import interpolate
from facetracks.vision.joining import Trail
from facetracks.vision.views import ATTIRE_SHAPE

_EMPTY: dict[str, np.ndarray] = {
    "time": np.zeros(0),
    "track": np.zeros(0, np.int32),
    "box": np.zeros((0, 4), np.float32),
    "scores": np.zeros(0, np.float16),
    "view_attire": np.zeros((0, *ATTIRE_SHAPE), np.float16),
    "view_portrait": np.zeros((0, 2), np.int64),
    "portrait_bytes": np.zeros(0, np.uint8),
    "view_track": np.zeros(0, np.int32),
    "view_descriptor": np.zeros((0, 0), np.float32),
    "view_quality": np.zeros(0, np.float32),
    "view_turn": np.zeros(0, np.float32),
    "view_time": np.zeros(0),
}


class Gathering:
    def __init__(self) -> None:
        # Bytes that grow in place: a list of small arrays would be held twice over when they are joined.
        self._bytes = {name: bytearray() for name in _EMPTY}
        self._row_shapes: dict[str, tuple[int, ...]] = {}
        self._ids: list[str] = []
        self._portrait_end = 0

    def add(self, trail: Trail, frame_times: array) -> None:
        times = np.array(frame_times[bisect_left(frame_times, trail.start) : bisect_right(frame_times, trail.end)])
        gaps = np.diff(trail.times, prepend=trail.times[0], append=trail.times[-1])[np.searchsorted(trail.times, times)]
        times = times[(gaps <= trail.max_gap_seconds) | np.isin(times.round(2), trail.times.round(2))]
        if not len(times):
            return
        scores = np.full(len(times), np.nan)
        for part in trail.speaking:
            if len(part.times):
                covered = (times >= part.times[0]) & (times <= part.times[-1])
                scores[covered] = np.interp(times[covered], part.times, part.values)
        offsets = self._portrait_end + np.cumsum([0] + [len(view.portrait) for view in trail.views])
        self._portrait_end = offsets[-1]
        columns = {
            "time": times,
            "track": [len(self._ids)] * len(times),
            "box": interpolate(times, trail.times, trail.boxes),
            "scores": scores,
            "view_attire": [view.attire for view in trail.views],
            "view_portrait": np.stack([offsets[:-1], offsets[1:]], axis=1),
            "portrait_bytes": np.frombuffer(b"".join(view.portrait for view in trail.views), np.uint8),
            "view_track": [len(self._ids)] * len(trail.views),
            "view_descriptor": [view.descriptor for view in trail.views],
            "view_quality": [view.quality for view in trail.views],
            "view_turn": [view.face.turn for view in trail.views],
            "view_time": [view.time for view in trail.views],
        }
        for name, values in columns.items():
            rows = np.asarray(values, _EMPTY[name].dtype)
            self._bytes[name] += rows.tobytes()
            self._row_shapes[name] = rows.shape[1:]
        self._ids.append(trail.label or str(len(self._ids)))

    def arrays(self, *, lips: bool) -> dict[str, np.ndarray]:
        """The fields of `Footage` that describe tracks."""
        arrays = _EMPTY | {"track_ids": np.array(self._ids, str)}
        for name, shape in self._row_shapes.items():
            arrays[name] = np.frombuffer(self._bytes[name], _EMPTY[name].dtype).reshape(-1, *shape)
        scores = arrays.pop("scores")
        missing = np.full_like(scores, np.nan)
        return arrays | {"speaking": missing if lips else scores, "lip_motion": scores if lips else missing}
