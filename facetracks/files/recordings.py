"""Follow one stream through a broadcast or a DVD, whose clock can restart and whose streams can change their ids.

PyAV knows only the streams that it finds on opening a file. So where a stream breaks off, the file is opened again
at that byte, to see whether another has taken its place.
"""

from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

import av
from av.container import InputContainer
from av.stream import Stream

from facetracks.core.errors import InputError
from facetracks.files.containers import is_jump, open_container

Chooser = Callable[[list], Stream | None]  # Picks the successor among new streams of one type.

_BREAK_SECONDS = 1.0  # A stream that misses this much time, or twice this much of the file, may have been replaced.
_MOST_HEADERS = 24  # A stream's packets begin in only a few ways, unless it is damaged or has no headers.
_PAST_SYNC_BYTES = 8  # From a packet's start. In M2TS, four bytes of time come before its sync byte.
_RATE_PACKETS = 25  # About a group of pictures, whose first is far larger than the rest.
_OPENING_PACKETS = 200  # Enough for every programme of a multiplex to show itself.


def is_recording(container: InputContainer) -> bool:
    """MPEG-TS and MPEG-PS, which can be read from any byte."""
    return container.format.name in ("mpegts", "mpeg")


def open_at(container: InputContainer, byte: int) -> InputContainer:
    """The same recording, as if it began at `byte`."""
    options = {"skip_initial_bytes": str(byte), "skip_estimate_duration_from_pts": "1"}
    return open_container(Path(container.name), container.format.name, options)


def _is_decodable(stream: Stream) -> bool:
    """A recording also lists streams that are scrambled, or absent from the part that was probed."""
    codec = stream.codec_context
    return bool(codec and (getattr(codec, "width", 0) or getattr(codec, "sample_rate", 0)))


def _kind(stream: Stream) -> str:
    """As it was on opening. `stream.type` changes when a later table gives the stream's id to another kind."""
    return stream.codec_context.type if stream.codec_context else stream.type


def opening_streams(container: InputContainer, kind: str, but: Collection[int] = ()) -> list:
    """The decodable streams of a type that run side by side from the start, `but` for these ids."""
    streams = [one for one in container.streams if _kind(one) == kind and one.id not in but and _is_decodable(one)]
    if len(streams) < 2:
        return streams
    places: dict[int, list[int]] = {}
    ids = {stream.id for stream in streams}
    with open_at(container, int(container.container_options.get("skip_initial_bytes", 0))) as again:
        own = ((one.stream.id, one.pos) for one in _read(again) if one.stream and one.stream.id in ids and one.pos)
        for stream_id, byte in islice(own, _OPENING_PACKETS):
            places.setdefault(stream_id, []).append(byte)
    first = min(places.values(), default=[0])
    return [stream for stream in streams if stream.id in places and _meet(places[stream.id], first)]


def _meet(places: list[int], first: list[int]) -> bool:
    """Whether two streams alternate in the file. One that fills a break in the other is a single block."""
    turns = {sum(place < other for place in places) for other in first}
    return places is first or len(turns) > 2


def seconds_a_byte(container: InputContainer, stream: Stream) -> float:
    """How much time each byte of the file holds, over the stream's next packets; 0 if they are too few to tell."""
    place = _Place()
    for packet in islice(_read(container, stream), _RATE_PACKETS):
        place.advance(packet)
    return place.seconds / max(place.byte - place.first_byte, 1)


def follow(container: InputContainer, stream: Stream, choose: Chooser) -> Iterator[av.Packet]:
    """The packets of `stream` and of its successors, on a clock that runs on. An empty packet ends each stream."""
    shift, expected = 0, None
    for packet in _with_successors(container, stream, choose):
        if (stamp := _stamp(packet)) is not None and packet.time_base:
            if expected is not None and is_jump(float((stamp + shift - expected) * packet.time_base)):
                shift = expected - stamp
            expected = stamp + shift + (packet.duration or 0)
            if shift:
                packet.pts, packet.dts = (None if old is None else old + shift for old in (packet.pts, packet.dts))
        yield packet


