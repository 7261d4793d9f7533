"""How much a face changes shape, apart from moving across the picture. Lamps and busts do not."""

from contextlib import suppress

import cv2
import numpy as np

from facetracks.vision.picture import Picture, upright_region

_PIXELS = 32
_SEARCH_PIXELS = 48
_RIM = 3  # Blurring spoils the edge of a crop.
_STEPS = cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 6, 1e-4
_MIN_SECONDS = 0.3  # Over less, a living face changes no more than noise does.


class Deformation:
    """Compares a face with itself a moment earlier, at the shift where the two match best."""

    def __init__(self) -> None:
        self.measured: list[tuple[float, float]] = []  # The time, and 1 less the correlation.
        self._earlier: tuple[float, np.ndarray, np.ndarray] | None = None

    def update(self, picture: Picture, box: np.ndarray) -> None:
        if self._earlier:
            time, size, pixels = self._earlier
            if picture.time - time < _MIN_SECONDS:
                return
            # The earlier size is kept, so that a jittering box does not count as change.
            size = size * _SEARCH_PIXELS / _PIXELS
            around = _crop(picture, np.append(box[:2] + (box[2:] - size) / 2, size), _SEARCH_PIXELS)
            self.measured.append((picture.time, max(0.0, 1 - _best_correlation(pixels, around))))
        self._earlier = picture.time, box[2:], _crop(picture, box, _PIXELS)


def _best_correlation(pixels: np.ndarray, around: np.ndarray) -> float:
    _, best, _, (x, y) = cv2.minMaxLoc(cv2.matchTemplate(around, pixels, cv2.TM_CCOEFF_NORMED))
    # Half a pixel of shift would hide the difference between a lamp and a listener, so the match is refined.
    shift = np.array([[1, 0, x + _RIM], [0, 1, y + _RIM]], np.float32)
    inner = pixels[_RIM:-_RIM, _RIM:-_RIM]
    with suppress(cv2.error):  # Raised when the two are too unlike to converge.
        best = cv2.findTransformECC(inner, around, shift, cv2.MOTION_TRANSLATION, _STEPS, np.empty(0), 1)[0]
    return best


def _crop(picture: Picture, box: np.ndarray, pixels: int) -> np.ndarray:
    """Blurred, so that noise matters little."""
    crop = picture.grey_crop(upright_region(*box.tolist()), 2 * pixels, 2 * pixels).astype(np.float32)
    return cv2.GaussianBlur(cv2.resize(crop, (pixels, pixels)), (0, 0), 1.0)
