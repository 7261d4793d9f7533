"""The names that a show's dialogue says, who might own each, and the cues for and against."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from facetracks.naming.dialogue_forms import Titled, join_forms, spelling
from facetracks.naming.dialogue_turns import MentionModel
from facetracks.text.mentions import CALLS, Form, Kind, Mention, Mentions

REPEAT_LINES = 4  # A name said again within so many lines is heard by the same people, and adds little.
# Mentions are not independent: n of them count as n ** (1 - discount), within a few lines and over the show.
REPEAT_DISCOUNT, SHOW_DISCOUNT = 0.5, 0.25
STRONG_FIT = 3.0  # Log-odds above this have a weight of their own.
FITTED_LINES = (200, 5000)  # The lengths of show that the weights have seen.

_FAMILIES = {
    "own name": (Kind.OWN_NAME,),
    "presented": (Kind.PRESENTED,),
    "calls": CALLS,
    "third person": (Kind.THIRD_PERSON,),
    "unclear mentions": (Kind.UNCLEAR,),
}


@dataclass(frozen=True)
class Name:
    """One name, in all its forms."""

    written: str
    is_listed: bool
    is_guess: bool  # Found in text without capitals, where "..., honestly." looks like a call too.
    forms: list[Form]
    mentions: list[Mention]


@dataclass(frozen=True)
class Candidates:
    """One row for each name and each speaker who is heard near it."""

    names: list[Name]
    name: np.ndarray
    speaker: np.ndarray
    cues: dict[str, np.ndarray]  # Of the name being this speaker's, and not nobody's.
    first_name_cues: dict[str, np.ndarray]  # They count as well if the speaker has no other name.


@dataclass(frozen=True)
class _Said:
    """Groups of mentions as arrays."""

    group: np.ndarray
    line: np.ndarray
    kind: np.ndarray
    weight: np.ndarray

    @classmethod
    def of(cls, groups: Sequence[Sequence[Mention]]) -> "_Said":
        rows = [(number, mention.line, mention.kind) for number, group in enumerate(groups) for mention in group]
        group, line, kind = np.array(rows, dtype=int).reshape(-1, 3).T
        place = (2 * group + np.isin(kind, CALLS)) * (line.max(initial=0) + REPEAT_LINES + 1) + line
        ordered = np.sort(place)
        repeats = np.searchsorted(ordered, place + REPEAT_LINES, "right") - np.searchsorted(
            ordered, place - REPEAT_LINES
        )
        return cls(group, line, kind, repeats**-REPEAT_DISCOUNT)


def find_candidates(mentions: Mentions, model: MentionModel) -> Candidates | None:
    """None if no name is said near any speaker."""
    lines = model.turns.spoken.sum(axis=0)
    share = lines / lines.sum()
    names = _names(mentions, model, share)
    said = _Said.of([name.mentions for name in names])
    name, speaker = pairs = model.candidates(said.group, said.line)
    if not len(name):
        return None

    cues = {"constant": np.ones(len(name)), "share of the lines": np.log(share[speaker])}
    counts = {}
    for family, kinds in _FAMILIES.items():
        weight = said.weight * np.isin(said.kind, kinds)
        evidence = model.evidence(said.group, said.line, said.kind, weight, pairs)
        counts[family] = np.bincount(said.group, weight)[name]
        cues[f"{family}: how many"] = np.log1p(counts[family])
        cues[f"{family}: fit to the turns"] = evidence / (1 + counts[family]) ** SHOW_DISCOUNT
    cues |= {
        "third person: misfit": np.minimum(cues["third person: fit to the turns"], 0),
        "calls: fit beyond doubt": np.maximum(cues["calls: fit to the turns"] - STRONG_FIT, 0),
        "calls: root of how many": np.sqrt(counts["calls"]),
        "calls: how many, by share of the lines": cues["calls: how many"] * cues["share of the lines"],
        "length of the show": np.full(len(name), np.log(np.clip(lines.sum(), *FITTED_LINES) / FITTED_LINES[0])),
    }

    traits = [_traits(entry, mentions, model.turns.line_speaker) for entry in names]
    cues |= {trait: np.array([row[trait] for row in traits])[name] for trait in traits[0]}
    first = {"first name": np.ones(len(lines)), "first name: lines spoken": np.log(lines)}
    return Candidates(names, name, speaker, cues, first)


def _names(mentions: Mentions, model: MentionModel, share: np.ndarray) -> list[Name]:
    by_form = defaultdict(list)
    for mention in mentions.found:
        by_form[Titled(mention.title, mention.form)].append(mention)
    names = []
    commonest_first = dict(sorted(by_form.items(), key=lambda item: -len(item[1])))
    for group in join_forms(_evidence_by_speaker(commonest_first, model), mentions.listed, share):
        said = [mention for key in group for mention in by_form[key]]
        forms: dict[Form, Counter[str]] = defaultdict(Counter)
        for mention in said:
            forms[mention.form][mention.written] += 1
        listed = next((mentions.listed[form] for form in forms if form in mentions.listed), "")
        if listed or 2 * sum(mention.like_a_thing or mention.like_a_place for mention in said) <= len(said):
            is_guess = not listed and any(mentions.guessed.intersection(form) for form in forms)
            names.append(Name(listed or spelling(forms), bool(listed), is_guess, list(forms), said))
    return names


def _evidence_by_speaker(groups: dict[Titled, list[Mention]], model: MentionModel) -> dict[Titled, dict[int, float]]:
    said = _Said.of(list(groups.values()))
    group, speaker = pairs = model.candidates(said.group, said.line)
    found: list[dict[int, float]] = [{} for _ in groups]
    if len(group):
        evidence = model.evidence(said.group, said.line, said.kind, said.weight, pairs)
        evidence /= (1 + np.bincount(said.group, said.weight)[group]) ** SHOW_DISCOUNT
        for number, who, value in zip(group.tolist(), speaker.tolist(), evidence.tolist(), strict=True):
            found[number][who] = value
    return dict(zip(groups, found, strict=True))


def _traits(name: Name, mentions: Mentions, speaker: np.ndarray) -> dict[str, float]:
    """What tells a person's name from other words with a capital."""
    said, unlisted = name.mentions, not name.is_listed
    return {
        "people who call it": np.log1p(len({speaker[m.line] for m in said if m.kind in CALLS} - {-1})),
        "in the cast list": name.is_listed,
        "with a title": any(mention.title for mention in said),
        "used like a thing or place": unlisted * sum(m.like_a_thing or m.like_a_place for m in said) / len(said),
        "a common word": unlisted * min(mentions.lower_case_share.get("".join(form), 0) for form in name.forms),
        "never one word": unlisted and all(len(form) > 1 for form in name.forms),
    }
