import shutil

import pytest
from click.testing import CliRunner

import facetracks
from facetracks.cli import main
from facetracks.demo import SETTINGS, draw_episode, run_demo, truth_file
from facetracks.demo.episode import TRANSCRIPT, TRUTH, VIDEO


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_demo_names_its_four_characters_and_not_the_extra(demo_run):
    figures = facetracks.evaluate(demo_run, [truth_file(demo_run)]).figures
    assert figures["track_accuracy"] >= 90
    assert figures["unknown_track_accuracy"] == 100
    assert figures["unknown_time_found"] >= 90
    result = facetracks.load(demo_run)
    assert {track.name for track in result.tracks} == {"Ada", "Bruno", "Cleo", "Desmond", "unknown"}
    assert len(result.tracks) == figures["tracks"]


def test_the_line_spoken_off_screen_does_not_label_the_listener(demo_run):
    (episode,) = facetracks.load(demo_run).episodes
    (line,) = (line for line in episode.speech if "kitchen" in line.text)
    (listener,) = (track for track in episode.tracks if track.start < line.start < track.end)
    assert (line.speaker, listener.name) == ("Bruno", "Desmond")
    assert listener.weak_label != "Bruno"


def test_another_drawing_is_named_as_well_and_without_its_truth(tmp_path):
    draw_episode(tmp_path / "episode", seed=7)
    truth = shutil.move(tmp_path / "episode" / TRUTH, tmp_path)
    facetracks.identify(tmp_path / "episode", tmp_path / "out", settings=SETTINGS)
    assert facetracks.evaluate(tmp_path / "out", [truth]).figures["track_accuracy"] >= 90


def test_a_second_demo_keeps_the_users_edits_and_prints_the_score_they_earn(demo_run, tmp_path):
    out = shutil.copytree(demo_run, tmp_path / "demo")
    transcript = out / "episode" / TRANSCRIPT
    transcript.write_text(transcript.read_text().replace("Ada:", "Greta:"))
    before = contents(out / "episode")
    run = CliRunner().invoke(main, ["demo", "--out", str(out)])
    assert run.exit_code == 0, run.output
    assert contents(out / "episode") == before
    accuracy = facetracks.evaluate(out, [truth_file(out)]).figures["track_accuracy"]
    assert 60 < accuracy < 90
    assert f"{accuracy:g}% of 25 tracks" in run.stdout
    assert "facetracks run" in run.stdout


@pytest.mark.parametrize("out", [".", "notes.txt"])
def test_a_place_in_use_is_left_alone(tmp_path, out):
    (tmp_path / "notes.txt").write_text("mine")
    run = CliRunner().invoke(main, ["demo", "--out", str(tmp_path / out)])
    assert run.exit_code == 1
    assert "is in use" in run.stderr
    assert contents(tmp_path) == {tmp_path / "notes.txt": b"mine"}


def test_a_later_run_into_the_demos_folder_is_not_overwritten(demo_run, tmp_path):
    out = shutil.copytree(demo_run, tmp_path / "demo")
    (tmp_path / "films").mkdir()
    facetracks.identify(shutil.copy(out / "episode" / VIDEO, tmp_path / "films" / "Mine.mp4"), out, settings=SETTINGS)
    with pytest.raises(facetracks.InputError, match="other videos"):
        run_demo(out)
    assert "Mine" in [episode.name for episode in facetracks.load(out).episodes]
