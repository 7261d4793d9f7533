"""Silero VAD: the stretches of a sound track in which somebody speaks, as a stream of short frames."""

from collections import deque
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from facetracks.networks.recogniser import SILERO
from facetracks.networks.runtime import Network, read_onnx
from facetracks.sound.mfcc import SAMPLE_RATE

FRAME_SAMPLES = 512
FRAME_SECONDS = FRAME_SAMPLES / SAMPLE_RATE
SPEECH_PROBABILITY = 0.3  # Lower keeps more whispers and shouts, and more music, over which Whisper invents words.
_CONTEXT_SAMPLES = 64
_SHORTEST_SPEECH_FRAMES = 5  # Anything briefer is a grunt or a knock, onto which Whisper would time the next word.
_MARGIN_FRAMES = 8  # Kept on either side of speech, for soft consonants and so that a pause is still heard as one.


class Frame(NamedTuple):
    time: float
    samples: np.ndarray  # From -1 to 1.
    speech: float  # Its probability.


class Silero:
    def __init__(self, models: Path) -> None:
        self._network = Network(partial(read_onnx, models / SILERO.name))  # In bf16 its state drifts.

    def frames(self, runs: Iterable[tuple[float, Iterable[np.ndarray]]]) -> Iterator[Frame]:
        """Every frame of `decode_runs`'s runs. The samples that are left over from one run open the next."""
        state, pending = np.zeros((2, 1, 128), np.float32), np.zeros(_CONTEXT_SAMPLES, np.float32)
        for run_start, blocks in runs:
            time = run_start - (len(pending) - _CONTEXT_SAMPLES) / SAMPLE_RATE
            for block in blocks:
                pending = np.concatenate([pending, block / np.float32(32768)])
                while len(pending) >= _CONTEXT_SAMPLES + FRAME_SAMPLES:
                    samples, pending = pending[: _CONTEXT_SAMPLES + FRAME_SAMPLES], pending[FRAME_SAMPLES:]
                    probability, state = self._network(samples[None], state)
                    yield Frame(time, samples[_CONTEXT_SAMPLES:].copy(), probability.item())
                    time += FRAME_SECONDS


def near_speech(frames: Iterable[Frame]) -> Iterator[Frame]:
    """The frames of speech, and a margin around them."""
    before: deque[Frame] = deque(maxlen=_MARGIN_FRAMES + _SHORTEST_SPEECH_FRAMES - 1)
    margin_left = speech_frames = 0
    for frame in frames:
        speech_frames = speech_frames + 1 if frame.speech >= SPEECH_PROBABILITY else 0
        if speech_frames >= _SHORTEST_SPEECH_FRAMES:
            yield from (*before, frame)
            before.clear()
            margin_left = _MARGIN_FRAMES
        elif margin_left:
            yield frame
            margin_left -= 1
        else:
            before.append(frame)
