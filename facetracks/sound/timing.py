"""Bring subtitles onto the sound.

For each frame-rate ratio, dynamic programming finds the offsets, constant between breaks, at which cues best meet
the speech. A move is then kept only if its evidence is greater than the best of so many tries would be by chance.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from facetracks.sound.correction import FILM_RATES, TimeCorrection
from facetracks.sound.decoding import LONGEST_SECONDS
from facetracks.sound.edges import CueScores, speech_edges
from facetracks.sound.hearing import Sound
from facetracks.sound.mfcc import ROWS_PER_SECOND

FURTHEST_SECONDS = 1200  # Covers the adverts of an hour's broadcast. The search takes time in proportion.
STEP_ROWS = 10  # Of the first search; offsets are then refined to one row.
IN_TIME_SECONDS = 0.35  # Good subtitles lead or trail the voice by up to this much, and are left alone.
NO_OFFSET_SECONDS = 0.1  # Within a correction, an offset under this is taken to be zero.
MOVE_COST = 6.0  # Log-odds against any move. Higher: shorter clips are left uncorrected; lower: chance moves some.
BREAK_COST = 2.0  # The further log-odds against a move in mid-episode.
RATE_COST = 3.0  # The further log-odds against another frame rate.
OVERLAP_COST = 6.0  # The further log-odds against a break that pulls a cue back over the one before it.
FEWEST_CUES = 5
LONGEST_BREAK_CUES = 12  # How far a break may be moved from where the first search put it.


@dataclass(frozen=True)
class _Stretch:
    """Consecutive cues with one offset."""

    first: int
    stop: int
    shift: int  # In rows.

    @property
    def cues(self) -> slice:
        return slice(self.first, self.stop)


def find_time_correction(spans: Sequence[tuple[float, float]], sound: Sound) -> TimeCorrection:
    """The correction that brings cues' (start, end) onto the speech. When in doubt, it changes nothing."""
    written = np.array(spans, float).reshape(-1, 2)
    written = written[(np.abs(written) < LONGEST_SECONDS).all(axis=1) & (written[:, 1] > written[:, 0])]
    written = written[np.unique(written[:, 0], return_index=True)[1]]  # Cues that start together are one edge.
    if len(written) < FEWEST_CUES or len(sound.mfcc) == 0:
        return TimeCorrection()
    edges = speech_edges(sound)
    as_written = CueScores(written, edges, sound.start)
    fits = []
    for rate in (1.0, *FILM_RATES):
        scores = CueScores(written * rate, edges, sound.start)
        for path in _best_paths(scores):
            if founded := _well_founded([_refined(stretch, scores) for stretch in path], scores, as_written, rate):
                stretches = [_refined(stretch, scores) for stretch in _with_breaks_placed(founded, scores)]
                fits.append((_merit(stretches, scores) - RATE_COST * (rate != 1), rate, scores, stretches))
    if not fits:
        return TimeCorrection()
    _, rate, scores, stretches = max(fits, key=lambda fit: fit[0])
    offsets = [stretch.shift / ROWS_PER_SECOND for stretch in stretches]
    if all(_is_in_time(stretch, scores, written) for stretch in stretches):
        return TimeCorrection()
    return TimeCorrection(
        rate,
        tuple(offset if abs(offset) >= NO_OFFSET_SECONDS else 0.0 for offset in offsets),
        tuple(float(written[stretch.first, 0]) for stretch in stretches[1:]),
    )


def _cost(shift: np.ndarray | int) -> np.ndarray:
    """Log-odds against a move of this many rows: small moves are commoner, and there are fewer to choose from."""
    return MOVE_COST + np.log1p(np.abs(shift) / ROWS_PER_SECOND)


def _merit(stretches: list[_Stretch], scores: CueScores) -> float:
    jumps = np.diff([0, *(stretch.shift for stretch in stretches)])
    evidence = sum(scores.evidence(stretch.cues, stretch.shift) for stretch in stretches)
    return float(evidence - (_cost(jumps) + BREAK_COST).sum())


