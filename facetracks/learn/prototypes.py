"""The joint loss over prototypes, with a class for rows that belong to none. For row i and class k:

    s_ik = scorers' log-odds + log prior_ik      P_i = softmax(s_i, nobody_i)
    Q_i = softmax(the same + hints_i + offsets_i)

The labelled and entropy terms are of P, so they move the prototypes. The link terms are of Q, whose free offsets let
a link change its own two rows. The loss is the sum of the terms and of a standard normal prior on all parameters.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array, hstack, vstack
from scipy.special import softmax
from sklearn.base import BaseEstimator
from sklearn.preprocessing import normalize
from sklearn.utils.validation import validate_data

from facetracks.learn.inputs import check_weights
from facetracks.learn.loss import joint_loss
from facetracks.learn.options import check_number
from facetracks.learn.pairs import UNLABELLED, adjacency, blocks, check_apart, check_pairs
from facetracks.learn.scorers import LinearScorer, Prototypes, PrototypeScorer, Scorer, listed_entries, spread_entries
from facetracks.learn.solvers import Run, lbfgs
from facetracks.learn.targets import AMBIGUOUS, Targets

_SCORES_AT_ONCE = 2**19
_NEVER = 1e-30


@dataclass(frozen=True)
class Rows:
    """Rows of one kind, such as faces or voices. The fields are `PrototypeModel`'s inputs of the same names."""

    X: Any
    hints: Any
    spread: float
    seeds: Any = None
    reliability: ArrayLike = 0.6
    blank: ArrayLike = 0.0
    prior: ArrayLike = 1.0
    context: Any = None
    nobody: ArrayLike = 0.0
    sample_weight: ArrayLike | None = None


