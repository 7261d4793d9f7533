"""Large margin nearest neighbours (Weinberger, Blitzer and Saul, 2006)."""

from dataclasses import dataclass

import numpy as np
from sklearn.neighbors import NearestNeighbors

from facetracks.learn.metrics.base import MetricLearner, Solution, Supervision, eigen, matrix_power
from facetracks.learn.pairs import Seed, blocks, generator, pair_pull, scatter, squared_distances
from facetracks.learn.solvers import Run, lbfgs

CORNER = 0.5  # The hinge is rounded over this share of the margin: less is nearer the paper, and slower to solve.
ANCHOR_BLOCK = 64
IMPOSTORS_PER_TARGET = 10  # What the given dissimilar pairs weigh together, for each given similar pair.


@dataclass(kw_only=True, eq=False, repr=False)
class LMNN(MetricLearner):
    """Pull each row's nearest rows of its class in, and push rows of other classes a margin of 1 beyond them.

    Given similar pairs are further targets. A given dissimilar pair is pushed a margin beyond the mean target
    distance of each of its rows, or of all rows where one has no target.

    Args:
        n_neighbors: Targets for each labelled row, chosen by Euclidean distance.
        push: The weight of impostors; the targets get 1 - push.
        n_components: The rank of M; None leaves it full.
        regularization: The cost of trace(M) on standardised features. Raising it fits less noise.
        n_anchors: The most labelled rows to use, drawn at random; None takes all.
        group_size: Impostors are sought within random groups of up to this many rows. Time grows in proportion.
    """

    n_neighbors: int = 3
    push: float = 0.5
    n_components: int | None = None
    regularization: float = 0.01
    n_anchors: int | None = 10_000
    group_size: int = 1000
    max_iter: int = 300
    tol: float = 1e-3
    random_state: Seed = 0

    def _solve(self, X: np.ndarray, given: Supervision, width: int) -> Solution | None:
        labels, similar, dissimilar = given
        anchors = generator(self.random_state).permutation(np.flatnonzero(labels >= 0))[: self.n_anchors]
        neighbours = target_neighbours(X[anchors] * self.scale_, labels[anchors], self.n_neighbors)
        owners, slots = np.nonzero(neighbours >= 0)
        targets = np.vstack([anchors[np.column_stack([owners, neighbours[owners, slots]])], similar])
        if not len(targets) or not (len(dissimilar) or len(np.unique(labels[anchors])) > 1):
            return None

        # Anchors come first, so that a group of them is a slice.
        rows = np.concatenate([anchors, np.setdiff1d(np.vstack([similar, dissimilar]), anchors)])
        position = np.empty(len(X), np.intp)
        position[rows] = np.arange(len(rows))
        X, targets = X[rows], position[targets]
        basis = matrix_power(scatter(X, targets), -0.5, self.regularization + 0.01)
        X = X @ basis
        n_groups = max(1, -(-len(anchors) // self.group_size))
        loss = Margins(
            X.astype(np.float32),
            labels[anchors],
            neighbours >= 0,
            targets,
            position[dissimilar],
            max(1, IMPOSTORS_PER_TARGET * len(similar) / max(len(dissimilar), 1)),
            max(1, -(-len(anchors) // n_groups)),
            self.push,
            self.regularization * basis @ basis,
        )
        values, vectors = eigen(X.T @ X / len(X))
        # Start with more weight on directions that separate classes. None starts at 0, where its gradient is 0.
        lengths = np.sqrt(np.maximum(1 - 0.5 / np.maximum(values[:width], 0.5), 0.01))
        run = Run(self.max_iter, self.tol)
        point, converged = lbfgs(loss, (lengths[:, None] * vectors[:width]).ravel() / np.linalg.norm(lengths), run)
        return Solution(point.reshape(width, -1) @ basis, converged, run.n_iter)


def target_neighbours(X: np.ndarray, labels: np.ndarray, count: int) -> np.ndarray:
    """Each row's `count` nearest rows of its own class, padded with -1."""
    neighbours = np.full((len(X), count), -1)
    order = np.argsort(labels, kind="stable")
    for members in np.split(order, np.flatnonzero(np.diff(labels[order])) + 1):
        if (found := min(count, len(members) - 1)) > 0:
            search = NearestNeighbors(n_neighbors=found).fit(X[members])
            neighbours[members, :found] = members[search.kneighbors(return_distance=False)]
    return neighbours


def hinge(excess: np.ndarray) -> tuple[float, np.ndarray]:
    """The summed max(0, excess), with its corner rounded, and each slope."""
    ramp = np.clip(excess, 0, CORNER)
    loss = (float(np.vdot(ramp, excess)) - float(np.vdot(ramp, ramp)) / 2) / CORNER
    ramp /= CORNER
    return loss, ramp


@dataclass
class Margins:
    """((1 - push) * target distances + push * hinge(1 + target - impostor distance)) / targets + trace(M decay)."""

    X: np.ndarray  # The anchors, then rows that only pairs touch.
    labels: np.ndarray  # (anchors,)
    filled: np.ndarray  # (anchors, n_neighbors): the slots that hold a target
    targets: np.ndarray  # The pairs of those slots in order, then the given similar pairs.
    dissimilar: np.ndarray
    dissimilar_weight: float
    group_size: int
    push: float
    decay: np.ndarray

    def __call__(self, point: np.ndarray) -> tuple[float, np.ndarray]:
        L = point.reshape(-1, self.X.shape[1])
        mapped = self.X @ L.T.astype(self.X.dtype)
        distances = squared_distances(mapped, self.targets)
        pushed, slopes, pull = self._given_impostors(mapped, distances)
        n_slots = self.filled.sum()
        radii, radius_slopes = np.zeros((2, *self.filled.shape), self.X.dtype)
        radii[self.filled], radii[~self.filled] = 1 + distances[:n_slots], -1
        for group in blocks(len(self.labels), self.group_size):
            group = slice(group.start, min(group.stop, len(self.labels)))
            pushed += _impostors(mapped[group], self.labels[group], radii[group], radius_slopes[group], pull[group])
        slopes[:n_slots] += radius_slopes[self.filled]
        pull = self.push * pull + pair_pull(mapped, self.targets, 1 - self.push + self.push * slopes)
        loss = ((1 - self.push) * distances.sum() + self.push * pushed) / len(distances) + np.vdot(L @ self.decay, L)
        return float(loss), 2 * (pull.T @ self.X / len(distances) + L @ self.decay).ravel()

    def _given_impostors(self, mapped: np.ndarray, distances: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
        """The given dissimilar pairs' loss, its slopes over the target distances, and its pull on the rows."""
        ends, n_rows = self.targets.ravel(), len(mapped)
        counts = np.bincount(ends, minlength=n_rows)
        usual = np.bincount(ends, np.repeat(distances, 2), n_rows) / np.maximum(counts, 1)
        usual[counts == 0] = distances.mean()
        loss, slopes = hinge(1 + usual[self.dissimilar] - squared_distances(mapped, self.dissimilar)[:, None])
        slopes *= self.dissimilar_weight / 2
        by_row = np.bincount(self.dissimilar.ravel(), slopes.ravel(), n_rows)
        by_target = (by_row / np.maximum(counts, 1))[self.targets].sum(axis=1)
        by_target += by_row[counts == 0].sum() / len(distances)
        return self.dissimilar_weight / 2 * loss, by_target, pair_pull(mapped, self.dissimilar, -slopes.sum(axis=1))


def _impostors(
    mapped: np.ndarray, labels: np.ndarray, radii: np.ndarray, radius_slopes: np.ndarray, pull: np.ndarray
) -> float:
    """One group's hinge loss. Fills `radius_slopes`, and adds the impostors' part to `pull`."""
    loss, norms, ones = 0.0, np.vecdot(mapped, mapped), np.ones(len(mapped), mapped.dtype)
    received = np.zeros_like(ones)
    for block in blocks(len(mapped), ANCHOR_BLOCK):
        distances = -2 * mapped[block] @ mapped.T
        distances += norms
        distances += norms[block, None]
        np.putmask(distances, labels[block, None] == labels, radii[block].max() + 1)
        weights = np.zeros_like(distances)
        for slot in range(radii.shape[1]):
            cost, slopes = hinge(radii[block, slot, None] - distances)
            loss += cost
            radius_slopes[block, slot] = slopes @ ones
            weights += slopes
        pull[block] += weights @ mapped
        pull += weights.T @ mapped[block]
        received += weights.sum(axis=0)
    pull -= (received + radius_slopes.sum(axis=1))[:, None] * mapped
    return loss
