"""Decode a video once, as a stream, on the frames' own timestamps."""

import re
from collections.abc import Iterator
from pathlib import Path
from types import TracebackType
from typing import Self

import av

from facetracks.errors import InputError
from facetracks.nouns import clock
from facetracks.sound.streams import open_container

MAX_FRAME_PIXELS = 8192 * 4320
MAX_HOURS = 12
_CUT_OFF_SECONDS = 2.0  # A file that ends this much before its stated length is cut off.
_MAX_JUMP_SECONDS = 10.0  # In a broadcast stream a larger step is a new clock, not a pause.


class Video:
    """An open video file. `size` and `rotation` are known once `frames` has given its first frame."""

    def __init__(self, path: Path, *, threads: int = 1, exact: bool = True) -> None:
        """With `exact` off, frames that no other frame builds on are not deblocked, which saves an eighth."""
        self.path = path
        if not path.is_file() or not path.stat().st_size:
            raise InputError(path, "the file is empty" if path.is_file() else "no such file")
        self._container = open_container(path)
        try:
            self._stream = self._main_stream()
            self._origin = (self._container.start_time or 0) / av.time_base
            self.duration = self._stated_duration()
        except InputError:
            self._container.close()
            raise
        self.fps = float(self._stream.guessed_rate or self._stream.average_rate or 25)
        self.size = (0, 0)
        self.rotation = 0
        self.damage: str | None = None
        self._stream.thread_type = "AUTO"
        self._stream.codec_context.thread_count = threads
        if not exact:
            self._stream.codec_context.options = {"skip_loop_filter": "noref"}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        self._container.close()

    def _main_stream(self) -> av.VideoStream:
        films = [s for s in self._container.streams.video if not s.disposition & av.stream.Disposition.attached_pic]
        films = [stream for stream in films if stream.codec_context is not None]
        if not films:
            raise InputError(self.path, "holds no video stream that can be decoded")
        stream = max(films, key=lambda stream: stream.width * stream.height)
        if stream.width * stream.height > MAX_FRAME_PIXELS:
            raise InputError(self.path, f"its {stream.width}x{stream.height} picture is over the limit of 8192x4320")
        return stream

    def _stated_duration(self) -> float:
        stream = self._stream
        if stream.duration and stream.time_base:
            seconds = float((stream.duration + (stream.start_time or 0)) * stream.time_base) - self._origin
        elif tag := re.fullmatch(r"(\d+):(\d+):(\d+\.?\d*)", stream.metadata.get("DURATION", "")):
            # Matroska states each stream's end here; the container's covers sound and subtitles that run on.
            seconds = float(tag[1]) * 3600 + float(tag[2]) * 60 + float(tag[3]) - self._origin
        else:
            seconds = (self._container.duration or 0) / av.time_base - self._origin
        if seconds > MAX_HOURS * 3600 and not self._clock_may_jump:
            raise InputError(self.path, f"lasts {clock(seconds)}, over the limit of {MAX_HOURS} hours")
        return max(seconds, 0.0)

    @property
    def _clock_may_jump(self) -> bool:
        return av.format.Flags.ts_discont in av.format.Flags(self._container.format.flags)

    def frames(self, start: float = 0.0, end: float | None = None) -> Iterator[tuple[float, av.VideoFrame]]:
        """Each frame from `start` until `end`, with its time. Trouble on the way is left in `damage`."""
        if start > 0:
            self._seek(start)
        tick = float(self._stream.time_base or 0)
        previous: float | None = None
        shift = -self._origin
        for frame in self._decode():
            if frame is None or frame.is_corrupt:
                # A recording that starts between key frames is not damaged.
                if previous is not None and previous > start and not self.damage:
                    self.damage = f"damaged at {clock(previous)}; faces may be missing from there on"
                if frame is None:
                    continue
            expected = 0.0 if previous is None else previous + 1 / self.fps
            stamp = frame.best_effort_timestamp
            time = expected if stamp is None else stamp * tick + shift
            if previous is not None and self._clock_may_jump and not -0.5 < time - previous < _MAX_JUMP_SECONDS:
                shift += expected - time
                time = expected
            if previous is not None and time <= previous:
                continue
            if not self.size[0]:
                self._measure(frame)
            if end is not None and time >= end:
                return
            previous = time
            if time >= start - 1e-6:
                yield time, frame
        self._check_ending(previous, start)

    def _seek(self, time: float) -> None:
        # Streams without an index land anywhere, and show nothing until their next key frame.
        time = max(time - 15, 0) if self._clock_may_jump else time
        try:
            if time:
                self._container.seek(int((time + self._origin) / (self._stream.time_base or 1)), stream=self._stream)
        except av.FFmpegError as error:
            raise InputError(self.path, f"cannot go to {clock(time)} ({error.strerror})") from error

    def _decode(self) -> Iterator[av.VideoFrame | None]:
        """Frames, and None wherever a packet could not be read."""
        try:
            for packet in self._container.demux(self._stream):
                try:
                    yield from packet.decode()
                except av.FFmpegError:
                    yield None
        except av.FFmpegError:
            yield None

    def _measure(self, frame: av.VideoFrame) -> None:
        aspect = float(self._stream.sample_aspect_ratio or self._stream.codec_context.sample_aspect_ratio or 1)
        self.rotation = round(frame.rotation / 90) % 4 * 90
        width, height = round(frame.width * aspect), frame.height
        self.size = (height, width) if self.rotation % 180 else (width, height)

    def _check_ending(self, last: float | None, start: float) -> None:
        if start and (last is None or last < start):
            raise InputError(self.path, f"ends before {clock(start)}, where it was to start")
        if last is None:
            raise InputError(self.path, "not one frame of it can be decoded")
        if last < self.duration - _CUT_OFF_SECONDS and not self._clock_may_jump:
            self.damage = self.damage or f"cut off at {clock(last)} of {clock(self.duration)}; read up to there"
