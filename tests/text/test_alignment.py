import json
import pickle
import random
from dataclasses import asdict
from itertools import pairwise
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from facetracks.core.nouns import Cue
from facetracks.text import (
    Subtitles,
    Transcript,
    TranscriptMismatch,
    align,
    matched_share,
    read_subtitles,
    read_transcript,
    unify_speakers,
)
from facetracks.text.turns import Turn


def subtitles_of(texts):
    return Subtitles(Path("episode.srt"), [Cue(2.0 * n, 2.0 * n + 2, text) for n, text in enumerate(texts)])


def transcript_of(lines):
    return Transcript(Path("episode.txt"), [Turn(speaker, "character", text) for speaker, text in lines])


def speakers(texts, lines=None):
    return [line.speaker for line in align(subtitles_of(texts), lines and transcript_of(lines)).speech]


def invented_lines(seed, count):
    """Dialogue in made-up words, as unevenly common as those of a real language."""
    words = [a + b + c + d for a in "bdkmst" for b in "aeou" for c in "fprvz" for d in "aeou"]
    rng = random.Random(seed)
    weights = [1 / rank for rank in range(1, len(words) + 1)]
    texts = [" ".join(rng.choices(words, weights, k=rng.randint(4, 12))).capitalize() + "." for _ in range(count)]
    return [(("Ada", "Ben", "Cleo")[n % 3], text) for n, text in enumerate(texts)]


@pytest.mark.parametrize("layout", ["txt", "html", "screenplay.txt", "fountain", "csv", "json"])
def test_every_layout_gives_the_same_speech(samples, layout):
    alignment = align(read_subtitles(samples / "lighthouse.srt"), read_transcript(samples / f"lighthouse.{layout}"))
    speech = unify_speakers({"": alignment.speech})[0][""]
    assert [(line.start, line.speaker.title(), line.kind) for line in speech] == [
        (1.0, "", "none"),
        (5.0, "Margot", "voice"),
        (8.0, "Tobias", "character"),
        (9.586, "Margot", "character"),
        (11.0, "Tobias", "character"),
        (13.6, "Tobias", "character"),
        (16.0, "", "none"),
        (18.0, "Man", "generic"),
        (21.0, "Margot", "character"),
        (24.0, "All", "group"),
    ]
    assert speech[1].scene == speech[5].scene < speech[7].scene == speech[9].scene
    assert json.loads(json.dumps(asdict(alignment)))["matched_share"] == alignment.matched_share


@pytest.mark.parametrize(
    ("first", "second", "typed"),
    [
        ("Où est passée la clé ?", "Déjà rangée, évidemment.", "Deja rangee, evidemment."),
        ("Где лежит ключ от маяка?", "Всё ещё под ковриком.", "Все еще под ковриком"),
        ("灯塔的钥匙在哪里？", "还在门口的垫子下面。", "还在，门口垫子下面"),
        ("灯台の鍵はどこですか？", "まだマットの下にあります。", "まだ マットの下に あります"),
        ("กุญแจประภาคารอยู่ที่ไหน", "ยังอยู่ใต้พรมหน้าประตู", "ยังอยู่ ใต้พรมหน้าประตู"),
        ("चाबी कहाँ रखी है?", "अभी भी चटाई के नीचे।", "अभी भी चटाई के नीचे"),
    ],
)
def test_other_scripts(saved, first, second, typed):
    transcript = read_transcript(saved("script.txt", f"小明：{first}\nЗоя: {typed}\n"))
    speech = align(subtitles_of([f"{first}\n{second}"]), transcript).speech
    assert [(line.speaker, line.text) for line in speech] == [("小明", first), ("Зоя", second)]


def test_two_speakers_without_a_dash_or_punctuation():
    lines = [("Ada", "Is the ferry late?"), ("Ben", "It sank."), ("Ada", "Again?")]
    assert speakers(["is the ferry late\nit sank", "again"], lines) == ["Ada", "Ben", "Ada"]


def test_slips_of_ocr_and_spoken_forms_still_match():
    transcript = transcript_of([("Ada", "I'll say we're going to sail, all right? Don't stop rowing.")])
    assert matched_share(subtitles_of(["l'Il say we' re gonna sail, alright? don t stop rowin'"]), transcript) == 1


def test_a_dash_decides_between_equal_words():
    lines = [("Ada", "Do you know the way?"), ("Ben", "Yes."), ("Ada", "Yes, but in the dark?")]
    assert speakers(["- Do you know the way?\n- Yes.", "But in the dark?"], lines) == ["Ada", "Ben", "Ada"]


def test_another_spelling_is_named_and_a_missing_interjection_is_not():
    lines = [("Ada", "Hold the lamp for me, and keep it still."), ("Ben", "Okey-dokey."), ("Ada", "Now the wick.")]
    texts = ["- Hold the lamp for me,\n- Sure.", "and keep it still.", "Okeydoke.", "Now the wick."]
    assert speakers(texts, lines) == ["Ada", "", "Ada", "Ben", "Ada"]


def test_action_below_a_line_is_not_speech_but_a_second_sentence_is(saved):
    text = "Ada: Hold the lamp.\nKeep it very still.\nA gull lands on the rail.\nBen: It is heavy."
    speech = align(
        subtitles_of(["Hold the lamp.", "Keep it very still.", "A storm!", "It is heavy."]),
        read_transcript(saved("a.txt", text)),
    ).speech
    assert [line.speaker for line in speech] == ["Ada", "Ada", "", "Ben"]


