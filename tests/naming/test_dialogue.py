import random
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import facetracks
from facetracks.core.nouns import Speech
from facetracks.naming import dialogue_turns
from facetracks.naming.dialogue import fitted_weights
from facetracks.text import CastList
from facetracks.text.names import name_key
from tests.talk import NAMES, REMARKS, by_speaker, conversation


def cast(*names, ignored=()):
    return CastList({name_key(name): name for name in names}, frozenset(map(name_key, ignored)))


def accepted(lines, cast_list=None, known=None):
    found = facetracks.name_speakers({"pilot": lines}, cast_list, known)
    return {speaker: entry.name for speaker, entry in found.items() if entry.accepted}


def test_people_get_the_names_that_they_answer_to():
    assert accepted(conversation()) == by_speaker()


def test_the_supporting_lines_are_given_by_their_place_in_the_input():
    episodes = {"one": conversation(), "empty": [], "two": conversation(seed=1)[::-1]}
    lines = facetracks.name_speakers(episodes)["S0"].lines
    assert {episode for episode, _ in lines} == {"one", "two"}
    assert all("Margot" in episodes[episode][index].text for episode, index in lines)


def test_leads_are_named_among_many_extras_and_lines_without_a_speaker():
    chance = random.Random(0)
    lines = [
        replace(line, speaker=chance.choices([line.speaker, "", f"extra {number}"], (75, 10, 15))[0])
        for number, line in enumerate(conversation(scenes=60))
    ]
    assert len({line.speaker for line in lines}) > 100
    assert accepted(lines) == by_speaker()


def test_names_that_fit_nobody_are_not_given():
    lines = conversation(scenes=60)
    speakers = [line.speaker for line in lines]
    random.Random(0).shuffle(speakers)
    assert accepted([replace(line, speaker=speaker) for line, speaker in zip(lines, speakers, strict=True)]) == {}


def test_one_call_is_only_a_suggestion():
    lines = conversation((None,) * 6)
    lines[40] = replace(lines[40], text="Hello, Margot.")
    found = facetracks.name_speakers({"pilot": lines})
    assert found[lines[41].speaker].name == "Margot"
    assert not any(entry.accepted for entry in found.values())


def test_the_forms_of_a_name_are_joined_and_relatives_kept_apart():
    remarks = (*REMARKS, "Where is Dr. Margot Vane?", "Ask Ivo Quill or Odile Quill.")
    lines = conversation([("Margot", "Marg", "Dr. Vane"), *NAMES[1:]], remarks=remarks, scenes=60)
    assert accepted(lines) == by_speaker(("Margot Vane", "Tobias", "Ivo Quill", "Odile Quill", *NAMES[4:]))


@pytest.mark.parametrize("word", ["Captain", "Sweetheart", "Dad", "Harbour"])
def test_a_rank_a_pet_name_or_a_place_is_not_a_name(word):
    lines = conversation((word, *NAMES[1:]), remarks=(*REMARKS, "It is in the Harbour."))
    assert accepted(lines) == by_speaker((None, *NAMES[1:]))


def test_a_cast_list_spells_narrows_and_ignores():
    found = facetracks.name_speakers({"pilot": conversation()}, cast("Margot Vane", "Tobías", ignored=["Ivo"]))
    assert {entry.name for entry in found.values() if entry.accepted} == {"Margot Vane", "Tobías"}
    assert found["S3"].name == "Odile"
    assert "Ivo" not in {entry.name for entry in found.values()}


def test_known_names_are_taken():
    assert accepted(conversation(), known={"S0": "Margot Vane"}) == by_speaker((None, *NAMES[1:]))
    assert accepted(conversation(), known={"S0": "Tobias"}) == by_speaker((None, None, *NAMES[2:]))


def test_a_name_is_surer_when_its_rival_has_another():
    lines = conversation((None, None, None), scenes=4)
    lines[5] = replace(lines[5], text="Hello, Margot.")
    alone = facetracks.name_speakers({"pilot": lines})[lines[6].speaker]
    rivals = {line.speaker: "Tobias" for line in lines if line.speaker not in (lines[5].speaker, lines[6].speaker)}
    assert facetracks.name_speakers({"pilot": lines}, known=rivals)[lines[6].speaker].confidence > alone.confidence


