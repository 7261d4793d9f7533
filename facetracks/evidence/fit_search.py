"""Where in a video a text's lines belong: as written, or at another offset and rate, in one piece or in several.

Every placement is judged by one number: its log-odds against "these lines have nothing to do with this video",
less the log-odds against needing such a move.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy.signal import find_peaks

from facetracks.evidence.fit_path import BREAK_COST, best_shifts, break_costs, in_order, jump_cost
from facetracks.evidence.fit_scores import NEAR_STEPS, Lines, scan, score_lines
from facetracks.evidence.fit_signals import STEPS_PER_SECOND, Signals
from facetracks.sound import Sound, find_time_correction
from facetracks.sound.correction import FILM_RATES, FRAME_RATES_BY_RATE
from facetracks.sound.timing import IN_TIME_SECONDS

MOVE_COST = 4.0  # Log-odds against any move. Higher: shorter clips are left uncorrected; lower: chance moves some.
_FILM_RATE_COST, _OTHER_RATE_COST = 2.0, 4.0  # The further log-odds against another frame rate.
_LEAST_STRENGTH = 0.4  # How weakly a text may fit its video, as a share of the usual score.
_PROVEN_DEVIATIONS = 5.0  # A long text may fit more weakly still, if its score is this far above chance.
_PRIOR_VARIANCE = 20.0  # About ten lines' worth: so few cannot show that a text fits better than usual.
_USUAL_STRENGTH = 0.9  # Assumed in looking for breaks, because lines that are out of place hide the true strength.
_PEAKS_SCORED = 40  # The best offsets by timing cues, which the identity cues then judge.
_PEAKS_FOLLOWED = 6  # The best of those, which are tried with breaks.
# The cost of a break, and the benefit of the doubt for lines left where they are. The second pair proposes breaks
# freely, because misplaced lines blur their speakers' descriptions and so hide part of a break's gain.
_PATH_SETTINGS = ((BREAK_COST, 0.15), (BREAK_COST / 2, 0.0))
_MOST_PRUNED = 8  # Stretches that are tried for removal.
_MOST_ROUNDS = 4  # Of looking for further breaks.
_FAR_STEPS = 240 * STEPS_PER_SECOND  # The longest break that is found without sound.
_FEWEST_LINES_SOUGHT = 8  # Fewer could not prove a place that far away.


@dataclass(frozen=True)
class Placement:
    """Line k's time t belongs at `rate * t + offsets[k]`."""

    rate: float
    offsets: np.ndarray  # For a line that does not fit, the offset of its neighbours.
    fits: np.ndarray
    log_odds: float = -np.inf

    @property
    def is_as_written(self) -> bool:
        return self.rate == 1 and not self.offsets.any() and bool(self.fits.all())


