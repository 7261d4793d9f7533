"""The scripts and recipes in pipelines/."""

import re
import runpy
import shutil
import sys
from dataclasses import asdict
from pathlib import Path

import pytest

import facetracks

PIPELINES = Path(__file__).parents[1] / "pipelines"


def test_the_default_recipe_lists_every_setting_at_its_default():
    path, defaults = PIPELINES / "recipes" / "default.toml", facetracks.Settings()
    assert facetracks.Settings.read(path) == defaults
    # TOML has no way to write "unset", so those settings stand as comments.
    expected = [("# " * (value is None), name) for table in asdict(defaults).values() for name, value in table.items()]
    assert sorted(re.findall(r"^(# |)(\w+) = ", path.read_text(), re.MULTILINE)) == sorted(expected)


def test_the_scripts_process_score_and_inspect_a_season(demo_run, demo_episode, tmp_path, monkeypatch, capsys):
    def script(name, *arguments):
        monkeypatch.setattr(sys, "argv", [name, *map(str, arguments)])
        assert not runpy.run_path(str(PIPELINES / name))["main"]()
        return capsys.readouterr().out

    out = shutil.copytree(demo_run, tmp_path / "out")
    times = script("process_season.py", demo_episode, "--out", out, "--config", PIPELINES / "recipes/paper-2013.toml")
    result = facetracks.load(out)
    assert (result.settings.vision.front_end, result.settings.naming.kernel) == ("classic", "poly")
    assert [line.split("min  ")[1] for line in times.splitlines()] == list(result.screen_time())

    scores = script("evaluate_season.py", out, "--truth", demo_episode)
    assert float(re.search(r"All episodes: ([\d.]+)%", scores)[1]) == pytest.approx(100, abs=25)
    assert "+ both, metric none" in script("inspect_constraints.py", out, "--truth", demo_episode)
    assert len(set(re.findall(r"[\d.]+%", script("experiment.py", out, "--truth", demo_episode)))) > 1
