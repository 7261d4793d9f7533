"""Name the tracks of one show. docs/method.md describes each step."""

from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np

from facetracks.core.nouns import UNKNOWN
from facetracks.core.settings import NamingSettings
from facetracks.evidence.table import Evidence
from facetracks.naming.answers import with_answers
from facetracks.naming.decisions import best_in_rows, calibrated, decide
from facetracks.naming.hints import NOBODY, ClusterNames
from facetracks.naming.model import fit_model
from facetracks.naming.outcome import Naming, People
from facetracks.naming.people import examples_of, find_people, has_prototype, names_of
from facetracks.naming.weights import WEIGHTS, Weights


def name_tracks(
    evidence: Evidence,
    settings: NamingSettings,
    answers: Mapping[int, str] | None = None,
    not_faces: Collection[int] = (),
    *,
    people: People | None = None,
    weights: Weights = WEIGHTS,
) -> Naming:
    """`answers` are the user's for tracks, and are final. `people` are those of `find_people`, if already known."""
    answers = answers or {}
    names = list(dict.fromkeys([*evidence.names.tolist(), *(name for name in answers.values() if name != UNKNOWN)]))
    if not len(evidence):
        return Naming.empty(np.array(names, str))
    numbers = {name: number for number, name in enumerate(names)} | {UNKNOWN: NOBODY}
    tracks, given = np.array(list(answers), int), np.array([numbers[name] for name in answers.values()], int)
    answered, person = map(np.concatenate, zip((tracks, given), examples_of(evidence), strict=True))

    people = people or find_people(evidence, settings, weights)
    gone = np.isin(np.arange(len(people.cluster)), list(not_faces))
    evidence = evidence.without(gone)
    people = replace(people, seed_weight=people.seed_weight * ~gone, hint_weight=people.hint_weight * ~gone)

    def name(people: People) -> ClusterNames:
        return names_of(people, evidence, answered, person, len(names), settings, weights)

    people, cluster_names = with_answers(people, answered, person, name, weights)
    classes = np.flatnonzero(has_prototype(people, cluster_names, weights))
    model = fit_model(evidence, people, cluster_names, classes, tracks[given == NOBODY], settings, weights)
    of_class = calibrated(model, weights.sharpness)[: len(evidence)]
    owners = cluster_names.probability[classes]
    naming = decide(evidence, model, of_class, owners, (tracks, given), settings.min_confidence)

    # Past the limit on prototypes, a recurring stranger keeps the cluster that they started with.
    best, probability = best_in_rows(of_class)
    cluster = np.where(probability > 0.5, np.append(classes, 0)[best], people.cluster[: len(evidence)])
    recurs = has_prototype(people, cluster_names, weights, None) & (
        cluster_names.probability.sum(axis=1) < settings.min_confidence
    )
    is_open = (naming.person == NOBODY) & (naming.source != "correction") & ~gone[: len(evidence)]
    is_open &= recurs[cluster] & ((probability > 0.5) | ~np.isin(cluster, classes))
    is_open &= np.bincount(cluster, is_open)[cluster] > 1
    return replace(naming, people=np.array(names, str), names=np.array(names, str), cluster=(cluster + 1) * is_open)
