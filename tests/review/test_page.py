from dataclasses import replace

import av
import pytest
from playwright.sync_api import expect

import facetracks
from facetracks.demo import SETTINGS
from facetracks.naming.outcome import CalledName
from facetracks.review import app
from facetracks.review.access import private_link
from facetracks.review.people import introduction
from facetracks.review.server import serving
from facetracks.review.session import track_ref
from facetracks.store.corrections import Corrections
from facetracks.store.results import Attribution
from tests.browsing import AWKWARD_NAMES, tab
from tests.review.pages import answers, card, chosen, entry, move_video, press, reviewing, saved, type_name


def merge(page, name):
    press(page, "m")
    page.keyboard.insert_text(name)
    press(page, "Enter")
    page.locator("#merging .primary").click()


def test_two_servers_work_in_one_browser_and_a_browser_without_the_address_is_refused(browser, out):
    with serving(out) as first, serving(out) as second, private_link(second) as link, browser.new_context() as context:
        pages = [context.new_page(), context.new_page()]
        assert pages[0].goto(first.split("?")[0]).status == 403
        for page, address in zip(pages, (first, link), strict=True):
            page.goto(address)
            expect(entry(page, "Ada")).to_be_visible()
        for page in pages:
            assert "token" not in page.url
            page.reload()
            expect(entry(page, "Ada")).to_be_visible()


def test_a_correction_spreads_and_outlives_the_server_and_a_run_with_other_settings(browser, out):
    name = "Zoë O'Neil"
    with reviewing(browser, out) as page:
        type_name(page, name)
        saved(page, f"Named a track {name}")
        assert [correction.name for correction in Corrections(out).read()] == [name]
        expect(page.locator("#changes .face")).to_have_text(f"{name}was unknown")
    assert (out / "Harbour Cafe S01E01" / "tracks.csv").read_text("utf-8").count(name) == 2

    with reviewing(browser, out) as page:
        expect(entry(page, name).locator("small")).to_have_text("2")
        old = facetracks.load(out).episodes[0].record.video_info.features_key
        settings = SETTINGS.changed(vision={"start": 10, "end": 30, "detection_pixels": 448}, naming={"metric": "none"})
        result = facetracks.identify(out / "episode", out, settings=settings)
        assert result.episodes[0].record.video_info.features_key != old
        assert [track.name for track in result.tracks if track.source == "correction"] == [name]
        expect(page.locator("#status")).to_contain_text("changes made elsewhere")
        entry(page, name).click()
        expect(page.locator(".grid .answered")).to_have_count(1)


def test_every_action_by_keyboard_and_the_history(browser, out):
    with reviewing(browser, out) as page:
        entry(page, "Ada").click()
        press(page, "Enter", says="Named a track Ada")
        press(page, "u", says="outside the cast")
        press(page, "z", says="Undone")
        press(page, "Control+Shift+Z", says="Redone")
        [removed] = chosen(page)
        press(page, "x", says="as not a face")
        expect(page.locator(".box.chosen")).to_be_visible()
        press(page, ".", "s", says="Split a track")
        expect(page.locator('.grid [aria-pressed="true"] small')).to_have_text("Second part")
        press(page, "Shift+ArrowLeft", "2", says="Named 2 tracks Cleo")
        card(page, 0).click()
        page.locator("#lines summary").click()
        page.locator("#speaker-0").fill("bruno")
        press(page, "Enter", says="Gave a line to Bruno")
        entry(page, "Person 1").click()
        press(page, "a")
        type_name(page, AWKWARD_NAMES[0])
        saved(page, f"Named 2 tracks {AWKWARD_NAMES[0]}")
        entry(page, "Bruno").click()
        merge(page, AWKWARD_NAMES[1])
        saved(page, "Renamed Bruno")
        expect(page.locator("main h2")).to_have_text(AWKWARD_NAMES[1])
        expect(page.locator(".box.chosen")).to_have_text(AWKWARD_NAMES[1])

        entry(page, "Not faces").click()
        assert chosen(page) == [removed]
        entry(page, "History").click()
        step = page.locator(".step", has_text="not a face")
        step.locator(f'.face[data-row="{removed}"]').click()
        expect(page.locator(".who h3")).to_have_text("Not a face")
        step.get_by_role("button", name="Undo").click()
        saved(page, "Undone")
        expect(step.get_by_role("button", name="Redo")).to_be_visible()
    kinds = [correction.kind for correction in Corrections(out).read()]
    assert kinds == ["name", "name", "split", "name", "name", "speaker", "name", "name", "merge"]