class PrototypeModel(BaseEstimator):
    """Assigns rows to classes or to nobody, from their directions, soft labels and links.

    Args:
        mu, gamma, eta: The weights of an unlabelled row's entropy, a cannot-link and a must-link, beside a label's.
        spread: The standard deviation of cosines to a prototype. Raising it trusts the vectors less.
        prototype_freedom: How far the loss may move a prototype, in standard errors of its seeds' mean.
        offset_freedom: The standard deviation of a row's offsets. Raising it lets links overrule more.
        n_listed: Each row weighs only this many classes, so that time does not grow with rows times classes.

    After `fit`, for the rows that it was given: `labels_` (-1 for nobody), `proba_` (sparse; what a row lacks of 1 is
    nobody's) and `log_ratios_` (sparse; what the vector alone says). `listed_` has the classes that each row weighed,
    then -1, and `terms_` the parts of their scores, whose sum's softmax is the probability. Also `prototypes_`,
    `loss_history_`, `n_iter_` and `converged_`.
    """

    def __init__(
        self,
        *,
        mu: float = 0.2,
        gamma: float = 1.0,
        eta: float = 1.0,
        spread: float = 0.13,
        prototype_freedom: float = 3.0,
        offset_freedom: float = 2.5,
        n_listed: int = 6,
        max_iter: int = 100,
        tol: float = 1e-2,
    ) -> None:
        self.mu = mu
        self.gamma = gamma
        self.eta = eta
        self.spread = spread
        self.prototype_freedom = prototype_freedom
        self.offset_freedom = offset_freedom
        self.n_listed = n_listed
        self.max_iter = max_iter
        self.tol = tol

    def fit(
        self,
        X: ArrayLike,
        hints: Any,
        *,
        seeds: Any = None,
        reliability: ArrayLike = 0.6,
        blank: ArrayLike = 0.0,
        prior: ArrayLike = 1.0,
        context: Any = None,
        nobody: ArrayLike = 0.0,
        sample_weight: ArrayLike | None = None,
        cannot_link: ArrayLike | None = None,
        must_link: ArrayLike | None = None,
        cannot_link_log_odds: ArrayLike = 5.0,
        must_link_log_odds: ArrayLike = 5.0,
        must_link_weight: ArrayLike | None = None,
        features: np.ndarray | None = None,
        second: Rows | None = None,
    ) -> Self:
        """`hints`, `seeds` and `context` are (rows, classes), dense or sparse. docs/learning.md defines each input.

        `second` are rows of another kind, with prototypes of their own. They follow X's in the links and the results,
        and may have further classes, which X's rows cannot take.
        """
        for name in ("mu", "gamma", "eta", "prototype_freedom", "offset_freedom", "tol"):
            check_number(getattr(self, name), name, Real, 0)
        check_number(self.spread, "spread", Real, 1e-3)
        check_number(self.n_listed, "n_listed", Integral, 1)
        check_number(self.max_iter, "max_iter", Integral, 0)
        rows = validate_data(self, X, dtype=[np.float64, np.float32])
        first = Rows(rows, hints, self.spread, seeds, reliability, blank, prior, context, nobody, sample_weight)
        kinds = [_Kind(first, 0, np.shape(second.hints)[-1] if second else 0)]
        kinds += [_Kind(second, len(rows), kinds[0].hints.shape[1])] if second else []
        n_rows, n_classes = kinds[-1].rows.stop, kinds[0].hints.shape[1]
        cannot, must = check_apart(cannot_link, n_rows, "cannot_link"), check_pairs(must_link, n_rows, "must_link")
        must_log_odds = check_weights(must_link_log_odds, len(must), "must_link_log_odds")
        log_odds = np.append(check_weights(cannot_link_log_odds, len(cannot), "cannot_link_log_odds"), must_log_odds)
        must_weight = self.eta * check_weights(must_link_weight, len(must), "must_link_weight")

        linked = (adjacency(must, n_rows, must_log_odds) @ vstack([kind.seeds for kind in kinds]).sign()).sqrt()
        lists = [kind.likeliest_classes(csr_array(linked)[kind.rows], self.n_listed) for kind in kinds]
        listed = np.vstack(lists)
        by_kind = [kind.scorer(listed[kind.rows], self.prototype_freedom) for kind in kinds]
        scorers: list[tuple[Scorer, slice]] = [(own, kind.rows) for own, kind in zip(by_kind, kinds, strict=True)]
        if features is not None and n_classes:
            scorers.append((LinearScorer(features, lists[0], n_classes), kinds[0].rows))
        priors = np.vstack([kind.log_priors(listed[kind.rows]) for kind in kinds]).astype(rows.dtype)
        hinted = np.vstack([listed_entries(kind.hints, listed[kind.rows]) for kind in kinds]).astype(rows.dtype)
        loss = PrototypeLoss(scorers, priors, np.pad(hinted, ((0, 0), (0, 1))), self.offset_freedom)
        loss.weigh_rows(np.concatenate([kind.sample_weight for kind in kinds]), self.mu)
        loss.link_rows(listed, cannot, must, np.append(np.full(len(cannot), self.gamma), must_weight), log_odds)

        point = self._minimise(loss).astype(rows.dtype)
        posterior, parameters = loss.posterior(point), loss.split(point)
        self.prototypes_ = by_kind[0].means(parameters[0])
        self.proba_ = spread_entries(posterior[:, :-1], listed, n_classes)
        ratios = [scorer(own)[0] for scorer, own in zip(by_kind, parameters, strict=False)]
        self.log_ratios_ = spread_entries(np.vstack(ratios), listed, n_classes)
        self.listed_ = np.column_stack([listed, np.full(n_rows, UNLABELLED)])
        self.labels_ = self.listed_[np.arange(n_rows), posterior.argmax(1)]
        self.terms_ = loss.score_terms(point, np.vstack([kind.context_gains(listed[kind.rows]) for kind in kinds]))
        return self

    def _minimise(self, loss: "PrototypeLoss") -> np.ndarray:
        history = []

        def record(point: np.ndarray) -> bool:
            history.append(loss.terms | {"total": sum(loss.terms.values())})
            return False

        point, run = np.zeros(loss.size), Run(self.max_iter, self.tol, record, memory=5)
        loss(point)
        record(point)
        point, self.converged_ = lbfgs(loss, point, run) if self.max_iter else (point, False)
        self.n_iter_ = run.n_iter
        self.loss_history_ = {name: np.array([terms[name] for terms in history]) for name in history[0]}
        return point


