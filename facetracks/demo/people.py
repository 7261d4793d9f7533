"""The demo's characters, and how to draw them. A face is two units tall, with the origin at its middle."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from facetracks.core.nouns import UNKNOWN
from facetracks.demo.canvas import Canvas, Colour, block, oval, rounded, shade, symmetric

FACE_BOX = np.array([-0.74, -0.86, 1.48, 1.9])
_INK, _WHITE, _BRASS = (38, 26, 32), (240, 236, 230), (186, 140, 66)
_EYE_LEVEL, _MOUTH_LEVEL = -0.14, 0.58


@dataclass(frozen=True)
class Person:
    name: str
    skin: Colour
    hair: Colour
    iris: Colour
    clothes: Colour
    style: Literal["bob", "quiff", "curls", "bald", "cap"]
    pitch_hertz: float
    jaw: float = 0.5  # Half its width.
    eye_gap: float = 0.33  # From the middle of the face.
    eye_height: float = 0.085
    brow_slope: float = 0.0
    brow_width: float = 0.07
    nose: float = 0.14  # Half its width.
    lips: Colour | None = None
    features: tuple[Literal["glasses", "beard", "moustache", "freckles", "earrings"], ...] = ()


# fmt: off
ADA = Person("Ada", (247, 205, 176), (176, 72, 38), (52, 110, 84), (38, 128, 132), "bob", 215, jaw=0.42,
             eye_height=0.1, brow_slope=-0.03, nose=0.11, lips=(204, 92, 92), features=("freckles",))
BRUNO = Person("Bruno", (226, 172, 132), (62, 42, 36), (84, 52, 32), (226, 164, 54), "quiff", 105, jaw=0.62,
               eye_gap=0.31, brow_slope=0.05, brow_width=0.13, nose=0.16, features=("beard",))
CLEO = Person("Cleo", (172, 116, 82), (40, 28, 34), (58, 36, 26), (208, 72, 96), "curls", 185, jaw=0.48,
              eye_gap=0.36, eye_height=0.095, brow_slope=0.08, nose=0.17, lips=(140, 48, 62), features=("earrings",))
DESMOND = Person("Desmond", (238, 190, 164), (168, 166, 172), (62, 92, 132), (78, 88, 150), "bald", 130, jaw=0.58,
                 eye_height=0.075, brow_slope=-0.07, brow_width=0.11, features=("glasses",))
EXTRA = Person(UNKNOWN, (214, 164, 118), (52, 38, 32), (60, 44, 30), (96, 132, 76), "cap", 120, jaw=0.52,
               eye_gap=0.3, eye_height=0.06, brow_slope=-0.02, nose=0.13, features=("moustache",))
# fmt: on


def draw_body(person: Person, scale: float) -> Canvas:
    canvas = Canvas(-2, -1.3, 2, 5, scale)
    if person.style == "bob":
        canvas.paint(symmetric([(0.3, -1), (0.95, -0.6), (1.05, 1.0), (0.6, 1.15)]), shade(person.hair, -0.55))
    canvas.paint(symmetric([(0.3, 1.15), (0.6, 1.3), (1.6, 1.55), (1.8, 3), (1.8, 6)]), person.clothes)
    canvas.paint(oval(1.9, 3.2, 0.7, 2.2), shade(person.clothes, -0.6), 0.6, 0.15, over=True)
    canvas.paint(oval(-1.0, 1.75, 0.5, 0.2), shade(person.clothes, 0.4), 0.5, 0.12, over=True)
    for side in (-1, 1):
        crease = [(side * 1.15, 2.3), (side * 1.25, 3.2), (side * 1.22, 6), (side * 1.15, 6)]
        canvas.paint(rounded(crease), shade(person.clothes, -0.5), 0.7, 0.02)
    canvas.paint(symmetric([(0.34, 0.2), (0.33, 1.15), (0.52, 1.35), (0.2, 1.8)]), shade(person.skin, -0.12))
    canvas.paint(oval(0.03, 0.98, 0.3, 0.24), shade(person.skin, -0.55), 0.7, 0.05, over=True)
    for side in (-1, 1):
        collar = np.array([(0.36, 1.12), (0.72, 1.36), (0.5, 1.92), (0, 1.7)]).repeat(2, axis=0) * (side, 1)
        canvas.paint(rounded(collar), shade(person.clothes, 0.62 - 0.12 * side))
    for y in (2.1, 2.6, 3.1, 3.6):
        canvas.paint(oval(0, y, 0.05, 0.05), shade(person.clothes, 0.6))
    return canvas


def draw_head(person: Person, scale: float) -> Canvas:
    """Everything that does not move; `draw_expression` adds the rest."""
    canvas, skin = Canvas(-1.45, -1.75, 1.45, 1.3, scale), person.skin
    _hair_behind(canvas, person)
    for side in (-1, 1):
        canvas.paint(oval(side * 0.78, 0.05, 0.12, 0.2), shade(skin, -0.12))
        canvas.paint(oval(side * 0.8, 0.05, 0.05, 0.11), shade(skin, -0.4), 0.8, 0.015)
        if "earrings" in person.features:
            canvas.ring(oval(side * 0.82, 0.38, 0.1, 0.14), (244, 196, 84), 0.04)
    face = Canvas(-1.45, -1.75, 1.45, 1.3, scale)
    face.paint(symmetric([(0.35, -1.2), (0.8, -0.8), (0.8, 0.25), (person.jaw + 0.08, 0.8), (0.2, 1.06)]), skin)
    _model(face, person)
    canvas.pixels = face.pixels + canvas.pixels * (1 - face.pixels[..., 3:] / 255)
    if "beard" in person.features:
        jaw = [(0.1, 0.78), (0.36, 0.72), (0.42, 0.42), (0.68, 0.36), (0.78, -0.1), (0.82, 0.4), (0.68, 0.92)]
        canvas.paint(symmetric([*jaw, (0.22, 1.2)]), shade(person.hair, 0.08), 0.92, 0.012)
    _hair_in_front(canvas, person)
    return canvas


def _model(face: Canvas, person: Person) -> None:
    """Light and shadow, which the classic front end's cascade needs to detect a face."""
    shadow, light = shade(person.skin, -0.62), shade(person.skin, 0.42)
    face.paint(oval(0, -0.6, 0.45, 0.2), light, 0.6, 0.1, over=True)
    for side in (-1, 1):
        face.paint(oval(side * 0.92, 0.2, 0.22, 1.1), shadow, 0.42 + 0.16 * side, 0.1, over=True)
        face.paint(oval(side * person.eye_gap, _EYE_LEVEL - 0.03, 0.23, 0.15), shadow, 0.62, 0.06, over=True)
        face.paint(oval(side * 0.38, 0.18, 0.2, 0.12), light, 0.55, 0.07, over=True)
        face.paint(oval(side * 0.5, 0.32, 0.16, 0.1), (232, 104, 96), 0.26, 0.07, over=True)
    face.paint(oval(0.11, 0.14, 0.04, 0.18), shadow, 0.35, 0.035)
    face.paint(oval(-0.01, 0.02, 0.055, 0.27), light, 0.85, 0.035)
    face.paint(oval(0.01, 0.33, person.nose + 0.02, 0.06), shadow, 0.65, 0.025)
    face.paint(oval(0, 0.25, person.nose * 0.62, 0.075), shade(person.skin, 0.15), 1, 0.015)
    face.paint(oval(0, 0.75, 0.16, 0.035), shadow, 0.3, 0.03)
    for side in (-1, 1):
        face.paint(oval(side * person.nose * 0.6, 0.325, 0.036, 0.02), shade(person.skin, -0.9), 0.8, 0.008)
    if "freckles" in person.features:
        for x, y in [(0.3, 0.14), (0.4, 0.2), (0.48, 0.12), (0.33, 0.25), (0.53, 0.22), (0.21, 0.17)]:
            for side in (-1, 1):
                face.paint(oval(side * x, y, 0.012, 0.012), person.hair, 0.5)


