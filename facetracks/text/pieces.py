"""Cut cues wherever the speaker could change, and read the subtitles' own name tags."""

import re
from collections import Counter
from dataclasses import dataclass
from enum import IntEnum
from itertools import pairwise

from facetracks.core.nouns import Cue
from facetracks.text.names import could_be_speaker, name_key, parse_speaker
from facetracks.text.words import BRACKETED, SENTENCE_END, match_keys, proper_nouns, without_brackets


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
_COLON_TAG = re.compile(r"((?:[^:：()\[\]]|\([^()]{0,40}\)|\[[^\[\]]{0,40}\]){1,40})(?::(?!\d|//)|：)\s*")
_BRACKET_TAG = re.compile(r"[\[(（【]([^\[\]()（）【】]{1,30})[\])）】]:?\s*")
_SOUND = re.compile(r"\w+(?:ing|ly|s|ed)$|in \w+|music|applause|laughter|inaudible|indistinct|silence|static", re.I)
_ADVERT = re.compile(
    r"www\.|https?://|\bsync(?:ed|hronized)?\b.{0,30}\bby\b|\b(?:subtitle[sd]|caption(?:s|ed|ing)) by\b", re.I
)
_PLACEHOLDER_ACTORS = ("default", "ntp", "sign", "signs", "text")


def cut_cues(cues: list[Cue], cast: set[str]) -> list[Piece]:
    """`cast` holds the name keys of the transcript's speakers, which tell a name tag from a sound or a sentence."""
    lines = [[part for line in _cue_lines(cue.text) for part in _DASH_WITHIN_LINE.split(line)] for cue in cues]
    tags = _name_tags([_without_dash(line) for cue_lines in lines for line in cue_lines], cast)
    pieces: list[Piece] = []
    for number, (cue, cue_lines) in enumerate(zip(cues, lines, strict=True)):
        is_advert = _ADVERT.search(cue.text) is not None
        tag = "" if cue.speaker.lower() in _PLACEHOLDER_ACTORS else cue.speaker
        opens, first = Break.CUE, len(pieces)
        for line in cue_lines:
            text = _without_dash(line)
            if text != line and len(pieces) > first:
                opens, tag = Break.DASH, ""
            match = _COLON_TAG.match(text) or _BRACKET_TAG.match(text)
            if match and match[0].strip() in tags:
                tag, text = match[1], text[match.end() :]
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


def _name_tags(lines: list[str], cast: set[str]) -> set[str]:
    """The line openings, such as `ADA:` and `[Ada]`, that name a speaker. `Listen:` and `[Sighs]` do not."""
    with_colon = Counter(match[0].strip() for line in lines if (match := _COLON_TAG.match(line)))
    in_brackets = Counter(match[0].strip() for line in lines if (match := _BRACKET_TAG.match(line)))
    before_words = Counter(
        match[0].strip() for line in lines if (match := _BRACKET_TAG.match(line)) and line[match.end() :]
    )
    names = cast | set(map(name_key, proper_nouns(map(without_brackets, lines))))
    all_in_capitals = 2 * sum(line.isupper() for line in lines) > len(lines) > 20
    sounds_capitalised = any(tag[1:3].istitle() and _SOUND.match(tag[1:-1].split(" ")[-1]) for tag in in_brackets)
    tags_in_mixed_case = 4 * sum(count for tag, count in with_colon.items() if not tag.isupper()) > len(lines)

    tags = set()
    for tag, count in with_colon.items():
        name, kind = parse_speaker(tag[:-1])
        is_known = name_key(name) in names or (
            kind in ("generic", "group") and len(name.split()) <= 2 and "," not in name
        )
        looks_like_name = name.isupper() and (not all_in_capitals or len(name.split()) <= 2)
        is_short = name.istitle() and len(name.split()) <= 2
        recurs = (count > 1 or tags_in_mixed_case) and (is_short or name.upper() == name.lower())
        if could_be_speaker(tag[:-1]) and (is_known or looks_like_name or recurs):
            tags.add(tag)
            names.add(name_key(name))
    for tag in in_brackets:
        label = tag.rstrip(":")[1:-1]
        name, kind = parse_speaker(label)
        if not name or not could_be_speaker(label):
            continue
        is_role = kind == "generic" and tag in before_words and len(name.split()) <= 2
        may_be_sound = _SOUND.match(name.split()[-1]) or _SOUND.match(name)
        looks_like_name = name.istitle() and not may_be_sound and (not sounds_capitalised or before_words[tag] > 1)
        if name_key(name) in names or is_role or looks_like_name:
            tags.add(tag)
    return tags
