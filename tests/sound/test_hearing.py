from fractions import Fraction

import av
import numpy as np
import pytest
from av.stream import Disposition
from hypothesis import given
from hypothesis import strategies as st

from facetracks.core.errors import InputError
from facetracks.sound import choose_sound_stream, hear
from facetracks.sound.mfcc import Spectrogram, mfcc
from facetracks.sound.voice import voice_probability

RATE = 48_000


def beeps(seconds, *times):
    """Faint noise with a loud quarter second at each time."""
    samples = np.random.default_rng(0).normal(0, 0.001, round(seconds * RATE))
    for time in times:
        samples[round(time * RATE) :][: RATE // 4] += 0.5 * np.sin(np.arange(RATE // 4) * 0.1)
    return samples


def beep_times(sound):
    loud = sound.mfcc[:, 0] > sound.mfcc[:, 0].max() - 3.5
    return sound.start + (np.flatnonzero(np.diff(loud.astype(int)) > 0) + 2) / 100


def encode(stream, samples, time):
    layout = stream.codec_context.layout
    channels = np.zeros((layout.nb_channels, len(samples)), np.float32)
    channels[2 if len(channels) == 6 else slice(None)] = samples  # In 5.1, dialogue is in the centre alone.
    frame = av.AudioFrame.from_ndarray(channels, format="fltp", layout=layout.name)
    frame.sample_rate, frame.time_base, frame.pts = RATE, Fraction(1, RATE), round(time * RATE)
    return [*stream.encode(frame), *stream.encode(None)]


def write(path, samples, *, codec="ac3", layout="stereo", picture_at=0, sound_at=0, keep=lambda time: True):
    with av.open(str(path), "w") as container:
        picture = container.add_stream("mpeg2video", rate=25, width=32, height=32)
        stream = container.add_stream(codec, rate=RATE, layout=layout) if len(samples) else None
        for index in range(25):
            frame = av.VideoFrame.from_ndarray(np.zeros((32, 32), np.uint8), format="gray")
            frame.pts = picture_at * 25 + index
            container.mux(picture.encode(frame))
        container.mux(picture.encode(None))
        for packet in encode(stream, samples, sound_at) if stream else []:
            if keep(packet.pts * packet.time_base):
                container.mux(packet)
    return path


def test_features_match_the_networks_reference(data):
    reference = np.load(data / "models/lr_asd_reference.npz")
    np.testing.assert_allclose(mfcc(Spectrogram().update(reference["pcm"])), reference["mfcc"], atol=1e-4)


@given(st.lists(st.integers(0, 3000), max_size=6))
def test_features_do_not_depend_on_how_the_samples_arrive(cuts):
    samples = np.random.default_rng(0).integers(-9000, 9000, 3000)
    spectrogram = Spectrogram()
    pieces = [spectrogram.update(piece) for piece in np.split(samples, sorted(cuts))]
    np.testing.assert_allclose(mfcc(np.concatenate(pieces)), mfcc(Spectrogram().update(samples)), atol=1e-3)


@pytest.mark.parametrize(
    ("name", "options", "late"),
    [
        ("plain.mp4", {"codec": "aac"}, 0),
        ("surround.mkv", {"layout": "5.1(side)"}, 0),
        ("late.mkv", {"sound_at": 1.5}, 1.5),
        ("broadcast.ts", {"picture_at": 100, "sound_at": 100.5, "codec": "mp2"}, 0.5),
        ("gap.mkv", {"keep": lambda time: not 2 < time < 4}, 0),
    ],
)
def test_rows_are_on_the_players_clock(tmp_path, name, options, late):
    video = write(tmp_path / name, beeps(10, 1, 6, 9), **options)
    assert beep_times(hear(video)) == pytest.approx(np.array([1, 6, 9]) + late, abs=0.03)
    part = hear(video, None, 5.5, 8.5)
    assert (part.start, part.mfcc.shape, part.mfcc.dtype) == (5.5, (300, 13), np.float16)
    assert beep_times(part) == pytest.approx([6 + late], abs=0.03)


def test_the_layout_may_change_in_mid_stream(tmp_path):
    first = write(tmp_path / "a.ts", beeps(3, 1), picture_at=10, sound_at=10)
    second = write(tmp_path / "b.ts", beeps(3, 1), picture_at=13, sound_at=13, layout="5.1(side)")
    first.write_bytes(first.read_bytes() + second.read_bytes())
    assert beep_times(hear(first)) == pytest.approx([1, 4], abs=0.03)


@pytest.mark.parametrize("second_starts", [10, 900])
def test_sound_runs_on_with_the_picture_where_a_broadcasts_clock_jumps(tmp_path, second_starts):
    first = write(tmp_path / "a.ts", beeps(3, 1), picture_at=10, sound_at=10)
    second = write(tmp_path / "b.ts", beeps(3, 2), picture_at=second_starts, sound_at=second_starts)
    first.write_bytes(first.read_bytes() + second.read_bytes())
    assert beep_times(hear(first)) == pytest.approx([1, 5], abs=0.06)


def test_damage_does_not_move_what_follows(tmp_path):
    video = write(tmp_path / "a.ts", beeps(10, 1, 9))
    content = bytearray(video.read_bytes())
    content[len(content) // 2 : len(content) // 2 + 9000] = np.random.default_rng(0).bytes(9000)
    video.write_bytes(content)
    assert beep_times(hear(video))[[0, -1]] == pytest.approx([1, 9], abs=0.03)


def test_no_sound_is_none(tmp_path):
    silent = write(tmp_path / "silent.mkv", [])
    assert hear(silent) is None
    assert choose_sound_stream(silent, "en", None) is None
    assert hear(write(tmp_path / "short.mkv", beeps(1)), None, 30) is None


def test_a_broken_file_is_named(tmp_path):
    (tmp_path / "empty.mkv").touch()
    with pytest.raises(InputError, match=r"empty\.mkv: the file is empty"):
        hear(tmp_path / "empty.mkv")


@pytest.fixture
def dubbed(tmp_path):
    tracks = [("eng", "Director's commentary", 0), ("fre", "", Disposition.default), ("eng", "", 0), ("ger", "", 0)]
    with av.open(str(tmp_path / "dubbed.mkv"), "w") as container:
        streams = [container.add_stream("ac3", rate=RATE) for _ in tracks]
        for stream, (language, title, disposition) in zip(streams, tracks, strict=True):
            stream.metadata.update(language=language, title=title)
            stream.disposition = disposition
        for number, stream in enumerate(streams, 1):
            container.mux(encode(stream, beeps(3, number / 2), 0))
    return tmp_path / "dubbed.mkv"


@pytest.mark.parametrize(
    ("language", "wanted", "stream"),
    [("en", None, 2), ("de", None, 3), ("ja", None, 1), (None, None, 1), ("en", "1", 0), ("fr", "English", 2)],
)
def test_choice_of_track(dubbed, language, wanted, stream):
    assert choose_sound_stream(dubbed, language, wanted) == stream
    assert beep_times(hear(dubbed, stream)) == pytest.approx([(stream + 1) / 2], abs=0.03)


@pytest.mark.parametrize("wanted", ["0", "5", "ja", "loud"])
def test_a_missing_track_lists_the_others(dubbed, wanted):
    with pytest.raises(InputError, match=r"1 \(en, Director's commentary\), 2 \(fr\), 3 \(en\), 4 \(de\)"):
        choose_sound_stream(dubbed, None, wanted)


@pytest.mark.parametrize("gain", [0, 1, 10_000])
def test_steady_noise_is_no_voice(gain):
    noise = np.random.default_rng(0).normal(0, gain, 80_000)
    assert (voice_probability(mfcc(Spectrogram().update(noise))) > 0.5).mean() < 0.05


@pytest.mark.parametrize("gain", [1, 0.01])
def test_speech_is_a_voice_at_any_loudness(data, gain):
    speech = np.round(np.load(data / "models/lr_asd_reference.npz")["pcm"] * gain)
    assert (voice_probability(mfcc(Spectrogram().update(speech))) > 0.5).mean() > 0.95
