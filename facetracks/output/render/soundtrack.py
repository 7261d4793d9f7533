"""A sound track as unbroken stereo on the player's clock, to set beside frames that keep their own times."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, pairwise
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer

from facetracks.files.containers import open_container
from facetracks.sound.decoding import JITTER_SECONDS, timed_frames

RATE = 48_000
FADE_SAMPLES = RATE // 200  # At each side of a cut, which would click without. Higher: a dip that can be heard.
_SILENCE = np.zeros((2, RATE // 10), np.float32)


class Soundtrack:
    """Gives the samples from `start` on, faded in. Gaps, whatever lies past the end, and stream None are silence."""

    def __init__(self, video: Path, stream: int | None, start: float) -> None:
        self._container = open_container(video)
        self._blocks = _unbroken(_timed_blocks(self._container, stream, start), start)
        self._left, self._given = _SILENCE[:, :0], 0

    def read(self, count: int, *, fade_out: bool = False) -> Iterator[np.ndarray]:
        """The next `count` samples, in blocks of shape (2, n)."""
        end = self._given + count
        while self._given < end:
            block = self._left if self._left.size else next(self._blocks, _SILENCE)
            block, self._left = np.hsplit(block, [end - self._given])
            place = self._given + np.arange(block.shape[1], dtype=np.float64)
            self._given += block.shape[1]
            from_edge = np.minimum(place, end - 1 - place) if fade_out else place
            yield block * np.minimum(1, from_edge / FADE_SAMPLES).astype(np.float32)

    def close(self) -> None:
        self._container.close()


def _timed_blocks(container: InputContainer, stream: int | None, start: float) -> Iterator[tuple[float, np.ndarray]]:
    track = next((track for track in container.streams.audio if track.index == stream), None)
    setup, resampler = None, av.AudioResampler()
    for time, frame in timed_frames(container, track, start) if track else ():
        if setup != (setup := (frame.sample_rate, frame.format.name, frame.layout.name)):
            resampler = av.AudioResampler(format="fltp", layout="stereo", rate=RATE, threads=1)
        frame.pts = None
        with suppress(av.FFmpegError):  # Damage can claim a layout that has no downmix.
            for block in resampler.resample(frame):
                yield time, block.to_ndarray()
                time += block.samples / RATE


def _unbroken(blocks: Iterable[tuple[float, np.ndarray]], start: float) -> Iterator[np.ndarray]:
    given = 0
    for (time, block), (following, _) in pairwise(chain(blocks, [(np.inf, _SILENCE)])):
        if following < time - 1:
            continue  # Drop a block with a damaged timestamp, or silence would fill the gap up to it.
        gap = round((time - start) * RATE) - given
        if given and abs(gap) <= JITTER_SECONDS * RATE:
            gap = 0
        for filled in range(0, gap, _SILENCE.shape[1]):
            yield _SILENCE[:, : gap - filled]
        block = block[:, max(0, -gap) :]
        given += max(0, gap) + block.shape[1]
        if block.size:
            yield block
