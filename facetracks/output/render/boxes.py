"""Draw each face's box and name on the frames of an episode."""

from collections.abc import Sequence

import cv2
import numpy as np

from facetracks.core.features import EpisodeFeatures
from facetracks.core.labels import face_label
from facetracks.core.nouns import UNKNOWN, Track
from facetracks.output.render.lettering import Lettering

# Light enough to carry black text; the first six stay apart for most colour-blind viewers.
_COLOURS = ("56B4E9", "E69F00", "3CC9A0", "F0E442", "E595C1", "FF8A5B", "B5A6FF", "B7E075", "9BE8E8", "FFD1A8")
_GREY = "B8B8B8"
_TEXT_SHARE = 1 / 30  # Of the picture's shorter side.
_MIN_TEXT_PIXELS = 12
_SAME_FRAME_SECONDS = 1e-3


class BoxOverlay:
    """A `Draw` for the encoder. The order of `cast` gives each name its colour, so it holds across episodes."""

    def __init__(
        self, features: EpisodeFeatures, tracks: Sequence[Track], cast: Sequence[str], lettering: Lettering
    ) -> None:
        self._names = {track.index: face_label(track) for track in tracks}
        rows = np.flatnonzero(np.isin(features.track, list(self._names)))
        rows = rows[np.argsort(features.time[rows], kind="stable")]
        self._times, self._tracks = features.time[rows], features.track[rows]
        self._boxes = features.box[rows] / np.array([features.width, features.height] * 2)
        named = (name for name in cast if name != UNKNOWN)
        colours = {name: _COLOURS[rank % len(_COLOURS)] for rank, name in enumerate(named)} | {UNKNOWN: _GREY}
        self._colours = {name: tuple(bytes.fromhex(colour)[::-1]) for name, colour in colours.items()}
        self._lettering = lettering
        self._tags: dict[str, np.ndarray] = {}

    def __call__(self, pixels: np.ndarray, time: float) -> None:
        height, width = pixels.shape[:2]
        size = max(_MIN_TEXT_PIXELS, round(min(width, height) * _TEXT_SHARE))
        line = max(1, size // 16)
        rows = slice(*np.searchsorted(self._times, [time - _SAME_FRAME_SECONDS, time + _SAME_FRAME_SECONDS]))
        names = [self._names[track] for track in self._tracks[rows].tolist()]
        boxes = (self._boxes[rows] * [width, height, width, height]).round().astype(int).tolist()
        for name, (x, y, w, h) in zip(names, boxes, strict=True):
            for grown in range(2 * line):
                cv2.rectangle(pixels, (x - grown, y - grown), (x + w + grown, y + h + grown), self._colours[name])
        taken: list[tuple[int, int, int, int]] = []
        for name, (x, y, _, h) in zip(names, boxes, strict=True):
            tag = self._tag(name, size)[:height, :width]
            tall, wide = tag.shape[:2]
            left = min(max(0, x - 2 * line + 1), width - wide)
            # Above the box; below it where the picture ends or another name stands; else as high as it fits.
            tops = (top for top in (y - tall, y + h) if 0 <= top <= height - tall)
            free = (top for top in tops if not any(_meet((left, top, wide, tall), other) for other in taken))
            top = next(free, min(max(0, y - tall), height - tall))
            pixels[top : top + tall, left : left + wide] = tag
            taken.append((left, top, wide, tall))

    def _tag(self, name: str, size: int) -> np.ndarray:
        if name not in self._tags:
            ink, baseline = self._lettering.draw(name, size)
            above, below = round(1.05 * size) - baseline, round(0.35 * size) - (len(ink) - baseline)
            ink = np.pad(ink, ((max(1, above), max(1, below)), (size // 3, size // 3)))
            self._tags[name] = ((1 - ink[..., None] / 255) * self._colours[name]).astype(np.uint8)
        return self._tags[name]


def _meet(box: Sequence[int], other: Sequence[int]) -> bool:
    return all(box[axis] < other[axis] + other[axis + 2] and other[axis] < box[axis] + box[axis + 2] for axis in (0, 1))
