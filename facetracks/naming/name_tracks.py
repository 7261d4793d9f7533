"""Name the tracks of one show."""

import warnings
from collections.abc import Mapping

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from facetracks.core.arrays import best_in_group
from facetracks.core.nouns import UNKNOWN
from facetracks.core.settings import NamingSettings
from facetracks.evidence.space import FaceSpace
from facetracks.evidence.table import Evidence
from facetracks.learn import JointClassifier
from facetracks.naming.appearances import RELIABILITY_PRIOR, STRANGER, find_appearances, reliability
from facetracks.naming.beliefs import Beliefs
from facetracks.naming.learning import cluster_strangers, fit_classifier, learn_metric
from facetracks.naming.looks import find_looks
from facetracks.naming.outcome import Naming
from facetracks.naming.shortlist import blocks

MIN_WEAK_LABEL = 0.5
_ROUNDS = 4
_SURE = 0.8  # Only tracks this surely of one look teach the metric what a person's faces share.
_CLASSIFIER_FLOOR = np.log(0.01)  # The classifier may doubt a name, but not forbid it.
_FACE_DECIDES = 2.0  # The log ratio from which a name is put down to the face.
_MOST_CONFIDENCE = 0.998  # A track can hold two people, and a transcript can be wrong throughout.


def name_tracks(
    evidence: Evidence,
    settings: NamingSettings,
    answers: Mapping[int, str] | None = None,
    merged: Mapping[str, str] | None = None,
) -> Naming:
    """`answers` are the user's names for tracks, and are final. `merged` renames whole characters."""
    answers, merged = answers or {}, merged or {}
    if not len(evidence):
        return Naming.empty()
    names = list(dict.fromkeys([*evidence.names.tolist(), *answers.values(), UNKNOWN]))
    numbers = {name: STRANGER if name == UNKNOWN else number for number, name in enumerate(names)}
    given = {track: numbers[name] for track, name in answers.items()}
    shown = np.array([*(merged.get(name, name) for name in names), ""])  # Number -1 shows as nothing.
    weak, weak_confidence = best_weak_labels(evidence)

    space = FaceSpace.fit(evidence.descriptor, evidence.traits, evidence.kind, evidence.cannot_link)
    appearances = find_appearances(evidence, space.traits, given, len(names), settings)
    group, vectors = appearances.of_track, space.vectors
    pooled = appearances.pool(vectors)
    looks = find_looks(appearances, pooled, space.chance)

    guess, probability, in_cast = np.full(len(appearances), -1), np.zeros(len(appearances)), np.zeros(len(appearances))
    by_face, by_classifier = np.zeros(len(appearances), bool), np.full(len(evidence), -1)
    clarity, history = reliability(appearances.traits, RELIABILITY_PRIOR), {}
    if len(looks):
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)  # Iterations are capped on purpose.
            beliefs = Beliefs(appearances, looks, pooled, space.chance)
            beliefs.update(pooled, use_unlabelled=settings.mu > 0)
            vectors = learn_metric(evidence, space, _sure_looks(beliefs, group, weak, settings), settings)
            pooled = appearances.pool(vectors)
            for _ in range(_ROUNDS):
                beliefs.update(pooled, use_unlabelled=settings.mu > 0)
            labels, weights = weak.copy(), weak_confidence.copy()
            labels[list(given)], weights[list(given)] = list(given.values()), 1.0
            if (labels >= 0).any():
                classifier = fit_classifier(evidence, vectors, labels, weights, 1 - beliefs.stranger[group], settings)
                beliefs.consult(settings.classifier_weight * _opinions(classifier, pooled, beliefs, len(names)))
                by_classifier = np.concatenate([classifier.predict(vectors[rows]) for rows in blocks(len(vectors))])
                history = classifier.loss_history_
        guess, probability, in_cast, by_face = _best_names(beliefs, shown)
        clarity = beliefs.reliability

    named = (probability >= settings.min_confidence) & (guess >= 0)
    name = np.where(named, shown[guess], UNKNOWN)[group]
    why = np.where(named, np.where(by_face, "face", "context"), np.where(in_cast < 0.5, "stranger", "doubt"))[group]
    source = np.where(named[group] & (shown[weak] == name), "speech", why).astype("U10")
    confidence = np.where(named, probability, 1 - in_cast).clip(0, _MOST_CONFIDENCE)[group]
    name = name.astype(shown.dtype)
    for track, answer in answers.items():
        name[track], confidence[track], source[track] = merged.get(answer, answer), 1.0, "correction"
    unknown = name == UNKNOWN
    person = cluster_strangers(appearances, pooled, np.bincount(group, unknown) > 0, clarity, space.chance)[group]
    return Naming(
        name=name,
        confidence=confidence.astype(np.float32),
        source=source,
        weak_label=shown[weak],
        guess=shown[guess][group],
        guess_probability=probability[group].astype(np.float32),
        classifier_name=shown[by_classifier],
        cluster=_ranked_clusters(person, unknown, evidence.end - evidence.start),
        appearance=group,
        vector=vectors.astype(np.float16),
        loss_terms=np.array(list(history), str),
        loss_history=np.array(list(history.values())),
    )


