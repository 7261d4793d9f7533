"""Collect finished tracks as compact arrays, and lay them out frame by frame."""

from array import array
from bisect import bisect_left, bisect_right

import numpy as np

from facetracks.core.arrays import interpolate
from facetracks.vision.joining import RawTrack
from facetracks.vision.views import ATTIRE_SHAPE

_EMPTY: dict[str, np.ndarray] = {
    "time": np.zeros(0),
    "track": np.zeros(0, np.int32),
    "box": np.zeros((0, 4), np.float32),
    "scores": np.zeros(0, np.float16),
    "face_probability": np.zeros(0, np.float32),
    "view_attire": np.zeros((0, *ATTIRE_SHAPE), np.float16),
    "view_portrait": np.zeros((0, 2), np.int64),
    "portrait_bytes": np.zeros(0, np.uint8),
    "view_track": np.zeros(0, np.int32),
    "view_descriptor": np.zeros((0, 0), np.float32),
    "view_quality": np.zeros(0, np.float32),
    "view_turn": np.zeros(0, np.float32),
    "view_time": np.zeros(0),
}


class TrackTableBuilder:
    def __init__(self) -> None:
        # Byte arrays grow in place; joining a list of small arrays would need twice the memory.
        self._bytes = {name: bytearray() for name in _EMPTY}
        self._row_shapes: dict[str, tuple[int, ...]] = {}
        self._ids: list[str] = []
        self._portrait_end = 0

    def add(self, track: RawTrack, frame_times: array) -> None:
        times = np.array(frame_times[bisect_left(frame_times, track.start) : bisect_right(frame_times, track.end)])
        gaps = np.diff(track.times, prepend=track.times[0], append=track.times[-1])[np.searchsorted(track.times, times)]
        times = times[(gaps <= track.max_gap_seconds) | np.isin(times.round(2), track.times.round(2))]
        if not len(times):
            return
        scores = np.full(len(times), np.nan)
        for part in track.speaking:
            if len(part.times):
                covered = (times >= part.times[0]) & (times <= part.times[-1])
                scores[covered] = np.interp(times[covered], part.times, part.values)
        offsets = self._portrait_end + np.cumsum([0] + [len(view.portrait) for view in track.views])
        self._portrait_end = offsets[-1]
        columns = {
            "time": times,
            "track": [len(self._ids)] * len(times),
            "box": interpolate(times, track.times, track.boxes),
            "scores": scores,
            "face_probability": [track.face_probability],
            "view_attire": [view.attire for view in track.views],
            "view_portrait": np.stack([offsets[:-1], offsets[1:]], axis=1),
            "portrait_bytes": np.frombuffer(b"".join(view.portrait for view in track.views), np.uint8),
            "view_track": [len(self._ids)] * len(track.views),
            "view_descriptor": [view.descriptor for view in track.views],
            "view_quality": [view.quality for view in track.views],
            "view_turn": [view.face.turn for view in track.views],
            "view_time": [view.time for view in track.views],
        }
        for name, values in columns.items():
            rows = np.asarray(values, _EMPTY[name].dtype)
            self._bytes[name] += rows.tobytes()
            self._row_shapes[name] = rows.shape[1:]
        self._ids.append(track.label or str(len(self._ids)))

    def arrays(self, *, lips: bool) -> dict[str, np.ndarray]:
        """The fields of `EpisodeFeatures` that describe tracks."""
        arrays = _EMPTY | {"track_ids": np.array(self._ids, str)}
        for name, shape in self._row_shapes.items():
            arrays[name] = np.frombuffer(self._bytes[name], _EMPTY[name].dtype).reshape(-1, *shape)
        scores = arrays.pop("scores")
        missing = np.full_like(scores, np.nan)
        return arrays | {"speaking": missing if lips else scores, "lip_motion": scores if lips else missing}