class _Kind:
    """Checked `Rows`, numbered from `first`, with at least `n_classes` columns."""

    def __init__(self, given: Rows, first: int, n_classes: int) -> None:
        X = normalize(given.X)
        hints = _check_matrix(given.hints, len(X), None, "hints")
        n_rows, self._n_own = hints.shape
        seeds = _check_matrix(hints > 0 if given.seeds is None else given.seeds, n_rows, self._n_own, "seeds")
        context = csr_array(hints.shape) if given.context is None else given.context
        context = _check_matrix(context, n_rows, self._n_own, "context")
        further = csr_array((n_rows, max(n_classes - self._n_own, 0)))
        self.hints, self.seeds, self._context = (csr_array(hstack([own, further])) for own in (hints, seeds, context))
        self._prior = np.pad(check_weights(given.prior, self._n_own, "prior"), (0, further.shape[1])).clip(min=_NEVER)
        self.rows, self._nobody = slice(first, first + n_rows), np.broadcast_to(given.nobody, n_rows)
        self._blank = check_weights(given.blank, n_rows, "blank")
        self.sample_weight = check_weights(given.sample_weight, n_rows, "sample_weight")
        reliability = check_weights(given.reliability, n_rows, "reliability").clip(max=0.99)
        self._prototypes = Prototypes.from_seeds(X, reliability, self.seeds, given.spread)

    def likeliest_classes(self, linked: csr_array, count: int) -> np.ndarray:
        suggested = self.hints.maximum(0) + csr_array(self._context.multiply(1 / self._prior)).log1p() + linked
        return _likeliest_classes(self._prototypes, np.log(self._prior), suggested, count)

    def scorer(self, listed: np.ndarray, freedom: float) -> PrototypeScorer:
        return PrototypeScorer(self._prototypes, listed, self._blank, freedom)

    def log_priors(self, listed: np.ndarray) -> np.ndarray:
        """For the listed classes, then for nobody."""
        odds = self._prior[listed] + listed_entries(self._context, listed)
        priors = odds / (self._prior.sum() + self._context.sum(axis=1))[:, None]
        return np.column_stack([np.log(np.where(listed < self._n_own, priors, _NEVER)), self._nobody])

    def context_gains(self, listed: np.ndarray) -> np.ndarray:
        """The part of `log_priors` that the context adds."""
        gains = np.log1p(listed_entries(self._context, listed) / self._prior[listed])
        return np.pad(gains - np.log1p(self._context.sum(axis=1) / (self._prior.sum() or 1))[:, None], ((0, 0), (0, 1)))


