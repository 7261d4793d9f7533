"""Fit the weights that find scenes, and report how they agree with the headings of transcripts that they did not see.

Usage: python pipelines/fit_scenes.py DATA RUNS [--write]

DATA has kit/ (published face tracks with their names) and text/ (those episodes' subtitles and transcripts). The kit
has no pixels, so its cuts are where tracks start and end together, and its threads are its tracks'. RUNS holds the
results of `facetracks run DATA/NAME --out RUNS/NAME` for drama and scenes, which the package's weights never see.

A heading stands somewhere between two lines. A boundary agrees with it if it falls between their middles, give or take
TOLERANCE_SECONDS, and each heading takes one boundary at most.
"""

import argparse
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

import facetracks
from facetracks import text
from facetracks.analysis import scene_weights
from facetracks.analysis.presence_table import PresenceTable, Stretches, presence_table
from facetracks.analysis.scenes import cut_cues, line_gaps, strongest_cuts
from facetracks.core.arrays import linked_groups
from facetracks.core.nouns import UNKNOWN, Track
from facetracks.evidence.cues import Cues, weighted
from facetracks.files.boxes import read_boxes
from facetracks.files.tables import read_table

TOLERANCE_SECONDS = 1.0
WEIGHT_DECAY = 0.3
FRAME_SECONDS = 0.04
SHORTEST_SHOT_SECONDS = 0.4
THRESHOLDS, SHORTEST_SCENES = np.arange(-1, 3, 0.25), (3.0, 6.0, 10.0, 15.0, 25.0, 40.0)
HEADER = '"""The weight of each cue for a new scene, and two limits. Written by pipelines/fit_scenes.py."""\n'

Model = dict[str, float]


@dataclass(frozen=True)
class Example:
    name: str
    cuts: np.ndarray
    cues: Cues
    headings: np.ndarray  # (n, 2): the time in which each stands.

    @classmethod
    def of(cls, table: PresenceTable) -> "Example":
        headings = np.array([gap for gap, has_heading in line_gaps(table) if has_heading]).reshape(-1, 2)
        return cls(table.episode, table.cuts, cut_cues(table), headings)

    def only(self, names: Sequence[str]) -> "Example":
        return replace(self, cues={name: self.cues[name] for name in ("constant", *names)})


def kit_table(folder: Path, texts: Path) -> PresenceTable:
    boxes, truth = read_boxes(folder / "tracks.csv"), read_table(folder / "truth.csv", ("track", "name"))
    names = dict(zip(truth.text("track"), truth.text("name"), strict=True))
    first = np.searchsorted(boxes.track, range(len(boxes.ids)))
    starts, ends = boxes.time[first], np.maximum.reduceat(boxes.time, first) + FRAME_SECONDS
    aligned = text.align(text.read_subtitles(texts / "subtitles.srt"), text.read_transcript(texts / "transcript.txt"))
    speech = text.unify_speakers({"": aligned.speech})[0][""]

    cuts, last = [0.0], max(ends.max(), speech[-1].end) + SHORTEST_SHOT_SECONDS
    for time in np.unique([*starts, *ends]):
        is_crossed = ((starts < time - 2 * FRAME_SECONDS) & (ends > time + 2 * FRAME_SECONDS)).any()
        cuts += [time] * bool(not is_crossed and time - cuts[-1] > SHORTEST_SHOT_SECONDS)
    shot, thread = np.searchsorted(cuts, (starts + ends) / 2) - 1, boxes.thread
    places = np.column_stack([shot, len(cuts) + thread])[thread >= 0]
    threads = linked_groups(len(cuts) + thread.max() + 1, places)[: len(cuts)]
    spans = zip(boxes.ids, starts.tolist(), ends.tolist(), strict=True)
    sightings = [(Track("", own, 0, a, b, names[own], 1.0, "", "", 0), (a, b)) for own, a, b in spans]
    return PresenceTable.of(folder.name, np.append(cuts, last), threads, sightings, speech, *np.zeros((2, 1)))


def without_names(table: PresenceTable) -> PresenceTable:
    seen, heard = (replace(part, name=np.full(len(part.name), UNKNOWN)) for part in (table.seen, table.heard))
    return replace(table, seen=seen, heard=heard)


