"""Names from less than subtitles and a transcript for every video."""

import csv
import shutil
from dataclasses import replace

import av
import numpy as np
import pysrt
import pytest
from click.testing import CliRunner

import facetracks
from facetracks.cli import main
from facetracks.demo import SETTINGS, draw_episode
from facetracks.demo.episode import NAME, SUBTITLES, TRANSCRIPT, TRUTH, VIDEO
from facetracks.store.cast import Cast

CHARACTERS = {"Ada", "Bruno", "Cleo", "Desmond"}


@pytest.fixture
def show(demo_episode, tmp_path):
    """The demo's video with no texts."""
    (tmp_path / "show").mkdir()
    shutil.copy(demo_episode / VIDEO, tmp_path / "show")
    return tmp_path / "show"


@pytest.fixture
def out(demo_run, tmp_path):
    """Holds the demo's footage, so that its video is not watched again."""
    shutil.copytree(demo_run / ".facetracks", tmp_path / "out" / ".facetracks")
    return tmp_path / "out"


@pytest.fixture(scope="module")
def truth(demo_episode):
    return list(csv.DictReader((demo_episode / TRUTH).read_text().splitlines()))


@pytest.fixture
def accuracy(show, out, demo_episode):
    def accuracy(**options):
        assert facetracks.identify(show, out, settings=SETTINGS, **options).problems == []
        return facetracks.evaluate(out, [demo_episode / TRUTH]).figures["track_accuracy"]

    return accuracy


def run(show, out, *options):
    return CliRunner().invoke(main, ["run", str(show), "--out", str(out), "--front-end", "classic", *map(str, options)])


def add_photos(show, truth):
    """One frame of each character's close-up."""
    with av.open(show / VIDEO) as container:
        wanted = {round(float(row["time"]), 2): row["name"] for row in truth if float(row["h"]) > 170}
        for frame in container.decode(video=0):
            if (name := wanted.get(round(frame.time, 2))) and not (show / "cast" / name).exists():
                (show / "cast" / name).mkdir(parents=True)
                frame.to_image().save(show / "cast" / name / "still.JPG")


@pytest.mark.parametrize("suffix", ["srt", "vtt"])
def test_speaker_tags_stand_in_for_the_transcript(show, demo_episode, accuracy, suffix):
    speakers = [line.split(":")[0] for line in (demo_episode / TRANSCRIPT).read_text().splitlines()]
    cues = zip(speakers, pysrt.open(demo_episode / SUBTITLES), strict=True)
    if suffix == "srt":
        text = "".join(f"{c.index}\n{c.start} --> {c.end}\n{name.upper()}: {c.text}\n\n" for name, c in cues)
    else:
        blocks = (f"{c.start} --> {c.end}\n".replace(",", ".") + f"<v {name}>{c.text}\n\n" for name, c in cues)
        text = "WEBVTT\n\n" + "".join(blocks)
    (show / f"{NAME}.{suffix}").write_text(text)
    assert accuracy() >= 90


def test_an_episode_with_no_texts_is_named_from_the_others(show, out, demo_episode, tmp_path):
    for name in (SUBTITLES, TRANSCRIPT):
        shutil.copy(demo_episode / name, show)
    draw_episode(tmp_path / "second", seed=1)
    shutil.move(tmp_path / "second" / VIDEO, show / VIDEO.replace("E01", "E02"))
    truth = shutil.move(tmp_path / "second" / TRUTH, tmp_path / TRUTH.replace("E01", "E02"))
    assert facetracks.identify(show, out, settings=SETTINGS).problems == []
    assert facetracks.evaluate(out, [truth]).figures["track_accuracy"] >= 90


def test_a_saved_cast_names_a_video_with_no_texts(demo_run, tmp_path, accuracy):
    facetracks.load(demo_run).save_cast(tmp_path / "cafe.cast")
    assert set(Cast.read(tmp_path / "cafe.cast").name) == CHARACTERS
    assert accuracy(cast=tmp_path / "cafe.cast") >= 90


def test_photos_name_a_video_with_no_texts(show, truth, accuracy):
    add_photos(show, truth)
    assert accuracy() >= 90


def test_a_bad_photo_is_reported_and_the_others_still_count(show, out, truth):
    add_photos(show, truth)
    (show / "cast" / "Ada" / "empty.png").touch()
    result = facetracks.identify(show, out, settings=SETTINGS)
    assert [problem.path.name for problem in result.problems] == ["empty.png"]
    assert set(result.screen_time()) >= CHARACTERS


def test_nothing_at_all_gives_clusters_and_says_how_to_get_names(show, out):
    finished = run(show, out)
    assert finished.exit_code == 0
    assert "cast/<Name>/" in finished.stderr
    tracks = facetracks.load(out).tracks
    assert {track.name for track in tracks} == {"unknown"}
    assert {track.cluster for track in tracks} == {1, 2, 3, 4, 5}


@pytest.mark.parametrize("length", [None, 16, 512])
def test_own_tracks_are_named_and_keep_their_ids(show, out, demo_episode, truth, accuracy, length):
    for name in (SUBTITLES, TRANSCRIPT):
        shutil.copy(demo_episode / name, show)
    rows = (",".join([row["time"], f"t{row['track']}", *(row[key] for key in "xywh")]) for row in truth)
    (show / f"{NAME}.boxes.csv").write_text("\n".join(["time,track,x,y,w,h", *rows]))
    if length:
        rng = np.random.default_rng(0)
        people = np.unique([row["name"] for row in truth], return_inverse=True)[1]
        np.save(
            show / f"{NAME}.boxes.npy", rng.normal(size=(5, length))[people] + rng.normal(size=(len(truth), length))
        )
    assert accuracy() >= 90
    assert {track.id for track in facetracks.load(out).tracks} == {f"t{row['track']}" for row in truth}


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return self.path.touch, ()


@pytest.fixture
def cast(demo_run):
    return facetracks.load(demo_run).shows[0].cast()


def test_loading_a_cast_runs_no_code(cast, tmp_path):
    np.savez(tmp_path / "a.npz", facetracks_cast_format=1, **vars(cast) | {"name": np.array([Trap(tmp_path / "ran")])})
    with pytest.raises(facetracks.InputError, match="is not a cast file"):
        Cast.read(tmp_path / "a.npz")
    assert not (tmp_path / "ran").exists()


def test_casts_that_cannot_be_used_are_refused(cast, show, out, tmp_path):
    np.savez(tmp_path / "newer.npz", facetracks_cast_format=3)
    replace(cast, descriptor=cast.descriptor[:, :128], kind="neural").save(tmp_path / "neural")
    replace(cast, descriptor=cast.descriptor[:, :9]).save(tmp_path / "short")
    cast.save(tmp_path / "damaged")
    content = (tmp_path / "damaged").read_bytes()
    (tmp_path / "damaged").write_bytes(content[:900] + bytes(200) + content[1100:])
    causes = {
        "newer.npz": "newer facetracks",
        "neural": "--front-end neural",
        "short": "is not a cast file",
        "damaged": "is not a cast file",
        "missing": "cannot be read",
    }
    for name, cause in causes.items():
        finished = run(show, out, "--cast", tmp_path / name)
        assert (finished.exit_code, len(finished.stderr.splitlines())) == (1, 1)
        assert cause in finished.stderr
