"""Is this face speaking? Answered by LR-ASD from face and sound, or by the motion of the lips alone."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import Protocol

import cv2
import numpy as np

from facetracks.sound import ROWS_PER_SECOND, Sound
from facetracks.vision.picture import Picture, upright_region

# The network was trained on 25 frames a second. At half that it takes speech for fast, and tells it nearly as well.
_STEP_SECONDS = 1 / 12
_MIN_FRAMES = 3  # A shorter window cannot show speech.
_MIN_VOICED_FRAMES = 2
_LENGTH_STEP = 2  # Windows are multiples of this, because the runtime is slow on each new length.
_LIP_PIXELS = 40
# A crop's side, and how far its centre is below the box's, in halves of the box's longer side. The network was
# trained on the first. With few pixels it does better on the second, where the lips are larger.
_LOWER_FACE, _MOUTH = (1.4, 0.4), (1.1, 0.32)
_USUAL_GREY, _USUAL_CONTRAST, _MOST_GAIN = 100, 35, 8


@dataclass(frozen=True)
class Scores:
    """A number for some of a track's frames."""

    times: np.ndarray
    values: np.ndarray


NO_SCORES = Scores(np.zeros(0), np.zeros(0))


class SpeakingScorer(Protocol):
    def crop(self, picture: Picture, box: np.ndarray) -> np.ndarray: ...

    def score(self, times: np.ndarray, crops: np.ndarray) -> Scores:
        """Score one stretch of a track."""


def _lower_face(picture: Picture, box: np.ndarray, pixels: int, framing: tuple[float, float]) -> np.ndarray:
    x, y, width, height = box.tolist()
    side, drop = (share * max(width, height) / 2 for share in framing)
    region = upright_region(x + (width - side) / 2, y + height / 2 + drop - side / 2, side, side)
    if side > 2 * pixels:
        # Sample finely and then average: a coarse sample flickers, which looks like motion.
        return cv2.resize(picture.grey_crop(region, 2 * pixels, 2 * pixels), (pixels, pixels))
    return picture.grey_crop(region, pixels, pixels)


def _brightened(faces: np.ndarray) -> np.ndarray:
    """The network misses the lips of dark faces. One gain serves all frames, so that it adds no flicker."""
    pixels = faces.astype(np.float32)
    mean, gain = pixels.mean(), np.clip(_USUAL_CONTRAST / (pixels.std() + 1e-3), 1, _MOST_GAIN)
    return ((pixels - mean) * gain + max(mean, _USUAL_GREY)).clip(0, 255).astype(np.uint8)


@dataclass(frozen=True)
class NetworkScorer:
    """Gives the log-odds of speaking, for the window of a stretch where speech is likeliest.

    The network has two heads. The one that sees only the face is not misled by a dub, and counts about as much as
    the one that also listens; it alone counts if the sound has no voices. Their sum is given the mean and spread
    that the latter has at the full frame rate.
    """

    network: Callable[..., list[np.ndarray]]
    sound: Callable[[], Sound | None]
    pixels: int
    window_seconds: float

    def crop(self, picture: Picture, box: np.ndarray) -> np.ndarray:
        return _lower_face(picture, box, self.pixels, _MOUTH)

    def score(self, times: np.ndarray, crops: np.ndarray) -> Scores:
        sound = self.sound()
        if sound is None or len(times) < 2:
            return NO_SCORES
        step = _STEP_SECONDS
        grid = np.arange(times[0], times[-1] + step / 2, step)
        rows = np.rint((grid[:, None] + np.arange(4) * step / 4 - sound.start) * ROWS_PER_SECOND).astype(int)
        heard = (rows[:, 0] >= 0) & (rows[:, -1] < len(sound.voice))
        grid, rows = grid[heard], rows[heard]
        if len(grid) < _MIN_FRAMES:
            return NO_SCORES
        faces = crops[np.rint(np.interp(grid, times, np.arange(len(times)))).astype(int)]
        voiced = (sound.voice[rows].max(axis=1) >= 0.5) | (not sound.has_voices)
        window = self._liveliest_window(faces, voiced)
        if voiced[window].sum() < _MIN_VOICED_FRAMES:
            return NO_SCORES
        outputs = self.network(_brightened(faces[window]), sound.mfcc[rows[window].ravel()].astype(np.float32))
        with_sound, lips_alone = (logits[:, 1] - logits[:, 0] for logits in (outputs[0], outputs[3]))
        log_odds = 0.94 * (with_sound / 2 + lips_alone) - 0.63 if sound.has_voices else 1.47 * lips_alone - 0.03
        scored = times[(times > grid[window][0] - step / 2) & (times < grid[window][-1] + step / 2)]
        return Scores(scored, np.interp(scored, grid[window], log_odds))

    def _liveliest_window(self, faces: np.ndarray, voiced: np.ndarray) -> slice:
        length = min(round(self.window_seconds / _STEP_SECONDS), len(faces))
        length -= length % _LENGTH_STEP if length > 2 * _LENGTH_STEP else 0
        quarter = self.pixels // 4
        mouths = faces[:, quarter:-quarter:2, quarter:-quarter:2].astype(np.int16)
        change = np.abs(np.diff(mouths, axis=0, prepend=mouths[1:2])).mean(axis=(1, 2))
        # The square root makes steady talking outweigh one large movement of the head.
        start = int(np.convolve(voiced * np.sqrt(change + 0.1), np.ones(length), "valid").argmax())
        return slice(start, start + length)


class LipScorer:
    """Gives how fast the mouth opens or closes, in face heights a second, whatever the head does."""

    def crop(self, picture: Picture, box: np.ndarray) -> np.ndarray:
        return _lower_face(picture, box, _LIP_PIXELS, _LOWER_FACE)

    def score(self, times: np.ndarray, crops: np.ndarray) -> Scores:
        if len(times) < 2:
            return NO_SCORES
        # One gain for the whole stretch lets dark faces move as much as bright ones.
        pixels = crops.astype(np.float32)
        pixels = (pixels - pixels.mean()) * (50 / (pixels.std() + 2))
        opening = [_opening(before, after) for before, after in pairwise(pixels)]
        return Scores(times[1:], np.abs(opening) / np.diff(times) * 0.7 / _LIP_PIXELS)


def _opening(before: np.ndarray, after: np.ndarray) -> float:
    """How much further down the lower lip and chin moved than the nose and upper lip, in pixels."""
    flow = cv2.calcOpticalFlowFarneback(before, after, np.empty(0), 0.5, 1, 7, 2, 5, 1.1, 0)[..., 1]
    return float(flow[23:33, 12:28].mean() - flow[7:16, 12:28].mean())
