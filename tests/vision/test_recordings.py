"""Broadcasts are read to their end, each picture with its own sound, in the shape that most of them has."""

from dataclasses import replace

import numpy as np
import pytest

from facetracks.files.containers import open_container
from facetracks.sound import choose_sound_stream, hear
from facetracks.sound.decoding import timed_frames
from facetracks.vision.video import Video
from tests.videos import BROADCAST, Recipe, SoundTrack, steady, write_video

GREY = np.full((180, 320, 3), 90, np.uint8)
NOISE = np.random.default_rng(0).integers(0, 255, (180, 320, 3), np.uint8)


def part(seconds, origin=0, pid=256, codec="mpeg2video", sounds=(("mp2", ""),), service=1, **look):
    return Recipe(
        codec,
        times=steady(seconds=seconds),
        origin=origin,
        sounds=tuple(SoundTrack(name, language=language, seconds=seconds) for name, language in sounds),
        container_options={"mpegts_start_pid": str(pid), "mpegts_service_id": str(service)},
        **{"shown": (96, 54), "picture": lambda time: GREY} | look,
    )


def joined(folder, *parts):
    path = folder / "joined.ts"
    path.write_bytes(b"".join(write_video(folder / "part.ts", one).read_bytes() for one in parts))
    return path


def read(path, start=0):
    with Video(path) as video:
        return [time for time, _ in video.frames(start)], video


def seconds_heard(path):
    with open_container(path) as container:
        heard = timed_frames(container, container.streams[choose_sound_stream(path)], 0)
        return sum(frame.samples / frame.sample_rate for _, frame in heard)


def test_streams_that_change_their_ids_are_followed():
    times, video = read(path := BROADCAST / "pid-change.ts")
    assert (video.damage, video.duration) == (None, pytest.approx(7, abs=0.05))
    assert np.diff(times).max() < 0.05
    assert hear(path, choose_sound_stream(path)).end == pytest.approx(7, abs=0.1)


@pytest.mark.parametrize(
    "parts",
    [
        [part(2, 1), part(3, 1, pid=512)],
        [part(2, 1), part(2, 3, pid=512), part(1, 5)],
        [part(1, 1), part(3, 900, pid=512), part(1, 2)],
        [part(0.6, 1, codec="libx264"), part(4.4, 1, pid=512, shown=(192, 108))],
        [part(2, 1), part(3, 3, pid=700, codec="libx264", sounds=(("aac", ""),), service=9)],
    ],
    ids=["clock restarts", "ids come back", "spliced in", "short opening", "other codecs and service"],
)
def test_joined_recordings_are_read_whole(tmp_path, parts):
    times, video = read(path := joined(tmp_path, *parts))
    assert (len(times), times[-1], video.damage) == (pytest.approx(125, abs=1), pytest.approx(4.96, abs=0.12), None)
    with open_container(path) as container:
        heard = list(timed_frames(container, container.streams[choose_sound_stream(path)], 0))
    assert sum(frame.samples / frame.sample_rate for _, frame in heard) == pytest.approx(5, abs=0.12)
    assert heard[-1][0] == pytest.approx(5, abs=0.12)


@pytest.mark.parametrize(
    "later",
    [
        part(3, 3, sounds=(("ac3", ""),)),
        part(3, 3, codec="libx264", sounds=(("aac", ""),)),
        part(3, 3, pid=257),
    ],
    ids=["sound codec", "both codecs", "the picture takes the sound's id"],
)
def test_an_id_that_passes_to_another_codec_is_followed(tmp_path, later):
    """FFmpeg loses the frame at which the codec changes."""
    times, _ = read(path := joined(tmp_path, part(2, 1), later))
    assert (len(times), times[-1]) == (pytest.approx(125, abs=3), pytest.approx(4.96, abs=0.12))
    assert seconds_heard(path) == pytest.approx(5, abs=0.2)


