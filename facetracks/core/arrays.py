"""Small operations on arrays of boxes, vectors and indices."""

import math

import numpy as np


def overlaps(boxes: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Intersection over union of x, y, width, height boxes; the leading axes broadcast."""
    low = np.maximum(boxes[..., :2], others[..., :2])
    high = np.minimum(boxes[..., :2] + boxes[..., 2:], others[..., :2] + others[..., 2:])
    sides = np.maximum(high - low, 0)
    shared = sides[..., 0] * sides[..., 1]
    return shared / (boxes[..., 2] * boxes[..., 3] + others[..., 2] * others[..., 3] - shared + 1e-9)


def unit(vectors: np.ndarray) -> np.ndarray:
    """Each vector along the last axis, scaled to length 1; zeros stay zeros."""
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)


def interpolate(times: np.ndarray, known_times: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Rows of `known` at other times; the first and last are held."""
    return np.stack([np.interp(times, known_times, column) for column in known.T], axis=1)


def pair_dots(vectors: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """The dot product of each (m, 2) pair of rows."""
    blocks = np.array_split(pairs, len(pairs) // 512 + 1)  # Small enough to stay in the cache.
    return np.concatenate([np.vecdot(vectors[block[:, 0]], vectors[block[:, 1]]) for block in blocks])


def group_sums(values: np.ndarray, group: np.ndarray, count: int) -> np.ndarray:
    """The sum of the rows of `values` in each of `count` groups."""
    from scipy.sparse import csc_array

    members = csc_array((np.ones(len(group), np.float32), group, np.arange(len(group) + 1)), (count, len(group)))
    return (members @ values.reshape(len(group), math.prod(values.shape[1:]))).reshape(count, *values.shape[1:])


def best_in_group(values: np.ndarray, group: np.ndarray) -> np.ndarray:
    """Where each group's highest value is, in order of group."""
    order = np.lexsort((-values, group))
    return order[np.unique(group[order], return_index=True)[1]]


def ranges(starts: np.ndarray, stops: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every (k, i) with `starts[k] <= i < stops[k]`."""
    counts = np.maximum(stops - starts, 0)
    owner = np.repeat(np.arange(len(counts)), counts)
    return owner, np.arange(len(owner)) - (np.cumsum(counts) - counts - starts)[owner]


def linked_groups(count: int, pairs: np.ndarray) -> np.ndarray:
    """A number for each of `count` items, shared by those that a chain of pairs joins."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    return connected_components(coo_array((np.ones(len(pairs)), pairs.T), (count, count)), directed=False)[1]


def rank_in_group(sorted_groups: np.ndarray) -> np.ndarray:
    """Each item's place within its group, from 0."""
    return np.arange(len(sorted_groups)) - np.searchsorted(sorted_groups, sorted_groups)
