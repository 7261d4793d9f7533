import shutil
import subprocess
import sys
from dataclasses import replace
from urllib.parse import urljoin

import av
import numpy as np
import pypdfium2
import pytest
from playwright.sync_api import expect

import facetracks
from facetracks.analysis.explanations import explain
from facetracks.analysis.presence import show_presence
from facetracks.core.nouns import clock
from facetracks.demo import SETTINGS
from facetracks.output.report import page as report_page
from facetracks.output.report.methods import methods
from facetracks.output.result_files import write_results
from facetracks.review.server import serving
from facetracks.review.session import Session, track_ref
from tests.browsing import AWKWARD_NAMES, chromium, tab
from tests.jumbled import jumble


@pytest.fixture
def out(demo_run, tmp_path):
    return shutil.copytree(demo_run, tmp_path / "out")


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


def report(out):
    write_results(facetracks.load(out))
    return (out / "report.html").read_text("utf-8")


def test_the_file_alone_shows_the_cast_and_explains_any_track(browser, demo_run, tmp_path):
    result = facetracks.load(demo_run)
    track = next(track for track in result.tracks if track.source == "speech")
    line = next(line for line in result.episodes[0].speech if line.speaker == track.name)
    with tab(browser, shutil.copy(demo_run / "report.html", tmp_path / "alone.html").as_uri()) as page:
        expect(page.locator(".cast tbody th")).to_have_text(list(result.screen_time()))
        expect(page.locator(".cast img").first).to_have_js_property("naturalWidth", 96)
        expect(page.locator(".lane button")).to_have_count(len(result.tracks))
        page.get_by_label("Track", exact=True).fill(track.id)
        page.keyboard.press("Enter")
        expect(page.locator("dialog blockquote")).to_contain_text(line.text)
        (why,) = explain(result.shows[0], [track.row])
        shown = [
            float(text.replace("\N{MINUS SIGN}", "-")) for text in page.locator("dialog .terms b").all_inner_texts()
        ]
        assert shown == sorted(why.contest.log_odds.values(), reverse=True)
        page.locator("dialog .why button").first.click()
        expect(page.locator("dialog .who")).not_to_contain_text(f"track\u00a0{track.id}")
        page.keyboard.press("Escape")
        page.locator(".lane").last.locator("button").first.click()
        expect(page.locator("dialog h3")).to_have_text("Person 1")


def test_each_season_and_episode_has_its_figures_and_all_of_it_prints(browser, demo_run, tmp_path):
    result = jumble(demo_run, tmp_path / "out")
    found = show_presence(result.shows[0])
    with tab(browser, (result.out / "report.html").as_uri()) as page:
        tables = page.locator(".cast")
        for number, part in enumerate([found.total, *found.seasons.values(), *found.episodes.values()]):
            ada, row = part.characters["Ada"], tables.nth(number).locator("[data-name=Ada]")
            expect(row.locator(".meter")).to_contain_text(
                f"{clock(ada.screen_seconds)}{ada.screen_seconds / part.seconds:.1%}"
            )
            speaks = "\N{EN DASH}" if ada.speaking_seconds is None else clock(ada.speaking_seconds)
            expect(row.locator("[data-label=Speaks]")).to_contain_text(speaks)
        expect(page.locator(".note").first).to_contain_text(f"only {clock(found.total.seconds / 2)} of")
        bars = page.locator("details.episode").first.locator(".lane button")
        for bar in bars.all():
            bar.hover(timeout=2000)  # Fails if another bar lies over it.
        text = "".join(sheet.get_textpage().get_text_range() for sheet in pypdfium2.PdfDocument(page.pdf(format="A4")))
        expect(page.locator(".lane button")).to_have_count(len(result.tracks))
        expect(page.locator("details[open]")).to_have_count(2)
    assert text.count("Screen time, and") >= 7 and text.count("Person 2") > 7 + 4
    assert "Figures for Episode 3" in text and "min_confidence" in text and "off screen" not in text


