import json
import os
import shutil
import subprocess
import sys

import pytest
from click.testing import CliRunner

from facetracks.cli import main

BOXES = "time,track,x,y,w,h,name\n0,0,1,1,9,9,{}\n"


@pytest.fixture
def season(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, answer in zip("abcd", ("Ada", "Ada", "Ada", "Bo"), strict=True):
        (tmp_path / "out" / name).mkdir(parents=True)
        (tmp_path / "out" / name / "faces.csv").write_text(BOXES.format(answer))
        (tmp_path / f"{name}.truth.csv").write_text(BOXES.format("Ada"))


@pytest.mark.parametrize(
    "line",
    [
        "out --truth a.truth.csv b.truth.csv c.truth.csv d.truth.csv --json",
        "--json --truth a.truth.csv out --truth b.truth.csv --truth=c.truth.csv d.truth.csv",
        "out --json --truth .",
    ],
)
def test_truth_files_may_follow_one_flag_or_several_or_lie_in_a_folder(season, line):
    printed = json.loads(CliRunner().invoke(main, ["evaluate", *line.split()]).stdout)
    assert (list(printed["episodes"]), printed["track_accuracy"]) == (list("abcd"), 75.0)


def test_tables_for_people(season):
    lines = [line.split() for line in CliRunner().invoke(main, "evaluate out --truth .").stdout.splitlines()]
    assert ["track_accuracy", "75.0", "(", "30.1", "to", "95.4)"] in lines
    assert ["Ada", "4", "100.0", "75.0"] in lines
    assert ["Ada", "3", "1"] in lines


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("evaluate out", 2, "--truth"),
        ("evaluate out --truth e.truth.csv", 1, "e.truth.csv: no such file"),
        ("evaluate nowhere --truth .", 1, "nowhere: is not a folder"),
        ("constraints out a.truth.csv", 2, "--truth"),
        ("constraints out", 1, "holds no finished run"),
    ],
)
def test_mistakes_get_one_line(season, line, status, message):
    result = CliRunner().invoke(main, line)
    assert result.exit_code == status
    assert message in result.stderr.splitlines()[-1]


def test_plots_leave_nothing_among_the_users_configuration(season, tmp_path):
    environment = {key: value for key, value in os.environ.items() if key != "MPLCONFIGDIR"}
    environment["XDG_CONFIG_HOME"] = str(tmp_path / "config")
    subprocess.run([sys.executable, "-m", "facetracks", "evaluate", "out", "--truth", "."], env=environment, check=True)
    assert (tmp_path / "out" / "reliability.png").is_file()
    assert not (tmp_path / "config").exists()


@pytest.mark.parametrize("with_truth", [False, True])
def test_constraints_prints_its_table(demo_run, tmp_path, with_truth):
    out = shutil.copytree(demo_run, tmp_path / "out")
    result = CliRunner().invoke(main, ["constraints", str(out), *["--truth", str(out / "episode")] * with_truth])
    assert result.exit_code == 0
    assert "label spreading" in result.stdout
    assert ("paired" in result.stdout, "Names changed" in result.stdout) == (with_truth, not with_truth)
