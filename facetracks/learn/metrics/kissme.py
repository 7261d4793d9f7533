"""Keep it simple and straightforward metric (Köstinger et al., 2012)."""

from dataclasses import dataclass

import numpy as np

from facetracks.learn.metrics.base import MetricLearner, Solution, factor, matrix_power, principal_axes
from facetracks.learn.pairs import Seed, scatter


@dataclass(kw_only=True, eq=False, repr=False)
class KISSME(MetricLearner):
    """M = inverse(S) - inverse(D) after PCA, projected to be positive semi-definite.

    S and D are the covariances of similar and dissimilar differences, so distance is a log-likelihood ratio.

    Args:
        n_components: Principal components to keep; None keeps all. Fewer need fewer pairs.
        regularization: The share of each feature's variance added to both covariances. Raising it fits less noise.
        n_pairs: The most pairs of each kind to draw from `y`; None takes all.
    """

    n_components: int | None = None
    regularization: float = 0.05
    n_pairs: int | None = 100_000
    random_state: Seed = 0

    def _learn(self, X: np.ndarray, similar: np.ndarray, dissimilar: np.ndarray, width: int) -> Solution:
        # PCA is of the features as given; QR makes the same subspace orthonormal for the scaled ones.
        axes = np.linalg.qr((principal_axes(X * self.scale_, width) * self.scale_).T)[0].T
        together, apart = (
            matrix_power(axes @ scatter(X, pairs) @ axes.T, -1, self.regularization) for pairs in (similar, dissimilar)
        )
        return Solution(factor(together - apart) @ axes)
