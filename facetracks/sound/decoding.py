"""Decode a sound track as a stream of 16 kHz mono samples, in runs without a gap."""

import gc
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby

import av
import numpy as np
from av.container import InputContainer
from av.stream import Stream

from facetracks.files.containers import clock_may_jump, read_only
from facetracks.files.programmes import clock_origin, of_main_programme
from facetracks.files.recordings import follow
from facetracks.sound.mfcc import SAMPLE_RATE
from facetracks.sound.streams import best_track

JITTER_SECONDS = 0.02  # Timestamps may stray this far from the count of samples. Higher: fewer joins, worse lip sync.
BLOCK_SECONDS = 2  # Resampled in one call. Higher: less overhead, more memory.
SEEK_LEAD_SECONDS = 2.0  # Seeks are rough in MPEG streams, and a decoder needs a few packets to settle.
_COLLECT_SECONDS = 60
LONGEST_SECONDS = 24 * 3600.0  # A timestamp past this is damage.


def decode_runs(
    container: InputContainer, track: av.AudioStream, start: float, end: float
) -> Iterator[tuple[float, Iterator[np.ndarray]]]:
    """Each run's time on the player's clock and its blocks of int16 samples, covering at least `start` to `end`."""
    timed = _with_run_start(timed_frames(container, track, start), end)
    collected_at = start
    for (time, _), run in groupby(timed, key=lambda item: item[0]):
        if time - collected_at > _COLLECT_SECONDS:
            # Each run's resampler holds megabytes in a reference cycle, which would otherwise pile up.
            gc.collect()
            collected_at = time
        yield time, _resampled(frame for _, frame in run)


def timed_frames(
    container: InputContainer, track: av.AudioStream, start: float
) -> Iterator[tuple[float, av.AudioFrame]]:
    """Frames from a little before `start`, on the player's clock, which runs on where the file's restarts."""
    shift = -clock_origin(container)
    read_only(container, track)
    if start > SEEK_LEAD_SECONDS:
        with suppress(av.FFmpegError):  # A file that cannot seek is read from its beginning.
            container.seek(round((start - SEEK_LEAD_SECONDS - shift) * av.time_base))
    expected = 0.0
    for frame in _frames(container, track):
        if not frame.samples or not frame.sample_rate:
            continue
        time = expected if frame.time is None else frame.time + shift
        if abs(time) > LONGEST_SECONDS:
            time = expected
        expected = time + frame.samples / frame.sample_rate
        yield time, frame


def _frames(container: InputContainer, track: av.AudioStream) -> Iterator[av.AudioFrame]:
    def successor(tracks: list[av.AudioStream]) -> Stream | None:
        return best_track(of_main_programme(tracks), language)

    language = track.language
    # A file that is cut off ends there; PyAV raises IndexError if a stream first appears in mid-file.
    with suppress(av.FFmpegError, IndexError):
        for packet in follow(container, track, successor) if clock_may_jump(container) else container.demux(track):
            try:
                yield from packet.decode()
            except av.FFmpegError:
                continue  # A damaged packet is skipped, and becomes a gap of silence.


def _with_run_start(
    frames: Iterator[tuple[float, av.AudioFrame]], end: float
) -> Iterator[tuple[tuple[float, tuple], av.AudioFrame]]:
    """Tag frames with their run: a new one starts where timestamps jump or the format changes."""
    run: tuple[float, tuple] = (0.0, ())
    expected = 0.0
    for time, frame in frames:
        setup = (frame.sample_rate, frame.format.name, frame.layout.name)
        if setup != run[1] or abs(time - expected) > JITTER_SECONDS:
            run, expected = (time, setup), time
        elif time > end + SEEK_LEAD_SECONDS:  # Only within a run: one stray timestamp must not end the sound.
            return
        expected += frame.samples / frame.sample_rate
        yield run, frame


def _resampled(frames: Iterator[av.AudioFrame]) -> Iterator[np.ndarray]:
    queue = av.AudioFifo()
    resampler = av.AudioResampler(format="s16", layout="mono", rate=SAMPLE_RATE, threads=1)

    def convert(block: av.AudioFrame | None) -> Iterator[np.ndarray]:
        return (mono.to_ndarray()[0] for mono in resampler.resample(block))

    with suppress(av.FFmpegError):  # Damage can claim a layout that has no downmix; that run is left silent.
        for frame in frames:
            frame.pts = None  # The queue refuses timestamps that do not count from zero.
            queue.write(frame)
            if queue.samples >= BLOCK_SECONDS * frame.sample_rate:
                yield from convert(queue.read())
        if queue.samples:
            yield from convert(queue.read())
        yield from convert(None)
