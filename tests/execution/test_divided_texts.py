"""Runs in which videos and transcripts do not go one to one."""

import shutil


def speakers(result):
    return [[line.speaker for line in episode.speech] for episode in result.episodes]


def test_a_video_of_two_episodes_is_named_from_both_transcripts(season):
    expected = speakers(season.identify()[0])
    turns = season.file(2, ".txt").read_text().splitlines(keepends=True)
    for suffix in (".mp4", ".srt"):
        season.file(2, suffix).rename(season.file(2, f"-E03{suffix}"))
    season.file(2, ".txt").write_text(turns[0])
    season.file(3, ".txt").write_text("".join(turns[1:]))
    result, decoded = season.identify()
    assert len(set(expected[1])) > 1
    assert (speakers(result), result.episodes[1].record.matched_share, decoded) == (expected, 1, [])

    season.file(3, ".txt").write_text("".join(f"Zed:{turn.partition(':')[2]}" for turn in turns[1:]))
    assert speakers(season.identify()[0])[1][-1] == "Zed"


def test_each_part_of_a_film_is_named_from_the_screenplay(season):
    expected = speakers(season.identify()[0])
    shutil.copy(season.file(1, ".txt"), season.folder / "screenplay.txt")
    for part in (1, 2):
        season.file(part, ".txt").unlink()
        for suffix in (".mp4", ".srt"):
            season.file(part, suffix).rename(season.folder / f"Reef (2019) - pt{part}{suffix}")
    result, _ = season.identify()
    assert (speakers(result), [show.name for show in result.shows]) == (expected, ["Reef (2019)"])
