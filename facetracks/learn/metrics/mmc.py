"""Mahalanobis metric for clustering (Xing, Ng, Jordan and Russell, 2002)."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import brentq

from facetracks.learn.metrics.base import RIDGE, MetricLearner, Solution, matrix_power
from facetracks.learn.metrics.descent import compact
from facetracks.learn.pairs import Seed, pair_pull, scatter, squared_distances
from facetracks.learn.solvers import Run, lbfgs

USEFUL_RATIO = 1.3  # Of dissimilar to similar variance in a direction worth keeping. Lower ratios keep more noise.
CHECK_EVERY = 5  # Iterations between checks of the duality gap; a check costs about one iteration.


@dataclass(kw_only=True, eq=False, repr=False)
class MMC(MetricLearner):
    """Least mean squared distance within similar pairs, subject to a mean dissimilar distance of at least 1.

    The problem is convex in M, and `converged_` means that its duality gap is within `tol`.

    Args:
        diagonal: Only weigh the features.
        spread: Adds `spread_` times the 4-norm of the eigenvalues of M S to the cost, for similar scatter S.
            0 is the paper's problem, whose optimum keeps very few directions. 1 sets `spread_` to keep about
            those in which dissimilar pairs clearly differ more than similar ones.
        regularization: The share of each feature's variance added to the similar scatter. Raising it fits less noise.
        n_pairs: The most pairs of each kind to draw from `y`; None takes all.
    """

    diagonal: bool = False
    spread: float = 1.0
    regularization: float = 0.01
    n_pairs: int | None = 20_000
    max_iter: int = 300
    tol: float = 1e-3
    random_state: Seed = 0

    def _learn(self, X: np.ndarray, similar: np.ndarray, dissimilar: np.ndarray, width: int) -> Solution | None:
        together = scatter(X, similar)
        if self.diagonal:
            whitening = np.diag((np.diag(together) + self.regularization + RIDGE) ** -0.5)
        else:
            whitening = matrix_power(together, -0.5, self.regularization)
        rows, pairs = compact(X, dissimilar)
        if not squared_distances(rows, pairs).any():
            return None
        rows = rows @ whitening
        apart = scatter(rows, pairs)
        ratios = np.diag(apart) if self.diagonal else np.linalg.eigvalsh(apart)
        self.spread_ = self.spread * float(np.linalg.norm(np.maximum(ratios / USEFUL_RATIO - 1, 0), 4 / 3))
        problem = Spreading(rows, pairs, self.diagonal, self.spread_)
        run = Run(self.max_iter, 0, lambda point: run.n_iter % CHECK_EVERY == 0 and problem.gap(point) <= self.tol)
        start = np.ones(width) if self.diagonal else np.eye(width).ravel()
        point = lbfgs(problem, start / np.sqrt(width), run)[0]
        components = (np.diag(point) if self.diagonal else point.reshape(width, width)) @ whitening
        return Solution(components / problem.distances(point)[1].mean(), problem.gap(point) <= self.tol, run.n_iter)


class Spreading:
    """(trace(M) + spread * |M|_4) / 2 - log(mean dissimilar distance), where the similar scatter is the identity.

    Both parts only rescale with L, so the minimiser solves the constrained problem up to a factor.
    """

    def __init__(self, X: np.ndarray, pairs: np.ndarray, diagonal: bool, spread: float) -> None:
        self.X, self.pairs, self.diagonal, self.spread = X, pairs, diagonal, spread

    def distances(self, point: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        mapped = self.X * point if self.diagonal else self.X @ point.reshape(self.X.shape[1], -1).T
        return mapped, np.sqrt(squared_distances(mapped, self.pairs))

    def __call__(self, point: np.ndarray) -> tuple[float, np.ndarray]:
        mapped, distances = self.distances(point)
        cost, gradient = self._cost(point)
        return cost / 2 - np.log(max(distances.mean(), 1e-300)), gradient - self._moment(mapped, distances).ravel()

    def gap(self, point: np.ndarray) -> float:
        """A bound, by concavity, on the share by which any M of the same cost could raise the mean distance."""
        moment = self._moment(self.X, self.distances(point)[1])
        gains = moment if self.diagonal else np.linalg.eigvalsh(moment)
        top = gains.max()  # The most that a unit of cost can gain is the cost's dual norm of the moment.
        best = brentq(lambda t: np.linalg.norm(np.maximum(gains / top - t, 0), 4 / 3) - self.spread * t, 0, 1) * top
        return float(best * self._cost(point)[0] - 1) / 2

    def _cost(self, point: np.ndarray) -> tuple[float, np.ndarray]:
        """The cost and half of its gradient."""
        L = point.reshape(self.X.shape[1], -1)
        seventh = point**7 if self.diagonal else (np.linalg.matrix_power(L @ L.T, 3) @ L).ravel()
        norm = max((point @ seventh) ** 0.25, 1e-50)
        return point @ point + self.spread * norm, point + self.spread / norm**3 * seventh

    def _moment(self, left: np.ndarray, distances: np.ndarray) -> np.ndarray:
        products = distances * distances.sum()
        pull = pair_pull(left, self.pairs, np.divide(1, products, out=np.zeros(len(products)), where=products > 0))
        return np.einsum("ij,ij->j", pull, self.X) if self.diagonal else pull.T @ self.X
