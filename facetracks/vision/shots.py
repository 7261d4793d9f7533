"""Find the cuts in a stream of pictures."""

from collections import deque
from collections.abc import Iterable, Iterator

import cv2
import numpy as np

from facetracks.vision.picture import Picture

_CONTEXT = 3  # Frames on each side that say how much change is usual here.
_MIN_CHANGE = 0.12  # As a share of the picture's contrast; lower also finds jump cuts, and flicker.
_SUDDEN = 3.0  # Times the usual change; lower finds cuts amid fast motion, and splits tracks there.
_SURE_CHANGE = 0.9  # A larger change is a cut even amid fast motion.
_NOISE_LEVELS = 4.0  # Keeps grain in a black picture from counting as contrast.


def mark_cuts(pictures: Iterable[Picture]) -> Iterator[tuple[Picture, bool]]:
    """Each picture, and whether a cut comes just before it."""
    waiting: deque[Picture] = deque()
    changes: deque[float] = deque([0.0] * _CONTEXT, maxlen=2 * _CONTEXT + 1)
    previous: tuple[np.ndarray, float] | None = None
    for picture in pictures:
        small = picture.grey(48, 28)
        contrast = float(cv2.meanStdDev(small)[1][0, 0]) + _NOISE_LEVELS
        if previous is None:
            changes.append(0.0)
        else:
            changes.append(cv2.norm(small, previous[0], cv2.NORM_L1) / small.size / max(contrast, previous[1]))
        previous = small, contrast
        waiting.append(picture)
        if len(waiting) > _CONTEXT:
            yield waiting.popleft(), _is_cut(changes)
    changes.extend([0.0] * (_CONTEXT - len(waiting)))
    while waiting:
        changes.append(0.0)
        yield waiting.popleft(), _is_cut(changes)


def _is_cut(changes: deque[float]) -> bool:
    change = changes[_CONTEXT]
    if change < _MIN_CHANGE:
        return False
    # The second largest change nearby: one may be another cut, and most are nil where frames are doubled.
    usual = sorted(other for place, other in enumerate(changes) if place != _CONTEXT)[-2]
    return change > _SURE_CHANGE or change > (_SUDDEN if change < 0.5 else _SUDDEN / 2) * usual