def _hair_behind(canvas: Canvas, person: Person) -> None:
    if person.style == "curls":
        canvas.paint(oval(0, -0.5, 1.05, 0.95), person.hair)
        for angle in np.linspace(-0.55, np.pi + 0.55, 13):
            x, y = 1.0 * np.cos(angle), -0.48 - 0.9 * np.sin(angle)
            canvas.paint(oval(x, y, 0.29, 0.29), person.hair)
            canvas.paint(oval(x - 0.05, y - 0.07, 0.13, 0.1), shade(person.hair, 0.16), 0.6, 0.04)
    elif person.style == "bald":
        for side in (-1, 1):
            canvas.paint(oval(side * 0.76, -0.38, 0.2, 0.38), person.hair)


def _hair_in_front(canvas: Canvas, person: Person) -> None:
    hair = person.hair
    if person.style == "bald":
        canvas.paint(oval(-0.2, -0.92, 0.2, 0.08), _WHITE, 0.5, 0.05, over=True)
        for y in (-0.62, -0.72):
            canvas.stroke([(-0.36, y), (0, y - 0.06), (0.36, y)], shade(person.skin, -0.4), 0.03, 0.6)
        return
    # fmt: off
    if person.style == "bob":
        outline = rounded([(0.3, -0.95), (0.3, -0.95), (-0.1, -0.58), (-0.72, -0.45), (-0.7, 0.4), (-0.55, 1.0),
                           (-0.55, 1.0), (-1.15, 0.95), (-1.05, -0.4), (-0.75, -1.3), (0.2, -1.42), (0.9, -1.1),
                           (1.05, -0.2), (1.15, 0.95), (0.55, 1.0), (0.55, 1.0), (0.74, 0.3), (0.7, -0.55)])
    elif person.style == "quiff":
        outline = rounded([(-0.78, 0), (-0.78, 0), (-0.92, -0.7), (-0.7, -1.25), (0, -1.5), (0.75, -1.48), (0.7, -1.15),
                           (0.92, -0.8), (0.78, 0), (0.78, 0), (0.68, -0.5), (0.55, -0.85), (0, -0.72), (-0.55, -0.88),
                           (-0.68, -0.5)])
    elif person.style == "curls":
        outline = symmetric([(0.3, -0.86), (0.68, -0.62), (0.8, -0.1), (0.95, -0.7), (0.5, -1.35)])
    else:
        hair = shade(person.clothes, -0.25)
        outline = symmetric([(0.3, -0.5), (0.95, -0.56), (0.86, -0.75), (0.82, -1.15), (0.3, -1.42)])
    # fmt: on
    canvas.paint(outline + np.array([0.01, 0.05]), shade(person.skin, -0.7), 0.4, 0.03, over=True)
    canvas.paint(outline, hair)
    canvas.stroke([(-0.66, -0.9), (-0.35, -1.2), (0.2, -1.2)], shade(hair, 0.3), 0.16, 0.6, 0.03)
    if person.style == "cap":
        canvas.stroke([(-0.84, -0.68), (0, -0.84), (0.84, -0.68)], shade(hair, -0.5), 0.07)


