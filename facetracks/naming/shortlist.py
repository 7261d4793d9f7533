"""The few looks worth weighing for each appearance, so that no array grows with appearances times characters."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

LENGTH = 12
_BLOCK_ROWS = 4096


def blocks(count: int) -> list[slice]:
    return [slice(start, start + _BLOCK_ROWS) for start in range(0, count, _BLOCK_ROWS)]


@dataclass(frozen=True)
class Shortlist:
    looks: np.ndarray  # (appearances, at most LENGTH), ascending in each row.
    look_count: int

    @classmethod
    def choose(cls, vectors: np.ndarray, prototypes: np.ndarray, bonus: csr_array) -> "Shortlist":
        """The looks of greatest cosine plus bonus."""
        length = min(LENGTH, len(prototypes))
        scores = (vectors[rows] @ prototypes.T + bonus[rows].toarray() for rows in blocks(len(vectors)))
        best = np.vstack([np.argpartition(-block, length - 1, axis=1)[:, :length].copy() for block in scores])
        return cls(np.sort(best, axis=1), len(prototypes))

    def spread(self, values: np.ndarray) -> csr_array:
        """(appearances, looks), zero off the list."""
        starts = np.arange(len(self.looks) + 1) * self.looks.shape[1]
        return csr_array((values.ravel(), self.looks.ravel(), starts), (len(self.looks), self.look_count))

    def pick(self, matrix: csr_array, columns: np.ndarray | None = None) -> np.ndarray:
        """The listed entries of an (appearances, looks) matrix; `columns` says which column stands for each look."""
        wanted = self.looks if columns is None else columns[self.looks]
        rows = np.repeat(np.arange(len(wanted)), wanted.shape[1])
        return np.asarray(matrix[rows, wanted.ravel()], np.float32).reshape(wanted.shape)

    def dots(self, vectors: np.ndarray, prototypes: np.ndarray) -> np.ndarray:
        listed = [
            np.take_along_axis(vectors[rows] @ prototypes.T, self.looks[rows], 1) for rows in blocks(len(vectors))
        ]
        return np.vstack(listed)

    def totals(self, values: np.ndarray) -> np.ndarray:
        """Each look's sum."""
        return np.bincount(self.looks.ravel(), values.ravel(), self.look_count).astype(np.float32)

    def others(self, values: np.ndarray) -> np.ndarray:
        """At each entry, its look's sum over all other appearances."""
        return (np.bincount(self.looks.ravel(), values.ravel(), self.look_count)[self.looks] - values).astype(
            np.float32
        )
