"""Ordinary classifiers on the same weak labels, to set beside the joint loss."""

import warnings

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.semi_supervised import LabelSpreading
from sklearn.svm import LinearSVC

from facetracks.analysis.ablation import AblationInput
from facetracks.core.arrays import rank_in_group
from facetracks.core.nouns import UNKNOWN
from facetracks.naming.outcome import Naming

BASELINES = ("nearest neighbour", "SVM", "random forest", "label spreading")
_MAX_LABELLED = 1000  # More changes little, and would take a season's study from seconds to minutes.
_MAX_UNLABELLED = 2000
_NEIGHBOURS = 3, 10  # Fewest and most. In a short video, ten would outnumber a minor character's tracks.
_TRACKS_PER_NEIGHBOUR = 20


def baseline_names(inputs: AblationInput, naming: Naming, vectors: np.ndarray) -> dict[str, np.ndarray]:
    """Each baseline's name for every track, from the labels that `naming` had. None of them says unknown."""
    evidence = inputs.evidence
    written = np.where(naming.source == "correction", naming.name, naming.weak_label)
    written = np.append(
        np.where(inputs.is_face & (written != UNKNOWN), written, ""), naming.names[evidence.example_person]
    )
    labelled = np.flatnonzero(written != "")
    names, numbers = np.unique(written[labelled], return_inverse=True)
    if len(names) < 2:
        return dict.fromkeys(BASELINES, np.full(len(evidence), names[0] if len(names) else UNKNOWN))

    rng, vectors = np.random.default_rng(0), vectors.astype(np.float32)
    # Each name's first label goes before anybody's second, so that the sample keeps minor characters.
    order = rng.permutation(len(labelled))
    order = order[np.argsort(numbers[order], kind="stable")]
    order = order[np.argsort(rank_in_group(numbers[order]), kind="stable")]
    X, y = vectors[labelled[order[:_MAX_LABELLED]]], numbers[order[:_MAX_LABELLED]]
    unlabelled = vectors[rng.permutation(np.flatnonzero(written == ""))[:_MAX_UNLABELLED]]
    models = KNeighborsClassifier(1), LinearSVC(random_state=0), RandomForestClassifier(random_state=0)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The number of unique classes")  # Many characters have a single label.
        answers = [model.fit(X, y).predict(vectors) for model in models]
        answers.append(_spread_labels(X, y, unlabelled, vectors, answers[0]))
    return {baseline: names[answer[: len(evidence)]] for baseline, answer in zip(BASELINES, answers, strict=True)}


def _spread_labels(
    X: np.ndarray, y: np.ndarray, unlabelled: np.ndarray, vectors: np.ndarray, nearest: np.ndarray
) -> np.ndarray:
    """A track that no label reaches through the graph keeps its `nearest` label."""
    rows, labels = np.vstack([X, unlabelled]), np.append(y, np.full(len(unlabelled), -1))
    neighbours = min(int(np.clip(len(rows) // _TRACKS_PER_NEIGHBOUR, *_NEIGHBOURS)), len(rows))
    model = LabelSpreading(kernel="knn", n_neighbors=neighbours, alpha=0.5, max_iter=100)
    with np.errstate(invalid="ignore"):
        probabilities = model.fit(rows, labels).predict_proba(vectors)
    return np.where(np.isnan(probabilities[:, 0]), nearest, model.classes_[probabilities.argmax(axis=1)])
