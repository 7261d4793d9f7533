"""Write an MP4 that browsers play: H.264 and AAC, upright, with square pixels."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Self

import av
import numpy as np
from av.container import OutputContainer
from av.video.reformatter import ColorRange, Colorspace, VideoReformatter

from facetracks.files.atomic import replacing
from facetracks.output.render.soundtrack import FADE_SAMPLES, RATE, Soundtrack
from facetracks.vision.picture import MAX_PIXELS, Picture
from facetracks.vision.video import Video

_TICKS = 120_000  # In a second. A frame at any usual rate lasts a whole number of them.
_QUALITY = {"preset": "veryfast", "crf": "20"}
_FAST = {"preset": "ultrafast", "crf": "24"}  # Quicker to write, and larger.
_KEY_FRAME_SECONDS = 2  # Higher: smaller files, slower seeks.
_BT709, _UNSTATED, _BT601 = 1, 2, 6  # FFmpeg's numbers for colour matrices.
_HD_LINES = 720  # From this height on, players take a video that states no matrix for BT.709.


@dataclass(frozen=True)
class MovieFormat:
    size: tuple[int, int]
    rate: Fraction
    primaries: int
    transfer: int

    @classmethod
    def of(cls, video: Path, max_height: int | None = None) -> Self:
        """That of a video as a player shows it, but no larger than 1080p."""
        with Video(video) as source:
            _, frame = next(source.frames())
        width, height = source.size
        scale = min(1.0, (MAX_PIXELS / (width * height)) ** 0.5, (max_height or height) / height)
        rate = Fraction(source.fps).limit_denominator(1001)
        return cls(_scaled(source.size, scale), rate, frame.color_primaries, frame.color_trc)

    def pixels(self, source: Video, frame: av.VideoFrame, time: float) -> np.ndarray:
        """In BGR. A picture of another shape gets black bars."""
        size = _scaled(source.size, min(np.divide(self.size, source.size)))
        bars = np.subtract(self.size, size)
        if bars.max() <= 2:  # That is only the rounding to even sides.
            size, bars = self.size, np.zeros(2, int)
        if frame.colorspace == _UNSTATED and frame.height >= _HD_LINES:
            frame.colorspace = _BT709
        pixels = Picture(frame, time, source.size, source.rotation).colour(*size)
        if not bars.any():
            return pixels
        left, top = bars // 4 * 2
        return np.pad(pixels, ((top, bars[1] - top), (left, bars[0] - left), (0, 0)))


def _scaled(size: tuple[int, int], scale: float) -> tuple[int, int]:
    width, height = (max(2, round(side * scale / 2) * 2) for side in size)
    return width, height


class Movie:
    """Takes frames in order, each with the sound of its stretch, and a `cut` at the end of each stretch."""

    def __init__(self, container: OutputContainer, format: MovieFormat, with_sound: bool, fast: bool) -> None:
        self.format = format
        self.seconds = 0.0  # Up to the last cut.
        self._container, self._converter, self._tick, self._samples = container, VideoReformatter(), -1, 0
        self._video = container.add_stream("libx264", format.rate, _FAST if fast else _QUALITY)
        codec = self._video.codec_context
        codec.width, codec.height = format.size
        codec.time_base = Fraction(1, _TICKS)
        codec.gop_size = max(1, round(_KEY_FRAME_SECONDS * format.rate))
        codec.thread_type = "AUTO"
        is_hd = format.size[1] >= _HD_LINES
        codec.colorspace, self._matrix = (_BT709, Colorspace.ITU709) if is_hd else (_BT601, Colorspace.ITU601)
        codec.color_primaries, codec.color_trc, codec.color_range = format.primaries, format.transfer, ColorRange.MPEG
        self._audio = None
        if with_sound:
            self._audio = container.add_stream("aac", RATE, {"aac_coder": "fast"}, layout="stereo")
            self._audio.codec_context.bit_rate = 160_000

    def show(self, pixels: np.ndarray, time: float, sound: Soundtrack) -> None:
        frame = self._converter.reformat(
            av.VideoFrame.from_numpy_buffer(pixels, "bgr24"),
            format="yuv420p",
            dst_colorspace=self._matrix,
            dst_color_range=ColorRange.MPEG,
            threads=1,
        )
        frame.pts = self._tick = max(round(time * _TICKS), self._tick + 1)
        frame.time_base = Fraction(1, _TICKS)
        self._mux_frames(self._video.encode(frame))
        self._play(sound.read(round(time * RATE) - FADE_SAMPLES - self._samples))  # A cut may follow at once.

    def cut(self, time: float, sound: Soundtrack) -> None:
        self.seconds = time
        self._play(sound.read(round(time * RATE) - self._samples, fade_out=True))

    def finish(self) -> None:
        self._mux_frames(self._video.encode(None))
        if self._audio:
            self._container.mux(self._audio.encode(None))

    def _mux_frames(self, packets: list[av.Packet]) -> None:
        for packet in packets:
            # Only the last one's counts; without it players skip that frame.
            packet.duration = round(_TICKS / self.format.rate)
            self._container.mux(packet)

    def _play(self, blocks: Iterator[np.ndarray]) -> None:
        if not self._audio:
            return
        for block in blocks:
            frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(block), "fltp", "stereo")
            frame.sample_rate, frame.pts, frame.time_base = RATE, self._samples, Fraction(1, RATE)
            self._samples += frame.samples
            self._container.mux(self._audio.encode(frame))


@contextmanager
def writing_movie(target: Path, format: MovieFormat, *, with_sound: bool, fast: bool = False) -> Iterator[Movie]:
    """`target` appears only once it is whole."""
    with (
        replacing(target) as partial,
        av.open(str(partial.absolute()), "w", "mp4", options={"movflags": "+faststart"}) as container,
    ):
        movie = Movie(container, format, with_sound, fast)
        yield movie
        movie.finish()
