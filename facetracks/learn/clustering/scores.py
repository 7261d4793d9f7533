"""How well clusters match identities."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score
from sklearn.metrics.cluster import contingency_matrix


class ClusterScores(NamedTuple):
    purity: float  # The share of rows that have their cluster's commonest identity.
    adjusted_rand: float
    nmi: float
    clicks: int  # One to name each cluster, and one for each row that this names wrongly (Cinbis et al., 2011).


def score_clusters(identities: ArrayLike, clusters: ArrayLike) -> ClusterScores:
    identities, clusters = np.asarray(identities), np.asarray(clusters)
    if identities.ndim != 1 or identities.shape != clusters.shape or not identities.size:
        raise ValueError(
            f"Need one identity and one cluster for each row, but got shapes {identities.shape} and {clusters.shape}"
        )
    counts = contingency_matrix(identities, clusters, sparse=True)
    right = int(counts.max(axis=0).sum())
    return ClusterScores(
        right / len(identities),
        float(adjusted_rand_score(identities, clusters)),
        float(normalized_mutual_info_score(identities, clusters)),
        counts.shape[1] + len(identities) - right,
    )
