"""A sound track as unbroken stereo on the player's clock, to set beside frames that keep their own times."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, pairwise
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer

from facetracks.containers import open_container
from facetracks.sound.decoding import JITTER_SECONDS, SEEK_LEAD_SECONDS

RATE = 48_000
_SILENCE = np.zeros((2, RATE // 10), np.float32)
_CLOCK_STEP_SECONDS = (-0.5, 10.0)  # As for frames: in a broadcast stream, a step outside this is a new clock.


class Soundtrack:
    """Gives the samples from `start` on, in order. Gaps, and whatever lies past the end, are silence."""

    def __init__(self, video: Path, stream: int, start: float) -> None:
        self._container = open_container(video)
        self._blocks = _unbroken(_timed_blocks(self._container, stream, start), start)
        self._left = _SILENCE[:, :0]

    def read(self, count: int) -> Iterator[np.ndarray]:
        """The next `count` samples, in blocks of shape (2, n)."""
        while count > 0:
            block = self._left if self._left.size else next(self._blocks, _SILENCE)
            block, self._left = block[:, :count], block[:, count:]
            count -= block.shape[1]
            yield block

    def close(self) -> None:
        self._container.close()


def clock_may_jump(container: InputContainer) -> bool:
    return av.format.Flags.ts_discont in av.format.Flags(container.format.flags)


def _packets_decoded(container: InputContainer, stream: int) -> Iterator[av.AudioFrame]:
    with suppress(av.FFmpegError, IndexError):  # Damage ends the sound, not the video.
        for packet in container.demux(container.streams[stream]):
            with suppress(av.FFmpegError):
                yield from (frame for frame in packet.decode() if isinstance(frame, av.AudioFrame) and frame.samples)


def _timed_blocks(container: InputContainer, stream: int, start: float) -> Iterator[tuple[float, np.ndarray]]:
    shift = -(container.start_time or 0) / av.time_base
    if start > SEEK_LEAD_SECONDS:
        with suppress(av.FFmpegError):  # A file that cannot seek is read from its beginning.
            container.seek(round((start - SEEK_LEAD_SECONDS - shift) * av.time_base))
    may_jump = clock_may_jump(container)
    setup, resampler, expected = None, av.AudioResampler(), None
    for frame in _packets_decoded(container, stream):
        time = (expected or 0.0) if frame.time is None else frame.time + shift
        if may_jump and expected and not _CLOCK_STEP_SECONDS[0] < time - expected < _CLOCK_STEP_SECONDS[1]:
            shift, time = shift + expected - time, expected
        expected = time + frame.samples / frame.sample_rate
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
            continue  # One damaged timestamp must not silence all up to the time that it claims.
        gap = round((time - start) * RATE) - given
        if given and abs(gap) <= JITTER_SECONDS * RATE:
            gap = 0
        for filled in range(0, gap, _SILENCE.shape[1]):
            yield _SILENCE[:, : gap - filled]
        block = block[:, max(0, -gap) :]
        given += max(0, gap) + block.shape[1]
        if block.size:
            yield block
