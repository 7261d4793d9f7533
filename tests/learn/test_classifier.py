import numpy as np
import pytest
from scipy.io import loadmat
from sklearn.datasets import make_circles
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.model_selection import KFold
from sklearn.preprocessing import scale

from facetracks.learn import JointClassifier, dissimilar_pairs, similar_pairs
from facetracks.learn.solvers import SOLVERS

pytestmark = pytest.mark.filterwarnings("error")


def keep_few(y, per_class):
    few = np.full(len(y), -1)
    for name in np.unique(y):
        few[np.flatnonzero(y == name)[:per_class]] = name
    return few


def links(y, count=100):
    return {"cannot_link": dissimilar_pairs(y, 2 * count), "must_link": similar_pairs(y, count)}


def test_labels_alone_are_logistic_regression(blobs):
    X, y = blobs()
    ours = JointClassifier(l2=0.05, fit_intercept=False, tol=1e-8).fit(X, y)
    theirs = LogisticRegression(fit_intercept=False, tol=1e-10).fit(X, y, np.full(len(X), 1 / (0.05 * len(X))))
    assert ours.coef_ == pytest.approx(theirs.coef_, abs=1e-4)


def test_unlabelled_rows_help_and_constraints_help_further(blobs):
    scores = []
    for seed in range(6):
        X, y = blobs(1400, classes=4, features=20, gap=3.5, seed=seed)
        train, few = X[:400], keep_few(y[:400], 3)
        models = [
            JointClassifier().fit(train[few >= 0], few[few >= 0]),
            JointClassifier().fit(train, few),
            JointClassifier().fit(train, few, **links(y[:400])),
        ]
        scores.append([model.score(X[400:], y[400:]) for model in models])
    assert (np.diff(np.mean(scores, axis=0)) > 0.03).all()


@pytest.mark.parametrize("solver", SOLVERS)
def test_every_solver_reaches_the_same_loss(blobs, solver):
    X, y = blobs(300)
    best, model = (
        JointClassifier(l2=0.02, **options).fit(X, keep_few(y, 10), **links(y))
        for options in ({"tol": 1e-7}, {"solver": solver, "batch_size": 100})
    )
    assert model.converged_
    assert model.loss_history_["total"][-1] == pytest.approx(best.loss_history_["total"][-1], rel=2e-3)


@pytest.mark.parametrize("solver", SOLVERS)
def test_running_out_of_iterations_is_reported(blobs, solver):
    with pytest.warns(ConvergenceWarning, match="2 iterations"):
        assert not JointClassifier(l2=1e-3, solver=solver, max_iter=2).fit(*blobs()).converged_


def test_history_holds_each_term(blobs):
    X, y = blobs()
    model = JointClassifier().fit(X, keep_few(y, 5), **links(y))
    history = dict(model.loss_history_)
    total = history.pop("total")
    assert list(history) == ["labelled", "entropy", "cannot_link", "must_link", "penalty"]
    assert sum(history.values()) == pytest.approx(total)
    assert len(total) == model.n_iter_ + 1
    assert (np.diff(total) < 0).all()


def test_candidate_sets_alone_are_enough(blobs):
    X, y = blobs(400, classes=4, gap=5)
    candidates = np.eye(5, dtype=bool)[y]
    candidates[np.arange(400), (y + np.random.default_rng(0).integers(1, 4, 400)) % 4] = True
    model = JointClassifier(kernel="linear").fit(X, None, candidates=candidates)
    assert model.classes_.tolist() == [0, 1, 2, 3, 4]
    assert model.score(X, y) > 0.95


def test_one_candidate_is_a_label_and_none_or_all_say_nothing(blobs):
    X, y = blobs()
    few = keep_few(y, 5)
    candidates = np.eye(3, dtype=bool)[y]
    candidates[few < 0] = (np.arange((few < 0).sum()) % 2 == 0)[:, None]
    by_sets = JointClassifier().fit(X, np.full(len(X), -1), candidates=candidates)
    assert by_sets.coef_ == pytest.approx(JointClassifier().fit(X, few).coef_)


def test_lost_faces_are_named_from_candidates(data):
    lost = loadmat(data / "lost.mat", simplify_cells=True)["lost"]
    X, truth, candidates = scale(lost["data"]), lost["target"].toarray().argmax(axis=0), lost["partial_target"].T
    right = [
        JointClassifier().fit(X[train], None, candidates=candidates[train]).predict(X[test]) == truth[test]
        for train, test in list(KFold(10, shuffle=True, random_state=0).split(X))[:4]
    ]
    assert np.concatenate(right).mean() >= 0.8


@pytest.mark.parametrize("kernel", ["poly", "rbf", "auto"])
def test_kernels_part_rings(kernel):
    X, y = make_circles(400, noise=0.08, factor=0.4, random_state=0)
    model = JointClassifier(kernel=kernel, n_prototypes=40).fit(X[:200], y[:200])
    assert len(model.kernel_map_.prototypes) == 40
    assert model.score(X[200:], y[200:]) > 0.97


def test_angular_kernel_ignores_distance_from_the_mean(blobs):
    X, y = blobs()
    model = JointClassifier(kernel="angular", l2=1e-3).fit(X, y)
    assert model.predict_proba(X.mean(axis=0) + 9 * (X - X.mean(axis=0))) == pytest.approx(model.predict_proba(X))


def test_defaults_stay_linear_and_calibrated_on_a_linear_problem(blobs):
    X, y = blobs(2300, features=10, gap=2)
    model = JointClassifier().fit(X[:300], y[:300])
    oracle = LogisticRegression().fit(X, y)
    assert model.kernel_ == "linear"
    assert log_loss(y[300:], model.predict_proba(X[300:])) < log_loss(y[300:], oracle.predict_proba(X[300:])) + 0.06


