import numpy as np
import pytest

from facetracks.core.nouns import Speech
from facetracks.evidence.cues import weighted
from facetracks.evidence.line_weights import TURNS
from facetracks.evidence.turns import has_words, split_at_dashes, turn_cues
from facetracks.text import align, read_subtitles


def line(text, start=0.0):
    return Speech(start, start + 2, "", text, "none")


def test_a_cue_is_split_at_the_subtitlers_dash_and_not_at_a_pause(tmp_path):
    cues = ["- Who rang?\n- The harbour.", "It was - well - late.", "- ADA: Go.\n- Now?"]
    text = "".join(f"{n}\n00:00:0{2 * n},000 --> 00:00:0{2 * n + 2},000\n{cue}\n\n" for n, cue in enumerate(cues, 1))
    (tmp_path / "a.srt").write_text(text)
    lines, after_dash = split_at_dashes(align(read_subtitles(tmp_path / "a.srt"), None).speech)
    assert [one.text for one in lines] == ["Who rang?", "The harbour.", "It was - well - late.", "Go.", "Now?"]
    assert after_dash[:3].tolist() == [False, True, False]
    assert lines[0].start == 2 < lines[0].end == lines[1].start < lines[1].end == 4


@pytest.mark.parametrize("text", ["[door slams]", "♪ Over the sea ♪", "...", ""])
def test_sounds_and_songs_need_no_speaker(text):
    assert not has_words(line(text)) and has_words(line("[sighs] Yes."))


def test_a_sentence_keeps_its_speaker_and_a_dash_changes_it():
    lines, after_dash = split_at_dashes([line("I told you"), line("to wait. - I did.", 2), line("Later.", 30)])
    pairs, cues = turn_cues(lines, after_dash)
    assert pairs.tolist() == [[0, 1], [1, 2]]
    assert np.sign(weighted(cues, TURNS)).tolist() == [1, -1]
