"""Follow faces through a shot, detecting sparsely while they hold still and closely where they do not."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import takewhile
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
_RIVAL_SHARE = 0.4  # Of a steady overlap. If a tracklet left without a face has more, descriptors must decide.
_RIVAL_OVERLAP, _RIVAL_SECONDS = 0.1, 0.5  # A box that leaps is in doubt if it touches a face lost this recently.
_CLOSEST_SECONDS = 0.14  # Bisection stops here, unless it is unclear which face is which.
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

    @classmethod
    def of(cls, picture: Picture, faces: list[Face]) -> "_Detections":
        patches = np.array([_patch(picture, face) for face in faces]).reshape(-1, 144)
        return cls(faces, np.array([face.box for face in faces]).reshape(-1, 4), patches)


_NOTHING = _Detections([], np.zeros((0, 4)), np.zeros((0, 144)))


def _patch(picture: Picture, face: Face) -> np.ndarray:
    crop = picture.grey_crop(upright_region(*face.box.tolist()), 24, 24)
    pixels = cv2.resize(crop, (12, 12)).ravel().astype(np.float32)
    return unit(pixels - pixels.mean())


def _is_beside(face: Face, others: list[Face]) -> bool:
    return any(np.linalg.norm(face.centre - other.centre) < max(face.box[3], other.box[3]) for other in others)


class DetectingTracker:
    def __init__(self, tools: Tools) -> None:
        self._tools = tools
        self._finished: list[Tracklet] = []
        self._live: list[Tracklet] = []
        self._latest = _NOTHING  # One face for each live tracklet.
        self._in_shot = False
        self._search = tools.front_end.search()

    def update(self, pictures: list[Picture], ends_shot: bool) -> None:
        if not self._in_shot:
            self._search = self._tools.front_end.search()
            # The first scan is a few frames in, and its boxes are held back to the cut.
            first = min(sum(p.time - pictures[0].time <= _HOLD_SECONDS for p in pictures), (len(pictures) + 1) // 2)
            self._advance(pictures[:first], self._scan(pictures[first - 1]), {})
            pictures = pictures[first:]
        self._in_shot = not ends_shot
        if pictures and (not ends_shot or pictures[-1].time - pictures[0].time > _HOLD_SECONDS):
            self._bridge(pictures, self._scan(pictures[-1]))
            pictures = []
        if ends_shot:
            self._advance(pictures, _NOTHING, {}, hold_seconds=np.inf)

    def take(self, last: bool = False) -> Callable[[], list[RawTrack]]:
        finished, self._finished = self._finished, []
        front_end, occlusion_seconds = self._tools.front_end, self._tools.settings.occlusion_seconds
        return lambda: front_end.judge(join_tracklets(finished, front_end, occlusion_seconds))

    def _scan(self, picture: Picture) -> _Detections:
        return _Detections.of(picture, self._search.scan(picture))

    def _bridge(self, pictures: list[Picture], found: _Detections) -> None:
        """Go on to `found`, the faces of the last picture, by way of the middle one if much has changed."""
        front_end = self._tools.front_end
        pairs, steady = self._match(found)
        gone = [face for old, face in enumerate(self._latest.faces) if old not in pairs.values()]
        come = [face for new, face in enumerate(found.faces) if new not in pairs]
        halfway = {new: self._latest.faces[old].towards(found.faces[new], 0.5) for new, old in pairs.items()}
        moved = [face for new, face in halfway.items() if new not in steady]
        gone, come = ([face for face in faces if face.score >= front_end.start_score] for faces in (gone, come))
        sure_gone, sure_come = ([f for f in faces if front_end.may_be_face([f.score])] for faces in (gone, come))
        if len(pictures) > 1 and pictures[-1].time - pictures[0].time > _CLOSEST_SECONDS:
            bisect = bool(moved or sure_gone or sure_come)
        else:
            # A face that vanishes or appears beside another could be taken for it. Single frames settle that.
            paired = list(halfway.values())
            bisect = len(pictures) > 1 and (
                any(_is_beside(face, paired + sure_come) for face in sure_gone)
                or any(_is_beside(face, paired) for face in sure_come)
            )
        if not bisect:
            self._advance(pictures, found, pairs)
            return
        half = len(pictures) // 2
        middle = pictures[half - 1]
        # A steady face needs no detection, if it really is halfway and no other face could be taken for it.
        still = [
            new
            for new in steady
            if _patch(middle, halfway[new]) @ found.patches[new] >= _STEADY_LIKENESS
            and not _is_beside(halfway[new], moved + gone + come)
        ]
        expected = [face for new, face in halfway.items() if new not in still] + gone + come
        faces = self._search.near(middle, expected, [halfway[new] for new in still])
        self._bridge(pictures[:half], _Detections.of(middle, faces))
        self._bridge(pictures[half:], found)

    def _match(self, found: _Detections) -> tuple[dict[int, int], list[int]]:
        """Which live tracklet each new face continues, and which of the new faces held still."""
        overlap = overlaps(found.boxes[:, None], self._latest.boxes[None])
        likeness = found.patches @ self._latest.patches.T
        fit = np.where((overlap >= _MIN_OVERLAP) & (likeness >= _MIN_LIKENESS), overlap + likeness, 0)
        pairs: dict[int, int] = {}
        while fit.size and fit.max() > 0:
            new, old = divmod(int(fit.argmax()), fit.shape[1])
            pairs[new] = old
            fit[new, :] = fit[:, old] = 0
        still = (overlap >= _STEADY_OVERLAP) & (likeness >= _STEADY_LIKENESS)
        # Where one head passes before another, the face in front could continue either tracklet.
        left = [tracklet for old, tracklet in enumerate(self._live) if old not in pairs.values()]
        for new, old in list(pairs.items()):
            if overlap[new, old] >= _STEADY_OVERLAP:
                rivals, limit = left, _RIVAL_SHARE * overlap[new, old]
            else:
                rivals, limit = left + self._just_lost(self._live[old]), _RIVAL_OVERLAP
            boxes = np.array([rival.sightings[-1][1].box for rival in rivals if rival.may_be_face]).reshape(-1, 4)
            if (overlaps(boxes, found.boxes[new]) > limit).any():
                del pairs[new]
        return pairs, [new for new, old in pairs.items() if still[new, old]]

    def _just_lost(self, beside: Tracklet) -> list[Tracklet]:
        """The tracklets that were on screen with `beside` until a moment ago."""
        since = max(beside.sightings[0][0], beside.end - _RIVAL_SECONDS)
        recent = takewhile(lambda tracklet: tracklet.end >= since - _RIVAL_SECONDS, reversed(self._finished))
        return [tracklet for tracklet in recent if tracklet.sightings[-1][0] >= since]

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
                if pictures:  # Frames that were not decoded hold the box too.
                    tracklet.end = min(time + hold_seconds, times[-1])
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
                tracklet.start = max(times[-1] - _HOLD_SECONDS, times[0])
            else:
                continue
            live.append(tracklet)
            kept.append(new)
        self._live = live
        self._latest = _Detections([found.faces[new] for new in kept], found.boxes[kept], found.patches[kept])
