"""Where somebody may be speaking, at any loudness."""

import numpy as np
from scipy.ndimage import maximum_filter1d, minimum_filter1d, uniform_filter1d
from scipy.special import expit

from facetracks.sound.mfcc import FFT_SIZE, SAMPLE_RATE

BAND_EDGES_HZ = (125, 500, 1000, 2000, 4000)
QUIETEST_POWER = 1.0  # About the rounding noise of 16-bit sound.
CUES = len(BAND_EDGES_HZ) - 1


def voice_cues(power: np.ndarray) -> np.ndarray:
    """The few numbers of each spectrum that `voice_probability` needs."""
    edges = np.array(BAND_EDGES_HZ) * FFT_SIZE // SAMPLE_RATE
    return 10 * np.log10(np.add.reduceat(power, edges, axis=1)[:, :-1] + QUIETEST_POWER)


def voice_probability(cues: np.ndarray) -> np.ndarray:
    """Syllables rise above the dips between them, which steady noise and held notes do not."""
    level = uniform_filter1d(cues, 5, axis=0)
    rise = (level - minimum_filter1d(level, 80, axis=0)).mean(axis=1)
    return expit((maximum_filter1d(rise, 21) - 6) / 2)
