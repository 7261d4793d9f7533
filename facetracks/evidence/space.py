"""Take out of descriptors what all faces share, so that different people are about orthogonal."""

from dataclasses import dataclass

import numpy as np

from facetracks.core.arrays import pair_dots, unit

# Between different people, SFace's cosines have about this mean and, once centred, this spread.
_SFACE_MEAN, _SFACE_CHANCE = 0.15, 0.11
_SAMPLE = 1500
_SLOPE_RIDGE = 50.0  # In people. Lower removes more of what pose and blur do, and some identity with it.
_MAX_CHANCE = 0.17  # Thresholds are multiples of chance, and must stay below 1.
# The usual spread of each trait: log length of the descriptor, log summed quality, turn, log height.
_TRAIT_SCALES = np.array([0.3, 0.8, 0.15, 0.5], np.float32)


@dataclass(frozen=True)
class FaceSpace:
    traits: np.ndarray  # (n, 5): a one, then the traits in usual spreads from the median.
    centres: np.ndarray  # (n, d): the descriptor expected of anybody with each track's traits.
    vectors: np.ndarray  # (n, d), unit length.
    chance: float  # The spread of cosines between different people.

    @classmethod
    def fit(cls, descriptors: np.ndarray, traits: np.ndarray, kind: str, apart: np.ndarray) -> "FaceSpace":
        """`apart` are pairs known to be different people; they calibrate descriptors other than SFace's."""
        traits = np.hstack(
            [np.ones((len(traits), 1), np.float32), (traits - np.median(traits, axis=0)) / _TRAIT_SCALES]
        )
        traits = traits.clip(-3, 3)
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
        # With few people, most of their mean is still their own; this much of it leaves them orthogonal.
        centre = mean * (1 - np.sqrt(max(0.0, 1 - shared / max(float(mean @ mean), 1e-9))))
        causes = traits[:, [1, 3, 4]] - weights @ traits[rows][:, [1, 3, 4]] / weights.sum()
        weighted = causes[rows].T * weights
        slopes = np.linalg.solve(weighted @ causes[rows] + _SLOPE_RIDGE * np.eye(3), weighted @ (sample - mean))
        centres = (centre + causes @ slopes.astype(np.float32)).astype(np.float32)
        vectors = unit(descriptors - centres)
        if kind == "neural":
            return cls(traits, centres, vectors, _SFACE_CHANCE)
        spread = 1.48 * float(np.median(np.abs(pair_dots(vectors, apart))))
        return cls(traits, centres, vectors, min(max(spread, _SFACE_CHANCE), _MAX_CHANCE))


def _unlike_pairs(descriptors: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The less alike half of random pairs."""
    pairs = rng.integers(len(descriptors), size=(1000, 2))
    return pairs[np.argsort(pair_dots(descriptors, pairs))[:500]]
