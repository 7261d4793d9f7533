"""Describe the voice of each spoken line of a video, in one pass over its sound."""

from collections.abc import Callable, Iterator
from pathlib import Path

import av
import numpy as np

from facetracks.files.containers import open_container
from facetracks.sound.campplus import CamPlusPlus, filter_bank
from facetracks.sound.decoding import decode_runs
from facetracks.sound.mfcc import HOP, ROWS_PER_SECOND, SAMPLE_RATE, WINDOW

VOICE_LENGTH = 192
# A line is cut to the longest of these that it fills, around its middle, and a shorter one is repeated. The runtime
# prepares anew for each length, so there are few. A longer last one tells voices apart better, more slowly.
_ROWS = np.array([50, 75, 100, 130, 160, 200])
_SHORTEST_SECONDS = 0.15


def describe_lines(
    video: Path, stream: int, spans: np.ndarray, network: CamPlusPlus, report: Callable[[float], None] = lambda _: None
) -> tuple[np.ndarray, np.ndarray]:
    """For each start and end: its voice as a unit vector, and the seconds heard. Both are zero for silence."""
    seconds = spans[:, 1] - spans[:, 0]
    rows = _ROWS[(np.searchsorted(_ROWS, seconds * ROWS_PER_SECOND, "right") - 1).clip(min=0)]
    wanted = (rows - 1) * HOP + WINDOW
    lengths = np.minimum(wanted, seconds * SAMPLE_RATE).astype(int) * (seconds >= _SHORTEST_SECONDS)
    firsts = np.round(spans.mean(axis=1) * SAMPLE_RATE - lengths / 2).astype(int)
    vectors, heard = np.zeros((len(spans), VOICE_LENGTH), np.float32), np.zeros(len(spans), np.float32)
    for line, samples in _excerpts(video, stream, firsts, firsts + lengths):
        if len(samples := np.trim_zeros(samples)) >= _SHORTEST_SECONDS * SAMPLE_RATE:
            vector = network(filter_bank(np.resize(samples / 32768, wanted[line])))
            vectors[line], heard[line] = vector / np.linalg.norm(vector), len(samples) / SAMPLE_RATE
        report(spans[line, 1])
    return vectors, heard


def _excerpts(video: Path, stream: int, firsts: np.ndarray, stops: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
    """Each range of samples that the sound reaches, with its number, as soon as it is whole. Gaps are zeros."""
    begun: dict[int, np.ndarray] = {}
    waiting = stops > firsts
    if not waiting.any():
        return
    with open_container(video) as container:
        track = container.streams[stream]
        assert isinstance(track, av.AudioStream)
        for time, blocks in decode_runs(container, track, firsts.min() / SAMPLE_RATE, stops.max() / SAMPLE_RATE):
            at = round(time * SAMPLE_RATE)
            for block in blocks:
                for line in np.flatnonzero(waiting & (firsts < at + len(block)) & (stops > at)).tolist():
                    samples = begun.setdefault(line, np.zeros(stops[line] - firsts[line], np.int16))
                    part = block[max(firsts[line] - at, 0) : stops[line] - at]
                    samples[max(at - firsts[line], 0) :][: len(part)] = part
                    if stops[line] <= at + len(block):
                        waiting[line] = False
                        yield line, begun.pop(line)
                at += len(block)
    yield from begun.items()
