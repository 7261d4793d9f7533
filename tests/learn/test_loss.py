from dataclasses import replace

import numpy as np
import pytest
from scipy.special import softmax

from facetracks.learn import loss
from facetracks.learn.features import Design
from facetracks.learn.objective import Objective, Regularisers
from facetracks.learn.targets import AMBIGUOUS, Targets

N, CLASSES = 150, 4


@pytest.fixture
def problem(monkeypatch):
    monkeypatch.setattr(loss, "BLOCK_SCORES", 1)  # Several blocks, with links between them.
    rng = np.random.default_rng(0)
    labels = rng.integers(AMBIGUOUS, CLASSES, N)
    candidates = rng.permuted(np.tile([True, True, False, False], (N, 1)), axis=1)
    weights, links = rng.random(N) / N, rng.integers(N, size=(90, 2))
    must = rng.random(90) < 0.5
    targets = Targets(
        CLASSES, labels, candidates, weights * (labels != -1), weights * (labels == -1), links, rng.random(90), must
    )
    return rng.normal(size=(N, 5)), targets, rng.normal(size=(5, CLASSES)) / 2


@pytest.mark.parametrize("noise", [0, 0.2])
def test_terms_match_the_formulas(problem, noise):
    X, t, weights = problem
    p = softmax(X @ weights, axis=1)
    sets = np.where(t.labels[:, None] >= 0, t.labels[:, None] == np.arange(CLASSES), t.candidates)
    agreement = (p[t.links[:, 0]] * p[t.links[:, 1]]).sum(axis=1)
    expected = {
        "labelled": -t.label_weight @ np.log((((1 - noise) * p + noise / CLASSES) * sets).sum(axis=1)),
        "entropy": -t.entropy_weight @ (p * np.log(p)).sum(axis=1),
        "cannot_link": -(t.link_weight * ~t.must) @ np.log(1 - agreement),
        "must_link": -(t.link_weight * t.must) @ np.log(agreement),
    }
    assert loss.linear_loss(weights, X, t, noise)[0] == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize("intercept", [False, True])
@pytest.mark.parametrize(
    "regularisers",
    [Regularisers(0), Regularisers(0.1, l1=0.2), Regularisers(0, dropout=0.3), Regularisers(0, label_noise=0.2)],
)
def test_gradient(problem, assert_gradient, regularisers, intercept):
    X, targets, _ = problem
    objective = Objective(Design.build(X, np.full(N, 1 / N), intercept), targets, regularisers)
    assert_gradient(objective, np.random.default_rng(1).normal(size=(5 + intercept) * CLASSES) / 10)


def test_an_epoch_of_batches_averages_to_the_full_gradient(problem):
    X, targets, weights = problem
    objective = Objective(Design.build(X, np.full(N, 1 / N), False), targets, Regularisers(0.1))
    point = objective.point(weights)
    batches = objective.batches(32, np.random.default_rng(0))
    assert np.mean([objective.batch_gradient(point, *batch, 0) for batch in batches], axis=0) == pytest.approx(
        objective(point)[1]
    )


def test_float32_agrees_with_float64(problem):
    X, targets, weights = problem
    single, double = (loss.linear_loss(weights, X.astype(dtype), targets) for dtype in (np.float32, np.float64))
    assert single[0] == pytest.approx(double[0], rel=1e-5)
    assert single[1] == pytest.approx(double[1], abs=1e-4)


@pytest.mark.parametrize("noise", [0, 0.1])
def test_huge_scores_stay_finite(problem, noise):
    X, targets, weights = problem
    for links in (targets, replace(targets, must=~targets.must)):
        terms, gradient = loss.linear_loss(1e4 * weights, X.astype(np.float32), links, noise)
        assert np.isfinite([*terms.values(), *gradient.ravel()]).all()
