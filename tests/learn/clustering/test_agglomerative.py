import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.cluster import AgglomerativeClustering
from sklearn.metrics import adjusted_rand_score, pairwise_distances

from facetracks.learn import ConstrainedAgglomerative, dissimilar_pairs
from facetracks.learn.clustering import agglomerative


def by_full_matrix(X, links, metric, threshold):
    """scikit-learn's average linkage, with cannot-linked rows so far apart that no average forgets it."""
    power = 2 if metric == "euclidean" else 1
    distances = pairwise_distances(X, metric=metric) ** power
    distances[tuple(links.T)] = distances[tuple(links.T[::-1])] = 1e12
    model = AgglomerativeClustering(None, metric="precomputed", linkage="average", distance_threshold=threshold**power)
    return model.fit_predict(distances)


@given(
    seed=st.integers(0, 999),
    n=st.integers(2, 90),
    n_links=st.integers(0, 60),
    metric=st.sampled_from(["cosine", "euclidean"]),
    threshold=st.floats(0.1, 3),
)
def test_short_lists_give_the_exact_result(seed, n, n_links, metric, threshold):
    X = np.random.default_rng(seed).normal(size=(n, 3))
    links = dissimilar_pairs(np.arange(n), n_links, random_state=seed)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(agglomerative, "N_NEIGHBOURS", 2)
        labels = ConstrainedAgglomerative(distance_threshold=threshold, metric=metric).fit_predict(X, cannot_link=links)
    assert (labels[links[:, 0]] != labels[links[:, 1]]).all()
    assert adjusted_rand_score(labels, by_full_matrix(X, links, metric, threshold)) == 1


def test_a_count_of_clusters_matches_scikit_learn(blobs):
    X, _ = blobs(700, classes=6, features=30, gap=5)
    theirs = AgglomerativeClustering(15, metric="cosine", linkage="average").fit_predict(X)
    assert adjusted_rand_score(ConstrainedAgglomerative(15, metric="cosine").fit_predict(X), theirs) == 1


def test_links_that_forbid_the_count_are_kept():
    with pytest.warns(UserWarning, match="keep 3 clusters apart"):
        model = ConstrainedAgglomerative(2).fit([[0], [1], [2], [2.1]], cannot_link=[[0, 1], [1, 2], [0, 2]])
    assert model.labels_.tolist() == [0, 1, 2, 2]


@pytest.mark.parametrize("metric", ["cosine", "euclidean"])
def test_duplicates_and_a_single_row(metric):
    model = ConstrainedAgglomerative(distance_threshold=0.1, metric=metric)
    assert model.fit_predict(np.tile(np.eye(2), (200, 1))).tolist() == [0, 1] * 200
    assert model.fit(np.ones((100, 2)), cannot_link=[[3, 4]]).n_clusters_ == 2
    assert model.fit_predict([[1, 2]]).tolist() == [0]


def test_a_zero_vector_has_no_direction_to_share():
    model = ConstrainedAgglomerative(distance_threshold=0.9, metric="cosine")
    assert model.fit_predict([[0, 0], [1, 0], [0, 0], [2, 0]]).tolist() == [0, 1, 2, 1]