@dataclass(frozen=True)
class Search:
    signals: Signals
    lines: Lines
    is_excerpt: bool  # The text is far longer than the video, so every offset within it is equally likely.

    def whole(self, rate: float = 1.0, offset: float = 0.0) -> Placement:
        return Placement(rate, np.full(len(self.lines), offset), np.ones(len(self.lines), bool))

    def nearby(self) -> Placement:
        """The lines as written, unless all or some of them clearly belong within seconds of there, or nowhere."""
        return _likeliest([self._judged(self.whole()), self._with_breaks(self.whole())])

    def anywhere(self, sound: Sound | None, nearby: Placement) -> Placement:
        """The best of `nearby` and of every offset at every frame rate."""
        peaks = sorted(map(self._judged, self._peaks()), key=lambda peak: -peak.log_odds)[:_PEAKS_FOLLOWED]
        by_sound = list(self._by_sound(sound))
        best = _likeliest([nearby, *by_sound, *peaks, *map(self._with_breaks, [*by_sound, *peaks])])
        if best.is_as_written:
            return best
        for _ in range(_MOST_ROUNDS):  # The more lines are in place, the better they describe their speakers.
            reach = _FAR_STEPS if (~best.fits).sum() >= _FEWEST_LINES_SOUGHT else NEAR_STEPS
            if (better := self._with_breaks(best, reach)).log_odds <= best.log_odds:
                break
            best = better
        for precise in by_sound:
            starts = [self.lines.moved(one.rate, one.offsets).spans[best.fits, 0] for one in (best, precise)]
            if np.abs(starts[0] - starts[1]).max() <= IN_TIME_SECONDS:
                return replace(best, rate=precise.rate, offsets=precise.offsets)
        return best

    def _by_sound(self, sound: Sound | None) -> Iterator[Placement]:
        """The sound alone finds longer breaks, and times to a hundredth of a second."""
        if sound and (correction := find_time_correction(self.lines.spans.tolist(), sound)):
            offsets = np.take(correction.offsets, np.searchsorted(correction.breaks, self.lines.spans[:, 0], "right"))
            yield self._judged(replace(self.whole(correction.rate), offsets=offsets))

    def _peaks(self) -> Iterator[Placement]:
        found = []
        for rate in _distinct_rates(self.signals.steps / STEPS_PER_SECOND):
            offsets, scores = scan(self.signals, self.lines.moved(rate, 0))
            peaks = find_peaks(scores, height=0, distance=STEPS_PER_SECOND)[0]
            merits = scores[peaks] ** 2 / 2 - self._move_cost(rate, offsets[peaks])
            found += [(merits[k], rate, offsets[peaks[k]]) for k in np.argsort(-merits)[:_PEAKS_SCORED]]
        for _, rate, offset in sorted(found, reverse=True)[:_PEAKS_SCORED]:
            yield self.whole(rate, float(_tidied(rate, offset)))

    def _with_breaks(self, start: Placement, reach: int = NEAR_STEPS) -> Placement:
        moved = self.lines.moved(start.rate, start.offsets)
        table = score_lines(self.signals, moved, reach, start.fits)
        strength = max(_strength(*table.totals(start.fits)), _USUAL_STRENGTH)
        found: list[Placement] = []
        for break_cost, doubt in _PATH_SETTINGS:
            shifts = best_shifts(table, moved.spans, strength, break_cost, doubt)
            offsets = _tidied(start.rate, start.offsets + np.where(np.abs(shifts) <= IN_TIME_SECONDS, 0, shifts))
            if (fits := in_order(self.lines.spans * start.rate, offsets)).any():
                found.append(self._judged(Placement(start.rate, offsets, fits)))
        return self._pruned(_likeliest(found)) if found else replace(start, log_odds=-np.inf)

    def _pruned(self, placement: Placement) -> Placement:
        """Without those stretches that chance explains better than their breaks do."""
        fitting = np.flatnonzero(placement.fits)
        is_break = (np.diff(placement.offsets[fitting]) != 0) | (np.diff(fitting) > 1)
        if not is_break.any():
            return placement
        table = score_lines(self.signals, self.lines.moved(placement.rate, placement.offsets).where(fitting))
        stretch = np.r_[0, np.cumsum(is_break)]
        log_odds = np.bincount(stretch, table.log_odds(_strength(*table.totals()))[:, table.reach])
        fits = placement.fits.copy()
        for weakest in np.argsort(log_odds)[:-1][:_MOST_PRUNED]:
            fits[fitting[stretch == weakest]] = False
            placement = _likeliest([placement, self._judged(replace(placement, fits=fits.copy()))])
        return placement

    def _judged(self, placement: Placement) -> Placement:
        fits = placement.fits
        latest_fit = np.maximum.accumulate(np.where(fits, np.arange(len(fits)), fits.argmax()))
        placement = replace(placement, offsets=placement.offsets[latest_fit])
        lines = self.lines.moved(placement.rate, placement.offsets)
        table = score_lines(self.signals, lines.where(fits))
        log_odds = table.log_odds(_strength(*table.totals()))[:, table.reach].sum()
        cost = break_costs(lines.spans, placement.offsets, placement.fits)
        cost += float(self._move_cost(placement.rate, placement.offsets).min())
        return replace(placement, log_odds=float(log_odds) - cost)

    def _move_cost(self, rate: float, offsets: np.ndarray) -> np.ndarray:
        cost = (
            jump_cost(np.full_like(offsets, np.ptp(self.lines.spans)))
            if self.is_excerpt
            else MOVE_COST + jump_cost(offsets)
        )
        return np.where((rate == 1) & (offsets == 0), 0, cost + _rate_cost(rate))


def _likeliest(placements: Iterable[Placement]) -> Placement:
    return max(placements, key=lambda placement: placement.log_odds)


def _tidied(rate: float, offsets: np.ndarray) -> np.ndarray:
    """Good subtitles lead or trail the voice a little, and are left alone."""
    return np.where(np.abs(offsets) <= (IN_TIME_SECONDS if rate == 1 else 1 / STEPS_PER_SECOND), 0, offsets).round(2)


def _distinct_rates(seconds: float) -> list[float]:
    """Rates that would put no line of a video this long noticeably elsewhere count as one."""
    rates = [1.0]
    for rate in sorted(FRAME_RATES_BY_RATE, key=_rate_cost):
        if all(abs(rate / other - 1) * seconds > IN_TIME_SECONDS for other in rates):
            rates.append(rate)
    return rates


def _strength(score: float, variance: float) -> float:
    """How well these lines fit, as a share of the usual score."""
    variance = max(variance, 1e-9)
    least = min(_LEAST_STRENGTH, _PROVEN_DEVIATIONS / variance**0.5)
    most = (score + _PRIOR_VARIANCE) / (variance + _PRIOR_VARIANCE)
    return max(min(score / variance, most), least)


def _rate_cost(rate: float) -> float:
    return 0.0 if rate == 1 else _FILM_RATE_COST if rate in FILM_RATES else _OTHER_RATE_COST
