"""Automatic captions break their lines by length, wherever the speakers change."""

import textwrap
from pathlib import Path

from facetracks.core.nouns import Cue
from facetracks.text import align, read_transcript
from facetracks.text.pieces import cut_cues
from facetracks.text.subtitles import Subtitles
from facetracks.text.unpunctuated import cut_at_turns
from tests.videos import BROADCAST

TRANSCRIPT = read_transcript(BROADCAST / "lantern.txt")
TURNS = TRANSCRIPT.turns
SAID = [turn.text.lower().rstrip(".") for turn in TURNS]


def pieces_of(lines):
    return cut_cues([Cue(k, k + 1, line) for k, line in enumerate(lines)], set())


def test_lines_are_cut_where_the_speaker_changes():
    pieces = cut_at_turns(pieces_of(textwrap.wrap(" um ".join(SAID[:3]), 60)), TURNS)
    assert [(piece.cue, piece.text) for piece in pieces] == [
        (0, f"{SAID[0]} um"),
        (0, "it was out"),
        (1, "when i locked the gate um"),
        (1, "then somebody came back after"),
        (2, "midnight"),
    ]


def test_punctuated_lines_are_left_to_their_full_stops():
    pieces = pieces_of([f"{SAID[0]} it.", "Was out when I locked the gate."])
    assert cut_at_turns(pieces, TURNS) == pieces


def test_one_stray_word_in_lines_that_heed_their_speakers_is_left():
    pieces = pieces_of([f"{SAID[0]} it", SAID[1].removeprefix("it "), *SAID[2:], *["la"] * 40])
    assert cut_at_turns(pieces, TURNS) == pieces


def test_each_speaker_gets_their_own_words():
    cues = [Cue(k, k + 1, line) for k, line in enumerate(textwrap.wrap(" ".join(SAID), 30))]
    speech = align(Subtitles(Path("auto.vtt"), cues), TRANSCRIPT).speech
    said = [(line.speaker, word) for line in speech for word in line.text.split()]
    assert said == [(turn.speaker, word) for turn, line in zip(TURNS, SAID, strict=True) for word in line.split()]
