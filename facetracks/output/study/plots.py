"""The plots of one show's study."""

from collections import Counter
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from facetracks.analysis.ablation import FULL, AblationInput
from facetracks.analysis.comparison import Point
from facetracks.analysis.study import ShowStudy
from facetracks.core.nouns import UNKNOWN
from facetracks.core.settings import NamingSettings
from facetracks.output.plotting import COLOURS, GREY, draw_png

JUDGES = {"pipeline": "Whole pipeline, all tracks", "classifier": "Likeliest character, tracks of the cast"}
_LINES = "o-", "x:"  # Both show where they coincide, and in print without colour.
_MAX_DOTS = 2000
_FEWEST_FOR_A_CIRCLE = 3
_MAX_NAME_LENGTH = 20


def show_plots(show: ShowStudy, inputs: AblationInput, settings: NamingSettings) -> dict[str, bytes]:
    measure = "Accuracy, %" if show.truth_tracks else "Names unchanged, %"
    weights = partial(_draw_weights, show.weight_sweeps, settings, measure)
    return {
        "loss": draw_png(partial(_draw_loss, show.loss), 2),
        "weights": draw_png(weights, len(show.weight_sweeps), sharey=True),
        "label-noise": draw_png(partial(_draw_noise, show.noise_sweeps, measure), len(JUDGES), sharey=True),
        "metric": draw_png(partial(_draw_metric, inputs, settings), 2, sharex=True, sharey=True),
    }


def _draw_loss(loss: dict[str, list[float]], terms: Any, total: Any) -> None:
    for term, colour in zip((term for term in loss if term != "total"), COLOURS, strict=False):
        terms.plot(loss[term], ".-", color=colour, label=term.replace("_", "-"))
    total.plot(loss.get("total", []), ".-", color="black")
    terms.set(title="Each term, times its weight", ylabel="Loss")
    total.set_title("Their sum")
    terms.figure.legend(loc="outside lower center", ncols=len(COLOURS))
    for axes in (terms, total):
        axes.set(xlabel="Iteration, from the starting prototypes", ylim=(0, None))
        axes.locator_params(axis="x", integer=True)


def _draw_weights(sweeps: dict[str, list[Point]], settings: NamingSettings, measure: str, *panels: Any) -> None:
    for axes, (weight, points) in zip(panels, sweeps.items(), strict=True):
        values = [point.value for point in points]
        for (judge, label), colour, line in zip(JUDGES.items(), COLOURS, _LINES, strict=False):
            axes.plot([getattr(point, judge)[0] for point in points], line, color=colour, label=label)
        axes.axvline(values.index(getattr(settings, weight)), color=GREY, linestyle="--", label="In use")
        axes.set_xticks(range(len(values)), [f"{value:g}" for value in values])
        axes.set_xlabel(weight)
    _scale(panels[0], measure)
    panels[0].figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)


def _draw_noise(sweeps: dict[str, list[Point]], measure: str, *panels: Any) -> None:
    for axes, (judge, title) in zip(panels, JUDGES.items(), strict=True):
        for (method, points), colour, line in zip(sweeps.items(), COLOURS[2:], _LINES, strict=False):
            noise, seeds = [100 * point.value for point in points], np.array([getattr(p, judge) for p in points])
            axes.plot(noise, seeds.mean(axis=1), line, color=colour, label="full loss" if method == FULL else method)
            axes.fill_between(noise, seeds.min(axis=1), seeds.max(axis=1), color=colour, alpha=0.2, linewidth=0)
        axes.set(title=title, xlabel="Labels corrupted, %")
    _scale(panels[0], measure)
    panels[0].legend(loc="lower left")


def _scale(axes: Any, measure: str) -> None:
    """At least ten points high, so that a single track does not look like a cliff."""
    lowest = min(axes.get_ylim()[0], 90)
    axes.set(ylabel=measure, ylim=(lowest, 100 + 0.04 * (100 - lowest)))


def _draw_metric(inputs: AblationInput, settings: NamingSettings, *panels: Any) -> None:
    rows = np.random.default_rng(0).permutation(len(inputs.evidence))[:_MAX_DOTS]
    names = inputs.name(settings).name[rows]
    leads = [name for name, _ in Counter(names[names != UNKNOWN].tolist()).most_common(len(COLOURS))]
    members = names == np.array(leads, str)[:, None]
    before, after = (
        _plane(inputs.people(options).vectors[rows], members)
        for options in (replace(settings, metric="none"), settings)
    )

    titles = "Before the metric", f"After the metric ({settings.metric})"
    for axes, plane, title in zip(panels, (before, after), titles, strict=True):
        rest = axes.scatter(*plane[~members.any(axis=0)].T, s=6, color=GREY, alpha=0.5, linewidths=0)
        dots = [
            axes.scatter(*plane[names == name].T, s=9, color=colour, linewidths=0)
            for name, colour in zip(leads, COLOURS, strict=False)
        ]
        axes.set_title(title)
        axes.set_axis_off()
    labels = [*(name[:_MAX_NAME_LENGTH] for name in leads), "others"]
    panels[0].figure.legend([*dots, rest], labels, loc="outside right center", markerscale=2, handletextpad=0.1)


def _plane(vectors: np.ndarray, members: np.ndarray) -> np.ndarray:
    """The least-norm linear map that puts the characters' means on a circle. PCA would separate only three."""
    if len(members) < _FEWEST_FOR_A_CIRCLE:
        centred = vectors - vectors.mean(axis=0)
        return np.pad(centred @ np.linalg.svd(centred, full_matrices=False)[2].T, ((0, 0), (0, 1)))[:, :2]
    angles = np.linspace(0, 2 * np.pi, len(members), endpoint=False)
    means = members @ vectors / members.sum(axis=1, keepdims=True)
    return vectors @ np.linalg.lstsq(means, np.column_stack([np.sin(angles), np.cos(angles)]))[0]
