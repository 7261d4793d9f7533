"""Weigh face, speech and scene for every appearance, against the chance that it is a stranger."""

import numpy as np
from scipy.special import expit, softmax

from facetracks.core.arrays import unit
from facetracks.naming.appearances import OTHER_PEOPLE, Appearances
from facetracks.naming.likeness import Likeness
from facetracks.naming.looks import Looks
from facetracks.naming.shortlist import Shortlist

_SURE_LOG_RATIO = 4.0  # An unlabelled face shapes a look only past this. Lower lets looks drift towards blurs.
_CAST_ODDS = 0.35  # Of a silent character against a stranger, for a face of usual size.
_SHARE_POWER = 0.8  # Below 1, small parts are not drowned by the lead.
_OFF_SCREEN_SPEAKERS = 0.3  # Stands beside the weights of those heard, so that faint ones do not add up to one.
_CANNOT_LINK_TRUST = 0.97  # Mirrors, photographs and doubles are real.
_LOOSE_LINK_WEIGHT = 0.3


class Beliefs:
    """`members` (appearances, listed looks) and `stranger` sum to 1 for each appearance."""

    def __init__(self, appearances: Appearances, looks: Looks, vectors: np.ndarray, chance: float) -> None:
        self._appearances, self.looks = appearances, looks
        labels = appearances.label_probabilities()
        bonus = 10 * looks.seeds + (2 * labels + 0.1 * appearances.heard)[:, looks.name]
        self.shortlist = shortlist = Shortlist.choose(vectors, unit(looks.seeds.T @ vectors), bonus)
        self._spoken, self._heard = (shortlist.pick(m, looks.name) for m in (appearances.spoken, appearances.heard))
        self._labels = shortlist.pick(labels, looks.name)
        self._likeness = Likeness(appearances.traits, shortlist, chance)
        self.members = self._builders = shortlist.pick(looks.seeds)
        self.stranger = 1 - self.members.sum(axis=1).clip(max=1)
        self.face_evidence = np.zeros_like(self.members)

    @property
    def reliability(self) -> np.ndarray:
        return self._likeness.reliability

    def update(self, vectors: np.ndarray, *, use_unlabelled: bool) -> None:
        self.face_evidence = self._likeness.log_ratios(vectors, self._builders, self.members)
        evidence = self.face_evidence + self._spoken
        beside = self._appearances.apart @ self.shortlist.spread(np.log1p(-_CANNOT_LINK_TRUST * self.members))
        possible = np.exp(self.shortlist.pick(beside))
        cast = self._cast_odds(possible)
        stranger = np.exp(self._appearances.stranger_odds)
        self._believe(np.log(cast) + evidence, np.log(stranger))
        # Neighbours lend only what they know by themselves, or two weak guesses would make each other sure.
        near = self._appearances.near * _LOOSE_LINK_WEIGHT
        cast += possible * self.shortlist.pick(near @ self.shortlist.spread(self.members))
        self._believe(np.log(cast) + evidence, np.log(stranger + near @ self.stranger))
        by_face = expit(self.face_evidence - _SURE_LOG_RATIO) if use_unlabelled else 0
        self._builders = self.members * np.maximum(by_face, self._labels)

    def consult(self, log_probabilities: np.ndarray) -> None:
        """Let a classifier shift belief between looks. It knows no strangers, so their share stays."""
        shifted = softmax(np.log(self.members + 1e-30) + log_probabilities, axis=1)
        self.members = shifted * (1 - self.stranger)[:, None]

    def name_probabilities(self) -> np.ndarray:
        """The belief in each listed look, times the chance that the look has the right name."""
        shortlist = self.shortlist
        anchored = expit(shortlist.totals(self.members * self._spoken) - np.log(OTHER_PEOPLE))[shortlist.looks]
        # An appearance's own label is already part of its belief.
        own = self.members * self._labels
        own_share = own / shortlist.totals(own)[shortlist.looks].clip(min=1e-9)
        return self.members * (anchored + (1 - anchored) * own_share)

    def _cast_odds(self, possible: np.ndarray) -> np.ndarray:
        """Who is likely before the face is seen: whoever speaks about now or has a large part, and is not beside it."""
        shortlist, names = self.shortlist, self.looks.name
        parts = (shortlist.totals(self.members) + 0.01) ** _SHARE_POWER
        own_part = (shortlist.others(self.members).clip(min=0) + 0.01) ** _SHARE_POWER
        heard = self._heard * possible * (parts / np.bincount(names, parts)[names])[shortlist.looks]
        heard /= heard.sum(axis=1, keepdims=True) + _OFF_SCREEN_SPEAKERS
        return (heard + _CAST_ODDS * possible * own_part / parts.sum() + 1e-4).astype(np.float32)

    def _believe(self, cast: np.ndarray, stranger: np.ndarray) -> None:
        beliefs = softmax(np.column_stack([cast, stranger]).astype(np.float32), axis=1)
        self.members, self.stranger = beliefs[:, :-1], beliefs[:, -1]
