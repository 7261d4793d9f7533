"""Fit the weights that name speakers from dialogue, and report them on shows that the fit did not see.

Usage: python pipelines/fit_dialogue_names.py DATA [--write]

DATA/dialogue has a folder for each show, with e*.csv (start,end,speaker,text) and truth.csv (speaker,names).
DATA/text has a folder for each further episode, named SHOW-sNNeNN, or film, with a transcript.
"""

import argparse
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from dialogue_sets import (
    Season,
    as_bare_words,
    read_diarised,
    read_transcribed,
    with_a_lead_unheard,
    with_gaps,
    with_leads_confused,
)
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from facetracks.core.arrays import best_in_group
from facetracks.naming import dialogue_weights
from facetracks.naming.dialogue import (
    MIN_CONFIDENCE,
    Show,
    Weights,
    calibration_terms,
    decide,
    joint_log_odds,
    read_show,
)
from facetracks.naming.dialogue_cues import Candidates, find_candidates
from facetracks.naming.dialogue_turns import ROLES, MentionModel
from facetracks.text import CastList
from facetracks.text.mentions import Kind
from facetracks.text.names import name_key
from facetracks.text.words import plain_words

ROLE_DECAY = 3.0  # Higher trusts the rarer kinds of mention less.
CUE_DECAY = 0.3
LISTED_DECAY = 10.0  # Higher keeps the weights with a cast list closer to those without.
ONLY_HELP = ("share of the lines", "first name: lines spoken")
MAIN_CAST_LINES = 30
BANDS = (0.3, 0.5, 0.7, MIN_CONFIDENCE, 0.97)
AS_IT_IS, GAPS, BARE = "as it is", "lines without a speaker", "cast list, bare words"
CONFUSED = "leads confused"
HEADER = '"""The weights that name speakers from dialogue. Written by pipelines/fit_dialogue_names.py."""\n'


@dataclass(frozen=True)
class Example:
    season: Season
    variant: str
    size: str
    show: Show

    @property
    def has_cast_list(self) -> bool:
        return bool(self.show.cast_list.names)

    def is_right(self, speaker: str, name: str) -> bool:
        return not self.season.truth[speaker].isdisjoint([*plain_words(name), name_key(name)])


def examples_of(season: Season) -> list[Example]:
    """The season whole and in parts, as it is and with less."""
    variants = {
        AS_IT_IS: (season, CastList()),
        GAPS: (with_gaps(season), CastList()),
        "main cast listed": (season, season.cast_list(MAIN_CAST_LINES)),
        BARE: (as_bare_words(season), season.cast_list()),
    }
    if season.has_all_names:
        for variant, changed in {"a lead unheard": with_a_lead_unheard, CONFUSED: with_leads_confused}.items():
            variants[variant] = (changed(season), CastList())
            variants[f"{variant}, listed"] = (changed(season), season.cast_list(MAIN_CAST_LINES))
    examples = []
    for variant, (whole, cast_list) in variants.items():
        # One episode is too short to tell confused speakers from true ones.
        singly = whole.singly() if len(whole.episodes) > 1 and not variant.startswith(CONFUSED) else []
        for size, parts in {"season": [whole], "episode": singly}.items():
            for part in parts:
                show = read_show(part.episodes, cast_list, {})
                assert show
                examples.append(Example(part, variant, size, show))
    return examples


def fit_roles(examples: list[Example]) -> np.ndarray:
    """For each kind of mention, the weights under which the mentions of the speakers' true names are likeliest."""
    seasons = {variant: [e for e in examples if (e.size, e.variant) == ("season", variant)] for variant in (GAPS, BARE)}
    return np.array([_fit_kind(seasons[BARE if kind == Kind.UNCLEAR else GAPS], kind) for kind in Kind])


