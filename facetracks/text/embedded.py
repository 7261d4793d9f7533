"""Subtitle streams inside a video."""

from pathlib import Path

import av
from av.stream import Disposition, Stream

from facetracks.core.errors import InputError
from facetracks.core.nouns import Cue
from facetracks.files.containers import open_container
from facetracks.text.bitmaps import BITMAP_ADVICE


def read_stream(path: Path, index: int | None) -> tuple[list[Cue], list[str]]:
    """The cues, still with their markup, and warnings. With no index, the first text stream that is not forced."""
    cues: list[Cue] = []
    try:
        with open_container(path) as container:
            stream = _choose(path, list(container.streams.subtitles), index)
            clock_start = (container.start_time or 0) / av.time_base
            for packet in container.demux(stream):
                if packet.pts is None or packet.time_base is None or not packet.size:
                    continue
                start = float(packet.pts * packet.time_base) - clock_start
                end = start + float((packet.duration or 0) * packet.time_base)
                cues += [Cue(round(start, 3), round(end, 3), text, actor) for actor, text in _texts(packet)]
    except (av.FFmpegError, OSError) as error:
        cause = (error.strerror or "cannot be read").lower()
        if not cues:
            raise InputError(path, cause) from error
        return cues, [f"the subtitles are damaged after {cues[-1].end:.1f} s: {cause}"]
    return cues, []


def _is_text(stream: Stream) -> bool:
    return stream.codec_context is not None and stream.codec_context.codec.text_sub


def _choose(path: Path, streams: list[Stream], index: int | None) -> Stream:
    if index is None:
        wanted = [stream for stream in streams if not stream.disposition & Disposition.forced]
    else:
        wanted = [stream for stream in streams if stream.index == index]
    if not wanted:
        others = ", ".join(str(stream.index) for stream in streams) or "none"
        missing = "full subtitle stream" if index is None else f"subtitle stream {index}"
        raise InputError(path, f"has no {missing} (subtitle streams: {others})")
    if not any(map(_is_text, wanted)):
        raise InputError(path, f"stream {wanted[0].index} holds {BITMAP_ADVICE}")
    return next(filter(_is_text, wanted))


def _texts(packet: av.Packet) -> list[tuple[str, str]]:
    """The actor and the text of each subtitle in a packet."""
    import pysubs2  # Slow to import, and a second run reads no subtitles.

    if packet.stream.codec_context.name == "webvtt":  # Its decoder drops the voices.
        return [("", bytes(packet).decode(errors="replace"))]
    # FFmpeg decodes every text format to ASS: order, layer, style, actor, three margins, effect, text.
    events = [subtitle.ass.decode(errors="replace").split(",", 8) for subtitle in packet.decode()]
    return [(event[3], pysubs2.SSAEvent(text=event[8]).plaintext) for event in events if len(event) == 9]
