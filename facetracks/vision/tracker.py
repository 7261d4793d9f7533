"""Follow faces through a shot, detecting sparsely while they hold still and closely where they do not."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Protocol

import cv2
import numpy as np

from facetracks.core.arrays import overlaps, unit
from facetracks.vision.faces import Face
from facetracks.vision.joining import RawTrack, join_tracklets
from facetracks.vision.picture import Picture, upright_region
from facetracks.vision.tracklet import Tools, Tracklet

_STEADY_OVERLAP = 0.5  # Between two detections; below it, the frames between them are looked at.
_STEADY_LIKENESS = 0.5
_MIN_OVERLAP = 0.25
_MIN_LIKENESS = 0.2  # Below this the place holds something else, and descriptors must decide.
_CLOSEST_SECONDS = 0.14  # Detections are never closer than half of this.
_HOLD_SECONDS = 0.13  # How long a box stays before its first detection and after its last.


class Tracker(Protocol):
    def update(self, pictures: list[Picture], ends_shot: bool) -> None:
        """Take the next pictures of a shot."""

    def take(self, last: bool = False) -> Callable[[], list[RawTrack]]:
        """The tracks finished by the end of a shot. Call the result later: it waits for their descriptors."""


@dataclass
class _Detections:
    faces: list[Face]
    boxes: np.ndarray
    patches: np.ndarray  # Unit vectors of each face's pixels.


_NOTHING = _Detections([], np.zeros((0, 4)), np.zeros((0, 144)))


def _patch(picture: Picture, face: Face) -> np.ndarray:
    crop = picture.grey_crop(upright_region(*face.box.tolist()), 24, 24)
    pixels = cv2.resize(crop, (12, 12)).ravel().astype(np.float32)
    return unit(pixels - pixels.mean())


class DetectingTracker:
    def __init__(self, tools: Tools) -> None:
        self._tools = tools
        self._finished: list[Tracklet] = []
        self._live: list[Tracklet] = []
        self._latest = _NOTHING  # One face for each live tracklet.
        self._in_shot = False

    def update(self, pictures: list[Picture], ends_shot: bool) -> None:
        if not self._in_shot:
            # A shot's first detection stands a little way in, where it also serves the frames before it.
            first = min(sum(p.time - pictures[0].time <= _HOLD_SECONDS for p in pictures), (len(pictures) + 1) // 2)
            self._advance(pictures[:first], self._detect(pictures[first - 1]), {})
            pictures = pictures[first:]
        self._in_shot = not ends_shot
        if pictures and (not ends_shot or pictures[-1].time - pictures[0].time > _HOLD_SECONDS):
            self._bridge(pictures, self._detect(pictures[-1]))
            pictures = []
        if ends_shot:
            self._advance(pictures, _NOTHING, {}, hold_seconds=np.inf)

    def take(self, last: bool = False) -> Callable[[], list[RawTrack]]:
        finished, self._finished = self._finished, []
        return partial(join_tracklets, finished, self._tools.front_end, self._tools.settings.occlusion_seconds)

    def _detect(self, picture: Picture) -> _Detections:
        faces = self._tools.front_end.detect(picture)
        if not faces:
            return _NOTHING
        return _Detections(faces, np.array([f.box for f in faces]), np.array([_patch(picture, f) for f in faces]))

    def _bridge(self, pictures: list[Picture], found: _Detections) -> None:
        """Go on to `found`, the faces of the last picture, by way of the middle one if much has changed."""
        pairs, steady = self._match(found)
        if steady or len(pictures) < 2 or pictures[-1].time - pictures[0].time <= _CLOSEST_SECONDS:
            self._advance(pictures, found, pairs)
        else:
            half = len(pictures) // 2
            self._bridge(pictures[:half], self._detect(pictures[half - 1]))
            self._bridge(pictures[half:], found)

    def _match(self, found: _Detections) -> tuple[dict[int, int], bool]:
        """Which live tracklet each new face continues, and whether all clear faces held still."""
        overlap = overlaps(found.boxes[:, None], self._latest.boxes[None])
        likeness = found.patches @ self._latest.patches.T
        fit = np.where((overlap >= _MIN_OVERLAP) & (likeness >= _MIN_LIKENESS), overlap + likeness, 0)
        pairs: dict[int, int] = {}
        steady = True
        while fit.size and fit.max() > 0:
            new, old = divmod(int(fit.argmax()), fit.shape[1])
            pairs[new] = old
            steady &= overlap[new, old] >= _STEADY_OVERLAP and likeness[new, old] >= _STEADY_LIKENESS
            fit[new, :] = fit[:, old] = 0
        odd = [face for new, face in enumerate(found.faces) if new not in pairs]
        odd += [face for old, face in enumerate(self._latest.faces) if old not in pairs.values()]
        return pairs, steady and not any(self._tools.front_end.is_face([face.score]) for face in odd)

    def _advance(
        self,
        pictures: list[Picture],
        found: _Detections,
        pairs: dict[int, int],
        hold_seconds: float = _HOLD_SECONDS / 2,
    ) -> None:
        times = np.array([picture.time for picture in pictures])
        for old, tracklet in enumerate(self._live):
            if old not in pairs.values():
                time, face = tracklet.sightings[-1]
                held = int((times - time <= hold_seconds).sum())
                tracklet.follow(pictures[:held], np.tile(face.box, (held, 1)))
                tracklet.close()
                self._finished.append(tracklet)
        live, kept = [], []
        for new, face in enumerate(found.faces):
            if new in pairs:
                tracklet = self._live[pairs[new]]
                time, last = tracklet.sightings[-1]
                progress = (times[:, None] - time) / (times[-1] - time)
                if times[-1] - time > 1.5 * self._tools.settings.view_seconds and len(pictures) > 1:
                    middle = len(pictures) // 2 - 1
                    tracklet.offer(pictures[middle], last.towards(face, float(progress[middle, 0])))
                tracklet.sight(pictures[-1], face, 1 - float(found.patches[new] @ self._latest.patches[pairs[new]]))
                tracklet.follow(pictures, last.box + progress * (face.box - last.box))
            elif face.score >= self._tools.front_end.start_score:
                tracklet = Tracklet(self._tools)
                held = int((times[-1] - times <= _HOLD_SECONDS).sum())
                tracklet.sight(pictures[-1], face)
                tracklet.follow(pictures[-held:], np.tile(face.box, (held, 1)))
            else:
                continue
            live.append(tracklet)
            kept.append(new)
        self._live = live
        self._latest = _Detections([found.faces[new] for new in kept], found.boxes[kept], found.patches[kept])
