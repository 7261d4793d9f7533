"""Minimisers. Each takes an objective, a start and a `Run`, and returns the point and whether it converged."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from threadpoolctl import ThreadpoolController

from facetracks.learn.objective import Objective

Function = Callable[[np.ndarray], tuple[float, np.ndarray]]
Result = tuple[np.ndarray, bool]

STALL = 0.01  # An iteration that gains less than this share of `tol` has converged too.
MOMENTUM = 0.9
RMS_MEMORY = 0.9
EPOCH_PATIENCE = 3  # Epochs without a gain before the learning rate is halved.
HALVINGS = 6  # Halvings after which mini-batch descent has converged.


@dataclass
class Run:
    """Limits of one minimisation. `watch` sees each iterate after its evaluation, and returns True to stop."""

    max_iter: int
    tol: float
    watch: Callable[[np.ndarray], bool] = lambda point: False
    learning_rate: float = 0.1
    batch_size: int = 256
    seed: int = 0
    memory: int = 10  # Steps that L-BFGS remembers.
    n_iter: int = 0

    def step(self, point: np.ndarray) -> bool:
        self.n_iter += 1
        return self.watch(point)


def lbfgs(objective: Function, start: np.ndarray, run: Run) -> Result:
    options = {"ftol": STALL * run.tol, "maxls": 50, "maxfun": np.inf, "maxcor": run.memory}
    return _scipy(objective, start, run, "L-BFGS-B", options)


def _scipy(objective: Function, start: np.ndarray, run: Run, method: str, options: dict[str, float]) -> Result:
    def callback(point: np.ndarray) -> None:
        if run.step(point):
            raise StopIteration

    options = options | {"maxiter": run.max_iter, "gtol": run.tol}
    with _scipy_threads().limit(limits=1):
        result = minimize(objective, start, jac=True, method=method, callback=callback, options=options)
    return result.x, bool(result.success)


@cache
def _scipy_threads() -> ThreadpoolController:
    """SciPy's wheels bring a BLAS of their own. Its idle threads spin against NumPy's, and slow a fit tenfold."""
    pools = ThreadpoolController()
    paths = [pool["filepath"] for pool in pools.info()]
    return pools.select(filepath=[path for path in paths if {"scipy", "scipy.libs"} & set(Path(path).parts[-3:])])


def rprop(objective: Function, start: np.ndarray, run: Run) -> Result:
    """iRprop-: each coordinate's step grows while its slope keeps its sign, and shrinks when it flips."""
    point, steps, previous = start, np.full(len(start), 0.01), np.zeros(len(start))
    gradient = objective(point)[1]
    for _ in range(run.max_iter):
        agreement = np.sign(gradient) * previous
        steps = np.clip(steps * np.select([agreement > 0, agreement < 0], [1.2, 0.5], 1.0), 1e-12, 1.0)
        previous = np.where(agreement < 0, 0, np.sign(gradient))
        point = point - steps * previous
        gradient = objective(point)[1]
        if run.step(point) or np.abs(gradient).max() <= run.tol:
            break
    return point, bool(np.abs(gradient).max() <= run.tol)


def nesterov(objective: Objective, start: np.ndarray, run: Run) -> Result:
    velocity = np.zeros(len(start))

    def direction(gradient: np.ndarray) -> np.ndarray:
        gradient = gradient / max(1.0, float(np.linalg.norm(gradient)))  # Clipped: a violated link can be steep.
        velocity[:] = MOMENTUM * velocity + gradient
        return gradient + MOMENTUM * velocity

    return _descend(objective, start, run, direction)


def rmsprop(objective: Objective, start: np.ndarray, run: Run) -> Result:
    mean_square = np.zeros(len(start))

    def direction(gradient: np.ndarray) -> np.ndarray:
        mean_square[:] = RMS_MEMORY * mean_square + (1 - RMS_MEMORY) * gradient**2
        return 0.1 * gradient / (np.sqrt(mean_square) + 1e-8)  # A tenth, so that one learning rate suits both.

    return _descend(objective, start, run, direction)


def _descend(
    objective: Objective, start: np.ndarray, run: Run, direction: Callable[[np.ndarray], np.ndarray]
) -> Result:
    """Mini-batch epochs. The rate halves whenever the full loss stalls."""
    rng = np.random.default_rng(run.seed)
    point, best, stalled, halvings = start, np.inf, 0, 0
    for _ in range(run.max_iter):
        for X, targets in objective.batches(run.batch_size, rng):
            gradient = objective.batch_gradient(point, X, targets, int(rng.integers(2**31)))
            point = point - run.learning_rate / 2**halvings * direction(gradient)
        loss = objective(point)[0]
        stalled, best = (0, loss) if loss < best - run.tol else (stalled + 1, best)
        if stalled == EPOCH_PATIENCE:
            stalled, halvings = 0, halvings + 1
        if run.step(point) or halvings == HALVINGS:
            break
    return point, halvings == HALVINGS


SOLVERS: dict[str, Callable[[Objective, np.ndarray, Run], Result]] = {
    "lbfgs": lbfgs,
    "cg": partial(_scipy, method="CG", options={}),
    "rprop": rprop,
    "nesterov": nesterov,
    "rmsprop": rmsprop,
}
