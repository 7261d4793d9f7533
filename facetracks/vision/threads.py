"""Recognise a camera set-up when the editor returns to it."""

from collections import deque

import numpy as np

from facetracks.core.arrays import unit
from facetracks.vision.picture import Picture

_RECENT_SHOTS = 12  # How far back a set-up is looked for.
_MIN_LIKENESS = 0.8  # Lower links more shots, and some that only share a room.


def _look(picture: Picture) -> np.ndarray:
    pixels = picture.colour(128, 72).reshape(18, 4, 32, 4, 3).mean(axis=(1, 3), dtype=np.float32)
    # Taking out each row's mean keeps letterbox bars from making all shots alike.
    return unit((pixels - pixels.mean(axis=1, keepdims=True)).ravel())


class ShotList:
    """Each shot's start, and its thread: a number that the shots of one set-up share."""

    def __init__(self) -> None:
        self.starts: list[float] = []
        self.threads: list[int] = []
        self._endings: deque[tuple[int, np.ndarray]] = deque(maxlen=_RECENT_SHOTS)
        self._in_shot = False

    def update(self, pictures: list[Picture], ends_shot: bool) -> None:
        if not self._in_shot:
            opening = _look(pictures[0])
            likeness, thread = max(((float(opening @ look), thread) for thread, look in self._endings), default=(0, 0))
            self.starts.append(pictures[0].time)
            self.threads.append(thread if likeness >= _MIN_LIKENESS else len(self.threads))
        if ends_shot:
            self._endings.append((self.threads[-1], _look(pictures[-1])))
        self._in_shot = not ends_shot
