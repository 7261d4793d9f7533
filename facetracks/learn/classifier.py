"""The joint classifier of Bäuml, Tapaswi and Stiefelhagen (2013), as a scikit-learn estimator."""

import warnings
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import log_softmax, softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted, validate_data

from facetracks.learn.features import Design, KernelMap, choose_prototypes
from facetracks.learn.inputs import check_weights, read_labels, weigh_classes
from facetracks.learn.objective import Regularisers
from facetracks.learn.options import check_choice, check_numbers
from facetracks.learn.pairs import UNLABELLED, Seed, check_apart, check_pairs, generator
from facetracks.learn.selection import CrossValidation, content_ranks
from facetracks.learn.solvers import SOLVERS, Run
from facetracks.learn.targets import Targets, shares
from facetracks.learn.training import Model, train

FLOATS = [np.float64, np.float32]
# kernel="auto" tries kernels only with enough labels to compare them, and few enough rows to afford them.
FEWEST_LABELS = 100
MOST_ROWS = 5000
SEARCH_PROTOTYPES = 500  # More make the search slower; the decay that it finds carries over to more prototypes.


@dataclass(kw_only=True, eq=False, repr=False)
class JointClassifier(ClassifierMixin, BaseEstimator):
    """A softmax fitted to labels, candidate sets, unlabelled rows and pair constraints at once. It minimises

        mean over labelled rows          -log P(y | x)  +  l2 / 2 |W|^2  +  l1 |W|_1
        + mu    * mean over unlabelled   entropy of P(. | x)
        + gamma * mean over cannot-links -log(1 - sum_k P(k | a) P(k | b))
        + eta   * mean over must-links   -log(sum_k P(k | a) P(k | b))

    Args:
        mu: Raising it moves boundaries away from unlabelled rows, at the risk of confident mistakes.
        gamma, eta: Raising them trusts cannot-links and must-links more against the labels.
        l2: Weight decay; "auto" cross-validates the labelled term. The value used is `l2_`. With labels alone,
            "auto" also multiplies the fitted weights by `sharpness_`, to calibrate the probabilities.
        l1: Raising it sets more weights to exactly 0.
        label_noise: The share of labels taken to be random. Raising it lets the other rows overrule a label.
        class_weight: None, "balanced" or a dict from class to weight.
        kernel: "linear", "poly", "rbf", or "angular", which is rbf on the rows' directions from their mean.
            "auto" is linear unless l2 is "auto" too and rbf or angular cross-validates clearly better.
        n_prototypes: Rows that span a kernel. More fit finer boundaries, and take longer.
        kernel_width: Relative to the rows' variance. Raising it makes the kernel more nearly linear.
        dropout: The share of features hidden at random in training.
        n_models: Above 1, the weights are the mean of that many fits to randomly reweighted labels.
        early_stopping: Hold out `validation_fraction` of the labels, and stop after `patience` iterations
            that do not improve on them.
        solver: "lbfgs", "cg", "rprop", or with mini-batches "nesterov" or "rmsprop".
        max_iter: For each of the two stages: the labelled term alone, then the whole loss.

    After `fit`: `classes_`, `coef_`, `intercept_`, `l2_`, `kernel_`, `converged_`, `n_iter_` and `loss_history_`,
    a dict from each term's name to its weighted value at the start and after each iteration of the last stage.
    """

    mu: float = 0.5
    gamma: float = 1.0
    eta: float = 1.0
    l2: float | str = "auto"
    l1: float = 0.0
    label_noise: float = 0.0
    class_weight: dict[Any, float] | str | None = None
    fit_intercept: bool = True
    kernel: str = "auto"
    n_prototypes: int = 1000
    kernel_width: float = 1.0
    degree: int = 2
    dropout: float = 0.0
    n_models: int = 1
    early_stopping: bool = False
    validation_fraction: float = 0.2
    patience: int = 10
    solver: str = "lbfgs"
    max_iter: int = 500
    tol: float = 1e-4
    learning_rate: float = 0.1
    batch_size: int = 256
    random_state: Seed = 0

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike | None,
        *,
        cannot_link: ArrayLike | None = None,
        must_link: ArrayLike | None = None,
        candidates: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
        cannot_link_weight: ArrayLike | None = None,
        must_link_weight: ArrayLike | None = None,
    ) -> Self:
        """Fit to `y` (-1 where unlabelled), (m, 2) arrays of row indices and an (n, classes) mask of candidates.

        `sample_weight` weighs a labelled row's term and an unlabelled row's entropy. Weights are relative within
        each term. A `y` of just -1 and +1, with no pairs or candidates, is the usual coding of two classes.
        """
        check_choice(self.kernel, "kernel", ("auto", "linear", "poly", "rbf", "angular"))
        check_choice(self.solver, "solver", SOLVERS)
        check_numbers(self.get_params())
        if y is None and candidates is not None:
            y = np.full(np.shape(X)[:1], UNLABELLED)
        rows, y = validate_data(self, X, y, dtype=FLOATS)
        self.classes_, labels, sets = read_labels(y, candidates, cannot_link is None and must_link is None)
        weights = check_weights(sample_weight, len(rows), "sample_weight")
        label_weight = weights * weigh_classes(self.class_weight, self.classes_, labels, sets, weights)
        if not label_weight.any():
            raise ValueError("No row has a label or a candidate set with a weight above zero")
        entropy_weight = self.mu * shares(weights * (labels == UNLABELLED))
        cannot = check_apart(cannot_link, len(rows), "cannot_link")
        must = check_pairs(must_link, len(rows), "must_link")
        link_weight = np.append(
            self.gamma * shares(check_weights(cannot_link_weight, len(cannot), "cannot_link_weight")),
            self.eta * shares(check_weights(must_link_weight, len(must), "must_link_weight")),
        )
        kept = np.flatnonzero(link_weight)
        links = np.vstack([cannot, must])[kept], link_weight[kept], kept >= len(cannot)
        targets = Targets(len(self.classes_), labels, sets, shares(label_weight), entropy_weight, *links)

        rng = generator(self.random_state)
        design = self._choose_features(rows, targets, shares(weights), rng)
        models = [self._train(rows, design, targets, rng) for _ in range(self.n_models)]

        mean = np.mean([model.weights for model in models], axis=0)
        self.coef_, self.intercept_ = design.split(self.sharpness_ * mean)
        self.n_iter_ = max(1, *(model.n_iter for model in models))
        self.converged_ = all(model.converged for model in models)
        history = models[0].history
        self.loss_history_ = {name: np.array([terms[name] for terms in history]) for name in history[0]}
        if not self.converged_:
            message = f"{self.solver} stopped after {self.n_iter_} iterations without converging; raise max_iter or tol"
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        return self

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """Scores, (n, classes). For two classes, as in scikit-learn, the (n,) log-odds of the second."""
        scores = self._scores(X)
        return scores[:, 1] - scores[:, 0] if len(self.classes_) == 2 else scores

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        return softmax(self._scores(X), axis=1)

    def predict_log_proba(self, X: ArrayLike) -> np.ndarray:
        return log_softmax(self._scores(X), axis=1)

    def predict(self, X: ArrayLike) -> np.ndarray:
        best = self._scores(X).argmax(axis=1)
        return self.classes_[best]

    def _scores(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        rows = validate_data(self, X, dtype=FLOATS, reset=False)
        return _mapped(rows, self.kernel_map_) @ self.coef_.T + self.intercept_

    def _choose_features(
        self, X: np.ndarray, targets: Targets, weights: np.ndarray, rng: np.random.Generator
    ) -> Design:
        """Sets `kernel_`, `kernel_map_`, `l2_` and `sharpness_`."""
        seed = int(rng.integers(2**31))

        def build(kernel: str, n_prototypes: int) -> tuple[KernelMap | None, Design]:
            mapping = None
            if kernel != "linear":
                prototypes = choose_prototypes(X, targets.label_weight > 0, weights > 0, n_prototypes, seed)
                mapping = KernelMap(kernel, self.kernel_width, self.degree, X, weights, prototypes)
            return mapping, Design.build(_mapped(X, mapping), weights, bool(self.fit_intercept))

        kernels = ["linear" if self.kernel == "auto" else self.kernel]
        if self.l2 == "auto":
            validation = CrossValidation(X, targets, self.label_noise, rng)
            if self.kernel == "auto" and validation.n_held >= FEWEST_LABELS and len(X) <= MOST_ROWS:
                kernels += ["rbf", "angular"]
            trials = [validation.search(build(name, min(self.n_prototypes, SEARCH_PROTOTYPES))[1]) for name in kernels]
            best = int(np.argmax([0, *(validation.gain(trial, trials[0]) for trial in trials[1:])]))
            self.kernel_, self.l2_ = kernels[best], trials[best].l2
            # Entropy and links sharpen the scores themselves, by an amount that was not validated.
            self.sharpness_ = 1.0 if targets.beyond_labels else trials[best].sharpness
        else:
            self.kernel_, self.l2_, self.sharpness_ = kernels[0], float(self.l2), 1.0
        self.kernel_map_, design = build(self.kernel_, self.n_prototypes)
        return design

    def _train(self, X: np.ndarray, design: Design, targets: Targets, rng: np.random.Generator) -> Model:
        seed = int(rng.integers(2**31))
        if self.n_models > 1:  # The Bayesian bootstrap: unlike resampling, it never loses a class.
            targets = replace(targets, label_weight=shares(targets.label_weight * rng.exponential(size=len(X))))
        held_out = np.empty(0, np.intp)
        if self.early_stopping:
            rows = np.flatnonzero(targets.label_weight)
            n_folds = round(1 / self.validation_fraction)
            held_out = rows[content_ranks(X[rows], targets.labels[rows], seed) % n_folds == n_folds - 1]
        regularisers = Regularisers(self.l2_, self.l1, self.dropout, self.label_noise)
        run = Run(self.max_iter, self.tol, learning_rate=self.learning_rate, batch_size=self.batch_size, seed=seed)
        return train(design, targets, regularisers, self.solver, run, held_out, self.patience)


def _mapped(X: np.ndarray, kernel_map: KernelMap | None) -> np.ndarray:
    return X if kernel_map is None else kernel_map(X)