def _fit_kind(examples: list[Example], kind: Kind) -> np.ndarray:
    counted = [_count_mentions(example, kind) for example in examples]

    def loss_and_gradient(weights: np.ndarray) -> tuple[float, np.ndarray]:
        loss, gradient = ROLE_DECAY * weights @ weights / 2, ROLE_DECAY * weights
        for example, (total, in_cell, at_row) in zip(examples, counted, strict=True):
            turns = example.show.turns
            everywhere, by_cell, by_row = turns.log_ratios(weights)
            loss -= total * everywhere + in_cell @ by_cell + at_row @ by_row
            odds = np.exp(by_row)
            in_episode = turns.cell_lines() + np.bincount(turns.cell, odds - 1, len(in_cell))
            gradient[:-1] -= (at_row - (in_cell / in_episode)[turns.cell] * odds) @ turns.roles
            gradient[-1] -= total * expit(-weights[-1]) - in_cell @ expit(np.log(turns.cell_lift()) - weights[-1])
        return loss, gradient

    return minimize(loss_and_gradient, np.zeros(len(ROLES) + 1), jac=True, method="L-BFGS-B", tol=1e-5).x.round(2)


def _count_mentions(example: Example, kind: Kind) -> tuple[int, np.ndarray, np.ndarray]:
    """How often a speaker's true name is said in this way: in all, in each cell and at each row."""
    turns = example.show.turns
    owners = defaultdict(list)
    for number, speaker in enumerate(turns.speakers):
        for word in example.season.truth.get(speaker, ()):
            owners[word].append(number)
    said = [(m.line, owners[m.form[0]]) for m in example.show.mentions.found if m.kind == kind]
    line, owner = np.array([(line, who[0]) for line, who in said if len(who) == 1], dtype=int).reshape(-1, 2).T
    mention, row = turns.rows(line)
    at_row = np.bincount(row[turns.speaker[row] == owner[mention]], minlength=len(turns.speaker))
    by_episode = csr_array((np.ones(len(line)), (turns.episode[line], owner)), turns.spoken.shape)
    return len(line), by_episode.toarray()[turns.spoken.nonzero()], at_row


def label(example: Example, candidates: Candidates) -> np.ndarray:
    """Whether each candidate is right. A name that relatives share goes to the one whose calls fit it best."""
    speakers = example.show.turns.speakers
    words = [{word for form in name.forms for word in (*form, "".join(form))} for name in candidates.names]
    pairs = zip(candidates.name.tolist(), candidates.speaker.tolist(), strict=True)
    shared = np.array([len(words[name] & example.season.truth.get(speakers[who], frozenset())) for name, who in pairs])
    best = best_in_group(1000 * shared + candidates.cues["calls: fit to the turns"], candidates.name)
    return np.isin(np.arange(len(shared)), best) & (shared > 0)


def fit_cues(labelled: list[tuple[Candidates, np.ndarray]], near: Mapping[str, float]) -> dict[str, float]:
    """By pseudo-likelihood: each name chooses a speaker or nobody, while the other names have their true owners.

    The weights are kept close to those in `near`, where it has any.
    """
    blocks, groups, first_group = [], [], 0
    for candidates, is_true in labelled:
        is_first = np.bincount(candidates.speaker, is_true)[candidates.speaker] == is_true
        cues = candidates.cues | {c: v[candidates.speaker] * is_first for c, v in candidates.first_name_cues.items()}
        blocks.append(np.stack(list(cues.values()), axis=1))
        groups.append(candidates.name + first_group)
        first_group += len(candidates.names)
    matrix, group, right = np.concatenate(blocks), np.concatenate(groups), np.concatenate([t for _, t in labelled])

    centre = np.array([near.get(cue, 0) for cue in cues])
    decay = np.where(centre == 0, CUE_DECAY, LISTED_DECAY)

    def loss_and_gradient(weights: np.ndarray) -> tuple[float, np.ndarray]:
        score = matrix @ weights
        odds = np.exp(np.minimum(score, 300))
        total = 1 + np.bincount(group, odds)
        loss = np.log(total).sum() - np.minimum(score, 300) @ right + decay @ (weights - centre) ** 2 / 2
        return loss, (odds / total[group] - right) @ matrix + decay * (weights - centre)

    # With few shows, a cue that can only help may still get a negative weight by chance.
    bounds = [(0 if cue in ONLY_HELP or cue.endswith("fit to the turns") else None, None) for cue in cues]
    found = minimize(loss_and_gradient, np.zeros(len(cues)), jac=True, method="L-BFGS-B", bounds=bounds, tol=1e-7)
    return dict(zip(cues, found.x.round(2).tolist(), strict=True))


