"""Where somebody is speaking, at any loudness.

Speech changes the shape of its spectrum several times a second. Noise, applause, laughter and held notes do not.
"""

import numpy as np
from scipy.ndimage import maximum_filter1d, uniform_filter1d
from scipy.special import expit

SOUND_ROWS = 5  # About one speech sound.
SYLLABLE_ROWS = 25
PAUSE_ROWS = 41  # Pauses shorter than this count as speech.
NOISE_ARTICULATION = 11.0  # Steady noise stays under this. Higher: less false voice, but speech in noise is missed.
CLEAR_ARTICULATION = 21.0  # Typical of clear speech.


def articulation(mfcc: np.ndarray) -> np.ndarray:
    """How far each row's spectral shape is from that of the syllable around it. The energy is left out."""
    squared = np.zeros(len(mfcc), np.float32)
    for coefficient in mfcc.T[1:]:
        shape = uniform_filter1d(coefficient.astype(np.float32), SOUND_ROWS)
        squared += (shape - uniform_filter1d(shape, SYLLABLE_ROWS)) ** 2
    return np.sqrt(squared)


def voice_probability(mfcc: np.ndarray) -> np.ndarray:
    """Rather too high than too low, because the speaking network is skipped where this is low."""
    nearby = maximum_filter1d(uniform_filter1d(articulation(mfcc), 3 * SOUND_ROWS), PAUSE_ROWS)
    return expit(nearby - NOISE_ARTICULATION)


def speech_level(mfcc: np.ndarray) -> np.ndarray:
    """From 0 in noise to 1 in clear speech, sharp enough in time to show where a line begins."""
    return np.clip((articulation(mfcc) - NOISE_ARTICULATION) / (CLEAR_ARTICULATION - NOISE_ARTICULATION), 0, 1)
