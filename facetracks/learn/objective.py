"""The joint loss with its regularisers, as a function of one flat vector that any solver can move."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from facetracks.learn.features import Design
from facetracks.learn.loss import linear_loss
from facetracks.learn.targets import Targets

CURVATURE = 0.2  # A typical summed P(1 - P) at the optimum. It only conditions the problem; the optimum is the same.
L1_CORNER = 1e-3  # |w| is rounded off for weights that move a score by less: smaller is more exact, and slower.
DROPOUT_DRAWS = 8  # Fixed masks that a full-batch loss averages: more are closer to the expectation, and slower.


@dataclass(frozen=True)
class Regularisers:
    l2: float
    l1: float = 0
    dropout: float = 0
    label_noise: float = 0


class Objective:
    """Solvers move a `point`: the weights in coordinates where the loss curves about equally in every direction."""

    def __init__(self, design: Design, targets: Targets, regularisers: Regularisers, seed: int = 0) -> None:
        self.design, self.targets, self.regularisers, self.seed = design, targets, regularisers, seed
        self.terms: dict[str, float] = {}  # Of the latest full evaluation.
        self.corner = L1_CORNER / design.spread
        decay = regularisers.l2 + regularisers.l1 * design.spread
        curvatures = design.variances * CURVATURE / targets.n_classes + decay
        self._steps = (curvatures + 1e-9 * curvatures.max())[:, None] ** -0.5

    def weights(self, point: np.ndarray) -> np.ndarray:
        return self.design.from_axes(self._steps * point.reshape(len(self._steps), -1))

    def point(self, weights: np.ndarray) -> np.ndarray:
        return (self.design.to_axes(weights) / self._steps).ravel()

    def __call__(self, point: np.ndarray) -> tuple[float, np.ndarray]:
        draws = DROPOUT_DRAWS if self.regularisers.dropout else 1
        self.terms, gradient = self._evaluate(point, self.design.X, self.targets, self.seed, draws)
        return sum(self.terms.values()), gradient

    def batches(self, size: int, rng: np.random.Generator) -> Iterator[tuple[np.ndarray, Targets]]:
        """One epoch: every row's term and every link once, each batch an unbiased estimate of the whole."""
        n_rows, n_links = len(self.design.X), len(self.targets.links)
        count = -(-max(n_rows, n_links) // size)
        for rows, links in zip(*(np.array_split(rng.permutation(n), count) for n in (n_rows, n_links)), strict=True):
            needed, targets = self.targets.batch(rows, links, count)
            yield self.design.X[needed], targets

    def batch_gradient(self, point: np.ndarray, X: np.ndarray, targets: Targets, seed: int) -> np.ndarray:
        return self._evaluate(point, X, targets, seed, 1)[1]

    def _evaluate(
        self, point: np.ndarray, X: np.ndarray, targets: Targets, seed: int, draws: int
    ) -> tuple[dict[str, float], np.ndarray]:
        weights = self.weights(point)
        penalty, gradient = self._penalty(weights)
        terms: dict[str, float] = {}
        for draw in range(draws):
            values, slope = linear_loss(weights, self._drop(X, [seed, draw]), targets, self.regularisers.label_noise)
            terms = {name: terms.get(name, 0) + value / draws for name, value in values.items()}
            gradient += slope / draws
        return terms | {"penalty": penalty}, (self._steps * self.design.to_axes(gradient)).ravel()

    def _penalty(self, weights: np.ndarray) -> tuple[float, np.ndarray]:
        l2, l1 = self.regularisers.l2, self.regularisers.l1
        value, gradient = l2 / 2 * np.vdot(weights, weights), l2 * weights
        if l1:
            sign = np.clip(weights / self.corner, -1, 1)
            value += l1 * np.vdot(sign, weights - sign * self.corner / 2)
            gradient += l1 * sign
        return float(value), gradient

    def _drop(self, X: np.ndarray, seed: list[int]) -> np.ndarray:
        if not self.regularisers.dropout:
            return X
        rates = (self.regularisers.dropout * self.design.is_feature).astype(X.dtype)
        return X * (np.random.default_rng(seed).random(X.shape, np.float32) >= rates) / (1 - rates)
