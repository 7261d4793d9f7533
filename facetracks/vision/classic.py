"""The front end of the 2013 paper: Haar cascades find faces and block DCTs describe them. It needs no download.

A coarse scan proposes places. Each is then searched finely, upright and tilted, and the number of windows that the
cascade accepts there is the face's score. A window is (x, y, side, side), as the cascades give it.
"""

from collections import deque
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from facetracks.core.arrays import overlaps, unit
from facetracks.core.settings import VisionSettings
from facetracks.vision.faces import Face, PlainSearch, fitted_size
from facetracks.vision.joining import RawTrack
from facetracks.vision.picture import Picture

_CASCADE_PIXELS = 20
# Window sizes of the coarse scan. More find more faces, more slowly; the smallest windows cost most.
_SIZES_IN_FIRST_OCTAVE, _SIZES_PER_OCTAVE = 3, 7
_BRIGHT_LEVEL, _MAX_GAIN = 220, 3.0  # Cascades refuse windows of low contrast, so dark pictures are brightened.
_SAME_PLACE = 0.4  # Overlap of two windows.
_CLOSE_PIXELS, _CLOSE_WINDOWS = 72, 1.6  # The fine search: its size, and its side in windows.
_CLOSE_SIZES = {"minSize": (36, 36), "maxSize": (60, 60)}
_TILT = np.exp(1j * np.radians(15))  # About as far as a cascade copes with by itself.
_MIN_SCORE, _SURE_SCORE = 0.15, 0.75
_MEMORY_SECONDS = 1.1

_BLOCK, _BLOCK_STEP = 8, 6  # Overlapping blocks forgive a box that is a little off.
_DESCRIBED_SIZE = (50, 62)
# The lowest frequencies of a block, without its mean, which holds only the lighting.
_FREQUENCIES = ([0, 1, 2, 1, 0], [1, 0, 0, 1, 2])
_DCT = cv2.dct(np.eye(_BLOCK, dtype=np.float32), flags=cv2.DCT_ROWS).T
_CONTRAST, _FLAT_BLOCK = 50.0, 30.0  # The second keeps the noise of a featureless block from being scaled up.


@dataclass(frozen=True)
class _Pose:
    cascade: str
    turn: float  # The profile cascade knows faces that look left, so those that look right are mirrored for it.
    box: tuple[float, float, float, float]  # The face within a window of side 1.
    smallest_pixels: int
    hits_for_even_odds: int


_POSES = (
    _Pose("frontalface_alt2", 0.0, (0.09, -0.03, 0.82, 1.1), 25, 10),
    _Pose("profileface", -0.2, (0.12, 0.09, 0.64, 0.86), 32, 15),
    _Pose("profileface", 0.2, (0.24, 0.09, 0.64, 0.86), 32, 15),
)


@dataclass(frozen=True)
class _Find:
    window: np.ndarray
    face: Face


