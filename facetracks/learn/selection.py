"""Choosing the weight decay and the kernel from the training rows alone."""

import zlib
from typing import NamedTuple

import numpy as np

from facetracks.learn.features import Design
from facetracks.learn.loss import row_losses
from facetracks.learn.objective import Objective, Regularisers
from facetracks.learn.solvers import Run, lbfgs
from facetracks.learn.targets import Targets, shares

N_FOLDS = 5
MOST_SCORES = 1_000_000  # Rows x classes in the search: more choose better on large sets, and take longer.
ENOUGH_HELD_OUT = 1500  # Further folds are skipped once this many rows are held out.
# The prior precision of a weight, in units of the features' mean squared length. Under stronger decay than the
# first, probabilities are too flat for entropy and links to act on.
PRECISIONS = 10.0 ** np.arange(-0.5, -7.1, -0.5)
FALLBACK_PRECISION = 0.1  # For labels too few to hold any out.
# The decay that ranks classes best leaves probabilities too flat, so likelihood alone would choose too little decay.
# Each decay is therefore judged with its scores multiplied by the best of these factors.
SHARPNESSES = (1, 1.4, 2, 2.8, 4, 5.6, 8)
KERNEL_ERRORS = 2  # Standard errors by which a kernel must beat the linear model: fewer let chance choose it.


class Trial(NamedTuple):
    l2: float
    sharpness: float
    losses: np.ndarray  # Of each held-out row, under that decay.


def content_ranks(X: np.ndarray, labels: np.ndarray, seed: int = 0) -> np.ndarray:
    """Numbers for the distinct rows, by class and then at random. Taken modulo k they are stratified folds that
    do not depend on the rows' order, and that keep duplicates together."""
    keys = [zlib.crc32(row.tobytes(), seed) for row in X]
    return np.unique((labels.astype(np.int64) << 32) + keys, return_inverse=True)[1]


class CrossValidation:
    """Held-out likelihood of the labelled term, on a sample of the labelled rows if there are very many."""

    def __init__(self, X: np.ndarray, targets: Targets, label_noise: float, rng: np.random.Generator) -> None:
        labelled = np.flatnonzero(targets.label_weight)
        self.rows = np.sort(rng.permutation(labelled)[: MOST_SCORES // max(targets.n_classes, 100)])
        self.targets, self.label_noise = targets.labelled(self.rows), label_noise
        labels = self.targets.labels
        ranks = content_ranks(X[self.rows], labels)
        self.n_distinct = int(ranks.max()) + 1
        self.sampled_share = len(self.rows) / len(labelled)
        self.splits: list[tuple[np.ndarray, np.ndarray]] = []
        self.held = np.empty(0, np.intp)
        for fold in range(N_FOLDS):
            train = np.flatnonzero(ranks % N_FOLDS != fold)
            # A class that a fold has never seen cannot be predicted, and would favour the strongest decay.
            held = np.flatnonzero((ranks % N_FOLDS == fold) & ((labels < 0) | np.isin(labels, labels[train])))
            if len(train) and len(held) and len(self.held) < ENOUGH_HELD_OUT:
                self.splits.append((train, held))
                self.held = np.append(self.held, held)
        self.n_held = len(np.unique(ranks[self.held]))

    def search(self, design: Design) -> Trial:
        """The strongest decay whose loss is within one standard error of the best."""
        unit = design.spread**2 * design.is_feature.sum() / self.n_distinct
        if not self.splits:
            return Trial(float(FALLBACK_PRECISION * unit * self.sampled_share), 1, np.empty(0))
        folds = [(design.take(self.rows[train]), self.targets.labelled(train)) for train, _ in self.splits]
        weights = [np.zeros((design.X.shape[1], self.targets.n_classes)) for _ in folds]
        losses, curves = [], []
        for precision in PRECISIONS:
            regularisers = Regularisers(precision * unit * N_FOLDS / (N_FOLDS - 1), label_noise=self.label_noise)
            for index, fold in enumerate(folds):
                objective = Objective(*fold, regularisers)
                point = lbfgs(objective, objective.point(weights[index]), Run(max_iter=50, tol=1e-3))[0]
                weights[index] = objective.weights(point)
            curves.append([self._held_losses(design, weights, sharpness) for sharpness in SHARPNESSES])
            losses.append(min(curves[-1], key=self._mean))
            means = [self._mean(each) for each in losses]
            if len(means) - np.argmin(means) > 2 or means[-1] < 1e-3:
                break
        chosen = self._first_good(losses)
        sharpness = SHARPNESSES[self._first_good(curves[chosen])]
        return Trial(float(PRECISIONS[chosen] * unit * self.sampled_share), sharpness, losses[chosen])

    def gain(self, trial: Trial, baseline: Trial) -> float:
        """A lower confidence bound on how much lower the trial's loss is than the baseline's."""
        return self._sure_gain(baseline.losses - trial.losses, KERNEL_ERRORS)

    def _first_good(self, losses: list[np.ndarray]) -> int:
        """The first that is within one standard error of the best."""
        best = min(losses, key=self._mean)
        return next(index for index, each in enumerate(losses) if self._sure_gain(each - best, 1) <= 1e-3)

    def _held_losses(self, design: Design, weights: list[np.ndarray], sharpness: float) -> np.ndarray:
        parts = [
            row_losses(sharpness * fitted, design.X[self.rows[held]], self.targets.labelled(held), self.label_noise)
            for fitted, (_, held) in zip(weights, self.splits, strict=True)
        ]
        return np.concatenate(parts)

    def _mean(self, values: np.ndarray) -> float:
        return float(shares(self.targets.label_weight[self.held]) @ values)

    def _sure_gain(self, gains: np.ndarray, errors: float) -> float:
        mean = self._mean(gains)
        return mean - errors * (self._mean((gains - mean) ** 2) / self.n_held) ** 0.5
