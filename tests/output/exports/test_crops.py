import shutil
from dataclasses import replace

import av
import cv2
import numpy as np
import pytest
from click.testing import CliRunner

import facetracks
from facetracks.cli import main
from facetracks.core.labels import face_label
from facetracks.files.tables import read_table
from facetracks.vision.revisiting import pictures_at


def filed(result):
    """Each track's folders, after checking that the index lists exactly the crops that are there."""
    root = result.out / "crops"
    index = read_table(root / "index.csv", ["file", "track"])
    assert {root / file for file in index.text("file")} == set(root.rglob("*.jpg"))
    folders = {}
    for track, file in zip(index.text("track"), index.text("file"), strict=True):
        folders.setdefault(track, set()).add(file.rpartition("/")[0])
    return folders


def with_video(result, video):
    episode = result.episodes[0]
    episode = replace(episode, record=replace(episode.record, episode=replace(episode.episode, video=video)))
    return replace(result, shows=[replace(result.shows[0], episodes=[episode])])


def test_each_named_or_numbered_track_is_cropped_into_its_folder(out):
    result = facetracks.load(out)
    facetracks.export(result, "crops")
    assert filed(result) == {t.id: {face_label(t)} for t in result.tracks if face_label(t) != "unknown"}
    assert {"Person 1"} in filed(result).values()
    features, index = result.episodes[0].features(), read_table(out / "crops" / "index.csv", ["file", "track", "time"])
    for file, track, time in zip(index.text("file"), index.numbers("track"), index.numbers("time"), strict=True):
        crop = cv2.imread(str(out / "crops" / file))
        assert crop.shape == (224, 224, 3)
        view = min(features.views(int(track)), key=lambda view: abs(features.view_time[view] - time))
        portrait = cv2.imdecode(np.frombuffer(features.view_jpeg(view), np.uint8), cv2.IMREAD_COLOR)
        assert cv2.absdiff(cv2.resize(crop, (96, 96), interpolation=cv2.INTER_AREA), portrait).mean() < 20


def test_corrected_tracks_are_refiled_without_the_video(out, correct, tmp_path):
    result = facetracks.load(out)
    facetracks.export(result, "crops")
    named = [track for track in result.tracks if track.name != "unknown"]
    names = ["../x", "CON", "eve", "EVE", "index.csv", "=1+1", "unknown", None]
    changes = {track.index: track.name for track in result.tracks} | dict(
        zip((t.index for t in named), names, strict=False)
    )
    result = with_video(correct(changes), tmp_path / "gone.mp4")
    assert facetracks.export(result, "crops").problems == []
    folders = filed(result)
    awkward = [folders[track.id].pop() for track in named[:6]]
    assert len({folder.lower() for folder in awkward}) == 5 and awkward[2] == awkward[3]
    assert awkward[:2] == ["__x", "_CON"]
    assert not {named[6].id, named[7].id} & set(folders)
    assert all(any(folder.iterdir()) for folder in (out / "crops").iterdir() if folder.is_dir())


def test_only_its_own_crops_are_deleted(out, correct):
    result = facetracks.load(out)
    facetracks.export(result, "crops")
    edited, copied, stale, *_ = sorted((out / "crops" / "Ada").iterdir())
    edited.write_bytes(b"retouched")
    (out / "crops" / "Ada" / "mine.jpg").write_bytes(b"mine")
    copy = shutil.copy(copied, out / "crops" / "Bruno")
    facetracks.export(correct({track.index: "unknown" for track in result.tracks if track.name == "Ada"}), "crops")
    assert {path.name for path in (out / "crops" / "Ada").iterdir()} == {edited.name, "mine.jpg"}
    assert (edited.read_bytes(), stale.exists(), cv2.imread(str(copy)).shape) == (b"retouched", False, (224, 224, 3))


def test_shows_get_folders_of_their_own(out):
    result = facetracks.load(out)
    facetracks.export(result, "crops")
    result = replace(result, shows=[replace(result.shows[0], name=name) for name in ("One", "Two")])
    facetracks.export(result, "crops")
    assert filed(result)["0"] == {f"One/{result.tracks[0].name}", f"Two/{result.tracks[0].name}"}


def test_another_video_is_not_cropped(out, tmp_path):
    (other := tmp_path / "other.mp4").write_bytes(b"another film")
    written = facetracks.export(with_video(facetracks.load(out), other), "crops")
    assert [problem.cause for problem in written.problems] == ["has changed since its faces were found; run it again"]


def test_a_missing_video_fails_the_command(out):
    record = out / ".facetracks" / "run.json"
    record.write_text(record.read_text().replace('.mp4"', '.gone"'))
    done = CliRunner().invoke(main, ["export", str(out), "--format", "crops"])
    assert (done.exit_code, "is gone" in done.stderr) == (1, True)


def test_a_broadcast_whose_clock_starts_again_gives_the_right_frames(tmp_path):
    for grey in (50, 200):
        with av.open(str(tmp_path / f"{grey}.ts"), "w") as container:
            stream = container.add_stream("mpeg2video", 25, width=32, height=32)
            for _ in range(500):
                container.mux(stream.encode(av.VideoFrame.from_ndarray(np.full((32, 32, 3), grey, np.uint8), "rgb24")))
            container.mux(stream.encode(None))
    (path := tmp_path / "joined.ts").write_bytes((tmp_path / "50.ts").read_bytes() + (tmp_path / "200.ts").read_bytes())
    greys = {time: picture.colour(2, 2).mean() for time, picture in pictures_at(path, [18.0, 38.0], 0.0)}
    assert greys == pytest.approx({18.0: 50, 38.0: 200}, abs=5)
