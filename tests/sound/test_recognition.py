"""The parts around Whisper. The real one runs in tests/execution/test_recognised_speech.py."""

from itertools import pairwise

import av
import numpy as np
import pytest

from facetracks.core.words import Word
from facetracks.sound.decoding import decode_runs
from facetracks.sound.log_mel import log_mel
from facetracks.sound.recognition import BATCH_WINDOWS, recognise
from facetracks.sound.silero import FRAME_SAMPLES, FRAME_SECONDS, Frame, Silero, near_speech


def talk(count, seed=0):
    """Frames in which word n is a run of samples of value n, and where each word starts."""
    rng, values = np.random.default_rng(seed), []
    starts = {}
    for number in range(1, count + 1):
        values += [0] * rng.choice([3, 12, 200], p=[0.7, 0.25, 0.05])
        starts[f" {number}"] = len(values) * FRAME_SECONDS
        values += [number] * rng.integers(5, 20)
    frames = [
        Frame(k * FRAME_SECONDS, np.full(FRAME_SAMPLES, value), float(value > 0)) for k, value in enumerate(values)
    ]
    return frames, starts


def transcribe(windows):
    """As Whisper does, this counts the pause before a word as part of it."""
    words = []
    for samples in windows:
        assert len(samples) <= 30 * 16_000
        values = samples[::FRAME_SAMPLES]
        ends = np.flatnonzero((values > 0) & (np.diff(values, append=0) != 0)) + 1
        words.append([Word(a * FRAME_SECONDS, b * FRAME_SECONDS, f" {values[b - 1]}") for a, b in pairwise([0, *ends])])
    return words


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("most_words", [None, 30])
def test_each_word_is_heard_once_and_at_its_time_even_if_whisper_stops_early(seed, most_words):
    frames, starts = talk(600, seed)
    reached = []

    def hear(windows):
        return [words[:most_words] if len(words) > 40 else words for words in transcribe(windows)]

    words = recognise(near_speech(frames), hear, reached.append)
    assert [word.text for word in words] == list(starts)
    assert [word.start for word in words] == pytest.approx(list(starts.values()), abs=1e-3)
    assert reached == sorted(reached) and reached[-1] == frames[-1].time


def test_no_more_sound_is_read_ahead_than_one_batch():
    frames, read, heard = talk(2000)[0], [], []

    def hear(windows):
        heard.append(sum(map(len, windows)) // FRAME_SAMPLES)
        assert len(windows) <= BATCH_WINDOWS and (len(read) - sum(heard)) * FRAME_SECONDS < 30
        return transcribe(windows)

    recognise((read.append(frame) or frame for frame in near_speech(frames)), hear, lambda time: None)
    assert len(heard) > 3


def test_a_recogniser_that_never_gets_on_is_not_asked_for_ever():
    stuck = lambda windows: [[Word(0, 0, " so")] for _ in windows]  # noqa: E731
    assert len(recognise(near_speech(talk(20)[0]), stuck, lambda time: None)) == 2


def test_the_spectrogram_is_whispers():
    """The figures are those of onnx-asr's preprocessor for the same sweep."""
    time = np.arange(16_000) / 16_000
    values = log_mel((0.5 * np.sin(2 * np.pi * (200 * time + 3500 * time**2))).astype(np.float32))
    assert values.shape == (80, 3000) and values.min() == pytest.approx(-0.5825, abs=1e-4)
    assert values[:, [5, 30, 60, 95]].argmax(axis=0).tolist() == [14, 48, 64, 76]
    assert values[:, [5, 30, 60, 95]].max(axis=0) == pytest.approx([1.4175, 1.331, 1.2769, 1.2752], abs=1e-4)


def test_silero_passes_speech_at_its_time_and_neither_noise_nor_a_chord(data):
    with av.open(data / "clips/grid/bbaf2n.mpg") as container:
        said = [block for _, run in decode_runs(container, container.streams.audio[0], 0, 9) for block in run]
    noise = np.random.default_rng(0).normal(0, 2000, 50_001).astype(np.int16)
    chord = (3000 * np.sin(2 * np.pi * np.outer([262, 330, 392], np.arange(48_000) / 16_000)).sum(0)).astype(np.int16)
    frames = Silero(data / "models").frames([(0, [noise, chord]), (100, said), (200, [noise])])
    times = [frame.time for frame in near_speech(frames)]
    assert times[0] > 100 and times[0] + 1 < times[-1] < 103
