"""Fit naming's weights through the whole of naming, and report them on footage that the fit did not see.

Usage: python pipelines/fit_naming.py DATA RUNS... [--write] [--cross-validate] [--only WEIGHT...]
       [--labelled-only --save FILE]

RUNS holds finished runs of DATA/drama, DATA/sitcom and DATA/scenes. Give one for each kind of arithmetic, so that no
weight rests on one rounding. Each show is also named in short cuts, with corrupted labels, with a narrator and with a
speaker off screen. The search changes one weight at a time, from the values in GRID, and keeps a step only if it gains
clearly: the truth is small, so each weight is held near its start.
With --only, the other weights stay as the package has them.
"""

import argparse
import json
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cache, lru_cache
from pathlib import Path

import numpy as np
from fitting import KnownShow, known_shows
from narrator_case import with_narrator
from threadpoolctl import threadpool_limits

from facetracks.analysis.ablation import LABELLED_ONLY, corrupt_labels, variant
from facetracks.core.features import EpisodeFeatures
from facetracks.core.nouns import NOT_A_FACE, UNKNOWN
from facetracks.core.settings import NamingSettings
from facetracks.evidence.gather import gather_evidence
from facetracks.evidence.table import Evidence
from facetracks.naming import weights as weights_module
from facetracks.naming.name_tracks import name_tracks
from facetracks.naming.outcome import People
from facetracks.naming.people import find_people
from facetracks.naming.weights import Weights

# Each weight's start and step. The people depend only on the first group, and are kept while the rest are searched.
BEFORE_THE_LOSS = {
    "pool_log_odds": (4.0, 1.0),
    "group_cosine": (4.0, 0.5),
    "unlike_log_odds": (-2.0, 1.0),
    "min_reliability": (0.35, 0.05),
    "cluster_cosine": (3.5, 0.35),
    "merge_cosine": (4.5, 0.5),
    "outlier_log_odds": (-1.5, 1.0),
    "spread": (1.2, 0.08),
    "seed_discount": (0.5, 0.25),
    "hint_discount": (0.25, 0.125),
    "hint_power": (1.0, 0.2),
    "cluster_gain": (1.0, 0.5),
    "cluster_floor": (-1.5, 0.5),
    "first_face": (0.0, 0.5),
    "further_face": (-6.0, 1.0),
    "clear_reliability": (0.5, 0.1),
    "blur_power": (1.0, 0.5),
    "one_face": (0.0, 0.5),
}
GRID = BEFORE_THE_LOSS | {
    "stranger_log_odds": (1.0, 0.5),
    "stranger_power": (0.5, 0.25),
    "hint_gain": (2.0, 0.5),
    "hint_floor": (-1.0, 0.5),
    "twin_cosine": (3.0, 0.5),
    "blank_log_odds": (-1.0, 1.0),
    "blank_slope": (-20.0, 5.0),
    "share_power": (0.75, 0.25),
    "context_gain": (0.0, 0.7),
    "prototype_freedom": (2.0, 1.0),
    "offset_freedom": (3.0, 0.5),
    "link_margin": (1.0, 0.5),
    "link_discount": (0.5, 0.25),
    "sharpness": (1.0, 0.15),
}
POSITIVE = ("seed_discount", "hint_discount", "prototype_freedom", "offset_freedom", "link_discount", "blur_power")
CUT_SECONDS, CORRUPTED, VARIANT_WEIGHT = (150, 65), 0.3, 0.25
FEW_TRACKS = 200  # Small shows suffer most from bad labels, so they get more seeds.
ERROR_COST, WRONG_NAME_COST, MISSED_LOSS = 1.0, 1.5, 2.0  # Beside the loss of each track's likeliest name.
CLEAR_GAIN, ROUNDS, MOST_STEPS = 0.3, 2, 4


@dataclass(frozen=True, eq=False)
class Case:
    fold: str
    title: str
    weight: float
    evidence: Evidence
    truth: np.ndarray


def without_tracks(features: EpisodeFeatures, gone: np.ndarray) -> EpisodeFeatures:
    rows, views, number = ~gone[features.track], ~gone[features.view_track], (~gone).cumsum() - 1
    columns = {name: getattr(features, name)[rows] for name in ("time", "box", "speaking", "lip_motion")}
    columns |= {name: values[views] for name, values in vars(features).items() if name.startswith("view_")}
    columns |= {"track": number[features.track[rows]], "view_track": number[features.view_track[views]]}
    return replace(
        features, track_ids=features.track_ids[~gone], face_probability=features.shows_face[~gone], **columns
    )


def off_screen_cases(known: KnownShow) -> Iterator[Case]:
    """One character speaks and is never seen, while another is seen and is only "Man" in the texts."""
    episode = known.show.episodes[0]
    features, truth = episode.features(), known.truth[: len(episode.tracks)]
    cast = [name for name, _ in Counter(truth[np.isin(truth, known.show.evidence.names)].tolist()).most_common()]
    for unseen, silent in list(zip(cast, cast[1:] + cast[:1], strict=True))[-3:]:
        gone = (truth == unseen) | ((truth == "") & (known.show.naming.name[: len(truth)] == unseen))
        speech = [replace(line, kind="generic") if line.speaker == silent else line for line in episode.speech]
        evidence = gather_evidence(without_tracks(features, gone), speech)
        yield Case(known.fold, "off screen", VARIANT_WEIGHT, evidence, truth[~gone])