def fit_calibration(labelled: list[tuple[Candidates, np.ndarray]], cues: dict[str, float]) -> tuple[float, ...]:
    """On each speaker's likeliest name, since that is the one that is shown."""
    terms, right = [], []
    for candidates, is_true in labelled:
        none_taken, none_named = np.zeros(len(candidates.names), bool), np.zeros(candidates.speaker.max() + 1, bool)
        log_odds = joint_log_odds(candidates, cues, none_taken, none_named)
        best = best_in_group(log_odds, candidates.speaker)
        terms.append(calibration_terms(candidates, log_odds)[best])
        right.append(is_true[best])
    found = LogisticRegression(fit_intercept=False).fit(np.concatenate(terms), np.concatenate(right))
    return tuple(found.coef_[0].round(2).tolist())


def fit(examples: list[Example]) -> list[Weights]:
    """The weights without a cast list, and with one."""
    roles, fits = fit_roles(examples), []
    cues: dict[str, float] = {}
    for with_cast_list in (False, True):
        alike = [e for e in examples if e.season.has_all_names and e.has_cast_list == with_cast_list]
        found = [(e, find_candidates(e.show.mentions, MentionModel.of(e.show.turns, roles))) for e in alike]
        labelled = [(candidates, label(example, candidates)) for example, candidates in found if candidates]
        cues = fit_cues(labelled, cues)
        fits.append(Weights(roles, cues, fit_calibration(labelled, cues)))
    return fits


def judge(example: Example, weights: Weights) -> np.ndarray:
    """For each scored speaker's best name: its confidence, whether it is accepted and right, and the share of lines."""
    lines = example.season.lines_spoken()
    names = decide(example.show, weights, MIN_CONFIDENCE)
    rows = [
        (name.confidence, name.accepted, example.is_right(speaker, name.name), lines[speaker] / lines.total())
        for speaker, name in names.items()
        if speaker in lines
    ]
    return np.array(rows).reshape(-1, 4)


def report(examples: list[Example]) -> None:
    shows = dict.fromkeys(example.season.show for example in examples)
    fits = {held: fit([e for e in examples if e.season.show != held]) for held in shows}
    scores, all_names = defaultdict(list), []
    for example in examples:
        _, accepted, right, share = (judged := judge(example, fits[example.season.show][example.has_cast_list])).T
        source = "dialogue" if example.season.has_all_names else "text"
        scores[example.variant, example.size, source, example.season.show].append(
            (100 * share @ (accepted * right), 100 * share @ (accepted * (1 - right)))
        )
        if example.variant == AS_IT_IS:
            all_names.append(judged)
    print("Leaving one show out: right / wrong, in per cent of lines")
    for (variant, size, source, show), values in sorted(scores.items()):
        print("{:26}{:9}{:30}{:5.1f} / {:.1f}".format(variant, size, f"{source}/{show}", *np.mean(values, axis=0)))
    confidence, _, right, _ = np.concatenate(all_names).T
    bands = [np.digitize(confidence, BANDS) == band for band in range(len(BANDS) + 1)]
    print("confidence: share right  ", "   ".join(f"{confidence[b].mean():.2f}: {right[b].mean():.2f}" for b in bands))


def write(plain: Weights, listed: Weights) -> None:
    columns = "".join(f"#   {role}\n" for role in (*ROLES, "log-odds that a mention falls in any episode"))
    roles = "".join(f'    "{kind.name}": {tuple(plain.roles[kind].tolist())},\n' for kind in Kind)
    cues = "".join(f'    "{cue}": {(weight, listed.cues[cue])},\n' for cue, weight in plain.cues.items())
    source = (
        f"{HEADER}\n# For each kind of mention:\n{columns}ROLES = {{\n{roles}}}\n"
        f"# Without a cast list, and with one.\nCUES = {{\n{cues}}}\n"
        f"CALIBRATION = {(plain.calibration, listed.calibration)}\n"
    )
    Path(dialogue_weights.__file__).write_text(source, encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--write", action="store_true", help="replace the package's weights by a fit to all shows")
    arguments = parser.parse_args()
    folders = sorted(path.parent for path in arguments.data.glob("dialogue/*/truth.csv"))
    seasons = [*map(read_diarised, folders), *read_transcribed(arguments.data / "text")]
    examples = [example for season in seasons for example in examples_of(season)]
    report(examples)
    if arguments.write:
        write(*fit(examples))


if __name__ == "__main__":
    main()