def _best_paths(scores: CueScores) -> tuple[list[_Stretch], list[_Stretch]]:
    """The highest score less costs, without breaks and with them. Memory does not grow with cues times offsets."""
    reach = FURTHEST_SECONDS * ROWS_PER_SECOND // STEP_ROWS
    count = 2 * reach + 1
    shifts = np.arange(-reach, reach + 1) * STEP_ROWS
    jump_costs = (_cost(np.arange(-count, count + 1) * STEP_ROWS) + BREAK_COST).astype(np.float32)
    # phases[p, k] is the edge at row k * STEP_ROWS + p, so that one cue's scores at all shifts are a plain slice.
    padded = np.pad(scores.edges, (count * STEP_ROWS, count * STEP_ROWS + -len(scores.edges) % STEP_ROWS))
    phases = np.ascontiguousarray(padded.reshape(-1, STEP_ROWS).T)
    steps, phase = np.divmod(scores.rows, STEP_ROWS)
    lefts = np.clip(steps + count - reach, 0, phases.shape[1] - count)
    room = (np.r_[0, scores.gaps.clip(0) + IN_TIME_SECONDS] * ROWS_PER_SECOND // STEP_ROWS).astype(int)

    totals = (MOVE_COST - _cost(shifts)).astype(np.float32)
    unbroken = totals.copy()
    since = np.zeros(count, np.int32)  # The cue at which the best path to each shift took that shift.
    leaders = []
    leader = reach
    for cue in range(len(scores.rows)):
        jumped = totals[leader] - jump_costs[count - leader :][:count]
        jumped[: max(0, leader - room[cue])] -= OVERLAP_COST
        since[jumped > totals] = cue
        np.maximum(totals, jumped, out=totals)
        for side in (0, 1):
            if weight := scores.weights[cue, side]:
                gains = weight * phases[phase[cue, side], lefts[cue, side] :][:count]
                totals += gains
                unbroken += gains
        leader = int(totals.argmax())
        leaders.append((int(since[leader]), cue + 1, int(shifts[leader])))
    path = [_Stretch(*leaders[-1])]
    while path[-1].first:
        path.append(_Stretch(*leaders[path[-1].first - 1]))
    return [_Stretch(0, len(scores.rows), int(shifts[unbroken.argmax()]))], path[::-1]


def _refined(stretch: _Stretch, scores: CueScores) -> _Stretch:
    nearby = range(stretch.shift - STEP_ROWS, stretch.shift + STEP_ROWS + 1)
    return replace(stretch, shift=max(nearby, key=lambda shift: scores.each(stretch.cues, shift).sum()))


def _well_founded(stretches: list[_Stretch], scores: CueScores, as_written: CueScores, rate: float) -> list[_Stretch]:
    """The surest stretch, and the others whose offset surely differs from their neighbour's. Empty if none is sure."""
    evidence = [scores.evidence(stretch.cues, stretch.shift) for stretch in stretches]
    surest = int(np.argmax(evidence))
    anchor = stretches[surest]
    stays = rate == 1 and abs(anchor.shift) < IN_TIME_SECONDS * ROWS_PER_SECOND
    gain = evidence[surest] - as_written.evidence(anchor.cues, 0)
    cost = _cost(anchor.shift) + _choice_cost(anchor, scores) + BREAK_COST * (len(stretches) > 1)
    if not stays and gain < cost + RATE_COST * (rate != 1):
        return []
    kept = [anchor]
    for side in (range(surest - 1, -1, -1), range(surest + 1, len(stretches))):
        neighbour = anchor
        for index in side:
            stretch = stretches[index]
            jump = abs(stretch.shift - neighbour.shift)
            gain = evidence[index] - scores.evidence(stretch.cues, neighbour.shift)
            if jump > IN_TIME_SECONDS * ROWS_PER_SECOND and gain > _cost(jump) + _choice_cost(stretch, scores):
                kept.append(neighbour := stretch)
    return sorted(kept, key=lambda stretch: stretch.first)


def _choice_cost(stretch: _Stretch, scores: CueScores) -> float:
    """The search chose this stretch's ends among many, so chance favours it by the log of their number."""
    return float(np.log(len(scores.rows) / (stretch.stop - stretch.first)))


def _with_breaks_placed(stretches: list[_Stretch], scores: CueScores) -> list[_Stretch]:
    """Extend the stretches to cover every cue, preferring breaks in pauses and ones that make no cues overlap."""
    placed = [replace(stretches[0], first=0)]
    for after in stretches[1:]:
        before = placed.pop()
        first = max(before.first + 1, before.stop - LONGEST_BREAK_CUES)
        stop = min(after.stop - 1, after.first + LONGEST_BREAK_CUES)
        between = slice(first, stop)
        merit = np.r_[0, np.cumsum(scores.each(between, before.shift) - scores.each(between, after.shift))]
        gaps = np.maximum(scores.gaps[first - 1 : stop], 0)
        overlap = np.maximum((before.shift - after.shift) / ROWS_PER_SECOND - gaps - IN_TIME_SECONDS, 0)
        cut = first + int(np.argmax(merit + np.log1p(gaps) - OVERLAP_COST * np.minimum(overlap, 1)))
        placed += [replace(before, stop=cut), replace(after, first=cut)]
    return [*placed[:-1], replace(placed[-1], stop=len(scores.rows))]


def _is_in_time(stretch: _Stretch, scores: CueScores, written: np.ndarray) -> bool:
    moves = scores.spans[stretch.cues] + stretch.shift / ROWS_PER_SECOND - written[stretch.cues]
    return bool((np.abs(moves[scores.heard(stretch.cues, stretch.shift)]) < IN_TIME_SECONDS).all())
