"""Arithmetic on boxes and vectors."""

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
