import shutil

import pytest

import facetracks
from facetracks.cli.summary import print_summary

SCENES = ("dock", "excerpt")


@pytest.fixture(scope="module")
def scenes(data, tmp_path_factory):
    """A dark dub, and a minute of an episode with the whole episode's texts. They are watched once."""
    root = tmp_path_factory.mktemp("scenes")
    for name in SCENES:
        shutil.copytree(data / "scenes" / name, root / "in" / name, copy_function=shutil.copyfile).chmod(0o755)
    return facetracks.identify(root / "in", root / "out", models=data / "models")


def test_the_dark_dub_is_noticed_and_named(data, scenes):
    dock = scenes.episodes[0]
    assert (dock.record.text_fit, dock.record.lips_miss_lines) == ("in time", True)
    figures = facetracks.evaluate(scenes.out, data / "scenes-truth/dock.truth.csv", save=False).figures
    assert figures["cast_time_named"] > 85 and figures["name_precision"] > 98


def test_the_excerpt_is_placed_around_its_cut(scenes):
    excerpt = scenes.episodes[1]
    assert not scenes.problems and excerpt.record.text_fit == "corrected"
    starts = [line.start for line in excerpt.speech]
    assert (starts[0], starts[4], starts[-1]) == pytest.approx((0.4, 10.5, 54.5), abs=0.6)


def test_texts_of_another_video_are_reported_and_not_used(data, scenes, tmp_path, capsys):
    shutil.copytree(scenes.out.parent, tmp_path, dirs_exist_ok=True)
    folder = tmp_path / "in"
    # A text that begins as the excerpt does, and goes on for minutes.
    cues = [
        f"{minute:02}:{line.start:06.3f} --> {minute:02}:{line.end:06.3f}\n<v {line.speaker}>{line.text}"
        for minute in range(4)
        for line in scenes.episodes[1].speech
    ]
    (folder / "dock/dock.vtt").write_text("\n\n".join(["WEBVTT", *cues]), "utf-8")

    result = facetracks.identify(folder, tmp_path / "out", models=data / "models")
    (problem,) = result.problems
    assert problem.path.name == "dock.vtt" and problem.cause.endswith("it fits excerpt.mp4")
    assert not result.episodes[0].speech and {track.name for track in result.episodes[0].tracks} == {"unknown"}
    report = (result.out / "report.html").read_text("utf-8")
    assert "✗ Fits nowhere" in report and "↔ Corrected" in report
    print_summary(result)
    assert "put subtitles" not in capsys.readouterr().err
