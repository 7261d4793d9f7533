"""Paint smooth, soft-edged shapes. Colours are RGB; pictures are float RGBA with the alpha multiplied in."""

from collections.abc import Sequence
from copy import copy
from typing import Self

import cv2
import numpy as np

Colour = tuple[float, float, float]
Points = Sequence[tuple[float, float]] | np.ndarray
_FINE = 3  # Shapes are filled at this multiple of the size, to smooth their edges.


def shade(colour: Colour, amount: float) -> Colour:
    """Towards a warm shadow for a negative amount, and towards white for a positive one."""
    target = np.array([255, 250, 240]) if amount > 0 else np.array(colour) * (0.3, 0.18, 0.22)
    red, green, blue = colour + abs(amount) * (target - colour)
    return red, green, blue


def oval(x: float, y: float, across: float, down: float) -> np.ndarray:
    angles = np.linspace(0, 2 * np.pi, 48, endpoint=False)
    return np.column_stack([x + across * np.cos(angles), y + down * np.sin(angles)])


def block(left: float, top: float, right: float, bottom: float) -> np.ndarray:
    return np.array([(left, top), (right, top), (right, bottom), (left, bottom)])


def rounded(corners: Points) -> np.ndarray:
    """A closed outline with its corners cut off again and again. A corner given twice stays sharp."""
    points = np.array(corners, float)
    for _ in range(3):
        step = np.roll(points, -1, axis=0) - points
        points = np.stack([points + step / 4, points + 3 * step / 4], axis=1).reshape(-1, 2)
    return points


def symmetric(right_half: Points) -> np.ndarray:
    half = np.array(right_half, float)
    return rounded(np.vstack([half, half[::-1] * (-1, 1)]))


class Canvas:
    def __init__(self, left: float, top: float, right: float, bottom: float, pixels_per_unit: float) -> None:
        self.corner, self.scale = np.array([left, top]), pixels_per_unit
        shape = round((bottom - top) * self.scale), round((right - left) * self.scale), 4
        self.pixels: np.ndarray = np.zeros(shape, np.float32)

    def copy(self) -> Self:
        other = copy(self)
        other.pixels = self.pixels.copy()
        return other

    def paint(self, shape: Points, colour: Colour, opacity: float = 1, blur: float = 0, *, over: bool = False) -> None:
        """With `over`, only what is already painted takes the colour."""
        points, spread = (np.asarray(shape) - self.corner) * self.scale, blur * self.scale
        left, top = np.maximum(points.min(axis=0) - 3 * spread - 1, 0).astype(int)
        right, bottom = np.maximum(points.max(axis=0) + 3 * spread + 2, 0).astype(int)
        area = self.pixels[top:bottom, left:right]
        if not area.size:
            return
        fine = np.zeros((area.shape[0] * _FINE, area.shape[1] * _FINE), np.uint8)
        cv2.fillPoly(fine, [((points - (left, top)) * _FINE).astype(np.int32)], (255,))
        mask = cv2.resize(fine, area.shape[1::-1], interpolation=cv2.INTER_AREA)
        cover = (cv2.GaussianBlur(mask, (0, 0), spread) if blur else mask) * np.float32(opacity / 255)
        paint = np.array([*colour, 255], np.float32)
        area += cover[..., None] * ((paint * area[..., 3:] / 255 if over else paint) - area)

    def stroke(self, path: Points, colour: Colour, width: float, opacity: float = 1, blur: float = 0) -> None:
        """A brush stroke that swells in the middle."""
        points = np.array(path, float)
        swell = np.array([0, width / 2])
        outline = [points[:1], points[:1], points[1:-1] - swell, points[-1:], points[-1:], points[-2:0:-1] + swell]
        self.paint(rounded(np.vstack(outline)), colour, opacity, blur)

    def ring(self, outline: np.ndarray, colour: Colour, width: float) -> None:
        outward = outline - outline.mean(axis=0)
        outer = outline + width * outward / np.linalg.norm(outward, axis=1, keepdims=True)
        self.paint(np.vstack([outer, outer[:1], outline[:1], outline[::-1]]), colour)
