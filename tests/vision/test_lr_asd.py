import io
import pickle
import zipfile
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from facetracks.networks.runtime import Network
from facetracks.networks.weights import read_weights
from facetracks.sound import Sound
from facetracks.vision.lr_asd import build_lr_asd
from facetracks.vision.speaking import LipScorer, NetworkScorer


@pytest.fixture(scope="module")
def reference(data):
    return dict(np.load(data / "models/lr_asd_reference.npz"))


@pytest.mark.parametrize("weights", ["finetuning_TalkSet", "pretrain_AVA"])
def test_matches_the_authors_outputs(data, reference, weights):
    network = Network(lambda: build_lr_asd(data / f"models/{weights}.model", 112))
    outputs = network(reference["faces"], reference["mfcc"])
    for name, output in zip(("logits", "visual", "audio"), outputs[:3], strict=True):
        np.testing.assert_allclose(output, reference[f"{weights}_{name}"], atol=1e-4)
    layer = read_weights(data / f"models/{weights}.model")
    by_hand = reference[f"{weights}_visual"] @ layer["lossV.FC.weight"].T + layer["lossV.FC.bias"]
    np.testing.assert_allclose(outputs[3], by_hand, atol=1e-3)


def test_threads_that_share_a_network_get_their_own_answers(data, reference):
    network = Network(lambda: build_lr_asd(data / "models/pretrain_AVA.model", 112))
    calls = [(reference["faces"][:frames], reference["mfcc"][: 4 * frames]) for frames in (8, 12, 8, 16)]
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(lambda inputs: network(*inputs)[0], calls))
    for inputs, logits in zip(calls, together, strict=True):
        np.testing.assert_array_equal(logits, network(*inputs)[0])


def test_weights_files_cannot_name_other_functions(tmp_path):
    with zipfile.ZipFile(tmp_path / "odd.model", "w") as archive:
        archive.writestr("archive/data.pkl", pickle.dumps({"weight": io.StringIO}))
    with pytest.raises(pickle.UnpicklingError, match="StringIO"):
        read_weights(tmp_path / "odd.model")


def scored_times(fps, voice):
    def network(faces, mfcc):
        assert len(mfcc) == 4 * len(faces)
        return [np.tile([0.0, 3.0], (len(faces), 1))] * 4

    times = np.arange(0, 4, 1 / fps)
    crops = np.random.default_rng(0).integers(256, size=(len(times), 64, 64), dtype=np.uint8)
    sound = Sound(np.zeros((len(voice), 13)), voice)
    return NetworkScorer(network, lambda: sound, 64, 1.0).score(times, crops).times


@pytest.mark.parametrize("fps", [12, 24, 30])
def test_the_network_hears_the_second_that_has_a_voice(fps):
    voice = np.zeros(400)
    voice[200:300] = 1
    times = scored_times(fps, voice)
    assert times[0] == pytest.approx(2, abs=0.12)
    assert times[-1] == pytest.approx(3, abs=0.15)


def test_nothing_is_scored_in_a_pause_or_after_the_sound_has_ended():
    assert not len(scored_times(24, np.r_[np.zeros(500), np.ones(100)]))
    assert scored_times(24, np.ones(100)).max() < 1


def test_without_any_voice_the_lips_alone_decide_and_dark_faces_are_brightened():
    def network(faces, mfcc):
        assert faces.mean() > 90 and faces.std() > 30
        return [np.tile([0.0, -9.0], (len(faces), 1)), None, None, np.tile([0.0, 1.0], (len(faces), 1))]

    dark = np.random.default_rng(0).integers(20, size=(50, 64, 64), dtype=np.uint8)
    silence = Sound(np.zeros((400, 13)), np.zeros(400))
    scores = NetworkScorer(network, lambda: silence, 64, 1.0).score(np.arange(50) / 25, dark)
    assert len(scores.values) and scores.values.min() > 1


def test_lip_motion_follows_the_jaw_and_not_the_head():
    rows = np.arange(40)[:, None] + 0 * np.arange(40)

    def motion(head, jaw):
        shifts = np.sin(np.arange(12))
        crops = [
            128 + 60 * np.sin((rows - shift * (head + jaw * (rows > 20))) / 2) * np.cos(rows.T / 5) for shift in shifts
        ]
        return LipScorer().score(np.arange(12) / 25, np.array(crops).astype(np.uint8)).values.mean()

    assert motion(head=0, jaw=1) > 4 * motion(head=1, jaw=0)
