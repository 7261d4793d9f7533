"""Whole runs on what broadcasters deliver. Whatever is not read is told."""

import shutil

import av
import pytest

import facetracks
from facetracks.demo import SETTINGS
from tests.videos import BROADCAST, Recipe, steady, write_video

SPEAKERS = ["Ada", "Ben", "Ada", "Cleo", "Ben", "Cleo"]


def with_picture_subtitles(path, seconds):
    sup, plain = (
        path.with_name("disc.sup"),
        write_video(path.with_name("plain.mkv"), Recipe(times=steady(seconds=seconds))),
    )
    sup.write_bytes((b"PG" + (90_000).to_bytes(4) + bytes(4) + b"\x80\x00\x00") * 6)
    with av.open(path, "w") as target, av.open(plain) as film, av.open(sup) as subtitles:
        streams = {source: target.add_stream_from_template(source.streams[0]) for source in (film, subtitles)}
        for source, stream in streams.items():
            for packet in filter(lambda packet: packet.size, source.demux()):
                packet.stream = stream
                target.mux(packet)
    sup.unlink()
    plain.unlink()


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    root = tmp_path_factory.mktemp("broadcasts")

    def place(name, suffix, source=None):
        (path := root / "in" / name / f"{name}{suffix}").parent.mkdir(parents=True, exist_ok=True)
        return shutil.copyfile(BROADCAST / source, path) if source else path

    for name in "captions-in-picture.ts", "caption-track.mov", "two-programmes.ts":
        place(name.split(".")[0], name[name.index(".") :], name)
    for origin, hour in enumerate(("10", "01")):
        write_video(place(f"hour-{hour}", ".mkv"), Recipe(origin=origin))
        place(f"hour-{hour}", ".srt").write_text(
            (BROADCAST / "lantern.srt").read_text().replace("00:00:", f"{hour}:00:")
        )
        place(f"hour-{hour}", ".txt", "lantern.txt")
    write_video(place("sami", ".mp4"), Recipe())
    place("sami", ".smi", "korean.smi")
    place("sami", ".txt", "korean.txt")
    with_picture_subtitles(place("disc", ".mkv"), 1.4)
    place("disc", ".txt", "lantern.txt")
    with_picture_subtitles(place("bare-disc", ".mkv"), 1.6)
    return facetracks.identify(root / "in", root / "out", settings=SETTINGS)


def episode(result, name):
    return next(one for one in result.episodes if one.episode.video.stem == name)


@pytest.mark.parametrize(
    ("name", "starts"), [("captions-in-picture", [0.633, 2.467, 3.933]), ("caption-track", [0, 2, 3.33])]
)
def test_closed_captions_are_used(result, name, starts):
    assert [(line.start, line.speaker) for line in episode(result, name).speech] == list(
        zip(starts, SPEAKERS, strict=False)
    )


@pytest.mark.parametrize("hour", ["10", "01"])
def test_broadcast_timecode_is_taken_off(result, hour):
    timed = episode(result, f"hour-{hour}")
    assert [(line.start, line.speaker) for line in timed.speech] == list(zip(range(0, 18, 3), SPEAKERS, strict=True))
    assert timed.record.time_correction == f"broadcast timecode of {int(hour)}:00:00 taken off"


def test_sami_is_used(result):
    assert [line.speaker for line in episode(result, "sami").speech] == ["민수", "지영"] * 3


def test_a_programme_that_is_not_read_is_told(result):
    (warning,) = episode(result, "two-programmes").record.warnings
    assert warning.endswith("holds 2 programmes; read only stream 2, the largest picture (320x240)")


def test_picture_subtitles_are_named_as_the_cause(result):
    (problem,) = result.problems
    assert problem.path.name == "disc.mkv" and "stream 1 of the video holds bitmap subtitles" in problem.cause
    assert "holds bitmap subtitles" in episode(result, "bare-disc").record.warnings[0]
