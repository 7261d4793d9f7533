"""How well each line of speech fits a video, at its own time and at others.

Timing cues ask whether the line begins and ends where speech does. Identity cues ask whether the face and the voice
during the line resemble those during its speaker's other lines. Every score is measured against the same line's
scores at the times around it, so it is zero on average for a line that does not belong.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.signal import fftconvolve

from facetracks.core.arrays import group_sums
from facetracks.core.nouns import Speech
from facetracks.evidence.fit_signals import STEPS_PER_SECOND, Signals
from facetracks.sound.edges import edge_weights

# What a line that belongs scores on each cue, in standard deviations: within 0.1 of the means that
# `pipelines/benchmarks/text_fit.py` measures.
CUE_WEIGHTS = {"speech edges": 0.85, "pauses": 0.9, "lip edges": 0.2, "face changes": 0.6, "faces": 0.9, "voices": 0.9}
CHANCE_VARIANCE = 1.5  # Lines and cues are not independent, so sums of scores vary this much more by chance.
NEAR_STEPS = 20 * STEPS_PER_SECOND  # The shifts that show what a line scores by chance.
_TURN_GAP_SECONDS = 3.0  # A speaker's lines closer than this are one turn, and no evidence for each other.
_PAUSE_SECONDS = 2.0  # Of a longer gap between lines, only this much is expected to be silent.
_FULL_LINE_SECONDS = 1.0  # A shorter line counts for less.
_MOST_DEVIATIONS = 3.0  # So that no single line decides.
_MOST_LOG_ODDS = 3.5  # For one line, which may land by chance on a turn like its own and so please every cue.
_BLOCK_STEPS = 120 * STEPS_PER_SECOND  # Lines are compared with the video a block at a time, which keeps it linear.

Taps = tuple[np.ndarray, np.ndarray]  # (lines, k) times and weights: a line scores the weighted sum of a signal there.


@dataclass(frozen=True)
class Lines:
    """Lines of speech in order of their written times."""

    spans: np.ndarray  # (n, 2) seconds.
    speaker: np.ndarray  # A number for each character; -1 for any other kind of speaker.
    turn: np.ndarray

    @classmethod
    def of(cls, speech: Sequence[Speech]) -> "Lines":
        spans = np.array([(line.start, line.end) for line in speech]).reshape(-1, 2)
        speaker = np.unique([line.speaker for line in speech], return_inverse=True)[1]
        speaker[[line.kind != "character" or not line.speaker for line in speech]] = -1
        goes_on = (speaker[1:] == speaker[:-1]) & (spans[1:, 0] - spans[:-1, 1] < _TURN_GAP_SECONDS)
        return cls(spans, speaker, np.r_[0, np.cumsum(~goes_on)])

    def __len__(self) -> int:
        return len(self.spans)

    def moved(self, rate: float, offsets: np.ndarray | float) -> "Lines":
        return replace(self, spans=self.spans * rate + np.reshape(offsets, (-1, 1)))

    def where(self, chosen: np.ndarray) -> "Lines":
        return Lines(self.spans[chosen], self.speaker[chosen], self.turn[chosen])

    def taps(self) -> dict[str, Taps]:
        starts, ends = self.spans.T
        gaps = starts[1:] - ends[:-1]
        seconds = np.maximum(ends - starts, 1 / STEPS_PER_SECOND)
        weight = np.minimum(seconds / _FULL_LINE_SECONDS, 1)[:, None]
        edges = self.spans, edge_weights(gaps) * weight
        pauses = np.r_[np.inf, gaps, np.inf].clip(0, _PAUSE_SECONDS)
        before, after = pauses[:-1], pauses[1:]
        # Speech inside the line, less speech in the pauses around it. The signal is a running sum.
        inside = (before + after) / (before + after + seconds)
        contrast = np.c_[1 - inside, -np.ones((len(inside), 1)), np.ones((len(inside), 1)), inside - 1]
        return {
            "speech edges": edges,
            "lip edges": edges,
            "pauses": (np.c_[starts - before, self.spans, ends + after], contrast),
            "face changes": (starts[:, None], weight * (np.diff(self.turn, prepend=-1) > 0)[:, None]),
        }


@dataclass(frozen=True)
class ScoreTable:
    """Column `reach + k` is for the lines moved k steps later. Cues are weighted so that, for a line that belongs,
    the score is about as high as its variance by chance."""

    scores: np.ndarray  # (lines, 2 * reach + 1); 0 outside the video.
    in_view: np.ndarray  # The same shape.
    variance: np.ndarray  # (lines,)

    @property
    def reach(self) -> int:
        return self.scores.shape[1] // 2

    def totals(self, chosen: np.ndarray | bool = True) -> tuple[float, float]:
        """The summed score and variance of the chosen lines where they are."""
        counted = self.in_view[:, self.reach] & chosen
        return float(self.scores[counted, self.reach].sum()), float(self.variance[counted].sum())

    def log_odds(self, strength: float) -> np.ndarray:
        """That each line belongs at each shift, if lines that belong score `strength` times the usual."""
        expected = (strength**2 / 2 * self.variance).astype(np.float32)[:, None]
        return np.minimum(strength * self.scores - expected * self.in_view, _MOST_LOG_ODDS)


def score_lines(
    signals: Signals, lines: Lines, reach: int = NEAR_STEPS, trusted: np.ndarray | bool = True
) -> ScoreTable:
    """Only `trusted` lines say what their speakers look and sound like."""
    in_view = _in_view(signals, _steps(signals, lines.spans), reach)
    scores, variance = np.zeros(in_view.shape, np.float32), np.zeros(len(in_view))
    for name, cue_scores, cue_variance in cue_tables(signals, lines, reach, trusted):
        scores += CUE_WEIGHTS[name] * cue_scores
        variance += CUE_WEIGHTS[name] ** 2 * cue_variance
    return ScoreTable(scores / CHANCE_VARIANCE, in_view, variance / CHANCE_VARIANCE)


def cue_tables(
    signals: Signals, lines: Lines, reach: int, trusted: np.ndarray | bool
) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    """Each cue's name, its (lines, shifts) scores in about standard deviations, and their variance for each line."""
    steps, shifts = _steps(signals, lines.spans), np.arange(-reach, reach + 1)
    in_view = _in_view(signals, steps, reach)
    reachable = np.flatnonzero(in_view.any(axis=1))
    if not len(reachable):
        return
    for name, (times, weights) in lines.taps().items():
        if name in signals.timing:
            raw = np.zeros(in_view.shape, np.float32)
            for at, weight in zip(_steps(signals, times[reachable]).T, weights[reachable].T, strict=True):
                raw[reachable] += signals.timing[name].take(at[:, None] + shifts, mode="clip") * weight[:, None]
            yield name, *_standardised(raw, in_view)
    blocks = steps[reachable, 0] // _BLOCK_STEPS
    for name, sums in signals.identity.items():
        expected = _expected_vectors(sums, steps, lines, in_view[:, reach] & trusted)
        raw = np.zeros(in_view.shape, np.float32)
        for rows in np.split(reachable, np.flatnonzero(np.diff(blocks)) + 1):
            at = (steps[rows, :, None] + shifts).clip(0, signals.steps - 1)
            likeness = expected[rows] @ sums[at.min() : at.max() + 1].T
            raw[rows] = np.diff(np.take_along_axis(likeness[:, None], at - at.min(), axis=2), axis=1)[:, 0]
        yield name, *_standardised(raw, in_view)


