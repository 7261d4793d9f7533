"""Each metric against the optimality conditions of its own problem, written out from the differences."""

from functools import partial

import numpy as np
import pytest
from scipy.linalg import fractional_matrix_power, sqrtm
from scipy.special import expit

from facetracks.learn import GMML, ITML, KISSME, LDML, LMNN, MMC, dissimilar_pairs, similar_pairs
from facetracks.learn.metrics.itml import itml_loss
from facetracks.learn.metrics.ldml import ldml_loss
from facetracks.learn.metrics.lmnn import CORNER, Margins
from facetracks.learn.metrics.mmc import Spreading

pytestmark = pytest.mark.filterwarnings("error")


class Problem:
    def __init__(self, X, y):
        self.X, self.y = X * [1, 2, 0.5, 1, 1], y
        self.similar, self.dissimilar = similar_pairs(y), dissimilar_pairs(y)
        self.near, self.far = (self.X[pairs[:, 0]] - self.X[pairs[:, 1]] for pairs in (self.similar, self.dissimilar))
        self.S, self.D = (outer(each, 1 / len(each)) for each in (self.near, self.far))
        self.variances = np.diag(self.X.var(axis=0))

    def solve(self, model):
        return model.fit(self.X, self.y).get_mahalanobis_matrix()


@pytest.fixture
def problem(blobs):
    return Problem(*blobs(45))


def outer(differences, weights):
    return (differences.T * weights) @ differences


def squared(differences, M):
    return ((differences @ M) * differences).sum(axis=-1)


def assert_minimum_over_the_cone(gradient, M, tolerance):
    assert np.linalg.eigvalsh(gradient)[0] > -tolerance
    assert np.abs(gradient @ M).max() < tolerance * np.abs(M).max()


def test_gmml_solves_its_riccati_equation(problem):
    M = problem.solve(GMML(regularization=0.1))
    ridge = 0.1 * problem.X.var(axis=0).mean() * np.eye(5)
    product, target = M @ (problem.S + ridge) @ M, problem.D + ridge
    assert product / np.trace(product) == pytest.approx(target / np.trace(target), abs=1e-7)


@pytest.mark.parametrize("t", [0, 0.3, 1])
def test_gmml_lies_on_the_geodesic(problem, t):
    M, root = problem.solve(GMML(t=t, regularization=0)), sqrtm(problem.S)
    expected = np.linalg.inv(root) @ fractional_matrix_power(root @ problem.D @ root, t) @ np.linalg.inv(root)
    assert M / np.trace(M) == pytest.approx(expected / np.trace(expected), abs=1e-7)


def test_kissme_is_the_nearest_valid_matrix(problem):
    M, deviations = problem.solve(KISSME(regularization=0)), np.sqrt(problem.variances)
    ideal = np.linalg.inv(problem.S) - np.linalg.inv(problem.D)
    assert np.linalg.eigvalsh(ideal)[0] < -1e-3
    assert_minimum_over_the_cone(deviations @ (M - ideal) @ deviations, deviations @ M @ deviations, 1e-6)


def test_kissme_keeps_to_the_principal_components(problem):
    minor = np.linalg.svd(problem.X - problem.X.mean(axis=0))[2][2:]
    assert problem.solve(KISSME(n_components=2)) @ minor.T == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize("diagonal", [False, True])
@pytest.mark.parametrize("spread", [0, 1])
def test_mmc(problem, diagonal, spread):
    model = MMC(diagonal=diagonal, spread=spread, regularization=0, tol=1e-9)
    M = problem.solve(model)
    assert (model.spread_ > 0) == (spread > 0)
    restrict = (lambda matrix: np.diag(np.diag(matrix))) if diagonal else (lambda matrix: matrix)
    S, distances = restrict(problem.S), np.sqrt(squared(problem.far, M))
    assert distances.mean() == pytest.approx(1)
    assert pytest.approx(restrict(M)) == M
    cubed = np.linalg.matrix_power(S @ M, 3) @ S
    cost_gradient = S + model.spread_ * cubed / np.trace(cubed @ M) ** 0.75
    multiplier = np.trace(cost_gradient @ M)
    floor_gradient = restrict(outer(problem.far, 1 / distances / len(distances)))
    assert_minimum_over_the_cone(cost_gradient / multiplier - floor_gradient, M, 2e-3)


