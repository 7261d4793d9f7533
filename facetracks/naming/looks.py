"""Find each character's look: the face that most of their weak labels agree on.

A label that fell on a listener shows a face that its owner claims more strongly, and is dropped. A character can
have further looks (recast, aged, disguised) if several labelled appearances agree on each.
"""

import heapq
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit

from facetracks.core.arrays import rank_in_group, unit
from facetracks.naming.appearances import RELIABILITY_PRIOR, Appearances, reliability

_MIN_LABEL = 0.01
_LABELS_PER_NAME = 300
_MIN_SUPPORT = 0.05  # In sure labels.
_MIN_FURTHER_SUPPORT = 2.5  # Lower finds rarer looks, and strangers who often listen.
_SURE_LABEL = 5.0  # The log-odds of one sure label.
# A user's answer on a clear face founds a look by itself. A look founded on a poor one would draw in other poor faces.
_ANSWER_RELIABILITIES, _ANSWER_VOTES = (0.45, 0.65), (1.0, 3.0)
_SAME, _TAKEN, _SOFTNESS = 3.2, 3.6, 0.36  # In multiples of chance.


@dataclass(frozen=True)
class Looks:
    name: np.ndarray  # Each look's.
    seeds: csr_array  # (appearances, looks): how surely a labelled appearance shows it.

    def __len__(self) -> int:
        return len(self.name)


def find_looks(appearances: Appearances, vectors: np.ndarray, chance: float) -> Looks:
    labels = (appearances.label_probabilities() + appearances.answered).tocoo()
    order = np.lexsort((-labels.data, labels.col))
    order = order[labels.data[order] > _MIN_LABEL]
    order = order[rank_in_group(labels.col[order]) < _LABELS_PER_NAME]
    rows, names = labels.row[order], labels.col[order]
    if not len(order):
        return Looks(np.zeros(0, int), csr_array((len(vectors), 0)))
    # An appearance that speaks many lines casts more than one vote, and a stray rival label does not silence it.
    lines = (appearances.spoken[rows, names] / _SURE_LABEL).clip(min=0)
    votes = np.maximum(labels.data[order] ** 2, 1.5 * lines**2 / (1 + lines))
    answered = labels.data[order] > 1
    clarity = reliability(appearances.traits[rows[answered]], RELIABILITY_PRIOR)
    votes[answered] = np.interp(clarity, _ANSWER_RELIABILITIES, _ANSWER_VOTES)
    faces, free = vectors[rows], np.ones(len(rows))

    def commonest_face(name: int) -> tuple[float, slice, np.ndarray]:
        own = slice(*np.searchsorted(names, [name, name + 1]))
        alike = expit((faces[own] @ faces[own].T / chance - _SAME) / _SOFTNESS)
        support = alike @ (votes[own] * free[own]) * free[own]
        return float(support.max()), own, alike[support.argmax()] * votes[own] * free[own]

    # The best-supported look goes first. Support only falls as faces are taken, so a stale entry is just requeued.
    queue = [(-commonest_face(name)[0], name, _MIN_SUPPORT) for name in np.unique(names).tolist()]
    heapq.heapify(queue)
    look_names: list[int] = []
    seeds = [np.zeros((3, 0))]
    while queue:
        _, name, needed = heapq.heappop(queue)
        support, own, weights = commonest_face(name)
        if support < needed:
            continue
        if queue and support < -queue[0][0]:
            heapq.heappush(queue, (-support, name, needed))
            continue
        kept = weights > 0.01
        seeds.append(np.stack([weights[kept].clip(max=1), rows[own][kept], np.full(kept.sum(), len(look_names))]))
        look_names.append(name)
        free[own] *= 1 - weights / votes[own] / free[own].clip(min=1e-9)
        free = np.minimum(
            free, expit((_TAKEN - faces @ unit(weights @ faces[own]).astype(np.float32) / chance) / _SOFTNESS)
        )
        heapq.heappush(queue, (-support, name, _MIN_FURTHER_SUPPORT))
    weights, *places = np.hstack(seeds)
    shape = len(vectors), len(look_names)
    return Looks(np.array(look_names, int), csr_array((weights.astype(np.float32), np.array(places, int)), shape))
