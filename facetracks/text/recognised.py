"""Recognised words as lines of one speaker each, and as a clock for subtitles whose own times are of no use."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from facetracks.core.nouns import Cue, Speech
from facetracks.core.words import Word
from facetracks.text.matching import match_words
from facetracks.text.pieces import Break, sentences
from facetracks.text.words import match_keys, without_brackets

PAUSE_SECONDS = 0.4  # Ends a line. Shorter: fewer lines hold two speakers, and more are too brief to tell a voice by.
LONGEST_LINE_SECONDS = 7.0
_MIN_HEARD_SHARE = 0.3  # Of the recognised words, for subtitles to be this video's. A shared recap stays under it.
_MIN_HEARD_WORDS = 15
_MIN_LINE_SHARE = 1 / 3  # Of a line's words, for it to be placed by them.
_LONGEST_WORD_SECONDS = 0.4  # For words that were not recognised; a subtitle often stays up longer than its speech.
_SAME_OFFSET_SECONDS = 1.0


def cues_of(words: Sequence[Word]) -> list[Cue]:
    """Cut at pauses and at the ends of sentences, which is where the speaker changes."""
    lines: list[list[Word]] = []
    for word in words:
        last = lines[-1][-1] if lines else None
        if not last or word.start - last.end >= PAUSE_SECONDS or len(sentences(last.text + word.text)) > 1:
            lines.append([])
        lines[-1].append(word)
    parts = (part for line in lines for part in _short_enough(line))
    cues = (Cue(part[0].start, part[-1].end, "".join(word.text for word in part).strip()) for part in parts)
    return [cue for cue in cues if match_keys(cue.text)]


def lines_of(words: Sequence[Word]) -> list[Speech]:
    """With no speaker."""
    return [Speech(cue.start, cue.end, "", cue.text, "none") for cue in cues_of(words)]


def _short_enough(line: list[Word]) -> list[list[Word]]:
    """Whisper sometimes leaves out all punctuation. A long line is cut at its longest pause, away from its ends."""
    if len(line) == 1 or line[-1].end - line[0].start <= LONGEST_LINE_SECONDS:
        return [line]
    middle = range(len(line) // 4 + 1, len(line) - len(line) // 4)
    cut = max(middle, key=lambda place: line[place].start - line[place - 1].end)
    return _short_enough(line[:cut]) + _short_enough(line[cut:])


def place_by_words(speech: Sequence[Speech], words: Sequence[Word]) -> list[Speech]:
    """The lines that are said in the video, at the times when they are. Empty if the text is of something else."""
    keys = [match_keys(without_brackets(line.text)) for line in speech]
    places = [(number, place) for number, own in enumerate(keys) for place in range(len(own))]
    heard = [(key, word) for word in words for key in match_keys(word.text)]
    pairs, matched = match_words(
        [key for key, _ in heard],
        [Break.CUE] * len(heard),  # Recognised punctuation says too little of where a subtitle ends.
        [key for own in keys for key in own],
        [number for number, _ in places],
        [line.speaker for line in speech],
    )
    if matched < max(_MIN_HEARD_WORDS, _MIN_HEARD_SHARE * len(heard)):
        return []
    found: dict[int, list[tuple[int, Word]]] = {}
    for said, written in sorted(pairs.items()):
        found.setdefault(places[written][0], []).append((places[written][1], heard[said][1]))
    placed = {
        number: _on_words(speech[number], len(keys[number]), own)
        for number, own in found.items()
        if len(own) >= _MIN_LINE_SHARE * len(keys[number])
    }
    return sorted([*placed.values(), *_lines_between(speech, placed)], key=lambda line: line.start)


def _on_words(line: Speech, word_count: int, found: list[tuple[int, Word]]) -> Speech:
    """`found` holds the recognised words, with their places in the line."""
    word_seconds = min((line.end - line.start) / word_count, _LONGEST_WORD_SECONDS)
    (first_place, first), (last_place, last) = found[0], found[-1]
    start, end = first.start - first_place * word_seconds, last.end + (word_count - 1 - last_place) * word_seconds
    return replace(line, start=round(max(start, 0), 3), end=round(end, 3))


def _lines_between(speech: Sequence[Speech], placed: dict[int, Speech]) -> list[Speech]:
    """A line that was not recognised moves with those around it, unless the video was cut between them."""
    lines = []
    for before, after in pairwise(sorted(placed)):
        offsets = [placed[number].start - speech[number].start for number in (before, after)]
        if abs(offsets[0] - offsets[1]) <= _SAME_OFFSET_SECONDS:
            offset = sum(offsets) / 2
            for line in speech[before + 1 : after]:
                lines.append(
                    replace(line, start=round(max(line.start + offset, 0), 3), end=round(line.end + offset, 3))
                )
    return lines
