"""Subtitle files and streams as cues."""

import re
from bisect import bisect_left
from dataclasses import dataclass, field, replace
from itertools import groupby
from operator import itemgetter
from pathlib import Path

import pysrt

from facetracks.core.errors import InputError
from facetracks.core.nouns import Cue
from facetracks.core.text_files import read_text
from facetracks.core.video_suffixes import VIDEO_SUFFIXES
from facetracks.text import sami, ttml
from facetracks.text.bitmaps import refuse_bitmaps
from facetracks.text.repeats import Line, Screen, without_repeats
from facetracks.text.words import without_markup

DEFAULT_FPS = 24000 / 1001
MAX_TEXT_BYTES = 50_000_000  # A film's subtitles are 0.1 MB, or some 20 MB with fonts attached.
MAX_CUE_CHARACTERS = 10_000

_CONTAINER_SUFFIXES = VIDEO_SUFFIXES | {".mks", ".scc"}
_TIME = r"(?:(\d{1,3}): ?)?(\d{1,2}): ?(\d{1,2})(?:[,.:;] ?(\d{1,9}))?"
_TIMING = re.compile(rf"\s*{_TIME}\s*-{{1,3}} ?>\s*{_TIME}(?:\s|$)")
_TIMECODES = re.compile(r"\s*\d\d:\d\d:\d\d[:;](\d\d)\s*-+ ?>\s*\d\d:\d\d:\d\d[:;](\d\d)(?!\d)")
_BROKEN_TIMING = re.compile(r"\s*-?\d+:\S*\s*-->|.{0,20}-->\s*\d+:")
_OTHER_FORMAT = re.compile(r"^\s*(?:\[Script Info\]|\[Events\]|\{\d+\}\{\d*\})", re.M | re.I)
_ASS_EVENT = re.compile(r"^Dialogue: *\d+,\d", re.M)  # pysubs2 knows ASS only by its styles, which may be left out.
_VTT_ASIDE = re.compile(r"(?:NOTE|STYLE|REGION)\b|WEBVTT")
_VOICE = re.compile(r"<v(?:\.[^\s<>]*)?\s+([^<>]{1,100})>")
_OVERRIDES = re.compile(r"\{(?:\\|[A-Za-z]:)[^{}]*\}")
_WORD_TIME = re.compile(rf"<{_TIME}>")
_SILENCE_SECONDS = 1.5  # A cue that outstays the start of its last word by this has fallen silent.
_LAST_WORD_SECONDS = 0.6
_RUBY_TEXT = re.compile(r"<rt>[^<]*")


@dataclass(frozen=True)
class Subtitles:
    path: Path
    cues: list[Cue]  # In order of time.
    warnings: list[str] = field(default_factory=list)


def read_subtitles(path: Path | str, *, stream: int | None = None, fps: float | None = None) -> Subtitles:
    """Read a subtitle file, or the subtitles or closed captions in a video's stream of that index.

    Lines that captions show more than once are given once.
    `fps` times subtitles that count frames and state no rate of their own.
    """
    path = Path(path)
    if stream is not None or path.suffix.lower() in _CONTAINER_SUFFIXES:
        from facetracks.text.embedded import read_stream  # Loads FFmpeg, which text files do not need.

        raw, notes = read_stream(path, stream)
    else:
        refuse_bitmaps(path)
        text = read_text(path, max_bytes=MAX_TEXT_BYTES)
        if not text.strip():
            raise InputError(path, "is empty")
        raw, notes = _read_file(path, text, fps)

    if long := next((cue for cue in raw if len(cue.text) > MAX_CUE_CHARACTERS), None):
        raise InputError(path, f"the cue at {long.start:.1f} s is over the limit of {MAX_CUE_CHARACTERS:,} characters")
    screens = [Screen(cue.start, max(cue.start, cue.end), lines) for cue in raw if (lines := _lines(cue))]
    once = _until_last_word(without_repeats(sorted(screens, key=lambda screen: screen.start)), raw)
    cues = sorted((cue for screen in once for cue in _split_voices(screen)), key=lambda cue: cue.start)
    if not cues:
        raise InputError(path, "holds no subtitle with both times and text")
    if empty := len(raw) - len(screens):
        notes.append(f"left out {_cues(empty)} with no text")
    if backwards := sum(cue.end < cue.start for cue in raw):
        notes.append(f"gave no duration to {_cues(backwards)} with an end before the start")
    return Subtitles(path, cues, [f"{path}: {note}" for note in notes])


