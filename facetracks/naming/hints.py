"""What hints say: each one's likelihood ratio, and the probability that a cluster of faces is each person."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array

from facetracks.core.arrays import best_in_group
from facetracks.evidence.table import Evidence, Hints, Source
from facetracks.naming.outcome import People
from facetracks.naming.weights import Weights

NOBODY = -1
_STRAY_SHARE = 0.15  # Of wrong labels, the share expected to bear any one name. It bounds what one line can prove.
_ROUNDS = 4
_CERTAIN = 25.0  # Log-odds. More would be lost in rounding.
_NEGLIGIBLE = 1e-3


def weak_labels_of(evidence: Evidence) -> Hints:
    """The hints that are likelier right than wrong. A track has at most one."""
    return evidence.hints.where(evidence.hints.confidence >= 0.5)


def _log_ratios(hints: Hints, floor: float, gain: float, power: float) -> np.ndarray:
    """Calibrated for speech hints. A still mouth during a line counts against its speaker."""
    log_odds = hints.log_odds.astype(float)
    return np.where(hints.source == Source.SPEECH, np.logaddexp(floor, gain + power * log_odds), log_odds)


def _capped(log_ratios: np.ndarray, doubt: np.ndarray) -> np.ndarray:
    """No likelihood ratio is more than 1 / `doubt`."""
    capped = log_ratios - np.log1p(doubt * np.exp(log_ratios.clip(max=_CERTAIN)))
    return capped.clip(min=np.minimum(log_ratios, 0))


@dataclass(frozen=True)
class ClusterNames:
    probability: csr_array  # (clusters, people)
    hints: Hints  # With the likelihood ratios that are left after stray labels are allowed for.

    def best(self) -> np.ndarray:
        """Each cluster's person if that is likelier than not, or NOBODY."""
        entries, best = self.probability.tocoo(), np.full(self.probability.shape[0], NOBODY)
        best[entries.row[entries.data > 0.5]] = entries.col[entries.data > 0.5]
        return best


def name_clusters(faces: People, hints: Hints, people: int, label_noise: float, weights: Weights) -> ClusterNames:
    """Sum each cluster's hints, and let the clusters compete for names.

    A label is worth no more than the ratio of how often its name falls on the face in question to how often it falls
    on other people's faces. So a narrator's labels, which fall on whoever is seen, name nobody.
    """
    cluster, item_weight = faces.cluster, faces.hint_weight
    codes, entry = np.unique(cluster[hints.item].astype(np.int64) * people + hints.person, return_inverse=True)
    face, person = np.divmod(codes, max(people, 1))
    is_speech, weight = hints.source == Source.SPEECH, item_weight[hints.item]
    is_answered = np.bincount(entry, ~is_speech, len(codes)) > 0
    labels = np.bincount(entry, hints.confidence * weight * is_speech, len(codes))
    on_face, with_name = np.bincount(face, labels)[face], np.bincount(person, labels)[person]
    # A further face of one person should get their labels about as often as the first does.
    tracks, first = np.bincount(cluster, item_weight)[face], _best_of_group(labels, person)
    further = weights.further_face - (labels[first] / (tracks[first] + 1)) * tracks * ~is_answered
    # A cluster stands for its person's face, so a face that can hardly be made out yields to a clear one.
    squares = faces.reliability.astype(float) ** 2
    precision = np.bincount(cluster[: len(squares)], squares / (1 - squares))[face]
    blur = np.log((precision / (1 + precision) / weights.clear_reliability**2).clip(_NEGLIGIBLE, 1))

    ratios, probability = (
        _log_ratios(hints, weights.cluster_floor, weights.cluster_gain, weights.hint_power),
        np.zeros(len(codes)),
    )
    for _ in range(_ROUNDS):
        named_otherwise, named_labels = _sum_of_others(probability, face), on_face * probability
        strays = _sum_of_others(labels * named_otherwise, person)
        chances = named_labels.sum() - np.bincount(person, named_labels)[person] - on_face * named_otherwise
        stray_rate, hit_rate = strays / (chances + 1) + label_noise * _STRAY_SHARE, 1 - strays / (with_name + 1)
        doubt = (stray_rate / hit_rate)[entry] * is_speech
        log_odds = np.bincount(entry, _capped(ratios, doubt) * np.where(is_speech, weight, 1), len(codes))
        log_odds = log_odds + weights.first_face + (np.log(hit_rate) + weights.blur_power * blur) * ~is_answered
        probability = _matched(face, person, log_odds, further)
    kept = probability > _NEGLIGIBLE
    table = csr_array((probability[kept], (face[kept], person[kept])), (cluster.max() + 1, people))
    ratios = _log_ratios(hints, weights.hint_floor, weights.hint_gain, weights.hint_power)
    return ClusterNames(table, replace(hints, log_odds=_capped(ratios, doubt)))


def _sum_of_others(values: np.ndarray, group: np.ndarray) -> np.ndarray:
    return (np.bincount(group, values)[group] - values).clip(min=0)


def _best_of_group(values: np.ndarray, group: np.ndarray) -> np.ndarray:
    """For each value, the place of the highest in its group."""
    return best_in_group(values, group)[np.unique(group, return_inverse=True)[1]]


def _matched(face: np.ndarray, person: np.ndarray, log_odds: np.ndarray, further: np.ndarray) -> np.ndarray:
    """Belief propagation on pairs of a face and a person. A face has one name at most, and a name mostly one face."""
    excess = (log_odds[_best_of_group(log_odds, face)] - _CERTAIN).clip(min=0)
    claims = odds = np.exp(log_odds - excess)
    as_further = np.exp((further + excess).clip(max=0))
    for _ in range(_ROUNDS):
        allowed = odds * (as_further + 1 / (1 + _sum_of_others(claims, person)))
        claims = odds / (1 + _sum_of_others(allowed, face))
    return allowed / (1 + np.bincount(face, allowed)[face])
