"""Average linkage under cannot-links, in memory linear in the rows.

The mean squared distance between two clusters is |mean_a - mean_b|^2 + variance_a + variance_b, so a cluster needs
only its size, mean and variance. Each keeps a short list of neighbours, and a horizon that no other cluster is
nearer than. A merge never brings a third cluster nearer than both parts were, so old distances are lower bounds:
they order a heap, and a cluster searches all others again only when the merging reaches its horizon.
"""

import heapq
import warnings
from dataclasses import KW_ONLY, dataclass
from numbers import Integral, Real
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.preprocessing import normalize
from sklearn.utils.validation import validate_data

from facetracks.learn.options import check_choice, check_number
from facetracks.learn.pairs import blocks, check_apart

N_NEIGHBOURS = 32  # Longer lists need fewer searches, and make each merge slower. The result is the same.
SEARCH_BLOCK = 256
FAR = 1e30


@dataclass(eq=False, repr=False)
class ConstrainedAgglomerative(ClusterMixin, BaseEstimator):
    """Merge the two nearest clusters that no cannot-link separates, repeatedly.

    Args:
        n_clusters: Stop at this many. If cannot-links forbid every further merge, there are more, with a warning.
        distance_threshold: Merge only clusters nearer than this. When it is set, `n_clusters` is ignored.
        metric: "cosine" links by the mean cosine distance, "euclidean" by the root mean square distance.

    After `fit`: `labels_`, numbered in order of first row, and `n_clusters_`.
    """

    n_clusters: int | None = 2
    _: KW_ONLY
    distance_threshold: float | None = None
    metric: str = "euclidean"

    def fit(self, X: ArrayLike, y: None = None, *, cannot_link: ArrayLike | None = None) -> Self:
        check_choice(self.metric, "metric", ("euclidean", "cosine"))
        rows = validate_data(self, X, dtype=np.float64)
        limit, fewest = np.inf, 1
        if self.distance_threshold is None:
            check_number(self.n_clusters, "n_clusters", Integral, 1)
            fewest = self.n_clusters or 1
            if fewest > len(rows):
                raise ValueError(f"n_clusters is {fewest}, but n_samples={len(rows)}")
        else:
            check_number(self.distance_threshold, "distance_threshold", Real, 0)
            limit = 2 * self.distance_threshold if self.metric == "cosine" else self.distance_threshold**2
        variances = np.zeros(len(rows))
        if self.metric == "cosine":
            rows = normalize(rows)
            variances[~rows.any(axis=1)] = 1  # Puts a zero vector at cosine distance 1 from everything.
        rows = rows - rows.mean(axis=0)
        unit = float(np.mean(rows**2) + variances.mean()) or 1.0  # Keeps the search within float32's range.
        links = check_apart(cannot_link, len(rows), "cannot_link")
        owners = Forest(rows / np.sqrt(unit), variances / unit, links).grow(limit / unit, fewest)

        _, firsts, labels = np.unique(owners, return_index=True, return_inverse=True)
        self.labels_, self.n_clusters_ = np.argsort(np.argsort(firsts))[labels], len(firsts)
        if self.distance_threshold is None and self.n_clusters_ > fewest:
            warnings.warn(f"Cannot-links keep {self.n_clusters_} clusters apart, not {fewest}", stacklevel=2)
        return self


