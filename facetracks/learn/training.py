"""One model's training: the labelled term first, then the whole loss."""

from dataclasses import dataclass, field, replace

import numpy as np

from facetracks.learn.features import Design
from facetracks.learn.loss import linear_loss
from facetracks.learn.objective import Objective, Regularisers
from facetracks.learn.solvers import SOLVERS, Run
from facetracks.learn.targets import Targets, shares


@dataclass
class Model:
    weights: np.ndarray
    converged: bool = False
    n_iter: int = 0
    history: list[dict[str, float]] = field(default_factory=list)


@dataclass
class EarlyStopping:
    """Remembers the weights that suit held-out labels best."""

    X: np.ndarray
    targets: Targets
    label_noise: float
    patience: int
    best: np.ndarray | None = None
    best_loss: float = np.inf
    waited: int = 0

    def loss(self, weights: np.ndarray) -> float:
        loss = linear_loss(weights, self.X, self.targets, self.label_noise)[0]["labelled"]
        self.waited += 1
        if loss < self.best_loss:
            self.best, self.best_loss, self.waited = weights, loss, 0
        return loss


def train(
    design: Design,
    targets: Targets,
    regularisers: Regularisers,
    solver: str,
    run: Run,
    held_out: np.ndarray,
    patience: int,
) -> Model:
    """Minimise the loss. With `held_out` rows, their labels only say when to stop."""
    stopping = None
    if len(held_out):
        stopping = EarlyStopping(design.X[held_out], targets.labelled(held_out), regularisers.label_noise, patience)
        label_weight = targets.label_weight.copy()
        label_weight[held_out] = 0
        targets = replace(targets, label_weight=shares(label_weight))

    # Label noise, entropy and links are not convex, so they start from the plain labelled solution.
    rows = np.flatnonzero(targets.label_weight)
    stages = [Objective(design.take(rows), targets.labelled(rows), replace(regularisers, label_noise=0), run.seed)]
    if targets.beyond_labels:
        stages.append(Objective(design, targets, regularisers, run.seed))
    elif regularisers.label_noise:
        stages.append(Objective(stages[0].design, stages[0].targets, regularisers, run.seed))

    model = Model(np.zeros((design.X.shape[1], targets.n_classes)))
    for objective in stages:
        model = _minimise(objective, model.weights, solver, run, stopping)
    if regularisers.l1:  # Inside the rounded corner, the slope is below l1: the exact optimum there is 0.
        model.weights[np.abs(model.weights) < stages[0].corner] = 0
    return model


def _minimise(objective: Objective, start: np.ndarray, solver: str, run: Run, stopping: EarlyStopping | None) -> Model:
    history: list[dict[str, float]] = []

    def watch(point: np.ndarray) -> bool:
        history.append(objective.terms | {"total": sum(objective.terms.values())})
        if stopping is None:
            return False
        history[-1]["validation"] = stopping.loss(objective.weights(point))
        return stopping.waited > stopping.patience

    if stopping:
        stopping.waited = 0
    point = objective.point(start)
    objective(point)
    watch(point)
    run = replace(run, watch=watch)
    point, converged = SOLVERS[solver](objective, point, run)
    if stopping and stopping.best is not None:
        return Model(stopping.best, converged or stopping.waited > stopping.patience, run.n_iter, history)
    return Model(objective.weights(point), converged, run.n_iter, history)