def loss_and_gradient(weights: np.ndarray, examples: list[Example]) -> tuple[float, np.ndarray]:
    """At least one of the cuts about a heading starts a scene, and no other cut does."""
    loss, gradient = WEIGHT_DECAY * weights @ weights / 2, WEIGHT_DECAY * weights
    for example in examples:
        matrix, cuts = np.stack(list(example.cues.values()), axis=1), example.cuts[1:-1]
        about = (example.headings[:, :1] <= cuts) & (cuts <= example.headings[:, 1:])
        about, scores = about[about.any(axis=1)], matrix @ weights
        surprise, is_other = np.logaddexp(0, scores), ~about.any(axis=0)
        loss += surprise[is_other].sum() - np.log(-np.expm1(-(about @ surprise))).sum()
        gradient += matrix.T @ (expit(scores) * (is_other - (1 / np.expm1(about @ surprise)) @ about))
    return loss, gradient


def counts(example: Example, model: Model) -> np.ndarray:
    """Boundaries that agree, boundaries, and headings."""
    found = strongest_cuts(example.cuts, weighted(example.cues, model), model)
    agreed, heading = 0, 0
    for time in found:
        heading = max(heading, int(np.searchsorted(example.headings[:, 1] + TOLERANCE_SECONDS, time)))
        if heading < len(example.headings) and example.headings[heading, 0] - TOLERANCE_SECONDS <= time:
            agreed, heading = agreed + 1, heading + 1
    return np.array([agreed, len(found), len(example.headings)])


def f1(total: np.ndarray) -> float:
    return 200 * total[0] / (total[1] + total[2])


def fit(examples: list[Example]) -> Model:
    found = minimize(loss_and_gradient, np.zeros(len(examples[0].cues)), (examples,), "L-BFGS-B", jac=True)
    weights = dict(zip(examples[0].cues, found.x.round(2).tolist(), strict=True))
    limits = product(THRESHOLDS.tolist(), SHORTEST_SCENES)
    models = (weights | {"threshold": threshold, "shortest scene": seconds} for threshold, seconds in limits)
    return max(models, key=lambda model: f1(np.sum([counts(example, model) for example in examples], axis=0)))


def held_out(training: list[Example], tested: list[Example], fold: Callable[[Example], str]) -> list[np.ndarray]:
    fits = {held: fit([one for one in training if fold(one) != held]) for held in set(map(fold, tested))}
    return [counts(one, fits[fold(one)]) for one in tested]


def report(
    title: str, training: list[Example], kit: list[Example], drama: list[Example], uncut: list[Example]
) -> Model:
    model = fit(training)
    columns = [held_out(training, kit, fold) for fold in (lambda one: one.name, lambda one: one.name.split("_")[0])]
    columns.append([counts(one, model) for one in drama])
    totals = [np.sum(column, axis=0) for column in columns]
    cells = (f"{100 * t[0] / max(t[1], 1):.0f} / {100 * t[0] / t[2]:.0f} / {f1(t):.0f}" for t in totals)
    agreed, found, _ = np.sum([counts(one, model) for one in uncut], axis=0)
    print(f"| {title} | {' | '.join(cells)} | {found - agreed} |", flush=True)
    return model


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("runs", type=Path)
    parser.add_argument("--write", action="store_true", help="replace the package's weights by a fit to the whole kit")
    options = parser.parse_args()
    folders = sorted(path.parent for path in options.data.glob("kit/*/truth.csv"))
    tables = [[kit_table(folder, options.data / "text" / folder.name.replace("_", "-")) for folder in folders]]
    for result in (facetracks.load(options.runs / name) for name in ("drama", "scenes")):
        tables.append([presence_table(show, episode) for show in result.shows for episode in show.episodes])
    sets, first = [list(map(Example.of, own)) for own in tables], tables[0][0]
    print("Headings:", *(sum(len(one.headings) for one in examples) for examples in sets))
    print("Precision / recall / F1, and false boundaries in the uncut scenes")
    print("| | Kit, episode held out | Kit, show held out | Drama | Uncut |")
    methods = {
        "All cues": list(cut_cues(first)),
        "Without lines": list(cut_cues(replace(first, heard=Stretches.within(first.cuts, [], [])))),
        "Baseline: pauses in the dialogue": ["silence"],
        "Baseline: cuts that no thread crosses": ["within a thread", "threads across it"],
    }
    models = [
        report(title, *([one.only(names) for one in own] for own in (sets[0], *sets)))
        for title, names in methods.items()
    ]
    unnamed = [
        [replace(one, cues=cut_cues(without_names(table))) for one, table in zip(*own, strict=True)]
        for own in zip(sets, tables, strict=True)
    ]
    report("Nobody named", sets[0], *unnamed)
    if options.write:
        rows = ["".join(f'    "{name}": {value},\n' for name, value in model.items()) for model in models]
        content = f"{HEADER}\nWITH_LINES = {{\n{rows[0]}}}\n\nWITHOUT_LINES = {{\n{rows[1]}}}\n"
        Path(scene_weights.__file__).write_text(content, encoding="utf-8")


if __name__ == "__main__":
    main()
