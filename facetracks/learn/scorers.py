"""Scores of each row for the classes that it lists, as functions of parameters with a standard normal prior.

X is (rows, d) with unit rows, `listed` is (rows, S) class numbers, and scores are (rows, S) log-odds against "nobody".
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from scipy.sparse import csr_array

from facetracks.learn.pairs import blocks

Backward = Callable[[np.ndarray], np.ndarray]  # From a gradient in the scores to one in the parameters.
_ROWS_AT_ONCE = 512


class Scorer(Protocol):
    size: int

    def __call__(self, parameters: np.ndarray) -> tuple[np.ndarray, Backward]: ...


def listed_entries(matrix: csr_array, listed: np.ndarray) -> np.ndarray:
    """The entries of a (rows, classes) matrix at each row's listed classes."""
    rows = np.repeat(np.arange(len(listed)), listed.shape[1])
    return np.asarray(matrix[rows, listed.ravel()] if listed.size else []).reshape(listed.shape)


def spread_entries(values: np.ndarray, listed: np.ndarray, n_classes: int) -> csr_array:
    """The inverse of `listed_entries`."""
    starts = np.arange(len(listed) + 1) * listed.shape[1]
    return csr_array((values.ravel(), listed.ravel(), starts), (len(listed), n_classes))


def _listed_dots(X: np.ndarray, vectors: np.ndarray, listed: np.ndarray) -> np.ndarray:
    dots = np.empty(listed.shape, X.dtype)
    for rows in blocks(len(X), _ROWS_AT_ONCE):
        dots[rows] = np.vecdot(vectors[listed[rows]], X[rows, None])
    return dots


@dataclass(frozen=True)
class Prototypes:
    """Each class's direction, estimated from its seeds.

    A row of class k is taken to be r * u_k plus noise, for its reliability r and a unit vector u_k. `means` are the
    posterior means of u, so a prototype with few or poor seeds is short, and says less.
    """

    X: np.ndarray
    reliability: np.ndarray
    spread: float  # The standard deviation of a cosine.
    weights: csr_array  # (rows, classes)
    sums: np.ndarray
    precisions: np.ndarray

    @classmethod
    def from_seeds(cls, X: np.ndarray, reliability: np.ndarray, seeds: csr_array, spread: float) -> "Prototypes":
        weights = csr_array(seeds.multiply((reliability / (1 - reliability**2))[:, None])).astype(X.dtype)
        return cls(X, reliability.astype(X.dtype), spread, weights, weights.T @ X, 1 + weights.T @ reliability)

    @property
    def means(self) -> np.ndarray:
        return (self.sums / self.precisions[:, None]).astype(self.X.dtype)

    def log_ratios(self, dots: np.ndarray, squares: np.ndarray, rows: slice = slice(None)) -> np.ndarray:
        """Of a class against nobody, from rows' dot products with prototypes and the prototypes' squared lengths."""
        reliability = self.reliability[rows, None]
        return (dots - reliability / 2 * squares) * (reliability / self.spread**2)

    def log_ratios_of_pairs(self, pairs: np.ndarray) -> np.ndarray:
        """That two prototypes are one class, against their being two."""
        first, second = self.means[pairs.T]
        return (np.vecdot(first, second) - np.vecdot(first, first) * np.vecdot(second, second) / 2) / self.spread**2

    def left_out(self, listed: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Dots and squares with each prototype as the other rows make it, or a seed would prove its own class."""
        own, dots = listed_entries(self.weights, listed), _listed_dots(self.X, self.sums, listed)
        precisions = self.precisions[listed] - own * self.reliability[:, None]
        squares = np.vecdot(self.sums, self.sums)[listed] - 2 * own * dots + own**2
        return (dots - own) / precisions, squares.clip(min=0) / precisions**2


class PrototypeScorer:
    """The parameters move the prototypes away from their seeds, in units of `freedom` standard errors."""

    def __init__(self, prototypes: Prototypes, listed: np.ndarray, blank: np.ndarray, freedom: float) -> None:
        """`blank` is the probability that a row's vector says nothing about its class."""
        self._prototypes, self._listed, self._start = prototypes, listed, prototypes.means
        dtype = prototypes.X.dtype
        self._steps = (freedom * prototypes.spread / np.sqrt(prototypes.precisions))[:, None].astype(dtype)
        self._blank = blank[:, None].astype(dtype).clip(1e-12, 1 - 1e-6)
        self._own_share = (prototypes.log_ratios(*prototypes.left_out(listed)) - self._ratios(self._start)).astype(
            dtype
        )
        self.size = self._start.size

    def means(self, parameters: np.ndarray) -> np.ndarray:
        return self._start + self._steps * parameters.reshape(self._start.shape)

    def __call__(self, parameters: np.ndarray) -> tuple[np.ndarray, Backward]:
        prototypes, means = self._prototypes, self.means(parameters)
        informative = (1 - self._blank) * np.exp((self._ratios(means) + self._own_share).clip(-60, 60))
        ratios = informative + self._blank

        def backward(gradient: np.ndarray) -> np.ndarray:
            pulls = gradient * informative / ratios * (prototypes.reliability[:, None] / prototypes.spread**2)
            pulls = spread_entries(pulls, self._listed, len(means)).T
            return (self._steps * (pulls @ prototypes.X - (pulls @ prototypes.reliability)[:, None] * means)).ravel()

        return np.log(ratios), backward

    def _ratios(self, means: np.ndarray) -> np.ndarray:
        dots = _listed_dots(self._prototypes.X, means, self._listed)
        return self._prototypes.log_ratios(dots, np.vecdot(means, means)[self._listed])


class LinearScorer:
    """Multinomial logistic regression on any features. It shifts belief between classes, not away from nobody."""

    def __init__(self, features: np.ndarray, listed: np.ndarray, n_classes: int) -> None:
        self._features, self._listed, self._n_classes = features, listed, n_classes
        self.size = n_classes * features.shape[1]

    def __call__(self, parameters: np.ndarray) -> tuple[np.ndarray, Backward]:
        def backward(gradient: np.ndarray) -> np.ndarray:
            return (spread_entries(_centred(gradient), self._listed, self._n_classes).T @ self._features).ravel()

        return _centred(_listed_dots(self._features, parameters.reshape(self._n_classes, -1), self._listed)), backward


def _centred(values: np.ndarray) -> np.ndarray:
    return values - values.mean(axis=1, keepdims=True)
