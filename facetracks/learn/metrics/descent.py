"""What the iterative metrics share: losses of pair distances, minimised over L so that M = L'L stays valid."""

import numpy as np

from facetracks.learn.pairs import pair_pull


def compact(X: np.ndarray, pairs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Only the rows that the pairs touch, and the pairs renumbered."""
    rows, renumbered = np.unique(pairs, return_inverse=True)
    return X[rows], renumbered.reshape(pairs.shape)


def stack(X: np.ndarray, similar: np.ndarray, dissimilar: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """As `compact` for both kinds of pair, with a mask of the similar ones."""
    rows, pairs = compact(X, np.vstack([similar, dissimilar]))
    return rows, pairs, np.arange(len(pairs)) < len(similar)


def map_gradient(X: np.ndarray, mapped: np.ndarray, pairs: np.ndarray, slopes: np.ndarray) -> np.ndarray:
    """The gradient over L of a loss with these slopes over the pairs' squared distances, where mapped = X L'."""
    moving = np.flatnonzero(slopes)
    return 2 * pair_pull(mapped, pairs[moving], slopes[moving]).T @ X
