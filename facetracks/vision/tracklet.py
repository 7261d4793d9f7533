"""What is taken from the pixels of one face while it is followed, so that no frame has to be kept."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from facetracks.settings import VisionSettings
from facetracks.vision.faces import Face, FrontEnd
from facetracks.vision.picture import Picture, upright_region
from facetracks.vision.speaking import Scores, SpeakingScorer

PORTRAIT_PIXELS = 96
FIGURE_SHAPE = (32, 24)
_MAX_VIEW_SECONDS = 4.0


@dataclass(frozen=True)
class Tools:
    front_end: FrontEnd
    scorer: SpeakingScorer
    settings: VisionSettings
    later: Callable[..., Future[Any]]  # Runs a call on a spare core.


@dataclass(frozen=True, slots=True)
class View:
    """One good look at a face."""

    time: float
    face: Face
    quality: float
    descriptor: np.ndarray
    portrait: bytes  # JPEG
    figure: np.ndarray  # Head and chest, tiny, in BGR.


def view_quality(face: Face) -> float:
    """From 0 to 1: sure, frontal and large faces describe a person best."""
    frontal = 1 / (1 + (face.turn / 0.6) ** 2)
    large = min(1.0, float(face.box[3]) / 80) ** 0.5
    return face.score**2 * frontal * large


def take_view(picture: Picture, face: Face, describe: Callable[[np.ndarray], np.ndarray]) -> View:
    x, y, width, height = face.box.tolist()
    middle, side = x + width / 2, 1.4 * max(width, height)
    head = upright_region(middle - side / 2, y + 0.45 * height - side / 2, side, side)
    portrait = picture.colour_crop(head, PORTRAIT_PIXELS, PORTRAIT_PIXELS)
    rows, columns = FIGURE_SHAPE
    body = upright_region(middle - 1.2 * height, y - 0.4 * height, 2.4 * height, 3.2 * height)
    figure = cv2.resize(picture.colour_crop(body, 2 * columns, 2 * rows), (columns, rows))
    jpeg = cv2.imencode(".jpg", portrait, [cv2.IMWRITE_JPEG_QUALITY, 80])[1].tobytes()
    return View(picture.time, face, view_quality(face), describe(face.aligned(picture)), jpeg, figure)


class Tracklet:
    """One face, followed without doubt. Its views and speaking scores arrive from other threads."""

    def __init__(self, tools: Tools) -> None:
        self._tools = tools
        self.sightings: list[tuple[float, Face]] = []
        self.changes: list[float] = []  # How much the face's pixels changed before each sighting.
        self.start, self.end = np.inf, -np.inf
        self.views: list[Future[View]] = []
        self.speaking: list[Future[Scores]] = []
        self._candidate: tuple[float, Picture, Face] | None = None
        self._view_due = 0.0
        self._crop_times: list[float] = []
        self._crops: list[np.ndarray] = []

    @property
    def scores(self) -> np.ndarray:
        return np.array([face.score for _, face in self.sightings])

    def sight(self, picture: Picture, face: Face, change: float = 0.0) -> None:
        """Note a detection, and describe the best one of each section of the track."""
        if picture.time >= self._view_due:
            self._describe_candidate()
            # A long track has said who it is, so its sections grow.
            age = picture.time - self.sightings[0][0] if self.sightings else 0.0
            self._view_due = picture.time + max(self._tools.settings.view_seconds, min(age / 2, _MAX_VIEW_SECONDS))
        self.sightings.append((picture.time, face))
        self.changes.append(change)
        quality = view_quality(face)
        if self._candidate is None or quality > self._candidate[0]:
            self._candidate = quality, picture, face

    def follow(self, pictures: Sequence[Picture], boxes: np.ndarray) -> None:
        """Note where the face is in the next pictures."""
        for picture, box in zip(pictures, boxes, strict=True):
            if self._crop_times and picture.time - self._crop_times[0] >= self._tools.settings.speaking_stretch_seconds:
                self._score_stretch()
            self._crop_times.append(picture.time)
            self._crops.append(self._tools.scorer.crop(picture, box))
            self.start, self.end = min(self.start, picture.time), picture.time

    def close(self) -> None:
        self._describe_candidate()
        self._score_stretch()

    def _describe_candidate(self) -> None:
        if self._candidate and self._tools.front_end.is_face(self.scores):
            self.views.append(self._tools.later(take_view, *self._candidate[1:], self._tools.front_end.describe))
        self._candidate = None

    def _score_stretch(self) -> None:
        if self._crops and self._tools.front_end.is_face(self.scores):
            stretch = np.array(self._crop_times), np.stack(self._crops)
            self.speaking.append(self._tools.later(self._tools.scorer.score, *stretch))
        self._crop_times, self._crops = [], []