def test_the_paragraph_to_cite_names_only_what_ran(demo_run):
    result = facetracks.load(demo_run)
    (show,), (episode,) = result.shows, result.episodes

    def paragraph(**changes):
        changed = replace(show, **changes)
        return methods(replace(result, shows=[changed]), [show_presence(changed)])

    assert all(
        step in paragraph() for step in ("Haar cascades", "lip motion", "cannot-links", "aligned with a transcript")
    )
    assert not any(
        step in paragraph() for step in ("YuNet", "LR-ASD", "bf16", "int8", "classifier", "CAM++", "corrected")
    )
    assert "metric" not in paragraph(people=replace(show.people, metric_learnt=False))
    history = show.naming.loss_history * (show.naming.loss_terms != "cannot_link")[:, None]
    assert "cannot-links" not in paragraph(naming=replace(show.naming, loss_history=history))
    info = replace(episode.record.video_info, descriptor_kind="neural", arithmetic="int8 and f32")
    own = replace(
        episode.record, video_info=info, episode=replace(episode.episode, name="Own", boxes=demo_run / "x.csv")
    )
    mixed = paragraph(episodes=[episode, replace(episode, record=own)])
    assert "For 1 episode, face tracks were supplied, and described with SFace." in mixed
    assert "For 1 episode, the networks computed in int8 and f32." in mixed


def test_a_warning_names_its_file_but_not_the_folder(demo_run):
    result = facetracks.load(demo_run)
    (show,), (episode,) = result.shows, result.episodes
    path = episode.episode.subtitles
    warned = replace(episode, record=replace(episode.record, warnings=(f"{path}: is odd",)))
    page = report_page.report_html(replace(result, shows=[replace(show, episodes=[warned])]))
    assert f"<li>{path.name}: is odd" in page and str(path.parent) not in page


def test_awkward_names_stay_text_on_a_narrow_screen(browser, out):
    session = Session(out)
    (show,), (episode,) = session.result().shows, session.result().episodes
    for old, new in zip(("Ada", "Bruno", "Cleo", "Desmond"), AWKWARD_NAMES, strict=False):
        session.merge(show.name, old, new)
    stranger = next(track for track in episode.tracks if track.name == "unknown")
    session.name(show.name, [track_ref(episode, stranger.index)], AWKWARD_NAMES[4])
    report(out)
    with tab(browser, (out / "report.html").as_uri(), width=380) as page:
        assert sorted(page.locator(".cast tbody th").all_inner_texts()) == sorted(AWKWARD_NAMES)
        assert sorted(page.locator(".names div").all_inner_texts()) == sorted(AWKWARD_NAMES)
        assert page.evaluate("document.documentElement.scrollWidth") == 380
        page.locator(".cast .face").first.click()
        expect(page.locator("dialog h3")).to_have_text(AWKWARD_NAMES[0])


def test_a_video_without_faces_has_a_report_and_a_review_page(browser, tmp_path):
    (tmp_path / "videos").mkdir()
    with av.open(str(tmp_path / "videos" / "Blank.mp4"), "w") as video:
        stream = video.add_stream("libx264", 10, width=160, height=96)
        for frame in [*(av.VideoFrame.from_ndarray(np.zeros((96, 160, 3), np.uint8)) for _ in range(10)), None]:
            video.mux(stream.encode(frame))
    facetracks.identify(tmp_path / "videos", tmp_path / "out", settings=SETTINGS)
    with serving(tmp_path / "out") as address, tab(browser, address) as page:
        expect(page.locator("main")).to_contain_text("No face was found")
        page.get_by_text("Check accuracy").click()
        expect(page.locator(".score")).to_contain_text("0 tracks answered")
        page.goto(urljoin(address, "/report.html"))
        expect(page.locator("details.episode")).to_contain_text("No face was found in this video")
        assert not any(step in page.locator(".methods").inner_text() for step in ("prototypes", "loss", "withheld"))


def test_an_unchanged_report_is_not_made_again(out):
    report(out)
    written = (out / "report.html").stat().st_mtime_ns
    code = "import sys, facetracks, facetracks.output.result_files as files\n"
    code += "files.write_results(facetracks.load(sys.argv[1]))\nsys.exit('jinja2' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code, out], check=False).returncode == 0
    assert (out / "report.html").stat().st_mtime_ns == written


def test_portraits_are_limited_but_every_track_is_explained(demo_run, monkeypatch):
    monkeypatch.setattr("facetracks.output.report.sections._FACES_IN_ROW", 1)
    show = facetracks.load(demo_run).shows[0]
    data = report_page.Sections(show).data(portraits=2)
    assert len(data["portraits"]) < len(data["why"]) == len(show.episodes[0].tracks)
