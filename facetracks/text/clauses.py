"""Dialogue cut at its punctuation, which is what sets a call apart: "Come in, Ada."."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from facetracks.text import english
from facetracks.text.words import plain_words, without_brackets, without_markup

MIN_TELLTALE_SHARE = 0.06  # English dialogue has over 0.2. Lower takes a few borrowed words for English.
MIN_PUNCTUATED_SHARE = 0.3

_PAUSES = ",，、،"
_QUOTES = '"“”„«»「」'
_BREAK = re.compile(rf"((?:[{_PAUSES}{_QUOTES};:.!?…—–。！？：؟।¿¡♪]|--+|(?<!\S)-|-(?!\S))+)")
_ABBREVIATED = re.compile(rf"\b({'|'.join(sorted(english.ABBREVIATIONS))})\.", re.I)
_INITIALS = re.compile(r"\b([A-Z])\.([A-Z])\b\.?")
_POSSESSIVE = re.compile(r"['’](?:s|ll|d)$", re.I)


class Word(NamedTuple):
    written: str  # Without a possessive ending.
    key: str  # Of the whole word.
    stem: str  # The key of `written`.
    is_capitalised: bool


@dataclass(frozen=True, slots=True)
class Clause:
    line: int
    words: tuple[Word, ...]
    opens_sentence: bool
    closes_sentence: bool
    is_quoted: bool


@dataclass(frozen=True)
class Dialogue:
    """One episode's clauses, and how far their spelling can be trusted."""

    clauses: list[Clause]
    is_english: bool
    is_punctuated: bool
    capitals_mark_names: bool  # Not so in ALL CAPITALS, all lower case or Title Case.


def read_dialogue(texts: Sequence[str]) -> Dialogue:
    lines = [list(_clauses(line, text)) for line, text in enumerate(texts)]
    clauses = [clause for line in lines for clause in line]
    words = [word for clause in clauses for word in clause.words]
    inside = [word for clause in clauses for word in clause.words[1:] if word.key in english.TELLTALE]
    has_lower_case = 2 * sum(word.written.islower() for word in inside) >= len(inside)
    return Dialogue(
        clauses,
        is_english=sum(word.key in english.TELLTALE for word in words) >= MIN_TELLTALE_SHARE * len(words),
        is_punctuated=sum(bool(_BREAK.search(text)) for text in texts) >= MIN_PUNCTUATED_SHARE * len(texts),
        capitals_mark_names=has_lower_case
        and any(word.is_capitalised and not word.written.isupper() for word in words),
    )


def _clauses(line: int, text: str) -> Iterator[Clause]:
    text = _INITIALS.sub(r"\1\2", _ABBREVIATED.sub(r"\1 ", without_brackets(without_markup(text))))
    parts = _BREAK.split(text)
    opens, is_quoted = True, False
    for part, mark in zip(parts[::2], [*parts[1::2], ""], strict=True):
        closes = not mark or bool(mark.strip(_PAUSES + _QUOTES))
        if words := tuple(word for written in part.split() for word in _words(written)):
            yield Clause(line, words, opens, closes, is_quoted)
            opens = False
        quotes = sum(map(mark.count, _QUOTES))
        opens = opens or closes or bool(quotes)
        is_quoted ^= quotes % 2 == 1


@lru_cache(maxsize=100_000)
def _words(written: str) -> tuple[Word, ...]:
    """One word, but in a script without spaces one for each letter."""
    written = written.strip("'‘’*_#()[]")
    keys = plain_words(written)
    if len(keys) > 1 and len(keys) > len(re.split(r"[-/]", written)):
        return tuple(Word(key, key, key, False) for key in keys)
    if not keys:
        return ()
    bare = _POSSESSIVE.sub("", written)
    is_capitalised = bare[:1].isupper() and (not bare.isupper() or len(bare) == 2) and not re.search(r"\d", bare)
    return (Word(bare, "".join(keys), "".join(plain_words(bare)), is_capitalised),)
