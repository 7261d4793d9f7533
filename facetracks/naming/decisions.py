"""From the fitted probabilities to a person, a confidence and a source for each track."""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from facetracks.core.arrays import best_in_group
from facetracks.evidence.table import Evidence
from facetracks.learn import PrototypeModel
from facetracks.naming.hints import NOBODY, weak_labels_of
from facetracks.naming.outcome import Naming, Probabilities

_FACE_DECIDES = 2.0  # The log ratio from which a name is put down to the face.
_MIRROR = 8.0  # The log ratio that two faces in one frame both need to keep one name.
_MOST_CONFIDENCE = 0.998  # A track can hold two people, and a transcript can be wrong throughout.


def calibrated(probability: csr_array, sharpness: float) -> csr_array:
    """(items, classes); what a row lacks of 1 is nobody's."""
    powers, nobody = probability.astype(float).power(sharpness), (1 - probability.sum(axis=1)).clip(min=0)
    return csr_array(powers.multiply(1 / (powers.sum(axis=1) + nobody**sharpness)[:, None]))


def decide(
    evidence: Evidence,
    model: PrototypeModel,
    of_class: csr_array,
    owners: csr_array,
    answers: tuple[np.ndarray, np.ndarray],
    min_confidence: float,
) -> Naming:
    """`of_class` is (tracks, classes) and `owners` is (classes, people). Names and clusters are left to the caller."""
    count, of_person = len(evidence), of_class @ owners
    likeliest, probability = best_in_rows(of_person)
    face = np.asarray(of_class.multiply(model.log_ratios_[:count]).sum(axis=1))
    person = np.where(probability >= min_confidence, likeliest, NOBODY)
    person[answers[0]] = answers[1]
    rank, sure = probability + face / _MIRROR, face >= _MIRROR
    rank[answers[0]], sure[answers[0]] = np.inf, True
    beaten = _seen_elsewhere(person, evidence.links.cannot.pairs, rank, sure)
    share = np.where(np.isin(np.arange(count), beaten), 0.5, 1)
    person[beaten], probability, of_person = NOBODY, probability * share, csr_array(of_person.multiply(share[:, None]))
    in_cast = of_person.sum(axis=1)

    weak, labels = np.full(count, NOBODY), weak_labels_of(evidence)
    weak[labels.item] = labels.person
    source = np.select(
        [(person == NOBODY) & (in_cast < 0.5), person == NOBODY, weak == person, face > _FACE_DECIDES],
        ["stranger", "doubt", "speech", "face"],
        "context",
    ).astype("U10")
    confidence = np.where(person == NOBODY, 1 - in_cast, probability).clip(0, _MOST_CONFIDENCE)
    source[answers[0]], confidence[answers[0]] = "correction", 1.0
    terms, history = np.array(list(model.loss_history_)), np.array(list(model.loss_history_.values()))
    no_names, no_clusters = np.zeros(0, str), np.zeros(count, int)
    naming = Naming(
        no_names, no_names, person, confidence, source, weak, likeliest, probability, no_clusters, terms, history
    )
    return replace(naming, of_person=Probabilities.of(of_person, np.arange(owners.shape[1])))


def unnamed_people(
    of_class: csr_array, classes: np.ndarray, started: np.ndarray, unnamed: np.ndarray, is_open: np.ndarray
) -> np.ndarray:
    """For each open track, 1 more than its cluster if that is `unnamed` and recurs; else 0."""
    best, probability = best_in_rows(of_class)
    is_likely = probability > 0.5
    # A cluster with no prototype keeps the tracks that it `started` with.
    cluster = np.where(is_likely, np.append(classes, 0)[best], started)
    is_open = is_open & unnamed[cluster] & (is_likely | ~np.isin(cluster, classes))
    return (cluster + 1) * (is_open & (np.bincount(cluster, is_open)[cluster] > 1))


def best_in_rows(matrix: csr_array) -> tuple[np.ndarray, np.ndarray]:
    """Each row's greatest entry: its column, or -1 in an empty row, and its value."""
    entries = matrix.tocoo()
    best = best_in_group(entries.data, entries.row)
    column, value = np.full(matrix.shape[0], NOBODY), np.zeros(matrix.shape[0])
    column[entries.row[best]], value[entries.row[best]] = entries.col[best], entries.data[best]
    return column, value


def _seen_elsewhere(person: np.ndarray, apart: np.ndarray, rank: np.ndarray, sure: np.ndarray) -> np.ndarray:
    """One person is in one place: of two tracks in a frame with one name, the weaker loses it unless it is `sure`."""
    first, second = apart[(person[apart[:, 0]] == person[apart[:, 1]]) & (person[apart[:, 0]] != NOBODY)].T
    weaker = np.unique(np.where(rank[first] < rank[second], first, second))
    return weaker[~sure[weaker]]
