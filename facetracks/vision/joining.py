"""Turn a shot's tracklets into tracks: split where the person changes, and join across short occlusions."""

from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from facetracks.core.arrays import unit
from facetracks.vision.faces import FrontEnd
from facetracks.vision.speaking import Scores
from facetracks.vision.tracklet import Tracklet
from facetracks.vision.views import View

_CLEAR_QUALITY = 0.5  # Poorer views of one person can differ as much as two people do.
_REACH = 2.0  # How far a hidden face may move, in face heights.


@dataclass
class RawTrack:
    """One track, with a box for each detection and not yet for each frame."""

    start: float
    end: float
    times: np.ndarray
    boxes: np.ndarray
    views: list[View]
    speaking: list[Scores]
    label: str = ""  # The user's id for a track of their own.
    max_gap_seconds: float = np.inf  # No box is drawn across a longer gap between detections.
    scores: np.ndarray = field(default_factory=lambda: np.zeros(0))  # The detector's.
    deformations: list[tuple[float, float]] = field(default_factory=list)  # Times and values; see `Deformation`.
    face_probability: float = 1.0  # Low for the back of a head, whose descriptors do not say who it is.

    @classmethod
    def of(cls, tracklet: Tracklet) -> "RawTrack":
        times = np.array([time for time, _ in tracklet.sightings])
        boxes = np.array([face.box for _, face in tracklet.sightings])
        views, speaking = [view.result() for view in tracklet.views], [part.result() for part in tracklet.speaking]
        scores, deformations = np.array([face.score for _, face in tracklet.sightings]), tracklet.deformation.measured
        return cls(
            tracklet.start, tracklet.end, times, boxes, views, speaking, scores=scores, deformations=deformations
        )

    def between(self, start: float, end: float) -> "RawTrack":
        inside = (self.times >= start) & (self.times <= end)
        views = [view for view in self.views if start <= view.time <= end]
        deformations = [(time, value) for time, value in self.deformations if start <= time <= end]
        times, boxes, scores = self.times[inside], self.boxes[inside], self.scores[inside]
        return RawTrack(start, end, times, boxes, views, self.speaking, scores=scores, deformations=deformations)

    def extend(self, later: "RawTrack") -> None:
        self.end = later.end
        self.times, self.boxes = np.append(self.times, later.times), np.vstack([self.boxes, later.boxes])
        self.scores, self.deformations = np.append(self.scores, later.scores), self.deformations + later.deformations
        self.views = self.views + later.views
        self.speaking = self.speaking + later.speaking


def join_tracklets(tracklets: list[Tracklet], front_end: FrontEnd, occlusion_seconds: float) -> list[RawTrack]:
    pieces = [piece for tracklet in tracklets if tracklet.views for piece in _split(tracklet, front_end)]
    tracks: list[RawTrack] = []
    recent: list[RawTrack] = []
    for piece in sorted(pieces, key=lambda piece: (piece.start, piece.boxes[0, 0])):
        recent = [track for track in recent if piece.start - track.end <= occlusion_seconds]
        fits = [_fit(track, piece) for track in recent]
        if fits and max(fits) >= front_end.same_person:
            recent[int(np.argmax(fits))].extend(piece)
        else:
            tracks.append(piece)
            recent.append(piece)
    # One poor detection that nothing continues is more often a flicker on hair or furniture than a face.
    return [track for track in tracks if len(track.times) > 1 or track.views[0].quality >= _CLEAR_QUALITY]


def _split(tracklet: Tracklet, front_end: FrontEnd) -> list[RawTrack]:
    """A dissolve, or one head passing before another, can hand a box to another person."""
    whole = RawTrack.of(tracklet)
    pieces, start = [], whole.start
    for before, after in pairwise(view for view in whole.views if view.quality >= _CLEAR_QUALITY):
        if unit(before.descriptor) @ unit(after.descriptor) < front_end.other_person:
            between = (whole.times > before.time) & (whole.times <= after.time)
            jump = int(np.where(between, tracklet.changes, -1).argmax())
            middle = float(whole.times[jump - 1 : jump + 1].mean()) + 1e-4
            pieces.append(whole.between(start, middle))
            start = middle + 1e-6
    return [*pieces, whole.between(start, whole.end)]


def _fit(track: RawTrack, piece: RawTrack) -> float:
    last, first = track.boxes[-1], piece.boxes[0]
    moved = np.linalg.norm(last[:2] + last[2:] / 2 - first[:2] - first[2:] / 2)
    if track.times[-1] >= piece.times[0] or moved > _REACH * last[3] or not 0.6 < first[3] / last[3] < 1 / 0.6:
        return -1.0
    before, after = (
        unit(np.array([view.descriptor for view in views])) for views in (track.views[-3:], piece.views[:3])
    )
    return float((before @ after.T).max())
