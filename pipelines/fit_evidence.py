"""Fit the weights of reliability, must-links and context, and report them on shows that the fit did not see.

Usage: python pipelines/fit_evidence.py DATA RUNS [--write]

RUNS holds finished runs of DATA/drama, DATA/sitcom and DATA/scenes. Context is fitted on DATA/kit and the scenes
alone: in joined clips, who speaks nearby says far more than it does in an episode.
"""

import argparse
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import numpy as np
from fitting import KnownShow, known_shows
from scipy.optimize import minimize
from sklearn.linear_model import LogisticRegression, Ridge

from facetracks.core.arrays import unit
from facetracks.core.nouns import UNKNOWN, Speech
from facetracks.evidence import weights as weights_module
from facetracks.evidence.context import nearest_lines, stranger_cues
from facetracks.evidence.cues import Cues
from facetracks.evidence.gather import NO_SPLITS
from facetracks.evidence.links import cannot_links, link_cues
from facetracks.evidence.space import FaceSpace, trait_cues
from facetracks.files.boxes import read_boxes
from facetracks.files.tables import read_table
from facetracks.text import read_speech

FEWEST_TRACKS = 4  # Of a person, to have a mean face.
Fold = TypeVar("Fold")


@dataclass(frozen=True)
class Cases:
    show: str
    cues: Cues
    target: np.ndarray

    @property
    def matrix(self) -> np.ndarray:
        return np.column_stack(list(self.cues.values()))


@dataclass(frozen=True)
class Context:
    """The tracks of one episode, and a row for each track and speaker within its reach."""

    show: str
    stranger: Cases  # The target is the share of the episode's tracks that show this track's person; 0 for a stranger.
    nearby: Cases  # The target says whether the track shows that speaker.
    track: np.ndarray
    is_known: np.ndarray


def _space(known: KnownShow, rows: slice) -> FaceSpace:
    evidence = known.show.evidence
    return FaceSpace.fit(
        evidence.faces.vectors[rows], evidence.faces.traits[rows], evidence.kind, np.zeros((0, 2), int)
    )


def reliability_cases(known: KnownShow) -> Cases:
    """The cosine of each track of the cast to the mean of its person's other tracks."""
    vectors, traits = _space(known, slice(None)).vectors, known.show.evidence.faces.traits
    same = (known.truth[:, None] == known.truth) & ~np.eye(len(vectors), dtype=bool)
    rows = known.is_known & (known.truth != UNKNOWN) & (same.sum(axis=1) >= FEWEST_TRACKS - 1)
    means = unit(same[rows] @ (vectors * np.exp(2 * traits[:, :1])))
    return Cases(known.show.name, trait_cues(traits[rows]), np.vecdot(means, vectors[rows]))


def link_cases(known: KnownShow) -> Cases:
    """From the first episode. Two strangers are left out, since the truth does not say whether they are one."""
    features = known.show.episodes[0].features()
    apart = cannot_links(features, NO_SPLITS).pairs
    pairs, cues = link_cues(features, _space(known, slice(features.track_count)), apart)
    first, second = known.truth[pairs].T
    kept = known.is_known[pairs].all(axis=1) & ((first != UNKNOWN) | (second != UNKNOWN))
    return Cases(known.show.name, {name: values[kept] for name, values in cues.items()}, (first == second)[kept])


def context_cases(
    show: str, spans: np.ndarray, heights: np.ndarray, speech: list[Speech], truth: np.ndarray
) -> Context:
    lines = [line for line in speech if line.kind == "character"]
    names, speakers = np.unique([line.speaker for line in lines], return_inverse=True)
    track, line, cues = nearest_lines(spans[0], spans[1], lines, speakers)
    together = np.argwhere(
        np.triu(np.minimum.outer(spans[1], spans[1]) - np.maximum.outer(spans[0], spans[0]) > 0.15, 1)
    )
    in_cast = np.isin(truth, names)
    share = (truth[:, None] == truth[in_cast]).mean(axis=1)
    stranger = Cases(show, stranger_cues(heights, together), share)
    nearby = Cases(show, cues, names[speakers[line]] == truth[track])
    return Context(show, stranger, nearby, track, in_cast | (truth == UNKNOWN))


def kit_context(folder: Path) -> Context:
    boxes, table = read_boxes(folder / "tracks.csv"), read_table(folder / "truth.csv", ("track", "name"))
    names = dict(zip(table.text("track"), table.text("name"), strict=True))
    own = [boxes.track == track for track in range(len(boxes.ids))]
    spans = np.array([(boxes.time[rows].min(), boxes.time[rows].max()) for rows in own]).T
    heights, truth = np.array([boxes.box[rows, 3].mean() for rows in own]), np.array([names[id] for id in boxes.ids])
    return context_cases(folder.name.split("_")[0], spans, heights, read_speech(folder / "speech.csv"), truth)


