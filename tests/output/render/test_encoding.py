from fractions import Fraction

import av
import numpy as np
import pytest

from facetracks.core.errors import InputError
from facetracks.output.render.encoding import encode

STEADY = np.arange(150) / 25
FLASH = 4.0  # The picture is white at this time, and the last sound track beeps.


def film(path, times=STEADY, *, codec="libx264", sound=("aac", 44100, "mono"), hole=None, origin=0, **look):
    """64 x 48 and grey, with a red top left corner. Stream 1 is silent and stream 2 beeps."""
    with av.open(str(path), "w") as container:
        video = container.add_stream(codec, 25, width=64, height=48, pix_fmt=look.get("pix_fmt", "yuv420p"))
        video.codec_context.time_base = Fraction(1, 25 if codec == "mpeg2video" else 1000)
        video.codec_context.sample_aspect_ratio = Fraction(look.get("aspect", 1))
        if "rotation" in look:
            video.set_display_rotation(look["rotation"])
        name, rate, layout = sound
        tracks = [container.add_stream(name, rate, layout=layout) for _ in range(2)]
        for time in times:
            pixels = np.full((48, 64, 3), 255 if abs(time - FLASH) < 1e-6 else 40, np.uint8)
            pixels[:16, :16] = 200, 30, 30
            frame = av.VideoFrame.from_ndarray(pixels, "rgb24")
            frame.pts, frame.time_base = round((time + origin) * 1000), Fraction(1, 1000)
            container.mux(video.encode(frame))
        for loudness, track in zip((0, 0.5), tracks, strict=True):
            for first in range(0, 6 * rate, 1024):
                clock = (first + np.arange(1024)) / rate
                if hole and hole[0] < clock[0] < hole[1]:
                    continue
                wave = loudness * np.sin(6000 * clock) * ((clock >= FLASH) & (clock < FLASH + 0.1))
                samples = np.tile(wave.astype(np.float32), (track.codec_context.channels, 1))
                frame = av.AudioFrame.from_ndarray(samples, "fltp", layout)
                frame.sample_rate, frame.pts, frame.time_base = rate, first + origin * rate, Fraction(1, rate)
                container.mux(track.encode(frame))
        for stream in container.streams:
            container.mux(stream.encode(None))
    return path


def frames(path):
    with av.open(str(path)) as container:
        return [(frame.time, frame.to_ndarray(format="rgb24")) for frame in container.decode(video=0)]


def flash_and_beep(path, after=0):
    flash = next(time for time, pixels in frames(path) if pixels[-4, -4, 0] > 200 and time > after)
    with av.open(str(path)) as container:
        for frame in container.decode(audio=0):
            if (loud := np.abs(frame.to_ndarray()[0]) > 0.1).any() and frame.time > after:
                return flash, frame.time + loud.argmax() / frame.sample_rate
    return flash, None


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.mp4", {}),
        ("a.mkv", {"sound": ("ac3", 48000, "5.1(side)")}),
        ("hole.mkv", {"hole": (1, 3.5)}),
        ("a.ts", {"codec": "mpeg2video", "sound": ("mp2", 48000, "stereo"), "origin": 100}),
    ],
)
@pytest.mark.parametrize("spans", [[(0, None)], [(3.01, 5)], [(0.5, 1.03), (2, 2.5), (3.5, 5)]])
def test_sound_stays_with_the_picture(tmp_path, name, options, spans):
    assert encode(film(tmp_path / name, **options), tmp_path / "out.mp4", spans, sound_stream=2) == ""
    flash, beep = flash_and_beep(tmp_path / "out.mp4")
    assert flash == pytest.approx(FLASH - spans[-1][0] + sum(end - start for start, end in spans[:-1]), abs=0.025)
    assert beep == pytest.approx(flash, abs=0.01)


def test_a_broadcast_whose_clock_jumps_stays_in_step(tmp_path):
    options = {"codec": "mpeg2video", "sound": ("mp2", 48000, "stereo")}
    parts = (film(tmp_path / f"{origin}.ts", origin=origin, **options).read_bytes() for origin in (100, 500))
    (tmp_path / "joined.ts").write_bytes(b"".join(parts))
    encode(tmp_path / "joined.ts", tmp_path / "out.mp4", sound_stream=2)
    flash, beep = flash_and_beep(tmp_path / "out.mp4", after=6)
    assert flash == pytest.approx(6 + FLASH, abs=0.1)
    assert beep == pytest.approx(flash, abs=0.05)


def test_the_chosen_sound_track_is_used(tmp_path):
    encode(film(tmp_path / "a.mp4"), tmp_path / "out.mp4", sound_stream=1)
    assert flash_and_beep(tmp_path / "out.mp4")[1] is None
    with av.open(str(tmp_path / "out.mp4")) as container:
        assert [stream.codec_context.name for stream in container.streams] == ["h264", "aac"]
        assert container.duration / av.time_base == pytest.approx(6, abs=0.03)
    content = (tmp_path / "out.mp4").read_bytes()
    assert content.index(b"moov") < content.index(b"mdat")  # So that it plays before it has loaded.


@pytest.mark.parametrize("fast", [False, True])
def test_every_frame_keeps_its_time(tmp_path, fast):
    times = np.cumsum([0, *np.random.default_rng(0).choice([0.017, 0.04, 0.3], 30)])
    drawn = []
    source = film(tmp_path / "a.mkv", times)
    encode(source, tmp_path / "out.mp4", sound_stream=None, fast=fast, draw=lambda _, time: drawn.append(time))
    assert np.diff(drawn) == pytest.approx(np.diff(times), abs=1e-3)
    assert [time for time, _ in frames(tmp_path / "out.mp4")][1:] == pytest.approx(drawn[1:], abs=1e-4)


@pytest.mark.parametrize(
    ("look", "max_height", "shape", "corner"),
    [
        ({"rotation": 90}, None, (64, 48), (-3, 3)),
        ({"aspect": 2}, None, (48, 128), (3, 26)),
        ({"pix_fmt": "yuv444p10le"}, 24, (24, 32), (3, 3)),
        ({"pix_fmt": "yuvj420p"}, 720, (48, 64), (3, 3)),
    ],
)
def test_the_picture_is_as_a_player_shows_it(tmp_path, look, max_height, shape, corner):
    source = film(tmp_path / "a.mp4", STEADY[:5], **look)
    encode(source, tmp_path / "out.mp4", sound_stream=None, max_height=max_height)
    pixels = frames(tmp_path / "out.mp4")[0][1]
    assert pixels.shape[:2] == shape
    assert pixels[corner].tolist() == pytest.approx([200, 30, 30], abs=8)
    assert pixels[-4, -4].tolist() == pytest.approx([40, 40, 40], abs=4)


def test_a_failure_leaves_the_old_file(tmp_path):
    source, target = film(tmp_path / "a.mp4"), tmp_path / "out" / "out.mp4"
    encode(source, target, [(0, 1)], sound_stream=2)
    before = target.read_bytes()

    def stop(seconds):
        if seconds > 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        encode(source, target, sound_stream=2, progress=stop)
    with pytest.raises(InputError, match="ends before 1:00"):
        encode(source, target, [(60, 70)], sound_stream=2)
    with pytest.raises(InputError, match="no frame"):
        encode(source, target, [(1.01, 1.02)], sound_stream=2)
    assert list(target.parent.glob("*.mp4")) == [target]
    assert target.read_bytes() == before
