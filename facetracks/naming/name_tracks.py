"""Name the tracks of one show. docs/method.md describes each step."""

from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np

from facetracks.core.nouns import UNKNOWN
from facetracks.core.settings import NamingSettings
from facetracks.evidence.table import Evidence
from facetracks.naming.answers import with_answers
from facetracks.naming.decisions import calibrated, decide, unnamed_people
from facetracks.naming.hints import NOBODY, ClusterNames
from facetracks.naming.model import fit_model
from facetracks.naming.outcome import Naming, People
from facetracks.naming.people import examples_of, find_people, most_seen, names_of, recurring_clusters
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
    recurring = recurring_clusters(people, cluster_names, weights)
    classes = most_seen(recurring, people, cluster_names)
    model = fit_model(evidence, people, cluster_names, classes, tracks[given == NOBODY], settings, weights)
    of_class = calibrated(model, weights.sharpness)[: len(evidence)]
    owners = cluster_names.probability[classes]
    naming = decide(evidence, model, of_class, owners, (tracks, given), settings.min_confidence)
    unnamed = recurring & (cluster_names.probability.sum(axis=1) < settings.min_confidence)
    is_open = (naming.person == NOBODY) & (naming.source != "correction") & ~gone[: len(evidence)]
    cluster = unnamed_people(of_class, classes, people.cluster[: len(evidence)], unnamed, is_open)
    return replace(naming, people=np.array(names, str), names=np.array(names, str), cluster=cluster)
