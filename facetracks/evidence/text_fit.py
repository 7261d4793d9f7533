"""Do these texts belong to this video? If so, put their lines on its clock; if not, keep them from teaching."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from facetracks.core.features import EpisodeFeatures
from facetracks.core.nouns import Speech, clock
from facetracks.core.verdicts import Verdict
from facetracks.evidence.fit_scores import Lines, score_lines
from facetracks.evidence.fit_search import Placement, Search
from facetracks.evidence.fit_signals import Signals, sound_of
from facetracks.sound import TimeCorrection
from facetracks.sound.decoding import LONGEST_SECONDS

SURE_LOG_ODDS = 4.0  # For a placement to be believed.
_SURE_ELSEWHERE_LOG_ODDS = 8.0  # For a text to be said to fit another video, of which several are tried.
_WEAK_STRENGTH = 0.65  # Of the usual score: about how well the hardest real scenes fit their texts.
_MISFIT_LOG_ODDS = 6.0  # Against even so weak a fit, for texts to be refused. Lower: short clips raise false alarms.
_MOST_MISFIT_SHARE = 0.2  # Of the lines. Fewer are usually a song or a recap, and no fault of the files.
_EXCERPT_SECONDS = 30  # If half of the lines start this long after the video ends, it cannot be the whole.
_HOUR = 3600
_LEAD_IN_SECONDS = 120  # A broadcast tape starts this long before its programme's full hour.
_TITLE_LINES = 3  # Its subtitles may open with the programme's title and number, timed at zero.


@dataclass(frozen=True)
class TextFit:
    verdict: Verdict
    speech: list[Speech]  # On the video's clock, without the lines that surely do not belong to it.
    correction: str = ""  # What was done to the times; empty if nothing.
    misfit: str = ""  # What does not fit, and the likely cause; empty if all does.


def fit_texts(features: EpisodeFeatures, speech: Sequence[Speech]) -> TextFit:
    """Lines that are too few to judge are used as written, unless the text is far longer than the video."""
    if not (speech := _timed(speech)):
        return TextFit("too little to tell", [])
    duration = max(features.duration, features.end)
    search, timecode = _search(features, speech)
    placement = search.nearby()
    if search.is_excerpt or not placement.is_as_written or placement.log_odds < SURE_LOG_ODDS:
        placement = search.anywhere(sound_of(features), placement)
    if not (is_sure := placement.log_odds >= SURE_LOG_ODDS):
        score, variance = score_lines(search.signals, search.lines).totals()
        if search.is_excerpt or _WEAK_STRENGTH * (_WEAK_STRENGTH * variance / 2 - score) > _MISFIT_LOG_ODDS:
            return TextFit("fits nowhere", [], misfit=_likely_cause(search, duration))
        placement = search.whole()

    spans = search.lines.moved(placement.rate, placement.offsets).spans
    kept = placement.fits & (spans[:, 1] > 0) & (spans[:, 0] < duration + (0 if is_sure else np.inf))
    placed = [
        replace(speech[k], start=max(spans[k, 0].item(), 0), end=spans[k, 1].item()) for k in np.flatnonzero(kept)
    ]
    correction = _correction(speech, placement, kept, timecode)
    misfit_count, misfit = _misfit_stretches(spans, placement.fits, duration)
    if misfit_count > _MOST_MISFIT_SHARE * (misfit_count + len(placed)):
        return TextFit("fits in part", placed, correction, f"{misfit}; it is probably for another cut")
    if not is_sure:
        return TextFit("too little to tell", placed, correction)
    return TextFit("corrected" if correction else "in time", placed, correction, misfit)


def surely_fits(features: EpisodeFeatures, speech: Sequence[Speech]) -> bool:
    """A quick test, at the written times or within seconds of them, for finding the video that a text belongs to."""
    speech = _timed(speech)
    return bool(speech) and _search(features, speech)[0].nearby().log_odds >= _SURE_ELSEWHERE_LOG_ODDS


def _timed(speech: Sequence[Speech]) -> list[Speech]:
    possible = (line for line in speech if -LONGEST_SECONDS < line.start <= line.end < LONGEST_SECONDS)
    return sorted(possible, key=lambda line: line.start)


def _search(features: EpisodeFeatures, speech: list[Speech]) -> tuple[Search, int]:
    """Also gives the seconds taken off a broadcaster's subtitles, which count from 01:00:00 or 10:00:00."""
    duration = max(features.duration, features.end)
    first = speech[min(_TITLE_LINES, len(speech) // 2)]
    hours = max(0, int(first.start + _LEAD_IN_SECONDS) // _HOUR)
    timecode = hours * _HOUR if speech[-1].start > duration else 0
    lines = Lines.of(speech).moved(1, -timecode)
    is_excerpt = np.median(lines.spans[:, 0]) > duration + _EXCERPT_SECONDS
    return Search(Signals.of(features), lines, bool(is_excerpt)), timecode


def _likely_cause(search: Search, duration: float) -> str:
    lengths = f"its lines run to {clock(search.lines.spans.max())} and the video lasts {clock(duration)}"
    cause = "or the video is an excerpt too short to place" if search.is_excerpt else "or another cut"
    return f"it is probably for another episode, {cause} ({lengths})"


def _misfit_stretches(spans: np.ndarray, fits: np.ndarray, duration: float) -> tuple[int, str]:
    """How many lines within the video do not fit it, and where. Lines that were cut from it are at one moment."""
    stretches, count = [], 0
    for first, stop in np.flatnonzero(np.diff(np.r_[True, fits, True])).reshape(-1, 2).tolist():
        start = max(spans[first - 1, 1] if first else 0, spans[first, 0], 0)
        end = min(spans[stop, 0] if stop < len(spans) else duration, spans[first:stop, 1].max(), duration)
        if inside := int(((spans[first:stop, 1] > 0) & (spans[first:stop, 0] < duration)).sum()):
            stretches.append(f"from {clock(start)} to {clock(end)}" if end > start + 1 else f"at {clock(end)}")
            count += inside
    lines = "1 line does not fit and is" if count == 1 else f"{count} lines do not fit and are"
    return count, f"{lines} left out, {' and '.join(stretches)}" if count else ""


def _correction(speech: list[Speech], placement: Placement, kept: np.ndarray, timecode: int) -> str:
    offsets, starts = placement.offsets[kept], np.array([line.start for line in speech])[kept]
    breaks = np.flatnonzero(np.diff(offsets)) + 1
    moves = TimeCorrection(placement.rate, (*offsets[:1], *offsets[breaks]), tuple(starts[breaks]))
    changes = [f"broadcast timecode of {clock(timecode)} taken off"] if timecode else []
    return "; ".join(changes + ([moves.describe()] if moves else []))
