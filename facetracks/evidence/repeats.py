"""Footage that several episodes share: titles, recaps and copies."""

import numpy as np
from scipy.spatial import KDTree

from facetracks.core.arrays import linked_groups, pair_dots
from facetracks.evidence.table import Evidence

# How far two encodings of one track may differ: in length, in place as a share of the picture, and in descriptor.
_SECONDS, _PLACE, _MIN_COSINE = 0.5, 0.02, 0.8
_NEIGHBOURS = 6  # A chain of nearest copies joins them all.
_PROJECTIONS = 4


def repeated_tracks(evidence: Evidence) -> np.ndarray:
    """A number for each track, shared by those of other episodes with the same length, place and face."""
    tracks, vectors = evidence.tracks, evidence.faces.vectors
    if not len(tracks) or tracks.episode.min() == tracks.episode.max():
        return np.arange(len(tracks))
    # Projections of the face keep a fixed camera set-up, whose tracks all share a place, from crowding out the copies.
    projections = vectors @ np.random.default_rng(0).normal(size=(vectors.shape[1], _PROJECTIONS)).astype(np.float32)
    points = np.column_stack([(tracks.end - tracks.start) / _SECONDS, tracks.box / _PLACE, projections])
    distance, other = KDTree(points).query(points, _NEIGHBOURS, p=np.inf, distance_upper_bound=1, workers=-1)
    pairs = np.column_stack([np.nonzero(np.isfinite(distance))[0], other[np.isfinite(distance)]])
    pairs = pairs[tracks.episode[pairs[:, 0]] != tracks.episode[pairs[:, 1]]]
    return linked_groups(len(tracks), pairs[pair_dots(vectors, pairs) > _MIN_COSINE])
