import numpy as np

from facetracks.core.arrays import unit
from facetracks.evidence.space import FaceSpace
from facetracks.evidence.table import Links, Source
from facetracks.naming.clusters import find_appearances
from facetracks.naming.weights import WEIGHTS


def appearances(person, reliability):
    """Of tracks in a chain of firm links, of which the weakest is in the middle."""
    rng, reliability, count = np.random.default_rng(0), np.array(reliability), len(person)
    noise = unit(rng.normal(size=(count, 128))) * np.sqrt(1 - reliability**2)[:, None]
    vectors = unit(np.eye(128)[person] * reliability[:, None] + noise).astype(np.float32)
    pairs = np.column_stack([np.arange(count - 1), np.arange(1, count)])
    log_odds = np.where(pairs[:, 1] == count // 2, 5, 9).astype(np.float32)
    links = Links(pairs, log_odds, np.full(len(pairs), Source.ATTIRE, np.int8))
    return find_appearances(FaceSpace(0 * vectors, vectors, reliability, 0.11), links, WEIGHTS).tolist()


def test_one_false_link_does_not_chain_two_clear_faces():
    assert appearances([0, 0, 0, 1, 1, 1], [0.8] * 6) == [0, 0, 0, 1, 1, 1]


def test_poor_faces_stay_with_the_clear_ones_that_they_are_linked_to():
    assert appearances([0] * 6, [0.8] * 3 + [0.15] * 3) == [0] * 6