def cases_of(known: KnownShow) -> Iterator[Case]:
    evidence, tracks = known.show.evidence, known.show.evidence.tracks
    yield Case(known.fold, "whole", 1, evidence, known.truth)
    yield from off_screen_cases(known)
    if known.fold == "scenes":
        return
    seeds = range(1000, 1000 + (4 if len(evidence) < FEW_TRACKS else 1))  # Not those that the benchmarks use.
    for seed in seeds:
        yield Case(known.fold, "corrupted", VARIANT_WEIGHT, corrupt_labels(evidence, CORRUPTED, seed), known.truth)
        yield Case(known.fold, "narrated", VARIANT_WEIGHT, with_narrator(known.show, seed), known.truth)
    for seconds in CUT_SECONDS:
        cut = np.where(tracks.episode == 0, tracks.start // seconds, -1)
        for kept in (cut == number for number in range(round(tracks.end[tracks.episode == 0].max() / seconds))):
            yield Case(known.fold, "cuts", VARIANT_WEIGHT, evidence.where(kept), known.truth[kept])


@lru_cache(1000)
def people_of(case: Case, settings: NamingSettings, before: tuple[float, ...]) -> People:
    return find_people(case.evidence, settings, Weights(**dict(zip(BEFORE_THE_LOSS, before, strict=True))))


@cache
def judged(case: Case, settings: NamingSettings, weights: Weights) -> np.ndarray:
    """Tracks, errors, wrong names and loss."""
    people = people_of(case, settings, tuple(getattr(weights, name) for name in BEFORE_THE_LOSS))
    not_faces = np.flatnonzero(case.truth == NOT_A_FACE).tolist()
    naming = name_tracks(case.evidence, settings, {}, not_faces, people=people, weights=weights)
    truth = np.where(np.isin(case.truth, case.evidence.names), case.truth, UNKNOWN)
    is_right, wrong = naming.guess == truth, naming.name != truth
    # A wrong name costs its log loss, without bound. A missed one costs the same whether or not anything hinted at it.
    chance = naming.likeliest_probability.clip(max=0.999)
    losses = np.where(is_right, MISSED_LOSS * (1 - chance) ** 2, MISSED_LOSS * (truth != UNKNOWN) - np.log1p(-chance))
    columns = np.stack([np.ones(len(truth)), wrong, wrong & (naming.name != UNKNOWN), losses])
    return columns[:, ~np.isin(case.truth, ["", NOT_A_FACE])].sum(axis=1)


def fit(cases: Sequence[Case], settings: NamingSettings, searched: Collection[str]) -> Weights:
    def cost(weights: Weights) -> float:
        return sum(
            case.weight * judged(case, settings, weights) @ [0, ERROR_COST, WRONG_NAME_COST, 1] for case in cases
        )

    grid = {name: entry for name, entry in GRID.items() if name in searched}
    best = Weights(**{name: start for name, (start, _) in grid.items()})
    for name, (_, step) in [*reversed(grid.items())] * ROUNDS:
        for direction in (step, -step):
            for _ in range(MOST_STEPS):
                trial = replace(best, **{name: (value := round(getattr(best, name) + direction, 3))})
                if (name in POSITIVE and value < 0) or cost(trial) > cost(best) - CLEAR_GAIN:
                    break
                best = trial
    return best


def report(title: str, cases: Sequence[Case], settings: NamingSettings, weights: Weights) -> None:
    for fold, kind in dict.fromkeys((case.fold, case.title) for case in cases):
        own = [case for case in cases if (case.fold, case.title) == (fold, kind)]
        tracks, errors, wrong, loss = np.sum([judged(case, settings, weights) for case in own], axis=0)
        figures = f"{errors:.0f} errors in {tracks:.0f} tracks, {wrong:.0f} wrong names, loss {loss / tracks:.3f}"
        print(f"{title}: {fold}, {kind}: {figures}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("runs", type=Path, nargs="+")
    parser.add_argument("--write", action="store_true", help="replace the package's weights by a fit to all shows")
    parser.add_argument("--cross-validate", action="store_true", help="leave out the drama, the sitcom, the scenes")
    parser.add_argument("--labelled-only", action="store_true", help="fit for the labelled term alone, as a baseline")
    parser.add_argument("--save", type=Path, metavar="FILE", help="write the weights as JSON")
    parser.add_argument("--only", nargs="+", default=list(GRID), choices=GRID, metavar="WEIGHT", help="search these")
    parser.add_argument("--leave-out", nargs="+", default=[], metavar="SHOW")
    options = parser.parse_args()
    settings = variant(NamingSettings(), LABELLED_ONLY) if options.labelled_only else NamingSettings()
    shows = [known for runs in options.runs for known in known_shows(options.data, runs)]
    cases = [case for known in shows if known.show.name not in options.leave_out for case in cases_of(known)]
    cases = [replace(case, weight=case.weight / len(options.runs)) for case in cases]
    weights = fit(cases, settings, options.only)
    print(weights)
    report("Fitted to all", cases, settings, weights)
    if options.save:
        options.save.write_text(json.dumps(asdict(weights)))
    if options.write:
        path = Path(weights_module.__file__)
        text = path.read_text(encoding="utf-8")
        for name, value in asdict(weights).items():
            text = re.sub(rf"(?m)^(    {name}: float = )\S+", rf"\g<1>{value}", text)
        path.write_text(text, encoding="utf-8")
    for fold in dict.fromkeys(case.fold for case in cases) if options.cross_validate else ():
        weights = fit([case for case in cases if case.fold != fold], settings, options.only)
        print(f"Without the {fold}:", {name: getattr(weights, name) for name in options.only})
        report("Left out", [case for case in cases if case.fold == fold], settings, weights)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
