"""Takes views and speaking crops of one face while it is followed, so that no frame has to be kept."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any

import numpy as np

from facetracks.core.settings import VisionSettings
from facetracks.vision.faces import Face, FrontEnd
from facetracks.vision.picture import Picture
from facetracks.vision.speaking import Scores, SpeakingScorer
from facetracks.vision.stillness import Deformation
from facetracks.vision.views import View, take_view, view_quality

_MAX_VIEW_SECONDS = 4.0
_REST_AFTER_PERFECT_VIEW = 4.0  # Seconds added between views. Lower describes clear faces more often than they need.
_REST_AFTER_ANY_VIEW = 0.04


@dataclass(frozen=True)
class Tools:
    front_end: FrontEnd
    scorer: SpeakingScorer
    settings: VisionSettings
    later: Callable[..., Future[Any]]  # Runs a call on a spare core.


class Tracklet:
    """One face in consecutive detections, with no gap. Its views and speaking scores arrive from other threads."""

    def __init__(self, tools: Tools) -> None:
        self._tools = tools
        self.sightings: list[tuple[float, Face]] = []
        self.changes: list[float] = []  # How much the face's pixels changed before each sighting.
        self.deformation = Deformation()
        self.start, self.end = np.inf, -np.inf
        self.views: list[Future[View]] = []
        self.speaking: list[Future[Scores]] = []
        self._candidate: tuple[float, Picture, Face] | None = None
        self._view_due = self._rest = 0.0
        self.may_be_face = False
        self._crop_times: list[float] = []
        self._crops: list[np.ndarray] = []

    def sight(self, picture: Picture, face: Face, change: float = 0.0) -> None:
        """Note a detection."""
        self.sightings.append((picture.time, face))
        self.changes.append(change)
        self.deformation.update(picture, face.box)
        self.may_be_face = self.may_be_face or self._tools.front_end.may_be_face(
            [seen.score for _, seen in self.sightings]
        )
        self.offer(picture, face)

    def offer(self, picture: Picture, face: Face) -> None:
        """Describe the best face of each section of the track. Clear views make the next sections longer."""
        if picture.time >= self._view_due:
            self._describe_candidate()
            self._view_due = picture.time + min(self._tools.settings.view_seconds + self._rest, _MAX_VIEW_SECONDS)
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
        if self._candidate and self.may_be_face:
            self._rest += _REST_AFTER_ANY_VIEW + _REST_AFTER_PERFECT_VIEW * self._candidate[0] ** 4
            mirrored = len(self.views) % 2 == 1  # Errors of a face and its mirror image partly cancel.
            self.views.append(self._tools.later(take_view, *self._candidate[1:], self._tools.front_end, mirrored))
        self._candidate = None

    def _score_stretch(self) -> None:
        # A face that is never detected surely has no lips to read.
        if self._crops and self._tools.front_end.may_be_face([max(face.score for _, face in self.sightings)]):
            stretch = np.array(self._crop_times), np.stack(self._crops)
            self.speaking.append(self._tools.later(self._tools.scorer.score, *stretch))
        self._crop_times, self._crops = [], []