def _cues(count: int) -> str:
    return "1 cue" if count == 1 else f"{count} cues"


def _read_file(path: Path, text: str, fps: float | None) -> tuple[list[Cue], list[str]]:
    """The content tells the format, since files are often saved under another's suffix."""
    for opening, read in (ttml.OPENING, ttml.read_ttml), (sami.OPENING, sami.read_sami):
        if text.lstrip().startswith("<") and opening.search(text):
            try:
                cues, untimed = read(text)
            except ValueError as error:
                raise _damaged(path, error) from error
            return cues, [f"left out {_cues(untimed)} with missing or broken times"] if untimed else []
    lines = text.split("\n")
    if not _OTHER_FORMAT.search(text[:200].strip()) and any(map(_TIMING.match, lines)):
        return _read_srt_or_vtt(lines, fps)
    return _read_other_format(path, text, fps)


def _damaged(path: Path, error: Exception) -> InputError:
    return InputError(path, f"is damaged: {' '.join(str(error).split())[:200]}")


def _read_srt_or_vtt(lines: list[str], fps: float | None) -> tuple[list[Cue], list[str]]:
    """Cut at the timing lines and tidy each cue for pysrt, which would silently drop malformed ones."""
    is_vtt = next(line for line in lines if line.strip()).lstrip().startswith("WEBVTT")
    timings = [number for number, line in enumerate(lines) if _TIMING.match(line) or _BROKEN_TIMING.match(line)]
    cues, rate = [], _timecode_rate([lines[number] for number in timings], fps)
    lost_at = [number for number, line in enumerate(lines[: timings[0]]) if line.strip().isdigit()][:-1]
    for number, following in zip(timings, [*timings[1:], None], strict=True):
        body, strays = _cue_body(lines[number + 1 : following], is_vtt, is_last=following is None)
        lost_at += [number + 1 + stray for stray in strays]
        if not (timing := _TIMING.match(lines[number])):
            lost_at.append(number)
            continue
        times = " --> ".join(
            f"{hours}:{minutes}:{seconds},{_milliseconds(fraction, rate)}"
            for hours, minutes, seconds, fraction in (timing.groups("0")[:4], timing.groups("0")[4:])
        )
        item = pysrt.SubRipItem.from_lines([times, *(body or [""])])
        cues.append(Cue(item.start.ordinal / 1000, item.end.ordinal / 1000, item.text))
    if not lost_at:
        return cues, []
    return cues, [f"left out {_cues(len(lost_at))} with missing or broken times, the first at line {min(lost_at) + 1}"]


def _timecode_rate(timings: list[str], fps: float | None) -> int | None:
    """The frames to a second if the times end in a count of frames, as in 10:00:01:12; else None."""
    if not all(timecodes := [_TIMECODES.match(timing) for timing in timings]):
        return None
    highest = max(int(frames) for timecode in timecodes if timecode for frames in timecode.groups())
    rates = (round(fps or 0), *((30,) if ";" in timings[0] else (25, 30)))
    return next((rate for rate in rates if highest < rate <= 30), None)


def _milliseconds(fraction: str, frame_rate: int | None) -> str:
    return f"{int(fraction) * 1000 // frame_rate:03}" if frame_rate else f"{fraction:0<3.3}"


def _cue_body(lines: list[str], is_vtt: bool, *, is_last: bool) -> tuple[list[str], list[int]]:
    """Of the lines between two timing lines: the cue's text, and where blocks start that have lost their times."""
    filled = [number for number, line in enumerate(lines) if line.strip()]
    if filled and not is_last:
        last = filled[-1]
        touches_timing = last == len(lines) - 1
        after_blank = last > 0 and not lines[last - 1].strip()
        is_index = lines[last].strip("\ufeff \t").isdigit() and (touches_timing or after_blank)
        if is_index or (is_vtt and touches_timing and after_blank):
            filled.pop()
    body: list[str] = []
    strays, in_cue = [], True
    for number in filled:
        line = lines[number].strip()
        if number > 0 and not lines[number - 1].strip():
            if is_vtt and _VTT_ASIDE.match(line):
                in_cue = False
            elif (line.isdigit() and filled != [number]) or (is_vtt and lines[number - 1] == "" and body):
                strays.append(number)
                in_cue = False
        if in_cue:
            body.append(line)
    return body, strays


