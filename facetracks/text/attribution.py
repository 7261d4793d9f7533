"""From matched words to a turn of the transcript for each piece of the subtitles."""

from collections import Counter
from dataclasses import dataclass
from itertools import accumulate, groupby, pairwise

from rapidfuzz import fuzz

from facetracks.text.matching import match_words
from facetracks.text.pieces import Break, Piece
from facetracks.text.turns import Turn
from facetracks.text.words import match_keys

MIN_LIKENESS = 70  # Of two spellings, out of 100. Lower names more rewritten lines, and more of them wrongly.
MAX_GAP_WORDS = 14  # More unmatched words in a row are a passage that the transcript lacks.
MAX_GAP_TURNS = 6
CONTEXT_WORDS = 8  # To either side of a sentence, when judging whether its matches are chance.
MIN_CONTEXT_SHARE = 0.4


@dataclass(frozen=True)
class WordMatch:
    """Subtitles and transcript, word by word."""

    pieces: list[Piece]
    starts: list[int]  # The first said word of each piece, then the number of said words.
    written: list[str]
    turn_starts: list[int]  # Likewise for the written words of each turn.
    turn_of: list[int]
    pairs: dict[int, int]
    matched: int

    @property
    def share(self) -> float:
        return self.matched / max(self.starts[-1], 1)

    def matches(self, piece: int) -> list[int]:
        return [self.pairs[i] for i in range(self.starts[piece], self.starts[piece + 1]) if i in self.pairs]


def match_texts(pieces: list[Piece], turns: list[Turn]) -> WordMatch:
    said = [key for piece in pieces for key in piece.keys]
    breaks, pending = [], Break.NONE
    for piece in pieces:
        # A dash after a sound tag, with no words before it in the cue, parts no two speakers.
        pending = Break.CUE if Break.CUE in (pending, piece.opens) else max(pending, piece.opens)
        if piece.keys:
            breaks += [pending] + [Break.NONE] * (len(piece.keys) - 1)
            pending = Break.NONE
    said_pairs = set(pairwise(said))
    spoken = [_spoken_keys(turn, said_pairs) for turn in turns]
    written = [key for keys in spoken for key in keys]
    turn_of = [number for number, keys in enumerate(spoken) for _ in keys]
    pairs, matched = match_words(said, breaks, written, turn_of)
    starts = [0, *accumulate(len(piece.keys) for piece in pieces)]
    return WordMatch(pieces, starts, written, [0, *accumulate(map(len, spoken))], turn_of, pairs, matched)


def _spoken_keys(turn: Turn, said_pairs: set[tuple[str, str]]) -> list[str]:
    """The turn's words, with those of its trailing lines that the subtitles show to be speech."""
    keys = match_keys(turn.text)
    for line in turn.trailing:
        more = match_keys(line)
        word_pairs = list(pairwise(keys[-1:] + more))
        if 2 * sum(pair in said_pairs for pair in word_pairs) >= len(word_pairs):
            keys += more
    return keys


def attribute(match: WordMatch) -> list[int | None]:
    """The turn in which each piece is said, or None."""
    found = [_voted_turn(match, number) for number in range(len(match.pieces))]
    spoken = [number for number, piece in enumerate(match.pieces) if piece.keys]
    used = {j for number in spoken if found[number] is not None for j in match.matches(number)}
    groups = [list(group) for _, group in groupby(spoken, key=lambda number: found[number] is None)]
    for place, gap in enumerate(groups):
        if found[gap[0]] is None:
            before = groups[place - 1][-1] if place else None
            after = groups[place + 1][0] if place + 1 < len(groups) else None
            _fill_by_spelling(match, found, gap, before, after, used)
    _fill_within_cues(match.pieces, found, spoken)
    for place, gap in enumerate(groups[1:-1], 1):
        if any(found[number] is None for number in gap):
            _fill_by_position(match, found, [groups[place - 1][-1], *gap, groups[place + 1][0]], used)
    return found