class ClassicFrontEnd:
    start_score = 0.4
    same_person = 0.6
    other_person = -1.0  # A turn of the head changes these descriptors more than a change of person does.

    def __init__(self, settings: VisionSettings) -> None:
        self._pixels = settings.detection_pixels
        folder = Path(cv2.data.haarcascades)  # type: ignore[attr-defined]
        names = {pose.cascade for pose in _POSES}
        self._cascades = {name: cv2.CascadeClassifier(str(folder / f"haarcascade_{name}.xml")) for name in names}
        self._scans: deque[tuple[float, list[_Find]]] = deque(maxlen=2)

    def detect(self, picture: Picture) -> list[Face]:
        """Faces just seen are sought again where they were. Between the last two scans, nothing else is."""
        is_between = len(self._scans) == 2 and self._scans[0][0] < picture.time < self._scans[1][0]
        recent = [
            find.window
            for time, finds in list(self._scans)[0 if is_between else -1 :]
            for find in finds
            if is_between or 0 < picture.time - time < _MEMORY_SECONDS
        ]
        proposals = [] if is_between else self._scan(picture)
        proposals += [(pose, window) for window in _places(recent) for pose in _POSES]
        finds: list[_Find] = []
        for pose, window in proposals:
            settled = any(f.face.score >= _SURE_SCORE and overlaps(f.window, window) > _SAME_PLACE for f in finds)
            if not settled and (find := self._look_closely(picture, pose, window)):
                finds.append(find)
        ranks = [find.face.score + 0.1 * (abs(find.face.turn) < 0.1) for find in finds]  # Frontal windows fit best.
        finds = [finds[index] for index in cv2.dnn.NMSBoxes([find.face.box.tolist() for find in finds], ranks, 0, 0.1)]
        if not is_between:
            self._scans.append((picture.time, [find for find in finds if find.face.score >= self.start_score]))
        return [find.face for find in finds]

    def search(self) -> PlainSearch:
        return PlainSearch(self.detect)

    def describe(self, picture: Picture, face: Face, mirrored: bool) -> np.ndarray:
        grey = cv2.cvtColor(face.aligned(picture, 1.1), cv2.COLOR_BGR2GRAY)[:, 11:-11]
        grey = cv2.resize(grey, _DESCRIBED_SIZE, interpolation=cv2.INTER_AREA).astype(np.float32)
        grey *= _CONTRAST / (grey.std() + 2)
        if abs(face.turn) < 0.1:
            return unit(_block_dct(grey) + _block_dct(grey[:, ::-1]))  # Light from either side then counts alike.
        # Profiles are all made to look one way, so that left and right can be compared.
        return _block_dct(grey[:, ::-1] if face.turn > 0 else grey)

    def may_be_face(self, scores: list[float]) -> bool:
        return max(scores) >= 0.55

    def judge(self, tracks: list[RawTrack]) -> list[RawTrack]:
        return tracks

    def _scan(self, picture: Picture) -> list[tuple[_Pose, np.ndarray]]:
        grey = picture.grey(*fitted_size(picture.size, self._pixels))
        gain = np.clip(_BRIGHT_LEVEL / (np.percentile(grey[::4, ::4], 95) + 1), 1, _MAX_GAIN)
        grey = cv2.convertScaleAbs(grey, alpha=float(gain))
        proposals = []
        for pose in _POSES:
            shrink = _CASCADE_PIXELS / pose.smallest_pixels
            image, windows = cv2.resize(grey, fitted_size(picture.size, round(self._pixels * shrink))), []
            sizes = _SIZES_IN_FIRST_OCTAVE
            # An octave at a time, because OpenCV tries four times as many places from twice the cascade's size on.
            while min(image.shape) >= _CASCADE_PIXELS:
                hits = self._hits(pose, image, 2 ** (1 / sizes), maxSize=(38, 38))
                windows += list(hits * picture.size[0] / image.shape[1])
                image, sizes = cv2.resize(image, None, fx=0.5, fy=0.5), _SIZES_PER_OCTAVE
            proposals += [(pose, window) for window in _places(windows)]
        return proposals

    def _look_closely(self, picture: Picture, pose: _Pose, window: np.ndarray) -> _Find | None:
        centre, side = complex(*(window[:2] + window[2:] / 2)), _CLOSE_WINDOWS * window[2]
        hits: list[np.ndarray] = []
        tilts: list[complex] = []
        for tilt in (1 + 0j, _TILT, 1 / _TILT):
            step = side * tilt
            corner = centre - step * (0.5 + 0.5j)
            region = np.array([[step.real, -step.imag, corner.real], [step.imag, step.real, corner.imag]])
            crop = cv2.resize(picture.grey_crop(region, 2 * _CLOSE_PIXELS, 2 * _CLOSE_PIXELS), None, fx=0.5, fy=0.5)
            crop = cv2.normalize(crop, crop, 0, 255, cv2.NORM_MINMAX)
            for x, y, size, _ in self._hits(pose, crop, 1.1, **_CLOSE_SIZES) / _CLOSE_PIXELS:
                place = corner + step * complex(x + size / 2, y + size / 2) - side * size * (0.5 + 0.5j)
                hits.append(np.array([place.real, place.imag, side * size, side * size]))
                tilts.append(tilt)
            if not hits:
                return None
        agree = overlaps(np.array(hits), np.median(hits, axis=0)) > _SAME_PLACE
        score = float(agree.sum() / (agree.sum() + pose.hits_for_even_odds))
        if score < _MIN_SCORE:
            return None
        window = np.array(hits)[agree].mean(axis=0)
        face = Face.from_box(np.array(pose.box) * window[2] + (*window[:2], 0, 0), score, pose.turn)
        return _Find(window, _tilted(face, float(np.angle(np.array(tilts)[agree].sum()))))

    def _hits(self, pose: _Pose, image: np.ndarray, size_step: float, **sizes: tuple[int, int]) -> np.ndarray:
        """Every window that the pose's cascade accepts."""
        seen = cv2.flip(image, 1) if pose.turn > 0 else image
        found = self._cascades[pose.cascade].detectMultiScale(seen, size_step, 0, **sizes)  # type: ignore[call-overload]
        # OpenCV's threads report in any order.
        hits = np.unique(np.array(found, float).reshape(-1, 4), axis=0)
        if pose.turn > 0:
            hits[:, 0] = image.shape[1] - hits[:, 0] - hits[:, 2]
        return hits


def _places(windows: list[np.ndarray]) -> list[np.ndarray]:
    """The mean of each heap of windows, largest heap first."""
    stacked = np.array(windows).reshape(-1, 4)
    near = overlaps(stacked[:, None], stacked[None]) > _SAME_PLACE
    heaps = cv2.dnn.NMSBoxes(stacked.tolist(), near.sum(axis=1).astype(float).tolist(), 0, 0.3)
    return [stacked[near[index]].mean(axis=0) for index in heaps]


def _tilted(face: Face, radians: float) -> Face:
    middle = face.box[:2] + face.box[2:] / 2
    cosine, sine = np.cos(radians), np.sin(radians)
    return Face(face.box, middle + (face.landmarks - middle) @ np.array([[cosine, sine], [-sine, cosine]]), face.score)


def _block_dct(grey: np.ndarray) -> np.ndarray:
    blocks = np.lib.stride_tricks.sliding_window_view(grey, (_BLOCK, _BLOCK))[::_BLOCK_STEP, ::_BLOCK_STEP]
    low = (_DCT @ blocks @ _DCT.T)[:, :, *_FREQUENCIES]
    return unit((low / (np.linalg.norm(low, axis=-1, keepdims=True) + _FLAT_BLOCK)).ravel())
