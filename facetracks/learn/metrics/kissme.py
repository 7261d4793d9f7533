"""Keep it simple and straightforward metric (Köstinger et al., 2012)."""

import numpy as np

from facetracks.learn.metrics.base import MetricLearner, Solution, Supervision, factor, matrix_power, principal_axes
from facetracks.learn.pairs import Seed, scatter


class KISSME(MetricLearner):
    """M = inverse(S) - inverse(D) after PCA, projected to be positive semi-definite.

    S and D are the covariances of similar and dissimilar differences, so distance is a log-likelihood ratio.

    Args:
        n_components: Principal components to keep; None keeps all. Fewer need fewer pairs.
        regularization: The share of each feature's variance added to both covariances. Raising it fits less noise.
        n_pairs: The most pairs of each kind to draw from `y`; None takes all.
    """

    def __init__(
        self,
        *,
        n_components: int | None = None,
        regularization: float = 0.05,
        n_pairs: int | None = 100_000,
        random_state: Seed = 0,
    ) -> None:
        self.n_components = n_components
        self.regularization = regularization
        self.n_pairs = n_pairs
        self.random_state = random_state

    def _learn(self, X: np.ndarray, supervision: Supervision, width: int) -> Solution:
        # PCA is of the features as given; QR makes the same subspace orthonormal for the scaled ones.
        axes = np.linalg.qr((principal_axes(X * self.scale_, width) * self.scale_).T)[0].T
        together, apart = (
            matrix_power(axes @ scatter(X, pairs) @ axes.T, -1, self.regularization)
            for pairs in (supervision.similar, supervision.dissimilar)
        )
        return Solution(factor(together - apart) @ axes)
