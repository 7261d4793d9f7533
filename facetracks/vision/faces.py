"""A face in one picture, and what every front end does with faces."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from facetracks.vision.picture import Picture

ALIGNED_PIXELS = 112
# Eyes, nose and mouth corners in an aligned face.
_TEMPLATE = np.array([38.29 + 51.70j, 73.53 + 51.50j, 56.03 + 71.74j, 41.55 + 92.37j, 70.73 + 92.20j]) / ALIGNED_PIXELS
# Where they usually lie in a face's box.
_USUAL_LANDMARKS = np.array([[0.27, 0.40], [0.73, 0.40], [0.50, 0.58], [0.31, 0.75], [0.69, 0.75]])


@dataclass(frozen=True, slots=True)
class Face:
    box: np.ndarray  # x, y, width, height
    landmarks: np.ndarray  # (5, 2): eyes, nose, mouth corners
    score: float

    @classmethod
    def from_box(cls, box: np.ndarray, score: float, turn: float = 0.0) -> "Face":
        """A face without measured landmarks; `turn` moves its nose sideways, in box widths."""
        landmarks = _USUAL_LANDMARKS.copy()
        landmarks[2, 0] += turn
        return cls(box, box[:2] + landmarks * box[2:], score)

    def towards(self, other: "Face", progress: float) -> "Face":
        box, landmarks = other.box - self.box, other.landmarks - self.landmarks
        return Face(self.box + progress * box, self.landmarks + progress * landmarks, min(self.score, other.score))

    @property
    def centre(self) -> np.ndarray:
        return self.box[:2] + self.box[2:] / 2

    @property
    def turn(self) -> float:
        """How far the nose is to one side, in eye-to-mouth distances: 0 is frontal, and about ±0.5 a profile."""
        points = self.landmarks[:, 0] + 1j * self.landmarks[:, 1]
        eyes, mouth = (points[0] + points[1]) / 2, (points[3] + points[4]) / 2
        return float(-((points[2] - eyes) / (mouth - eyes + 1e-6)).imag)

    def aligned(self, picture: Picture, margin: float = 1.0) -> np.ndarray:
        """The face in BGR, scaled and turned so that its landmarks are closest to the template."""
        points = self.landmarks[:, 0] + 1j * self.landmarks[:, 1]
        centred = points - points.mean()
        step = margin * (np.vdot(centred, centred) + 1e-6) / (np.vdot(centred, _TEMPLATE) + 1e-9)
        corner = points.mean() - step * _TEMPLATE.mean()
        region = np.array([[step.real, -step.imag, corner.real], [step.imag, step.real, corner.imag]])
        return picture.colour_crop(region, ALIGNED_PIXELS, ALIGNED_PIXELS)


class Search(Protocol):
    """Looks for the faces of one shot."""

    def scan(self, picture: Picture) -> list[Face]:
        """All faces of a picture that is later than any before."""

    def near(self, picture: Picture, expected: Sequence[Face], still: Sequence[Face]) -> list[Face]:
        """The faces of a picture between the last two scans, given where some are `expected` and others `still` are."""


@dataclass(frozen=True)
class PlainSearch:
    """Treats every picture alike."""

    scan: Callable[[Picture], list[Face]]

    def near(self, picture: Picture, expected: Sequence[Face], still: Sequence[Face]) -> list[Face]:
        return self.scan(picture)


class FrontEnd(Protocol):
    """Finds and describes faces."""

    start_score: float  # A weaker detection can only continue a track.
    same_person: float  # Descriptors at least this alike join two pieces of a track.
    other_person: float  # Clear views less alike than this split a track.

    def detect(self, picture: Picture) -> list[Face]: ...

    def search(self) -> Search: ...

    def describe(self, picture: Picture, face: Face, mirrored: bool) -> np.ndarray:
        """A vector whose direction says who it is."""

    def may_be_face(self, scores: list[float]) -> bool:
        """Whether a track with these detection scores is worth describing."""

    def judge(self, tracks: list[Any]) -> list[Any]:
        """The tracks that show a person, each with its `face_probability`."""


def fitted_size(size: tuple[int, int], longer_side: int) -> tuple[int, int]:
    """Even sides of the same shape."""
    width, height = (max(2, round(side * longer_side / max(size) / 2) * 2) for side in size)
    return width, height
