from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from facetracks.learn import dissimilar_pairs, similar_pairs
from facetracks.learn.pairs import check_apart, scatter, squared_distances

KINDS = pytest.mark.parametrize(("draw", "same"), [(similar_pairs, True), (dissimilar_pairs, False)])


@KINDS
@given(y=st.lists(st.integers(-1, 4), max_size=25), n_pairs=st.none() | st.integers(0, 60))
def test_pairs_are_distinct_right_and_as_many_as_possible(draw, same, y, n_pairs):
    possible = {(a, b) for a, b in combinations(range(len(y)), 2) if -1 not in (y[a], y[b]) and (y[a] == y[b]) == same}
    pairs = draw(y, n_pairs)
    found = set(map(tuple, pairs.tolist()))
    assert found <= possible
    assert pairs.shape == (len(found), 2)
    assert len(found) == (len(possible) if n_pairs is None else min(n_pairs, len(possible)))


@KINDS
def test_sampling_is_uniform(draw, same):
    y = [0, 1, 0, 2, 0, 1, 0]
    drawn = np.vstack([draw(y, 2, random_state=seed) for seed in range(700)])
    counts = np.unique(drawn, axis=0, return_counts=True)[1]
    assert len(counts) == len(draw(y))
    assert counts == pytest.approx(counts.mean(), rel=0.35)


@KINDS
def test_a_million_rows_need_no_square_matrix(draw, same):
    y = np.arange(1_000_000) % 7
    a, b = draw(y, 1000).T
    assert ((y[a] == y[b]) == same).sum() == 1000


def test_identities_may_be_names():
    assert similar_pairs(["Ada", -1, "Bo", "Ada", -1]).tolist() == [[0, 3]]


def test_distances_and_scatter_match_their_definitions():
    rng = np.random.default_rng(0)
    X, pairs = rng.normal(size=(30, 4)), rng.integers(30, size=(1500, 2))
    differences = X[pairs[:, 0]] - X[pairs[:, 1]]
    assert squared_distances(X, pairs) == pytest.approx((differences**2).sum(axis=1))
    assert scatter(X, pairs) == pytest.approx(differences.T @ differences / len(pairs))


@pytest.mark.parametrize(
    ("pairs", "cause"),
    [([0, 1], "shape"), ([[0.5, 1]], "integer"), ([[0, 5]], "row 5"), ([[-1, 2]], "row -1"), ([[2, 2]], "itself")],
)
def test_bad_pairs_are_refused(pairs, cause):
    with pytest.raises(ValueError, match=cause):
        check_apart(pairs, 5, "cannot_link")
