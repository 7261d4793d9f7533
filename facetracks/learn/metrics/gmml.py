"""Geometric mean metric learning (Zadeh, Hosseini and Sra, 2016)."""

from dataclasses import dataclass

import numpy as np

from facetracks.learn.metrics.base import MetricLearner, Solution, eigen, matrix_power
from facetracks.learn.pairs import Seed, scatter


@dataclass(kw_only=True, eq=False, repr=False)
class GMML(MetricLearner):
    """M = inverse(S) #_t D: the point at `t` on the geodesic from the inverse similar scatter to the dissimilar one.

    At t = 1/2 this minimises trace(M S) + trace(inverse(M) D).

    Args:
        t: 0 only whitens the similar pairs; raising it stretches the directions that separate dissimilar ones.
        regularization: The share of the mean variance added to both scatters. Raising it draws M towards Euclidean.
        n_pairs: The most pairs of each kind to draw from `y`; None takes all.
    """

    t: float = 0.5
    regularization: float = 0.01
    n_pairs: int | None = 100_000
    random_state: Seed = 0

    def _scale(self, variances: np.ndarray) -> np.ndarray:
        """One scale for all features: unlike the other objectives, this one would change with their ratios."""
        return np.full(len(variances), np.sqrt(variances.mean()) or 1.0)

    def _learn(self, X: np.ndarray, similar: np.ndarray, dissimilar: np.ndarray, width: int) -> Solution:
        root = matrix_power(scatter(X, similar), 0.5, self.regularization)
        apart = matrix_power(scatter(X, dissimilar), 1, self.regularization)
        values, vectors = eigen(root @ apart @ root)
        return Solution(values[:, None] ** (self.t / 2) * np.linalg.solve(root, vectors.T).T)
