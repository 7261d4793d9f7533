import pytest

from facetracks.text.mentions import Kind, find_mentions

CONTEXT = "I know that you and Margot have the key of Vane."


def mentions(text, listed=None, context=CONTEXT):
    found = find_mentions([[context, text]], listed or {}).found
    return [(mention.written, mention.kind) for mention in found if mention.line == 1]


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("I'm Margot.", Kind.OWN_NAME),
        ("My name is Doctor Margot, by the way.", Kind.OWN_NAME),
        ("Margot here.", Kind.OWN_NAME),
        ("This is Margot.", Kind.PRESENTED),
        ("Margot, come in.", Kind.OPENING_CALL),
        ("Come in, Dr. Margot.", Kind.CLOSING_CALL),
        ("<i>Come in,\nMargot</i> [door creaks]", Kind.CLOSING_CALL),
        ("Hey Margot!", Kind.GREETING),
        ("Stop. Margot!", Kind.LONE_CALL),
        ("You must be Margot.", Kind.LONE_CALL),
        ("Ask Margot.", Kind.THIRD_PERSON),
        ("I'm Margot's cousin.", Kind.THIRD_PERSON),
        ('He said, "Come in, Margot."', Kind.THIRD_PERSON),
        ("My friend, Margot, is late.", Kind.THIRD_PERSON),
    ],
)
def test_how_a_name_is_said(text, kind):
    assert mentions(text) == [("Margot", kind)]


def test_a_radio_call_names_both_ends():
    assert mentions("Margot to Captain Vane.") == [("Margot", Kind.OWN_NAME), ("Vane", Kind.LONE_CALL)]


@pytest.mark.parametrize("text", ["Yes, Captain.", "Sorry, Honey.", "Oh, God.", "Hi, Mom.", "Fascinating, that."])
def test_ranks_pet_names_and_first_words_are_no_names(text):
    assert mentions(text) == []


def test_a_name_that_is_a_common_word_needs_its_capital():
    context = "I hope that you and Hope have hope."
    assert mentions("Hope you like it. I hope so.", context=context) == []
    assert mentions("Hope, sit down.", context=context) == [("Hope", Kind.OPENING_CALL)]


def test_a_wife_is_not_her_husband():
    assert mentions("Mr. Vane and Mrs. Vane left.") == [("Vane", Kind.THIRD_PERSON), ("Mrs. Vane", Kind.THIRD_PERSON)]


def test_a_listed_name_is_found_by_its_unshared_parts():
    listed = {"margotvane": "Margot Vane", "ivovane": "Ivo Vane"}
    assert find_mentions([["IVO, IS THAT VANE WITH YOU?"]], listed).listed == {("ivo",): "Ivo Vane"}


def test_other_languages_have_only_the_listed_names():
    text, context = "Komm her, Schatz. Wo ist der Schlüssel, Jörg?", "Das weiß nur der Kapitän."
    assert mentions(text, context=context) == []
    assert mentions(text, {"jorg": "Jörg"}, context) == [("Jörg", Kind.CLOSING_CALL)]
