"""The neural front end: YuNet finds faces and SFace describes them."""

from functools import partial
from pathlib import Path

import cv2
import numpy as np

from facetracks.core.arrays import overlaps
from facetracks.core.settings import VisionSettings
from facetracks.networks.downloads import SFACE, YUNET
from facetracks.networks.runtime import Network
from facetracks.vision.faces import Face
from facetracks.vision.joining import RawTrack
from facetracks.vision.judging import keep_people
from facetracks.vision.picture import Picture
from facetracks.vision.search import SURE_SCORE, ShotSearch
from facetracks.vision.sface import build_sface
from facetracks.vision.views import view_quality
from facetracks.vision.yunet import CLOSE_UP_SPAN, YuNet, brightening

_CLEAR_QUALITY = 0.7  # Clearer faces gain nothing from a close-up.
_FAIR_SCORE = 0.6  # Dark faces and profiles may never score higher. Lower describes more hair and furniture.
_ALIGNED_MARGIN = 1.08  # A little more than the template shows, which keeps a profile's ear and hairline in.


class NeuralFrontEnd:
    start_score = 0.55
    same_person = 0.4
    other_person = 0.15

    def __init__(self, models: Path, settings: VisionSettings) -> None:
        self._pixels = settings.detection_pixels
        self._detector = YuNet(models / YUNET.name, bf16=settings.bf16)
        self._describer = Network.of(partial(build_sface, models / SFACE.name), settings)

    def detect(self, picture: Picture) -> list[Face]:
        return self._detector.in_picture(picture, self._pixels)

    def search(self) -> ShotSearch:
        return ShotSearch(self._detector, self._pixels)

    def describe(self, picture: Picture, face: Face, mirrored: bool) -> np.ndarray:
        gain = brightening(face.aligned(picture)[20:100:4, 20:92:4])
        if view_quality(face) < _CLEAR_QUALITY or gain > 1.5:
            face = Face(face.box, self._closer_landmarks(picture, face), face.score)
        aligned = cv2.convertScaleAbs(face.aligned(picture, _ALIGNED_MARGIN), alpha=gain)
        aligned = cv2.flip(aligned, 1) if mirrored else aligned
        return self._describer(cv2.cvtColor(aligned, cv2.COLOR_BGR2RGB)[None])[0][0]

    def may_be_face(self, scores: list[float]) -> bool:
        return max(scores) >= SURE_SCORE or sum(score >= _FAIR_SCORE for score in scores) >= 2

    def judge(self, tracks: list[RawTrack]) -> list[RawTrack]:
        return keep_people(tracks)

    def _closer_landmarks(self, picture: Picture, face: Face) -> np.ndarray:
        """The mean of those in a close-up and in its mirror image. Small, dark and turned faces gain most."""
        look = self._detector.close_up(picture, face.box, CLOSE_UP_SPAN)
        estimates = []
        for mirrored in (False, True):
            best = max(look(mirrored), key=lambda other: float(overlaps(other.box, face.box)), default=None)
            if best is not None and overlaps(best.box, face.box) > 0.4:
                estimates.append(best.landmarks)
        return np.mean(estimates, axis=0) if estimates else face.landmarks
