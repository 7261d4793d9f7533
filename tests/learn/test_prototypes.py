import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.special import softmax

from facetracks.learn import PrototypeModel
from facetracks.learn.prototypes import PrototypeLoss, Rows


@pytest.fixture
def problem():
    rng = np.random.default_rng(0)
    y = np.arange(60) % 6 - 1
    X = np.append(np.eye(5, 40), np.zeros((1, 40)), axis=0)[y] + rng.normal(0, 0.2, (60, 40))
    hints = (y[:, None] == np.arange(5)) * (np.arange(60) < 30)[:, None] * 3.0
    pairs = np.column_stack([np.arange(40), rng.permutation(40) + 20])
    return X, y, hints, pairs[pairs[:, 0] != pairs[:, 1]]


def captured_loss(monkeypatch, model, *arguments, **options):
    losses, minimise = [], PrototypeModel._minimise
    monkeypatch.setattr(PrototypeModel, "_minimise", lambda self, loss: losses.append(loss) or minimise(self, loss))
    model.fit(*arguments, **options)
    return losses[0]


@pytest.mark.parametrize("n_listed", [2, 6])
def test_gradient(problem, assert_gradient, monkeypatch, n_listed):
    X, _, hints, pairs = problem
    rng = np.random.default_rng(1)
    options = {"reliability": rng.uniform(0.2, 0.8, 60), "blank": rng.random(60) / 2, "context": rng.random((60, 5))}
    options |= {"cannot_link": pairs[:20], "must_link": pairs[20:], "features": X[:, :7]}
    loss = captured_loss(monkeypatch, PrototypeModel(n_listed=n_listed, spread=0.3, max_iter=0), X, hints, **options)
    assert isinstance(loss, PrototypeLoss)
    assert_gradient(loss, rng.normal(size=loss.size) / 5)


def test_link_terms_match_the_formulas_and_two_strangers_may_meet(problem):
    X, _, hints, pairs = problem
    links = {"cannot_link": pairs, "must_link": pairs, "cannot_link_log_odds": 2, "must_link_log_odds": 3}
    model = PrototypeModel(gamma=2, eta=0.5, n_listed=3, max_iter=0).fit(X, hints, **links)
    first, second = model.proba_.toarray()[pairs.T]
    same = np.vecdot(first, second)
    both_nobody = (1 - first.sum(axis=1)) * (1 - second.sum(axis=1))
    assert model.loss_history_["cannot_link"] == pytest.approx(-2 * np.log(1 - (1 - np.exp(-2)) * same).sum())
    holds = np.exp(-3) + (1 - np.exp(-3)) * (same + both_nobody)
    assert model.loss_history_["must_link"] == pytest.approx(-0.5 * np.log(holds).sum())


def test_without_links_a_hint_acts_by_bayes_rule(problem):
    X, _, hints, _ = problem
    model = PrototypeModel(max_iter=0).fit(X, hints)
    scores = np.column_stack([model.log_ratios_.toarray() + hints - np.log(5), np.zeros(60)])
    assert model.proba_.toarray() == pytest.approx(softmax(scores, axis=1)[:, :5])


def test_a_seed_does_not_prove_its_own_class():
    model = PrototypeModel(max_iter=0).fit(np.eye(3), [[1.0], [0], [0]])
    assert model.log_ratios_[0, 0] == pytest.approx(0, abs=1e-6)


def test_rows_of_no_class_are_nobody_and_the_loss_falls(problem):
    X, y, hints, _ = problem
    model = PrototypeModel().fit(X, csr_array(hints))
    assert np.mean(model.labels_ == y) > 0.9
    assert model.converged_ and (np.diff(model.loss_history_["total"]) <= 0).all()


def test_no_classes_and_one_row():
    assert PrototypeModel().fit([[1.0, 0]], np.zeros((1, 0))).labels_.tolist() == [-1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"seeds": np.ones((60, 4))}, r"\(60, 5\), but has shape \(60, 4\)"),
        ({"context": -np.ones((60, 5))}, "negative"),
    ],
)
def test_bad_input_is_refused(problem, options, message):
    with pytest.raises(ValueError, match=message):
        PrototypeModel().fit(problem[0], problem[2], **options)


def test_rows_of_a_second_kind_learn_their_classes_through_links(problem, assert_gradient, monkeypatch):
    X, y, hints, _ = problem
    rng, own = np.random.default_rng(2), np.append(y[y >= 0], [5] * 5)
    voices = np.eye(6, 20)[own] + rng.normal(0, 0.15, (len(own), 20))
    second = Rows(voices, np.outer(own == 5, np.arange(6) == 5) * 3.0, 0.2)
    options = {"second": second, "must_link": np.column_stack([np.flatnonzero(y >= 0), 60 + np.arange(50)])}
    model = PrototypeModel().fit(X, hints, **options)
    assert np.mean(model.labels_[60:] == own) > 0.9
    assert model.proba_[:60, [5]].max() < 1e-9
    loss = captured_loss(monkeypatch, PrototypeModel(n_listed=3, spread=0.3, max_iter=0), X, hints, **options)
    assert_gradient(loss, rng.normal(size=loss.size) / 5)
