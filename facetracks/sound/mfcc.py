"""The 13 mel-frequency cepstral coefficients that LR-ASD was trained on."""

import numpy as np
import scipy.fft

SAMPLE_RATE = 16_000
ROWS_PER_SECOND = 100
HOP = SAMPLE_RATE // ROWS_PER_SECOND
WINDOW = 400
FFT_SIZE = 512
COEFFICIENTS = 13
MEL_BANDS = 26
PRE_EMPHASIS = 0.97
LIFTER = 22
ZERO_POWER = np.float32(np.finfo(np.float64).eps)  # What the network's training code put in place of zero.


def _mel_filters() -> np.ndarray:
    mels = np.linspace(0, np.log1p(SAMPLE_RATE / 2 / 700), MEL_BANDS + 2)
    edges = np.floor((FFT_SIZE + 1) * 700 * np.expm1(mels) / SAMPLE_RATE)
    bins = np.arange(FFT_SIZE // 2 + 1)
    triangles = [np.interp(bins, edges[band : band + 3], [0, 1, 0]) for band in range(MEL_BANDS)]
    return np.stack(triangles, axis=1).astype(np.float32)


_MEL_FILTERS = _mel_filters()
_LIFTED_DCT = (
    scipy.fft.dct(np.eye(MEL_BANDS), norm="ortho")[:, :COEFFICIENTS]
    * (1 + LIFTER / 2 * np.sin(np.pi * np.arange(COEFFICIENTS) / LIFTER))
).astype(np.float32)


class Spectrogram:
    """Power spectra of a signal that arrives in pieces of any length."""

    def __init__(self) -> None:
        self._pending = np.zeros(1, np.float32)  # The sample before the next window, then the unused ones.

    def update(self, samples: np.ndarray) -> np.ndarray:
        """The (rows, 257) spectra of the windows that these 16 kHz samples complete."""
        signal = np.concatenate([self._pending, samples], dtype=np.float32)
        rows = max(0, (len(signal) - 1 - WINDOW) // HOP + 1)
        self._pending = signal[rows * HOP :]
        if not rows:
            return np.zeros((0, FFT_SIZE // 2 + 1), np.float32)
        emphasised = signal[1:] - PRE_EMPHASIS * signal[:-1]
        windows = np.lib.stride_tricks.sliding_window_view(emphasised, WINDOW)[::HOP]
        spectrum = scipy.fft.rfft(windows, FFT_SIZE)
        return (spectrum.real**2 + spectrum.imag**2) / FFT_SIZE


def mfcc(power: np.ndarray) -> np.ndarray:
    """(rows, 13) coefficients of power spectra; the first is the log energy."""
    coefficients = np.log(np.maximum(power @ _MEL_FILTERS, ZERO_POWER)) @ _LIFTED_DCT
    coefficients[:, 0] = np.log(np.maximum(power.sum(axis=1), ZERO_POWER))
    return coefficients