def test_enter_saves_the_name_that_a_doubtful_card_suggests(browser, out):
    def doubt(route):
        state = route.fetch().json()
        for track in state["episodes"][0]["tracks"]:
            if track[0] == 11:
                track[7:10] = "doubt", 0, "Cleo"
        route.fulfill(json=state)

    with reviewing(browser, out) as page:
        page.route("**/api/state*", doubt)
        page.reload()
        expect(page.locator("#confirm")).to_contain_text("Name this face Cleo")
        press(page, "Enter", says="Named a track Cleo")
    assert answers(out) == {11: "Cleo"}


def test_a_name_typed_outside_the_field_is_no_shortcut(browser, session):
    session.merge("Harbour Cafe", "Cleo", "Raj")
    corrections = session.corrections.read()
    with reviewing(browser, session.out) as page:
        entry(page, "Ada").click()
        for name in ("Cameron", "Max", "Zoe", "susan", "ursula", "dexter", "raj"):
            page.keyboard.type(name)
            expect(page.locator("#name")).to_have_value(name)
            press(page, "Escape")
        page.keyboard.type("rbruno")
        expect(page.locator("#inspector > form button")).to_contain_text("Name this face Bruno")
    assert session.corrections.read() == corrections


def test_a_merge_asks_first_and_number_keys_keep_their_owners(browser, out):
    def keys(page):
        return page.locator("#inspector .known button").all_inner_texts()

    with reviewing(browser, out) as page:
        assert keys(page) == ["Ada1", "Cleo2", "Desmond3", "Bruno4"]
        entry(page, "Cleo").click()
        press(page, "m")
        type_name(page, "bruno")
        expect(page.locator("#merging h2")).to_have_text("Merge Cleo into Bruno?")
        press(page, "Enter")  # Cancels.
        expect(page.locator("#merging")).to_be_hidden()
        assert not Corrections(out).read()
        merge(page, "bruno")
        saved(page, "Merged Cleo into Bruno")
        entry(page, "Ada").click()
        merge(page, "Zed")
        saved(page, "Renamed Ada to Zed")
        assert keys(page) == ["Zed1", "Bruno24", "Desmond3"]
    with reviewing(browser, out) as page:
        assert keys(page) == ["Zed1", "Bruno24", "Desmond3"]


def test_chosen_faces_are_shown_and_survive_a_reload_in_a_small_window(browser, out):
    with reviewing(browser, out, width=900, height=800) as page:
        entry(page, "Ada").click()
        rows = [int(one.get_attribute("data-row")) for one in page.locator(".grid .face").all()]
        for row in rows[2], rows[4]:
            card(page, row).click(modifiers=["Control"])
        page.reload()
        expect(page.locator("main h2")).to_have_text("Ada")
        assert chosen(page) == [rows[2], rows[4]]  # Without the first, which the page chose by itself.
        expect(page.locator("#inspector .chosen .face")).to_have_count(2)
        for part in (".grid .face >> nth=0", "video", "#confirm", "#name", "#status", "#show-keys"):
            expect(page.locator(part)).to_be_in_viewport(ratio=0.99)
        page.locator("#inspector .known button", has_text="Cleo").dblclick()
        saved(page, "Named 2 tracks Cleo")
        entry(page, "History").click()
        page.go_back()
        expect(page.locator("main h2")).to_have_text("Ada")
    assert answers(out) == {rows[2]: "Cleo", rows[4]: "Cleo"}


def test_two_tabs_lose_nothing(browser, out):
    with serving(out) as address, tab(browser, address) as first, tab(browser, address, width=400) as second:
        second.route("**/api/version", lambda route: route.abort())  # It stays stale.
        for page in first, second:
            entry(page, "Ada").click()
            card(page, 3).click()
        press(first, *"." * 15, "s", says="Split a track")
        press(second, "2")
        expect(second.locator(".failure")).to_contain_text("Not saved: Name 1 track Cleo. That has changed")
        press(second, "2", says="Named a track Cleo")
        expect(entry(first, "History").locator("small")).to_have_text("2")
        assert second.evaluate("document.documentElement.scrollWidth") == 400
    assert [correction.kind for correction in Corrections(out).read()] == ["split", "name"]


def test_a_save_that_fails_stays_in_sight_and_can_be_repeated(browser, out):
    with reviewing(browser, out) as page:
        entry(page, "Ada").click()
        [first] = chosen(page)
        page.route("**/api/name", lambda route: route.abort(), times=1)
        press(page, "2")
        [second] = chosen(page)
        press(page, "3", says="Named a track Desmond")
        page.locator(".failure").get_by_role("button", name="Try again").click()
        saved(page, "Named a track Cleo")
    assert answers(out) == {first: "Cleo", second: "Desmond"}


