"""Who is likely to be on screen before any face is compared: those who speak about then, or else a stranger."""

from collections.abc import Sequence

import numpy as np

from facetracks.core.arrays import best_in_group, ranges
from facetracks.core.nouns import Speech
from facetracks.evidence.cues import Cues

REACH_SECONDS = 90.0


def nearest_lines(
    starts: np.ndarray, ends: np.ndarray, lines: Sequence[Speech], speakers: np.ndarray
) -> tuple[np.ndarray, np.ndarray, Cues]:
    """For each track and each speaker within reach: the track, the speaker's nearest line, and how near it is."""
    said, until = np.array([line.start for line in lines]), np.array([line.end for line in lines])
    order = np.argsort(said, kind="stable")
    track, line = ranges(*np.searchsorted(said[order], [starts - REACH_SECONDS, ends + REACH_SECONDS]))
    line = order[line]
    gaps = np.maximum(said[line] - ends[track], starts[track] - until[line]).clip(min=0)
    nearest = best_in_group(-gaps, track * (len(lines) + 1) + speakers[line])
    cues = {"in the exchange": np.exp(-gaps[nearest] / 2), "in the scene": np.exp(-gaps[nearest] / 30)}
    return track[nearest], line[nearest], cues


def stranger_cues(heights: np.ndarray, together: np.ndarray) -> Cues:
    """Extras stand in crowds and behind the cast. `together` are the pairs of tracks on screen at once."""
    largest = heights.copy()
    np.maximum.at(largest, together, heights[together[:, ::-1]])
    return {
        "constant": np.ones(len(heights)),
        "smaller than another face": np.log(largest / heights),
        "other faces": np.log1p(np.bincount(together.ravel(), minlength=len(heights))),
    }
