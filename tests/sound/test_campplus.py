import av
import numpy as np
import pytest

from facetracks.networks.downloads import CAMPPLUS
from facetracks.sound.campplus import CamPlusPlus, filter_bank
from facetracks.sound.line_voices import _excerpts, describe_lines


@pytest.fixture(scope="module")
def reference(data):
    return dict(np.load(data / "models" / "campplus_reference.npz"))


@pytest.fixture(scope="module")
def network(data):
    return CamPlusPlus(data / "models" / CAMPPLUS.name)


def write_sound(path, samples):
    with av.open(str(path), "w") as container:
        stream = container.add_stream("pcm_s16le", 16_000, layout="mono")
        frame = av.AudioFrame.from_ndarray(samples[None].astype(np.int16), "s16", "mono")
        frame.sample_rate = 16_000
        container.mux([*stream.encode(frame), *stream.encode()])
    return path


def test_the_filter_bank_and_the_voice_match_the_makers(reference, network):
    bands = filter_bank(reference["pcm"] / 32768)
    assert bands == pytest.approx(reference["fbank"] - reference["fbank"].mean(axis=0), abs=1e-3)
    assert network(bands) == pytest.approx(reference["embedding"], abs=1e-4)


def test_excerpts_hold_exactly_their_samples_in_any_order(tmp_path):
    rng = np.random.default_rng(0)
    samples, firsts = rng.integers(-9000, 9000, 160_000), np.append(rng.integers(0, 150_000, 30), [-500, 159_000])
    stops = firsts + rng.integers(1001, 50_000, len(firsts))
    found = dict(_excerpts(write_sound(tmp_path / "noise.wav", samples), 0, firsts, stops))
    padded = np.pad(samples, (500, 50_000))
    for line, (first, stop) in enumerate(zip(firsts + 500, stops + 500, strict=True)):
        assert np.array_equal(found[line], padded[first:stop])


def test_speech_has_a_voice_and_silence_has_none(reference, network, tmp_path):
    path = write_sound(tmp_path / "line.wav", np.pad(reference["pcm"], (48_000, 0)))
    spans = np.array([(3, 5.5), (4, 4.3), (0, 2.5), (4, 4.05), (60, 62), (4, 4)])
    vectors, seconds = describe_lines(path, 0, spans, network)
    assert seconds == pytest.approx([2, 0.3, 0, 0, 0, 0], abs=0.02)
    assert vectors[0] @ reference["embedding"] > 0.9 * np.linalg.norm(reference["embedding"])
    assert not vectors[2:].any()
