"""Logistic discriminant metric learning (Guillaumin, Verbeek and Schmid, 2009)."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit

from facetracks.learn.metrics.base import MetricLearner, Solution, Supervision, eigen, matrix_power
from facetracks.learn.metrics.descent import map_gradient, stack
from facetracks.learn.pairs import Seed, check_pairs, scatter, squared_distances
from facetracks.learn.solvers import Run, lbfgs


@dataclass(kw_only=True, eq=False, repr=False)
class LDML(MetricLearner):
    """The most likely M and b under P(same) = sigmoid(b - squared distance); b is `threshold_`.

    Similar and dissimilar pairs have half of the weight each, however many there are.

    Args:
        n_components: The rank of M; None leaves it full.
        regularization: The cost of trace(M) on standardised features, divided by the number of rows in the pairs.
            Raising it fits less noise, and softens the probabilities.
        n_pairs: The most pairs of each kind to draw from `y`; None takes all.
    """

    n_components: int | None = None
    regularization: float = 10.0
    n_pairs: int | None = 10_000
    max_iter: int = 300
    tol: float = 1e-3
    random_state: Seed = 0

    def pair_probability(self, X: ArrayLike, pairs: ArrayLike) -> np.ndarray:
        """P(same) for (m, 2) indices into the rows of X."""
        mapped = np.asarray(self.transform(X))
        return expit(self.threshold_ - squared_distances(mapped, check_pairs(pairs, len(mapped), "pairs")))

    def _solve(self, X: np.ndarray, given: Supervision, width: int) -> Solution | None:
        self.threshold_ = 2.0 * width  # About the mean squared distance, for when there is nothing to learn from.
        return super()._solve(X, given, width)

    def _learn(self, X: np.ndarray, similar: np.ndarray, dissimilar: np.ndarray, width: int) -> Solution:
        rows, pairs, same = stack(X, similar, dissimilar)
        decay = self.regularization / len(rows)
        basis = matrix_power(scatter(rows, pairs[same]), -0.5, decay + 0.01)
        rows = rows @ basis
        values, vectors = eigen(scatter(rows, pairs[~same]))
        start = vectors[:width] / np.sqrt(values[:width].mean() * np.sqrt(width) + 1)
        threshold = squared_distances(rows @ start.T, pairs).mean()
        run = Run(self.max_iter, self.tol)
        loss = partial(ldml_loss, rows, pairs, same, decay * basis @ basis)
        point, converged = lbfgs(loss, np.append(start, threshold), run)
        self.threshold_ = float(point[-1])
        return Solution(point[:-1].reshape(width, -1) @ basis, converged, run.n_iter)


def ldml_loss(
    X: np.ndarray, pairs: np.ndarray, same: np.ndarray, decay: np.ndarray, point: np.ndarray
) -> tuple[float, np.ndarray]:
    """The pairs' balanced log loss + trace(M decay), for `point` = L flattened and then b."""
    L = point[:-1].reshape(-1, X.shape[1])
    mapped = X @ L.T
    signs, weights = np.where(same, 1, -1), 0.5 / np.where(same, same.sum(), (~same).sum())
    excess = signs * (squared_distances(mapped, pairs) - point[-1])
    slopes = weights * signs * expit(excess)
    loss = weights @ np.logaddexp(0, excess) + np.vdot(L @ decay, L)
    return float(loss), np.append(map_gradient(X, mapped, pairs, slopes) + 2 * L @ decay, -slopes.sum())
