"""Turn a video's sound into rows of features on the player's clock."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import av
import numpy as np

from facetracks.core.errors import InputError
from facetracks.files.containers import open_container
from facetracks.sound.decoding import decode_runs
from facetracks.sound.mfcc import HOP, ROWS_PER_SECOND, SAMPLE_RATE, WINDOW, Spectrogram, mfcc
from facetracks.sound.streams import best_track
from facetracks.sound.voice import voice_probability

LEAST_VOICED_SHARE = 0.01  # A track with less voice than this is taken to have none.
STRAY_ROWS = 25  # A shorter run past the end of the rest is a damaged timestamp, perhaps hours away.


@dataclass(frozen=True, eq=False)
class Sound:
    """Row i describes the 25 ms that begin at `start + i / 100` seconds. Gaps in the sound are rows of silence."""

    mfcc: np.ndarray  # (rows, 13) float16: what LR-ASD listens to.
    voice: np.ndarray  # (rows,) float16: under 0.5 where nobody is speaking.
    start: float = 0.0

    @property
    def end(self) -> float:
        return self.start + len(self.voice) / ROWS_PER_SECOND

    @cached_property
    def has_voices(self) -> bool:
        """False for a track of silence or steady noise."""
        return bool((self.voice >= 0.5).sum() > LEAST_VOICED_SHARE * len(self.voice))


def hear(video: Path, stream: int | None = None, start: float = 0, end: float | None = None) -> Sound | None:
    """Listen to `stream` (the container's index; None for the default track). None if there is no sound to hear.

    The rows begin at `start` and stop at `end`, or sooner if the sound does.
    """
    with open_container(video) as container:
        tracks = [track for track in container.streams.audio if stream in (None, track.index)]
        if stream is not None and not tracks:
            raise InputError(video, f"stream {stream} is not a sound track")
        track = best_track([track for track in tracks if track.codec_context], None)
        if not isinstance(track, av.AudioStream):
            return None
        runs = [
            _describe_run(time - start, blocks)
            for time, blocks in decode_runs(container, track, start, math.inf if end is None else end)
        ]
    runs.sort(key=lambda run: len(run[1]))
    lasting = [run for run in runs if len(run[1]) >= STRAY_ROWS] or runs
    count = max((first + len(rows) for first, rows in lasting), default=0)
    if end is not None:
        count = min(count, math.ceil((end - start) * ROWS_PER_SECOND))
    if count <= 0:
        return None
    silence = mfcc(Spectrogram().update(np.zeros(WINDOW))).astype(np.float16)
    table = np.repeat(silence, count, axis=0)
    for first, rows in runs:  # Shortest first, so that where runs overlap the longer one is kept.
        inside = rows[max(0, -first) : max(0, count - first)]
        table[max(0, first) :][: len(inside)] = inside
    return Sound(table, voice_probability(table).astype(np.float16), float(start))


def _describe_run(time: float, blocks: Iterator[np.ndarray]) -> tuple[int, np.ndarray]:
    """The number of a run's first row, and its rows. Zeros pad both ends out to whole rows."""
    first_row, lead = divmod(round(time * SAMPLE_RATE), HOP)
    spectrogram = Spectrogram()
    spectrogram.update(np.zeros(lead))
    rows = [mfcc(spectrogram.update(block)).astype(np.float16) for block in blocks]
    rows.append(mfcc(spectrogram.update(np.zeros(WINDOW - 1))).astype(np.float16))
    return first_row, np.concatenate(rows)
