import random
from dataclasses import replace

import pytest

from facetracks.core.nouns import Speech
from facetracks.core.words import Word
from facetracks.text.recognised import LONGEST_LINE_SECONDS, cues_of, place_by_words

WORD_SECONDS = 0.25


def said(text, start=0.0):
    return [Word(start + k * WORD_SECONDS, start + (k + 1) * WORD_SECONDS, f" {w}") for k, w in enumerate(text.split())]


def test_lines_end_at_sentences_and_pauses_but_not_at_a_title():
    words = said("Is Dr. Okafor in? Not today. Then I") + said("will wait ...", 3) + said("♪", 9)
    assert [(cue.start, cue.end, cue.text) for cue in cues_of(words)] == [
        (0, 1, "Is Dr. Okafor in?"),
        (1, 1.5, "Not today."),
        (1.5, 2, "Then I"),
        (3, 3.75, "will wait ..."),
    ]


def test_a_script_without_spaces_gets_none():
    words = [Word(k / 4, (k + 1) / 4, text) for k, text in enumerate(["你", "好。", "再", "见。"])]
    assert [cue.text for cue in cues_of(words)] == ["你好。", "再见。"]


def test_speech_without_punctuation_is_cut_into_short_lines():
    cues = cues_of(said("on and " * 4000))
    assert max(cue.end - cue.start for cue in cues) <= LONGEST_LINE_SECONDS
    assert " ".join(cue.text for cue in cues) == ("on and " * 4000).strip()


def script(seed):
    rng = random.Random(seed)
    vocabulary = ["".join(random.Random(number).choices("bcdfghjkmaeou", k=6)) for number in range(500)]
    texts = [" ".join(rng.choices(vocabulary, k=8)) for _ in range(200)]
    return [Speech(3 * number, 3 * number + 2, "AB"[number % 2], text) for number, text in enumerate(texts)]


def heard(lines, seed):
    """With a fifth of the words wrong."""
    rng = random.Random(seed)
    words = [word for line in lines for word in said(line.text, line.start)]
    return [replace(word, text=" um") if rng.random() < 0.2 else word for word in words]


@pytest.mark.parametrize("seed", range(5))
def test_an_excerpt_is_placed_around_a_cut_with_a_line_that_was_not_heard(seed):
    lines = script(seed)
    shown = [replace(line, start=3 * k + 1, end=3 * k + 3) for k, line in enumerate(lines[100:110] + lines[113:123])]
    assert place_by_words(lines, heard(shown[:4] + shown[5:], seed)) == shown


def test_the_text_of_another_episode_is_not_placed_by_a_shared_recap():
    assert place_by_words(script(0), heard(script(0)[:10] + script(1)[10:], 0)) == []
    assert place_by_words(script(0), []) == []
