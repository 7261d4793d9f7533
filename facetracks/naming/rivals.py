"""Join clusters that compete for one name and may well be one face.

Clustering asks for a cosine that a poor face cannot reach even with its owner's. Where a character has few labels, they
then fall on several small clusters, and each keeps the others from the name.
"""

from dataclasses import replace

import numpy as np

from facetracks.core.arrays import best_in_group, ranges
from facetracks.learn.scorers import Prototypes
from facetracks.naming.decisions import best_in_rows
from facetracks.naming.hints import ClusterNames
from facetracks.naming.outcome import People
from facetracks.naming.weights import Weights

_LEAST_CLAIM = 0.05  # The probability of a name from which a cluster competes for it.


def with_rivals_joined(people: People, names: ClusterNames, apart: np.ndarray, weights: Weights) -> People | None:
    """For each name, join the two rivals whose faces agree best, if well enough. None if no name has such a pair."""
    person, probability = best_in_rows(names.probability)
    rivals = np.flatnonzero((probability > _LEAST_CLAIM) & (np.bincount(people.cluster, people.seed_weight) > 0))
    rivals = rivals[np.argsort(person[rivals], kind="stable")]
    claimed, codes = person[rivals], np.array([len(person), 1])
    pairs = np.stack(ranges(np.arange(len(rivals)) + 1, np.searchsorted(claimed, claimed, "right")), axis=1)
    pairs = pairs[~np.isin(rivals[pairs] @ codes, np.sort(people.cluster[apart]) @ codes)]
    if not len(pairs):
        return None
    spread = weights.spread * people.impostor_std
    faces = Prototypes.from_seeds(people.vectors, people.reliability, people.seeds()[:, rivals], spread)
    log_odds = weights.one_face + faces.log_ratios_of_pairs(pairs)
    best = best_in_group(log_odds, claimed[pairs[:, 0]])
    first, second = rivals[pairs[best[log_odds[best] > 0]]].T
    joined = np.arange(len(person))
    joined[second] = first
    return replace(people, cluster=np.unique(joined, return_inverse=True)[1][people.cluster]) if len(first) else None
