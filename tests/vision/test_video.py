"""Every kind of good file gives the right times, and boxes in displayed pixels."""

import csv
from dataclasses import replace
from fractions import Fraction

import av
import cv2
import numpy as np
import pytest

import facetracks
from facetracks.core.arrays import overlaps
from facetracks.core.errors import InputError
from facetracks.demo import SETTINGS
from facetracks.sound import choose_sound_stream
from facetracks.vision.video import Video
from facetracks.vision.watch import Watcher
from tests.videos import SIZE, Recipe, SoundTrack, face_box, lamp, scene, steady, write_video

FILM = Fraction(24000, 1001)
VARIABLE = [Fraction(frame, 25) for frame in (0, 1, 2, 3, 6, 9, 12, 13, 14, 15, 16, 26, 27, 28, 30, 32)]
MP2, AAC, OPUS = (SoundTrack("mp2", "stereo"),), (SoundTrack(),), (SoundTrack("libopus"),)
LONG = {"seconds": 6}


def letterboxed(time):
    pixels = scene(time)
    pixels[:20] = pixels[-30:] = 0
    return pixels


def monochrome(time):
    return cv2.cvtColor(cv2.cvtColor(scene(time), cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)


CONTAINERS = {
    "h264.mp4": Recipe(sounds=AAC),
    "hevc.mkv": Recipe("libx265", sounds=(SoundTrack("flac"),)),
    "mpeg4.avi": Recipe("mpeg4", sounds=MP2),
    "mpeg2.mpg": Recipe("mpeg2video", options={"bf": "2"}, sounds=MP2),
    "h264.ts": Recipe(sounds=MP2),
    "vp9.webm": Recipe("libvpx-vp9", sounds=OPUS),
}
CASES = CONTAINERS | {
    "av1.mkv": Recipe("libsvtav1"),
    "av1.mp4": Recipe("libsvtav1"),
    "hevc.mp4": Recipe("libx265"),
    "mpeg2.ts": Recipe("mpeg2video", options={"bf": "2"}),
    "b-frames-mpeg4.avi": Recipe("mpeg4", options={"bf": "2"}),
    "b-frames-h264.avi": Recipe(),
    "mjpeg.avi": Recipe("mjpeg", pixel_format="yuvj422p"),
    "12fps.mp4": Recipe(fps=12, times=steady(12)),
    "film-rate.mkv": Recipe(fps=FILM, times=steady(FILM)),
    "60fps.mp4": Recipe(fps=60, times=steady(60)),
    "variable.mp4": Recipe(times=VARIABLE),
    "variable.mkv": Recipe(times=VARIABLE),
    "variable.webm": Recipe("libvpx-vp9", times=VARIABLE),
    "variable.avi": Recipe("mpeg4", times=VARIABLE),
    "late-clock.mp4": Recipe(origin=600),
    "late-clock.mkv": Recipe(origin=600),
    "late-clock.ts": Recipe(origin=50_000),
    "wrapping-clock.ts": Recipe(origin=95_443),
    "late-picture.mkv": Recipe(times=steady(seconds=2)[20:], sounds=(SoundTrack("flac"),)),
    "turned-90.mp4": Recipe(rotation=90),
    "turned-180.mp4": Recipe(rotation=180),
    "turned-270.mkv": Recipe(rotation=270),
    "anamorphic.mp4": Recipe(stored=(240, 180)),
    "narrow-pixels.mkv": Recipe(stored=(360, 180)),
    "dvd.vob": Recipe("mpeg2video", shown=(1024, 576), stored=(720, 576), interlaced=True, options={"bf": "2"}),
    "interlaced.ts": Recipe(interlaced=True),
    "letterbox.mp4": Recipe(picture=letterboxed),
    "10-bit.mkv": Recipe("libx265", pixel_format="yuv420p10le"),
    "hdr.mkv": Recipe("libx265", pixel_format="yuv420p10le", hdr=True),
    "4k.mp4": Recipe(shown=(3840, 2160), times=steady(seconds=0.2), options={"preset": "ultrafast"}),
    "black-and-white.mp4": Recipe(picture=monochrome),
    "grey-format.mkv": Recipe("ffv1", pixel_format="gray"),
    "odd-size.webm": Recipe("libvpx-vp9", shown=(321, 181)),
    "cover.mp4": Recipe(cover="attached"),
    "cover.mkv": Recipe(cover="attached"),
    "unmarked-cover.mkv": Recipe(cover="track"),
    "unmarked-cover.mp4": Recipe(cover="track"),
    "5.1.mkv": Recipe(sounds=(SoundTrack("ac3", "5.1"),)),
    "long-sound.mp4": Recipe(sounds=(SoundTrack(**LONG),)),
    "long-sound.mkv": Recipe(sounds=(SoundTrack("flac", **LONG),)),
    "long-sound.avi": Recipe("mpeg4", sounds=(SoundTrack("mp2", "stereo", **LONG),)),
    "long-sound.flv": Recipe(sounds=(SoundTrack(**LONG),)),
    "still-ending.mp4": Recipe(options={"bf": "0"}, last_frame_seconds=6),
    "still-ending.mkv": Recipe(options={"bf": "0"}, last_frame_seconds=6),
    "fragmented.mp4": Recipe(container_options={"movflags": "frag_keyframe+empty_moov"}),
    "no-stated-length.webm": Recipe("libvpx-vp9", container_options={"live": "1"}),
}


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("videos")
    return lambda name: folder / name if (folder / name).exists() else write_video(folder / name, CASES[name])


@pytest.fixture(scope="module")
def watcher():
    return Watcher(replace(SETTINGS.vision, detection_pixels=256), None)


def expected_times(name):
    """A sound encoder's lead-in starts the container, and so the player's clock, a few milliseconds early."""
    recipe = CASES[name]
    return pytest.approx([float(time) for time in recipe.times], abs=0.025 if recipe.sounds else 0.0011)


@pytest.mark.parametrize("name", CASES)
def test_times_and_boxes(made, watcher, name):
    recipe, path = CASES[name], made(name)
    features = watcher.watch(path, choose_sound_stream(path))
    assert features.damage == ""
    assert (features.width, features.height) == recipe.shown
    assert features.frame_times.tolist() == expected_times(name)
    assert features.track_count == 1
    assert len(features.time) >= len(recipe.times) - 1
    truth = np.array([face_box(time, recipe.shown) for time in features.time])
    assert overlaps(features.box, truth).min() > 0.6
    assert bool(len(features.sound_voice)) == bool(recipe.sounds)


@pytest.mark.parametrize("name", [*CONTAINERS, "b-frames-mpeg4.avi", "b-frames-h264.avi", "late-clock.ts"])
def test_a_part_has_the_frames_that_the_whole_has_there(made, name):
    with Video(made(name)) as video:
        part = [(time, int(frame.to_ndarray(format="rgb24")[-8, -8, 1])) for time, frame in video.frames(0.59, 0.99)]
        assert video.damage is None
    times = [time for time in steady() if 0.59 < time < 0.99]
    assert [time for time, _ in part] == pytest.approx(times, abs=0.025)
    assert [level for _, level in part] == pytest.approx([lamp(time) for time in times], abs=15)


def test_the_generated_files_carry_the_real_metadata(made):
    def first_frame(name):
        with av.open(made(name)) as container:
            return next(container.decode(video=0))

    assert (first_frame("turned-90.mp4").rotation, first_frame("turned-90.mp4").width) == (90, 180)
    assert first_frame("dvd.vob").interlaced_frame and first_frame("dvd.vob").width == 720
    assert first_frame("interlaced.ts").interlaced_frame
    assert (first_frame("hdr.mkv").color_trc, first_frame("hdr.mkv").format.name) == (16, "yuv420p10le")
    assert first_frame("unmarked-cover.mkv").width == 400
    assert first_frame("late-clock.mkv").time == 600
    with av.open(made("cover.mp4")) as container:
        assert any(stream.disposition & av.stream.Disposition.attached_pic for stream in container.streams)
    with av.open(made("still-ending.mp4")) as container:
        assert container.duration > 7 * av.time_base


def test_each_container_goes_through_the_whole_pipeline(made, tmp_path):
    (tmp_path / "show").mkdir()
    for number, name in enumerate(CONTAINERS, 1):
        (tmp_path / "show" / f"Show S01E0{number}{made(name).suffix}").write_bytes(made(name).read_bytes())
    result = facetracks.identify(tmp_path / "show", tmp_path / "out", settings=SETTINGS)
    assert result.problems == []
    for name, episode in zip(CONTAINERS, result.episodes, strict=True):
        rows = list(csv.DictReader((episode.folder / "faces.csv").read_text().splitlines()))
        times = [float(row["time"]) for row in rows]
        assert len(times) >= 29
        assert times == pytest.approx(CASES[name].times[: len(times)], abs=0.025)
        assert overlaps(np.array([float(rows[-1][key]) for key in "xywh"]), face_box(1.2)) > 0.6


@pytest.mark.parametrize("origin", [0, 1, 900], ids=["clock restarts", "clock runs on", "clock leaps"])
def test_a_size_change_in_mid_stream_keeps_the_first_size_and_one_clock(watcher, tmp_path, origin):
    first = write_video(tmp_path / "a.ts", Recipe(times=steady(seconds=1), origin=2)).read_bytes()
    later = Recipe(shown=(640, 360), origin=2 + origin, picture=lambda time: scene(time + 1))
    (tmp_path / "joined.ts").write_bytes(first + write_video(tmp_path / "b.ts", later).read_bytes())
    features = watcher.watch(tmp_path / "joined.ts", None)
    assert (features.width, features.height, features.damage) == (*SIZE, "")
    assert features.time.tolist() == pytest.approx(steady(seconds=2.2), abs=1e-3)
    assert features.duration == pytest.approx(2.2)
    assert overlaps(features.box, np.array([face_box(time) for time in features.time])).min() > 0.6


def test_sound_that_starts_late_keeps_its_place_on_the_clock(watcher, tmp_path):
    path = write_video(tmp_path / "a.mkv", Recipe(origin=60, sounds=(SoundTrack("flac", start=0.6, seconds=0.6),)))
    features = watcher.watch(path, choose_sound_stream(path))
    loudness = features.sound_mfcc[:, 0].astype(float)
    assert features.sound_start + np.argmax(loudness > loudness.max() - 2) / 100 == pytest.approx(0.6, abs=0.04)


def test_a_start_past_the_end_is_refused(made):
    with Video(made("h264.mp4")) as video, pytest.raises(InputError, match="ends before 1:00"):
        list(video.frames(60))


def test_real_clips_are_read_whole_and_not_called_damaged(data):
    for path in [data / "clips" / "video-clip.mp4", *sorted((data / "clips" / "grid").glob("*.mpg"))]:
        with Video(path) as video:
            times = [time for time, _ in video.frames()]
        assert video.damage is None, path
        assert len(times) == pytest.approx(video.duration * video.fps, abs=2)


@pytest.mark.parametrize("first", [20, 21])
def test_a_cut_in_fast_video_falls_on_its_very_frame(tmp_path, watcher, first):
    recipe = Recipe(fps=50, times=steady(50, 0.8), picture=lambda time: scene(time) // (1 + 3 * (time * 50 >= first)))
    features = watcher.watch(write_video(tmp_path / "fast.mp4", recipe), None)
    assert features.shot_starts == pytest.approx([0, first / 50])
