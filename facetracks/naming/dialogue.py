"""Name anonymous speakers from what they call each other. See docs/dialogue-names.md."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from facetracks.core.nouns import Speech
from facetracks.naming import dialogue_weights
from facetracks.naming.dialogue_cues import Candidates, Name, find_candidates
from facetracks.naming.dialogue_turns import MentionModel, Turns, read_turns
from facetracks.text.cast_list import CastList
from facetracks.text.mentions import Kind, Mentions, find_mentions
from facetracks.text.names import name_key

MIN_CONFIDENCE = 0.9  # Lower names more speakers, and more of them wrongly.
MIN_SUGGESTION = 0.1
ROUNDS = 30


@dataclass(frozen=True)
class SpeakerName:
    name: str
    confidence: float  # The probability that the name is this speaker's.
    accepted: bool  # Otherwise it is only a suggestion.
    lines: tuple[tuple[str, int], ...]  # The episode and index of the lines that support it, the strongest first.


@dataclass(frozen=True)
class Weights:
    roles: np.ndarray  # One row for each kind of mention, as `Turns.log_ratios` takes it.
    cues: Mapping[str, float]
    calibration: tuple[float, ...]  # For `calibration_terms`.


def fitted_weights(with_cast_list: bool) -> Weights:
    """A cast list changes what the cues mean: a name in it is surely somebody's."""
    return Weights(
        np.array([dialogue_weights.ROLES[kind.name] for kind in Kind]),
        {cue: weights[with_cast_list] for cue, weights in dialogue_weights.CUES.items()},
        dialogue_weights.CALIBRATION[with_cast_list],
    )


@dataclass(frozen=True)
class Show:
    """All that the model reads from the lines."""

    places: list[tuple[str, int]]  # Each line's episode and index, as they were given.
    turns: Turns
    mentions: Mentions
    cast_list: CastList
    known: Mapping[str, str]


def name_speakers(
    episodes: Mapping[str, Sequence[Speech]],
    cast_list: CastList | None = None,
    known: Mapping[str, str] | None = None,
    *,
    min_confidence: float = MIN_CONFIDENCE,
) -> dict[str, SpeakerName]:
    """The best name for each speaker that the dialogue of one show says something about.

    A line's `speaker` is any id that means the same in all episodes, or empty. `known` gives the names of speakers who
    have one: they get no entry, and nobody else gets their names. If `cast_list` has names, others are only suggested.
    """
    show = read_show(episodes, cast_list or CastList(), known or {})
    return decide(show, fitted_weights(bool(show.cast_list.names)), min_confidence) if show else {}


def read_show(episodes: Mapping[str, Sequence[Speech]], cast_list: CastList, known: Mapping[str, str]) -> Show | None:
    """None if no line has a speaker."""
    if not any(line.speaker for lines in episodes.values() for line in lines):
        return None
    orders = {name: np.argsort([line.start for line in episodes[name]], kind="stable").tolist() for name in episodes}
    ordered = [[episodes[name][index] for index in order] for name, order in orders.items() if order]
    listed = {name_key(name): name for name in known.values()} | cast_list.names
    mentions = find_mentions(([line.text for line in lines] for lines in ordered), listed)
    places = [(name, index) for name, order in orders.items() for index in order]
    return Show(places, read_turns(ordered), mentions, cast_list, known)


