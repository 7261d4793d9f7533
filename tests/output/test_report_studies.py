import json
import shutil

import pytest

import facetracks
from facetracks.output.result_files import refresh_results
from facetracks.review.session import Session


@pytest.fixture
def out(demo_run, tmp_path):
    return shutil.copytree(demo_run, tmp_path / "out")


def section(out):
    refresh_results(facetracks.load(out))
    return (out / "report.html").read_text("utf-8").partition('<section id="evaluation">')[2].partition("</section>")[0]


def test_the_evaluation_names_its_episodes_and_intervals_and_no_local_path(out, tmp_path):
    shutil.copy(next(out.glob("episode/*.truth.csv")), out / "episode" / "Other.truth.csv")
    low, high = facetracks.evaluate(out, out / "episode").intervals["track_accuracy"]
    shown = section(out)
    assert "in Harbour Cafe S01E01." in shown
    assert f"({low} to {high})" in shown
    assert "Other.truth.csv was left out" in shown
    assert tmp_path.name not in shown


def test_scores_of_an_edited_table_are_not_shown_as_the_runs(out):
    (faces,) = out.glob("*/faces.csv")
    faces.write_text(faces.read_text().replace("Ada", "Bruno"))
    facetracks.evaluate(out, out / "episode")
    assert "edited faces.csv" in section(out)
    assert "%" not in section(out)


def test_scores_are_said_to_be_old_or_unreadable(out):
    saved = json.loads(facetracks.evaluate(out, out / "episode").to_json())
    assert "earlier result" not in section(out)
    Session(out).merge("Harbour Cafe", "Ada", "Adeline")
    assert "earlier result" in section(out)

    old = {key: value for key, value in saved.items() if "intervals" not in key and key != "episodes_without_truth"}
    (out / "evaluation.json").write_text(json.dumps(old | {"format": 1, "notes": ["/home/me/a.csv was left out"]}))
    assert ("Tracks named right" in section(out), "/home/me" in section(out)) == (True, False)
    for damaged in ("{", '{"format": 1, "result_key": null}'):
        (out / "evaluation.json").write_text(damaged)
        assert "evaluation.json cannot be read" in section(out)
