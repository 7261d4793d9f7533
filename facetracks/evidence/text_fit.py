"""Do these texts belong to this video? If so, put their lines on its clock; if not, keep them from teaching."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from facetracks.core.features import EpisodeFeatures
from facetracks.core.nouns import Speech, clock
from facetracks.evidence.fit_scores import Lines, score_lines
from facetracks.evidence.fit_search import Placement, Search
from facetracks.evidence.fit_signals import Signals, sound_of
from facetracks.sound import TimeCorrection
from facetracks.sound.decoding import LONGEST_SECONDS

SURE_LOG_ODDS = 4.0  # For a placement to be believed.
_WEAK_STRENGTH = 0.65  # Of the usual score: how well the hardest real scenes fit their texts.
_MISFIT_LOG_ODDS = 6.0  # Against even so weak a fit, for texts to be refused. Lower: short clips raise false alarms.
_MOST_MISFIT_SHARE = 0.2  # Of the lines. Fewer are usually a song or a recap, and no fault of the files.
_HOUR = 3600
_LEAD_IN_SECONDS = 120  # A broadcast tape starts this long before its programme's full hour.


@dataclass(frozen=True)
class TextFit:
    verdict: str
    speech: list[Speech]  # On the video's clock, without the lines that do not fit.
    correction: str = ""  # What was done to the times; empty if nothing.
    misfit: str = ""  # What does not fit, and the likely cause; empty if all does.
    log_odds: float = 0.0
    placement: Placement | None = None


def fit_texts(features: EpisodeFeatures, speech: Sequence[Speech], *, search: bool = True) -> TextFit:
    """Without `search`, only times within seconds of the written ones are tried."""
    timed = [line for line in speech if -LONGEST_SECONDS < line.start <= line.end < LONGEST_SECONDS]
    speech = sorted(timed, key=lambda line: line.start)
    if not speech:
        return TextFit("too little to tell", [])
    duration = max(features.duration, features.end)
    timecode = _broadcast_timecode(speech, duration)
    signals, lines = Signals.of(features), Lines.of(speech).moved(1, -timecode)
    outlasts_video = np.median(lines.spans[:, 0]) > duration

    finder = Search(signals, lines, outlasts_video)
    placement = finder.nearby()
    if search and (outlasts_video or not placement.is_as_written or placement.log_odds < SURE_LOG_ODDS):
        placement = finder.anywhere(sound_of(features), placement)
    is_sure = placement.log_odds >= SURE_LOG_ODDS
    found = placement
    if not is_sure:
        score, variance = score_lines(signals, lines).totals()
        if outlasts_video or _WEAK_STRENGTH * (_WEAK_STRENGTH * variance / 2 - score) > _MISFIT_LOG_ODDS:
            return TextFit("fits nowhere", [], misfit=_likely_cause(lines, duration), log_odds=found.log_odds, placement=found)
        placement = finder.whole()

    spans = lines.moved(placement.rate, placement.offsets).spans
    is_inside = (spans[:, 1] > 0) & (spans[:, 0] < duration)
    kept = placement.fits & is_inside
    placed = [
        replace(line, start=max(start, 0), end=end)
        for line, (start, end), is_kept in zip(speech, spans.tolist(), kept, strict=True)
        if is_kept
    ]
    stretches, misfit_lines = _misfit_stretches(spans, placement.fits, duration)
    correction = _correction(speech, placement, kept, timecode)
    if misfit_lines > _MOST_MISFIT_SHARE * (misfit_lines + len(placed)):
        verdict = "fits in part"
    else:
        verdict = "corrected" if correction else "in time" if is_sure else "too little to tell"
    return TextFit(verdict, placed, correction, ", ".join(stretches), found.log_odds, found)


def _broadcast_timecode(speech: list[Speech], duration: float) -> int:
    """Broadcasters' subtitles count from 01:00:00 or 10:00:00. The seconds to take off; 0 for other subtitles."""
    hours = int(speech[0].start + _LEAD_IN_SECONDS) // _HOUR
    return max(hours, 0) * _HOUR if speech[-1].start > duration else 0


def _likely_cause(lines: Lines, duration: float) -> str:
    lengths = f"its lines run to {clock(lines.spans.max())} and the video lasts {clock(duration)}"
    if lines.spans.max() > 2 * duration:
        return f"{lengths}, so the video may be an excerpt too short to place, or of another episode"
    return f"it is probably for another episode or another cut ({lengths})"


def _misfit_stretches(spans: np.ndarray, fits: np.ndarray, duration: float) -> tuple[list[str], int]:
    """Where the video has lines that do not fit it, and how many. Lines that were cut from it leave no such room."""
    stretches, count = [], 0
    for first, stop in np.flatnonzero(np.diff(np.r_[True, fits, True])).reshape(-1, 2).tolist():
        start = max(spans[first - 1, 1] if first else 0, spans[first, 0], 0)
        end = min(spans[stop, 0] if stop < len(spans) else duration, spans[first:stop, 1].max(), duration)
        middles = spans[first:stop].mean(axis=1)
        if inside := int(((middles > start) & (middles < end)).sum()):
            stretches.append(f"{clock(start)} to {clock(end)}")
            count += inside
    return stretches, count


def _correction(speech: list[Speech], placement: Placement, kept: np.ndarray, timecode: int) -> str:
    offsets, starts = placement.offsets[kept], np.array([line.start for line in speech])[kept]
    breaks = np.flatnonzero(np.diff(offsets)) + 1
    moves = TimeCorrection(placement.rate, (*offsets[:1], *offsets[breaks]), tuple(starts[breaks]))
    changes = [f"the broadcast timecode {clock(timecode)} taken off"] * bool(timecode)
    return "; ".join(changes + ([moves.describe()] if moves else []))
