"""How well the starts and ends of cues meet the starts and ends of speech."""

import numpy as np
from scipy.ndimage import correlate1d

from facetracks.sound.hearing import Sound
from facetracks.sound.mfcc import ROWS_PER_SECOND
from facetracks.sound.voice import speech_level

EDGE_SECONDS = 0.25  # Higher: forgives looser subtitles, but needs more cues to be sure.
PAUSE_SECONDS = 0.4  # A gap between cues this long means that the speech stopped.
END_WEIGHT = 0.5  # Cues linger to be read, so their ends say less than their starts.
CHANCE_SPREAD = 1.15  # Neighbouring edges are not independent: the measured spread of scores at wrong offsets.
FAINTEST_EDGES = 0.05  # Keeps the ripple of a sound without speech from being scaled up into edges.
STRONGEST_EDGE = 3.0  # In standard deviations, so that no single bang decides.


def speech_edges(sound: Sound) -> np.ndarray:
    """For each row, positive where speech begins and negative where it stops, in standard deviations."""
    return edges_of(speech_level(sound.mfcc), EDGE_SECONDS * ROWS_PER_SECOND)


def edges_of(level: np.ndarray, scale: float) -> np.ndarray:
    """Where a level from 0 to 1 rises and falls, over about `scale` rows, in standard deviations."""
    lags = np.arange(-round(4 * scale), round(4 * scale) + 1)
    kernel = np.sign(lags) * np.exp(-np.abs(lags) / scale) / scale
    edges = correlate1d(level, kernel, mode="reflect")
    return np.clip(edges / max(float(edges.std()), FAINTEST_EDGES), -STRONGEST_EDGE, STRONGEST_EDGE)


def edge_weights(gaps: np.ndarray) -> np.ndarray:
    """(cues, 2): how strong an edge is expected at each start and end, given the gaps between the cues."""
    pause = np.clip(np.r_[np.inf, gaps, np.inf] / PAUSE_SECONDS, 0, 1)
    return np.stack([(1 + pause[:-1]) / 2, -END_WEIGHT * pause[1:]], axis=1)


class CueScores:
    """Scores of sorted (n, 2) spans against a sound. At a wrong offset a cue scores 0, give or take 1."""

    def __init__(self, spans: np.ndarray, edges: np.ndarray, start: float) -> None:
        self.spans = spans
        self.rows = np.rint((spans - start) * ROWS_PER_SECOND).astype(np.int64) + 1
        self.edges = np.pad(edges, 1)  # Times outside the sound are clipped onto these zeros.
        self.gaps = spans[1:, 0] - spans[:-1, 1]
        weights = edge_weights(self.gaps)
        self.weights = (weights / np.sqrt((weights**2).sum(axis=1).mean()) / CHANCE_SPREAD).astype(np.float32)

    def each(self, cues: slice, shift: int) -> np.ndarray:
        """The score of each cue when moved by `shift` rows."""
        return (self.edges.take(self.rows[cues] + shift, mode="clip") * self.weights[cues]).sum(axis=1)

    def heard(self, cues: slice, shift: int) -> np.ndarray:
        """Which starts and ends fall inside the sound."""
        rows = self.rows[cues] + shift
        return (rows > 0) & (rows < len(self.edges) - 1)

    def evidence(self, cues: slice, shift: int) -> float:
        """The log of how much likelier the sound is if these cues belong at this shift than by chance."""
        variance = (self.weights[cues][self.heard(cues, shift)] ** 2).sum() * CHANCE_SPREAD**2
        return float(max(self.each(cues, shift).sum(), 0) ** 2 / max(variance, 1) / 2)
