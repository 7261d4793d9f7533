"""Pair the words of the subtitles ("said") with those of the transcript ("written"), in near-linear time.

Runs of words that both share are anchors for the alignment. Between them, the best chain of equal words is found by
dynamic programming. Scores are in nats: a word earns its surprisal, and a jump costs the log of its length, so
words that two unrelated passages share by chance do not pay for the jumps to reach them.
"""

import math
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise

from facetracks.text.pieces import Break

Pair = tuple[int, int]  # The place of a word in the subtitles, and in the transcript.

ANCHOR_NATS = 17.0  # An anchor is a run of words this unlikely; fewer nats admit more chance runs.
MAX_WORD_NATS = 7.0  # Higher lets one rare word pull the chain further off course.
JUMP_NATS = 1.0
# The cost of a change of speaker, by the strongest break that the subtitles have at that place.
CHANGE_NATS = {Break.NONE: 7.0, Break.LINE: 2.5, Break.SENTENCE: 2.0, Break.CUE: 0.0, Break.DASH: 0.0}
UNHEEDED_DASH_NATS = 5.0
SKIPPED_TURN_NATS = 1.5  # Subtitlers drop words more readily than whole turns.
REPEATS_TRIED = 2  # A repeated run is tried against its own occurrence and this many to either side.
WINDOW_SLACK_WORDS = 12  # How far the chain may stray outside the anchors around it.
MAX_CANDIDATES = 10  # A word with more occurrences than this between two anchors says nothing about its place.
LOOKBACK = 40  # Earlier pairs tried as the link before each pair; more is slower and bridges longer gaps.
MIN_MOVED_WORDS = 10  # A passage out of order needs this many matched words.
MOVED_PASSES = 3


@dataclass(frozen=True)
class _Texts:
    said: Sequence[str]
    written: Sequence[str]
    breaks: Sequence[Break]  # Before each said word.
    turns: Sequence[int]  # Of each written word.
    speakers: Sequence[str]  # Of each turn.
    nats: dict[str, float]
    anchor_words: int


def match_words(
    said: Sequence[str], breaks: Sequence[Break], written: Sequence[str], turns: Sequence[int], speakers: Sequence[str]
) -> tuple[dict[int, int], int]:
    """Where each matched subtitle word stands in the transcript, and how many of them match beyond chance."""
    if not said or not written:
        return {}, 0
    counts = Counter(written)
    # A short transcript understates how rare its words are.
    nats = {word: min(math.log((len(written) + 200) / count), MAX_WORD_NATS) for word, count in counts.items()}
    mean_nats = sum(nats[word] * count for word, count in counts.items()) / len(written)
    anchor_words = min(max(round(ANCHOR_NATS / max(mean_nats, 1.0)), 3), 8)
    texts = _Texts(said, written, breaks, turns, speakers, nats, anchor_words)

    pairs = dict(_best_chain(texts))
    for _ in range(MOVED_PASSES):
        if not (moved := _moved_passages(texts, pairs)):
            break
        pairs.update(moved)
    shortest = min(anchor_words - 1, len(said))
    return pairs, sum(len(run) for run in _runs(sorted(pairs.items()), 1) if len(run) >= shortest)


def _runs(pairs: Sequence[Pair], max_step: int) -> list[list[Pair]]:
    runs: list[list[Pair]] = []
    for i, j in pairs:
        if runs and i - runs[-1][-1][0] <= max_step and 0 < j - runs[-1][-1][1] <= max_step:
            runs[-1].append((i, j))
        else:
            runs.append([(i, j)])
    return runs


def _grams(words: Sequence[str], length: int) -> dict[tuple[str, ...], list[int]]:
    places = defaultdict(list)
    for place, gram in enumerate(zip(*(words[shift:] for shift in range(length)), strict=False)):
        places[gram].append(place)
    return places


def _anchors(texts: _Texts) -> list[Pair]:
    """The longest rising sequence of places where both texts start the same run of words."""
    written_at = _grams(texts.written, texts.anchor_words)
    options: dict[int, list[int]] = {}
    for gram, said_places in _grams(texts.said, texts.anchor_words).items():
        if places := written_at.get(gram):
            for rank, i in enumerate(said_places):
                own = (2 * rank + 1) * len(places) // (2 * len(said_places))
                options[i] = places[max(own - REPEATS_TRIED, 0) : own + REPEATS_TRIED + 1]
    ends: list[int] = []
    last_links: list[int] = []
    links: list[tuple[int, int, int]] = []
    for i in sorted(options):
        for j in reversed(options[i]):
            length = bisect_left(ends, j)
            if length < len(ends) and ends[length] == j:
                continue
            links.append((i, j, last_links[length - 1] if length else -1))
            ends[length : length + 1], last_links[length : length + 1] = [j], [len(links) - 1]
    return _trace(links, last_links[-1] if links else -1)


