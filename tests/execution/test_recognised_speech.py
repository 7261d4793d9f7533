"""A minute of real footage, recognised once by the real Whisper."""

import os
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from click.testing import CliRunner
from rapidfuzz.distance import LCSseq

import facetracks
from facetracks.cli import main
from facetracks.execution import recognition
from facetracks.text import read_subtitles
from facetracks.text.words import plain_words
from tests.conftest import unavailable
from tests.test_real_video import SPY


@pytest.fixture(scope="module")
def models(data, pytestconfig):
    folder = pytestconfig.cache.mkdir("models")
    shutil.copytree(data / "models", folder, copy_function=shutil.copyfile, dirs_exist_ok=True).chmod(0o755)
    fetched = CliRunner().invoke(main, ["models", "--speech", "--models", str(folder)], catch_exceptions=False)
    if fetched.exit_code:
        unavailable(f"Whisper cannot be had: {fetched.stderr}")
    return folder


@pytest.fixture(scope="module")
def watched(data, tmp_path_factory):
    """The run with all the texts, whose lines are the truth here."""
    root = tmp_path_factory.mktemp("watched")
    shutil.copytree(data / "scenes/excerpt", root / "in", copy_function=shutil.copyfile).chmod(0o755)
    result = facetracks.identify(root / "in", root / "out", models=data / "models")
    (root / "in/excerpt.srt").unlink()
    return result


@pytest.fixture(scope="module")
def recognised(watched, models, tmp_path_factory):
    """The command's run with a transcript and picture subtitles."""
    root = tmp_path_factory.mktemp("recognised")
    shutil.copytree(watched.out.parent, root, dirs_exist_ok=True)
    (root / "in/excerpt.sup").write_bytes(b"PG")
    (root / "home").mkdir()
    (root / "sitecustomize.py").write_text(SPY)
    paths = os.pathsep.join([str(root), str(Path(facetracks.__file__).parents[1])])
    environment = {"HOME": root / "home", "PYTHONPATH": paths, "SPY_LOG": root / "log", "PYTHONDONTWRITEBYTECODE": "1"}
    command = [sys.executable, "-m", "facetracks", "run", root / "in", "--out", root / "out", "--models", models]
    with (root / "said").open("w") as said:
        subprocess.run(command, env=environment, cwd=root / "home", stderr=said, check=True)
    return root


@pytest.fixture
def again(recognised, data, tmp_path):
    """Runs on a copy, with no recogniser at hand: only stored words can serve."""
    shutil.copytree(recognised, tmp_path, dirs_exist_ok=True)
    return lambda: facetracks.identify(tmp_path / "in", tmp_path / "out", models=data / "models")


def words_of(speech):
    return plain_words(" ".join(line.text for line in speech))


def share_with_their_speaker(truth, speech):
    def is_found(true):
        return any(one.speaker == true.speaker and one.start < true.end and true.start < one.end for one in speech)

    return sum(map(is_found, truth)) / len(truth)


def test_recognised_lines_take_their_speakers_from_the_transcript(watched, recognised):
    truth, episode = watched.episodes[0], facetracks.load(recognised / "out").episodes[0]
    assert LCSseq.similarity(words_of(truth.speech), words_of(episode.speech)) > 0.85 * len(words_of(truth.speech))
    assert share_with_their_speaker(truth.speech, episode.speech) > 0.8
    # In one minute the small parts have a doubtful label or two, so they may stay unnamed. None may be misnamed.
    named = [(old, new) for old, new in zip(truth.tracks, episode.tracks, strict=True) if new.name != "unknown"]
    assert sum(new.seconds for _, new in named) > 30
    assert sum(new.seconds for old, new in named if old.name not in (new.name, "unknown")) < 1
    said = (recognised / "said").read_text()
    assert "excerpt: recognising took" in said and "its lines were recognised from the sound" in said


def test_recognition_opens_no_connection_and_leaves_only_its_words(recognised):
    events = [line.partition(" ") for line in (recognised / "log").read_text().splitlines()]
    assert not [detail for kind, _, detail in events if kind == "network"]
    written = {path for kind, _, path in events if kind == "write" and not path.isdigit() and path != os.devnull}
    assert written and all(Path(path).is_relative_to(recognised / "out") for path in written)
    assert not list((recognised / "home").iterdir()) and not list(recognised.glob("out/**/model.bin"))


@pytest.mark.parametrize("transcript", [None, "ADA: The ferry leaves at noon.\nBRUNO: Then we have an hour.\n" * 30])
def test_without_a_fitting_transcript_the_stored_words_are_lines_of_nobody(again, tmp_path, transcript):
    (tmp_path / "in/excerpt.html").unlink()
    if transcript:
        (tmp_path / "in/excerpt.txt").write_text(transcript)
    result = again()
    assert [problem.path.name for problem in result.problems] == ["excerpt.txt"] * bool(transcript)
    lines = result.episodes[0].record.speech(result.episodes[0].store)
    assert len(lines) > 20 and {(line.speaker, line.kind) for line in lines} == {("", "none")}


def write_untimed(texts, path):
    """Every cue lasts three seconds."""
    clocks = [f"00:{seconds // 60:02}:{seconds % 60:02},000" for seconds in range(0, 3 * len(texts) + 1, 3)]
    path.write_text(
        "".join(f"{k}\n{clocks[k]} --> {clocks[k + 1]}\n{text}\n\n" for k, text in enumerate(texts)), "utf-8"
    )


def test_subtitles_with_useless_times_are_placed_by_their_words(data, watched, again, tmp_path):
    texts = [cue.text for cue in read_subtitles(data / "scenes/excerpt/excerpt.srt").cues]
    write_untimed(texts, tmp_path / "in/excerpt.srt")
    result = again()
    episode, truth = result.episodes[0], watched.episodes[0].speech
    assert not result.problems and "placed by their words" in episode.record.time_correction
    assert share_with_their_speaker(truth, episode.speech) > 0.9 and len(episode.speech) <= len(truth) + 2

    write_untimed(texts[:120], tmp_path / "in/excerpt.srt")  # These end before the excerpt begins.
    result = again()
    assert "fits excerpt.mp4 nowhere" in result.problems[0].cause and result.episodes[0].record.recognised


@pytest.mark.parametrize("folder_is_named", [True, False])
def test_without_the_recogniser_the_run_finishes_and_says_how_to_get_it(
    data, watched, tmp_path, monkeypatch, folder_is_named
):
    shutil.copytree(watched.out.parent, tmp_path, dirs_exist_ok=True)
    monkeypatch.delenv("FACETRACKS_MODELS", raising=False)
    monkeypatch.setattr("platformdirs.user_cache_path", lambda name: data)
    monkeypatch.setattr(recognition, "RECOGNISER", [replace(one, sources=()) for one in recognition.RECOGNISER])
    result = facetracks.identify(tmp_path / "in", tmp_path / "out", models=data / "models" if folder_is_named else None)
    (warning,) = result.episodes[0].record.warnings
    assert "facetracks models --speech" in warning and ("whisper-base" in warning) == folder_is_named
    assert "cannot be timed" in result.problems[0].cause and result.tracks and not result.episodes[0].speech
