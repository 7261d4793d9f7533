"""A view is one picture of a face: its descriptor, a portrait, and the colours of hair and clothes."""

from dataclasses import dataclass

import cv2
import numpy as np

from facetracks.core.arrays import unit
from facetracks.vision.faces import Face, FrontEnd
from facetracks.vision.picture import Picture, upright_region

PORTRAIT_PIXELS = 96
_LEVELS = 5  # For each of brightness, red against blue, and green against both.
ATTIRE_SHAPE = (2, _LEVELS**3)
_HAIR, _CLOTHES = np.s_[1:6, 8:16], np.s_[17:30, 5:19]  # In a 32 x 24 picture of head and chest.


@dataclass(frozen=True, slots=True)
class View:
    time: float
    face: Face
    quality: float
    descriptor: np.ndarray
    portrait: bytes  # JPEG
    attire: np.ndarray


def view_quality(face: Face) -> float:
    """From 0 to 1: sure, frontal and large faces describe a person best."""
    frontal = 1 / (1 + (face.turn / 0.6) ** 2)
    large = min(1.0, float(face.box[3]) / 80) ** 0.5
    return face.score**2 * frontal * large


def portrait_region(box: np.ndarray) -> np.ndarray:
    """A square that holds the whole head."""
    x, y, width, height = box.tolist()
    side = 1.4 * max(width, height)
    return upright_region(x + (width - side) / 2, y + 0.45 * height - side / 2, side, side)


def take_view(picture: Picture, face: Face, front_end: FrontEnd, mirrored: bool = False) -> View:
    portrait = picture.colour_crop(portrait_region(face.box), PORTRAIT_PIXELS, PORTRAIT_PIXELS)
    jpeg = cv2.imencode(".jpg", portrait, [cv2.IMWRITE_JPEG_QUALITY, 80])[1].tobytes()
    x, y, width, height = face.box.tolist()
    body = upright_region(x + width / 2 - 1.2 * height, y - 0.4 * height, 2.4 * height, 3.2 * height)
    figure = cv2.resize(picture.colour_crop(body, 48, 64), (24, 32))
    attire = np.stack([_colours(figure[_HAIR]), _colours(figure[_CLOTHES])])
    return View(picture.time, face, view_quality(face), front_end.describe(picture, face, mirrored), jpeg, attire)


def _colours(region: np.ndarray) -> np.ndarray:
    """The root of a soft colour histogram, so that a dot product compares two; zero if mostly out of frame."""
    pixels = region.reshape(-1, 3).astype(np.float32)
    pixels = pixels[pixels.any(axis=1)]
    if len(pixels) < region.size / 3 / 4:
        return np.zeros(_LEVELS**3, np.float16)
    blue, green, red = pixels.T
    total = blue + green + red
    axes = [5 * np.sqrt(total / 765), 2 + 7 * (red - blue) / (total + 30), 2.2 + 6 * (3 * green - total) / (total + 30)]
    first, second, third = np.maximum(0, 1 - np.abs(np.clip(axes, 0, _LEVELS - 1)[..., None] - np.arange(_LEVELS)))
    counts = (first[:, :, None] * second[:, None]).reshape(len(pixels), -1).T @ third
    return unit(np.sqrt(counts.ravel())).astype(np.float16)