def _read_other_format(path: Path, text: str, fps: float | None) -> tuple[list[Cue], list[str]]:
    import pysubs2  # Slow to import, and a second run reads no subtitles.

    states_rate = re.match(r"\s*\{[01]\}\{[01]\}(\d+(?:[.,]\d+)?)\s*\n", text)
    if states_rate and float(states_rate[1].replace(",", ".")) > 0:
        fps, text = float(states_rate[1].replace(",", ".")), text[states_rate.end() :]
    try:
        # Styles play no part here, and pysubs2 refuses a whole file for one that it cannot read.
        unstyled, known_format = re.sub(r"(?m)^Style:.*", "", text), "ass" if _ASS_EVENT.search(text) else None
        events = pysubs2.SSAFile.from_string(unstyled, known_format, fps=fps or DEFAULT_FPS)
    except pysubs2.exceptions.FormatAutodetectionError as error:
        raise InputError(path, "holds no timed cues; expected SRT, WebVTT, ASS/SSA, SAMI, TTML or MicroDVD") from error
    except Exception as error:  # pysubs2 raises errors of any type on a damaged file.
        raise _damaged(path, error) from error
    cues = [
        Cue(event.start / 1000, event.end / 1000, "" if event.is_drawing else event.plaintext, event.name.strip())
        for event in events
        if not event.is_comment
    ]
    notes = []
    if events.format == "microdvd":
        if lost := sum(bool(line.strip()) for line in text.split("\n")) - len(cues):
            notes.append(f"left out {_cues(lost)} with missing or broken times")
        if fps is None:
            notes.append("counts frames and states no rate; read as 23.976 fps")
    return cues, notes


def _lines(cue: Cue) -> tuple[Line, ...]:
    """The cue's lines without markup, each with its WebVTT voice or the cue's own."""
    before, *spans = _VOICE.split(cue.text)
    voices = [(cue.speaker, _plain(before))]
    for voice, span in zip(spans[::2], spans[1::2], strict=True):
        spoken, _, after = span.partition("</v>")
        voices += [(without_markup(voice).strip(), _plain(spoken)), ("", _plain(after))]
    voices = [(voice, text) for voice, text in voices if (text.strip("-–—") if spans else text)]
    return tuple((voice, line) for voice, text in voices for line in text.split("\n"))


def _until_last_word(screens: list[Screen], raw: list[Cue]) -> list[Screen]:
    """Automatic captions time each word but a line's first, and leave the line up through any silence."""
    times = sorted(
        int(hours or 0) * 3600 + int(minutes) * 60 + float(f"{seconds}.{fraction}")
        for cue in raw
        for hours, minutes, seconds, fraction in _WORD_TIME.findall(cue.text)
    )
    if len(times) < len(screens):  # Karaoke in a song, or a few lines that appear in two steps.
        return screens
    ended = []
    for screen in screens:
        within = times[bisect_left(times, screen.start) : bisect_left(times, screen.end)]
        last = max(within, default=screen.end if " " in screen.text else screen.start)
        is_silent = screen.end - last > _SILENCE_SECONDS
        ended.append(replace(screen, end=round(last + _LAST_WORD_SECONDS, 3)) if is_silent else screen)
    return ended


def _split_voices(screen: Screen) -> list[Cue]:
    voices = [(voice, "\n".join(map(itemgetter(1), own))) for voice, own in groupby(screen.lines, key=itemgetter(0))]
    spans_s = share_time(screen.start, screen.end, [text for _, text in voices])
    return [Cue(start, end, text, voice) for (start, end), (voice, text) in zip(spans_s, voices, strict=True)]


def _plain(text: str) -> str:
    text = _RUBY_TEXT.sub("", _OVERRIDES.sub("", text))
    text = without_markup(re.sub(r"\\N|<[bB][rR] ?/?>", "\n", text).replace("\\h", " "))
    return "\n".join(" ".join(line.split()) for line in text.split("\n") if line.strip())


def share_time(start: float, end: float, texts: list[str]) -> list[tuple[float, float]]:
    """Divide a time span between texts said one after the other, by their lengths."""
    total, said, edges = sum(map(len, texts)) or 1, 0, [start]
    for text in texts[:-1]:
        said += len(text)
        edges.append(min(max(round(start + (end - start) * said / total, 3), start), end))
    return list(zip(edges, [*edges[1:], end], strict=True)) if texts else []
