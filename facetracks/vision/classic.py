"""The front end of the 2013 paper: Haar cascades find faces and block DCTs describe them. It needs no download."""

from pathlib import Path

import cv2
import numpy as np

from facetracks.arrays import unit
from facetracks.settings import VisionSettings
from facetracks.vision.faces import Face, fitted_size
from facetracks.vision.picture import Picture

_SCALE_STEP = 1.15  # Between the window sizes tried; smaller finds more faces, more slowly.
_MIN_HITS = 2
_HITS_FOR_EVEN_ODDS = 4
_BLOCK = 8
# The lowest frequencies of a block, without its mean, which holds only the lighting.
_FREQUENCIES = ([0, 1, 2, 1, 0], [1, 0, 0, 1, 2])
_DCT = cv2.dct(np.eye(_BLOCK, dtype=np.float32), flags=cv2.DCT_ROWS).T
_FLAT_BLOCK = 12.0  # Keeps the noise of a featureless block from being scaled up.


class ClassicFrontEnd:
    start_score = 0.4
    same_person = 0.6
    other_person = -1.0  # A turn of the head changes these descriptors more than a change of person does.

    def __init__(self, settings: VisionSettings) -> None:
        self._pixels = settings.detection_pixels
        folder = Path(cv2.data.haarcascades)  # type: ignore[attr-defined]
        self._frontal = cv2.CascadeClassifier(str(folder / "haarcascade_frontalface_alt2.xml"))
        self._profile = cv2.CascadeClassifier(str(folder / "haarcascade_profileface.xml"))

    def detect(self, picture: Picture) -> list[Face]:
        width, height = fitted_size(picture.size, self._pixels)
        grey = picture.grey(width, height)
        scale = np.tile(np.array(picture.size) / (width, height), 2)
        faces: list[Face] = []
        # The profile cascade knows faces that look left, so it also gets the mirror image.
        for cascade, turn in ((self._frontal, 0.0), (self._profile, -0.2), (self._profile, 0.2)):
            image = cv2.flip(grey, 1) if turn > 0 else grey
            windows, hits = cascade.detectMultiScale2(image, _SCALE_STEP, _MIN_HITS, minSize=(24, 24))
            for (x, y, side, _), count in zip(windows, hits, strict=True):
                left = width - x - side if turn > 0 else x
                box = np.array([left + (0.12 + turn / 4) * side, y, 0.76 * side, 1.03 * side]) * scale
                faces.append(Face.from_box(box, float(count / (count + _HITS_FOR_EVEN_ODDS)), turn))
        ranks = [face.score + (abs(face.turn) < 0.1) for face in faces]  # Frontal windows fit best.
        return [faces[index] for index in cv2.dnn.NMSBoxes([face.box.tolist() for face in faces], ranks, 0, 0.2)]

    def describe(self, picture: Picture, face: Face, mirrored: bool) -> np.ndarray:
        grey = cv2.resize(
            cv2.cvtColor(face.aligned(picture), cv2.COLOR_BGR2GRAY)[:, 14:-14], (48, 64), interpolation=cv2.INTER_AREA
        )
        # Profiles are all made to look one way, so that left and right can be compared.
        grey = grey[:, ::-1] if (mirrored if abs(face.turn) < 0.1 else face.turn > 0) else grey
        blocks = grey.astype(np.float32).reshape(8, _BLOCK, 6, _BLOCK).swapaxes(1, 2)
        low = (_DCT @ blocks @ _DCT.T)[:, :, *_FREQUENCIES]
        return unit((low / (np.linalg.norm(low, axis=-1, keepdims=True) + _FLAT_BLOCK)).ravel())

    def is_face(self, scores: list[float]) -> bool:
        return max(scores) >= (0.5 if len(scores) >= 3 else 0.6)
