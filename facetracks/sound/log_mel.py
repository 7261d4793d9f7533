"""The log-mel spectrogram that Whisper was trained on."""

import numpy as np
import scipy.fft

from facetracks.sound.mfcc import HOP, SAMPLE_RATE, WINDOW

WINDOW_SECONDS = 30
_BANDS = 80
_DECADES = 8  # Of power below the loudest; anything fainter is raised to that.


def _slaney_filters() -> np.ndarray:
    """Triangles of equal area, on a scale that is linear up to 1 kHz (15 mels) and logarithmic above."""
    log_step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(SAMPLE_RATE / 2 / 1000) / log_step, _BANDS + 2)
    edges = 1000 * np.where(mels < 15, mels / 15, np.exp(log_step * (mels - 15)))
    bins = scipy.fft.rfftfreq(WINDOW, 1 / SAMPLE_RATE)
    triangles = np.array([np.interp(bins, edges[band : band + 3], [0, 1, 0]) for band in range(_BANDS)])
    return (triangles * 2 / (edges[2:] - edges[:-2])[:, None]).astype(np.float32)


_FILTERS = _slaney_filters()
_HANN = np.hanning(WINDOW + 1)[:-1].astype(np.float32)


def log_mel(samples: np.ndarray) -> np.ndarray:
    """(80, 3000) values for up to 30 s of samples from -1 to 1, which are padded with silence."""
    padded = np.pad(np.pad(samples, (0, WINDOW_SECONDS * SAMPLE_RATE - len(samples))), WINDOW // 2, "reflect")
    windows = np.lib.stride_tricks.sliding_window_view(padded, WINDOW)[:-1:HOP]
    decades = np.log10(np.maximum(_FILTERS @ (np.abs(scipy.fft.rfft(windows * _HANN)) ** 2).T, 1e-10))
    return (np.maximum(decades, decades.max() - _DECADES) + 4) / 4