def _trace(links: Sequence[tuple[int, int, int]], last: int) -> list[Pair]:
    chain = []
    while last >= 0:
        i, j, last = links[last]
        chain.append((i, j))
    return chain[::-1]


def _candidates(texts: _Texts) -> list[Sequence[int]]:
    """For each said word, the places in the transcript that it may match."""
    runs = [run for run in _runs(_anchors(texts), 1) if len(run) > 1]  # A lone anchor is often chance.
    certain = {i: j for run in runs for i, j in run[texts.anchor_words :]}
    guides = [(-1, 0), *(pair for run in runs for pair in run), (len(texts.said) - 1, len(texts.written))]
    places = {gram[0]: at for gram, at in _grams(texts.written, 1).items()}
    candidates: list[Sequence[int]] = []
    for (i_before, j_before), (i_after, j_after) in pairwise(guides):
        for i in range(i_before + 1, i_after + 1):
            if i in certain:
                candidates.append((certain[i],))
                continue
            at = places.get(texts.said[i], [])
            spans = [(j_before, j_after)]
            if bisect_left(at, j_after) - bisect_left(at, j_before) > MAX_CANDIDATES:
                # A long gap: look only where the word would be if the text went on from either end.
                spans = [(j, j) for j in (j_before + i - i_before, j_after + i - i_after) if j_before <= j <= j_after]
            near: set[int] = set()
            for low, high in spans:
                first = bisect_left(at, low - WINDOW_SLACK_WORDS)
                near.update(at[first : bisect_left(at, high + WINDOW_SLACK_WORDS)])
            candidates.append(sorted(near))
    return candidates


def _best_chain(texts: _Texts) -> list[Pair]:
    # Prefix counts give the strongest break between two words at once.
    dashes, cues, sentences, lines = (
        list(accumulate(before >= level for before in texts.breaks))
        for level in (Break.DASH, Break.CUE, Break.SENTENCE, Break.LINE)
    )
    turns, speakers, log = texts.turns, texts.speakers, math.log
    links: list[tuple[int, int, int]] = []
    scores: list[float] = []
    leader = -1
    for i, places in enumerate(_candidates(texts)):
        earlier = [*range(len(links) - 1, max(len(links) - LOOKBACK, 0) - 1, -1), leader] if links else []
        for j in places:
            best, best_link = 0.0, -1
            for link in earlier:
                score = scores[link]
                if score <= best:
                    continue
                i_before, j_before, _ = links[link]
                if j_before >= j:
                    continue
                if i - i_before > 1 or j - j_before > 1:
                    score -= JUMP_NATS + log((i - i_before) * (j - j_before))
                    score -= SKIPPED_TURN_NATS * (turns[j] - turns[j_before] > 1)
                if speakers[turns[j]] == speakers[turns[j_before]]:
                    score -= UNHEEDED_DASH_NATS * (dashes[i] == dashes[i_before] + 1 and cues[i] == cues[i_before] + 1)
                elif cues[i] == cues[i_before]:
                    crossed = (sentences[i] > sentences[i_before]) + (lines[i] > lines[i_before])
                    score -= CHANGE_NATS[Break(crossed)]
                if score > best:
                    best, best_link = score, link
            links.append((i, j, best_link))
            scores.append(best + texts.nats[texts.said[i]])
        for link in range(len(links) - len(places), len(links)):
            if leader < 0 or scores[link] > scores[leader]:
                leader = link
    return _trace(links, leader)


def _moved_passages(texts: _Texts, pairs: dict[int, int]) -> list[Pair]:
    """Match what is left of both texts once more: films and scripts put their scenes in different orders."""
    said_at = _unmatched_stretches(sorted(pairs), len(texts.said))
    written_at = _unmatched_stretches(sorted(pairs.values()), len(texts.written))
    if not said_at or not written_at:
        return []
    rest = replace(
        texts,
        said=[texts.said[i] for i in said_at],
        written=[texts.written[j] for j in written_at],
        breaks=[texts.breaks[i] for i in said_at],
        turns=[texts.turns[j] for j in written_at],
    )
    if max(map(len, _runs(_anchors(rest), 1)), default=0) < texts.anchor_words:
        return []
    chain = [(said_at[i], written_at[j]) for i, j in _best_chain(rest)]
    enough = MIN_MOVED_WORDS * texts.anchor_words // 3
    passages = [run for run in _runs(chain, WINDOW_SLACK_WORDS) if len(run) >= enough]
    return [pair for run in passages if 2 * len(run) > run[-1][0] - run[0][0] for pair in run]


def _unmatched_stretches(matched: list[int], total: int) -> list[int]:
    gaps = (range(before + 1, after) for before, after in pairwise([-1, *matched, total]))
    return [place for gap in gaps if len(gap) >= MIN_MOVED_WORDS for place in gap]
