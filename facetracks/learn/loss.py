"""The joint loss and its gradient, from one pass. With P = softmax(X W), X (n, d) and W (d, classes):

    labelled     sum of weight * -log((1 - noise) * sum_{k in S} P_k + noise * |S| / classes),  S: a row's candidates
    entropy      sum of weight * -sum_k P_k log P_k
    cannot_link  sum of weight * -log(1 - sum_k P_ak P_bk)
    must_link    sum of weight * -log(sum_k P_ak P_bk)

The products keep the precision of X; sums over rows are float64.
"""

import numpy as np

from facetracks.learn.pairs import adjacency, blocks, pair_products
from facetracks.learn.targets import AMBIGUOUS, Targets

BLOCK_SCORES = 2**17  # Scores handled at once: larger blocks leave the processor's cache.
LOWEST_LOG = -35.0  # Products of smaller probabilities are subnormal in float32, and many times slower.
LINK_DOUBT = 1e-4  # The least probability of a link: it bounds what a wrong link costs and what rounding can do.


def joint_loss(
    weights: np.ndarray, X: np.ndarray, targets: Targets, label_noise: float = 0
) -> tuple[dict[str, float], np.ndarray]:
    """Each term's value, and the gradient of their sum with respect to `weights`."""
    terms = dict.fromkeys(("labelled", "entropy", "cannot_link", "must_link"), 0.0)
    weights, gradient = weights.astype(X.dtype), np.zeros(weights.shape)
    row_blocks = blocks(len(X), max(BLOCK_SCORES // targets.n_classes, 64))
    linked = len(targets.links) > 0
    # A link joins rows of different blocks, so links need all of P before any slope is complete.
    probabilities, slopes = np.empty((2, len(X) if linked else 0, targets.n_classes), X.dtype)
    for block in row_blocks:
        log_p, p = softmax_in_place(X[block] @ weights)
        entropy, slope = _entropy_term(log_p, p, targets.entropy_weight[block])
        terms["entropy"] += entropy
        if (weight := targets.label_weight[block]).any():
            terms["labelled"] += float(weight @ _labelled_term(log_p, p, targets, block, label_noise, slope))
        if linked:
            probabilities[block], slopes[block] = p, slope
        else:
            gradient += X[block].T @ slope
    if linked:
        agreement = pair_products(probabilities, targets.links)
        holds = LINK_DOUBT + (1 - LINK_DOUBT) * np.where(targets.must, agreement, 1 - agreement)
        costs = -targets.link_weight * np.log(holds)
        terms["must_link"], terms["cannot_link"] = float(costs[targets.must].sum()), float(costs[~targets.must].sum())
        pulls = np.where(targets.must, -1, 1) * (1 - LINK_DOUBT) * targets.link_weight / holds
        graph = adjacency(targets.links, len(X), pulls.astype(X.dtype))
        for block in row_blocks:
            p = probabilities[block]
            slope = (graph[block] if len(row_blocks) > 1 else graph) @ probabilities
            slope -= np.vecdot(slope, p)[:, None]
            slope *= p
            slope += slopes[block]
            gradient += X[block].T @ slope
    return terms, gradient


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
        allowed = np.where(sets, log_p[unsure], -np.inf)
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
