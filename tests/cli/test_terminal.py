import os
import subprocess
import sys

import pytest
from click.testing import CliRunner

from facetracks.cli import main


def facetracks(*arguments, encoding):
    command = [sys.executable, "-m", "facetracks", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, env=os.environ | {"PYTHONIOENCODING": encoding}, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_names_that_the_console_lacks_are_escaped(tmp_path):
    (tmp_path / "Café 항구 S01E01.mkv").touch()
    assert r"Café \ud56d\uad6c S01E01" in facetracks("run", tmp_path, "--dry-run", encoding="cp1252").decode("cp1252")


def test_csv_is_utf8_on_any_console(tmp_path):
    (tmp_path / "a.vtt").write_text("WEBVTT\n\n00:01.000 --> 00:02.000\n<v 민수>안녕, café\n", "utf-8")
    assert '민수,"안녕, café"' in facetracks("align", tmp_path / "a.vtt", encoding="cp1252").decode()


@pytest.mark.parametrize("with_video", [True, False])
def test_a_run_lists_what_it_skips_even_if_it_then_fails(tmp_path, with_video):
    (tmp_path / "in").mkdir()
    for name in ["b.iso", "c.en.forced.srt", *["c.mkv"] * with_video]:
        (tmp_path / "in" / name).touch()
    arguments = ["run", str(tmp_path / "in"), "--out", str(tmp_path / "out"), "--front-end", "classic"]
    said = CliRunner().invoke(main, arguments).stderr
    assert "b.iso: a disc image" in said and "c.en.forced.srt: " in said
