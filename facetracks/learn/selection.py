"""Choosing the weight decay from the training rows alone."""

import zlib

import numpy as np

from facetracks.learn.features import Design
from facetracks.learn.loss import joint_loss
from facetracks.learn.objective import Objective, Regularisers
from facetracks.learn.solvers import Run, lbfgs
from facetracks.learn.targets import Targets

N_FOLDS = 5
MOST_SCORES = 2_000_000  # Rows x classes in the search: more choose better on large sets, and take longer.
ENOUGH_HELD_OUT = 1500  # Further folds are skipped once this many rows are held out.
# The prior precision of a weight, in units of the features' mean squared length; strongest first.
PRECISIONS = 10.0 ** np.arange(1.0, -5.1, -0.5)
FALLBACK_PRECISION = 0.1  # For labels too few to hold any out.


def assign_folds(X: np.ndarray, targets: Targets, n_folds: int, seed: int = 0) -> np.ndarray:
    """Stratified folds that depend on what rows hold, not on their order, so that duplicates share a fold."""
    keys = [zlib.crc32(row.tobytes(), seed) for row in X]
    return np.unique((targets.labels.astype(np.int64) << 32) + keys, return_inverse=True)[1] % n_folds


def choose_l2(design: Design, targets: Targets, folds: np.ndarray, total_weight: float, label_noise: float) -> float:
    """The weight decay under which the labelled term has the best cross-validated likelihood.

    `design` and `targets` hold labelled rows only, and `total_weight` is the number of labels that they stand for.
    """
    unit = design.spread**2 * design.penalised.sum()
    splits = []
    for fold in np.unique(folds):
        train = np.flatnonzero(folds != fold)
        # A class that a fold has never seen cannot be predicted, and would only ask for endless decay.
        held = np.flatnonzero((folds == fold) & ((targets.labels < 0) | np.isin(targets.labels, targets.labels[train])))
        if len(train) and len(held):
            splits.append((train, held))
        if sum(len(held) for _, held in splits) >= ENOUGH_HELD_OUT:
            break
    if not splits:
        return float(FALLBACK_PRECISION * unit / total_weight)

    weights = [np.zeros((design.X.shape[1], targets.n_classes)) for _ in splits]
    losses: list[float] = []
    for precision in PRECISIONS:
        losses.append(0.0)
        for index, (train, held) in enumerate(splits):
            l2 = precision * unit / (total_weight * targets.label_weight[train].sum())
            objective = Objective(design.take(train), targets.labelled(train), Regularisers(l2, 0, 0, label_noise))
            point = lbfgs(objective, objective.point(weights[index]), Run(max_iter=50, tol=1e-3))[0]
            weights[index] = objective.weights(point)
            terms = joint_loss(weights[index], design.X[held], targets.labelled(held), label_noise)[0]
            losses[-1] += terms["labelled"] * targets.label_weight[held].sum()
        if len(losses) - np.argmin(losses) > 2:
            break
    return float(PRECISIONS[np.argmin(losses)] * unit / total_weight)
