"""Find the cuts in a stream of pictures, each on its very frame."""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise, repeat
from typing import NamedTuple

import cv2
import numpy as np

from facetracks.vision.picture import Picture
from facetracks.vision.sampling import Sample

_CONTEXT = 3  # Samples on each side that say how much change is usual here.
_MIN_CHANGE = 0.12  # As a share of the picture's contrast; lower also finds jump cuts, and flicker.
_SUDDEN = 3.0  # Times the usual change; lower finds cuts amid fast motion, and splits tracks there.
_SURE_CHANGE = 0.9  # A larger change is a cut even amid fast motion.
_NOISE_LEVELS = 4.0  # Keeps grain in a black picture from counting as contrast.
_GROWTH = 0.25  # Change by motion is taken to grow with this power of the frames passed. Higher finds false cuts.


class _Thumbnail(NamedTuple):
    pixels: np.ndarray
    contrast: float

    @classmethod
    def of(cls, picture: Picture) -> "_Thumbnail":
        pixels = picture.grey(48, 28)
        return cls(pixels, float(cv2.meanStdDev(pixels)[1][0, 0]) + _NOISE_LEVELS)

    def change(self, other: "_Thumbnail") -> float:
        return cv2.norm(self.pixels, other.pixels, cv2.NORM_L1) / self.pixels.size / max(self.contrast, other.contrast)


class _Step(NamedTuple):
    """From one sample to the next."""

    sample: Sample
    ends: tuple[_Thumbnail, _Thumbnail]
    change: float


def mark_cuts(samples: Iterable[Sample]) -> Iterator[tuple[Picture, bool]]:
    """Each picture, and whether a cut comes just before it. At a cut, the frames between samples are given too."""
    window: deque[_Step | None] = deque([None] * 2 * _CONTEXT, maxlen=2 * _CONTEXT + 1)
    for latest in chain(_steps(samples), repeat(None, _CONTEXT)):
        window.append(latest)
        if not (step := window[_CONTEXT]):
            continue
        if step.change >= _MIN_CHANGE and _is_cut(step.change, usual := _usual_change(window)):
            passed = step.sample.passed()
            thumbnails = [step.ends[0], *map(_Thumbnail.of, passed), step.ends[1]]
            changes = [before.change(after) for before, after in pairwise(thumbnails)]
            cut = int(np.argmax(changes)) if _is_cut(max(changes), usual) else None
            yield from ((picture, place == cut) for place, picture in enumerate([*passed, step.sample.picture]))
        else:
            yield step.sample.picture, False


def _steps(samples: Iterable[Sample]) -> Iterator[_Step]:
    previous = None
    for sample in samples:
        thumbnail = _Thumbnail.of(sample.picture)
        previous = previous or thumbnail
        yield _Step(sample, (previous, thumbnail), previous.change(thumbnail))
        previous = thumbnail


def _usual_change(window: deque[_Step | None]) -> float:
    """The second largest nearby, for one frame: one may be another cut, and most are nil where frames are doubled."""
    others = (step for place, step in enumerate(window) if place != _CONTEXT)
    return sorted(step.change / (1 + step.sample.passed_count) ** _GROWTH if step else 0.0 for step in others)[-2]


def _is_cut(change: float, usual: float) -> bool:
    sudden = _SUDDEN if change < 0.5 else _SUDDEN / 2
    return change >= _MIN_CHANGE and (change > _SURE_CHANGE or change > sudden * usual)
