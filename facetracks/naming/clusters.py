"""Before the loss: pool tracks into appearances, and cluster those into the faces that prototypes start from."""

import numpy as np
from scipy.sparse import csr_array

from facetracks.core.arrays import best_in_group, group_sums, linked_groups, pair_dots
from facetracks.evidence.space import FaceSpace
from facetracks.evidence.table import Links
from facetracks.learn import ConstrainedAgglomerative
from facetracks.learn.scorers import Prototypes
from facetracks.naming.weights import Weights

_CLUSTERED_AT_ONCE = 3000  # The time to cluster grows with the square of this.


def find_appearances(space: FaceSpace, links: Links, weights: Weights) -> np.ndarray:
    """Each track's appearance. One false link, as through a dissolve, must not chain two people into one."""
    firm, apart, count = links.where(links.log_odds > weights.pool_log_odds), links.cannot.pairs, len(space.vectors)
    appearance = pool_tracks(count, firm, apart)
    unlike = _unlike_faces(space, firm.pairs, appearance, weights)
    return pool_tracks(count, firm, np.vstack([apart, unlike])) if len(unlike) else appearance


def _unlike_faces(space: FaceSpace, linked: np.ndarray, appearance: np.ndarray, weights: Weights) -> np.ndarray:
    """Pairs of tracks: one of an appearance's clearest group of like faces, and one of a group that is unlike it."""
    alike = pair_dots(space.vectors, linked) > weights.group_cosine * space.impostor_std
    group = linked_groups(len(appearance), linked[alike & np.equal(*appearance[linked].T)])
    members = csr_array((np.ones(len(group)), (np.arange(len(group)), group)))
    faces = Prototypes.from_seeds(space.vectors, space.reliability, members, weights.spread * space.impostor_std)
    clearest_track = best_in_group(space.reliability, group)
    owner = appearance[clearest_track]
    pairs = np.column_stack([np.arange(len(owner)), best_in_group(faces.precisions, owner)[owner]])
    pairs = pairs[pairs[:, 0] != pairs[:, 1]]
    return clearest_track[pairs[faces.log_ratios_of_pairs(pairs) < weights.unlike_log_odds]]


def pool_tracks(count: int, firm: Links, apart: np.ndarray) -> np.ndarray:
    """Groups of firmly linked tracks. One with a pair that is `apart` loses its weakest links until it has none."""
    while True:
        appearance = linked_groups(count, firm.pairs)
        first, second = appearance[apart].T
        owner = appearance[firm.pairs[:, 0]]
        doubtful = np.flatnonzero(np.isin(owner, first[first == second]))
        if not len(doubtful):
            return appearance
        weakest = doubtful[best_in_group(-firm.log_odds[doubtful], owner[doubtful])]
        firm = firm.where(np.delete(np.arange(len(firm)), weakest))


def cluster_faces(
    space: FaceSpace, appearance: np.ndarray, seed_weight: np.ndarray, apart: np.ndarray, weights: Weights
) -> np.ndarray:
    """Each item's cluster. It means nothing where the seed weight is 0."""
    strength = seed_weight * space.reliability / (1 - space.reliability**2)
    seeds = space.vectors * strength.astype(np.float32)[:, None]
    near, nearer, spread = (
        space.impostor_std * x for x in (weights.cluster_cosine, weights.merge_cosine, weights.spread)
    )
    cluster = _merge_groups(seeds, appearance, apart, near)
    # A chain of links, as through a dissolve, can bring in faces that are unlike the rest. They are clustered anew.
    strays = match_to_cluster(space.vectors, space.reliability, cluster, seed_weight, spread) < weights.outlier_log_odds
    again = _merge_groups(seeds * strays[:, None], np.arange(len(seeds)), apart, near)
    return _merge_groups(
        seeds, np.where(strays, cluster.max() + 1 + again, cluster), apart, nearer, across_batches=True
    )


def _merge_groups(
    vectors: np.ndarray, group: np.ndarray, apart: np.ndarray, min_cosine: float, *, across_batches: bool = False
) -> np.ndarray:
    """Merge groups of items by average linkage on their summed `vectors`. Items with zero vectors do not count.

    Many groups are merged in batches, in order of number. With `across_batches` the largest go together instead, and
    the results are merged again for as long as that makes them fewer.
    """
    group = np.unique(group, return_inverse=True)[1]
    sums = group_sums(vectors, group, group.max() + 1)
    sizes = np.vecdot(sums, sums)
    order = np.flatnonzero(sizes)
    if across_batches:
        order = order[np.argsort(-sizes[order], kind="stable")]
    merged, pairs = np.arange(len(sums)), group[apart]
    clustering = ConstrainedAgglomerative(distance_threshold=1 - min_cosine, metric="cosine")
    batches = np.array_split(order, len(order) // _CLUSTERED_AT_ONCE + 1) if len(order) > 1 else []
    for batch in batches:
        place = np.full(len(sums), -1)
        place[batch] = np.arange(len(batch))
        inside = place[pairs]
        inside = inside[(inside.min(axis=1) >= 0) & (inside[:, 0] != inside[:, 1])]
        labels = clustering.fit_predict(sums[batch], cannot_link=inside)
        merged[batch] = batch[np.unique(labels, return_index=True)[1]][labels]
    group = np.unique(merged, return_inverse=True)[1][group]
    if across_batches and len(batches) > 1 and (group.max() + 1) < 0.95 * len(merged):
        del sums
        return _merge_groups(vectors, group, apart, min_cosine, across_batches=True)
    return group


def match_to_cluster(
    vectors: np.ndarray, reliability: np.ndarray, cluster: np.ndarray, seed_weight: np.ndarray, spread: float
) -> np.ndarray:
    """The log-odds that each face is the person whom the rest of its cluster shows; 0 if it is alone."""
    seeds = csr_array((seed_weight, (np.arange(len(cluster)), cluster)))
    prototypes = Prototypes.from_seeds(vectors, reliability, seeds, spread)
    return prototypes.log_ratios(*prototypes.left_out(cluster[:, None]))[:, 0]
