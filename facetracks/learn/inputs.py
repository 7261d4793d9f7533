"""Checks and encodes what `JointClassifier.fit` is given."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.utils.multiclass import check_classification_targets

from facetracks.learn.pairs import UNLABELLED, encode_labels
from facetracks.learn.targets import AMBIGUOUS


def read_labels(
    y: ArrayLike, candidates: ArrayLike | None, without_links: bool
) -> tuple[np.ndarray, np.ndarray, np.ndarray | None]:
    """The classes, each row's label as `Targets` holds it, and the mask of candidates."""
    y = np.asarray(y)
    classes, labels = encode_labels(y)
    check_classification_targets(np.repeat(classes, 3))  # Repeated, or it warns that so many classes look continuous.
    if candidates is None:
        if without_links and classes.tolist() == [1] and (labels == UNLABELLED).any():
            return np.unique(y), labels + 1, None
        return classes, labels, None
    sets = sparse.csr_array(candidates).toarray() if sparse.issparse(candidates) else np.asarray(candidates)
    if sets.ndim != 2 or len(sets) != len(y) or not sets.size:
        raise ValueError(f"candidates must have shape ({len(y)}, classes), but has shape {sets.shape}")
    if sets.dtype != bool and not np.isin(sets, (0, 1)).all():
        raise ValueError("candidates must be a boolean mask, but holds values other than 0 and 1")
    strays = [name for name in classes.tolist() if name not in range(sets.shape[1])]
    if strays:
        raise ValueError(f"y holds class {strays[0]!r}, but the columns of candidates are 0 to {sets.shape[1] - 1}")
    labels[labels >= 0] = classes[labels[labels >= 0]]
    sets = sets.astype(bool, copy=False)
    # A label overrides the candidates. Otherwise one candidate is a label, and none or all of them say nothing.
    counts = sets.sum(axis=1)
    informative = (labels == UNLABELLED) & (counts > 0) & ((counts < sets.shape[1]) | (counts == 1))
    labels = np.where(informative, np.where(counts == 1, sets.argmax(axis=1), AMBIGUOUS), labels)
    return np.arange(sets.shape[1]), labels, sets


def check_weights(weights: ArrayLike | None, length: int, name: str) -> np.ndarray:
    array = np.asarray(1.0 if weights is None else weights, dtype=float)
    if array.ndim == 0:
        array = np.full(length, array)
    if array.shape != (length,):
        raise ValueError(f"{name} must have shape ({length},), but has shape {array.shape}")
    if not (np.isfinite(array) & (array >= 0)).all():
        raise ValueError(f"{name} must be finite and not negative")
    return array


def weigh_classes(
    class_weight: dict[Any, float] | str | None,
    classes: np.ndarray,
    labels: np.ndarray,
    candidates: np.ndarray | None,
    sample_weight: np.ndarray,
) -> np.ndarray:
    """Each row's class weight, 0 where unlabelled. An ambiguous row is shared evenly between its candidates."""
    if class_weight is None or not len(classes):
        return (labels != UNLABELLED).astype(float)
    sure, ambiguous = labels >= 0, labels == AMBIGUOUS
    sets = np.empty((0, len(classes))) if candidates is None else candidates[ambiguous]
    if isinstance(class_weight, dict):
        weights = check_weights([class_weight.get(name, 1) for name in classes.tolist()], len(classes), "class_weight")
    elif class_weight == "balanced":
        shared = np.einsum("i,ik->k", sample_weight[ambiguous] / sets.sum(axis=1), sets)
        totals = np.bincount(labels[sure], sample_weight[sure], len(classes)) + shared
        weights = np.divide(1, totals, out=np.zeros(len(classes)), where=totals > 0)
    else:
        raise ValueError(f'class_weight must be None, "balanced" or a dict, but is {class_weight!r}')
    by_row = np.where(sure, weights[np.maximum(labels, 0)], 0.0)
    by_row[ambiguous] = np.einsum("ik,k->i", sets, weights) / sets.sum(axis=1)
    return by_row
