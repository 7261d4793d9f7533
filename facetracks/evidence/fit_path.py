"""The likeliest shift of each line, by the Viterbi algorithm. Shifts change seldom, and a line may fit nowhere."""

import numpy as np

from facetracks.evidence.fit_scores import ScoreTable
from facetracks.evidence.fit_signals import STEPS_PER_SECOND

BREAK_COST = 7.0  # Log-odds against a change of shift, or an end that fits nowhere. Lower: chance makes some.
_OVERLAP_SECONDS = 1.0  # How far a break may pull a line back over the one before it.
_GAP_COST = 10.0  # Against a stretch in mid-video that fits nowhere, which chance can start and end anywhere.
_LEAST_JUMP_SECONDS = 0.8  # Loosely timed subtitles wander by less.
_CUT_SECONDS = 8.0  # Skipped lines that leave less room than this were cut from the video, which is one break.
_MOST_LINES_CUT = 100  # How far back a break is sought. It keeps the work linear.


def jump_cost(seconds: np.ndarray) -> np.ndarray:
    """The further log-odds against a move of this size: there are more large moves to choose from."""
    return np.log1p(np.abs(seconds))


def best_shifts(table: ScoreTable, spans: np.ndarray, strength: float, break_cost: float, doubt: float) -> np.ndarray:
    """Seconds to move each line by; NaN where it fits nowhere. Unmoved lines gain `doubt` times the usual score."""
    log_odds, count = table.log_odds(strength), table.scores.shape[1]
    log_odds[:, table.reach] += doubt * strength**2 * table.variance * table.in_view[:, table.reach]
    shifts = (np.arange(count) - table.reach) / STEPS_PER_SECOND
    columns = np.arange(count)
    costs = break_cost + jump_cost(columns / STEPS_PER_SECOND)
    costs[1 : round(_LEAST_JUMP_SECONDS * STEPS_PER_SECOND)] = np.inf

    totals = -1e-3 * np.abs(shifts)  # Of the best path that has the latest line at each shift.
    since, before = np.zeros(count, int), np.full(count, -1)  # Its last stretch's first line, and the line before.
    leaders: list[tuple[int, int, int]] = []  # For each line, `before`, `since` and the column of the best path.
    # The paths that a break may follow, by when they end: each is better than all that end sooner.
    ended = np.zeros(len(spans) + 1, [("time", float), ("total", float), ("line", int), ("column", int)])
    ended[0], top = (-np.inf, 0, -1, table.reach), 0
    for line, (start, end) in enumerate(spans.tolist()):
        recent = ended[max(0, top - _MOST_LINES_CUT) : top + 1]
        place = np.searchsorted(recent["time"], start + shifts + _OVERLAP_SECONDS) - 1
        last, jump = recent["line"][place], np.abs(columns - recent["column"][place])
        is_gap = (last >= 0) & (last < line - 1) & (start + shifts - recent["time"][place] > _CUT_SECONDS)
        resumed = recent["total"][place] - costs[jump] - break_cost * (is_gap & (jump > 0))
        better = (resumed > totals) & (place >= 0) & table.in_view[line]
        totals[better], since[better], before[better] = resumed[better], line, last[better]
        totals += log_odds[line]
        leader = int(totals.argmax())
        leaders.append((int(before[leader]), int(since[leader]), leader))
        if totals[leader] >= ended["total"][top]:
            while ended["time"][top] >= end + shifts[leader]:
                top -= 1
            top += 1
            ended[top] = end + shifts[leader], totals[leader], line, leader

    result = np.full(len(spans), np.nan)
    stop = len(spans) if totals.max() >= ended["total"][top] - break_cost else ended["line"][top] + 1
    while stop:
        previous, first, column = leaders[stop - 1]
        result[first:stop], stop = shifts[column], previous + 1
    return result


def in_order(spans: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """Which lines can stay at their offsets (NaN for none): not those that a break lays over others."""
    placed = np.flatnonzero(~np.isnan(offsets))
    starts = spans[placed, 0] + offsets[placed]
    latest_before, earliest_after = np.maximum.accumulate(starts), np.minimum.accumulate(starts[::-1])[::-1]
    return np.isin(np.arange(len(spans)), placed[latest_before - earliest_after < _OVERLAP_SECONDS])


def break_costs(spans: np.ndarray, offsets: np.ndarray, fits: np.ndarray) -> float:
    """The log-odds against a path. `spans` are already moved by the `offsets`."""
    jumps, skips = np.diff(offsets[fits]), np.diff(np.flatnonzero(fits)) > 1
    is_cut = spans[fits][1:, 0] - spans[fits][:-1, 1] <= _CUT_SECONDS
    breaks, gaps = (jumps != 0).sum() + (~fits[[0, -1]]).sum(), (skips & ~(is_cut & (jumps != 0))).sum()
    return float(BREAK_COST * breaks + _GAP_COST * gaps + jump_cost(jumps).sum())
