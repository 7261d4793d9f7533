"""k-means under cannot-links."""

import warnings
from dataclasses import KW_ONLY, dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import euclidean_distances, pairwise_distances_argmin
from sklearn.utils.validation import check_is_fitted, validate_data

from facetracks.learn.clustering.colouring import Graph, beliefs, colour, improve
from facetracks.learn.options import check_numbers
from facetracks.learn.pairs import Seed, adjacency, check_apart, generator

FRESH_COLOURINGS = 2  # Iterations that assign linked rows anew; later ones only improve, so that they converge.


class Attempt(NamedTuple):
    n_violations: int
    inertia: float
    labels: np.ndarray
    centres: np.ndarray
    n_iter: int
    converged: bool


@dataclass(eq=False, repr=False)
class ConstrainedKMeans(ClusterMixin, BaseEstimator):
    """k-means in which cannot-linked rows get different clusters.

    Whether that is possible at all is NP-complete. If no attempt manages it, the one with the fewest broken links
    is kept, with a warning.

    Args:
        n_init: Attempts, each from the centres of a plain k-means.
        tol: Stop when an iteration lowers the inertia by less than this share.

    After `fit`: `labels_`, `cluster_centers_`, `inertia_`, `n_violations_`, `converged_` and `n_iter_`.
    """

    n_clusters: int = 8
    _: KW_ONLY
    n_init: int = 5
    max_iter: int = 100
    tol: float = 1e-5
    random_state: Seed = 0

    def fit(self, X: ArrayLike, y: None = None, *, cannot_link: ArrayLike | None = None) -> Self:
        check_numbers(self.get_params())
        rows = validate_data(self, X, dtype=np.float64)
        links = check_apart(cannot_link, len(rows), "cannot_link")
        linked = np.unique(links)
        matrix = adjacency(np.searchsorted(linked, links), len(linked))
        graph = matrix.tolil().rows.tolist()
        rng, mean = generator(self.random_state), rows.mean(axis=0)
        rows = rows - mean
        attempts = (self._attempt(rows, links, linked, matrix, graph, rng) for _ in range(self.n_init))
        best = min(attempts, key=lambda attempt: attempt[:2])
        self.n_violations_, self.inertia_, self.labels_, centres, self.n_iter_, self.converged_ = best
        self.cluster_centers_ = centres + mean
        if self.n_violations_:
            message = f"{self.n_violations_} of {len(links)} cannot-links are broken with {self.n_clusters} clusters"
            warnings.warn(message, stacklevel=2)
        if not self.converged_:
            warnings.warn(f"k-means did not converge in {self.max_iter} iterations", ConvergenceWarning, stacklevel=2)
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The nearest centre of each new row."""
        check_is_fitted(self)
        return pairwise_distances_argmin(validate_data(self, X, dtype=np.float64, reset=False), self.cluster_centers_)

    def _attempt(
        self,
        X: np.ndarray,
        links: np.ndarray,
        linked: np.ndarray,
        matrix: sparse.csr_array,
        graph: Graph,
        rng: np.random.Generator,
    ) -> Attempt:
        plain = KMeans(self.n_clusters, n_init=1, max_iter=self.max_iter, random_state=rng.integers(2**31))
        centres, norms = plain.fit(X).cluster_centers_, np.vecdot(X, X)
        colours: list[int] = []
        inertia, converged, n_iter = np.inf, False, 0
        while n_iter < self.max_iter and not converged:
            n_iter += 1
            costs = euclidean_distances(X, centres, X_norm_squared=norms, squared=True)
            labels = costs.argmin(axis=1)
            if len(linked) and n_iter <= FRESH_COLOURINGS:
                variance = costs.min(axis=1).mean() / X.shape[1] + 1e-9 * costs.mean() or 1.0
                colours = colour(graph, beliefs(matrix, costs[linked] / (2 * variance)), rng)
            improve(graph, colours, costs[linked])
            labels[linked] = colours
            sizes = np.bincount(labels, minlength=self.n_clusters)
            members = sparse.coo_array((np.ones(len(X)), (labels, np.arange(len(X)))), shape=(len(centres), len(X)))
            centres[sizes > 0] = (members @ X)[sizes > 0] / sizes[sizes > 0, None]
            previous, inertia = inertia, max(0.0, float(norms.sum() - sizes @ np.vecdot(centres, centres)))
            converged = n_iter > FRESH_COLOURINGS and previous - inertia <= self.tol * inertia
        broken = int(np.count_nonzero(labels[links[:, 0]] == labels[links[:, 1]]))
        return Attempt(broken, inertia, labels, centres, n_iter, converged)
