"""Recognise the speech of a sound track as a stream: Whisper hears only what Silero takes for a voice.

The voiced frames are laid end to end in windows of up to 30 s, and each word's time is mapped back to its frames'.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby, islice
from pathlib import Path

import av
import numpy as np
from scipy.ndimage import uniform_filter1d

from facetracks.core.spans import Span
from facetracks.core.words import Word
from facetracks.files.containers import open_container
from facetracks.sound.decoding import decode_runs
from facetracks.sound.log_mel import WINDOW_SECONDS
from facetracks.sound.silero import FRAME_SECONDS, SPEECH_PROBABILITY, Frame, Silero, near_speech
from facetracks.sound.whisper import Whisper

Transcriber = Callable[[list[np.ndarray]], list[list[Word]]]  # As `Whisper.words`.

BATCH_WINDOWS = 8  # More are decoded faster, in more memory and with a coarser progress bar.
_WINDOW_FRAMES = int(WINDOW_SECONDS / FRAME_SECONDS)
_SHORTEST_WINDOW_FRAMES = int(24 / FRAME_SECONDS)  # A short window takes as long to encode as a full one.
_PAUSE_FRAMES = 9
_UNHEARD_FRAMES = int(2 / FRAME_SECONDS)  # Whisper sometimes stops early. This much speech after it is heard once more.


def recognise_video(
    video: Path, stream: int, span: Span, models: Path, whisper: Whisper, report: Callable[[float], None]
) -> list[Word]:
    """The words that are said within `span`, on the player's clock. `stream` is the container's index."""
    with open_container(video) as container:
        track = container.streams[stream]
        assert isinstance(track, av.AudioStream)
        frames = Silero(models).frames(decode_runs(container, track, *span))
        return recognise(near_speech(one for one in frames if span[0] <= one.time < span[1]), whisper.words, report)


def recognise(frames: Iterable[Frame], transcribe: Transcriber, report: Callable[[float], None]) -> list[Word]:
    """The words in these frames, in order. `report` is given the time that has been reached."""
    words: list[Word] = []
    windows = _windows(iter(frames))
    unheard: list[list[Frame]] = []
    while batch := unheard + list(islice(windows, BATCH_WINDOWS - len(unheard))):
        samples = [np.concatenate([frame.samples for frame in window]) for window in batch]
        first_new, unheard = len(unheard), []
        for number, (window, heard) in enumerate(zip(batch, transcribe(samples), strict=True)):
            words += [_on_frames(word, window) for word in heard]
            rest = window[math.ceil(heard[-1].end / FRAME_SECONDS) :] if heard else []
            if number >= first_new and sum(map(_is_speech, rest)) > _UNHEARD_FRAMES:
                unheard.append(rest)
        if len(batch) > first_new:
            report(batch[-1][-1].time)
    return sorted(words, key=lambda word: word.start)


def _windows(frames: Iterator[Frame]) -> Iterator[list[Frame]]:
    waiting: list[Frame] = []
    while waiting := waiting + list(islice(frames, _WINDOW_FRAMES - len(waiting))):
        cut = _deepest_pause(waiting) if len(waiting) == _WINDOW_FRAMES else len(waiting)
        if any(map(_is_speech, waiting[:cut])):
            yield waiting[:cut]
        waiting = waiting[cut:]


def _is_speech(frame: Frame) -> bool:
    return frame.speech >= SPEECH_PROBABILITY


def _deepest_pause(frames: list[Frame]) -> int:
    """Of pauses that are about as deep, the last."""
    speech = uniform_filter1d(np.array([frame.speech for frame in frames]), _PAUSE_FRAMES).round(1)
    return len(frames) - int(speech[_SHORTEST_WINDOW_FRAMES:][::-1].argmin())


def _on_frames(word: Word, window: list[Frame]) -> Word:
    """Whisper counts a pause as part of a word beside it, so a word keeps only its longest run of speech."""
    first = min(round(word.start / FRAME_SECONDS), len(window) - 1)
    own = window[first : max(round(word.end / FRAME_SECONDS), first + 1)]
    runs = [list(run) for is_speech, run in groupby(own, _is_speech) if is_speech]
    run = max(runs, key=len, default=own[-1:])
    return Word(round(run[0].time, 3), round(run[0].time + len(run) * FRAME_SECONDS, 3), word.text)
