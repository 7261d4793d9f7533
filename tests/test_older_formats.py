"""What earlier versions stored opens whole, without the videos."""

import csv
import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

import facetracks
from facetracks.core.settings import NamingSettings
from facetracks.demo.episode import VIDEO
from facetracks.output.exports import FORMATS
from facetracks.output.result_files import write_results
from facetracks.review.app import create_app
from facetracks.review.media import Clips
from facetracks.review.session import Session
from facetracks.review.writer import Writer
from facetracks.store import record
from facetracks.store.record import RunRecord
from facetracks.store.stages import Store

FIXTURES = Path(__file__).parents[1] / "fixtures"


@pytest.fixture(params=["format-1", "format-2"])
def stored(request):
    return FIXTURES / request.param


@pytest.fixture
def out(stored, tmp_path):
    return shutil.copytree(stored / "out", tmp_path / "out")


def only(name):
    return pytest.mark.parametrize("stored", [name], indirect=True)


def test_every_correction_is_applied_and_the_cast_keeps_its_names(out):
    (episode,) = facetracks.load(out).episodes
    tracks = {track.id: track for track in episode.tracks}
    assert episode.unplaced_corrections == 0
    assert (tracks["11"].name, tracks["11"].source) == ("Zoë", "correction")
    assert "23" not in tracks
    assert tracks["3"].end == pytest.approx(5.25)
    with (episode.folder / "tracks.csv").open(encoding="utf-8") as file:
        released = {row["track"]: row["name"] for row in csv.DictReader(file)}
    assert tracks.keys() == released.keys() and "Des" in released.values()
    assert all(tracks[id].name == name for id, name in released.items() if name in ("Ada", "Cleo", "Des"))
    assert "Bruno" in {track.name for track in episode.tracks}


@only("format-2")
def test_a_corrected_line_keeps_its_speaker(out):
    (episode,) = facetracks.load(out).episodes
    (line,) = (line for line in episode.speech if line.source == "correction")
    assert (line.start, line.speaker) == (16.176, "Cleo")


@only("format-1")
def test_settings_that_the_user_changed_are_kept_and_the_rest_take_todays_defaults(out, monkeypatch):
    monkeypatch.setitem(record._NAMING_1, "mu", 123.0)  # As if the default had changed since.
    path = out / ".facetracks/run.json"
    content = json.loads(path.read_bytes())
    content["settings"]["naming"] |= {"mu": 123.0, "min_confidence": 0.75, "removed_since": 2.0}
    path.write_text(json.dumps(content))
    run = RunRecord.load(Store(out))
    assert run.settings.vision.front_end == "classic"
    assert run.settings.naming == replace(NamingSettings(), min_confidence=0.75)
    run.save(Store(out))
    assert json.loads(path.read_bytes())["format"] == 3 and RunRecord.load(Store(out)) == run


def test_the_report_shows_the_stored_evaluation_and_constraints(out):
    write_results(facetracks.load(out))
    report = (out / "report.html").read_text(encoding="utf-8")
    assert "cannot be read" not in report
    assert "25 truth tracks" in report.partition('id="evaluation"')[2]
    assert "<table" in report.partition('id="constraints"')[2].partition("</section>")[0]


@pytest.mark.parametrize("format", [name for name in FORMATS if name != "crops"])  # Crops are cut from the video.
def test_exports(out, format):
    written = facetracks.export(out, format)
    assert not written.problems
    assert any("Des" in path.read_text(encoding="utf-8") for path in written.paths)


def test_review_shows_the_history_and_the_tally_of_checks(out):
    client = create_app(Session(out), Writer(out), Clips()).test_client()
    state = client.get("/api/state").json
    actions = [one["action"] for one in json.loads((out / "corrections.json").read_bytes())["corrections"]]
    assert [action["number"] for action in state["history"]] == actions[::-1] and len(actions) >= 4
    assert {"Des", "Zoë"} <= set(state["everybody"])
    tally = client.get("/api/check", query_string={"show": "Harbour Cafe"}).json
    assert (tally["right"], tally["answered"], tally["left_out"]) == (2, 3, 1)


def test_evaluate(out):
    released = json.loads((out / "evaluation.json").read_bytes())
    figures = facetracks.evaluate(out, list(FIXTURES.glob("format-1/*.truth.csv"))).figures
    assert (figures["tracks"], figures["cast_time_found"]) == (25, released["cast_time_found"])
    assert figures["track_accuracy"] >= released["track_accuracy"]


def test_the_cast_names_a_video_without_texts(stored, demo_episode, tmp_path):
    (tmp_path / "videos").mkdir()
    video = shutil.copy(demo_episode / VIDEO, tmp_path / "videos")
    settings = facetracks.Settings().changed(vision={"front_end": "classic", "start": 7.8, "end": 11.9})
    result = facetracks.identify(video, tmp_path / "out", settings=settings, cast=stored / "demo.cast")
    assert not result.problems and {"Cleo", "Des"} <= set(result.screen_time())
