"""How much likelier a face is to be a look's owner than anybody else, given how clear the face is.

A clear face of the owner has a high cosine to the look, so a middling one proves a stranger. A dark profile has a
low cosine whoever it is, so it proves little, and the context decides. Both spreads are measured on the show itself.
"""

import numpy as np

from facetracks.core.arrays import unit
from facetracks.naming.appearances import RELIABILITY_PRIOR, precision, reliability
from facetracks.naming.shortlist import Shortlist

_PRIOR_APPEARANCES = 5.0  # How much the starting values weigh against what a show measures.
_OWN_SPREAD = 0.12
_TAIL = 15.0  # Student's degrees of freedom; lower forgives odd faces more.
_BLANK_SHARE, _BLANK_FADE = 0.4, 0.1  # Its chance at a reliability of 0.2, and how fast that falls.
_IMPOSTOR_SAMPLE = 2000


class Likeness:
    def __init__(self, traits: np.ndarray, shortlist: Shortlist, chance: float) -> None:
        self._traits, self._shortlist, self._chance = traits, shortlist, chance
        self.reliability = reliability(traits, RELIABILITY_PRIOR)

    def log_ratios(self, vectors: np.ndarray, builders: np.ndarray, members: np.ndarray) -> np.ndarray:
        """Looks are means weighted by `builders`; `members` is the present belief in each listed look."""
        shortlist = self._shortlist
        weights = builders * precision(self.reliability)[:, None]
        prototypes = shortlist.spread(weights).T @ vectors
        # Each appearance is compared with the look as the others make it, or it would prove itself.
        dots = shortlist.dots(vectors, prototypes)
        rest = np.vecdot(prototypes, prototypes)[shortlist.looks] - 2 * weights * dots + weights**2
        signal = shortlist.others(weights * self.reliability[:, None]).clip(min=0)
        cosines = np.where(signal > 1e-3, (dots - weights) / np.sqrt(rest.clip(min=1e-6)), 0).clip(-1, 1)
        sharpness = np.sqrt(signal / (signal + 1))  # The look's own expected cosine to the truth.

        offsets, chance = self._impostors(vectors, unit(prototypes), members)
        cosines -= offsets[shortlist.looks] * (signal > 1e-3)
        own_spread = self._refit(cosines, sharpness, members)
        spread = np.sqrt(chance**2 + (own_spread**2 - chance**2) * sharpness**2)
        as_owner = _log_student(np.minimum((cosines - self.reliability[:, None] * sharpness) / spread, 1), spread)
        ratios = as_owner - _log_student(np.maximum(cosines / chance, -1), chance)

        # A look that rests on doubtful appearances may not exist.
        doubt = np.exp(shortlist.others(np.log1p(-0.999 * builders)).clip(max=0))
        # The poorer a face, the likelier that its descriptor is of hair or an ear, and says nothing.
        doubt = np.maximum(doubt, _BLANK_SHARE * np.exp((0.2 - self.reliability[:, None]) / _BLANK_FADE))
        return np.logaddexp(ratios + np.log1p(1e-6 - doubt), np.log(doubt + 1e-12)).astype(np.float32)

    def _impostors(self, vectors: np.ndarray, prototypes: np.ndarray, members: np.ndarray) -> tuple[np.ndarray, float]:
        """Each look's mean cosine to other people, and the spread about it."""
        rows = slice(None, None, len(vectors) // _IMPOSTOR_SAMPLE + 1)
        cosines = vectors[rows] @ prototypes.T
        weights = (1 - self._shortlist.spread(members)[rows].toarray()) * (cosines < 3.6 * self._chance)
        offsets = (weights * cosines).sum(axis=0) / (weights.sum(axis=0) + 2 * _PRIOR_APPEARANCES)
        squares = (weights * (cosines - offsets) ** 2).sum() + 4 * _PRIOR_APPEARANCES * self._chance**2
        return offsets, float(np.sqrt(squares / (weights.sum() + 4 * _PRIOR_APPEARANCES)))

    def _refit(self, cosines: np.ndarray, sharpness: np.ndarray, members: np.ndarray) -> float:
        """Learn from the members what cosine each kind of face reaches; returns the spread about that."""
        weights = (members * sharpness**2).sum(axis=1)
        reached = (members * sharpness * cosines).sum(axis=1) / weights.clip(min=1e-9)
        weighted = self._traits.T * weights
        ridge = _PRIOR_APPEARANCES * np.eye(len(RELIABILITY_PRIOR))
        fitted = np.linalg.solve(weighted @ self._traits + ridge, weighted @ reached + ridge @ RELIABILITY_PRIOR)
        self.reliability = reliability(self._traits, fitted)
        squares = weights @ np.minimum((reached - self.reliability) ** 2, (2 * _OWN_SPREAD) ** 2)
        return float(np.sqrt((squares + _PRIOR_APPEARANCES * _OWN_SPREAD**2) / (weights.sum() + _PRIOR_APPEARANCES)))


def _log_student(deviations: np.ndarray, spread: np.ndarray | float) -> np.ndarray:
    return -(_TAIL + 1) / 2 * np.log1p(deviations**2 / _TAIL) - np.log(spread)
