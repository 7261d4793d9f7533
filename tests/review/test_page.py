import json

import av
import pytest
from playwright.sync_api import expect

import facetracks
from facetracks.demo import SETTINGS
from facetracks.review.access import private_link
from facetracks.review.server import serving
from facetracks.store.corrections import Corrections
from tests.browsing import AWKWARD_NAMES, chromium, tab

expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


def entry(page, title):
    return page.locator("#sidebar button").filter(has=page.get_by_text(title, exact=True))


def press(page, key, typed="", *, says):
    page.keyboard.press(key)
    if typed:
        page.keyboard.insert_text(typed)
        page.keyboard.press("Enter")
    expect(page.locator("body:not(.busy) #status")).to_contain_text(says)


def move_video(out, video):
    record = out / ".facetracks" / "run.json"
    content = json.loads(record.read_text())
    content["episodes"][0]["episode"]["video"] = str(video)
    record.write_text(json.dumps(content))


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


def test_a_lines_speaker_can_be_corrected(browser, out):
    with serving(out) as address, tab(browser, address) as page:
        entry(page, "Ada").click()
        page.locator("#lines summary").click()
        page.locator("#speaker-0").fill("bruno")
        page.keyboard.press("Enter")
        expect(page.locator("#status")).to_contain_text("Gave a line to Bruno")
    assert [line.speaker for line in facetracks.load(out).episodes[0].speech if line.source == "correction"] == [
        "Bruno"
    ]


def test_a_correction_spreads_and_outlives_the_server_and_a_run_with_other_settings(browser, out):
    name = "Zoë O'Neil"
    with serving(out) as address, tab(browser, address) as page:
        entry(page, "Person 1").click()
        press(page, "r", name, says="1 track changed with it")
        assert [correction.name for correction in Corrections(out).read()] == [name]
        expect(page.locator("#changes .face")).to_have_text(f"{name}was unknown")
    assert (out / "Harbour Cafe S01E01" / "tracks.csv").read_text("utf-8").count(name) == 2

    with serving(out) as address, tab(browser, address) as page:
        expect(entry(page, name).locator("small")).to_have_text("2")
        old = facetracks.load(out).episodes[0].record.video_info.features_key
        settings = SETTINGS.changed(vision={"start": 10, "end": 30, "detection_pixels": 448}, naming={"metric": "none"})
        result = facetracks.identify(out / "episode", out, settings=settings)
        assert result.episodes[0].record.video_info.features_key != old
        assert [track.name for track in result.tracks if track.source == "correction"] == [name]
        expect(page.locator("#status")).to_contain_text("changes made elsewhere")
        entry(page, name).click()
        expect(page.locator(".grid .answered")).to_have_count(1)


def test_every_action_by_keyboard(browser, out):
    with serving(out) as address, tab(browser, address) as page:
        entry(page, "Ada").click()
        press(page, "Enter", says="Named a track Ada")
        press(page, "u", says="Named a track unknown")
        press(page, "z", says="Undone: Named a track unknown")
        press(page, "x", says="as not a face")
        expect(page.locator(".box.chosen")).to_be_visible()
        page.keyboard.press(".")
        press(page, "s", says="Split a track")
        page.keyboard.press("ArrowLeft")
        page.keyboard.press("Shift+ArrowRight")
        press(page, "2", says="Named 2 tracks Cleo")
        entry(page, "Person 1").click()
        press(page, "a", AWKWARD_NAMES[0], says=f"Named 2 tracks {AWKWARD_NAMES[0]}")
        entry(page, "Bruno").click()
        press(page, "m", AWKWARD_NAMES[1], says="Renamed Bruno")
        expect(page.locator("main h2")).to_have_text(AWKWARD_NAMES[1])
        expect(page.locator(".box.chosen")).to_have_text(AWKWARD_NAMES[1])
        entry(page, "History").click()
        page.locator(".history li", has_text="not a face").get_by_role("button").click()
        expect(page.locator(".history li")).to_have_count(5)
    kinds = [correction.kind for correction in Corrections(out).read()]
    assert kinds == ["name", "split", *["name"] * 4, "merge"]


def test_two_tabs_lose_nothing(browser, out):
    with serving(out) as address, tab(browser, address) as first, tab(browser, address, width=400) as second:
        second.route("**/api/version", lambda route: route.fulfill(json={}))  # It stays stale.
        entry(first, "Ada").click()
        entry(second, "Bruno").click()
        press(first, "s", says="Split a track")
        second.get_by_role("button", name="Cleo").last.click()
        expect(second.locator("#status")).to_contain_text("Named a track Cleo")
        expect(entry(first, "History").locator("small")).to_have_text("2")
        assert second.evaluate("document.documentElement.scrollWidth") == 400
    assert [correction.kind for correction in Corrections(out).read()] == ["split", "name"]


@pytest.mark.parametrize("kind", ["whole", "clips"])
def test_a_click_seeks_to_the_track_and_the_video_plays_with_named_boxes(browser, out, kind):
    result = facetracks.load(out)
    if kind == "clips":
        move_video(out, out / "copy.ts")
        with av.open(str(result.episodes[0].episode.video)) as source, av.open(str(out / "copy.ts"), "w") as copy:
            stream = copy.add_stream_from_template(source.streams.video[0])
            for packet in (packet for packet in source.demux(video=0) if packet.size):
                packet.stream = stream
                copy.mux(packet)
    track = next(track for track in result.tracks if track.start < 24 < track.end)  # Across two clips.
    with serving(out) as address, tab(browser, address) as page:
        entry(page, track.name).click()
        page.locator(f'.grid [data-row="{track.index}"]').click()
        expect(page.locator(".box.chosen")).to_have_text(track.name)
        expect(page.locator("#time")).to_have_text(f"0:{int(track.start + 0.2)}")
        page.keyboard.press("Space")
        expect(page.locator("#time")).to_have_text("0:24")
        expect(page.locator("#play")).to_have_text("Play")  # It stops where the track ends.
        expect(page.locator(".box.chosen")).to_be_visible()
        assert page.locator("video").get_attribute("src").endswith("/3") == (kind == "clips")


def test_check_mode_hides_the_name_and_gives_an_interval_even_without_the_video(browser, out):
    move_video(out, out / "gone.mp4")
    with serving(out) as address, tab(browser, address) as page:
        entry(page, "Check accuracy").click()
        expect(page.locator("#video-note")).to_contain_text("is not there any more")
        for count in range(10):
            expect(page.locator("body:not(.busy) .score")).to_contain_text(f"{count} track")
            assert not any(name in page.locator("aside").inner_text() for name in ("Ada", "Bruno", "Cleo", "Desmond"))
            page.keyboard.press("1")
        expect(page.locator(".score")).to_contain_text("95% interval")
        shown = page.locator(".score strong").inner_text()
    truth = out / "Harbour Cafe S01E01" / "Harbour Cafe S01E01.truth.csv"
    assert shown == f"{facetracks.evaluate(out, truth, save=False).figures['track_accuracy']}%"
