"""Three classes in a plane, where one can watch unlabelled points and then constraints move the boundaries."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from facetracks.analysis.scores import share
from facetracks.learn import JointClassifier
from facetracks.output.plotting import COLOURS, GREY, draw_png

_LINKS = 12  # Of each kind.
# The second class has two clouds, like a face and its profile, and one of them lies nearer the third class.
_CLOUD_CLASSES, _CLOUD_SIZES = np.array([0, 1, 1, 2]), (70, 35, 20, 45)
_CENTRES = np.array([[0.5, 1.7], [-2.1, -1.0], [0.7, -1.0], [2.2, -1.0]])
_SPREADS = np.array([[1.1, 0.25], [0.3, 0.4], [0.25, 0.4], [0.25, 0.4]])
_LABELLED = np.array([[-1.7, 1.6], [-1.2, 1.9], [-2.4, -1.0], [-2.0, -1.5], [1.9, 0.0], [2.1, -0.5]])  # Lopsided.
_STEPS = {"Labelled only": (0.0, 0.0), "+ unlabelled": (0.5, 0.0), "+ constraints": (0.5, 1.0)}  # mu, then gamma = eta


@dataclass(frozen=True)
class ToyProblem:
    points: np.ndarray
    classes: np.ndarray
    labels: np.ndarray
    cannot_link: np.ndarray
    must_link: np.ndarray

    @classmethod
    def draw(cls, seed: int = 0) -> "ToyProblem":
        rng = np.random.default_rng(seed)
        known, cloud = np.repeat(range(3), len(_LABELLED) // 3), np.repeat(range(len(_CENTRES)), _CLOUD_SIZES)
        points = np.vstack([_LABELLED, rng.normal(_CENTRES[cloud], _SPREADS[cloud])])
        classes, labels = np.append(known, _CLOUD_CLASSES[cloud]), np.append(known, np.full(len(cloud), -1))
        pairs = rng.integers(len(points), size=(100 * _LINKS, 2))
        lengths = np.linalg.norm(points[pairs[:, 0]] - points[pairs[:, 1]], axis=1)
        same = classes[pairs[:, 0]] == classes[pairs[:, 1]]
        # The links that say most: close points that differ, and distant ones that agree.
        apart, together = pairs[~same & (lengths < 2.4)], pairs[same & (lengths > 2.0)]
        return cls(points, classes, labels, apart[:_LINKS], together[:_LINKS])

    def classifiers(self) -> dict[str, JointClassifier]:
        return {
            step: JointClassifier(mu=mu, gamma=links, eta=links, l2=0.03, kernel="linear").fit(
                self.points, self.labels, cannot_link=self.cannot_link, must_link=self.must_link
            )
            for step, (mu, links) in _STEPS.items()
        }


def toy_plot(dpi: int = 110) -> bytes:
    problem = ToyProblem.draw()
    points, labelled, colours = problem.points, problem.labels >= 0, np.array(COLOURS)[problem.classes]
    grid = np.stack(np.meshgrid(np.linspace(-3.4, 3.4, 300), np.linspace(-2.6, 3.4, 300)), axis=-1)

    def draw(*panels: Any) -> None:
        for number, (axes, (step, classifier)) in enumerate(zip(panels, problem.classifiers().items(), strict=True)):
            regions = classifier.predict(grid.reshape(-1, 2)).reshape(grid.shape[:2])
            axes.contourf(grid[..., 0], grid[..., 1], regions, [-0.5, 0.5, 1.5, 2.5], colors=COLOURS[:3], alpha=0.15)
            axes.scatter(*points[~labelled].T, s=7, c=colours[~labelled], alpha=0.8 if number else 0.25, linewidths=0)
            axes.scatter(*points[labelled].T, s=50, c=colours[labelled], edgecolors="black", zorder=3, label="labelled")
            accuracy = share(classifier.predict(points) == problem.classes)
            axes.set(title=f"{step}: {accuracy:.0f}% right", xlim=(-3.4, 3.4), ylim=(-2.6, 3.4))
            axes.set_axis_off()
        for pairs, style in (
            (problem.cannot_link, {"color": "black", "linestyle": "--", "label": "cannot-link"}),
            (problem.must_link, {"color": GREY, "label": "must-link"}),
        ):
            ends = np.concatenate([points[pairs], np.full((len(pairs), 1, 2), np.nan)], axis=1)
            panels[-1].plot(*ends.reshape(-1, 2).T, linewidth=0.8, **style)
        panels[-1].legend(loc="upper center", ncols=3, columnspacing=0.8, handletextpad=0.3, fontsize=8)

    return draw_png(draw, len(_STEPS), dpi=dpi)
