"""A hum that follows each line's syllables, in place of speech."""

import numpy as np

from facetracks.demo.story import SYLLABLE_SECONDS, StoryLine

SAMPLE_RATE = 16_000
_VOWEL_FORMANTS_HERTZ = np.array([(730, 1090), (530, 1840), (390, 1990), (570, 840), (440, 1020)])
_FORMANT_WIDTH_HERTZ = 140


def speak(lines: list[StoryLine], seconds: float, rng: np.random.Generator) -> np.ndarray:
    samples = rng.normal(0, 0.001, round(seconds * SAMPLE_RATE))
    for line in lines:
        span = np.arange(int(line.start * SAMPLE_RATE), int(line.end * SAMPLE_RATE))
        times = span / SAMPLE_RATE
        tune = np.interp(times, np.linspace(line.start, line.end, 4), rng.uniform(0.88, 1.15, 4))
        phase = (2 * np.pi * np.cumsum(line.speaker.pitch_hertz * tune) / SAMPLE_RATE).astype(np.float32)
        harmonics = np.arange(1, 2400 // line.speaker.pitch_hertz, dtype=np.float32)
        vowels = rng.choice(_VOWEL_FORMANTS_HERTZ, len(line.syllables))
        distance = (harmonics * line.speaker.pitch_hertz - vowels[:, :, None]) / _FORMANT_WIDTH_HERTZ
        strengths = (1 / (1 + distance**2)).sum(axis=1) / harmonics**0.7
        syllable = ((times - line.start) / SYLLABLE_SECONDS).astype(int)
        wave = np.vecdot(np.sin(phase[:, None] * harmonics), strengths.take(syllable, axis=0, mode="clip"))
        samples[span] += 0.3 * line.opening(times) * wave / np.abs(wave).max()
    return samples.astype(np.float32)
