"""Information-theoretic metric learning (Davis, Kulis, Jain, Sra and Dhillon, 2007)."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from facetracks.learn.metrics.base import MetricLearner, Solution, matrix_power
from facetracks.learn.metrics.descent import map_gradient, stack
from facetracks.learn.pairs import Seed, scatter, squared_distances
from facetracks.learn.solvers import Run, lbfgs

BOUND_PERCENTILES = (5, 95)
# In many dimensions those percentiles are so close that noise alone nearly meets them, and nothing is learnt.
BOUND_FACTORS = (0.25, 1)


@dataclass(kw_only=True, eq=False, repr=False)
class ITML(MetricLearner):
    """The metric nearest to a prior, in LogDet divergence, that keeps similar pairs under a bound and others over one.

    A pair may move its bound, at the LogDet cost of the move. The best move is to the pair's own distance, which
    leaves a smooth problem in M alone: L-BFGS solves it for all pairs at once, where the paper projects on each.

    Args:
        gamma: The cost of moving bounds, for each row in the pairs. Raising it follows the pairs more than the prior.
        prior: "covariance" for the inverse covariance, "identity", or a positive definite matrix.
        bounds: The squared distances (upper for similar, lower for dissimilar). None takes a quarter of the 5th
            percentile, and the 95th, of the pairs under the prior. The values used are `bounds_`.
        n_pairs: The most pairs of each kind to draw from `y`; None takes all.
    """

    gamma: float = 1.0
    prior: str | ArrayLike = "covariance"
    bounds: tuple[float, float] | None = None
    n_pairs: int | None = 10_000
    max_iter: int = 300
    tol: float = 1e-4
    random_state: Seed = 0

    def _learn(self, X: np.ndarray, similar: np.ndarray, dissimilar: np.ndarray, width: int) -> Solution | None:
        root = self._prior_root(X)
        rows, pairs, same = stack(X, similar, dissimilar)
        rows = rows @ root
        cost = self.gamma * len(rows) / len(pairs)
        distances = squared_distances(rows, pairs)
        movable = distances > 1e-20 * distances.max()  # No metric can separate identical rows.
        if not movable.any():
            return None
        pairs, same = pairs[movable], same[movable]
        default = np.percentile(distances[movable], BOUND_PERCENTILES) * BOUND_FACTORS
        self.bounds_ = np.asarray(default if self.bounds is None else self.bounds, dtype=float)
        if self.bounds_.shape != (2,) or not 0 < self.bounds_[0] <= self.bounds_[1] < np.inf:
            raise ValueError(f"bounds must be two positive numbers, the smaller first, but is {self.bounds!r}")

        # About the loss's curvature; in these coordinates it needs a few times fewer iterations.
        pull = cost * same.sum() / self.bounds_[0] * scatter(rows, pairs[same]) if same.any() else 0 * root
        basis = matrix_power(pull, -0.5, 1)
        loss = partial(itml_loss, rows @ basis, pairs, same, self.bounds_, cost, basis @ basis)
        run = Run(self.max_iter, self.tol)
        point, converged = lbfgs(loss, np.eye(width).ravel(), run)
        return Solution(point.reshape(width, width) @ basis @ root.T, converged, run.n_iter)

    def _prior_root(self, X: np.ndarray) -> np.ndarray:
        """R such that the prior is the Euclidean metric of X R."""
        identity = np.eye(X.shape[1])
        if isinstance(self.prior, str):
            if self.prior not in ("identity", "covariance"):
                raise ValueError(f'prior must be "identity", "covariance" or a matrix, but is {self.prior!r}')
            if self.prior == "identity":
                return np.diag(self.scale_)
            # The ridge is about the error of a covariance from so few rows.
            return matrix_power(X.T @ X / len(X), -0.5, X.shape[1] / len(X))
        prior = np.asarray(self.prior, dtype=float)
        if prior.shape != identity.shape or not np.allclose(prior, prior.T) or np.linalg.eigvalsh(prior)[0] <= 0:
            raise ValueError(f"prior must be a symmetric positive definite matrix of shape {identity.shape}")
        return self.scale_[:, None] * np.linalg.cholesky(prior)


def itml_loss(
    X: np.ndarray,
    pairs: np.ndarray,
    same: np.ndarray,
    bounds: np.ndarray,
    cost: float,
    inverse_prior: np.ndarray,
    point: np.ndarray,
) -> tuple[float, np.ndarray]:
    """trace(M inverse_prior) - log det M + cost * sum of (r - log r - 1), r = distance / bound where it is broken."""
    L = point.reshape(inverse_prior.shape)
    mapped = X @ L.T
    limits = np.where(same, *bounds)
    ratios = np.maximum(squared_distances(mapped, pairs) / limits, 1e-300)
    ratios = np.where(same, np.maximum(ratios, 1), np.minimum(ratios, 1))
    sign, log_determinant = np.linalg.slogdet(L)
    if sign == 0:
        return np.inf, np.zeros_like(point)
    loss = np.vdot(L @ inverse_prior, L) - 2 * log_determinant + cost * (ratios - np.log(ratios) - 1).sum()
    gradient = 2 * (L @ inverse_prior - np.linalg.inv(L).T)
    return float(loss), (gradient + map_gradient(X, mapped, pairs, cost * (1 - 1 / ratios) / limits)).ravel()
