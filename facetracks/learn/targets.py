"""What is known about the rows, with the weight that each fact has in the joint loss."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

AMBIGUOUS = -2  # The label of a row that has several candidates.
LINK_DOUBT = 1e-4  # The least probability of a link: it bounds what a wrong link costs and what rounding can do.


@dataclass(frozen=True)
class Targets:
    """Each term of the loss is a weighted sum, so the weights carry both the mean and the term's coefficient."""

    n_classes: int
    labels: np.ndarray  # (n,): a class, UNLABELLED or AMBIGUOUS
    candidates: np.ndarray | None  # (n, classes): a mask or likelihoods, read on AMBIGUOUS rows
    label_weight: np.ndarray  # (n,), 0 on unlabelled rows
    entropy_weight: np.ndarray  # (n,), 0 on labelled rows
    links: np.ndarray  # (m, 2)
    link_weight: np.ndarray  # (m,)
    must: np.ndarray  # (m,): True for a must-link, False for a cannot-link
    link_doubt: np.ndarray | float = LINK_DOUBT
    # Where each row lists its own classes: (link, first, second) for every class that both ends of a link list,
    # the last two as places in the flattened scores. None if a column is the same class in all rows.
    shared_classes: tuple[np.ndarray, np.ndarray, np.ndarray] | None = None

    @property
    def beyond_labels(self) -> bool:
        return bool(self.entropy_weight.any() or self.link_weight.any())

    def labelled(self, rows: np.ndarray) -> Self:
        """The labelled term alone, as a mean over `rows`."""
        part = self._take(rows, np.empty(0, np.intp))
        return replace(part, label_weight=shares(part.label_weight), entropy_weight=np.zeros(len(rows)))

    def batch(self, rows: np.ndarray, links: np.ndarray, factor: float) -> tuple[np.ndarray, Self]:
        """The terms of some rows and links, times `factor`, and every row that they need."""
        needed = np.union1d(rows, self.links[links])
        part = self._take(needed, links)
        counted = factor * np.isin(needed, rows)
        return needed, replace(
            part,
            label_weight=part.label_weight * counted,
            entropy_weight=part.entropy_weight * counted,
            links=np.searchsorted(needed, part.links),
            link_weight=part.link_weight * factor,
        )

    def _take(self, rows: np.ndarray, links: np.ndarray) -> Self:
        return replace(
            self,
            labels=self.labels[rows],
            candidates=None if self.candidates is None else self.candidates[rows],
            label_weight=self.label_weight[rows],
            entropy_weight=self.entropy_weight[rows],
            links=self.links[links],
            link_weight=self.link_weight[links],
            must=self.must[links],
        )


def shares(weights: np.ndarray) -> np.ndarray:
    """Weights that sum to 1, unless all are 0."""
    return weights / (weights.sum() or 1.0)
