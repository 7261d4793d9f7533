"""Cut cues wherever the speaker could change, and take their name tags off."""

import re
from dataclasses import dataclass
from enum import IntEnum
from itertools import pairwise

from facetracks.core.nouns import Cue
from facetracks.text.name_tags import name_tags, opening_tag
from facetracks.text.words import BRACKETED, SENTENCE_END, match_keys, without_brackets


class Break(IntEnum):
    """What stands before a word, from the weakest sign of a new speaker to the strongest."""

    NONE = 0
    LINE = 1
    SENTENCE = 2
    CUE = 3
    DASH = 4  # Or a name tag: within a cue, the subtitler's own mark for another speaker.


@dataclass(frozen=True, slots=True)
class Piece:
    """A sentence of a cue, or the part of it that is on one line."""

    cue: int
    text: str
    keys: list[str]
    opens: Break
    tag: str  # The speaker that the subtitles name for it, if any.


_DASH = re.compile(r"(?:[-–—‐−](?![-–—])|>>+)\s*")
_DASH_WITHIN_LINE = re.compile(r"(?<=[.!?…。！？)\]\"]) +(?=[-–—] ?[^\s-])")
_SENTENCE_GAP = re.compile(r"(?<=[.!?…؟।])(?<!\b[DM][rs]\.)(?<!\bMrs\.) +|(?<=[。！？])(?=\w)")
_ADVERT = re.compile(
    r"www\.|https?://|\bsync(?:ed|hronized)?\b.{0,30}\bby\b|\b(?:subtitle[sd]|caption(?:s|ed|ing)) by\b", re.I
)
_PLACEHOLDER_ACTORS = ("default", "ntp", "sign", "signs", "text")


def cut_cues(cues: list[Cue], cast: set[str]) -> list[Piece]:
    """`cast` holds the name keys of the transcript's speakers, which tell a name tag from a sound or a sentence."""
    lines = [[part for line in _cue_lines(cue.text) for part in _DASH_WITHIN_LINE.split(line)] for cue in cues]
    tags = name_tags([list(map(_without_dash, cue_lines)) for cue_lines in lines], cast)
    pieces: list[Piece] = []
    for number, (cue, cue_lines) in enumerate(zip(cues, lines, strict=True)):
        is_advert = _ADVERT.search(cue.text) is not None
        tag = "" if cue.speaker.lower() in _PLACEHOLDER_ACTORS else cue.speaker
        opens, first = Break.CUE, len(pieces)
        for line in cue_lines:
            text = _without_dash(line)
            if text != line and len(pieces) > first:
                opens, tag = Break.DASH, ""
            if (opening := opening_tag(text)) and (opening.label, opening.mark) in tags:
                tag, text = opening.label, text[len(opening.written) :]
                opens = Break.DASH if len(pieces) > first else Break.CUE
            for sentence in sentences(text):
                keys = [] if is_advert else match_keys(without_brackets(sentence))
                pieces.append(Piece(number, sentence, keys, opens, tag))
                opens = Break.SENTENCE if SENTENCE_END.search(sentence[-8:]) else Break.LINE
        if len(pieces) == first:
            pieces.append(Piece(number, " ".join(cue.text.split()), [], Break.CUE, ""))
    return pieces


def runs_on(before: Piece, after: Piece) -> bool:
    """Whether the punctuation shows a sentence going on. Text without any punctuation shows nothing."""
    if before.text.endswith((",", "、", "，")):
        return True
    unfinished = before.text.endswith(("...", "…")) or not SENTENCE_END.search(before.text[-8:])
    has_capitals_or_stops = not (before.text + after.text).islower() or SENTENCE_END.search(after.text[-8:])
    return bool(unfinished and has_capitals_or_stops and after.text.lstrip('.… "')[:1].islower())


def _cue_lines(text: str) -> list[str]:
    return BRACKETED.sub(lambda note: note[0].replace("\n", " "), text).split("\n")


def _without_dash(line: str) -> str:
    return line[dash.end() :] if (dash := _DASH.match(line)) else line


def sentences(text: str) -> list[str]:
    masked = BRACKETED.sub(lambda note: "_" * len(note[0]), text)
    edges = [0, *(gap.end() for gap in _SENTENCE_GAP.finditer(masked)), len(text)]
    return [sentence for start, end in pairwise(edges) if (sentence := text[start:end].strip())]