class Forest:
    """The clusters so far. Each has the number of one of its rows; distances are mean squared distances."""

    def __init__(self, means: np.ndarray, variances: np.ndarray, cannot_link: np.ndarray) -> None:
        count = len(means)
        self.means, self.variances = means, variances
        self.owners = np.arange(count)
        self.members = [[row] for row in range(count)]
        self.enemies: list[set[int]] = [set() for _ in range(count)]
        for a, b in cannot_link.tolist():
            self.enemies[a].add(b)
            self.enemies[b].add(a)
        self.neighbours: list[np.ndarray] = [np.empty(0, np.intp)] * count
        self.horizons = np.zeros(count)
        self.blind = set(range(count))  # Clusters whose nearest neighbour may be missing from their list.
        self._tabulate(np.arange(count))

    def grow(self, limit: float, fewest: int) -> np.ndarray:
        """Merge while a distance is under `limit` and more than `fewest` clusters are left; each row's cluster."""
        count = len(self.means)
        self._search(np.arange(count))
        heap = [(0.0, 1, cluster) for cluster in range(count)]
        while heap and count > fewest and heap[0][0] < limit:
            bound, size, cluster = heapq.heappop(heap)
            if size != len(self.members[cluster]):
                continue
            if cluster in self.blind:
                waiting = np.fromiter(self.blind, np.intp)
                self._search(waiting[self.horizons[waiting] < limit])
            distance, nearest = self._nearest(cluster)
            if distance > self.horizons[cluster]:
                self.blind.add(cluster)
                distance = self.horizons[cluster]
            elif distance < limit and (not heap or distance <= max(bound, heap[0][0])):
                cluster = self._merge(cluster, nearest)
                count -= 1
            heapq.heappush(heap, (distance, len(self.members[cluster]), cluster))
        return self.owners

    def _nearest(self, cluster: int) -> tuple[float, int]:
        """The nearest listed cluster. Also brings the list up to date, and trims it."""
        listed = set(self.owners[self.neighbours[cluster]].tolist()) - self.enemies[cluster] - {cluster}
        others = np.fromiter(listed, np.intp, len(listed))
        if not listed:
            return np.inf, -1
        offsets = self.means[others] - self.means[cluster]
        distances = np.vecdot(offsets, offsets) + self.variances[others] + self.variances[cluster]
        order = distances.argsort()
        if len(order) > 2 * N_NEIGHBOURS:
            self.horizons[cluster] = min(self.horizons[cluster], distances[order[2 * N_NEIGHBOURS]])
        self.neighbours[cluster] = others[order[: 2 * N_NEIGHBOURS]]
        return float(distances[order[0]]), int(others[order[0]])

    def _merge(self, a: int, b: int) -> int:
        if len(self.members[a]) < len(self.members[b]):
            a, b = b, a
        share = len(self.members[b]) / (len(self.members[a]) + len(self.members[b]))
        offset = self.means[b] - self.means[a]
        self.means[a] += share * offset
        self.variances[a] += share * (self.variances[b] - self.variances[a] + (1 - share) * (offset @ offset))
        self.horizons[a] = (1 - share) * self.horizons[a] + share * self.horizons[b]
        self.neighbours[a] = np.concatenate([self.neighbours[a], self.neighbours[b]])
        self.owners[self.members[b]] = a
        self.members[a] += self.members[b]
        for enemy in self.enemies[b]:
            self.enemies[enemy].remove(b)
            self.enemies[enemy].add(a)
        self.enemies[a] |= self.enemies[b]
        self.members[b], self.enemies[b] = [], set()
        self.blind -= {a, b}
        self.table[self.places[a], :-1] = self.means[a]
        self.table[self.places[a], -1] = self.means[a] @ self.means[a] + self.variances[a]
        self.table[self.places[b], -1] = FAR
        self.n_gone += 1
        return a

    def _tabulate(self, clusters: np.ndarray) -> None:
        """Rows of (mean, |mean|^2 + variance), so that one float32 product ranks all clusters by distance."""
        means = self.means[clusters]
        self.table = np.column_stack([means, np.vecdot(means, means) + self.variances[clusters]]).astype(np.float32)
        self.tabled, self.n_gone = clusters, 0
        self.places = np.zeros(len(self.means), np.intp)
        self.places[clusters] = np.arange(len(clusters))

    def _search(self, clusters: np.ndarray) -> None:
        """Fill these clusters' lists from all that are left."""
        if self.n_gone > len(self.tabled) // 10:
            self._tabulate(self.tabled[self.owners[self.tabled] == self.tabled])
        for block in blocks(len(clusters), SEARCH_BLOCK):
            queries = -2 * self.table[self.places[clusters[block]]]
            own, queries[:, -1] = queries[:, -1] / -2, 1
            for cluster, offset, ranks in zip(clusters[block].tolist(), own, queries @ self.table.T, strict=True):
                ranks[self.places[[cluster, *self.enemies[cluster]]]] = FAR
                found = _smallest(ranks, N_NEIGHBOURS)
                self.neighbours[cluster] = self.tabled[found]
                horizon = ranks[found].max() + offset if len(found) == N_NEIGHBOURS else np.inf
                self.horizons[cluster] = np.inf
                # Rounding must not leave the horizon before the nearest neighbour, or the search would repeat.
                self.horizons[cluster] = max(self._nearest(cluster)[0], float(horizon))
                self.blind.discard(cluster)


def _smallest(values: np.ndarray, count: int) -> np.ndarray:
    """The places of up to `count` smallest values under FAR."""
    ceiling = FAR / 2
    if (width := 16 * count) < len(values):  # The minima of strided runs give a tight ceiling in one quick pass.
        minima = values[: len(values) // width * width].reshape(-1, width).min(axis=0)
        ceiling = min(ceiling, np.partition(minima, count)[count])
    places = np.flatnonzero(values <= ceiling)
    return places if len(places) <= count else places[values[places].argpartition(count)[:count]]
