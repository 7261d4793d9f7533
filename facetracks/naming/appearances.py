"""Tracks that firm must-links join are named as one: an appearance of somebody in a scene."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from facetracks.core.arrays import best_in_group, linked_groups, unit
from facetracks.core.settings import NamingSettings
from facetracks.evidence.table import Evidence

STRANGER = -1
# The cosine expected between a face and its owner's true look, from a one, the traits, and the log of the number
# of tracks. Each show refits it; this is where the fit starts.
RELIABILITY_PRIOR = np.array([0.55, 0.15, 0.05, 0.0, 0.04, 0.08], np.float32)
OTHER_PEOPLE = 6.0  # Among how many people a weak label's doubt is shared.
_USER_EVIDENCE = 7.0  # Log-odds: a user's answer carries its appearance, unless all its other faces say no.
_REPEAT_DISCOUNT = 0.3  # Labels within a scene share their mistakes, so n of them count as n ** 0.7.


def reliability(traits: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return (traits @ weights[: traits.shape[1]]).clip(0.15, 0.9).astype(np.float32)


def precision(reliabilities: np.ndarray) -> np.ndarray:
    """The best weight for a unit vector in a mean, given its expected cosine to the truth."""
    return reliabilities / (1 - reliabilities**2)


@dataclass(frozen=True)
class Appearances:
    of_track: np.ndarray
    pooling: csr_array  # (appearances, tracks): weights that sum to 1 in each row.
    traits: np.ndarray
    stranger_odds: np.ndarray  # Log-odds before the face is compared with anybody's.
    spoken: csr_array  # (appearances, names): log-odds from weak labels and the user's answers.
    answered: csr_array  # (appearances, names): 1 where the user gave that name.
    heard: csr_array  # (appearances, names)
    apart: csr_array  # (appearances, appearances): 1 for a cannot-link.
    near: csr_array  # (appearances, appearances): the weight of the strongest loose must-link.

    def __len__(self) -> int:
        return len(self.traits)

    def pool(self, vectors: np.ndarray) -> np.ndarray:
        return unit(self.pooling @ vectors)

    def label_probabilities(self) -> csr_array:
        """(appearances, names): how likely each name is from speech and answers alone."""
        odds = self.spoken.copy()
        odds.data = np.exp(odds.data.clip(max=30))
        return csr_array(odds.multiply(1 / (odds.sum(axis=1) + OTHER_PEOPLE)[:, None]))


def find_appearances(
    evidence: Evidence, traits: np.ndarray, answers: Mapping[int, int], name_count: int, settings: NamingSettings
) -> Appearances:
    """`answers` gives tracks the number of a name, or STRANGER."""
    tracks, given = np.array(list(answers), int), np.array(list(answers.values()), int)
    group = _groups(evidence, tracks, given) if settings.eta else np.arange(len(evidence))
    count = int(group.max()) + 1
    weights = precision(reliability(traits, RELIABILITY_PRIOR))
    shares = (weights / np.bincount(group, weights)[group]).astype(np.float32)
    pooling = csr_array((shares, (group, np.arange(len(group)))))

    def by_name(track: np.ndarray, name: np.ndarray, values: np.ndarray) -> csr_array:
        return csr_array((values.astype(np.float32), (group[track], name)), (count, name_count))

    track, name, confidence = evidence.weak_track, evidence.weak_name, evidence.weak_confidence
    doubt = (1 - np.bincount(track, confidence, len(evidence))).clip(min=0.01)
    _, entry, repeats = np.unique(group[track] * name_count + name, return_inverse=True, return_counts=True)
    log_odds = np.log((confidence + 0.01) / (doubt[track] / OTHER_PEOPLE + 0.01)) / repeats[entry] ** _REPEAT_DISCOUNT
    log_odds[np.isin(group[track], group[tracks])] = 0  # The user has said who these are.
    answered = by_name(tracks[given != STRANGER], given[given != STRANGER], np.ones((given != STRANGER).sum())).minimum(
        1
    )

    stranger_odds = evidence.background[best_in_group(-evidence.background, group)]
    stranger_odds[group[tracks[given == STRANGER]]] += _USER_EVIDENCE
    heard = best_in_group(evidence.heard_weight, group[evidence.heard_track] * name_count + evidence.heard_name)
    apart = _graph(group[evidence.cannot_link], np.full(len(evidence.cannot_link), settings.gamma > 0), count)
    near = _graph(group[evidence.must_link], evidence.must_weight * (settings.eta > 0), count)
    return Appearances(
        of_track=group,
        pooling=pooling,
        traits=np.column_stack([pooling @ traits, np.log(np.bincount(group))]).astype(np.float32),
        stranger_odds=stranger_odds,
        spoken=by_name(track, name, log_odds) + _USER_EVIDENCE * answered,
        answered=answered,
        heard=by_name(evidence.heard_track[heard], evidence.heard_name[heard], evidence.heard_weight[heard]),
        apart=apart,
        near=csr_array(near - near.multiply(apart)),
    )


def _groups(evidence: Evidence, tracks: np.ndarray, given: np.ndarray) -> np.ndarray:
    links = evidence.must_link[evidence.must_firm]
    group = linked_groups(len(evidence), links)
    # Where the user named one appearance in two ways, their tracks leave it.
    groups, kinds = np.unique(np.unique(np.stack([group[tracks], given], axis=1), axis=0)[:, 0], return_counts=True)
    leaving = tracks[np.isin(group[tracks], groups[kinds > 1])]
    return linked_groups(len(evidence), links[~np.isin(links, leaving).any(axis=1)]) if len(leaving) else group


def _graph(pairs: np.ndarray, weights: np.ndarray, count: int) -> csr_array:
    """Symmetric, with the greatest weight between each two appearances."""
    kept = (pairs[:, 0] != pairs[:, 1]) & (weights > 0)
    pairs, weights = np.sort(pairs[kept]).astype(np.int64), weights[kept].astype(np.float32)
    best = best_in_group(weights, pairs @ np.array([count, 1]))
    half = csr_array((weights[best], pairs[best].T), (count, count))
    return csr_array(half + half.T)
