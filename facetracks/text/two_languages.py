"""Subtitles that show a translation beside each line, reduced to the language of their transcript."""

import re
from dataclasses import replace
from itertools import accumulate

from facetracks.core.nouns import Cue
from facetracks.text.subtitles import Subtitles
from facetracks.text.transcripts import Transcript
from facetracks.text.words import match_keys, without_brackets

_TRANSLATED_SHARE = 0.6  # Of the lines in the transcript's language, which must have another's on screen with them.
_FOREIGN_SHARE = 0.25  # Of all lines. Subtitles in one language stay far below both.
_NOT_LATIN = "\u0370-\u1dff\u3000-\ud7ff\uf900-\uffef"
# Between two languages on one line: a stroke, or a space where the script changes.
_DIVIDE = re.compile(
    rf" [/|]+ |｜|(?P<end>[{_NOT_LATIN}][^\w\s]{{0,4}}) (?=[^\w\s]{{0,4}} ?[A-Za-z])|(?<=[!-~…]) (?=[{_NOT_LATIN}])"
)


def in_language_of(subtitles: Subtitles, transcript: Transcript) -> Subtitles:
    """A line is foreign if the transcript lacks most of its words. Subtitles in one language come back as they are."""
    known = {
        key for turn in transcript.turns for key in match_keys(" ".join((turn.speaker, turn.text, *turn.trailing)))
    }

    cues = _untranslated(subtitles.cues, known)
    if not cues:
        divided = [replace(cue, text=_DIVIDE.sub("\\g<end>\n", cue.text)) for cue in subtitles.cues]
        cues = _untranslated(divided, known) if divided != subtitles.cues else []
    return replace(subtitles, cues=cues) if cues else subtitles


def _untranslated(cues: list[Cue], known: set[str]) -> list[Cue]:
    """The cues less their translations; none if they have no translations."""

    def is_native(line: str) -> bool | None:
        keys = match_keys(without_brackets(line))
        return 2 * sum(key in known for key in keys) > len(keys) if keys else None

    kinds = [[is_native(line) for line in cue.text.split("\n")] for cue in cues]
    beside_native = _on_screen_with(cues, [True in kind for kind in kinds])
    beside_foreign = _on_screen_with(cues, [False in kind for kind in kinds])
    translated = sum(kind.count(True) for kind, beside in zip(kinds, beside_foreign, strict=True) if beside)
    translations = sum(kind.count(False) for kind, beside in zip(kinds, beside_native, strict=True) if beside)
    natives = sum(kind.count(True) for kind in kinds)
    if translated < _TRANSLATED_SHARE * natives or translations < max(2, _FOREIGN_SHARE * sum(map(len, kinds))):
        return []
    kept = []
    for cue, kind, beside in zip(cues, kinds, beside_native, strict=True):
        lines = [line for line, one in zip(cue.text.split("\n"), kind, strict=True) if one is not False or not beside]
        if lines:
            kept.append(replace(cue, text="\n".join(lines)))
    return kept


def _on_screen_with(cues: list[Cue], marked: list[bool]) -> list[bool]:
    """Whether each cue is marked, or overlaps one that is. The cues are in order of time."""
    never = float("inf")
    ends = accumulate((cue.end if mark else -never for cue, mark in zip(cues, marked, strict=True)), max)
    starts = accumulate((cue.start if mark else never for cue, mark in zip(cues[::-1], marked[::-1], strict=True)), min)
    return [
        mark or end > cue.start or start < cue.end
        for cue, mark, end, start in zip(cues, marked, ends, list(starts)[::-1], strict=True)
    ]
