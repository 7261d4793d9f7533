"""Named measurements, and their weighted sum."""

from collections.abc import Mapping

import numpy as np

Cues = dict[str, np.ndarray]  # By name, a value for each entry.


def weighted(cues: Cues, weights: Mapping[str, float]) -> np.ndarray:
    return np.sum([weights[name] * values for name, values in cues.items()], axis=0)