def _voted_turn(match: WordMatch, number: int) -> int | None:
    places = match.matches(number)
    if not places:
        return None
    start, end = match.starts[number : number + 2]
    if len(places) < 4 or 2 * len(places) < end - start:
        sides = (range(max(start - CONTEXT_WORDS, 0), end), range(start, min(end + CONTEXT_WORDS, match.starts[-1])))
        if all(sum(i in match.pairs for i in side) < MIN_CONTEXT_SHARE * len(side) for side in sides):
            return None
    return Counter(match.turn_of[j] for j in places).most_common(1)[0][0]


def _spare_words(match: WordMatch, turn: int, used: set[int]) -> list[int]:
    if not 0 <= turn < len(match.turn_starts) - 1:
        return []
    start, end = match.turn_starts[turn : turn + 2]
    return [j for j in range(start, min(end, start + 200)) if j not in used]


def _fill_by_spelling(
    match: WordMatch, found: list[int | None], gap: list[int], before: int | None, after: int | None, used: set[int]
) -> None:
    """Give a piece to a nearby turn that spells it otherwise, or has it out of order."""
    edges = [turn for number in (before, after) if number is not None and (turn := found[number]) is not None]
    nearby = sorted({turn + step for turn in edges for step in range(-2, 3)})
    for number in gap if len(gap) <= MAX_GAP_TURNS else (gap[0], gap[-1]):
        keys = match.pieces[number].keys
        best: tuple[float, int, list[int]] = (0, 0, [])
        for turn in nearby:
            spare = _spare_words(match, turn, used)
            in_order = len(edges) == 2 and edges[0] <= turn <= edges[1]
            for first in range(len(spare)):
                for length in range(max(len(keys) - 1, 1), len(keys) + 2):
                    places = spare[first : first + length]
                    likeness = fuzz.ratio("".join(keys), "".join(match.written[j] for j in places))
                    best = max(best, (likeness - (0 if in_order else 20), turn, places))
        if best[0] >= MIN_LIKENESS:
            found[number] = best[1]
            used.update(best[2])


def _fill_within_cues(pieces: list[Piece], found: list[int | None], spoken: list[int]) -> None:
    """Without a dash between them, the sentences of a cue most likely have one speaker."""
    joined = [
        (a, b) for a, b in pairwise(spoken) if all(pieces[between].opens < Break.CUE for between in range(a + 1, b + 1))
    ]
    for source, target in (*joined, *((b, a) for a, b in reversed(joined))):
        if found[target] is None:
            found[target] = found[source]


def _fill_by_position(match: WordMatch, found: list[int | None], stretch: list[int], used: set[int]) -> None:
    """Name a few unmatched words between two matched pieces, where their place leaves one likely speaker."""
    pieces = match.pieces
    places = [place for place, number in enumerate(stretch) if found[number] is None]
    gap, before, after = stretch[places[0] : places[-1] + 1], stretch[places[0] - 1], stretch[places[-1] + 1]
    first, last = found[before], found[after]
    if first is None or last is None or not 0 <= last - first <= MAX_GAP_TURNS or len(gap) != len(places):
        return
    if sum(len(pieces[number].keys) for number in gap) > MAX_GAP_WORDS:
        return
    parts: list[list[int]] = []
    for number in gap:
        if not parts or pieces[number].opens >= Break.CUE:
            parts.append([])
        parts[-1].append(number)
    skipped = [turn for turn in range(first + 1, last) if _spare_words(match, turn, used)]
    if len(skipped) == len(parts):
        turns = skipped
    elif skipped:
        return
    else:
        options = {first, last}
        if pieces[gap[0]].opens == Break.DASH:
            options.discard(first)
        if pieces[after].opens == Break.DASH:
            options.discard(last)
        if len(options) == 2:
            options = {turn for turn in options if _runs_into(match, turn == first, turn, before, gap, used)}
        if len(options) != 1 or any(pieces[number].opens == Break.DASH for number in gap[1:]):
            return
        turns = [*options] * len(parts)
    for part, turn in zip(parts, turns, strict=True):
        for number in part:
            found[number] = turn


def _runs_into(match: WordMatch, is_earlier: bool, turn: int, before: int, gap: list[int], used: set[int]) -> bool:
    """Whether the turn has unmatched words, or an unfinished sentence, on the side of the gap."""
    edge = match.turn_starts[turn + 1] - 1 if is_earlier else match.turn_starts[turn]
    return edge not in used or match.pieces[before if is_earlier else gap[-1]].text.endswith(",")
