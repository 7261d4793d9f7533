"""Animate the shots, and encode them with the voices as an ordinary MP4."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

import av
import cv2
import numpy as np

from facetracks.demo.canvas import Canvas
from facetracks.demo.people import FACE_BOX, Person, draw_body, draw_expression, draw_head
from facetracks.demo.rooms import draw_room
from facetracks.demo.story import FPS, Mark, Shot, StoryLine
from facetracks.demo.voices import SAMPLE_RATE

WIDTH, HEIGHT = 800, 450
_PIXELS_PER_UNIT = WIDTH / 16
_DRAWN_SCALE = 100  # Pixels for each unit of a face: as in the closest shot.
_MOUTH_STEPS = 4
_BLINK_EVERY_SECONDS, _BLINK_SECONDS = 3.7, 0.1


class Studio:
    """Draws each set and expression once. Every actor sways and blinks to a rhythm of their own."""

    def __init__(self, shots: list[Shot], lines: list[StoryLine], rng: np.random.Generator) -> None:
        self._shots, self._lines = shots, lines
        self._phases = {(shot, mark): rng.uniform(0, 2 * np.pi, 4) for shot in shots for mark in shot.set_up.marks}
        self._head, self._body, self._room = cache(draw_head), cache(draw_body), cache(draw_room)
        self._expression = cache(self._draw_expression)

    def box(self, shot: Shot, mark: Mark, time: float) -> np.ndarray:
        placing = self._placing(shot, mark, time)
        size = FACE_BOX[2:] * mark.size * _PIXELS_PER_UNIT
        return np.concatenate([placing @ (*(FACE_BOX[:2] + FACE_BOX[2:] / 2), 1) - size / 2, size])

    def frames(self) -> Iterator[np.ndarray]:
        for shot in self._shots:
            times = np.arange(round(shot.start * FPS), round(shot.end * FPS)) / FPS
            still = self._room(shot.set_up.view, WIDTH, HEIGHT).copy()
            openings = {}
            for mark in shot.set_up.marks:
                standing = _PIXELS_PER_UNIT * np.array([[mark.size, 0, mark.x], [0, mark.size, mark.y]])
                _lay(still, _as_bytes(self._body(mark.person, _DRAWN_SCALE * 0.7)), standing)
                said = [line.opening(times) for line in self._lines if line.speaker == mark.person]
                openings[mark] = np.rint(sum(said, np.zeros(len(times))) * _MOUTH_STEPS) / _MOUTH_STEPS
            for index, time in enumerate(times):
                frame = still.copy()
                for mark in shot.set_up.marks:
                    blinking = (time + self._phases[shot, mark][3]) % _BLINK_EVERY_SECONDS < _BLINK_SECONDS
                    head = self._expression(mark.person, np.sign(8 - mark.x), openings[mark][index], blinking)
                    _lay(frame, head, self._placing(shot, mark, time))
                yield frame

    def _draw_expression(self, person: Person, gaze: float, opening: float, blinking: bool) -> Canvas:
        return _as_bytes(draw_expression(self._head(person, _DRAWN_SCALE), person, gaze, opening, blinking))

    def _placing(self, shot: Shot, mark: Mark, time: float) -> np.ndarray:
        """The map from a face's units to the picture's pixels. The head rocks on its neck."""
        sway = np.sin(time * np.array([1.3, 0.9, 1.9]) + self._phases[shot, mark][:3])
        tilt, across, down = sway * (2.5, 0.02, 0.015)
        placing = cv2.getRotationMatrix2D((0, 0.9), tilt, 1) * mark.size
        placing[:, 2] += (mark.x + across * mark.size, mark.y + down * mark.size)
        return placing * _PIXELS_PER_UNIT


def _as_bytes(drawing: Canvas) -> Canvas:
    drawing = drawing.copy()
    drawing.pixels = cv2.convertScaleAbs(drawing.pixels)
    return drawing


def _lay(frame: np.ndarray, drawing: Canvas, placing: np.ndarray) -> None:
    matrix = np.column_stack([placing[:, :2] / drawing.scale, placing @ (*drawing.corner, 1)])
    height, width = drawing.pixels.shape[:2]
    corners = np.array([(0, 0, 1), (width, 0, 1), (0, height, 1), (width, height, 1)]) @ matrix.T
    (left, top), (right, bottom) = corners.min(axis=0).clip(0).astype(int), corners.max(axis=0).astype(int)
    area = frame[top:bottom, left:right]
    matrix[:, 2] -= (left, top)
    laid = cv2.warpAffine(drawing.pixels, matrix, area.shape[1::-1])
    showing = cv2.cvtColor(255 - laid[..., 3], cv2.COLOR_GRAY2RGB)
    area[:] = cv2.add(cv2.multiply(area, showing, scale=1 / 255), cv2.cvtColor(laid, cv2.COLOR_RGBA2RGB))


def encode(path: Path, frames: Iterator[np.ndarray], samples: np.ndarray) -> None:
    with av.open(path, "w", options={"movflags": "faststart"}) as container:
        # One thread gives the same file on every machine.
        options = {"preset": "ultrafast", "crf": "21", "g": str(2 * FPS), "threads": "1"}
        video = container.add_stream("libx264", FPS, options, width=WIDTH, height=HEIGHT)
        audio = container.add_stream("aac", SAMPLE_RATE, layout="mono")
        assert isinstance(video, av.VideoStream) and isinstance(audio, av.AudioStream)
        step = SAMPLE_RATE // FPS
        for index, pixels in enumerate(frames):
            planes: np.ndarray = cv2.cvtColor(pixels, cv2.COLOR_RGB2YUV_I420)
            picture = av.VideoFrame.from_ndarray(planes, format="yuv420p")
            sound = av.AudioFrame.from_ndarray(samples[None, index * step : (index + 1) * step], "fltp", "mono")
            picture.pts, sound.pts, sound.sample_rate = index, index * step, SAMPLE_RATE
            container.mux([*video.encode(picture), *audio.encode(sound)])
        container.mux([*video.encode(), *audio.encode()])
