"""The fitted numbers for voices. pipelines/fit_voices.py writes their values."""

from dataclasses import dataclass


@dataclass(frozen=True)
class VoiceWeights:
    impostor_quantile: float = 0.3  # Of all cosines between lines: the one that is usual between different people.
    reliability: float = 0.6  # The cosine between one second of speech and its speaker's mean.
    reliability_slope: float = 0.25  # Its rise with the log of the seconds heard.
    spread: float = 0.12  # Of a line's cosine to its prototype.
    blank_log_odds: float = -5.0  # That a vector says nothing of the speaker, as under music or when mistimed.
    share_power: float = 0.75  # A person's prior is their number of lines to this power.
    stranger_log_odds: float = -1.5  # That a line is spoken by nobody who recurs.
    unheard_voices: float = 4.0  # This many, over the number of seeds, are added to those odds.
    unlinked_seed: float = 0.5  # The most weight in a prototype of lines matched by voice alone, against the rest.
    context_gain: float = 0.0  # The log of the odds that a face on screen adds to its person's prior.
    still_mouth: float = 1.0  # A factor on the log-odds that a face does not speak a line.
    link_weight: float = 1.0  # Of a line's must-links in the loss.
    sharpness: float = 1.0  # Probabilities are raised to this power, to calibrate them.


VOICE_WEIGHTS = VoiceWeights()
