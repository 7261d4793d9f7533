"""The joint loss and its gradient, from one pass. With P = softmax(scores), both (rows, classes):

    labelled     sum of weight * -log(sum_k P_k L_k)         L: the likelihood of a row's label, candidates or hints
    entropy      sum of weight * -sum_k P_k log P_k
    cannot_link  sum of weight * -log(doubt + (1 - doubt) (1 - sum_k P_ak P_bk))
    must_link    sum of weight * -log(doubt + (1 - doubt) sum_k P_ak P_bk)

Label noise mixes each L with its own mean. The products keep the precision of the scores; sums over rows are float64.
"""

import numpy as np

from facetracks.learn.pairs import adjacency, blocks, pair_products
from facetracks.learn.targets import AMBIGUOUS, Targets

BLOCK_SCORES = 2**17  # Scores handled at once: larger blocks do not fit the processor's cache.
LOWEST_LOG = -35.0  # Products of smaller probabilities are subnormal in float32, and many times slower.


def joint_loss(scores: np.ndarray, targets: Targets, label_noise: float = 0) -> tuple[dict[str, float], np.ndarray]:
    """Each term's value, and the gradient of their sum with respect to `scores`, which are overwritten."""
    terms = dict.fromkeys(("labelled", "entropy", "cannot_link", "must_link"), 0.0)
    gradient = np.empty_like(scores)
    for block in blocks(len(scores), max(BLOCK_SCORES // targets.n_classes, 64)):
        log_p, p = softmax_in_place(scores[block])
        entropy, slope = _entropy_term(log_p, p, targets.entropy_weight[block])
        terms["entropy"] += entropy
        if (weight := targets.label_weight[block]).any():
            terms["labelled"] += float(weight @ _labelled_term(log_p, p, targets, block, label_noise, slope))
        scores[block], gradient[block] = p, slope
    if len(targets.links):
        costs = _link_terms(scores, targets, gradient)
        terms["must_link"], terms["cannot_link"] = float(costs[targets.must].sum()), float(costs[~targets.must].sum())
    return terms, gradient


def linear_loss(
    weights: np.ndarray, X: np.ndarray, targets: Targets, label_noise: float = 0
) -> tuple[dict[str, float], np.ndarray]:
    """The joint loss of the scores X W, and its gradient with respect to W."""
    terms, gradient = joint_loss(X @ weights.astype(X.dtype), targets, label_noise)
    return terms, (X.T @ gradient).astype(float)


def row_losses(weights: np.ndarray, X: np.ndarray, targets: Targets, label_noise: float = 0) -> np.ndarray:
    """Each labelled row's loss, without its weight."""
    log_p, p = softmax_in_place(X @ weights)
    return _labelled_term(log_p, p, targets, slice(None), label_noise, np.zeros_like(p))


def softmax_in_place(scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Log-probabilities (in place of `scores`) and probabilities."""
    scores -= scores.max(axis=1, keepdims=True)
    p = np.maximum(scores, LOWEST_LOG)
    np.exp(p, out=p)
    totals = (p @ np.ones(p.shape[1], p.dtype))[:, None]
    p /= totals
    scores -= np.log(totals)
    return scores, p


def _entropy_term(log_p: np.ndarray, p: np.ndarray, weight: np.ndarray) -> tuple[float, np.ndarray]:
    """The term's value and its slope with respect to the scores."""
    if not weight.any():
        return 0.0, np.zeros_like(p)
    entropy = -np.vecdot(p, log_p)
    slope = log_p + entropy[:, None]
    slope *= p
    slope *= -weight.astype(p.dtype)[:, None]
    return float(weight @ entropy), slope


def _labelled_term(
    log_p: np.ndarray, p: np.ndarray, targets: Targets, block: slice, noise: float, slope: np.ndarray
) -> np.ndarray:
    """Each row's unweighted loss. The term's slope with respect to the scores is added to `slope`."""
    labels, weight = targets.labels[block], targets.label_weight[block]
    sure, unsure = np.flatnonzero(labels >= 0), np.flatnonzero(labels == AMBIGUOUS)
    log_mass, set_size = np.zeros(len(p)), np.ones(len(p))
    log_mass[sure] = log_p[sure, labels[sure]]
    if targets.candidates is not None:
        sets = targets.candidates[block][unsure]
        with np.errstate(divide="ignore"):
            allowed = log_p[unsure] + np.log(sets, dtype=p.dtype)
        best = allowed.max(axis=1)
        log_posterior, posterior = softmax_in_place(allowed)
        log_mass[unsure], set_size[unsure] = best - log_posterior.max(axis=1), sets.sum(axis=1)
    log_likelihood, trust = log_mass, weight
    if noise:
        log_likelihood = np.logaddexp(np.log1p(-noise) + log_mass, np.log(noise * set_size / targets.n_classes))
        trust = weight * (1 - noise) * np.exp(np.maximum(log_mass - log_likelihood, LOWEST_LOG))
    trust = trust.astype(p.dtype)
    slope += trust[:, None] * p
    slope[sure, labels[sure]] -= trust[sure]
    if targets.candidates is not None:
        slope[unsure] -= trust[unsure, None] * posterior
    return -log_likelihood


def _link_terms(p: np.ndarray, targets: Targets, gradient: np.ndarray) -> np.ndarray:
    """Each link's weighted loss. The gradient with respect to the scores is added to `gradient`."""
    links, shared, flat = targets.links, targets.shared_classes, p.ravel()
    if shared is None:
        agreement = pair_products(p, links)
    else:
        link, first, second = shared
        agreement = np.bincount(link, flat[first] * flat[second], len(links))
    doubt = targets.link_doubt
    holds = doubt + (1 - doubt) * np.where(targets.must, agreement, 1 - agreement).clip(min=0)
    pulls = np.where(targets.must, -1, 1) * (1 - doubt) * targets.link_weight / holds
    if shared is None:
        slope = adjacency(links, len(p), pulls.astype(p.dtype)) @ p
    else:
        pulls = pulls[link]
        slope = np.bincount(first, pulls * flat[second], p.size) + np.bincount(second, pulls * flat[first], p.size)
        slope = slope.reshape(p.shape).astype(p.dtype)
    slope -= np.vecdot(slope, p)[:, None]
    slope *= p
    gradient += slope
    return -targets.link_weight * np.log(holds)