def _with_successors(container: InputContainer, stream: Stream, choose: Chooser) -> Iterator[av.Packet]:
    with ExitStack() as reopened:
        following: Stream | None = stream
        while following:
            stream, following, place = following, None, _Place()
            for packet in _read(container, stream):
                may_end = place.breaks_before(packet) or place.changes_codec_at(packet)
                if may_end and (following := _successor(container, stream, place.byte, choose)):
                    break
                place.advance(packet)
                yield packet
            else:
                following = _successor(container, stream, place.byte, choose)
            flush: av.Packet = av.Packet()
            flush.stream = stream
            yield flush
            if following:
                assert isinstance(following.container, InputContainer)
                reopened.close()
                container = reopened.enter_context(following.container)


@dataclass
class _Place:
    """How far a stream has been read."""

    first_byte: int = 0
    byte: int = 0  # Where its latest packet starts.
    size: int = 0
    time: float | None = None
    seconds: float = 0.0
    headers: set[bytes] = field(default_factory=set)

    def advance(self, packet: av.Packet) -> None:
        if len(self.headers) < _MOST_HEADERS:
            self.headers.add(_header(packet))
        if packet.pos and packet.pos > self.byte:
            self.first_byte, self.byte, self.size = self.first_byte or packet.pos, packet.pos, packet.size
            time = _seconds(packet)
            if time is not None and self.time is not None and not is_jump(time - self.time):
                self.seconds += time - self.time
            self.time = self.time if time is None else time

    def breaks_before(self, packet: av.Packet) -> bool:
        if not packet.pos or self.time is None or (time := _seconds(packet)) is None:
            return False
        others = packet.pos - self.byte - self.size
        is_far = self.seconds > 0.5 and others * self.seconds > 2 * _BREAK_SECONDS * (self.byte - self.first_byte)
        return is_far or not -0.5 < time - self.time < _BREAK_SECONDS

    def changes_codec_at(self, packet: av.Packet) -> bool:
        """A stream may keep its id and its clock, and go on in another codec, whose packets begin otherwise."""
        return self.seconds > 0.5 and len(self.headers) < _MOST_HEADERS and _header(packet) not in self.headers


def _header(packet: av.Packet) -> bytes:
    return bytes(memoryview(packet)[:8]).lstrip(b"\0")[:2]


def _successor(container: InputContainer, stream: Stream, byte: int, choose: Chooser) -> Stream | None:
    """The stream that replaces this one after `byte`, in a container of its own. None if there is none."""
    if not byte or not is_recording(container):
        return None
    with suppress(InputError), ExitStack() as unless_kept:
        rest = unless_kept.enter_context(open_at(container, byte + _PAST_SYNC_BYTES))
        beside = {other.id for other in opening_streams(container, _kind(stream))} - {stream.id}
        running = opening_streams(rest, _kind(stream), but=beside)
        if _identity(stream) not in map(_identity, running) and (successor := choose(running)):
            unless_kept.pop_all()
            return successor
    return None


def _identity(stream: Stream) -> tuple[int, int | None]:
    return stream.id, stream.codec_context.codec.id if stream.codec_context else None


def _read(container: InputContainer, *streams: Stream) -> Iterator[av.Packet]:
    # A file that is cut off ends there; PyAV raises IndexError at the end if a stream first appeared in mid-file.
    with suppress(av.FFmpegError, IndexError):
        yield from (packet for packet in container.demux(*streams) if packet.size)


def _stamp(packet: av.Packet) -> int | None:
    return packet.pts if packet.dts is None else packet.dts


def _seconds(packet: av.Packet) -> float | None:
    stamp = _stamp(packet)
    return None if stamp is None or not packet.time_base else stamp * float(packet.time_base)
