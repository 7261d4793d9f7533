"""Pairs of rows, held as (m, 2) arrays of indices. Nothing here builds an n x n matrix."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.utils import check_random_state

Seed = int | np.random.RandomState | None

UNLABELLED = -1
PAIR_BLOCK = 512  # Pairs gathered at once: more do not fit the processor's cache, and fewer need more calls.


def generator(random_state: Seed) -> np.random.Generator:
    """A NumPy generator from any of scikit-learn's forms of `random_state`."""
    return np.random.default_rng(check_random_state(random_state).randint(2**31 - 1))


def encode_labels(y: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """The sorted classes, and each row's index among them (-1 where unlabelled)."""
    y = np.asarray(y)
    # NumPy turns the -1 of a list that also holds names into text.
    known = (y != UNLABELLED) & (y != str(UNLABELLED))
    codes = np.full(len(y), UNLABELLED)
    classes, codes[known] = np.unique(y[known], return_inverse=True)
    return classes, codes


def check_pairs(pairs: ArrayLike | None, n_rows: int, name: str) -> np.ndarray:
    """`pairs` as an (m, 2) array of valid row indices; None and empty input give m = 0."""
    array = np.asarray([] if pairs is None else pairs)
    if array.size == 0:
        return np.empty((0, 2), np.intp)
    if array.ndim != 2 or array.shape[1] != 2:
        raise ValueError(f"{name} must have shape (m, 2), but has shape {array.shape}")
    if array.dtype.kind not in "iu":
        raise ValueError(f"{name} must hold integer row indices, but holds {array.dtype}")
    outside = array[(array < 0) | (array >= n_rows)]
    if outside.size:
        raise ValueError(f"{name} refers to row {outside[0]}, but X has {n_rows} rows")
    return array.astype(np.intp, copy=False)


def check_apart(pairs: ArrayLike | None, n_rows: int, name: str) -> np.ndarray:
    """As `check_pairs`, for pairs that must differ: a row cannot differ from itself."""
    array = check_pairs(pairs, n_rows, name)
    same = array[array[:, 0] == array[:, 1]]
    if len(same):
        raise ValueError(f"{name} pairs row {same[0, 0]} with itself")
    return array


def similar_pairs(y: ArrayLike, n_pairs: int | None = None, *, random_state: Seed = 0) -> np.ndarray:
    """Pairs of rows with one identity: all of them, or `n_pairs` drawn uniformly without repeats."""
    rows, class_ends = _rows_by_class(y)
    return _draw(rows, np.arange(1, len(rows) + 1), class_ends, n_pairs, random_state)


def dissimilar_pairs(y: ArrayLike, n_pairs: int | None = None, *, random_state: Seed = 0) -> np.ndarray:
    """Pairs of rows with two identities: all of them, or `n_pairs` drawn uniformly without repeats."""
    rows, class_ends = _rows_by_class(y)
    return _draw(rows, class_ends, np.full(len(rows), len(rows)), n_pairs, random_state)


def _rows_by_class(y: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """Labelled rows sorted by class, and for each the position at which its class ends."""
    codes = encode_labels(y)[1]
    rows = np.argsort(codes, kind="stable")[np.count_nonzero(codes == UNLABELLED) :]
    return rows, np.searchsorted(codes[rows], codes[rows], side="right")


def _draw(rows: np.ndarray, first: np.ndarray, stop: np.ndarray, n_pairs: int | None, seed: Seed) -> np.ndarray:
    """Position i pairs with positions first[i] to stop[i]. Number those pairs, and decode the chosen numbers."""
    if n_pairs is not None and n_pairs < 0:
        raise ValueError(f"n_pairs must be 0 or more, but is {n_pairs}")
    starts = np.concatenate([[0], np.cumsum(stop - first)])
    total = int(starts[-1])
    if n_pairs is None or n_pairs >= total:
        numbers = np.arange(total)
    else:
        numbers = np.sort(generator(seed).choice(total, n_pairs, replace=False, shuffle=False))
    left = np.searchsorted(starts, numbers, side="right") - 1
    right = first[left] + numbers - starts[left]
    return np.sort(np.column_stack([rows[left], rows[right]]), axis=1)


def blocks(length: int, size: int) -> list[slice]:
    return [slice(start, start + size) for start in range(0, length, size)]


def pair_products(X: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """The dot product of each pair's rows."""
    products = np.empty(len(pairs))
    for block in blocks(len(pairs), PAIR_BLOCK):
        products[block] = np.vecdot(X.take(pairs[block, 0], axis=0), X.take(pairs[block, 1], axis=0))
    return products


def squared_distances(X: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """The squared Euclidean distance between each pair's rows."""
    distances = np.empty(len(pairs))
    for block in blocks(len(pairs), PAIR_BLOCK):
        difference = X.take(pairs[block, 0], axis=0)
        difference -= X.take(pairs[block, 1], axis=0)
        distances[block] = np.vecdot(difference, difference)
    return distances


def adjacency(pairs: np.ndarray, n_rows: int, weights: np.ndarray | None = None) -> sparse.csr_array:
    """The symmetric sparse matrix of pair weights; repeated pairs add up."""
    weights = np.ones(len(pairs)) if weights is None else weights
    return sparse.csr_array((np.tile(weights, 2), (pairs.T.ravel(), pairs[:, ::-1].T.ravel())), shape=(n_rows, n_rows))


def pair_pull(X: np.ndarray, pairs: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """For each row a, the sum over its pairs of weight * (x_a - x_b): the graph Laplacian times X."""
    weights = weights.astype(X.dtype)
    graph = sparse.coo_array((weights, tuple(pairs.T)), shape=(len(X), len(X)))
    degrees = np.bincount(pairs.ravel(), np.repeat(weights, 2), len(X)).astype(X.dtype)
    return degrees[:, None] * X - graph @ X - graph.T @ X


def scatter(X: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """The mean over pairs of (x_a - x_b)(x_a - x_b)'."""
    product = X.T @ pair_pull(X, pairs, np.full(len(pairs), 1 / len(pairs)))
    return (product + product.T) / 2
