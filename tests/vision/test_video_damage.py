"""A damaged or cut-off file gives what it can, and says where the trouble is."""

import re
from dataclasses import replace

import av
import numpy as np
import pytest

import facetracks
from facetracks.core.errors import InputError
from facetracks.demo import SETTINGS
from facetracks.vision.video import Video
from tests.videos import Recipe, SoundTrack, steady, write_video

TEN_SECONDS = Recipe(times=steady(seconds=10), shown=(192, 108))
MP2 = (SoundTrack("mp2", "stereo", seconds=10),)
RECIPES = {
    "mp4": replace(TEN_SECONDS, container_options={"movflags": "faststart"}),
    "mkv": replace(TEN_SECONDS, sounds=MP2, container_options={"cluster_time_limit": "1000"}),
    "webm": replace(TEN_SECONDS, codec="libvpx-vp9", container_options={"cluster_time_limit": "1000"}),
    "avi": replace(TEN_SECONDS, codec="mpeg4", sounds=MP2),
    "ts": TEN_SECONDS,
    "mpg": replace(TEN_SECONDS, codec="mpeg2video", options={"bf": "2"}),
}
READINGS = [*((suffix, 1) for suffix in RECIPES), ("mp4", 3), ("mkv", 3)]


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    folder = tmp_path_factory.mktemp("whole")
    return {suffix: write_video(folder / f"whole.{suffix}", recipe) for suffix, recipe in RECIPES.items()}


def byte_at(path, seconds):
    """A place within the first key frame from then on."""
    with av.open(path) as container:
        origin = container.start_time / av.time_base
        position = 0
        for packet in container.demux(video=0):
            position = packet.pos or position
            if packet.is_keyframe and packet.pts * packet.time_base - origin >= seconds:
                return path.read_bytes().index(bytes(packet)[packet.size // 2 :][:6], position)
    raise AssertionError("no key frame")


def spoilt(path, seconds, until):
    content = bytearray(path.read_bytes())
    start, stop = byte_at(path, seconds), byte_at(path, until)
    content[start:stop] = bytes(stop - start)
    return content


def read(tmp_path, suffix, content, threads=1, **part):
    (tmp_path / f"a.{suffix}").write_bytes(content)
    with Video(tmp_path / f"a.{suffix}", threads=threads) as video:
        return [time for time, _ in video.frames(**part)], video.damage


def told_seconds(damage):
    return int(re.search(r"at 0:(\d\d)", damage)[1])


@pytest.mark.parametrize(("suffix", "threads"), READINGS)
def test_a_cut_off_file_is_read_up_to_the_cut(whole, tmp_path, suffix, threads):
    times, damage = read(tmp_path, suffix, whole[suffix].read_bytes()[: byte_at(whole[suffix], 4.7)], threads)
    assert 4.5 < times[-1] < 5.3
    assert len(times) > 110
    # A broadcast stream states no length, so only its broken last frame tells.
    assert damage.startswith("damaged at 0:05" if suffix in ("ts", "mpg") else "cut off at 0:05 of 0:10")


@pytest.mark.parametrize(("suffix", "threads"), READINGS)
def test_reading_goes_on_after_a_hole(whole, tmp_path, suffix, threads):
    times, damage = read(tmp_path, suffix, spoilt(whole[suffix], 3.8, 5), threads)
    assert damage.startswith("damaged at") and told_seconds(damage) in (4, 5)
    assert times[:90] == pytest.approx(steady(seconds=3.6), abs=0.025)
    assert times[-1] > 8 and (np.diff(times) > 0).all()


def test_damage_and_a_cut_are_both_told(whole, tmp_path):
    _, damage = read(tmp_path, "mp4", spoilt(whole["mp4"], 0.9, 1.4)[: byte_at(whole["mp4"], 5.7)])
    assert damage == "damaged at 0:01, and cut off at 0:06 of 0:10; read up to there"


@pytest.mark.parametrize("part", [{"end": 3}, {"start": 7}])
def test_damage_outside_the_part_asked_for_is_not_told(whole, tmp_path, part):
    times, damage = read(tmp_path, "mp4", spoilt(whole["mp4"], 3.8, 5), **part)
    assert (len(times), damage) == (75, None)


@pytest.mark.parametrize("suffix", ["ts", "mpg"])
def test_a_recording_that_starts_between_key_frames_is_not_damaged(whole, tmp_path, suffix):
    unit = {"ts": 188, "mpg": 2048}[suffix]
    times, damage = read(tmp_path, suffix, whole[suffix].read_bytes()[(byte_at(whole[suffix], 2) // unit + 1) * unit :])
    assert damage is None
    assert len(times) > 150


def test_one_wild_timestamp_does_not_cost_the_frames_after_it(tmp_path):
    recipe = Recipe("mjpeg", pixel_format="yuvj420p", times=steady(seconds=2))
    content = write_video(tmp_path / "whole.mkv", replace(recipe, container_options={"cluster_time_limit": "9000"}))
    with av.open(content) as container:
        block = list(container.demux())[25].pos
    content = bytearray(content.read_bytes())
    content[block + 1] = 0x70  # The high byte of the block's time, in milliseconds.
    times, damage = read(tmp_path, "mkv", content)
    assert (len(times), told_seconds(damage)) == (49, 1)


@pytest.mark.parametrize(
    ("content", "cause"), [(b"", "the file is empty"), (b"no film" * 99, "cannot be read as a video")]
)
def test_what_is_no_video_is_refused(tmp_path, content, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, "mp4", content)


def test_a_file_with_sound_and_a_cover_has_no_video(tmp_path):
    path = write_video(tmp_path / "song.mp4", Recipe(times=[], cover="attached", sounds=(SoundTrack(),)))
    with pytest.raises(InputError, match="holds no video stream"):
        Video(path)


def test_a_video_past_the_limit_of_length_is_refused_unread(tmp_path):
    with pytest.raises(InputError, match="lasts 13:00:00, over the limit of 12 hours"):
        Video(write_video(tmp_path / "a.mkv", Recipe(times=[0, 13 * 3600])))


def test_a_run_keeps_the_tracks_before_the_cut_and_reports_it(whole, tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "Cut.mkv").write_bytes(whole["mkv"].read_bytes()[: byte_at(whole["mkv"], 2.8)])
    result = facetracks.identify(tmp_path / "in", tmp_path / "out", settings=SETTINGS)
    assert [(p.path.name, p.cause) for p in result.problems] == [
        ("Cut.mkv", "cut off at 0:03 of 0:10; read up to there")
    ]
    (track,) = result.tracks
    assert (track.start, track.end) == pytest.approx((0, 2.85), abs=0.1)
