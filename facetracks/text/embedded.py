"""Subtitle streams and closed captions inside a video."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from operator import itemgetter
from pathlib import Path

import av
from av.container import InputContainer
from av.stream import Disposition, Stream

from facetracks.core.errors import InputError
from facetracks.core.nouns import Cue
from facetracks.files.containers import clock_may_jump, open_container, read_only
from facetracks.files.programmes import clock_origin, largest, main_picture, of_main_programme, stated_seconds
from facetracks.files.recordings import follow
from facetracks.text import closed_captions
from facetracks.text.bitmaps import BITMAP_ADVICE

_CAPTIONED_CODECS = ("h264", "hevc", "mpeg2video", "av1")
# Captions are sought in so many frames at each of these shares of the video. A video that has captions leaves room
# for them in nearly every frame, so the first few places rule most videos out.
_SAMPLED_FRAMES, _SAMPLED_PLACES = 90, (0, 0.5, 0.25, 0.75, 0.1, 0.2, 0.3, 0.4, 0.6, 0.7, 0.8, 0.9)
_PLACES_WITHOUT_ROOM = 3


def subtitle_streams(container: InputContainer) -> list[Stream]:
    """Those of the main programme. If none has all the dialogue as text, then also the picture, if it has captions."""
    streams: list[Stream] = [*of_main_programme(container.streams.subtitles)]
    if not any(is_text(stream) and not _is_forced(stream) for stream in streams):
        picture = main_picture(container)
        if picture and _has_captions(container, picture):
            streams.append(picture)
    return streams


def is_text(stream: Stream) -> bool:
    return stream.type == "video" or (stream.codec_context is not None and stream.codec_context.codec.text_sub)


def why_not_text(stream: Stream) -> str:
    if stream.codec_context is None:
        return "subtitles in a format that cannot be decoded, such as teletext; convert them to SRT, or find an SRT"
    return BITMAP_ADVICE


def read_stream(path: Path, index: int | None) -> tuple[list[Cue], list[str]]:
    """The cues, still with their markup, and warnings.

    With no index, the first text stream that is not forced, or else the captions in the picture.
    """
    # Captions are put in order by their frames' times, which DVDs leave out.
    with open_container(path, options={"fflags": "+genpts"}) as container:
        streams: list[Stream] = [*of_main_programme(container.streams.subtitles)]
        if index is None:
            wanted = [stream for stream in streams if not _is_forced(stream)]
            wanted += filter(None, [main_picture(container)])
        else:
            wanted = [one for one in (*container.streams.subtitles, *container.streams.video) if one.index == index]
        if stream := next(filter(is_text, wanted), None):
            is_captions = stream.type == "video" or _codec(stream) == "cc_dec"
            cues, notes = (_read_captions if is_captions else _read_text)(path, container, stream)
            if cues or stream.type != "video":
                return cues, notes
        if unreadable := next((stream for stream in wanted if not is_text(stream)), None):
            raise InputError(path, f"stream {unreadable.index} holds {why_not_text(unreadable)}")
        others = ", ".join(str(stream.index) for stream in streams) or "none"
        missing = "full subtitle stream or closed captions" if index is None else f"subtitle stream {index}"
        raise InputError(path, f"has no {missing} (subtitle streams: {others})")


def _codec(stream: Stream | None) -> str:
    return stream.codec_context.name if stream and stream.codec_context else ""


def _is_forced(stream: Stream) -> bool:
    return bool(stream.disposition & Disposition.forced)


def _is_out_of_order(container: InputContainer, stream: Stream) -> bool:
    """AVI and ASF say only when a packet is decoded, not when it is shown. A bare stream says neither."""
    has_b_frames = isinstance(stream, av.VideoStream) and stream.codec_context.has_b_frames
    return container.format.name in (("avi", "asf") if has_b_frames else ()) + ("h264", "hevc")


def _has_captions(container: InputContainer, picture: av.VideoStream) -> bool:
    """Room for captions is not enough, since broadcasters often leave it empty."""
    if picture.codec_context.codec.canonical_name not in _CAPTIONED_CODECS or _is_out_of_order(container, picture):
        return False
    origin, seconds, has_room = clock_origin(container), stated_seconds(container, picture), False
    for number, share in enumerate(_SAMPLED_PLACES, 1):
        with suppress(av.FFmpegError, IndexError):  # PyAV raises IndexError if a stream first appears in mid-file.
            if share:
                container.seek(int((origin + share * seconds) * av.time_base))
            packets = map(bytes, islice(container.demux(picture), _SAMPLED_FRAMES))
            roomy = list(filter(closed_captions.has_room_for_captions, packets))
            if closed_captions.channels(pair for packet in roomy for pair in closed_captions.picture_pairs(packet, 0)):
                return True
            has_room |= bool(roomy)
        if number == _PLACES_WITHOUT_ROOM and not has_room:
            break
    return False


def _timed_packets(container: InputContainer, stream: Stream) -> Iterator[tuple[float, float, av.Packet]]:
    """Each packet with its start and end on the player's clock. A file of subtitles alone counts from zero."""
    has_clock = container.streams.video or container.streams.audio
    origin = clock_origin(container) if has_clock else 0
    is_followed = stream.type == "video" and clock_may_jump(container)
    read_only(container, stream)
    with suppress(IndexError):
        for packet in follow(container, stream, largest) if is_followed else container.demux(stream):
            stamp = packet.dts if packet.pts is None else packet.pts
            if stamp is not None and packet.time_base and packet.size:
                start = float(stamp * packet.time_base) - origin
                yield start, start + float((packet.duration or 0) * packet.time_base), packet