def scan(signals: Signals, lines: Lines) -> tuple[np.ndarray, np.ndarray]:
    """Every offset at which any line meets the video, and the timing cues' score there, in standard deviations."""
    first = lines.spans.min() - _PAUSE_SECONDS
    length = int((lines.spans.max() + _PAUSE_SECONDS - first) * STEPS_PER_SECOND) + 2
    total, spread = np.zeros((2, signals.steps + length - 1))
    starts = np.bincount(((lines.spans[:, 0] - first) * STEPS_PER_SECOND).astype(int), minlength=length)
    lines_in_view = fftconvolve(np.ones(signals.steps), starts[::-1]).clip(min=0)
    for name, (times, weights) in lines.taps().items():
        if name in signals.timing:
            train = np.bincount(
                np.rint((times - first) * STEPS_PER_SECOND).astype(int).ravel(), weights.ravel(), length
            )
            score = fftconvolve(signals.timing[name], train[::-1])
            total += CUE_WEIGHTS[name] * score / np.sqrt((score**2).sum() / lines_in_view.sum() + 1e-12)
            spread += CUE_WEIGHTS[name] ** 2 * (lines_in_view + 3)
    offsets = signals.start - first + (np.arange(len(total)) - length + 1) / STEPS_PER_SECOND
    return offsets, total / np.sqrt(spread + 1e-12)


def _steps(signals: Signals, times: np.ndarray) -> np.ndarray:
    return np.rint((times - signals.start) * STEPS_PER_SECOND).astype(np.int64)


def _in_view(signals: Signals, steps: np.ndarray, reach: int) -> np.ndarray:
    middles = steps.sum(axis=1)[:, None] // 2 + np.arange(-reach, reach + 1)
    return (middles >= 0) & (middles < signals.steps)


def _expected_vectors(sums: np.ndarray, steps: np.ndarray, lines: Lines, trusted: np.ndarray) -> np.ndarray:
    """For each line, what sets its speaker's other turns apart from everybody else's; zero if there are none."""
    lengths = np.diff(steps, axis=1).clip(min=0) + _FULL_LINE_SECONDS * STEPS_PER_SECOND
    count = (trusted & (lines.speaker >= 0))[:, None] * 1.0
    vectors = count * np.diff(sums.take(steps, axis=0, mode="clip"), axis=1)[:, 0] / lengths
    both = np.hstack([vectors, count])
    of_speaker, of_turn = (group_sums(both, group, group.max() + 1)[group] for group in (lines.speaker + 1, lines.turn))
    own, others = of_speaker - of_turn, both.sum(axis=0) - of_speaker
    difference = own[:, :-1] / own[:, -1:].clip(min=1) - others[:, :-1] / others[:, -1:].clip(min=1)
    sureness = np.sqrt(own[:, -1:] / (own[:, -1:] + 1)) * (others[:, -1:] > 0)
    return (difference * sureness / (np.linalg.norm(difference, axis=1, keepdims=True) + 1e-6) / lengths).astype(
        np.float32
    )


def _standardised(raw: np.ndarray, in_view: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A line that scores alike wherever it is put says little, so it is not scaled up all the way."""
    reach = raw.shape[1] // 2
    near = slice(reach - NEAR_STEPS, reach + NEAR_STEPS + 1)
    counted = in_view.copy()
    counted[in_view[:, reach], : near.start] = counted[in_view[:, reach], near.stop :] = False
    count = counted.sum(axis=1, keepdims=True).clip(min=1)
    centred = (raw - (raw * counted).sum(axis=1, keepdims=True) / count.astype(np.float32)) * in_view
    variance = (centred**2 * counted).sum(axis=1) / count[:, 0]
    scale = (variance + variance.sum() / max(np.count_nonzero(variance), 1)) / 2 + 1e-9
    scores = centred / np.sqrt(scale, dtype=np.float32)[:, None]
    return scores.clip(-_MOST_DEVIATIONS, _MOST_DEVIATIONS), variance / scale
