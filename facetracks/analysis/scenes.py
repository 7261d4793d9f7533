"""Divide an episode into scenes: by the transcript's headings, or else by the picture and the cast."""

from bisect import bisect, insort
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise
from math import inf

import numpy as np

from facetracks.analysis import scene_weights
from facetracks.analysis.presence_table import UNATTRIBUTED, PresenceTable, Stretches
from facetracks.core.arrays import ranges
from facetracks.core.nouns import UNKNOWN
from facetracks.core.spans import Span
from facetracks.evidence.cues import Cues, weighted

_THREAD_SECONDS = 60.0  # A set-up that returns later than this may belong to another scene in the same room.
_LONGEST_GAP_SECONDS = 20.0  # A longer silence, or time without faces, says no more.
_NEAR_SECONDS, _FAR_SECONDS = 10.0, 40.0  # How far to each side of a cut the cast is compared.
_LEAST_SPREAD = 0.5  # Log-odds. Where cuts differ less, as within one conversation, none stands out.
_UNSCRIPTED_SECONDS = 120.0  # After so long without a line of the transcript, the picture decides again.


@dataclass(frozen=True)
class Scenes:
    edges: np.ndarray  # The start of each, and the end of the last.
    sources: list[str]  # What marked each one's start: the "transcript" or the "picture".

    def __len__(self) -> int:
        return len(self.sources)

    def at(self, times: np.ndarray) -> np.ndarray:
        """The scene of each time, from 0."""
        return np.searchsorted(self.edges[1:-1], times, "right")


def find_scenes(table: PresenceTable) -> Scenes:
    model = scene_weights.WITH_LINES if len(table.heard.name) else scene_weights.WITHOUT_LINES
    cuts, log_odds = table.cuts[1:-1], weighted(cut_cues(table), model)
    found = strongest_cuts(table.cuts, log_odds, model)
    gaps = line_gaps(table)
    if not any(has_heading for _, has_heading in gaps):
        starts = dict.fromkeys([table.cuts[0], *found], "picture")
    else:
        starts = {table.cuts[0]: "transcript"}
        for (start, end), has_heading in gaps:
            if end - start > _UNSCRIPTED_SECONDS:
                starts |= dict.fromkeys(found[bisect(found, start) : bisect(found, end)], "picture")
            if has_heading:
                first, last = np.searchsorted(cuts, [start, end], "right")
                starts[cuts[first + log_odds[first:last].argmax()] if first < last else (start + end) / 2] = (
                    "transcript"
                )
    return Scenes(np.append(sorted(starts), table.cuts[-1]), [starts[start] for start in sorted(starts)])


def line_gaps(table: PresenceTable) -> list[tuple[Span, bool]]:
    """The time before, between and after the middles of the texts' lines, and whether a heading stands there."""
    start, end = table.cuts[0], table.cuts[-1]
    scripted = (line for line in table.speech if line.speaker and line.confidence is None)
    lines = sorted((middle, line.scene) for line in scripted if start < (middle := (line.start + line.end) / 2) < end)
    marks = [(start, lines[0][1]), *lines, (end, lines[-1][1])] if lines else []
    return [((before, after), scene != following) for (before, scene), (after, following) in pairwise(marks)]


def strongest_cuts(cuts: np.ndarray, log_odds: np.ndarray, model: Mapping[str, float]) -> list[float]:
    """The cuts that stand out, unless too near a stronger one or either end. In order of time.

    The threshold counts standard deviations above the episode's mean, since a small cast or a lack of names shifts
    all its cuts alike.
    """
    if not len(log_odds):
        return []
    limit = log_odds.mean() + model["threshold"] * max(log_odds.std(), _LEAST_SPREAD)
    taken = [float(cuts[0]), float(cuts[-1])]
    for cut in np.argsort(-log_odds, kind="stable")[: (log_odds > limit).sum()].tolist():
        place = bisect(taken, time := float(cuts[cut + 1]))
        if min(time - taken[place - 1], taken[place] - time) >= model["shortest scene"]:
            insort(taken, time)
    return taken[1:-1]


def cut_cues(table: PresenceTable) -> Cues:
    """For each cut between two shots, what speaks for a new scene and against it."""
    cuts, bridges = table.cuts[1:-1], _bridges(table)
    cues = {
        "constant": np.ones(len(cuts)),
        "within a thread": bridges > 0,
        "threads across it": np.log1p(bridges),
        "time without faces": np.log1p(_gap_at(cuts, table.seen)),
        "same faces near it": _likeness(table.cuts, table.seen, _NEAR_SECONDS),
        "same faces farther off": _likeness(table.cuts, table.seen, _FAR_SECONDS),
    }
    if len(table.heard.name):
        cues["silence"] = np.log1p(_gap_at(cuts, table.heard))
        cues["same speakers near it"] = _likeness(table.cuts, table.heard, _NEAR_SECONDS)
        cues["same speakers farther off"] = _likeness(table.cuts, table.heard, _FAR_SECONDS)
    return cues


def _bridges(table: PresenceTable) -> np.ndarray:
    """How many camera set-ups are left before each cut and taken up again after it."""
    order = np.argsort(table.threads, kind="stable")
    left, resumed = order[:-1], order[1:]
    is_bridge = table.threads[left] == table.threads[resumed]
    is_bridge &= table.cuts[resumed] - table.cuts[left + 1] < _THREAD_SECONDS
    return np.bincount(ranges(left[is_bridge], resumed[is_bridge])[1], minlength=len(order) - 1)


def _gap_at(times: np.ndarray, stretches: Stretches) -> np.ndarray:
    """The length of the stretch without any row, around each time."""
    following = np.searchsorted(stretches.start, times)
    before = np.maximum.accumulate(np.append(-inf, stretches.end))[following]
    return (np.append(stretches.start, inf)[following] - before).clip(0, _LONGEST_GAP_SECONDS)


def _likeness(cuts: np.ndarray, stretches: Stretches, reach: float) -> np.ndarray:
    """From 0 to 1: how far the same people fill the time before each cut and after it (Bhattacharyya's coefficient)."""
    names, person = np.unique(stretches.name, return_inverse=True)
    is_known, times = ~np.isin(names, [UNKNOWN, UNATTRIBUTED])[person], cuts[1:-1]
    start, end, person = stretches.start[is_known], stretches.end[is_known], person[is_known]
    row, cut = ranges(np.searchsorted(times, start - reach), np.searchsorted(times, end + reach))
    entries, entry = np.unique(cut * len(names) + person[row], return_inverse=True)
    entry_cut, sides = entries // max(len(names), 1), []
    for low, high in ((times - reach, times), (times, times + reach)):
        seconds = (np.minimum(end[row], high[cut]) - np.maximum(start[row], low[cut])).clip(min=0)
        sides.append(np.bincount(entry, seconds) / np.bincount(cut, seconds, len(times))[entry_cut].clip(min=1e-9))
    return np.bincount(entry_cut, np.sqrt(sides[0] * sides[1]), len(times))
