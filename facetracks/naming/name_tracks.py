"""Name the tracks of one show. docs/method.md describes each step."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

import numpy as np
from scipy.special import logit

from facetracks.core.nouns import UNKNOWN
from facetracks.core.settings import NamingSettings
from facetracks.evidence.table import Evidence, Hints, Source
from facetracks.naming.answers import EVERY_ANSWER, lasting_numbers, with_answers, within_reach
from facetracks.naming.decisions import calibrated, decide, unnamed_people
from facetracks.naming.hints import NOBODY, ClusterNames
from facetracks.naming.model import fit_model
from facetracks.naming.outcome import CalledName, Naming, People, Probabilities
from facetracks.naming.people import examples_of, find_people, most_seen, names_of, recurring_clusters
from facetracks.naming.speakers import decide_speakers, line_items, said_by
from facetracks.naming.terms import contests
from facetracks.naming.voice_weights import VOICE_WEIGHTS, VoiceWeights
from facetracks.naming.voices import find_voices, voice_hints
from facetracks.naming.weights import WEIGHTS, Weights


def name_tracks(
    evidence: Evidence,
    settings: NamingSettings,
    answers: Mapping[int, str] | None = None,
    not_faces: Collection[int] = (),
    *,
    line_answers: Mapping[int, str] | None = None,
    called: Sequence[CalledName] = (),
    people: People | None = None,
    unanswered: Probabilities | None = None,
    weights: Weights = WEIGHTS,
    voice_weights: VoiceWeights = VOICE_WEIGHTS,
) -> Naming:
    """The user's answers, for tracks and lines, are final.

    `called` are names that the dialogue gives to clusters. If already known, `people` are those of `find_people`,
    and `unanswered` is the `of_prototype` that this function gives without any corrections.
    """
    answers, line_answers = answers or {}, line_answers or {}
    typed = [*(one.name for one in called), *answers.values(), *line_answers.values()]
    names = list(dict.fromkeys([*evidence.names.tolist(), *(name for name in typed if name != UNKNOWN)]))
    if not len(evidence):
        return Naming.empty(np.array(names, str))
    numbers = {name: number for number, name in enumerate(names)} | {UNKNOWN: NOBODY}
    tracks, given = np.array(list(answers), int), np.array([numbers[name] for name in answers.values()], int)
    answered, person = map(np.concatenate, zip((tracks, given), examples_of(evidence), strict=True))

    people = people or find_people(evidence, settings, weights)
    voices = people.voices or find_voices(evidence, people, voice_weights)
    if (answers or line_answers or len(not_faces)) and not unanswered:
        known = replace(people, voices=voices)
        plain = name_tracks(
            evidence, settings, called=called, people=known, weights=weights, voice_weights=voice_weights
        )
        unanswered = plain.of_prototype
    speakers = {line: numbers[name] for line, name in line_answers.items()}
    cluster, named, sure = np.array([(c.cluster - 1, numbers[c.name], c.confidence) for c in called]).reshape(-1, 3).T
    matches = Hints.of(Source.DIALOGUE, cluster, named, logit(sure.clip(max=0.999)) - weights.first_face)
    if voices:
        matches = Hints.joined([matches, voice_hints(voices, said_by(evidence, speakers), voice_weights)])
    gone = np.isin(np.arange(len(people.cluster)), list(not_faces))
    corrected, evidence = np.append(tracks, evidence.links.splits), evidence.without(gone)
    people = replace(people, seed_weight=people.seed_weight * ~gone, hint_weight=people.hint_weight * ~gone)

    def name(people: People) -> ClusterNames:
        if not matches:
            return names_of(people, evidence, answered, person, len(names), settings, weights)
        found = names_of(*_with_matches(people, evidence, matches), answered, person, len(names), settings, weights)
        return replace(found, hints=found.hints.where(found.hints.item < len(people.cluster)))

    started, (people, cluster_names) = people, with_answers(people, answered, person, name, weights)
    columns = lasting_numbers(started, people)
    # Naming one person does not dissolve another who resembles them.
    kept = np.flatnonzero(np.isin(columns, unanswered.column if unanswered else ()))
    recurring = recurring_clusters(people, cluster_names, weights, kept)
    classes = most_seen(recurring, people, cluster_names)
    owners = cluster_names.probability[classes]
    lines = line_items(evidence, voices, speakers, classes, owners, voice_weights) if voices else None
    model = fit_model(evidence, people, cluster_names, classes, tracks[given == NOBODY], settings, weights, lines)
    probability, prototypes = (
        model.proba_,
        np.append(columns[classes], -1 - lines.unseen) if lines else columns[classes],
    )
    if unanswered:
        rows = np.append(corrected, len(people.cluster) + np.array(list(speakers), int))
        group = np.append(people.appearance, np.full(len(voices), EVERY_ANSWER))
        probability = within_reach(model, prototypes, unanswered, rows, group)
    of_class = calibrated(probability, weights.sharpness)[: len(evidence)]
    owners = lines.owners if lines else owners
    naming = decide(evidence, model, of_class, owners, (tracks, given), settings.min_confidence)
    naming = replace(naming, contests=contests(model, len(evidence), classes, owners))
    unnamed = recurring & (cluster_names.probability.sum(axis=1) < settings.min_confidence)
    is_open = (naming.person == NOBODY) & (naming.source != "correction") & ~gone[: len(evidence)]
    cluster = unnamed_people(of_class[:, : len(classes)], classes, people.cluster[: len(evidence)], unnamed, is_open)
    if lines:
        shown = (classes + 1) * np.isin(classes + 1, cluster)
        decided = decide_speakers(evidence, model, probability, owners, shown, settings.min_confidence, voice_weights)
        naming = replace(naming, speakers=decided)
    naming = naming if unanswered else replace(naming, of_prototype=Probabilities.of(probability, prototypes))
    return replace(naming, people=np.array(names, str), names=np.array(names, str), cluster=cluster)


def _with_matches(people: People, evidence: Evidence, matches: Hints) -> tuple[People, Evidence]:
    """A voice or a name in the dialogue is about a whole cluster, so `names_of` gets each as a further item of it."""
    items = len(people.cluster) + np.arange(len(matches))
    cluster, weight = np.append(people.cluster, matches.item), np.pad(people.hint_weight, (0, len(matches)))
    hints = Hints.joined([evidence.hints, replace(matches, item=items)])
    return replace(people, cluster=cluster, hint_weight=weight), replace(evidence, hints=hints)