@pytest.mark.parametrize("case", [str.upper, str.lower, str.title])
def test_text_in_one_case_gives_suggestions_or_the_listed_names(case):
    names = ("honestly", *NAMES[1:])
    lines = [replace(line, text=case(line.text)) for line in conversation(names)]
    assert accepted(lines) == {}
    assert facetracks.name_speakers({"pilot": lines})["S1"].name == "Tobias"
    assert accepted(lines, cast(*NAMES)) == by_speaker((None, *NAMES[1:]))


@pytest.mark.parametrize(
    ("names", "calls", "remarks"),
    [
        (("Jörg", "Grete", "Uwe", "Anke"), ("Brennt die Lampe, {}?",), ("Die Flut kommt, Schatz.", "Ja, Kapitän.")),
        (("Иван", "Ольга", "Пётр", "Зоя"), ("{}, где лампа?",), ("Скоро прилив.",)),
        (("小明", "王芳", "李大海", "阿珍"), ("{}，灯亮了吗？", "{}你看这个"), ("涨潮了。", "绳子在我这里")),
        (("太郎", "さくら", "ケン", "美咲"), ("{}さん、灯はついた？", "ありがとう{}"), ("潮が満ちてきた。",)),
        (("สมชาย", "มาลี", "วิชัย", "นิดา"), ("{}ไฟติดหรือยัง", "ขอบคุณนะ {}"), ("น้ำขึ้นแล้ว",)),
        (("민수", "지우", "서아", "준호"), ("{}야, 불 켰어?",), ("물이 들어온다.",)),
        (("سمير", "ليلى", "كريم", "هدى"), ("أين المصباح يا {}؟",), ("جاء المد.",)),
    ],
)
def test_other_languages_work_from_the_cast_list_and_the_turns(names, calls, remarks):
    lines = conversation(names, calls, remarks)
    assert accepted(lines) == {}
    assert accepted(lines, cast(*names)) == by_speaker(names)


def test_a_mention_falls_on_some_line_with_probability_one():
    lines = conversation(scenes=5)
    turns = dialogue_turns.read_turns([lines[:25], [replace(lines[25], speaker=""), *lines[26:]]])
    model = dialogue_turns.MentionModel.of(turns, fitted_weights(False).roles)
    line = np.arange(len(lines))
    pairs = np.divmod(np.arange(len(lines) * len(turns.speakers)), len(turns.speakers))
    ratios = np.exp(model.evidence(line, line, np.full(len(lines), 2), np.ones(len(lines)), pairs))
    assert ratios.reshape(len(lines), -1).mean(axis=0) == pytest.approx(1)


WORDS = st.sampled_from(
    ["Margot", "Vane", "Mrs.", "Dr.", "I'm", "the", "to", "you", ",", "?", '"', "-", "小明", "'s", "["]
)
LINES = st.builds(
    lambda start, speaker, words: Speech(start, start + 1, speaker, " ".join(words)),
    st.integers(0, 30),
    st.sampled_from(["", "A", "B", "C"]),
    st.lists(WORDS, max_size=8),
)


@given(st.lists(st.lists(LINES, max_size=12), max_size=3), st.sampled_from([None, cast("Margot Vane", "小明")]))
def test_any_lines_give_probabilities_and_no_name_twice(episodes, cast_list):
    found = facetracks.name_speakers({str(n): lines for n, lines in enumerate(episodes)}, cast_list).values()
    assert all(0 < entry.confidence <= 1 for entry in found)
    names = [entry.name for entry in found if entry.accepted]
    assert len(names) == len(set(names))


def test_a_few_lines_of_introductions_are_enough():
    texts = ("Hello, I'm Margot.", "Hello, Margot. I'm Tobias.", "Thanks, Tobias.", "Goodbye, Margot.")
    lines = [Speech(2 * n, 2 * n + 2, f"S{n % 2}", text) for n, text in enumerate(texts)]
    assert {who: entry.name for who, entry in facetracks.name_speakers({"": lines}).items()} == by_speaker(NAMES[:2])


def test_two_speakers_never_get_one_surname():
    found = accepted(conversation(("Doctor Vane", "Ensign Vane", *NAMES[2:])))
    assert list(found.values()).count("Vane") == 1
