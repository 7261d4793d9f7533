"""Write stretches of any video as an MP4 that browsers play: H.264 and AAC, upright, with square pixels."""

from collections.abc import Callable, Sequence
from contextlib import closing, nullcontext
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np
from av.container import OutputContainer
from av.video.reformatter import ColorRange

from facetracks.core.errors import InputError
from facetracks.core.nouns import clock
from facetracks.files.atomic import replacing
from facetracks.output.render.soundtrack import RATE, Soundtrack
from facetracks.vision.picture import MAX_PIXELS, Picture
from facetracks.vision.video import Video

Draw = Callable[[np.ndarray, float], None]  # Changes a BGR picture in place, given its time in the source.

_TICKS = 90_000  # In a second. Frames keep their own times, so a variable rate stays as it is.
_QUALITY = {"preset": "veryfast", "crf": "20"}
_FAST = {"preset": "ultrafast", "crf": "24"}  # Quicker to write, and larger.
_KEY_FRAME_SECONDS = 2  # Higher: smaller files, slower seeks.
_RGB, _BT709, _UNSTATED, _BT601 = 0, 1, 2, 6  # FFmpeg's numbers for colour matrices.


def encode(
    video: Path,
    target: Path,
    spans: Sequence[tuple[float, float | None]] = ((0.0, None),),
    *,
    sound_stream: int | None,
    max_height: int | None = None,
    fast: bool = False,
    draw: Draw | None = None,
    progress: Callable[[float], None] | None = None,
) -> str:
    """Write the (start, end) `spans` one after the other; the first start becomes time 0.

    `sound_stream` is the container's index, or None for no sound. `progress` gets the seconds written so far, and
    may raise to stop. `target` appears only once it is whole. Returns where the source is damaged, or "".
    """
    damage = ""
    with (
        replacing(target) as partial,
        av.open(str(partial.absolute()), "w", "mp4", options={"movflags": "+faststart"}) as container,
    ):
        movie = _Movie(container, max_height, _FAST if fast else _QUALITY, draw, progress)
        for start, end in spans:
            with (
                Video(video, threads=0) as source,
                nullcontext() if sound_stream is None else closing(Soundtrack(video, sound_stream, start)) as sound,
            ):
                movie.append(source, sound, start, end)
                damage = damage or source.damage or ""
        if not movie.seconds:
            raise InputError(video, f"has no frame in the time asked for, from {clock(spans[0][0] if spans else 0)}")
        movie.finish()
    return damage


@dataclass
class _Movie:
    _container: OutputContainer
    _max_height: int | None
    _options: dict[str, str]
    _draw: Draw | None
    _progress: Callable[[float], None] | None
    seconds: float = 0.0
    _samples: int = 0
    _tick: int = -1

    def append(self, source: Video, sound: Soundtrack | None, start: float, end: float | None) -> None:
        shift, last = self.seconds - start, None
        for time, frame in source.frames(start, end):
            if not self._container.streams:
                self._add_streams(source, frame, sound is not None)
            # The span's first frame is shown from the span's start, so that the picture has no gap.
            self._write_frame(self._pixels(source, frame, time), self.seconds if last is None else time + shift)
            self._write_sound(sound, time + shift)
            if self._progress:
                self._progress(time + shift)
            last = time
        if last is not None:
            stop = last + 1 / source.fps
            if end is not None:
                stop = end if source.damage is None and end <= source.duration else min(stop, end)
            self.seconds = stop + shift
            self._write_sound(sound, self.seconds)

    def finish(self) -> None:
        self._mux_frames(self._video.encode(None))
        for stream in self._container.streams.audio:
            self._container.mux(stream.encode(None))

    def _add_streams(self, source: Video, frame: av.VideoFrame, with_sound: bool) -> None:
        width, height = source.size
        scale = min(1.0, (MAX_PIXELS / (width * height)) ** 0.5, (self._max_height or height) / height)
        rate = Fraction(source.fps).limit_denominator(1001)
        self._video = self._container.add_stream("libx264", rate, self._options)
        self._video.width, self._video.height = (max(2, round(side * scale / 2) * 2) for side in source.size)
        self._frame_ticks = round(_TICKS / rate)
        codec = self._video.codec_context
        codec.time_base = Fraction(1, _TICKS)
        codec.gop_size = max(1, round(_KEY_FRAME_SECONDS * rate))
        codec.thread_type = "AUTO"
        # Pixels pass through BGR and back by one matrix, so they leave in the source's colours.
        assumed = _BT709 if frame.height >= 720 and not frame.format.is_rgb else _BT601
        codec.colorspace = assumed if frame.colorspace in (_RGB, _UNSTATED) else frame.colorspace
        codec.color_primaries, codec.color_trc = frame.color_primaries, frame.color_trc
        codec.color_range = ColorRange.MPEG
        if with_sound:
            self._audio = self._container.add_stream("aac", RATE, {"aac_coder": "fast"}, layout="stereo")
            self._audio.bit_rate = 160_000

    def _pixels(self, source: Video, frame: av.VideoFrame, time: float) -> np.ndarray:
        if frame.color_range == ColorRange.JPEG:
            frame = frame.reformat(format="yuv420p", src_color_range="JPEG", dst_color_range="MPEG")
        pixels = Picture(frame, time, source.size, source.rotation).colour(self._video.width, self._video.height)
        if self._draw:
            self._draw(pixels, time)
        return pixels

    def _write_frame(self, pixels: np.ndarray, time: float) -> None:
        planes: np.ndarray = cv2.cvtColor(pixels, cv2.COLOR_BGR2YUV_I420)
        frame = av.VideoFrame.from_numpy_buffer(planes, "yuv420p")
        frame.pts = self._tick = max(round(time * _TICKS), self._tick + 1)
        frame.time_base = Fraction(1, _TICKS)
        self._mux_frames(self._video.encode(frame))

    def _mux_frames(self, packets: list[av.Packet]) -> None:
        for packet in packets:
            packet.duration = self._frame_ticks  # Only the last one's counts; without it players skip that frame.
            self._container.mux(packet)

    def _write_sound(self, sound: Soundtrack | None, until: float) -> None:
        for block in sound.read(round(until * RATE) - self._samples) if sound else ():
            frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(block), "fltp", "stereo")
            frame.sample_rate, frame.pts, frame.time_base = RATE, self._samples, Fraction(1, RATE)
            self._samples += frame.samples
            self._container.mux(self._audio.encode(frame))
