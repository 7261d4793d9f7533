"""What the metrics share. Each learns a map L, `components_`; the metric is d(a, b)^2 = (a - b)' M (a - b), M = L'L."""

import warnings
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from facetracks.learn.options import check_numbers
from facetracks.learn.pairs import (
    UNLABELLED,
    Seed,
    check_apart,
    check_pairs,
    dissimilar_pairs,
    encode_labels,
    similar_pairs,
)

RIDGE = 1e-9  # Keeps singular scatters invertible when the user turns regularisation off.


class Supervision(NamedTuple):
    labels: np.ndarray
    similar: np.ndarray
    dissimilar: np.ndarray


class Solution(NamedTuple):
    components: np.ndarray
    converged: bool = True
    n_iter: int = 1


class MetricLearner(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """A Mahalanobis metric learnt from labels, pairs or both.

    Subclasses see rows centred and divided by `scale_`, so no option depends on the features' units.
    After `fit`: `components_`, `converged_` and `n_iter_`.
    """

    n_pairs: int | None
    random_state: Seed

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike | None = None,
        *,
        similar: ArrayLike | None = None,
        dissimilar: ArrayLike | None = None,
    ) -> Self:
        """Learn from `y` (-1 where unlabelled) and from (m, 2) arrays of row indices; either may be left out."""
        check_numbers(self.get_params())
        if y is None and similar is None and dissimilar is None:
            raise ValueError(f"{type(self).__name__} requires y to be passed, but the target y is None; or pass pairs")
        if y is None:
            rows = validate_data(self, X, dtype=np.float64)
            labels = np.full(len(rows), UNLABELLED)
        else:
            rows, y = validate_data(self, X, y, dtype=np.float64)
            labels = encode_labels(y)[1]
        given = Supervision(
            labels, check_pairs(similar, len(rows), "similar"), check_apart(dissimilar, len(rows), "dissimilar")
        )
        width = getattr(self, "n_components", None) or rows.shape[1]
        if width > rows.shape[1]:
            raise ValueError(f"n_components is {width}, but X has only {rows.shape[1]} feature(s)")

        rows = rows - rows[0]  # Exact for constant features, which the mean alone would turn into rounding noise.
        rows -= rows.mean(axis=0)
        self.scale_ = self._scale(np.einsum("ij,ij->j", rows, rows) / len(rows))
        rows /= self.scale_
        solution = self._solve(rows, given, width)
        if solution is None:
            solution = Solution(principal_axes(rows * self.scale_, width) * self.scale_, converged=False)
            problem = "needs both similar and dissimilar rows, and keeps the Euclidean metric"
        else:
            problem = f"stopped after {solution.n_iter} iterations without converging; raise max_iter or tol"
        if not solution.converged:
            warnings.warn(f"{type(self).__name__} {problem}", ConvergenceWarning, stacklevel=2)
        self.components_ = solution.components / self.scale_
        self.converged_, self.n_iter_ = bool(solution.converged), max(1, solution.n_iter)
        self._n_features_out = len(self.components_)
        return self

    def transform(self, X: ArrayLike) -> np.ndarray:
        """Rows in the space where the learnt metric is Euclidean."""
        check_is_fitted(self)
        rows = validate_data(self, X, dtype=[np.float64, np.float32], reset=False)
        return rows @ self.components_.T.astype(rows.dtype)

    def get_mahalanobis_matrix(self) -> np.ndarray:
        check_is_fitted(self)
        return self.components_.T @ self.components_

    def _scale(self, variances: np.ndarray) -> np.ndarray:
        """Each feature's deviation. A constant feature gets the largest, so that rounding noise stays small."""
        return np.sqrt(np.where(variances > 1e-20 * variances.max(), variances, variances.max() or 1.0))

    def _solve(self, X: np.ndarray, given: Supervision, width: int) -> Solution | None:
        """Learn from the pairs that the labels imply and the given ones, if there are some of each kind."""
        similar = np.vstack([similar_pairs(given.labels, self.n_pairs, random_state=self.random_state), given.similar])
        drawn = dissimilar_pairs(given.labels, self.n_pairs, random_state=self.random_state)
        dissimilar = np.vstack([drawn, given.dissimilar])
        return self._learn(X, similar, dissimilar, width) if len(similar) and len(dissimilar) else None

    def _learn(self, X: np.ndarray, similar: np.ndarray, dissimilar: np.ndarray, width: int) -> Solution | None:
        """A map with `width` rows, or None if there is nothing to learn from."""
        raise NotImplementedError

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


def eigen(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Eigenvalues of a symmetric matrix, largest first and clipped at 0, and the eigenvectors as rows."""
    values, vectors = np.linalg.eigh(matrix)
    return np.maximum(values[::-1], 0), vectors.T[::-1]


def matrix_power(matrix: np.ndarray, power: float, ridge: float = 0) -> np.ndarray:
    """(matrix + ridge I) ** power, for a positive semi-definite matrix."""
    values, vectors = eigen(matrix)
    return vectors.T * (values + ridge + RIDGE) ** power @ vectors


def factor(matrix: np.ndarray) -> np.ndarray:
    """L such that L'L is the nearest positive semi-definite matrix, with the strongest direction first."""
    values, vectors = eigen(matrix)
    return np.sqrt(values)[:, None] * vectors


def principal_axes(X: np.ndarray, width: int) -> np.ndarray:
    return eigen(X.T @ X)[1][:width]
