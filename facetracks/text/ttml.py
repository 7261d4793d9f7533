"""TTML, DFXP and iTT subtitles. pysubs2's reader refuses times in frames or ticks, which broadcasters use."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from facetracks.core.nouns import Cue

OPENING = re.compile(r"<(?:\w+:)?tt[\s>]")
_CLOCK_TIME = re.compile(r"(\d{1,3}):(\d\d):(\d\d(?:[.,]\d+)?)(?:[:;](\d{1,3})(?:\.\d+)?)?")
_OFFSET_TIME = re.compile(r"(\d{1,18}(?:\.\d+)?)(h|ms|m|s|f|t|)")
_NOT_SPOKEN = ("metadata", "set", "animate")


@dataclass(frozen=True)
class _Clock:
    frame_rate: float  # Nominal, as 30 is for 29.97.
    multiplier: float
    tick_rate: float
    counts_frames: bool  # Times are SMPTE timecodes, whose seconds are as long as `frame_rate` frames.

    @classmethod
    def of(cls, root: Element) -> "_Clock":
        frame_rate = float(root.get("frameRate", 30))
        above, below = map(float, root.get("frameRateMultiplier", "1 1").split())
        tick_rate = float(root.get("tickRate", frame_rate * above / below if root.get("frameRate") else 1))
        counts_frames = root.get("timeBase") == "smpte" and root.get("dropMode", "nonDrop") == "nonDrop"
        return cls(frame_rate, above / below, tick_rate, counts_frames)

    def seconds(self, time: str) -> float:
        frame = 1 / (self.frame_rate * self.multiplier)
        if clock := _CLOCK_TIME.fullmatch(time.strip()):
            hours, minutes, seconds, frames = (float(part.replace(",", ".")) for part in clock.groups("0"))
            # The hours stay whole, so that a programme's first frame at 10:00:00:00 is at ten hours exactly.
            within_hour = (minutes * 60 + seconds) / (self.multiplier if self.counts_frames else 1)
            return hours * 3600 + within_hour + frames * frame
        if offset := _OFFSET_TIME.fullmatch(time.strip()):
            units = {"h": 3600, "m": 60, "s": 1, "": 1, "ms": 0.001, "f": frame, "t": 1 / self.tick_rate}
            return float(offset[1]) * units[offset[2]]
        raise ValueError(time)


def read_ttml(text: str) -> tuple[list[Cue], int]:
    """The cues, and how many have no usable time. Raises ValueError for a damaged document."""
    try:
        root = ElementTree.fromstring(text.lstrip())
        for element in root.iter():  # Each edition of the format has other namespaces.
            element.tag = element.tag.rpartition("}")[2]
            element.attrib = {name.rpartition("}")[2]: value for name, value in element.attrib.items()}
        names = {agent.get("id", ""): " ".join(agent.findtext("name", "").split()) for agent in root.iter("agent")}
        cues = [cue for body in root.findall("body") for cue in _cues(body, 0.0, None, _Clock.of(root), names)]
    except (ElementTree.ParseError, ZeroDivisionError, RecursionError) as error:
        raise ValueError(error) from error
    return [cue for cue in cues if cue], cues.count(None)


def _cues(
    element: Element, origin: float, limit: float | None, clock: _Clock, names: dict[str, str]
) -> Iterator[Cue | None]:
    """Times count from the parent's start, and an element without an end lasts as long as its parent."""
    try:
        start = origin + clock.seconds(element.get("begin", "0"))
        ends = [
            base + clock.seconds(element.attrib[key])
            for key, base in (("end", origin), ("dur", start))
            if key in element.attrib
        ]
    except ValueError:
        yield from (None for _ in element.iter("p"))
        return
    end = min(ends, default=limit)
    if element.tag in ("body", "div") or (not ends and any("begin" in span.attrib for span in element)):
        for child in element:
            if child.tag in ("div", "p", "span"):
                yield from _cues(child, start, end, clock, names)
    elif end is None:
        yield None
    else:
        yield Cue(round(start, 3), round(end, 3), _text(element), names.get(element.get("agent", ""), ""))


def _text(element: Element) -> str:
    """With entities, as the other formats give it."""
    if element.tag in _NOT_SPOKEN or element.get("ruby") in ("text", "textContainer"):
        return ""
    parts = ["\n" if element.tag == "br" else _escaped(element.text)]
    return "".join(parts + [_text(child) + _escaped(child.tail) for child in element])


def _escaped(text: str | None) -> str:
    return html.escape(re.sub(r"\s+", " ", text or ""), quote=False)
