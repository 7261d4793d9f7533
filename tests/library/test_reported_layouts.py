"""Layouts from the bug reports of people who keep libraries, as `--dry-run` shows them."""

import pytest
from click.testing import CliRunner

from facetracks.cli import main


def dry_run(root, videos, others=()):
    """Each episode's lines of the listing. Every video gets subtitles."""
    for name in [*videos, *(video.rpartition(".")[0] + ".srt" for video in videos), *others]:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()
    result = CliRunner().invoke(main, ["run", str(root), "--dry-run"], catch_exceptions=False)
    assert result.exit_code == 0 and "Skipped" not in result.output
    episodes = result.stdout.replace("\n  ", " | ").splitlines()
    assert len(episodes) == len(videos)
    return episodes


@pytest.mark.parametrize(
    ("show", "videos"),
    [
        ("Harbour", [f"Harbour/Série {n}/Harbour S0{n}E01.mkv" for n in "12"]),
        ("항구", [f"항구/시즌 {season}/항구 {n}화.mkv" for season in "12" for n in "12"]),
        ("항구", [f"항구/시즌 {n}/항구 S0{n}E01.mkv" for n in "12"]),
        ("Harbour", [f"Harbour/Harbour - {day}-11-2011 - Guest.mkv" for day in (15, 16)]),
        ("Harbour", [f"Harbour/[Grp][Harbour][{n:02}][1080p].mkv" for n in (9, 10, 11)]),
        ("Harbour", [f"Harbour S01E0{n}.{end}" for n, end in enumerate(["mkv", "m2t", "dv", "rmvb", "tp", "dvr-ms"])]),
    ],
)
def test_one_show(tmp_path, show, videos):
    assert all(f"(show: {show})" in episode for episode in dry_run(tmp_path, videos))


def test_a_half_episode_does_not_take_the_transcript_before_it(tmp_path):
    videos = ["Harbour/Harbour - 12.mkv", "Harbour/Harbour - 12.5.mkv"]
    whole, half = dry_run(tmp_path, videos, ["Harbour/Transcripts/Episode 12.txt"])
    assert "Episode 12.txt" in whole and "transcript: none found" in half


def test_two_episodes_in_a_file_take_both_transcripts(tmp_path):
    videos = [f"Harbour/Season 01/Harbour - S01{episodes}.mkv" for episodes in ("E01-E02", "E03")]
    double, single = dry_run(tmp_path, videos, [f"Harbour/Transcripts/1x0{n}.txt" for n in "123"])
    assert "1x01.txt" in double and "1x02.txt" in double and "1x03.txt" in single


def test_each_part_of_a_film_takes_the_screenplay(tmp_path):
    videos = [f"Harbour (2019)/Harbour (2019) - pt{n}.mkv" for n in "12"]
    parts = dry_run(tmp_path, videos, ["Harbour (2019)/screenplay.txt"])
    assert all("(show: Harbour (2019))" in part and "screenplay.txt" in part for part in parts)


@pytest.mark.parametrize("suffix", ["smi", "ttml", "mks"])
def test_other_kinds_of_subtitles_are_paired(tmp_path, suffix):
    (tmp_path / "a.mp4").touch()
    (tmp_path / f"a.{suffix}").touch()
    assert f"subtitles: a.{suffix}" in CliRunner().invoke(main, ["run", str(tmp_path), "--dry-run"]).stdout
