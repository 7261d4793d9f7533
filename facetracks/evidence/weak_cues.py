"""What a track's own boxes and lips say for or against each of its candidates.

Every cue is a ratio within the episode, so none depends on the picture's size or on the unit of lip motion.
"""

import numpy as np

from facetracks.evidence.weak_candidates import SHRINK_SECONDS, Candidates
from facetracks.evidence.weak_timeline import TICK_SECONDS

Cues = dict[str, np.ndarray]  # By name, a value for each candidate.

SYLLABLE_SECONDS = 0.24
STILL_ACTIVITY = -0.35  # Half of the usual motion. Higher: more listeners are ruled out, and some who mumble.


def activity(motion: np.ndarray) -> np.ndarray:
    """From -1 at rest to 1 far above the episode's usual motion; NaN where not measured."""
    motion = np.where(np.isfinite(motion), np.abs(motion).clip(max=1e30), np.nan)
    known = motion[~np.isnan(motion)]
    if not known.size:
        return motion
    # Between the mean, which a few jerks would set, and the median, which is 0 if most faces are at rest.
    neutral = np.sqrt(np.minimum(known, np.quantile(known, 0.99) or np.inf)).mean() ** 2 or 1.0
    return (motion - neutral) / (motion + neutral)


def framing_cues(candidates: Candidates, box: np.ndarray) -> Cues:
    """Editors show who is speaking: large, central, with few others, and for the whole line."""
    samples = candidates.samples
    box = box[samples.row]
    size = np.maximum(np.sqrt(np.abs(box[:, 2] * box[:, 3])), 1e-9)
    centre = box[:, :2] + box[:, 2:] / 2
    aside = np.abs(centre[:, 0] - np.median(centre[:, 0]))
    before, after = samples.around(SYLLABLE_SECONDS / 2)
    meetings = candidates.met_candidate * len(candidates.line_seconds) + candidates.met_line
    _, meeting, ticks = np.unique(meetings, return_inverse=True, return_counts=True)
    line_share = np.minimum(ticks[meeting] * TICK_SECONDS / candidates.line_seconds[candidates.met_line], 1)
    by_sample = {
        "faces on screen": np.log(np.bincount(samples.frame))[samples.frame],
        "size": np.log(size / np.median(size)).clip(-1.5, 1.5),
        "size against the others": size / (size + samples.best_other(size, 0)),
        "distance from the middle": (aside / (aside.mean() + size / 4)).clip(0, 3),
        "head motion": _head_activity(np.linalg.norm(centre[after] - centre[before], axis=1) / size),
    }
    return {
        "constant": np.ones(len(candidates)),
        "time heard": np.log1p(candidates.seconds / SHRINK_SECONDS),
        "share of the line seen": candidates.mean(candidates.over_meetings(line_share)),
        **{name: candidates.mean(candidates.over_lines(values)) for name, values in by_sample.items()},
    }


def _head_activity(motion: np.ndarray) -> np.ndarray:
    return activity(motion) if motion.any() else motion  # If no box ever moves, the cue is 0 for all.


def lip_cues(candidates: Candidates, lips: np.ndarray) -> Cues:
    """`lips` is each sample's `activity`. All these cues are 0 where it is not known."""
    samples = candidates.samples
    is_known, lips = ~np.isnan(lips), np.nan_to_num(lips)
    smooth = samples.smoothed(lips, SYLLABLE_SECONDS)
    seconds, integral = candidates.over_lines(is_known), candidates.over_lines(lips)
    other_seconds = np.maximum(candidates.over_track(is_known) - seconds, 0)
    during = integral / (seconds + SHRINK_SECONDS)
    otherwise = (candidates.over_track(lips) - integral) / (other_seconds + SHRINK_SECONDS)
    balance = np.sqrt(seconds * other_seconds / (seconds + other_seconds + SHRINK_SECONDS))
    lively = candidates.over_lines(np.maximum(smooth, 0))
    return {
        "lips measured": candidates.mean(seconds),
        "lips against the rest of the track": (during - otherwise) * balance,
        "lips at their liveliest": np.log1p(lively / 0.1),
        "lips of the others": candidates.mean(candidates.over_lines(samples.best_other(smooth, 0))),
    }


def stillness(candidates: Candidates, lips: np.ndarray) -> np.ndarray:
    """Near 1 where the mouth is seen at rest through all of the candidate's lines, and near 0 if it stirs at all."""
    is_still = candidates.samples.smoothed(np.nan_to_num(lips), SYLLABLE_SECONDS) < STILL_ACTIVITY
    seconds = candidates.over_lines(is_still)
    return (seconds / np.maximum(candidates.seconds, TICK_SECONDS)) ** 4 * candidates.mean(seconds)