@pytest.mark.parametrize("prior", ["identity", np.eye(5) + 0.5])
def test_itml_meets_the_papers_conditions(problem, prior):
    M = problem.solve(ITML(prior=prior, bounds=(4, 30), gamma=2, tol=1e-8))
    gamma = 2 * len(problem.X) / (len(problem.near) + len(problem.far))
    # Each multiplier is gamma * |1 / bound - 1 / slack|, and is 0 unless the pair sits on its slack.
    upper, lower = np.maximum(squared(problem.near, M), 4), np.minimum(squared(problem.far, M), 30)
    inverse_prior = np.eye(5) if isinstance(prior, str) else np.linalg.inv(prior)
    pulls = outer(problem.near, gamma * (1 / 4 - 1 / upper)) - outer(problem.far, gamma * (1 / lower - 1 / 30))
    assert np.linalg.inv(M) == pytest.approx(inverse_prior + pulls, abs=5e-3)


def test_ldml_has_the_greatest_likelihood(problem):
    model = LDML(regularization=0.5, tol=1e-9)
    M = problem.solve(model)
    missed, confused = (
        expit(squared(problem.near, M) - model.threshold_),
        expit(model.threshold_ - squared(problem.far, M)),
    )
    assert model.pair_probability(problem.X, problem.dissimilar) == pytest.approx(confused)
    assert missed.mean() == pytest.approx(confused.mean(), abs=1e-5)
    gradient = (outer(problem.near, missed / len(missed)) - outer(problem.far, confused / len(confused))) / 2
    assert_minimum_over_the_cone(gradient + 0.5 / len(problem.X) * problem.variances, M, 1e-4)


def test_lmnn_is_stationary_over_all_triplets(problem):
    M = problem.solve(LMNN(n_neighbors=2, push=0.3, regularization=0.1, tol=1e-4))
    gradient = np.zeros((5, 5))
    for row, (x, label) in enumerate(zip(problem.X, problem.y, strict=True)):
        own = np.delete(problem.X - x, row, axis=0)[np.delete(problem.y, row) == label]
        others = (problem.X - x)[problem.y != label]
        for target in own[np.linalg.norm(own, axis=1).argsort()[:2]]:
            slopes = np.clip((1 + squared(target, M) - squared(others, M)) / CORNER, 0, 1)
            gradient += (0.7 + 0.3 * slopes.sum()) * np.outer(target, target) - 0.3 * outer(others, slopes)
    assert_minimum_over_the_cone(gradient / (2 * len(problem.X)) + 0.1 * problem.variances, M, 1e-2)


@pytest.mark.parametrize("name", ["mmc", "diagonal mmc", "itml", "ldml", "lmnn"])
def test_gradients(assert_gradient, name):
    rng = np.random.default_rng(0)
    X, labels, decay = rng.normal(size=(200, 4)), np.arange(150) % 3, np.eye(4) + 0.1
    pairs = np.vstack([similar_pairs(labels, 30), dissimilar_pairs(np.arange(200), 40)])
    same, filled = np.arange(70) < 30, np.arange(300).reshape(150, 2) % 7 > 0
    owners, slots = np.nonzero(filled)
    targets = np.vstack([np.column_stack([owners, (owners + 3 * slots + 3) % 150]), pairs[same]])
    function, size = {
        "mmc": (Spreading(X, pairs, False, 2), 16),
        "diagonal mmc": (Spreading(X, pairs, True, 2), 4),
        "itml": (partial(itml_loss, X, pairs, same, np.array([2, 9]), 0.5, decay), 16),
        "ldml": (partial(ldml_loss, X, pairs, same, decay), 9),
        "lmnn": (Margins(X, labels, filled, targets, pairs[~same], 20, 80, 0.4, decay), 12),
    }[name]
    assert_gradient(function, rng.normal(size=size) / 2)
