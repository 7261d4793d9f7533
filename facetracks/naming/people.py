"""The people of a show as they stand before the loss. Corrections play no part, so that their numbers stay put."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from facetracks.core.arrays import best_in_group, group_sums, unit
from facetracks.core.settings import NamingSettings
from facetracks.evidence.repeats import repeated_tracks
from facetracks.evidence.space import RELIABILITY_RANGE, FaceSpace
from facetracks.evidence.table import Embedding, Evidence, Hints, Source
from facetracks.naming.clusters import cluster_faces, find_appearances
from facetracks.naming.hints import NOBODY, ClusterNames, name_clusters, weak_labels_of
from facetracks.naming.metric import under_metric
from facetracks.naming.outcome import People
from facetracks.naming.rivals import with_rivals_joined
from facetracks.naming.weights import WEIGHTS, Weights

# The log-odds that an answer gives its cluster: this much, and this much for each unit of its face's precision. A
# blurred face can be a new person, but only a clear one can be a further face of somebody known.
_ANSWER, _CLEAR_ANSWER = 3.0, 6.0
_NAMED = 0.3  # A cluster that is this likely to have a name gets a prototype, however small it is.
_MAX_UNNAMED = 300  # Only the most seen people with no name get prototypes.


def find_people(evidence: Evidence, settings: NamingSettings, weights: Weights = WEIGHTS) -> People:
    if not len(evidence):
        return People.empty()
    faces, apart = Embedding.joined([evidence.faces, evidence.examples]), evidence.links.cannot.pairs
    space, count = FaceSpace.fit(faces.vectors, faces.traits, evidence.kind, apart), len(faces)
    shows_face = np.append(evidence.tracks.shows_face, np.ones(len(evidence.examples), np.float32))
    space = replace(space, reliability=space.reliability * shows_face)
    appearance = find_appearances(space, evidence.links, weights) if settings.pooling else np.arange(count)
    repeats = repeated_tracks(evidence)
    share = np.append(1 / np.bincount(repeats)[repeats], np.ones(len(evidence.examples)))
    labels = weak_labels_of(evidence)
    label = np.append(np.full(len(evidence), NOBODY), evidence.example_person)
    label[labels.item] = labels.person

    is_seed = (label != NOBODY) | (settings.clustering & (space.reliability > weights.min_reliability))
    seed_weight = is_seed * share * np.bincount(appearance, is_seed).clip(min=1)[appearance] ** -weights.seed_discount
    hint_weight = share * np.bincount(appearance, label != NOBODY).clip(min=1)[appearance] ** -weights.hint_discount
    cluster = cluster_faces(space, appearance, seed_weight, apart, weights) if settings.clustering else label
    if settings.clustering and evidence.kind != "neural" and _scatters_names(cluster, label):
        return find_people(evidence, replace(settings, clustering=False), weights)
    cluster = np.unique(np.where(is_seed, cluster, -1 - np.arange(count)), return_inverse=True)[1]

    vectors, reliability = under_metric(settings.metric, faces, space, cluster, apart), space.reliability
    if evidence.kind != "neural":
        reliability = _measured_reliability(vectors, reliability, cluster, appearance)
    people = People(vectors, reliability, space.impostor_std, appearance, cluster, seed_weight, hint_weight, cluster)
    people = replace(
        people, clustered=settings.clustering, metric_learnt=not np.allclose(vectors, space.vectors, atol=1e-5)
    )

    def name(people: People) -> ClusterNames:
        return names_of(people, evidence, *examples_of(evidence), len(evidence.names), settings, weights)

    names = name(people)
    while joined := with_rivals_joined(people, names, apart, weights):
        people, names = joined, name(joined)
    return _ranked(replace(people, person=names.best()), evidence, recurring_clusters(people, names, weights))


def examples_of(evidence: Evidence) -> tuple[np.ndarray, np.ndarray]:
    """The example faces as items, which follow the tracks, and their people."""
    return len(evidence) + np.arange(len(evidence.examples)), evidence.example_person


def names_of(
    people: People,
    evidence: Evidence,
    answered: np.ndarray,
    person: np.ndarray,
    person_count: int,
    settings: NamingSettings,
    weights: Weights,
) -> ClusterNames:
    """From speech, and from the items that are `answered` with a `person` or NOBODY."""
    clear = people.reliability[answered] ** 2
    answers = Hints.of(Source.ANSWER, answered, person, _ANSWER + _CLEAR_ANSWER * clear / (1 - clear))
    hints = [evidence.hints.where(~np.isin(evidence.hints.item, answered)), answers.where(person != NOBODY)]
    return name_clusters(people, Hints.joined(hints), person_count, settings.label_noise, weights)


def recurring_clusters(people: People, names: ClusterNames, weights: Weights, kept: ArrayLike = ()) -> np.ndarray:
    """A mask of the named clusters and of the others that recur.

    One that may be another side of somebody named is left out, unless it is among the `kept`.
    """
    recurring = names.probability.sum(axis=1) > _NAMED
    unnamed = np.flatnonzero(~recurring & (np.bincount(people.cluster, people.seed_weight > 0) > 1))
    seeds = people.seeds().T.tocsr()
    likeness = unit(seeds[unnamed] @ people.vectors) @ unit(seeds[recurring] @ people.vectors).T
    is_distinct = likeness.max(axis=1, initial=0) < weights.twin_cosine * people.impostor_std
    recurring[unnamed[is_distinct | np.isin(unnamed, kept)]] = True
    return recurring


def most_seen(recurring: np.ndarray, people: People, names: ClusterNames) -> np.ndarray:
    """The clusters that get a prototype."""
    named, sizes = names.probability.sum(axis=1) > _NAMED, np.bincount(people.cluster, people.seed_weight)
    unnamed = np.flatnonzero(recurring & ~named)
    return np.union1d(np.flatnonzero(named), unnamed[np.argsort(-sizes[unnamed], kind="stable")[:_MAX_UNNAMED]])


def _ranked(people: People, evidence: Evidence, recurs: np.ndarray) -> People:
    """Number the clusters: first those who recur and have no name, most seen first."""
    tracks = evidence.tracks
    seconds = np.bincount(people.cluster[: len(tracks)], tracks.end - tracks.start, len(recurs))
    order = np.lexsort((-seconds, ~recurs, people.person != NOBODY))
    return replace(people, cluster=np.argsort(order)[people.cluster], person=people.person[order])


def _scatters_names(cluster: np.ndarray, label: np.ndarray) -> bool:
    """Whether most labels lie outside their name's main cluster, as when descriptors tell poses apart, not people."""
    labelled = label != NOBODY
    pairs, counts = np.unique(np.column_stack([label, cluster])[labelled], axis=0, return_counts=True)
    return bool(2 * counts[best_in_group(counts, pairs[:, 0])].sum() < labelled.sum())


def _measured_reliability(
    vectors: np.ndarray, expected: np.ndarray, cluster: np.ndarray, appearance: np.ndarray
) -> np.ndarray:
    """For other descriptors than SFace's: scale `expected` to the cosines reached with the rest of a cluster."""
    rest = group_sums(vectors, cluster, cluster.max() + 1)[cluster]
    rest -= group_sums(vectors, appearance, appearance.max() + 1)[appearance]
    recurring = np.linalg.norm(rest, axis=1) > 1
    cosines = np.vecdot(vectors, unit(rest))[recurring]
    return (expected * (1 + cosines.sum()) / (1 + expected[recurring].sum())).clip(*RELIABILITY_RANGE)