def test_units_of_features_and_weights_do_not_matter(blobs):
    X, y = blobs(90)
    few, moved = keep_few(y, 20), 1000 * X + 5e4
    plain = JointClassifier(l2=0.01).fit(X, few).predict_proba(X)
    assert JointClassifier(l2=1e4).fit(moved, few).predict_proba(moved) == pytest.approx(plain, abs=1e-3)
    assert JointClassifier().fit(X, y, sample_weight=np.full(90, 1e-6)).l2_ == pytest.approx(
        JointClassifier().fit(X, y).l2_
    )


def test_link_weights_are_repeats(blobs):
    X, y = blobs()
    few, pairs = keep_few(y, 3), links(y, 10)
    counts = {name: np.arange(len(each)) % 3 for name, each in pairs.items()}
    weighted = JointClassifier().fit(X, few, **pairs, **{f"{name}_weight": each for name, each in counts.items()})
    repeated = JointClassifier().fit(X, few, **{name: pairs[name].repeat(counts[name], axis=0) for name in pairs})
    assert weighted.coef_ == pytest.approx(repeated.coef_)


def test_balanced_classes_find_a_rare_one(blobs):
    X, y = blobs(600, classes=2, gap=2)
    kept = (y == 0) | (np.arange(600) < 30)
    plain, balanced = (JointClassifier(l2=0.01, class_weight=w).fit(X[kept], y[kept]) for w in (None, "balanced"))
    assert balanced.score(X, y) > plain.score(X, y) + 0.1


def test_label_noise_overrules_wrong_labels(blobs):
    X, y = blobs(900, gap=7)
    noisy = np.where(np.arange(900) < 135, (y + 1 + np.arange(900) % 2) % 3, y)
    plain, robust = (JointClassifier(l2=0.01, label_noise=e).fit(X, noisy).predict_proba(X) for e in (0, 0.2))
    assert log_loss(y, robust) < log_loss(y, plain) / 2


def test_l1_drops_useless_features(blobs):
    X, y = blobs(400, features=3, gap=5, noisy=10)
    model = JointClassifier(l2=0, l1=0.06).fit(scale(X), y)
    assert not model.coef_[:, 3:].any()
    assert model.score(scale(X), y) > 0.95


@pytest.mark.parametrize(
    "options", [{"dropout": 0.5}, {"dropout": 0.5, "solver": "nesterov"}, {"early_stopping": True, "patience": 3}]
)
def test_regularisers_curb_overfitting(blobs, options):
    X, y = blobs(1150, features=40, gap=2)
    plain, curbed = (JointClassifier(l2=1e-5, **each).fit(X[:150], y[:150]) for each in ({}, options))
    assert log_loss(y[150:], curbed.predict_proba(X[150:])) < log_loss(y[150:], plain.predict_proba(X[150:])) / 2


def test_averaging_more_models_depends_less_on_the_seed(blobs):
    X, y = blobs()

    def wobble(n_models):
        return np.std(
            [JointClassifier(l2=0.01, n_models=n_models, random_state=s).fit(X, y).coef_ for s in range(4)], 0
        )

    assert 0 < wobble(18).mean() < wobble(2).mean() / 2


@pytest.mark.parametrize("name", [0, 1, 7])
def test_one_class(blobs, name):
    X, y = blobs()
    model = JointClassifier().fit(X, np.where(y == 0, name, -1), **links(y))
    assert (model.predict(X) == name).all()
    assert (model.predict_proba(X) == 1).all()


def test_names_as_classes(blobs):
    X, y = blobs(gap=8)
    names = np.array(["Ada", "Bo", "Cy", -1], dtype=object)
    assert (JointClassifier().fit(X, names[keep_few(y, 4)]).predict(X) == names[y]).all()


@pytest.mark.parametrize("kernel", ["linear", "rbf", "poly", "angular"])
def test_identical_rows_give_the_class_shares(kernel):
    model = JointClassifier(kernel=kernel, l2=1e-6).fit(np.full((8, 3), 0.1), [0] * 6 + [1] * 2)
    assert model.predict_proba([[0.1] * 3])[0] == pytest.approx([0.75, 0.25], abs=1e-2)


@pytest.mark.parametrize(
    ("options", "given", "cause"),
    [
        ({}, {"y": [-1] * 4}, "No row has a label"),
        ({}, {"must_link": [[0, 4]]}, "row 4, but X has 4"),
        ({}, {"candidates": np.ones((3, 2), bool)}, r"shape \(4, classes\)"),
        ({}, {"candidates": np.ones((4, 1), bool)}, "class 1, but the columns"),
        ({}, {"candidates": np.full((4, 2), 0.5)}, "boolean"),
        ({}, {"cannot_link": [[0, 1]], "cannot_link_weight": [1, 2]}, r"shape \(1,\)"),
        ({}, {"sample_weight": [1, 1, -1, 1]}, "not negative"),
        ({"l2": "best"}, {}, "l2 must be a number"),
        ({"mu": np.nan}, {}, "mu must be a number"),
        ({"solver": "adam"}, {}, "one of lbfgs"),
        ({"class_weight": "even"}, {}, "balanced"),
    ],
)
def test_bad_input_names_its_cause(options, given, cause):
    with pytest.raises(ValueError, match=cause):
        JointClassifier(**options).fit(np.eye(4), **{"y": [0, 1, 0, -1]} | given)
