import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import adjusted_rand_score

from facetracks.learn import ConstrainedKMeans, dissimilar_pairs


@given(seed=st.integers(0, 999), k=st.integers(2, 5), n_links=st.integers(0, 250))
def test_links_that_can_be_kept_are_kept_whatever_the_rows_say(seed, k, n_links):
    X = np.random.default_rng(seed).normal(size=(40, 2))
    links = dissimilar_pairs(np.arange(40) % k, n_links, random_state=seed)
    model = ConstrainedKMeans(k, n_init=2).fit(X, cannot_link=links)
    assert (model.labels_[links[:, 0]] != model.labels_[links[:, 1]]).all()
    assert model.inertia_ == pytest.approx(((X - model.cluster_centers_[model.labels_]) ** 2).sum())


def test_without_links_it_is_k_means(blobs):
    X, _ = blobs(gap=5)
    model = ConstrainedKMeans(3).fit(X)
    assert model.inertia_ == pytest.approx(KMeans(3, n_init=10, random_state=0).fit(X).inertia_)
    assert (model.predict(X) == model.labels_).all()


def test_links_sort_out_overlapping_classes(blobs):
    X, y = blobs(300, gap=2.5)
    plain, linked = (ConstrainedKMeans(3).fit_predict(X, cannot_link=c) for c in (None, dissimilar_pairs(y, 600)))
    assert adjusted_rand_score(y, linked) > adjusted_rand_score(y, plain) + 0.15


def test_impossible_links_are_reported(blobs):
    with pytest.warns(UserWarning, match="1 of 3 cannot-links are broken"):
        model = ConstrainedKMeans(2, n_init=1).fit(blobs()[0], cannot_link=[[0, 1], [1, 2], [0, 2]])
    assert model.n_violations_ == 1


def test_running_out_of_iterations_is_reported(blobs):
    with pytest.warns(ConvergenceWarning):
        assert not ConstrainedKMeans(max_iter=2).fit(blobs(500)[0]).converged_
