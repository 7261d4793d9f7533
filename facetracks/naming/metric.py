"""Learn a metric for one show."""

import warnings
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from facetracks.core.arrays import unit
from facetracks.evidence.space import FaceSpace
from facetracks.evidence.table import Embedding
from facetracks.learn import METRICS

_SAMPLE = 2000  # Rows and pairs of each kind. More change little.
# A metric that kept only the directions that part the cast could no longer tell a stranger.
_OPTIONS: dict[str, dict[str, Any]] = {"gmml": {"t": 0.1, "regularization": 1.0}}
_MAX_STRETCH = 2.0


def _sample(items: np.ndarray) -> np.ndarray:
    return items[np.sort(np.random.default_rng(0).permutation(len(items))[:_SAMPLE])]


def under_metric(name: str, faces: Embedding, space: FaceSpace, cluster: np.ndarray, apart: np.ndarray) -> np.ndarray:
    """The faces as unit vectors under the metric of that name.

    Similar pairs are the tracks of a cluster and the views of a track. Dissimilar pairs are tracks of two clusters,
    and the cannot-links `apart`.
    """
    labels, apart = np.where(np.bincount(cluster)[cluster] > 1, cluster, -1), _sample(apart)
    rows = np.union1d(_sample(np.flatnonzero(labels >= 0)), apart)
    if name == "none" or len(rows) < 2:
        return space.vectors
    varied = _sample(np.flatnonzero((faces.extremes[:, 0] != faces.extremes[:, 1]).any(axis=1)))
    views = unit(faces.extremes[varied] - space.centres[varied, None]).reshape(-1, space.vectors.shape[1])
    metric = METRICS[name](**_OPTIONS.get(name, {}))
    if "n_pairs" in metric.get_params():
        metric.set_params(n_pairs=_SAMPLE)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # Without pairs of both kinds it stays Euclidean.
        metric.fit(
            np.vstack([space.vectors[rows], views]),
            np.append(labels[rows], np.full(len(views), -1)),
            similar=len(rows) + np.arange(len(views)).reshape(-1, 2),
            dissimilar=np.searchsorted(rows, apart),
        )
    squares, axes = np.linalg.eigh(metric.get_mahalanobis_matrix())
    stretch = np.sqrt((squares / max(squares.mean(), 1e-30)).clip(_MAX_STRETCH**-2, _MAX_STRETCH**2))
    return unit(space.vectors @ (axes * stretch).astype(np.float32))
