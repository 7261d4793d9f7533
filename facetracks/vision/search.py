"""Where YuNet looks during one shot: often at a small copy, once at full size, and closely where there is doubt."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from facetracks.core.arrays import overlaps
from facetracks.vision.faces import Face
from facetracks.vision.picture import Picture
from facetracks.vision.yunet import CLOSE_UP_SPAN, CloseUp, YuNet

SURE_SCORE = 0.7  # Hair and furniture often reach lower scores.
_SURVEY_SCALES = 1.5, 2.0  # A survey is at full size, within these multiples of a scan: 768 to 1024 pixels.
_MAX_SURVEY_PIXELS = 1920  # Pictures hold no more.
_SURVEY_SECONDS = 8.0  # A long take is surveyed again, because its framing changes.
_CLOSE_SHOT = 0.3  # Of the picture's height. Behind a larger face, those that a scan misses are out of focus.
_MEMORY_SECONDS = 1.1  # How long a lost face is sought where it was. Longer finds it again sooner, more slowly.
_FAIR_SCORE = 0.5  # A weaker face is not remembered, because a close-up finds something weak on almost any head.
_MOVING_SPAN = 2.6  # The side of a close-up between scans, in faces. Wider follows faster motion, less surely.
_USUAL_SHAPE, _MAX_WIDENING = 0.78, 1.4  # A face's width to its height; more widening finds more ears.
_MAX_GROWTH = 1.4  # More lets a box swell from a profile to the whole head.
_MAX_CLOSE_UPS = 24  # For one scan. More follows more small faces of a crowd, more slowly.
_SAME_HEAD = 0.5  # The share of the smaller box that lies in the other.


class ShotSearch:
    def __init__(self, detector: YuNet, pixels: int) -> None:
        self._detector = detector
        self._pixels = pixels
        self._survey_due = -np.inf
        self._mirrored = True
        self._recent: list[tuple[float, Face]] = []
        self._doubtful: list[Face] = []

    def scan(self, picture: Picture) -> list[Face]:
        # YuNet finds some profiles only in the mirror, so scans take turns.
        self._mirrored = not self._mirrored
        faces = self._detector.in_picture(picture, self._pixels, mirrored=self._mirrored)
        self._recent = [(time, face) for time, face in self._recent if picture.time - time <= _MEMORY_SECONDS]
        recent = [face for _, face in self._recent]
        if not any(face.score >= SURE_SCORE and face.box[3] > _CLOSE_SHOT * picture.size[1] for face in faces):
            faces += _apart(self._survey(picture), faces)
        sure = [face for face in faces if face.score >= SURE_SCORE]
        doubtful = _best_first([face for face in faces if face.score < SURE_SCORE])
        # What was doubtful at the last scan, and came to nothing, gets no new close-up.
        leads = _apart(recent, sure) + _apart(doubtful, sure + recent + self._doubtful)
        self._doubtful = doubtful
        closer = [found for lead in leads[:_MAX_CLOSE_UPS] for found in self._look_closely(picture, lead)]
        faces = sure + _apart(_best_first(doubtful + closer), sure)
        seen = [face for face in faces if face.score >= _FAIR_SCORE]
        # With no score, a lost face gets one close-up at each scan and not two.
        lost = [(time, replace(face, score=0.0)) for time, face in self._recent if _apart([face], seen)]
        self._recent = [(picture.time, face) for face in seen] + lost
        return faces

    def near(self, picture: Picture, expected: Sequence[Face], still: Sequence[Face]) -> list[Face]:
        found: list[Face] = []
        for face in expected:
            if _apart([face], found):
                found += _at(face, self._close_up(picture, face, _MOVING_SPAN)(self._mirrored))
        return [*still, *_apart(_best_first(found), still)]

    def _survey(self, picture: Picture) -> list[Face]:
        if picture.time < self._survey_due:
            return []
        self._survey_due = picture.time + _SURVEY_SECONDS
        least, most = (round(scale * self._pixels) for scale in _SURVEY_SCALES)
        pixels = min(max(*picture.size, least), most, _MAX_SURVEY_PIXELS)
        return self._detector.in_picture(picture, pixels, mirrored=not self._mirrored)

    def _close_up(self, picture: Picture, face: Face, span: float) -> CloseUp:
        """A profile is narrow, and YuNet finds it far more often once it is widened to the usual shape."""
        widening = min(max(_USUAL_SHAPE * face.box[3] / face.box[2], 1.0), _MAX_WIDENING)
        return self._detector.close_up(picture, face.box, span, float(widening))

    def _look_closely(self, picture: Picture, lead: Face) -> list[Face]:
        look = self._close_up(picture, lead, CLOSE_UP_SPAN)
        found = _at(lead, look(not self._mirrored))
        return found if found or lead.score < _FAIR_SCORE else _at(lead, look(self._mirrored))


def _at(expected: Face, found: list[Face]) -> list[Face]:
    """Those of `found` that touch `expected` and are about its size."""
    touching = [face for face in found if overlaps(face.box, expected.box) > 0.05]
    return [f for f in touching if 1 / _MAX_GROWTH < f.box[3] / expected.box[3] < _MAX_GROWTH]


def _best_first(faces: list[Face]) -> list[Face]:
    return sorted(faces, key=lambda face: -face.score)


def _apart(faces: Sequence[Face], taken: Sequence[Face]) -> list[Face]:
    """Those of `faces` that lie on no head in `taken`, nor on an earlier one of their own."""
    kept = list(taken)
    for face in faces:
        if not any(_on_one_head(face, other) for other in kept):
            kept.append(face)
    return kept[len(taken) :]


def _on_one_head(first: Face, second: Face) -> bool:
    (x, y, width, height), (left, top, across, down) = first.box.tolist(), second.box.tolist()
    shared = max(min(x + width, left + across) - max(x, left), 0) * max(min(y + height, top + down) - max(y, top), 0)
    return shared > _SAME_HEAD * min(width * height, across * down)
