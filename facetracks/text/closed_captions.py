"""EIA-608 closed captions, from a track of their own or from within a picture's packets, which are not decoded.

Captions are pairs of bytes: two letters, or a command to the screen. FFmpeg's decoder tells what is on the screen,
but not since when, and it mixes the channels; so it is given one channel, a command or a run of letters at a time.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby
from typing import cast

import av
from av.subtitles.subtitle import AssSubtitle

from facetracks.core.nouns import Cue

Pair = tuple[float, int, bytes]  # Its time, its field (0 or 1) and its two bytes.
Channel = list[tuple[float, bytes]]  # Timed pairs.

PAIR_SECONDS = 1001 / 30000
_LINGER_SECONDS = 4.0  # A typed line stays on screen through any silence, and so may a file's last caption.
_ATSC, _DVD = b"GA94\x03", b"\x00\x00\x01\xb2CC\x01\xf8"  # What comes before the pairs in a picture's packet.
_SHOW = 0x2F  # The command that swaps a loaded caption onto the screen.
_TEXT_SERVICE, _CAPTION_MODES = (0x2A, 0x2B), (0x20, 0x25, 0x26, 0x27, 0x29, _SHOW)
_BACKSPACE = 0x21


def track_pairs(data: bytes, time: float, step: float = 0.0) -> Iterator[Pair]:
    """From triplets of a marker and a pair. Padding and the bytes of CEA-708 are left out."""
    for place in range(len(data) // 3):
        marker, pair = data[3 * place], data[3 * place + 1 : 3 * place + 3]
        if marker & 0x06 == 0x04 and (pair[0] | pair[1]) & 0x7F:
            yield time + place * step, marker & 1, pair


def has_room_for_captions(packet: bytes) -> bool:
    return _ATSC in packet or _DVD in packet


def picture_pairs(packet: bytes, time: float) -> Iterator[Pair]:
    """A broadcast's frame carries its own pairs. A DVD's key frame carries those of all frames up to the next."""
    for block in packet.split(_ATSC)[1:]:
        if block and block[0] & 0x40:
            yield from track_pairs(block[2 : 2 + 3 * (block[0] & 0x1F)], time)
    for block in packet.split(_DVD)[1:]:
        if block and (triplets := re.match(rb"(?:[\xfe\xff]..)+", block[1:], re.S)):
            for place in range(len(triplets[0]) // 3):
                field = (place + (not block[0] & 0x80)) % 2
                pair = triplets[0][3 * place + 1 : 3 * place + 3]
                yield from track_pairs(bytes([0xFC | field]) + pair, time + place // 2 * PAIR_SECONDS)


def channels(pairs: Iterable[Pair]) -> dict[int, Channel]:
    """The timed pairs of each of CC1 to CC4 that has letters, all spelled as CC1's. `pairs` are in order of time."""
    found = defaultdict(list)
    current: list[int | None] = [1, None]  # By field.
    in_text_service = set()
    for time, field, pair in pairs:
        high, low = pair[0] & 0x7F, pair[1] & 0x7F
        if 0 < high < 0x10:  # Facts about the programme, up to the next command.
            current[field] = None
        elif 0x10 <= high < 0x20:
            current[field] = channel = 1 + 2 * field + bool(high & 0x08)
            pair = bytes([pair[0] ^ 0x88, pair[1]]) if high & 0x08 else pair  # Two bits, to keep the parity.
            if high & 0x16 == 0x14 and low in _TEXT_SERVICE:
                in_text_service.add(channel)
            elif high & 0x16 == 0x14 and low in _CAPTION_MODES:
                in_text_service.discard(channel)
        if (own := current[field]) and own not in in_text_service:
            found[own].append((time, pair))
    return {number: own for number, own in sorted(found.items()) if any(pair[0] & 0x60 for _, pair in own)}


def captions(channel: Channel, until: float) -> list[Cue]:
    """Each caption that pops on, and each line that is rolled up or painted on. `until` is the stream's end."""
    cues: list[Cue] = []
    before: list[str] = []
    for batch, rows in _screens(channel):
        (start, first), linger = batch[0], batch[-1][0] + _LINGER_SECONDS
        is_typed = _types(first)
        pops_on = not is_typed and first[1] & 0x7F == _SHOW
        new = rows if pops_on else list((Counter(rows) - Counter(before)).elements())
        old = next(iter(Counter(before) - Counter(rows)), "")
        before = rows
        if is_typed and cues and old == cues[-1].text and len(new) == 1 and new[0].startswith(old):
            cues[-1] = replace(cues[-1], end=linger, text=new[0])  # The latest line goes on.
            continue
        if cues and (new or not rows):
            cues[-1] = replace(cues[-1], end=min(cues[-1].end, start))
        if new:
            cues.append(Cue(start, linger if is_typed else float("inf"), "\n".join(new)))
    if cues and cues[-1].end > until:
        last = cues[-1]
        cues[-1] = replace(
            last, end=min(last.end, last.start + _LINGER_SECONDS, until if until > last.start else last.end)
        )
    return [Cue(round(cue.start, 3), round(cue.end, 3), cue.text) for cue in cues]


def _screens(channel: Channel) -> Iterator[tuple[Channel, list[str]]]:
    """Each run of letters and each command that touches the screen, with the rows that are then shown."""
    decoder = av.CodecContext.create("cc_dec", "r")
    decoder.options = {"real_time": "1", "real_time_latency_msec": "0", "pkt_timebase": "1/1000"}
    runs = [(is_typed, list(run)) for is_typed, run in groupby(channel, key=lambda timed: _types(timed[1]))]
    batches = [batch for is_typed, run in runs for batch in ([run] if is_typed else ([command] for command in run))]
    for number, batch in enumerate(batches):
        packet: av.Packet = av.Packet(b"".join(b"\xfc" + pair for pair in _backspaced(batch)) or b"\xfc\x80\x80")
        packet.pts = number
        if shown := cast(list[AssSubtitle], decoder.decode(packet)):
            text = re.sub(r"\{\\[^{}]*\}|\\h", " ", shown[-1].ass.decode(errors="replace").split(",", 8)[-1])
            yield batch, [" ".join(row.split()) for row in text.split("\\N") if row.strip()]


def _backspaced(batch: Channel) -> list[bytes]:
    """The pairs with their backspaces carried out, which FFmpeg's decoder ignores."""
    pairs: list[bytes] = []
    for pair, run in groupby(pair for _, pair in batch):
        count = len(list(run))
        if pair[0] & 0x7E != 0x14 or pair[1] & 0x7F != _BACKSPACE:
            pairs += [pair] * count
            continue
        for _ in range((count + 1) // 2):  # Commands are sent twice.
            last = pairs.pop() if pairs else b"\x80\x80"
            if last[0] & 0x60 and last[1] & 0x60:
                pairs.append(last[:1] + b"\x80")
    return pairs


def _types(pair: bytes) -> bool:
    """Letters, special letters, changes of style and backspaces, which all belong to the line being typed."""
    high, low = pair[0] & 0x7F, pair[1] & 0x7F
    return not 0x10 <= high < 0x20 or (low < 0x40 and (high not in (0x14, 0x15) or low == _BACKSPACE))
