"""The page while each save takes two seconds."""

import pytest
from playwright.sync_api import expect

import facetracks
from facetracks.store.corrections import Corrections
from tests.review.pages import answers, card, chosen, entry, press, reviewing, saved, type_name


@pytest.fixture
def page(browser, out):
    with reviewing(browser, out, save_seconds=2) as page:
        entry(page, "Ada").click()
        yield page


def test_a_save_that_ends_takes_neither_the_focus_nor_the_chosen_face(page, out):
    [first] = chosen(page)
    press(page, "Enter")
    [second] = chosen(page)
    page.keyboard.type("Stacy War")
    saved(page, "Named a track Ada")
    expect(page.locator("#name")).to_be_focused()
    assert chosen(page) == [second]
    type_name(page, "ner")
    saved(page, "Stacy Warner")
    assert answers(out) == {first: "Ada", second: "Stacy Warner"}
    assert len(Corrections(out).read()) == 2


def test_keys_clicks_and_an_undo_during_a_save_go_to_the_faces_shown(page, out):
    [first] = chosen(page)
    press(page, "2")
    card(page, 17).click()
    page.locator("#inspector .known button", has_text="Desmond").click()
    assert chosen(page) != [17]
    press(page, "Control+z")
    assert chosen(page) == [17]
    press(page, "4")
    expect(card(page, 17)).to_contain_text("Bruno")
    saved(page, "Named a track Bruno")
    assert answers(out) == {first: "Cleo", 17: "Bruno"}


def test_both_parts_of_a_split_can_be_named_before_it_is_saved(page, out):
    start = facetracks.load(out).tracks[3].start
    card(page, 3).click()
    page.locator("#inspector").get_by_role("button", name="Split").click()
    press(page, "2")
    card(page, 3).first.click()
    press(page, "3")
    saved(page, "Named a track Desmond")
    parts = sorted((track.start, track.name) for track in facetracks.load(out).tracks if track.source == "correction")
    assert parts == [(start, "Desmond"), (pytest.approx(start + 0.2), "Cleo")]


def test_a_key_pressed_during_a_rename_gives_the_new_name(page, out):
    press(page, "m")
    type_name(page, "Adeline")
    page.locator("#merging .primary").click()
    card(page, 3).click()
    press(page, "1", says="Named a track Adeline")
    assert answers(out) == {3: "Adeline"}


def test_checks_are_answered_while_earlier_ones_are_saved(page, out):
    entry(page, "Check accuracy").click()
    expect(page.locator(".choices")).to_be_visible()
    press(page, "1", "Enter", "2", "Enter", "3")
    saved(page, "Answer saved: Cleo")
    expect(page.locator("#confirm")).to_contain_text("Save the answer: Desmond")
    first, second = Corrections(out, "checks").read()
    assert (first.name, second.name) == ("Ada", "Cleo")
    assert first.places != second.places
