"""What naming decided for the tracks of one show."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Naming:
    # A row for each track of the show's evidence.
    name: np.ndarray
    confidence: np.ndarray
    source: np.ndarray  # See `Track.source`.
    weak_label: np.ndarray  # Empty where speech suggests nobody.
    guess: np.ndarray  # The likeliest character, even for an unknown track; empty if there is no cast.
    guess_probability: np.ndarray
    classifier_name: np.ndarray  # What the joint classifier alone says. It never says unknown.
    cluster: np.ndarray  # From 1, most seen first, for unknown people with several tracks; else 0.
    appearance: np.ndarray  # Shared by tracks that firm must-links join.
    vector: np.ndarray  # Unit vectors under the learnt metric.

    # The classifier's training: the names of the loss's terms, and (terms, iterations) of their values.
    loss_terms: np.ndarray
    loss_history: np.ndarray

    @classmethod
    def empty(cls) -> "Naming":
        text, numbers, counts, table = np.zeros(0, str), np.zeros(0), np.zeros(0, int), np.zeros((0, 0))
        return cls(text, numbers, text, text, text, numbers, text, counts, counts, table, text, table)
