import os
import subprocess
import sys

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


def test_a_run_lists_what_it_skips_even_if_it_then_fails(tmp_path):
    for name in ("b.iso", "c.srt"):
        (tmp_path / name).touch()
    said = CliRunner().invoke(main, ["run", str(tmp_path), "--out", str(tmp_path / "out")]).stderr
    assert "b.iso: a disc image" in said and "c.srt: belongs to no video" in said and "holds no videos" in said
