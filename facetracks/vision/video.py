"""Decode a video once, as a stream, on the frames' own timestamps."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Self

import av

from facetracks.core.errors import InputError
from facetracks.core.nouns import clock
from facetracks.files.containers import clock_may_jump, is_jump, open_container
from facetracks.files.programmes import (
    clock_origin,
    largest,
    main_picture,
    pixel_aspect,
    prevailing_size,
    stated_seconds,
)
from facetracks.files.recordings import follow, is_recording

MAX_FRAME_PIXELS = 8192 * 4320
MAX_HOURS = 12
_CUT_OFF_SECONDS = 2.0  # A file that ends this much before its stated length is cut off.
_UNREAD_SECONDS = 4.0  # A recording may go on for this long after its picture, at its mean rate of bytes.
_SEEK_LEAD_SECONDS = 15  # Seeking without an index is inexact, and gives no picture until the next key frame.
_MAX_B_FRAMES = 16  # With an index, FFmpeg may still pick a key frame that is shown this much later than was asked.
_SKIPPING_CODECS = ("h264", "hevc")  # Older ones are quick to decode, and newer ones have no such frames.
# Matroska's reader skips damage silently. It shows as bytes that no packet holds, with time missing at that place.
_LOST_BYTES, _LOST_SECONDS = 256, 0.3


class Video:
    """An open video file. `size` and `rotation` are known once `frames` has given its first frame."""

    def __init__(self, path: Path, *, threads: int = 1, exact: bool = True) -> None:
        """With `exact` off, non-reference frames are not deblocked, which saves an eighth of the time."""
        self.path = path
        self._container = open_container(path)
        self._origin = clock_origin(self._container)
        self._is_avi = self._container.format.name == "avi"
        self._clock_may_jump = clock_may_jump(self._container)
        try:
            self._stream = self._main_stream()
            self.duration = stated_seconds(self._container, self._stream)
            if self.duration > MAX_HOURS * 3600 and not self._clock_may_jump:
                raise InputError(path, f"lasts {clock(self.duration)}, over the limit of {MAX_HOURS} hours")
        except InputError:
            self._container.close()
            raise
        self.fps = float(self._stream.guessed_rate or self._stream.average_rate or 25)
        self._tick = float(self._stream.time_base or 0)
        self.size = (0, 0)
        self.rotation = 0
        self.damage: str | None = None
        self._read_until: dict[int, float] = {}  # By stream: the end of its latest packet.
        self._last_byte = 0  # Of the latest packet that gave a picture.
        self._threads, self._exact = threads, exact
        self._set_up(self._stream)

    def _set_up(self, stream: av.VideoStream) -> None:
        stream.codec_context.thread_type = "AUTO"
        stream.codec_context.thread_count = self._threads
        stream.codec_context.options = {
            "max_pixels": str(2 * MAX_FRAME_PIXELS),  # The size can change in mid-stream.
            "skip_loop_filter": "default" if self._exact else "noref",
        }

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._container.close()

    def _main_stream(self) -> av.VideoStream:
        if not (stream := main_picture(self._container)):
            raise InputError(self.path, "holds no video stream that can be decoded")
        width, height = stream.codec_context.width, stream.codec_context.height
        if width * height > MAX_FRAME_PIXELS:
            raise InputError(self.path, f"its {width}x{height} picture is over the limit of 8192x4320")
        return stream

    def frames(
        self, start: float = 0.0, end: float | None = None, may_skip: Callable[[float], bool] | None = None
    ) -> Iterator[tuple[float, av.VideoFrame]]:
        """Each frame from `start` until `end`, with its time. Any damage found is described in `damage`.

        `may_skip` is asked of each packet's time, in files that have an exact time for each and can be searched. If it
        agrees, and no other frame refers to that one, it is not decoded.
        """
        if self._is_avi or self._clock_may_jump or self._stream.codec_context.name not in _SKIPPING_CODECS:
            may_skip = None
        if start > 0:
            self._seek(start)
        last: float | None = None
        damaged_at: float | None = None
        # A recording, or a seek, can start between key frames. That is not damage.
        is_settled = not (start or self._clock_may_jump)
        for time, frame in self._timed(self._decode(start, may_skip)):
            if frame is not None and not self.size[0]:
                self._measure(frame)
            if end is not None and time >= end:
                return
            if frame is not None and not frame.is_corrupt:
                is_settled = True
            elif is_settled and time >= start and damaged_at is None:
                damaged_at = time
                self.damage = f"damaged at {clock(time)}; faces may be missing from there on"
            if frame is not None:
                last = time
                if time >= start - 1e-6:
                    yield time, frame
        self._check_ending(last, start, damaged_at)

    def _timed(self, frames: Iterator[av.VideoFrame | None]) -> Iterator[tuple[float, av.VideoFrame | None]]:
        """Times that only rise. A frame whose timestamp cannot be true becomes None, as an unreadable one is."""
        tick, shift = self._tick, -self._origin
        if self._is_avi:
            # AVI has only the times of decoding, and the decoder delays its output by this many frames.
            shift -= self._stream.codec_context.reorder_depth / self.fps
        previous: float | None = None
        for frame in frames:
            expected = 0.0 if previous is None else previous + 1 / self.fps
            if frame is None:
                yield expected, None
                continue
            stamp = frame.dts if self._is_avi else frame.best_effort_timestamp
            time = expected if stamp is None else stamp * tick + shift
            if previous is not None and is_jump(time - previous):
                if self._clock_may_jump:
                    time = expected  # Restarts of the clock are mended already.
                elif time < previous or time > (self.duration or MAX_HOURS * 3600) + _CUT_OFF_SECONDS:
                    yield expected, None
                    continue
            if previous is None or time > previous:
                previous = time
                yield time, frame

    def _seek(self, time: float) -> None:
        time = max(time - (_SEEK_LEAD_SECONDS if self._clock_may_jump else _MAX_B_FRAMES / self.fps), 0)
        try:
            if time:
                self._container.seek(int((time + self._origin) / (self._stream.time_base or 1)), stream=self._stream)
        except av.FFmpegError as error:
            raise InputError(self.path, f"cannot go to {clock(time)} ({error.strerror})") from error

    def _decode(self, start: float, may_skip: Callable[[float], bool] | None) -> Iterator[av.VideoFrame | None]:
        """Frames, and None wherever something could not be read."""
        for packet in self._followed_packets(start) if self._clock_may_jump else self._packets():
            if packet is None:
                yield None
                continue
            if may_skip and packet.pts is not None:
                skips = may_skip(packet.pts * self._tick - self._origin)
                self._stream.codec_context.skip_frame = "NONREF" if skips else "DEFAULT"
            try:
                frames = packet.decode()
            except av.FFmpegError:
                yield None
                continue
            if frames:
                self._last_byte = packet.pos or self._last_byte
                yield from frames

    def _followed_packets(self, start: float) -> Iterator[av.Packet]:
        """A seek ends with the stream that it was made in, so its successors are passed over until near `start`."""
        wanted = (start - _SEEK_LEAD_SECONDS + self._origin) / float(self._stream.time_base or 1)
        stream = self._stream
        for packet in follow(self._container, self._stream, largest):
            if packet.stream is not stream and isinstance(packet.stream, av.VideoStream):
                self._set_up(stream := packet.stream)
            if packet.pts is None or packet.pts >= wanted:
                yield packet

    def _packets(self) -> Iterator[av.Packet | None]:
        """The picture's packets. Those of other streams only tell how far the file goes, and where it has holes."""
        skips_silently = "matroska" in self._container.format.name
        next_byte: int | None = None
        lost_bytes = False
        ticks = {stream.index: float(stream.time_base or 0) for stream in self._container.streams}
        try:
            for packet in self._container.demux():
                index, stamp = packet.stream_index, packet.dts if packet.pts is None else packet.pts
                if skips_silently and packet.pos:
                    lost_bytes |= next_byte is not None and packet.pos - next_byte > _LOST_BYTES
                    next_byte = max(packet.pos, next_byte or 0) + packet.size  # Laced packets share one position.
                if stamp is not None and (tick := ticks.get(index)):
                    time, until = stamp * tick - self._origin, self._read_until.get(index)
                    if index == self._stream.index:
                        if lost_bytes and until is not None and time - until > _LOST_SECONDS:
                            yield None
                        lost_bytes = False
                    self._read_until[index] = max(until or 0.0, time + (packet.duration or 0) * tick)
                if index == self._stream.index:
                    yield packet
        except av.FFmpegError:
            yield None
        except IndexError:
            pass  # PyAV raises this at the end of a file in which a new stream appeared.

    def _measure(self, frame: av.VideoFrame) -> None:
        self.rotation = round(frame.rotation / 90) % 4 * 90
        prevailing = is_recording(self._container) and prevailing_size(self._container, self._stream)
        width, height = prevailing or (round(frame.width * pixel_aspect(self._stream)), frame.height)
        self.size = (height, width) if self.rotation % 180 else (width, height)

    def _check_ending(self, last: float | None, start: float, damaged_at: float | None) -> None:
        if start and (last is None or last < start):
            raise InputError(self.path, f"ends before {clock(start)}, where it was to start")
        if last is None:
            raise InputError(self.path, "not one frame of it can be decoded")
        if self._clock_may_jump or not self.duration:
            self.duration = last + 1 / self.fps  # These files do not state their length; it was an estimate.
            unread = 1 - self._last_byte / self.path.stat().st_size
            if is_recording(self._container) and unread * self.duration > (1 - unread) * _UNREAD_SECONDS:
                ending = f"no picture can be read after {clock(last)}, in the last {unread:.0%} of the file"
                self.damage = f"{self.damage}; {ending}" if self.damage else ending
        elif self._is_cut_off():
            cut_off = f"cut off at {clock(last)} of {clock(self.duration)}; read up to there"
            also_damaged = damaged_at is not None and damaged_at < last - _CUT_OFF_SECONDS
            self.damage = f"damaged at {clock(damaged_at or 0)}, and {cut_off}" if also_damaged else cut_off

    def _is_cut_off(self) -> bool:
        if self._is_avi:
            # Frames that repeat the one before have no packets, so a still ending would look like a missing one.
            return self._stream.frames > (self._stream.duration or 0)
        # Any stream will do: a stated length can be that of sound or subtitles that run on after the picture.
        return max(self._read_until.values(), default=0.0) < self.duration - _CUT_OFF_SECONDS