def scene_context(known: KnownShow) -> Context:
    tracks, speech = known.show.evidence.tracks, known.show.episodes[0].speech
    return context_cases("scenes", np.array([tracks.start, tracks.end]), tracks.box[:, 3], speech, known.truth)


def fit_reliability(cases: Sequence[Cases]) -> np.ndarray:
    model = Ridge(0.1).fit(
        np.vstack([case.matrix[:, 1:] for case in cases]), np.hstack([case.target for case in cases])
    )
    return np.append(model.intercept_, model.coef_)


def fit_links(cases: Sequence[Cases]) -> np.ndarray:
    model = LogisticRegression(C=3, fit_intercept=False, max_iter=1000)
    return model.fit(np.vstack([case.matrix for case in cases]), np.hstack([case.target for case in cases])).coef_[0]


def link_losses(weights: np.ndarray, case: Cases) -> np.ndarray:
    return np.logaddexp(0, np.where(case.target, -1, 1) * (case.matrix @ weights))


def context_losses(weights: np.ndarray, case: Context) -> np.ndarray:
    """The first weights are the logs of the nearby cues', and the rest are a stranger's."""
    split, count = len(case.nearby.cues), len(case.is_known)
    odds = case.nearby.matrix @ np.exp(weights[:split])
    total, right = (np.bincount(case.track, odds * kept, count) for kept in (1, case.nearby.target))
    stranger, share = np.exp(case.stranger.matrix @ weights[split:]), case.stranger.target
    return -np.log(np.where(share > 0, (share + right) / (1 + total), stranger) / (1 + stranger))[case.is_known]


def fit_context(cases: Sequence[Context]) -> np.ndarray:
    def loss(weights: np.ndarray) -> float:
        return float(sum(context_losses(weights, case).sum() for case in cases) + weights @ weights / 2)

    return minimize(loss, np.zeros(len(cases[0].nearby.cues) + len(cases[0].stranger.cues))).x


def cross_validated(
    title: str,
    cases: Sequence[Fold],
    fit: Callable[[Sequence[Fold]], np.ndarray],
    losses: Callable[[np.ndarray, Fold], np.ndarray],
) -> np.ndarray:
    """Prints the mean loss, fitted to all shows and with each left out. Returns the fit to all."""
    shows, weights = [vars(case)["show"] for case in cases], fit(cases)
    fits = {held: fit([case for case, show in zip(cases, shows, strict=True) if show != held]) for held in set(shows)}
    seen = np.hstack([losses(weights, case) for case in cases])
    unseen = np.hstack([losses(fits[show], case) for case, show in zip(cases, shows, strict=True)])
    print(f"{title}, {len(seen):,} cases: {seen.mean():.3f}, and {unseen.mean():.3f} leaving one show out")
    return weights


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("runs", type=Path)
    parser.add_argument("--write", action="store_true", help="replace the package's weights; links need a second pass")
    options = parser.parse_args()
    shows = known_shows(options.data, options.runs)
    faces, links = list(map(reliability_cases, shows)), list(map(link_cases, shows))
    contexts = [kit_context(folder) for folder in sorted((options.data / "kit").iterdir())]
    contexts += [scene_context(known) for known in shows if known.fold == "scenes" and len(known.show.evidence.names)]

    reliability = cross_validated(
        "Reliability's error", faces, fit_reliability, lambda w, c: abs(c.matrix @ w - c.target)
    )
    link = cross_validated("Links' log loss", links, fit_links, link_losses)
    same = np.hstack([case.target for case in links]).mean()
    link[0] -= np.log(same / (1 - same))  # A link says how much likelier than usual it is that two are one.
    context, split = (
        cross_validated("Context's log loss", contexts, fit_context, context_losses),
        len(contexts[0].nearby.cues),
    )
    usual = np.vstack([case.matrix for case in faces]).mean(axis=0)
    tables = {
        "RELIABILITY": zip(faces[0].cues, reliability, strict=True),
        "USUAL_TRAITS": list(zip(faces[0].cues, usual, strict=True))[1:],
        "LINKS": zip(links[0].cues, link, strict=True),
        "NEARBY": zip(contexts[0].nearby.cues, np.exp(context[:split]), strict=True),
        "STRANGER": zip(contexts[0].stranger.cues, context[split:], strict=True),
    }
    text = '"""The weight of each cue. Written by pipelines/fit_evidence.py."""\n\n'
    for table, entries in tables.items():
        text += f"{table} = {{\n" + "".join(f'    "{name}": {round(float(x), 3)},\n' for name, x in entries) + "}\n"
    print(text)
    if options.write:
        Path(weights_module.__file__).write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
