"""The table of methods, and the sweeps over the loss's weights and over label noise."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from facetracks.analysis.ablation import FULL, LABELLED_ONLY, VARIANTS, AblationInput, TruthScorer, variant
from facetracks.analysis.baselines import baseline_names
from facetracks.analysis.flips import violated
from facetracks.analysis.scores import percent, share
from facetracks.core.nouns import UNKNOWN
from facetracks.core.settings import NamingSettings
from facetracks.naming.outcome import Naming

BOOTSTRAP_DRAWS = 10_000
SWEPT_WEIGHTS = {"mu": (0.0, 0.1, 0.3, 1.0, 3.0), "gamma": (0.0, 0.3, 1.0, 3.0, 10.0)}
NOISE_SHARES = (0.0, 0.1, 0.2, 0.3, 0.4)
NOISE_SEEDS = 3


@dataclass(frozen=True)
class Figures:
    accuracy: float | None  # None without truth.
    interval: tuple[float, float] | None  # 95%
    changed: int  # Names that differ from the table's first row.
    cannot_links_violated: int
    must_links_violated: int


@dataclass(frozen=True)
class Row:
    method: str
    metric: str
    pipeline: Figures  # On all tracks.
    classifier: Figures  # Alone, on tracks of the cast.


@dataclass(frozen=True)
class Point:
    """Accuracies, one for each seed. Without truth: the share of names that stay as they were."""

    value: float
    pipeline: list[float]
    classifier: list[float]


def bootstrap_interval(right: np.ndarray) -> tuple[float, float]:
    """Resampling n hits and misses with replacement is one binomial draw."""
    hits = np.random.default_rng(0).binomial(len(right), right.mean(), BOOTSTRAP_DRAWS)
    low, high = np.percentile(hits, [2.5, 97.5])
    return percent(low, len(right)), percent(high, len(right))


def compare_methods(inputs: AblationInput, settings: NamingSettings, scorer: TruthScorer) -> list[Row]:
    answers = {}
    for options in (replace(settings, metric="none"), settings):
        for method in VARIANTS:
            naming = inputs.name(variant(options, method))
            answers[method, options.metric] = naming.name, naming.classifier_name
        plain = inputs.name(variant(options, LABELLED_ONLY))
        for method, names in baseline_names(inputs, plain.vector).items():
            kept = (plain.name == UNKNOWN) | (plain.source == "correction")
            answers[method, options.metric] = np.where(kept, plain.name, names), names

    def figures(names: np.ndarray, first: np.ndarray, counted: np.ndarray, right: np.ndarray) -> Figures:
        accuracy, interval = (share(right), bootstrap_interval(right)) if len(right) else (None, None)
        broken = violated(inputs.evidence, names, counted)
        changed = int((names != first)[counted].sum())
        return Figures(accuracy, interval, changed, len(broken["cannot-link"]), len(broken["must-link"]))

    first, first_alone = answers[LABELLED_ONLY, "none"]
    cast = inputs.in_episodes & (inputs.name(settings).name != UNKNOWN)
    rows = [
        Row(
            method,
            metric,
            figures(names, first, inputs.in_episodes, scorer.right(names)),
            figures(alone, first_alone, cast, scorer.right_of_cast(alone)),
        )
        for (method, metric), (names, alone) in answers.items()
    ]
    methods = [row.method for row in rows]
    return sorted(rows, key=lambda row: methods.index(row.method))


def sweep_weight(inputs: AblationInput, settings: NamingSettings, scorer: TruthScorer, weight: str) -> list[Point]:
    """Vary `mu` or `gamma`, with the rest of the loss as it is."""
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
    for method, points in curves.items():
        options = variant(settings, method)
        for noise in shares:
            namings = [inputs.corrupted(noise, seed).name(options) for seed in range(seeds)]
            points.append(_point(noise, namings, inputs.name(options), scorer))
    return curves


def _point(value: float, namings: list[Naming], usual: Naming, scorer: TruthScorer) -> Point:
    if len(scorer):
        marks = [(scorer.right(n.name), scorer.right_of_cast(n.classifier_name)) for n in namings]
    else:
        cast = usual.name != UNKNOWN
        marks = [(n.name == usual.name, (n.classifier_name == usual.classifier_name)[cast]) for n in namings]
    return Point(value, [share(whole) for whole, _ in marks], [share(alone) for _, alone in marks])
