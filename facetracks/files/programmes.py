"""Choose the picture of a file that has several, and the streams that belong to it."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import av
from av.container import InputContainer
from av.stream import Disposition, Stream

from facetracks.core.errors import InputError
from facetracks.files.containers import open_container
from facetracks.files.recordings import is_recording, open_at, opening_streams, seconds_a_byte

_STILL_CODECS = {"mjpeg", "png", "bmp", "gif", "webp", "tiff"}
_FEW_SAMPLES, _MANY_SAMPLES = 3, 15  # Of a recording's shape: to see whether it changes, and which prevails.
_OWN_CLOCK_SECONDS = 1.0  # A programme that starts this much later than its file counts from its own start.

_Stream = TypeVar("_Stream", bound=Stream)


def pictures(container: InputContainer) -> list[av.VideoStream]:
    """The video streams that play from the start, without cover art."""
    streams = (is_recording(container) and opening_streams(container, "video")) or container.streams.video
    films = [s for s in streams if s.codec_context is not None and not s.disposition & Disposition.attached_pic]

    def moves(stream: av.VideoStream) -> tuple[bool, bool]:  # Cover art is not always marked as such.
        return stream.codec_context.name not in _STILL_CODECS, stated_seconds(container, stream) > 1

    return films if is_recording(container) else [one for one in films if moves(one) == max(map(moves, films))]


def largest(streams: list[av.VideoStream]) -> av.VideoStream | None:
    return max(streams, key=lambda stream: stream.codec_context.width * stream.codec_context.height, default=None)


def main_picture(container: InputContainer) -> av.VideoStream | None:
    return largest(pictures(container))


def unread_pictures(video: Path) -> str:
    """A warning if the file has more pictures than the one that is read; else empty."""
    with open_container(video) as container:
        if len(all_pictures := pictures(container)) < 2 or not (read := largest(all_pictures)):
            return ""
        kind = "programmes" if is_recording(container) else "video streams"
        size = f"{read.codec_context.width}x{read.codec_context.height}"
        return f"{video}: holds {len(all_pictures)} {kind}; read only stream {read.index}, the largest picture ({size})"


def of_main_programme(streams: Sequence[_Stream]) -> list[_Stream]:
    """Those of a file's streams that are broadcast with its main picture. In a file without programmes, all."""
    container = streams[0].container if streams else None
    if not (isinstance(container, InputContainer) and is_recording(container) and (picture := main_picture(container))):
        return list(streams)
    # FFmpeg looks for the best picture within the programme of the related stream.
    own = container.streams.best("video", related=picture)
    return [stream for stream in streams if container.streams.best("video", related=stream) is own]


def clock_origin(container: InputContainer) -> float:
    """The timestamp, in seconds, at which the player's clock is zero. Each programme can have a clock of its own."""
    origin = (container.start_time or 0) / av.time_base
    if not is_recording(container) or not (picture := main_picture(container)):
        return origin
    own = [picture, *of_main_programme(opening_streams(container, "audio"))]
    starts = [float(one.start_time * one.time_base) for one in own if one.start_time is not None and one.time_base]
    return min(starts) if starts and min(starts) > origin + _OWN_CLOCK_SECONDS else origin


def stated_seconds(container: InputContainer, stream: av.VideoStream) -> float:
    """Where the file says that the stream ends; 0 if it does not say."""
    if stream.duration and stream.time_base:
        # The reader of a cut-off AVI shortens the duration to fit, but keeps the count of frames.
        ticks = max(stream.duration, stream.frames) if container.format.name == "avi" else stream.duration
        end = float((ticks + (stream.start_time or 0)) * stream.time_base)
    elif tag := re.fullmatch(r"(\d+):(\d+):(\d+\.?\d*)", stream.metadata.get("DURATION", "")):
        end = float(tag[1]) * 3600 + float(tag[2]) * 60 + float(tag[3])
    else:
        end = (container.duration or 0) / av.time_base
    return max(end - clock_origin(container), 0.0)


def pixel_aspect(stream: av.VideoStream) -> float:
    return float(stream.sample_aspect_ratio or stream.codec_context.sample_aspect_ratio or 1)


def prevailing_size(container: InputContainer, picture: av.VideoStream) -> tuple[int, int] | None:
    """A recording's first displayed size that has the aspect of most of its time. None if no size is known."""

    def size_of(stream: av.VideoStream) -> tuple[int, int]:
        return round(stream.codec_context.width * pixel_aspect(stream)), stream.codec_context.height

    def aspect(size: tuple[int, int]) -> float:
        return round(size[0] / size[1], 1)

    def sampled(count: int) -> list[tuple[tuple[int, int], float]]:
        """Sizes, each with the time that it stands for."""
        sizes = [(size_of(picture), 0.0)] if picture.codec_context.width else []
        length = Path(container.name).stat().st_size
        for part in range(count):
            with suppress(InputError), open_at(container, int(length * (part + 0.5) / count)) as rest:
                running = opening_streams(rest, "video")
                if stream := largest([other for other in running if other.id == picture.id] or running):
                    sizes.append((size_of(stream), seconds_a_byte(rest, stream)))
        return sizes

    def time_in(size: tuple[int, int]) -> float:
        return sum(time for other, time in sizes if aspect(other) == aspect(size))

    sizes = sampled(_FEW_SAMPLES)
    if len({aspect(size) for size, _ in sizes}) > 1:
        sizes = sampled(_MANY_SAMPLES)
    return max((size for size, _ in sizes), key=time_in, default=None)