def best_weak_labels(evidence: Evidence) -> tuple[np.ndarray, np.ndarray]:
    """Each track's weak label as a number among the evidence's names, or -1, and its confidence."""
    best = best_in_group(evidence.weak_confidence, evidence.weak_track)
    best = best[evidence.weak_confidence[best] >= MIN_WEAK_LABEL]
    labels, confidence = np.full(len(evidence), -1), np.zeros(len(evidence))
    labels[evidence.weak_track[best]] = evidence.weak_name[best]
    confidence[evidence.weak_track[best]] = evidence.weak_confidence[best]
    return labels, confidence


def _sure_looks(beliefs: Beliefs, group: np.ndarray, weak: np.ndarray, settings: NamingSettings) -> np.ndarray:
    best = np.take_along_axis(beliefs.shortlist.looks, beliefs.members.argmax(axis=1)[:, None], 1)[:, 0]
    sure = (beliefs.members.max(axis=1) > _SURE)[group] & ((weak >= 0) | (settings.mu > 0))
    return np.where(sure, best[group], -1)


def _opinions(classifier: JointClassifier, pooled: np.ndarray, beliefs: Beliefs, name_count: int) -> np.ndarray:
    """The classifier's log-probability for the name of each listed look; even odds for names that it never saw."""
    column = np.full(name_count, -1)
    column[classifier.classes_] = np.arange(len(classifier.classes_))
    listed = column[beliefs.looks.name][beliefs.shortlist.looks]
    scores = [
        np.take_along_axis(classifier.predict_log_proba(pooled[rows]), listed[rows], 1) for rows in blocks(len(pooled))
    ]
    return np.where(listed >= 0, np.vstack(scores), -np.log(len(classifier.classes_))).clip(min=_CLASSIFIER_FLOOR)


def _best_names(beliefs: Beliefs, shown: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """For each appearance: its likeliest name, that name's probability, any name's, and whether the face decided."""
    _, first, same_text = np.unique(shown, return_index=True, return_inverse=True)
    names = first[same_text][beliefs.looks.name][beliefs.shortlist.looks]
    by_look = beliefs.name_probabilities() * (shown != UNKNOWN)[names]
    by_name = ((names[:, :, None] == names[:, None, :]) * by_look[:, None, :]).sum(axis=2)
    best = np.arange(len(names)), (by_name + 1e-3 * by_look).argmax(axis=1)
    return names[best], by_name[best], by_look.sum(axis=1), beliefs.face_evidence[best] > _FACE_DECIDES


def _ranked_clusters(person: np.ndarray, unknown: np.ndarray, seconds: np.ndarray) -> np.ndarray:
    recurring = np.flatnonzero(np.bincount(person, unknown) > 1)
    rank = np.zeros(person.max() + 1, np.int32)
    rank[recurring[np.argsort(-np.bincount(person, seconds * unknown)[recurring], kind="stable")]] = range(
        1, len(recurring) + 1
    )
    return rank[person] * unknown
