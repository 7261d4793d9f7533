"""How far each character's screen time may be from the truth, by the tracks' confidences."""

import numpy as np

from facetracks.analysis.cover import Cover
from facetracks.analysis.presence_table import PresenceTable

MISSED_SHARE = 0.02  # Of the cast's time that gets no box, as pipelines/benchmarks/screen_time_ranges.py measures it.
_DEVIATIONS = 2.0


def range_margins(
    table: PresenceTable, person: np.ndarray, scene: np.ndarray, present: Cover
) -> tuple[np.ndarray, np.ndarray]:
    """The seconds that each person may lose, and gain.

    `person` and `scene` are of the rows of `table.seen`, and `present` says who is in which scene. A track is wrong
    with the probability that its confidence lacks of 1. Then it may be anybody who is present in its scene, or
    somebody else in proportion to their part of all faces' time.
    """
    seconds, people, scenes = table.seen.seconds, present.people, present.place.max(initial=0) + 1
    doubt = 1 - np.array([track.confidence for track in table.tracks])[table.seen.item]
    part = np.bincount(person, seconds, people) / max(seconds.sum(), 1e-9)
    lost, gained = [], []
    for power, spread in ((1, doubt), (2, doubt * (1 - doubt))):  # The means, then the variances.
        moments = spread * seconds**power
        own, by_scene = np.bincount(person, moments, people), np.bincount(scene, moments, scenes)
        near = present.totals(by_scene)
        missed = MISSED_SHARE * np.bincount(person, seconds**power, people)
        lost.append(own)
        gained.append((near - own).clip(min=0) + part * (by_scene.sum() - near).clip(min=0) + missed)
    return lost[0] + _DEVIATIONS * np.sqrt(lost[1]), gained[0] + _DEVIATIONS * np.sqrt(gained[1])
