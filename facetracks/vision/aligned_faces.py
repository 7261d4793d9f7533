"""The aligned face of each view, kept so that any face network can describe an episode without decoding it."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from facetracks.core.arrays import overlaps
from facetracks.core.errors import InputError
from facetracks.core.features import EpisodeFeatures
from facetracks.vision.faces import Face, FrontEnd
from facetracks.vision.revisiting import pictures_at

_JPEG_OPTIONS = cv2.IMWRITE_JPEG_QUALITY, 95
_MIN_OVERLAP = 0.3  # Of a detection with the track's box, to take its landmarks.


@dataclass(frozen=True)
class AlignedFaces:
    jpeg_bytes: np.ndarray
    starts: np.ndarray  # View k has the bytes from `starts[k]` up to `starts[k + 1]`.

    def __len__(self) -> int:
        return len(self.starts) - 1

    def rgb(self, views: range) -> np.ndarray:
        """(views, 112, 112, 3)"""
        jpegs = (self.jpeg_bytes[self.starts[view] : self.starts[view + 1]] for view in views)
        return np.array([cv2.imdecode(jpeg, cv2.IMREAD_COLOR_RGB) for jpeg in jpegs])


def align_faces(
    video: Path, features: EpisodeFeatures, front_end: FrontEnd, reached: Callable[[float], None]
) -> AlignedFaces:
    """A face in which the detector finds no landmarks is taken to have them at their usual places in its box."""
    times, jpegs = features.view_time, dict[int, bytes]()
    boxes = features.boxes_at(features.view_track, times).astype(float)
    for time, picture in pictures_at(video, np.unique(times).tolist(), float(features.frame_times[0])):
        found = front_end.detect(picture)
        for view in np.flatnonzero(times == time).tolist():
            fits = [_MIN_OVERLAP, *(float(overlaps(face.box, boxes[view])) for face in found)]
            face = [Face.from_box(boxes[view], 1.0), *found][np.argmax(fits)]
            jpegs[view] = cv2.imencode(".jpg", face.aligned(picture), _JPEG_OPTIONS)[1].tobytes()
        reached(time)
    if missing := len(times) - len(jpegs):
        raise InputError(video, f"{missing} of its faces could not be found again")
    in_order = [jpegs[view] for view in range(len(times))]
    return AlignedFaces(np.frombuffer(b"".join(in_order), np.uint8), np.cumsum([0, *map(len, in_order)]))