def test_a_successor_that_starts_between_key_frames_is_no_damage(tmp_path):
    later = write_video(tmp_path / "later.ts", part(3, 3, pid=512, options={"g": "12", "bf": "2"})).read_bytes()
    path = joined(tmp_path, part(2, 1))
    path.write_bytes(path.read_bytes() + later[len(later) // 188 // 5 * 188 :])
    times, video = read(path)
    assert (times[-1], video.damage) == (pytest.approx(4.96, abs=0.12), None)


def test_the_sound_stays_in_its_language_when_the_ids_change(tmp_path):
    first, second = (("mp2", "eng"), ("ac3", "ger")), (("ac3", "ger"), ("mp2", "eng"))
    path = joined(tmp_path, part(2, 1, sounds=first), part(2, 3, pid=512, sounds=second))
    for language, samples in ("en", 1152), ("de", 1536):
        with open_container(path) as container:
            heard = list(timed_frames(container, container.streams[choose_sound_stream(path, language)], 0))
        assert heard[-1][0] > 3.9
        assert {frame.samples for _, frame in heard} == {samples}


def test_a_later_track_in_the_right_language_does_not_cost_the_opening_sound(tmp_path):
    later = replace(part(2, 3, sounds=(("mp2", "ger"), ("mp2", "eng"))), container_options={})
    path = joined(tmp_path, part(2, 1), later)
    assert choose_sound_stream(path, "en") == 1


def test_a_part_after_the_change_is_found(tmp_path):
    times, _ = read(joined(tmp_path, part(2, 1), part(22, 3, pid=512)), start=21)
    assert (len(times), times[0]) == (75, pytest.approx(21, abs=0.04))


def test_a_picture_gets_the_sound_of_its_own_programme():
    path = BROADCAST / "two-programmes.ts"
    assert read(path)[1].size == (320, 240)
    assert choose_sound_stream(path) == choose_sound_stream(path, wanted="1") == 3


def test_each_programme_has_its_own_clock(tmp_path):
    """The two recordings' packets are dealt into one file, under the tables of a file with two programmes."""

    def packets(path):
        content = path.read_bytes()
        return [content[at : at + 188] for at in range(0, len(content), 188)]

    def is_table(packet):
        return int.from_bytes(packet[1:3]) & 0x1FFF not in range(256, 260)

    noisy = {"picture": lambda time: NOISE}
    small, large = part(2, 100, **noisy), part(2, 5000, pid=258, shown=(128, 72), **noisy)
    dealt = [
        (place / len(own), packet)
        for own in (packets(write_video(tmp_path / "part.ts", recipe)) for recipe in (small, large))
        for place, packet in enumerate(own)
        if not is_table(packet)
    ]
    tables = filter(is_table, packets(BROADCAST / "two-programmes.ts"))
    (path := tmp_path / "both.ts").write_bytes(b"".join([*tables, *(packet for _, packet in sorted(dealt))]))
    assert hear(path, choose_sound_stream(path)).end == pytest.approx(2, abs=0.1)
    times, video = read(path)
    assert (times[0], len(times), video.duration) == (pytest.approx(0, abs=0.05), 50, pytest.approx(2, abs=0.1))


def test_a_recording_that_goes_on_without_its_picture_says_so(tmp_path):
    radio = replace(part(20, 3, pid=512), times=[])
    times, video = read(joined(tmp_path, part(2, 1), radio))
    assert len(times) == 50
    assert video.damage.startswith("no picture can be read after 0:02, in the last")


def test_boxes_are_in_the_aspect_of_most_of_the_recording(tmp_path):
    assert read(BROADCAST / "aspect-switch.ts")[1].size == (213, 120)
    narrow, wide = ({"shown": (width, 72), "stored": (96, 72), "picture": lambda time: NOISE} for width in (96, 128))
    path = joined(tmp_path, part(1, 1, **wide), part(4, 2, **narrow), part(1, 6, **wide))
    assert read(path)[1].size == read(path, start=5.5)[1].size == (96, 72)


def test_the_aspect_goes_by_time_and_not_by_bytes(tmp_path):
    heavy = part(
        2,
        1,
        shown=(192, 144),
        picture=lambda time: np.roll(NOISE, int(time * 9973), 1)[:: -1 if time * 25 % 2 else 1].copy(),
    )
    assert read(joined(tmp_path, heavy, part(6, 3, shown=(128, 72))))[1].size == (128, 72)


def test_ids_that_change_in_m2ts_are_followed(tmp_path):
    """Each of its packets has four bytes of time before it."""
    content = joined(tmp_path, part(2, 1), part(3, 3, pid=512)).read_bytes()
    path = tmp_path / "a.m2ts"
    path.write_bytes(b"".join(bytes(4) + content[at : at + 188] for at in range(0, len(content), 188)))
    assert (len(read(path)[0]), seconds_heard(path)) == (pytest.approx(125, abs=1), pytest.approx(5, abs=0.12))


def test_tags_that_are_not_utf_8_are_no_obstacle(tmp_path):
    path = write_video(tmp_path / "a.mkv", Recipe(sounds=(SoundTrack(language="zzz"),)))
    path.write_bytes(path.read_bytes().replace(b"zzz", b"\xe9\xff\xe9"))
    assert len(read(path)[0]) == 30
    assert choose_sound_stream(path, "en") == 1