@pytest.mark.parametrize("suffix", [".mp4", ".mkv"])
def test_a_click_seeks_to_the_track_and_the_video_plays_with_named_boxes(browser, out, suffix):
    result, is_converted = facetracks.load(out), suffix == ".mkv"
    if is_converted:
        with av.open(str(result.episodes[0].episode.video)) as source, av.open(str(out / "copy.mkv"), "w") as copy:
            streams = [copy.add_stream_from_template(stream) for stream in source.streams]
            for packet in (packet for packet in source.demux() if packet.size):
                packet.stream = streams[packet.stream.index]
                copy.mux(packet)
        move_video(out, out / "copy.mkv")
    track = next(track for track in result.tracks if track.start < 24 < track.end)  # Across two clips.
    with reviewing(browser, out) as page:
        entry(page, track.name).click()
        card(page, track.row).click()
        expect(page.locator(".box.chosen")).to_have_text(track.name)
        expect(page.locator("#time")).to_have_text(f"0:{track.start + 0.2:.2f}")
        press(page, ".")
        expect(page.locator("#time")).to_have_text(f"0:{track.start + 0.25:.2f}")
        press(page, "Space")
        expect(page.locator("#time")).to_contain_text(f"0:{track.end - 0.025:.2f}"[:-1])
        expect(page.locator("#play")).to_have_text("Play")  # It stops where the track ends.
        expect(page.locator(".box.chosen")).to_be_visible()
        video = page.locator("video")
        assert video.get_attribute("src").endswith("/3") == is_converted
        assert video.evaluate("video => video.videoWidth && video.played.length && !video.error")


def test_a_check_takes_two_steps_hides_the_name_and_never_corrects(browser, session):
    out, episode = session.out, session.result().episodes[0]
    for index in range(7):
        session.name("Harbour Cafe", [track_ref(episode, index)], f"Guest {index}")
    corrections = session.corrections.path.read_bytes()
    move_video(out, out / "gone.mp4")
    with reviewing(browser, out) as page:
        entry(page, "Check accuracy").click()
        expect(page.locator("#video-note")).to_contain_text("is gone")
        expect(page.locator(".choices .row >> nth=0").get_by_role("button")).to_have_count(11)
        page.locator(".choices").get_by_role("button", name="Guest 6").dblclick()
        page.locator("#confirm").dblclick()
        expect(page.locator("body:not(.busy) .score")).to_contain_text("1 track answered")
        page.reload()
        expect(page.locator(".choices")).to_be_visible()
        press(page, "Enter", says="Pick an answer first")
        for _ in range(11):
            assert not any(name in page.locator("aside").inner_text() for name in ("Ada", "Bruno", "Cleo", "Guest"))
            press(page, "1", "Enter")
        press(page, "z", says="taken back")
        expect(page.locator(".score")).to_contain_text("11 tracks answered")
        shown = page.locator(".score strong").inner_text()
    assert shown == f"{facetracks.evaluate(out, out / 'checks.json', save=False).figures['track_accuracy']}%"
    assert session.corrections.path.read_bytes() == corrections


def test_a_show_with_no_names_opens_on_its_people_the_most_seen_first(browser, out, monkeypatch):
    def with_voices(show, cluster):
        """The demo runs no network for voices, so this stands for what one finds."""
        episode = replace(show.episodes[0], speakers={2: Attribution("", "voice", 0.9, cluster)})
        return introduction(
            replace(show, episodes=[episode], called=[CalledName(cluster, "Eve", 0.6, False, [(0, 5)])]), cluster
        )

    monkeypatch.setattr(app, "introduction", with_voices)
    next((out / "episode").glob("*.txt")).unlink()
    show = facetracks.identify(out / "episode", out, settings=SETTINGS).shows[0]
    first, second, third, *_ = (name for name in show.screen_time() if name.startswith("Person"))
    with reviewing(browser, out) as page:
        expect(page.locator("main h2")).to_have_text(f"Who is {first}?")
        expect(page.locator(".portraits img").first).to_be_visible()
        expect(page.locator(".words .line")).to_contain_text([show.episodes[0].speech[line].text for line in (2, 5)])
        page.locator(".words .line").first.click()
        expect(page.locator("#time")).to_contain_text("0:06.1")  # Played to its end.
        type_name(page, "Ava")
        expect(page.locator("main h2")).to_have_text(f"Who is {second}?")
        page.locator("#skip").click()
        expect(page.locator("main h2")).to_have_text(f"Who is {third}?")
        press(page, "Control+z")
        expect(page.locator("main h2")).to_have_text(f"Who is {first}?")
        page.locator(".suggestion button").click()
        saved(page, "tracks Eve")
    assert answers(out) == {row: "Eve" for row, track in show.tracks.items() if f"Person {track.cluster}" == first}
