"""The table of methods, and the sweeps over the loss's weights and over label noise."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from facetracks.analysis.ablation import FULL, LABELLED_ONLY, STEPS, TERMS, AblationInput, TruthScorer, variant
from facetracks.analysis.baselines import baseline_names
from facetracks.analysis.flips import violated
from facetracks.analysis.scores import paired_interval, percent, share, share_interval
from facetracks.core.nouns import UNKNOWN
from facetracks.core.settings import NamingSettings
from facetracks.naming.outcome import Naming

OWN_MODEL = "this run"
SWEPT_WEIGHTS = {
    "mu": (0.0, 0.1, 0.3, 1.0, 3.0),
    "gamma": (0.0, 0.3, 1.0, 3.0, 10.0),
    "eta": (0.0, 0.3, 1.0, 3.0, 10.0),
}
NOISE_SHARES = (0.0, 0.1, 0.2, 0.3, 0.4)
NOISE_SEEDS = 3


@dataclass(frozen=True)
class Figures:
    changed: int  # Names that differ from the run's own.
    cannot_links_violated: int
    must_links_violated: int
    # With truth. Intervals are 95%, and the difference is from the run's own accuracy, on the same tracks.
    accuracy: float | None = None
    interval: tuple[float, ...] | None = None
    difference: float | None = None
    difference_interval: tuple[float, ...] | None = None


@dataclass(frozen=True)
class Row:
    method: str
    metric: str
    pipeline: Figures  # On all tracks.
    classifier: Figures  # On tracks of the cast, each given its likeliest character.


@dataclass(frozen=True)
class Point:
    """Accuracies, one for each seed. Without truth: the share of names that stay as they were."""

    value: float
    pipeline: list[float]
    classifier: list[float]


def compare_methods(inputs: AblationInput, own: NamingSettings, full: NamingSettings, scorer: TruthScorer) -> list[Row]:
    """`own` are the run's settings, and `full` the same with the whole loss and a metric."""
    metrics = replace(full, metric="none"), full
    models = [(OWN_MODEL, own), *((row, variant(options, row)) for row in TERMS for options in metrics)]
    models += [(row, variant(full, row)) for row in STEPS if variant(full, row) != full]
    answers = {
        (row, options.metric): (inputs.name(options).name, inputs.name(options).guess) for row, options in models
    }
    baselines = {}
    for options in (variant(options, LABELLED_ONLY) for options in metrics):
        plain = inputs.name(options)
        kept = (plain.name == UNKNOWN) | (plain.source == "correction")
        for row, names in baseline_names(inputs, plain, inputs.people(options).vectors).items():
            baselines[row, options.metric] = np.where(kept, plain.name, names), names
    answers |= dict(sorted(baselines.items(), key=lambda entry: entry[0][0].casefold()))

    def figures(names: np.ndarray, reference: np.ndarray, cast_only: bool) -> Figures:
        counted = inputs.is_face & ((inputs.name(own).name != UNKNOWN) | (not cast_only))
        broken = violated(inputs.evidence, names, counted)
        counts = int((names != reference)[counted].sum()), len(broken["cannot-link"]), len(broken["must-link"])
        right, was_right = (scorer.right(given, cast_only=cast_only) for given in (names, reference))
        if not len(right):
            return Figures(*counts)
        alone = share_interval(right, np.arange(len(right)))
        paired = tuple(percent(end, 1) for end in paired_interval(right, was_right))
        return Figures(*counts, share(right), alone, percent(right.sum() - was_right.sum(), len(right)), paired)

    own_names, own_guesses = answers[OWN_MODEL, own.metric]
    return [
        Row(row, metric, figures(names, own_names, False), figures(guesses, own_guesses, True))
        for (row, metric), (names, guesses) in answers.items()
    ]


def sweep_weight(inputs: AblationInput, settings: NamingSettings, scorer: TruthScorer, weight: str) -> list[Point]:
    """Vary one weight, with the rest of the loss as it is."""
    values: list[Any] = sorted({*SWEPT_WEIGHTS[weight], getattr(settings, weight)})
    usual = inputs.name(settings)
    return [_point(value, [inputs.name(replace(settings, **{weight: value}))], usual, scorer) for value in values]


def sweep_noise(
    inputs: AblationInput,
    settings: NamingSettings,
    scorer: TruthScorer,
    shares: tuple[float, ...] = NOISE_SHARES,
    seeds: int = NOISE_SEEDS,
) -> dict[str, list[Point]]:
    """The labelled term alone and the full loss, on the same corrupted labels."""
    curves: dict[str, list[Point]] = {LABELLED_ONLY: [], FULL: []}
    for noise in shares:
        corrupted = [inputs.corrupted(noise, seed) for seed in range(seeds)]
        for method, points in curves.items():
            options = variant(settings, method)
            points.append(_point(noise, [one.name(options) for one in corrupted], inputs.name(options), scorer))
    return curves


def _point(value: float, namings: list[Naming], usual: Naming, scorer: TruthScorer) -> Point:
    if len(scorer):
        marks = [(scorer.right(n.name), scorer.right(n.guess, cast_only=True)) for n in namings]
    else:
        cast = usual.name != UNKNOWN
        marks = [(n.name == usual.name, (n.guess == usual.guess)[cast]) for n in namings]
    return Point(value, [share(whole) for whole, _ in marks], [share(alone) for _, alone in marks])