class PrototypeLoss:
    """A function of one flat point: each scorer's parameters, then the offsets. The last column is nobody's.

    Each scorer comes with the rows that it scores.
    """

    def __init__(
        self, scorers: Sequence[tuple[Scorer, slice]], priors: np.ndarray, hints: np.ndarray, offset_step: float
    ) -> None:
        self._scorers, self._priors, self._hints, self._offset_step = scorers, priors, hints, offset_step
        self._ends = np.cumsum([scorer.size for scorer, _ in scorers])
        self.size = int(self._ends[-1]) + priors.size
        self.terms: dict[str, float] = {}  # Of the latest evaluation.

    def weigh_rows(self, weights: np.ndarray, mu: float) -> None:
        """A row counts as labelled if any hint is in favour of a class."""
        labelled, no_links = (self._hints > 0).any(axis=1), np.zeros(0)
        self._of_rows = Targets(
            self._hints.shape[1],
            np.where(labelled, AMBIGUOUS, UNLABELLED),
            np.exp((self._hints - self._hints.max(axis=1, keepdims=True)).clip(min=-60)),
            weights * labelled,
            mu * weights * ~labelled,
            no_links.reshape(0, 2),
            no_links,
            no_links,
        )

    def link_rows(
        self, listed: np.ndarray, cannot: np.ndarray, must: np.ndarray, weights: np.ndarray, log_odds: np.ndarray
    ) -> None:
        links, width = np.vstack([cannot, must]), self._hints.shape[1]
        is_must = np.arange(len(links)) >= len(cannot)
        classes = np.column_stack([listed, np.full(len(listed), UNLABELLED)]).astype(np.int32)
        same = classes[links[:, 0], :, None] == classes[links[:, 1], None, :]
        same[:, -1, -1] = is_must  # Two rows that are both nobody may be two strangers.
        link, first, second = np.nonzero(same)
        shared = link, links[link, 0] * width + first, links[link, 1] * width + second
        no_terms = np.zeros(len(listed))
        labels = np.full(len(listed), UNLABELLED)
        doubt = np.exp(-log_odds.clip(max=12))
        self._of_links = Targets(width, labels, None, no_terms, no_terms, links, weights, is_must, doubt, shared)

    def split(self, point: np.ndarray) -> list[np.ndarray]:
        return np.split(point, self._ends)

    def posterior(self, point: np.ndarray) -> np.ndarray:
        return softmax(self._scores(point)[1], axis=1)

    def score_terms(self, point: np.ndarray, context: np.ndarray) -> dict[str, np.ndarray]:
        """The summands of Q's scores. `context` is its part of the priors."""
        scores, posterior_scores, _ = self._scores(point)
        links = posterior_scores - scores - self._hints
        vector, prior = scores - self._priors, self._priors - context
        return {"vector": vector, "hints": self._hints, "context": context, "links": links, "prior": prior}

    def __call__(self, point: np.ndarray) -> tuple[float, np.ndarray]:
        scores, posterior_scores, backwards = self._scores(point.astype(self._priors.dtype))
        row_terms, row_gradient = joint_loss(scores, self._of_rows)
        link_terms, link_gradient = joint_loss(posterior_scores, self._of_links)
        self.terms = {name: row_terms[name] + link_terms[name] for name in row_terms} | {"prior": point @ point / 2}
        gradient = (row_gradient + link_gradient)[:, :-1]
        parts = [*(backward(gradient[rows]) for backward, rows in backwards), self._offset_step * link_gradient.ravel()]
        return sum(self.terms.values()), point + np.concatenate(parts)

    def _scores(self, point: np.ndarray) -> tuple[np.ndarray, np.ndarray, list[Any]]:
        *parameters, offsets = self.split(point)
        scores, backwards = self._priors.copy(), []
        for (scorer, rows), own in zip(self._scorers, parameters, strict=True):
            values, backward = scorer(own)
            scores[rows, :-1] += values
            backwards.append((backward, rows))
        return scores, scores + self._hints + self._offset_step * offsets.reshape(scores.shape), backwards


def _check_matrix(matrix: Any, n_rows: int, n_classes: int | None, name: str) -> csr_array:
    checked = csr_array(matrix, dtype=float)
    if checked.ndim != 2 or checked.shape[0] != n_rows or n_classes not in (None, checked.shape[1]):
        raise ValueError(f"{name} must have shape ({n_rows}, {n_classes or 'classes'}), but has shape {checked.shape}")
    if not np.isfinite(checked.data).all() or (name != "hints" and (checked.data < 0).any()):
        raise ValueError(f"{name} must be finite{' and not negative' * (name != 'hints')}")
    return checked


def _likeliest_classes(prototypes: Prototypes, log_prior: np.ndarray, bonus: csr_array, count: int) -> np.ndarray:
    X, means = prototypes.X, prototypes.means
    if len(means) <= count:
        return np.tile(np.arange(len(means)), (len(X), 1))
    listed, squares = np.empty((len(X), count), np.intp), np.vecdot(means, means)
    for rows in blocks(len(X), _SCORES_AT_ONCE // len(means) + 1):
        scores = prototypes.log_ratios(X[rows] @ means.T, squares, rows)
        scores += log_prior.astype(X.dtype)
        extra = bonus[rows].tocoo()
        scores[extra.row, extra.col] += extra.data
        for column in range(count):  # For so few, quicker than a partition.
            listed[rows, column] = best = scores.argmax(axis=1)
            scores[np.arange(len(best)), best] = -np.inf
    return np.sort(listed, axis=1)
