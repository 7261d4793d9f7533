"""From matched words to a turn of the transcript for each piece of the subtitles."""

from collections import Counter
from dataclasses import dataclass
from itertools import accumulate, groupby, pairwise, product

from rapidfuzz import fuzz

from facetracks.text.matching import match_words
from facetracks.text.names import name_key
from facetracks.text.pieces import Break, Piece, runs_on
from facetracks.text.turns import Turn
from facetracks.text.words import match_keys

MIN_LIKENESS = 70  # Of two spellings, out of 100. Lower names more rewritten lines, and more of them wrongly.
OUT_OF_PLACE_POINTS = 15  # Taken off the likeness of words that are out of order, or matched already.
SPELLING_REACH_WORDS = 25
SPELLING_REACH_TURNS = 2
MAX_GAP_PIECES = 6  # More unmatched pieces in a row are a passage that the transcript lacks.
MIN_SURE_WORDS = 4  # Fewer matched words name a sentence only if the words around it match too.
CONTEXT_WORDS = 8  # To either side of a sentence, when judging whether its matches are chance.
MIN_CONTEXT_SHARE = 0.4


@dataclass(frozen=True)
class WordMatch:
    """Subtitles and transcript, word by word."""

    pieces: list[Piece]
    starts: list[int]  # The first said word of each piece, then the number of said words.
    written: list[str]
    turn_of: list[int]  # The turn of each written word.
    speakers: list[str]  # The name key of each turn; empty where nobody is named.
    pairs: dict[int, int]  # From the place of a said word to that of the written word it matches.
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
        # A dash after a sound tag, with no words before it in the cue, does not mark a new speaker.
        pending = Break.CUE if Break.CUE in (pending, piece.opens) else max(pending, piece.opens)
        if piece.keys:
            breaks += [pending] + [Break.NONE] * (len(piece.keys) - 1)
            pending = Break.NONE
    said_pairs = set(pairwise(said))
    spoken = [_spoken_keys(turn, said_pairs) for turn in turns]
    written = [key for keys in spoken for key in keys]
    turn_of = [number for number, keys in enumerate(spoken) for _ in keys]
    turns_of = Counter(turn.speaker for turn in turns)
    speakers = [
        "" if turns_of[turn.speaker] == 1 and _heads_narration(turn, keys, said_pairs) else name_key(turn.speaker)
        for turn, keys in zip(turns, spoken, strict=True)
    ]
    pairs, matched = match_words(said, breaks, written, turn_of, speakers)
    starts = [0, *accumulate(len(piece.keys) for piece in pieces)]
    return WordMatch(pieces, starts, written, turn_of, speakers, pairs, matched)


def _spoken_keys(turn: Turn, said_pairs: set[tuple[str, str]]) -> list[str]:
    """The turn's words, with those of its trailing lines that the subtitles show to be speech."""
    keys = match_keys(turn.text)
    for line in turn.trailing:
        more = match_keys(line)
        if _is_said(keys[-1:] + more, said_pairs):
            keys += more
    return keys


def _heads_narration(turn: Turn, spoken: list[str], said_pairs: set[tuple[str, str]]) -> bool:
    """A header such as `Plot: ...` shows itself when the lines below it are said, and its own are not."""
    own = match_keys(turn.text)
    return len(spoken) > len(own) and not _is_said(own, said_pairs)


def _is_said(keys: list[str], said_pairs: set[tuple[str, str]]) -> bool:
    return 2 * sum(pair in said_pairs for pair in pairwise(keys)) >= len(keys) - 1


def attribute(match: WordMatch) -> list[int | None]:
    """The turn in which each piece is said, or None.

    Position alone never names a line: for a "Yeah" that the transcript lacks, that guess is wrong half the time.
    """
    found = [_voted_turn(match, number) for number in range(len(match.pieces))]
    spoken = [number for number, piece in enumerate(match.pieces) if piece.keys]
    used = {j for number in spoken if found[number] is not None for j in match.matches(number)}
    groups = [list(group) for _, group in groupby(spoken, key=lambda number: found[number] is None)]
    for place, gap in enumerate(groups):
        if found[gap[0]] is None:
            before = match.matches(groups[place - 1][-1])[-1:] if place else []
            after = match.matches(groups[place + 1][0])[:1] if place + 1 < len(groups) else []
            _fill_by_spelling(match, found, gap, before + after, used)
    _fill_from_neighbours(match.pieces, found, spoken)
    _heed_dashes(match, found, spoken)
    return found