def draw_expression(head: Canvas, person: Person, gaze: float, opening: float, blinking: bool) -> Canvas:
    """`gaze` runs from -1, left, to 1, and the mouth's `opening` from 0 to 1."""
    canvas = head.copy()
    for side in (-1, 1):
        _eye(canvas, person, side, gaze, blinking)
    if "glasses" in person.features:
        canvas.stroke([(-0.1, -0.17), (0, -0.22), (0.1, -0.17)], _BRASS, 0.04)
    _mouth(canvas, person, opening)
    if {"beard", "moustache"} & set(person.features):
        reach = 0.42 if "beard" in person.features else 0.36
        for side in (-1, 1):
            canvas.stroke([(0, 0.42), (side * 0.2, 0.41), (side * reach, 0.56)], person.hair, 0.19)
    return canvas


def _eye(canvas: Canvas, person: Person, side: int, gaze: float, blinking: bool) -> None:
    x, y, height = side * person.eye_gap, _EYE_LEVEL, person.eye_height
    if blinking:
        canvas.stroke([(x - 0.16, y), (x, y + 0.06), (x + 0.16, y)], _INK, 0.06)
    else:
        pupil = x + 0.035 * gaze
        canvas.paint(oval(x, y, 0.15, height), shade(_WHITE, -0.08))
        canvas.paint(oval(pupil, y, 0.085, min(height, 0.09)), person.iris)
        canvas.paint(oval(pupil, y, 0.048, 0.05), _INK)
        canvas.paint(oval(pupil - 0.03, y - 0.025, 0.018, 0.018), (255, 255, 255))
        lid = [(x - 0.18, y + 0.01), (x - 0.09, y - height - 0.005), (x + 0.09, y - height - 0.005), (x + 0.18, y)]
        canvas.stroke(lid, _INK, 0.07 if person.lips else 0.05)
    brow = [(x - side * 0.19, -0.37 + person.brow_slope), (x + side * 0.04, -0.44), (x + side * 0.23, -0.35)]
    canvas.stroke(brow, shade(person.hair, -0.35), 1.3 * person.brow_width)
    if "glasses" in person.features:
        canvas.ring(rounded(block(x - 0.25, y - 0.19, x + 0.25, y + 0.22)), _BRASS, 0.028)


def _mouth(canvas: Canvas, person: Person, opening: float) -> None:
    y, half, drop = _MOUTH_LEVEL, 0.28 - 0.04 * opening, 0.2 * opening
    corner = [(half, y - 0.04)] * 2
    lips = symmetric([(0.09, y - 0.075), *corner, (0.14, y + 0.12 + drop)])
    canvas.paint(lips, person.lips or shade(person.skin, -0.3))
    canvas.paint(symmetric([(0.1, y - 0.005), *corner, (0.13, y + 0.035 + drop)]), (72, 24, 34))
    if opening > 0.3:
        canvas.paint(symmetric([(0.1, y - 0.005), (0.19, y - 0.025), (0.13, y + 0.04)]), _WHITE)
        canvas.paint(oval(0, y + drop, 0.09, 0.03), (196, 92, 100))
