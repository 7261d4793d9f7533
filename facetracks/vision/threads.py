"""Recognise a camera set-up when the editor returns to it."""

from collections import deque

import numpy as np

from facetracks.geometry import unit
from facetracks.vision.picture import Picture

_RECENT_SHOTS = 12  # How far back a set-up is looked for.
_MIN_LIKENESS = 0.8  # Lower links more shots, and some that only share a room.


def _look(picture: Picture) -> np.ndarray:
    pixels = picture.colour(128, 72).reshape(18, 4, 32, 4, 3).mean(axis=(1, 3), dtype=np.float32)
    # Taking out each row's mean keeps letterbox bars from making all shots alike.
    return unit((pixels - pixels.mean(axis=1, keepdims=True)).ravel())


class ThreadFinder:
    def __init__(self) -> None:
        self.threads: list[int] = []
        self._endings: deque[tuple[int, np.ndarray]] = deque(maxlen=_RECENT_SHOTS)

    def add_shot(self, first: Picture, last: Picture) -> None:
        opening = _look(first)
        likeness, thread = max(((float(opening @ look), thread) for thread, look in self._endings), default=(0.0, 0))
        self.threads.append(thread if likeness >= _MIN_LIKENESS else len(self.threads))
        self._endings.append((self.threads[-1], _look(last)))
