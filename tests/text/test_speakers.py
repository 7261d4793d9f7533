import pytest
from hypothesis import given
from hypothesis import strategies as st

from facetracks.core.errors import InputError
from facetracks.core.nouns import Speech
from facetracks.text import read_cast_list, unify_speakers
from facetracks.text.names import parse_speaker


def lines(labels, text="Well."):
    return [Speech(n, n + 1, parse_speaker(label)[0], text, parse_speaker(label)[1]) for n, label in enumerate(labels)]


def apart(labels, text="Well."):
    """Lines in which the speakers only ever answer somebody else."""
    return lines([name for label in labels for name in (label, "Zed")], text)


def names(speech, **options):
    return [line.speaker for line in unify_speakers({"": speech}, **options)[0][""] if line.speaker != "Zed"]


@pytest.mark.parametrize(
    ("usual", "odd"),
    [
        ("Margot", "MARGOT (V.O.)"),
        ("Margot", "MRGT"),
        ("Margot", "MARG"),
        ("Margot", "Mragot"),
        ("Margot", "AMRGOT"),
        ("Margot", "Marot"),
        ("Margot", "Mar got"),
        ("Margot", "Margot Vane"),
        ("Margot Vane", "Vane"),
        ("Vane", "Dr. Vane"),
        ("Carlos", "CARL OS"),
        ("Zoë", "ZOE"),
        ("Маргарита", "Маргрита"),
    ],
)
def test_spellings_become_one_name_and_are_reported(usual, odd):
    unified, merges = unify_speakers({"": apart([usual] * 5 + [odd])})
    assert {line.speaker for line in unified[""]} == {usual, "Zed"}
    assert [(merge.spelling, merge.name) for merge in merges] == [(parse_speaker(odd)[0], usual)]


@pytest.mark.parametrize(
    ("usual", "other"),
    [
        ("Red Seven", "Red Eleven"),
        ("Unit 12", "Unit 13"),
        ("Agent K", "Agent J"),
        ("Mr. Vane", "Mrs. Vane"),
        ("Vane", "Mrs. Vane"),
        ("Margot", "Young Margot"),
        ("Margot", "Margot's Mother"),
        ("Mark", "Mary"),
        ("Daniel", "Daniela"),
        ("Jon", "Don"),
        ("Jojo Nash", "JON"),
        ("Margot", "Man"),
        ("민수", "민주"),
    ],
)
def test_different_people_stay_two(usual, other):
    assert len(set(names(apart([usual] * 12 + [other] * 2)))) == 2


def test_like_names_stay_two_if_they_talk_to_each_other_or_are_both_said():
    assert "Margit" in names(apart(["Margot"] * 9) + lines(["Margot", "Margit", "Margot"]))
    assert "Margit" in names(apart(["Margot"] * 9 + ["Margit"], text="Hello, Margit."))


@pytest.mark.parametrize(
    ("one", "other", "turns"),
    [
        ("Lisa", "Lisa Cameron", (40, 8)),
        ("Lisa", "Lisa Cameron", (3, 4)),
        ("Vane", "Dr. Vane", (9, 9)),
        ("Kristen", "Kirsten", (90, 9)),
        ("Margot Browne", "Margot Brown", (9, 8)),
    ],
)
def test_two_names_with_many_lines_each_are_two_people_unless_the_user_says_otherwise(saved, one, other, turns):
    speech = apart([one] * turns[0] + [other] * turns[1])
    assert set(names(speech)) == {one, other}
    cast_list = read_cast_list(saved("cast.toml", f'[aliases]\n"{other}" = ["{one}"]'))
    assert set(names(speech, cast_list=cast_list)) == {other}


def test_a_full_name_mistyped_a_few_times_is_one_person():
    assert set(names(apart(["Margot Browne"] * 4 + ["Margot Brown"] * 3))) == {"Margot Browne"}
    assert len(set(names(apart(["Mr. Browne"] * 4 + ["Mr. Brown"] * 3)))) == 2


