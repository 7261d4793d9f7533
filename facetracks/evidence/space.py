"""Take out of descriptors what all faces share, so that different people are about orthogonal."""

from dataclasses import dataclass

import numpy as np

from facetracks.core.arrays import pair_dots, unit
from facetracks.evidence.cues import Cues, weighted
from facetracks.evidence.table import LOG_HEIGHT, LOG_LENGTH, TURN
from facetracks.evidence.weights import RELIABILITY, USUAL_TRAITS

# Between different people, SFace's cosines have about this mean and, once centred, this spread.
_SFACE_MEAN, SFACE_IMPOSTOR_STD = 0.15, 0.11
_SAMPLE = 1500
_SLOPE_RIDGE = 50.0  # In people. Lower removes more of what pose and blur do, and some identity with it.
_MAX_IMPOSTOR_STD = 0.17  # Cosine thresholds are multiples of it, and must stay below 1.
# The usual spread of each trait: log length of the descriptor, log summed quality, turn, log height.
_TRAIT_SCALES = np.array([0.3, 0.8, 0.15, 0.5], np.float32)
RELIABILITY_RANGE = 0.1, 0.85


def trait_cues(traits: np.ndarray) -> Cues:
    return {"constant": np.ones(len(traits))} | dict(zip(USUAL_TRAITS, traits.T, strict=True))


def shared_part(mean: np.ndarray, shared_cosine: float) -> np.ndarray:
    """With few people, most of their mean is still their own; taking off this much of it leaves them orthogonal."""
    return mean * (1 - np.sqrt(max(0.0, 1 - shared_cosine / max(float(mean @ mean), 1e-9))))


@dataclass(frozen=True)
class FaceSpace:
    centres: np.ndarray  # (n, d): the descriptor expected of anybody with each track's traits.
    vectors: np.ndarray  # (n, d), unit length.
    reliability: np.ndarray  # The cosine expected between each vector and the mean of its person's.
    impostor_std: float  # The spread of cosines between different people.

    @classmethod
    def fit(cls, descriptors: np.ndarray, traits: np.ndarray, kind: str, apart: np.ndarray) -> "FaceSpace":
        """`apart` are pairs known to be different people; they calibrate descriptors other than SFace's."""
        standard = ((traits - np.median(traits, axis=0)) / _TRAIT_SCALES).clip(-3, 3)
        if kind != "neural":  # The weights are SFace's, so other descriptors are only ranked against each other.
            traits = standard * _TRAIT_SCALES + np.array(list(USUAL_TRAITS.values()))
        reliability = weighted(trait_cues(traits), RELIABILITY).clip(*RELIABILITY_RANGE).astype(np.float32)
        rng = np.random.default_rng(0)
        rows = np.sort(rng.permutation(len(descriptors))[:_SAMPLE])
        sample = descriptors[rows]
        cosines = sample @ sample.T
        if len(apart) < 10 and kind != "neural":
            apart = _unlike_pairs(descriptors, rng)
        shared = _SFACE_MEAN if kind == "neural" else float(np.median(pair_dots(descriptors, apart)).clip(0, 0.99))

        # Each person counts about once, or the lead's face would be taken for what all faces share.
        weights = 1 / np.exp(np.minimum(cosines - 1, 0) * 4 / (1 - shared)).sum(axis=1).clip(min=1)
        weights /= weights.max()
        mean = weights @ sample / weights.sum()
        centre = shared_part(mean, shared)
        causes = standard[:, [LOG_LENGTH, TURN, LOG_HEIGHT]]
        causes -= weights @ causes[rows] / weights.sum()
        design = causes[rows].T * weights
        slopes = np.linalg.solve(design @ causes[rows] + _SLOPE_RIDGE * np.eye(3), design @ (sample - mean))
        centres = (centre + causes @ slopes.astype(np.float32)).astype(np.float32)
        vectors = unit(descriptors - centres)
        if kind == "neural":
            return cls(centres, vectors, reliability, SFACE_IMPOSTOR_STD)
        spread = 1.48 * float(np.median(np.abs(pair_dots(vectors, apart))))
        return cls(centres, vectors, reliability, min(max(spread, SFACE_IMPOSTOR_STD), _MAX_IMPOSTOR_STD))


def _unlike_pairs(descriptors: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The less alike half of random pairs."""
    pairs = rng.integers(len(descriptors), size=(1000, 2))
    return pairs[np.argsort(pair_dots(descriptors, pairs))[:500]]
