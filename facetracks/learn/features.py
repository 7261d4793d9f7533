"""The features that the joint classifier is linear in."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from sklearn.metrics.pairwise import polynomial_kernel, rbf_kernel
from sklearn.preprocessing import normalize

from facetracks.learn.pairs import blocks

ROW_BLOCK = 4096
MOST_ROTATED = 1024  # Wider features are only rescaled: their eigenvectors cost more than the iterations they save.


def moments(X: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each feature's mean and variance, under weights that sum to 1."""
    parts = blocks(len(X), ROW_BLOCK)
    origin = X[weights.argmax()].astype(float)  # Makes the variance of a constant feature exactly 0.
    mean = origin + np.sum([weights[part] @ (X[part] - origin) for part in parts], axis=0)
    return mean, np.sum([weights[part] @ (X[part] - mean) ** 2 for part in parts], axis=0)


@dataclass(frozen=True)
class Design:
    """Features ready for a solver: with an intercept, they are centred and end in a constant column.

    The intercept decays like any weight. Left free, it lets entropy and candidate sets give every row to one class.
    """

    X: np.ndarray
    mean: np.ndarray
    spread: float  # The root of the features' mean variance, and the value of the constant column.
    is_feature: np.ndarray
    variances: np.ndarray  # Along `axes`, or along the columns if there are none.
    axes: np.ndarray | None

    @classmethod
    def build(cls, features: np.ndarray, weights: np.ndarray, intercept: bool) -> Self:
        n_rows, width = features.shape
        mean, variances = moments(features, weights)
        if not intercept:
            mean, variances = np.zeros(width), variances + mean**2
        spread = float(np.sqrt(variances.mean())) or 1.0
        X = np.full((n_rows, width + intercept), spread, features.dtype)
        np.subtract(features, mean, out=X[:, :width], casting="same_kind")
        axes = None
        if width <= MOST_ROTATED:
            covariance = np.zeros((width, width))
            for part in blocks(n_rows, ROW_BLOCK):
                weighted = X[part, :width] * np.sqrt(weights[part, None])
                covariance += weighted.T @ weighted
            axes = np.eye(X.shape[1])
            variances, axes[:width, :width] = np.linalg.eigh(covariance)
        variances = np.append(np.maximum(variances, 1e-9 * spread**2), [spread**2] * intercept)
        return cls(X, mean, spread, np.arange(X.shape[1]) < width, variances, axes)

    def take(self, rows: np.ndarray) -> Self:
        return replace(self, X=self.X[rows])

    def to_axes(self, weights: np.ndarray) -> np.ndarray:
        return weights if self.axes is None else self.axes.T @ weights

    def from_axes(self, weights: np.ndarray) -> np.ndarray:
        return weights if self.axes is None else self.axes @ weights

    def split(self, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The coefficients (classes, features) and intercepts for the features as they were given."""
        coefficients = weights[self.is_feature]
        return coefficients.T, self.spread * weights[~self.is_feature].sum(axis=0) - self.mean @ coefficients


class KernelMap:
    """Kernel values to prototypes, whitened so that weight decay is the norm of the function (Nyström's method).

    Rows are centred and scaled to a mean squared length of 1. Then poly is (1 + a.b / width)^degree and rbf is
    exp(-|a - b|^2 / width). angular is rbf after each centred row is scaled to length 1.
    """

    def __init__(
        self, kernel: str, width: float, degree: int, X: np.ndarray, weights: np.ndarray, prototypes: np.ndarray
    ) -> None:
        self.kernel, self.width, self.degree, self.prototypes = kernel, width, degree, prototypes
        self.mean, variances = moments(X, weights)
        self.length = float(np.sqrt(variances.sum())) or 1.0
        values, vectors = np.linalg.eigh(self._similarities(prototypes))
        kept = values > 1e-8 * values[-1]
        self.whitening = vectors[:, kept] / np.sqrt(values[kept])

    def __call__(self, X: np.ndarray) -> np.ndarray:
        features = np.empty((len(X), self.whitening.shape[1]), X.dtype)
        for part in blocks(len(X), ROW_BLOCK):
            features[part] = self._similarities(X[part]) @ self.whitening
        return features

    def _similarities(self, X: np.ndarray) -> np.ndarray:
        rows, prototypes = (X - self.mean) / self.length, (self.prototypes - self.mean) / self.length
        if self.kernel == "poly":
            return polynomial_kernel(rows, prototypes, degree=self.degree, gamma=1 / self.width, coef0=1)
        if self.kernel == "angular":
            rows, prototypes = normalize(rows), normalize(prototypes)
        return rbf_kernel(rows, prototypes, gamma=1 / self.width)


def choose_prototypes(X: np.ndarray, labelled: np.ndarray, usable: np.ndarray, count: int, seed: int) -> np.ndarray:
    """Up to `count` distinct rows at random; labelled rows get half of the places if they can fill them."""
    rng = np.random.default_rng(seed)
    labelled, others = rng.permutation(np.flatnonzero(labelled)), np.flatnonzero(usable & ~labelled)
    first = (count + 1) // 2
    order = np.concatenate([labelled[:first], rng.permutation(np.concatenate([labelled[first:], others]))])
    order = order[: 4 * count]  # Room to pass over duplicates.
    distinct = np.sort(np.unique(X[order], axis=0, return_index=True)[1])
    return np.unique(X[order[distinct[:count]]], axis=0)