def test_like_names_that_never_share_an_episode_stay_two_and_the_user_is_told():
    unified, merges = unify_speakers({"1": apart(["Margot"] * 9), "2": apart(["Margot Vane"] * 9)})
    assert [speech[0].speaker for speech in unified.values()] == ["Margot", "Margot Vane"]
    assert [str(merge).partition(" (")[0] for merge in merges] == ["Kept Margot apart from Margot Vane"]


def test_a_name_that_fits_two_is_left_alone():
    assert "Vane" in names(apart(["Margot Vane", "Tobias Vane"] * 3 + ["Vane"]))


def test_a_season_shares_its_names_and_keeps_the_kinds():
    unified, _ = unify_speakers({"1": apart(["Margot"]), "2": apart(["MRGT", "MRGT (O.S.)", "All"])})
    assert [(line.speaker, line.kind) for line in unified["2"][::2]] == [
        ("Margot", "character"), ("Margot", "voice"), ("All", "group"),
    ]  # fmt: skip


def test_an_ending_spelled_by_ear_in_another_episode():
    unified, _ = unify_speakers({"1": apart(["Rosie"] * 9), "2": apart(["Rosey"] * 8)})
    assert unified["2"][0].speaker == "Rosie"


def test_known_spellings_win_and_never_merge():
    assert set(names(apart(["MARGOT"] * 4 + ["MRAGOT"]), known=["Margot Vane"])) == {"Margot Vane"}
    assert set(names(apart(["Margot"] * 9 + ["Margit"]), known=["Margot", "Margit"])) == {"Margot", "Margit"}


@pytest.mark.parametrize(
    ("label", "turns", "kind"),
    [
        ("Doctor", 40, "character"),
        ("Doctor", 5, "generic"),
        ("Person", 40, "generic"),
        ("Old man 2", 40, "generic"),
        ("unknown", 40, "generic"),
    ],
)
def test_only_a_role_with_a_leads_share_becomes_a_character(label, turns, kind):
    assert unify_speakers({"": apart([label] * turns)})[0][""][0].kind == kind


def test_the_cast_list_has_the_last_word(samples):
    cast_list = read_cast_list(samples / "cast.toml")
    unified, merges = unify_speakers({"": apart(["MRGT", "MARGOT", "Mragot", "Man", "Parrot", "TOBIAS"])}, cast_list)
    assert [(line.speaker, line.kind) for line in unified[""][::2]] == [
        *[("Margot Vane", "character")] * 3,
        ("Postman", "character"),
        ("Parrot", "generic"),
        ("Tobias", "character"),
    ]
    assert "Read Man as Postman (the cast list)" in map(str, merges)
    assert [cast_list.resolve(name) for name in ("margot", "PARROT", "Ivo")] == ["Margot Vane", None, "Ivo"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("names = [Ada]", "not valid TOML"),
        ("name = []", "unknown key 'name'"),
        ("version = 2", "version 2"),
        ('ignore = "Ada"', "must be a list"),
        ('[aliases]\nAda = ["A"]\nAnn = ["a"]', "both 'Ada' and 'Ann'"),
        ('[aliases]\nAda = ["A"]\nignore = ["Ben"]', "move it above"),
        ('names = ["Unknown"]', "kept for faces outside"),
    ],
)
def test_cast_list_refusals(saved, text, cause):
    with pytest.raises(InputError, match=cause):
        read_cast_list(saved("cast.toml", text))


@given(st.lists(st.sampled_from(["Margot", "MRGT", "Mragot", "Margot Vane", "Vane", "Dr. Vane", "Tobias", "Man", ""])))
def test_only_names_change_and_every_change_of_letters_is_reported(labels):
    speech = lines(labels)
    unified, merges = unify_speakers({"": speech})
    reported = {(merge.spelling, merge.name) for merge in merges}
    for before, after in zip(speech, unified[""], strict=True):
        assert (before.start, before.text, before.kind) == (after.start, after.text, after.kind)
        assert before.speaker.lower() == after.speaker.lower() or (before.speaker, after.speaker) in reported
