"""The demo's set: a harbour café, out of focus. The picture is 16 units wide and 9 tall."""

import cv2
import numpy as np

from facetracks.demo.canvas import Canvas, Colour, block, oval, rounded, shade

_WALLS: tuple[Colour, ...] = ((226, 190, 150), (96, 142, 150), (190, 122, 104), (142, 160, 118), (122, 116, 160))
_JARS: tuple[Colour, ...] = ((238, 160, 60), (196, 70, 70), (240, 226, 196), (90, 140, 110))
_WOOD = (122, 80, 58)


def draw_room(view: int, width: int, height: int) -> np.ndarray:
    """What the camera sees in one direction, as RGB."""
    canvas, wall = Canvas(0, 0, 16, 9, 20), _WALLS[view % len(_WALLS)]
    rng = np.random.default_rng(view)
    canvas.paint(block(-1, -1, 17, 10), wall)
    canvas.paint(block(-1, 6.6, 17, 10), shade(wall, -0.35))
    canvas.paint(block(-1, 6.5, 17, 6.7), shade(wall, 0.4))
    window, shelves = rng.permutation([rng.uniform(0.3, 1.8), rng.uniform(9.5, 11)])
    _window(canvas, window)
    for y in (2.8, 5.0):
        canvas.paint(block(shelves, y, shelves + 5, y + 0.22), _WOOD)
        for x in shelves + 0.25 + 0.95 * np.arange(5):
            jar = block(x, y - rng.uniform(0.7, 1.3), x + 0.65, y)
            canvas.paint(rounded(jar.repeat(2, axis=0)), _JARS[rng.integers(len(_JARS))], 0.85)
    lamp = rng.uniform(7, 8.6)
    canvas.paint(oval(lamp, 1.5, 1.3, 1.1), (255, 236, 180), 0.55, 0.5)
    canvas.paint(block(lamp - 0.03, -1, lamp + 0.03, 0.6), shade(_WOOD, -0.6))
    canvas.paint([(lamp - 0.2, 0.4), (lamp + 0.2, 0.4), (lamp + 0.65, 1.1), (lamp - 0.65, 1.1)], shade(_WOOD, -0.4))
    blurred = cv2.GaussianBlur(canvas.pixels[..., :3], (0, 0), 1.2)
    return cv2.resize(blurred.astype(np.uint8), (width, height), interpolation=cv2.INTER_CUBIC)


def _window(canvas: Canvas, left: float) -> None:
    right, frame = left + 4.6, (246, 238, 222)
    canvas.paint(block(left - 0.2, 0.8, right + 0.2, 5.8), frame)
    canvas.paint(block(left, 1, right, 5.6), (168, 212, 236))
    canvas.paint(oval(left + 1.4, 2, 0.9, 0.28), (255, 255, 255), 0.8, 0.08)
    canvas.paint(block(left, 4.2, right, 5.6), (84, 150, 190))
    canvas.paint([(left + 3.3, 3.0), (left + 4, 4.4), (left + 3.1, 4.4)], frame)
    canvas.paint([(left + 2.8, 4.5), (left + 4.2, 4.5), (left + 3.9, 4.8), (left + 3, 4.8)], _JARS[1])
    canvas.paint(block(left + 2.22, 1, left + 2.38, 5.6), frame)
