"""Fit the user's answers and the example faces to the clusters, and keep an answer's effect to whom it concerns."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from facetracks.learn import PrototypeModel
from facetracks.naming.clusters import match_to_cluster
from facetracks.naming.hints import ClusterNames
from facetracks.naming.outcome import People, Probabilities
from facetracks.naming.weights import Weights

_SURE_MEMBER = 4.0  # The log-odds by which a face must match its cluster to speak for all of it.
_REACHED = 0.15  # Answers have no say in an item of whose probability they move less.
_LIKENESS = 1.0  # The log ratio from which a face resembles a prototype by itself.
EVERY_ANSWER = -1  # The group of items that any answer concerns.


def with_answers(
    people: People, answered: np.ndarray, person: np.ndarray, name: Callable[[People], ClusterNames], weights: Weights
) -> tuple[People, ClusterNames]:
    """An answer names its whole cluster, unless its face fits it poorly or the cluster's other hints outweigh it."""
    if len(answered):
        seed_weight = people.seed_weight.copy()
        poor = people.reliability[answered] <= weights.min_reliability
        seed_weight[answered] = np.where(poor, 0, np.where(seed_weight[answered], seed_weight[answered], 1))
        people = replace(people, seed_weight=seed_weight)
        spread = weights.spread * people.impostor_std
        match = match_to_cluster(people.vectors, people.reliability, people.cluster, seed_weight, spread)[answered]
        people = _detached(people, answered, person, poor | (match < _SURE_MEMBER))
        people = _detached(people, answered, person, name(people).best()[people.cluster[answered]] != person)
    return people, name(people)


def _detached(people: People, answered: np.ndarray, person: np.ndarray, leaving: np.ndarray) -> People:
    """Those who leave one cluster with one name make a new cluster."""
    cluster, items = people.cluster.copy(), answered[leaving]
    group = np.unique(np.stack([cluster[items], person[leaving]], axis=1), axis=0, return_inverse=True)[1]
    cluster[items] = cluster.max() + 1 + group
    return replace(people, cluster=cluster)


def lasting_numbers(started: People, people: People) -> np.ndarray:
    """For each cluster of `with_answers`, a number that further answers and splits of its items leave alone.

    The clusters that it `started` with keep theirs. A new one goes by its last item, counted from the end, where the
    example faces are.
    """
    numbers, count = np.arange(people.cluster.max() + 1), started.cluster.max() + 1
    clusters, from_end = np.unique(people.cluster[::-1], return_index=True)
    numbers[count:] = count + len(people.cluster) + numbers[count:]  # For any that is left empty.
    numbers[clusters[clusters >= count]] = count + from_end[clusters >= count]
    return numbers


def within_reach(
    model: PrototypeModel, prototypes: np.ndarray, unanswered: Probabilities, answered: np.ndarray, group: np.ndarray
) -> csr_array:
    """(items, classes), in which those items that the answers do not concern keep what they have without answers.

    An answer concerns its own `group`. If it moves its item to a prototype, it also concerns the groups in which a
    face follows by its own likeness. It shifts all others too, through the priors, along chains of weak links and by
    the solver's path, and one near the threshold would gain and lose its name with answers about other people.
    `prototypes` are the classes' columns in `unanswered`.
    """
    probability, kept, order = model.proba_, np.isin(unanswered.column, prototypes), np.argsort(prototypes)
    column = order[np.searchsorted(prototypes[order], unanswered.column[kept])]
    before = csr_array((unanswered.value[kept], (unanswered.row[kept], column)), probability.shape)
    change = probability - before
    gains, is_news = change.maximum(0), (change[answered] > _REACHED).sum(axis=0) > 0
    by_face = gains.multiply(model.log_ratios_ > _LIKENESS) @ is_news > _REACHED
    follows = np.isin(group, group[by_face]) & (gains @ is_news > _REACHED)
    moved = (abs(change).sum(axis=1) + abs(change.sum(axis=1))) / 2 > _REACHED
    reached = follows | (moved & (np.isin(group, group[answered]) | (group == EVERY_ANSWER)))
    # Poor faces that lose their hold on a stranger who is named do not fall to the lead: they gain only what the
    # answers of their group have.
    (row, column), (answer, own) = gains.nonzero(), (probability[answered] > _REACHED).nonzero()
    width = np.int64(len(prototypes))
    is_due = np.isin(group[row] * width + column, group[answered[answer]] * width + own)
    is_due |= (follows[row] & is_news[column]) | (group[row] == EVERY_ANSWER)
    change = change.minimum(0) + gains.multiply(csr_array((is_due, (row, column)), gains.shape))
    return csr_array(before + change.multiply(reached[:, None])).maximum(0)
