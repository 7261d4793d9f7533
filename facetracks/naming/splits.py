"""Carry a fit over to the tracks that the user's splits leave, so that a split moves only whom it concerns."""

import numpy as np
from scipy.sparse import csr_array

from facetracks.core.arrays import best_in_group, linked_groups
from facetracks.evidence.table import Evidence
from facetracks.naming.outcome import People, Probabilities


def after_splits(fit: Probabilities, whole: tuple[Evidence, People], cut: tuple[Evidence, People]) -> Probabilities:
    """The `of_prototype` of the `whole` tracks, by the items and clusters of the `cut` ones."""
    (old, old_people), (new, new_people) = whole, cut
    others = len(new.examples) + len(new.lines)
    origin = np.append(_origins(old, new), len(old) + np.arange(others))
    # A cluster becomes the one that holds most of its seeds.
    pairs = np.column_stack([old_people.cluster[origin[: len(new_people.cluster)]], new_people.cluster])
    pairs, pair = np.unique(pairs, axis=0, return_inverse=True)
    successor = pairs[best_in_group(np.bincount(pair, new_people.seed_weight), pairs[:, 0]), 1]
    # The prototypes of example faces follow the clusters, and those of people who are only heard are below 0.
    further = fit.column + (new_people.cluster.max() + 1 - len(successor)) * (fit.column >= 0)
    is_cluster = (fit.column >= 0) & (fit.column < len(successor))
    columns, column = np.unique(np.where(is_cluster, successor[fit.column * is_cluster], further), return_inverse=True)
    matrix = csr_array((fit.value, (fit.row, column)), (len(old) + others, len(columns)))
    return Probabilities.of(matrix[origin], columns)


def _origins(old: Evidence, new: Evidence) -> np.ndarray:
    """For each new track, the old one that it is part of. Later parts follow the other tracks of their episode."""
    episode = new.tracks.episode
    row = np.arange(len(new)) - episode.searchsorted(episode) + old.tracks.episode.searchsorted(episode)
    parts = linked_groups(len(new), new.links.splits)
    return row[np.unique(parts, return_index=True)[1][parts]]