def test_passages_that_one_side_lacks_stay_unnamed():
    common, recap, cut = invented_lines(0, 120), invented_lines(1, 40), invented_lines(2, 60)
    said = common[:60] + [("", text) for _, text in recap] + common[60:]
    assert speakers([text for _, text in said], common[:60] + cut + common[60:]) == [name for name, _ in said]


def test_scenes_in_another_order_are_found():
    lines = invented_lines(3, 150)
    said = lines[100:130] + lines[:100] + lines[130:]
    assert speakers([text for _, text in said], lines) == [name for name, _ in said]


@pytest.mark.parametrize("length", [1, 3, 40])
def test_a_clip_aligns_with_the_whole_transcript(length):
    lines = invented_lines(4, 600)
    clip = lines[400 : 400 + length]
    assert speakers([text for _, text in clip], lines) == [name for name, _ in clip]


def test_text_that_repeats_keeps_its_place():
    lines = [(f"Keeper{'abcdefgh'[copy]}", text) for copy in range(8) for _, text in invented_lines(5, 30)]
    assert speakers([text for _, text in lines], lines) == [name for name, _ in lines]


def test_a_transcript_of_a_part_is_used_with_a_warning():
    lines = invented_lines(6, 200)
    alignment = align(subtitles_of([text for _, text in lines]), transcript_of(lines[:30]))
    assert [line.speaker for line in alignment.speech] == [name for name, _ in lines[:30]] + [""] * 170
    assert "stay unnamed" in alignment.warnings[0]


@pytest.mark.parametrize(
    ("cues", "turns", "cause"), [(300, 300, "another episode"), (5, 300, "another episode"), (300, 4, "cut off")]
)
def test_the_wrong_transcript_is_refused(cues, turns, cause):
    subtitles = subtitles_of([text for _, text in invented_lines(7, cues)])
    transcript = transcript_of(invented_lines(8, turns))
    share = f"{matched_share(subtitles, transcript):.0%}"
    with pytest.raises(TranscriptMismatch, match=f"only {share} of the words.*{cause}") as refusal:
        align(subtitles, transcript)
    assert str(pickle.loads(pickle.dumps(refusal.value))) == str(refusal.value)


def test_name_tags_stand_in_for_a_transcript():
    tagged = {
        "ADA: If the lamp is out,": ["ADA"],
        "we row home.": ["ADA"],
        "Nobody rows.": [""],
        "- BEN (O.S.): Who is there?\n- Me.": ["BEN", ""],
        "MAN 2:\nAhoy!": ["MAN 2"],
        "[Cleo] Over here.": ["Cleo"],
        "[sighs] Listen: it is 10:30.": [""],
        "Remember: no matches.": [""],
        "(LAUGHING) Fine.": [""],
    }
    assert speakers(list(tagged)) == [name for names in tagged.values() for name in names]


def test_a_voice_names_its_cue_and_no_speakers_at_all_is_said():
    assert align(Subtitles(Path("a.vtt"), [Cue(0, 1, "Hi.", "Ada")]), None).speech[0].speaker == "Ada"
    assert "names no speakers" in align(subtitles_of(["Hi."]), None).warnings[0]


def test_a_tag_overrules_the_transcript_only_with_one_of_its_cast():
    lines = [("Ada", "Bring the long ladder."), ("Ada", "And the short one too."), ("Ben", "Both are wet.")]
    texts = ["Bring the long ladder.", "BEN: And the short one too.", "BENNY: Both are wet."]
    assert speakers(texts, lines) == ["Ada", "BEN", "Ben"]


@given(
    st.lists(
        st.lists(
            st.sampled_from(["- ", "\n", "ADA: ", "(sighs)", "♪", "Yes. ", "no ", "...", "["]), min_size=1, max_size=8
        ).map("".join),
        min_size=1,
        max_size=6,
    )
)
def test_the_parts_of_each_cue_fill_it_exactly(texts):
    subtitles = subtitles_of(["Hold the lamp.", *texts])
    transcript = transcript_of([("Ada", "Hold the lamp."), *[("Ben", "Yes."), ("Cleo", "No.")] * 4])
    speech = align(subtitles, transcript if matched_share(subtitles, transcript) > 0.5 else None).speech
    assert (speech[0].start, speech[-1].end) == (0, subtitles.cues[-1].end)
    assert all(a.start <= a.end == b.start for a, b in pairwise(speech))
    assert {cue.start for cue in subtitles.cues} <= {line.start for line in speech}


def test_real_pairs_align_and_their_neighbours_are_refused(data):
    folders = sorted((data / "text").iterdir())
    transcripts = [read_transcript(next(p for p in f.glob("transcript.*") if ".alt" not in p.name)) for f in folders]
    for number, folder in enumerate(folders):
        subtitles = read_subtitles(min(folder.glob("subtitles*")))
        speech = align(subtitles, transcripts[number]).speech
        assert sum(bool(line.speaker) for line in speech) > 0.75 * len(speech), folder.name
        words = {word.strip(".") for line in speech for word in line.speaker.lower().split()}
        assert not words & {"scene", "int", "ext", "cut", "by", "act", "note", "producer"}, folder.name
        assert matched_share(subtitles, transcripts[number - 1]) < 0.1, folder.name
