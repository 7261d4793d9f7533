"""What every metric promises."""

import numpy as np
import pytest
from sklearn.exceptions import ConvergenceWarning
from sklearn.neighbors import KNeighborsClassifier

from facetracks.learn import GMML, ITML, KISSME, LDML, LMNN, METRICS, MMC, dissimilar_pairs, similar_pairs

pytestmark = pytest.mark.filterwarnings("error")
EVERY = pytest.mark.parametrize("metric", METRICS.values())


def accuracy(X, y):
    return KNeighborsClassifier(3).fit(X[:200], y[:200]).score(X[200:], y[200:])


@EVERY
@pytest.mark.parametrize("source", ["labels", "pairs", "both"])
def test_neighbours_improve(blobs, metric, source):
    X, y = blobs(700, gap=5, noisy=10)
    labels = {"labels": y[:200], "pairs": None, "both": np.where(np.arange(200) < 20, y[:200], -1)}[source]
    pairs = {"similar": similar_pairs(y[:200], 400), "dissimilar": dissimilar_pairs(y[:200], 400)}
    model = metric().fit(X[:200], labels, **({} if source == "labels" else pairs))
    assert model.converged_
    assert accuracy(model.transform(X), y) > accuracy(X, y) + 0.1


@EVERY
@pytest.mark.parametrize("fault", ["duplicates", "singular", "wide", "singletons", "one feature", "tight classes"])
def test_awkward_data(blobs, metric, fault):
    X, y = blobs(30)
    X, y = {
        "duplicates": (np.vstack([X, X, X[:5]]), np.concatenate([y, y, (y[:5] + 1) % 3])),
        "singular": (np.hstack([X, X, np.full((30, 1), 0.1)]), y),
        "wide": (blobs(4, features=40)[0], np.array([0, 0, 1, 1])),
        "singletons": (X, np.where(np.arange(30) < 24, np.arange(30) + 3, y)),
        "one feature": (X[:, :1] + 3 * y[:, None], y),
        "tight classes": (np.eye(3)[y], y),
    }[fault]
    model = metric().fit(X, y)
    mapped = model.transform(X)
    assert model.converged_
    similar, dissimilar = (
        np.square(np.diff(mapped[draw(y)], axis=1)).mean() for draw in (similar_pairs, dissimilar_pairs)
    )
    assert similar < dissimilar < np.inf


@EVERY
def test_identical_rows(metric, recwarn):
    assert np.isfinite(metric().fit(np.full((6, 3), 0.1), [0, 0, 0, 1, 1, 1]).components_).all()
    assert all(warning.category is ConvergenceWarning for warning in recwarn)


@EVERY
@pytest.mark.parametrize("y", [[0] * 6, range(6), [-1] * 6])
def test_one_kind_of_pair_keeps_the_euclidean_metric(blobs, metric, y):
    with pytest.warns(ConvergenceWarning, match="both similar and dissimilar"):
        model = metric().fit(blobs(6)[0], list(y))
    assert not model.converged_
    assert model.get_mahalanobis_matrix() == pytest.approx(np.eye(5))


@pytest.mark.parametrize("metric", [MMC, LMNN, ITML, LDML])
def test_running_out_of_iterations_is_reported(blobs, metric):
    with pytest.warns(ConvergenceWarning, match="without converging"):
        assert not metric(max_iter=1, tol=1e-8).fit(*blobs(noisy=5)).converged_


@EVERY
def test_the_seed_decides_the_sample(blobs, metric):
    sample = {"n_anchors": 60} if metric is LMNN else {"n_pairs": 200}
    first, again, other = (metric(random_state=seed, **sample).fit(*blobs()).components_ for seed in (1, 1, 2))
    assert (first == again).all()
    assert not np.allclose(first, other)


@EVERY
def test_unit_and_origin_do_not_matter(blobs, metric):
    X, y = blobs()
    plain, moved = (metric().fit(rows, y).get_mahalanobis_matrix() for rows in (X, 1e-4 * X + 50))
    assert 1e-8 * moved == pytest.approx(plain, abs=0.02 * plain.max())


@pytest.mark.parametrize("metric", [LMNN, LDML, KISSME])
def test_low_rank(blobs, metric):
    X, y = blobs(700, features=12, gap=5)
    mapped = metric(n_components=2).fit(X[:200], y[:200]).transform(X)
    assert mapped.shape == (700, 2)
    assert accuracy(mapped, y) > 0.95


@pytest.mark.parametrize(
    ("model", "given", "cause"),
    [
        (GMML(), {"y": None}, "or pass pairs"),
        (GMML(), {"similar": [[0, 9]]}, "row 9"),
        (GMML(t=2), {}, "t must be a number from 0 to 1"),
        (LDML(n_components=5), {}, "only 4"),
        (ITML(bounds=(2, 1)), {}, "smaller first"),
        (ITML(prior=-np.eye(4)), {}, "positive definite"),
        (ITML(prior="random"), {}, "covariance"),
    ],
)
def test_bad_input_names_its_cause(model, given, cause):
    with pytest.raises(ValueError, match=cause):
        model.fit(np.eye(4), **{"y": [0, 0, 1, 1]} | given)
