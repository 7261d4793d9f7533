import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from facetracks.cli import main


def facetracks(*arguments):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    return result.exit_code, result.stdout, result.stderr


def test_the_summary_goes_to_stdout_and_messages_to_stderr(demo_run, tmp_path):
    out = shutil.copytree(demo_run, tmp_path / "out")
    (out / "episode/Other S01E02.mkv").touch()
    status, printed, said = facetracks("run", out / "episode", "--out", out, "--front-end", "classic")
    assert status == 1
    assert "On screen" in printed and "Person 1" in printed and "Error" not in printed
    assert [line for line in said.splitlines() if "Error" in line] == [
        f"Error: {out}/episode/Other S01E02.mkv: the file is empty"
    ]


def test_a_dry_run_explains_and_writes_nothing(demo_episode, tmp_path):
    status, printed, _ = facetracks("run", demo_episode, "--dry-run", "--out", tmp_path / "out")
    assert status == 0 and "because it has the video's name" in printed
    assert not (tmp_path / "out").exists()


def test_missing_networks_stop_the_run(demo_episode, tmp_path):
    status, _, said = facetracks("run", demo_episode, "--out", tmp_path / "out", "--models", tmp_path)
    assert status == 1 and "--front-end classic" in said
    assert not list(tmp_path.rglob("faces.csv"))


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (["nowhere"], 1, "no such file"),
        (["."], 1, "no videos"),
        ([".", "--start", "soon"], 2, "not a time"),
        ([".", "--start", "2:00", "--end", "90"], 2, "must come after"),
        ([".", "--config", "nowhere.toml"], 1, "nowhere.toml"),
    ],
)
def test_mistakes_get_a_message_and_a_status(tmp_path, monkeypatch, arguments, status, cause):
    monkeypatch.chdir(tmp_path)
    got, _, said = facetracks("run", *arguments)
    assert got == status and cause in said
    assert not Path("facetracks-out").exists()


def test_results_never_go_beside_the_videos(demo_episode):
    status, _, said = facetracks("run", demo_episode, "--out", demo_episode)
    assert status == 1 and "holds the videos" in said


@pytest.mark.parametrize("arguments", [["run", "."], ["--verbose", "run", "."], ["run", ".", "--verbose"]])
def test_a_bug_is_one_line_unless_verbose(monkeypatch, arguments):
    monkeypatch.setattr("facetracks.pipeline.find_episodes", lambda *arguments, **options: 1 / 0)
    status, _, said = facetracks(*arguments)
    *log, last = said.splitlines()
    assert status == 1 and "ZeroDivisionError" in last and "--verbose" in last
    assert "Traceback (most recent call last):" in log if "--verbose" in arguments else not log
    assert len(facetracks("run", ".")[2].splitlines()) == 1


def test_help_imports_no_heavy_library():
    code = "import sys, facetracks.cli; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"numpy", "av", "msgspec", "loky", "rich"} & set(modules)