def decide(show: Show, weights: Weights, min_confidence: float) -> dict[str, SpeakerName]:
    model = MentionModel.of(show.turns, weights.roles)
    candidates = find_candidates(show.mentions, model)
    if candidates is None:
        return {}
    names, speakers = candidates.names, show.turns.speakers
    taken = {name_key(show.cast_list.resolve(name) or name) for name in show.known.values()}
    is_taken = np.array([name_key(name.written) in taken for name in names])
    has_name = np.array([speaker in show.known for speaker in speakers])
    log_odds = joint_log_odds(candidates, weights.cues, is_taken, has_name)
    confidence = expit(calibration_terms(candidates, log_odds) @ weights.calibration)

    def rank(row: int) -> tuple[bool, int, float]:
        """Of several sure names, the one that is said most is the real one."""
        name = names[candidates.name[row]]
        is_trusted = name.is_listed or not (name.is_guess or show.cast_list.names)
        accepted = is_trusted and bool(confidence[row] >= min_confidence)
        return accepted, accepted * len(name.mentions), confidence[row]

    rows = np.flatnonzero(confidence >= min(MIN_SUGGESTION, min_confidence)).tolist()
    # Relatives may be told apart by their titles only, and two speakers must not get one name.
    main_bearers = {name.written: n for n, name in sorted(enumerate(names), key=lambda item: len(item[1].mentions))}
    usable = {n for n in main_bearers.values() if not is_taken[n] and not _is_ignored(names[n], show.cast_list)}
    allowed = [row for row in rows if candidates.name[row] in usable]
    best = {int(candidates.speaker[row]): row for row in sorted(allowed, key=rank)}
    found = {}
    for speaker, row in sorted(best.items()):
        if not has_name[speaker]:
            name = names[candidates.name[row]]
            lines = tuple(show.places[line] for line in _supporting_lines(name, speaker, model))
            found[speakers[speaker]] = SpeakerName(name.written, float(confidence[row]), rank(row)[0], lines)
    return found


def joint_log_odds(
    candidates: Candidates, weights: Mapping[str, float], is_taken: np.ndarray, has_name: np.ndarray
) -> np.ndarray:
    """The log-odds of each candidate when all names are decided together, by belief propagation.

    A name has one owner at most. A speaker may have several names, but only the first earns the first name's bonus, so
    a speaker who is surely Ada leaves the other names to the others.
    """
    name, speaker = candidates.name, candidates.speaker
    score = np.sum([weights[cue] * values for cue, values in candidates.cues.items()], axis=0)
    bonus = np.sum([weights[cue] * values for cue, values in candidates.first_name_cues.items()], axis=0)[speaker]
    bonus = np.where(has_name[speaker], 0, bonus)
    from_speaker = bonus / 2
    for _ in range(ROUNDS):
        from_name = _log_odds_within(score + from_speaker, name) - from_speaker
        surprise = np.logaddexp(0, from_name) * ~is_taken[name]
        has_no_other = np.exp(np.minimum(surprise - np.bincount(speaker, surprise)[speaker], 0))
        from_speaker = (from_speaker - np.log1p(has_no_other * np.expm1(-bonus))) / 2  # Damped, or it may swing.
    return _log_odds_within(score + from_speaker, name)


def calibration_terms(candidates: Candidates, log_odds: np.ndarray) -> np.ndarray:
    """Belief propagation is only approximate, so the confidence is a fitted logistic function of these."""
    return np.stack([log_odds, candidates.cues["share of the lines"], np.ones_like(log_odds)], axis=1)


def _log_odds_within(score: np.ndarray, name: np.ndarray) -> np.ndarray:
    """The log-odds of a softmax over each name's rows and nobody, who scores 0."""
    highest = np.zeros(name[-1] + 1)
    np.maximum.at(highest, name, score)
    odds = np.exp(score - highest[name])
    return logit(np.clip(odds / (np.bincount(name, odds) + np.exp(-highest))[name], 1e-12, 1 - 1e-12))


def _is_ignored(name: Name, cast_list: CastList) -> bool:
    return any(cast_list.resolve(form) is None for form in (name.written, *map("".join, name.forms)))


def _supporting_lines(name: Name, speaker: int, model: MentionModel) -> list[int]:
    line, kind = np.array([(mention.line, mention.kind) for mention in name.mentions]).T
    support = model.support(line, kind, speaker)
    return list(dict.fromkeys(line[np.argsort(-support, kind="stable")[: (support > 0).sum()]].tolist()))
