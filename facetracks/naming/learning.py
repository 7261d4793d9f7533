"""Put a show's evidence to the estimators of `facetracks.learn`."""

from typing import Any

import numpy as np

from facetracks.core.arrays import rank_in_group, unit
from facetracks.core.settings import NamingSettings
from facetracks.evidence.space import FaceSpace
from facetracks.evidence.table import Evidence
from facetracks.learn import METRICS, ConstrainedAgglomerative, JointClassifier
from facetracks.naming.appearances import Appearances

# More rows and pairs than these change little, and would make naming a season too slow to follow corrections.
_MAX_PAIRS = 2000
_LABELS_PER_NAME = 40
_MAX_UNLABELLED = 1000
_MAX_LINKS = 500
# Only whiten what varies within a person. Stretching what parts the cast would pull strangers towards them.
_METRIC_OPTIONS: dict[str, dict[str, Any]] = {"gmml": {"t": 0.0, "regularization": 1.0}}
_MAX_STRETCH = 2.0  # A metric that kept only the directions that part the cast could no longer tell a stranger.
_SAME_STRANGER = 3.6  # In multiples of chance.
_MAX_STRANGERS = 20_000  # Clustered at once, which is some hundreds of episodes; the time grows with its square.
_MIN_CLUSTER_RELIABILITY = 0.3  # Poorer faces are alike whoever they show.


def _some(items: np.ndarray, most: int) -> np.ndarray:
    return items[np.sort(np.random.default_rng(0).permutation(len(items))[:most])]


def _some_labelled(labels: np.ndarray) -> np.ndarray:
    rows = np.random.default_rng(0).permutation(np.flatnonzero(labels >= 0))
    rows = rows[np.argsort(labels[rows], kind="stable")]
    return rows[rank_in_group(labels[rows]) < _LABELS_PER_NAME]


def learn_metric(evidence: Evidence, space: FaceSpace, labels: np.ndarray, settings: NamingSettings) -> np.ndarray:
    """The tracks as unit vectors under a metric learnt from labels, cannot-links and the views of each track."""
    if settings.metric == "none":
        return space.vectors
    apart = _some(evidence.cannot_link, _MAX_PAIRS if settings.gamma else 0)
    rows = np.union1d(_some_labelled(labels), apart)
    if len(rows) < 2:
        return space.vectors
    varied = _some(np.flatnonzero((evidence.extremes[:, 0] != evidence.extremes[:, 1]).any(axis=1)), _MAX_PAIRS)
    views = unit(evidence.extremes[varied] - space.centres[varied, None]).reshape(-1, space.vectors.shape[1])
    metric = METRICS[settings.metric](**_METRIC_OPTIONS.get(settings.metric, {}))
    if "n_pairs" in metric.get_params():
        metric.set_params(n_pairs=_MAX_PAIRS)
    metric.fit(
        np.vstack([space.vectors[rows], views]),
        np.concatenate([labels[rows], np.full(len(views), -1)]),
        similar=len(rows) + np.arange(len(views)).reshape(-1, 2),
        dissimilar=np.searchsorted(rows, apart),
    )
    squares, axes = np.linalg.eigh(metric.get_mahalanobis_matrix())
    stretch = np.sqrt((squares / max(squares.mean(), 1e-30)).clip(_MAX_STRETCH**-2, _MAX_STRETCH**2))
    return unit(space.vectors @ (axes * stretch).astype(np.float32))


def fit_classifier(
    evidence: Evidence,
    vectors: np.ndarray,
    labels: np.ndarray,
    label_weights: np.ndarray,
    in_cast: np.ndarray,
    settings: NamingSettings,
) -> JointClassifier:
    """The joint loss. It has no class for strangers, so its other terms weigh tracks by `in_cast`."""
    likely = in_cast > 0.5
    apart, together = evidence.cannot_link, evidence.must_link[evidence.must_firm]
    apart, together = (_some(pairs[likely[pairs].all(axis=1)], _MAX_LINKS) for pairs in (apart, together))
    unlabelled = _some(np.flatnonzero(likely & (labels < 0)), _MAX_UNLABELLED)
    rows = np.unique(np.concatenate([_some_labelled(labels), unlabelled, apart.ravel(), together.ravel()]))
    classifier = JointClassifier(
        mu=settings.mu,
        gamma=settings.gamma,
        eta=settings.eta,
        l2=settings.weight_decay,
        label_noise=settings.label_noise,
        kernel=settings.kernel,
        max_iter=60,
        tol=1e-3,
    )
    return classifier.fit(
        vectors[rows],
        labels[rows],
        cannot_link=np.searchsorted(rows, apart),
        must_link=np.searchsorted(rows, together),
        sample_weight=np.where(labels >= 0, label_weights, in_cast)[rows],
    )


def cluster_strangers(
    appearances: Appearances, vectors: np.ndarray, unknown: np.ndarray, reliability: np.ndarray, chance: float
) -> np.ndarray:
    """A number for each appearance, shared by the unknown ones that show one person."""
    person = np.arange(len(appearances))
    clear = np.flatnonzero(unknown & (reliability >= _MIN_CLUSTER_RELIABILITY))
    for batch, rows in enumerate(np.array_split(clear, len(clear) // _MAX_STRANGERS + 1) if len(clear) > 1 else ()):
        apart = np.stack(appearances.apart[rows][:, rows].nonzero(), axis=1)
        grouping = ConstrainedAgglomerative(distance_threshold=1 - _SAME_STRANGER * chance, metric="cosine")
        person[rows] = (batch + 1) * len(person) + grouping.fit_predict(vectors[rows], cannot_link=apart)
    return np.unique(person, return_inverse=True)[1]
