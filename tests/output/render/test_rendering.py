import shutil
from pathlib import Path

import av
import numpy as np
import pytest
from click.testing import CliRunner

import facetracks
from facetracks.cli import main
from facetracks.store.corrections import Correction, Corrections


@pytest.fixture
def result(demo_run, tmp_path):
    return facetracks.load(shutil.copytree(demo_run, tmp_path / "out"))


def frames(path, start=0, end=np.inf):
    with av.open(str(path)) as container:
        return [frame.to_ndarray(format="rgb24") for frame in container.decode(video=0) if start <= frame.time < end]


def test_boxes_are_drawn_where_the_faces_are_in_each_frame(result):
    episode = result.episodes[0]
    done = CliRunner().invoke(
        main, ["render", str(result.out), "--start", "1.5", "--end", "0:02.5", "--episode", "e01"]
    )
    assert done.exit_code == 0, done.output
    path = Path(done.stdout.strip())
    assert path == episode.folder / f"{episode.name}.named.1.5-2.5.mp4"
    faces = [face for face in episode.faces() if 1.5 <= face.time < 2.5]
    times = sorted({face.time for face in faces})
    colours = {}
    for time, drawn, plain in zip(times, frames(path), frames(episode.episode.video, 1.5, 2.5), strict=True):
        changed = np.abs(drawn.astype(int) - plain).max(axis=2) > 40
        for face in (face for face in faces if face.time == time):
            x, y, w, h = map(round, face[2:6])
            assert changed[y + h : y + h + 2, x : x + w].any(axis=0).mean() > 0.3
            assert changed[y + 6 : y + h - 6, x + 6 : x + w - 6].mean() < 0.02
            tag = drawn[y - 20 : y - 2, x + 1 : x + 30]
            assert tag.max(axis=2).min() < 90  # The lettering.
            colours.setdefault(face.name, []).append(tag[5, 1].astype(int))
            changed[y - 25 : y + h + 5, x - 5 : x + max(w, 90) + 5] = False
        assert changed.mean() < 0.001
    assert all(np.ptp(own, axis=0).max() < 40 for own in colours.values())
    assert np.ptp([own[0] for own in colours.values()], axis=0).max() > 60


def test_a_character_gets_exactly_the_frames_that_show_them(result):
    episode = result.episodes[0]
    name = "../王\U000f0000"
    Corrections(result.out).add([Correction("merge", name, "Bruno", video=episode.record.video_info.digest)])
    written = facetracks.render(result.out, character=name, max_height=90)
    (path,) = written.paths
    assert path.parent == episode.folder
    assert ["--font" in warning for warning in written.warnings] == [True]
    count = len({face.time for face in episode.faces() if face.name == "Bruno"})
    assert [pixels.shape for pixels in frames(path)] == [(90, 160, 3)] * count
    with av.open(str(path)) as container:
        lengths = [float(stream.duration * stream.time_base) for stream in container.streams]
    assert lengths == pytest.approx([episode.screen_time()["Bruno"]] * 2, abs=0.03)


def test_the_whole_episode(result):
    (path,) = facetracks.render(result, max_height=36).paths
    assert len(frames(path)) == len(result.episodes[0].features().frame_times)


@pytest.mark.parametrize(
    ("options", "status", "cause"),
    [
        (["--character", "Nobody"], 1, "names no character on screen: there are "),
        (["--character", "Brunno"], 1, "did you mean Bruno?"),
        (["--character", "cleo", "--end", "1"], 1, "Cleo is not on screen from 0:00 to 0:01"),
        (["--episode", "S09"], 1, "names no episode"),
        (["--start", "1:00:00"], 1, "no video from 1:00:00 on"),
        (["--font", "none.ttf"], 1, "no such file"),
        (["--start", "5", "--end", "2"], 2, "must be after"),
    ],
)
def test_bad_requests_name_the_cause(result, options, status, cause):
    done = CliRunner().invoke(main, ["render", str(result.out), *options])
    assert (done.exit_code, cause in done.stderr, done.stdout) == (status, True, ""), done.output


def test_each_character_asked_for_gets_a_file_or_a_reason(result):
    options = ["--character", "ada", "--character", "Bruno", "--character", "Cleo", "--end", "3", "--max-height", "36"]
    done = CliRunner().invoke(main, ["render", str(result.out), *options])
    assert [path.split(".")[-3] for path in done.stdout.splitlines()] == ["Ada", "Bruno"]
    assert "Warning: Cleo is not on screen" in done.stderr