def _heed_dashes(match: WordMatch, found: list[int | None], spoken: list[int]) -> None:
    """A dash marks a new speaker. If both sides got the same one, unname a side that has no matched word."""
    for _, cue in groupby(spoken, key=lambda number: match.pieces[number].cue):
        for before, after in pairwise(_parts(match.pieces, list(cue))):
            first, second = found[before[-1]], found[after[0]]
            if first is not None and second is not None and match.speakers[first] == match.speakers[second]:
                for side in (before, after):
                    if not any(map(match.matches, side)):
                        for number in side:
                            found[number] = None


def _parts(pieces: list[Piece], numbers: list[int]) -> list[list[int]]:
    """Pieces in a row, cut at each new cue and each dash."""
    parts: list[list[int]] = []
    for number in numbers:
        if not parts or pieces[number].opens >= Break.CUE:
            parts.append([])
        parts[-1].append(number)
    return parts


def _voted_turn(match: WordMatch, number: int) -> int | None:
    places = match.matches(number)
    if not places:
        return None
    start, end = match.starts[number : number + 2]
    if len(places) < MIN_SURE_WORDS or 2 * len(places) < end - start:
        sides = (range(max(start - CONTEXT_WORDS, 0), end), range(start, min(end + CONTEXT_WORDS, match.starts[-1])))
        supported = [sum(i in match.pairs for i in side) >= MIN_CONTEXT_SHARE * len(side) for side in sides]
        # At the edge of a passage that the transcript lacks, one side always looks well matched.
        is_faint = 3 * len(places) < end - start
        if not (all(supported) if is_faint else any(supported)):
            return None
    return Counter(match.turn_of[j] for j in places).most_common(1)[0][0]


def _fill_by_spelling(
    match: WordMatch, found: list[int | None], gap: list[int], edges: list[int], used: set[int]
) -> None:
    """Give a piece to a nearby turn that spells it otherwise, has it out of order, or has it only once.

    `edges` are the transcript's words that the pieces on either side of the gap match.
    """
    edge_turns = [match.turn_of[j] for j in edges]
    reach = (range(max(j - SPELLING_REACH_WORDS, 0), min(j + SPELLING_REACH_WORDS, len(match.written))) for j in edges)
    nearby = [
        (turn, list(places))
        for turn, places in groupby(sorted(set().union(*reach)), key=match.turn_of.__getitem__)
        if any(abs(turn - edge) <= SPELLING_REACH_TURNS for edge in edge_turns)
    ]
    for number in gap if len(gap) <= MAX_GAP_PIECES else (gap[0], gap[-1]):
        keys = match.pieces[number].keys
        said = "".join(keys)
        best: tuple[float, int, list[int]] = (0, 0, [])
        for turn, words in nearby:
            in_order = len(edges) == 2 and edge_turns[0] <= turn <= edge_turns[1]
            for first, length in product(range(len(words)), range(max(len(keys) - 1, 1), len(keys) + 3)):
                places = words[first : first + length]
                is_repeat = not used.isdisjoint(places)
                if in_order or not is_repeat:
                    doubt = OUT_OF_PLACE_POINTS * (is_repeat or not in_order)
                    best = max(
                        best, (fuzz.ratio(said, "".join(match.written[j] for j in places)) - doubt, turn, places)
                    )
        if best[0] >= MIN_LIKENESS:
            found[number] = best[1]
            used.update(best[2])


def _fill_from_neighbours(pieces: list[Piece], found: list[int | None], spoken: list[int]) -> None:
    """One speaker says all of a cue that has no dash, and all of a sentence that runs over several cues."""
    joined = []
    for a, b in pairwise(spoken):
        strongest = max(pieces[between].opens for between in range(a + 1, b + 1))
        if strongest < Break.CUE or (strongest == Break.CUE and runs_on(pieces[a], pieces[b])):
            joined.append((a, b))
    for source, target in (*joined, *((b, a) for a, b in reversed(joined))):
        if found[target] is None:
            found[target] = found[source]