def _read_text(path: Path, container: InputContainer, stream: Stream) -> tuple[list[Cue], list[str]]:
    cues: list[Cue] = []
    try:
        for start, end, packet in _timed_packets(container, stream):
            cues += [Cue(round(start, 3), round(end, 3), text, actor) for actor, text in _texts(packet)]
    except (av.FFmpegError, OSError) as error:
        return cues, [_damage(path, error, cues[-1].end if cues else None)]
    return cues, []


def _read_captions(path: Path, container: InputContainer, stream: Stream) -> tuple[list[Cue], list[str]]:
    if _is_out_of_order(container, stream):
        cause = f"this {container.format.name.upper()} file does not say when its frames are shown"
        raise InputError(path, f"has no subtitle stream, and any captions cannot be put in order: {cause}")
    pairs: list[closed_captions.Pair] = []
    notes, until = [], 0.0
    step = closed_captions.PAIR_SECONDS if container.format.name == "scc" else 0  # SCC times the first pair of a row.
    try:
        for start, end, packet in _timed_packets(container, stream):
            until = max(until, end)
            if stream.type == "video":
                pairs += closed_captions.picture_pairs(bytes(packet), start)
            else:
                pairs += closed_captions.track_pairs(bytes(packet), start, step)
    except (av.FFmpegError, OSError) as error:
        notes.append(_damage(path, error, until if pairs else None))
    if not (channels := closed_captions.channels(sorted(pairs, key=itemgetter(0)))):
        return [], notes
    first, *others = channels
    if others:
        notes.append(f"read the captions of CC{first}, and not of {' or '.join(f'CC{other}' for other in others)}")
    return closed_captions.captions(channels[first], until), notes


def _damage(path: Path, error: av.FFmpegError | OSError, read_until: float | None) -> str:
    """A warning, or an InputError if nothing was read."""
    cause = (error.strerror or "cannot be read").lower()
    if read_until is None:
        raise InputError(path, cause) from error
    return f"the subtitles are damaged after {read_until:.1f} s: {cause}"


def _texts(packet: av.Packet) -> list[tuple[str, str]]:
    """The actor and the text of each subtitle in a packet."""
    import pysubs2  # Slow to import, and a second run reads no subtitles.

    if _codec(packet.stream) == "webvtt":  # Its decoder drops the voices.
        return [("", bytes(packet).decode(errors="replace"))]
    # FFmpeg decodes every text format to ASS: order, layer, style, actor, three margins, effect, text.
    fields = [subtitle.ass.decode(errors="replace").split(",", 8) for subtitle in packet.decode()]
    events = [pysubs2.SSAEvent(name=event[3], text=event[8]) for event in fields if len(event) == 9]
    return [(event.name, "" if event.is_drawing else event.plaintext) for event in events]
