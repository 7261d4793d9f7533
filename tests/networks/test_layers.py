"""Integer arithmetic gives nearly what floating point does."""

import cv2
import numpy as np
import pytest

from facetracks.core.arrays import unit
from facetracks.core.settings import VisionSettings
from facetracks.networks.layers import BatchNorm, Convolution
from facetracks.networks.runtime import Network, ops, ov
from facetracks.vision.lr_asd import build_lr_asd
from facetracks.vision.neural import NeuralFrontEnd
from facetracks.vision.picture import Picture
from facetracks.vision.video import Video


def applied(layer, values):
    x = ops.parameter(values.shape, np.float32)
    return Network(lambda: ov.Model([layer(x)], [x]))(values)[0]


def random_norm(rng, channels):
    gain, offset, mean, variance = rng.uniform(0.2, 2, (4, channels)).astype(np.float32)
    return BatchNorm(gain, offset - 1, mean, variance, 1e-3)


def test_a_norm_folds_into_the_convolution_before_it():
    rng = np.random.default_rng(0)
    kernel, values = rng.normal(size=(4, 1, 3, 3)).astype(np.float32), rng.normal(size=(1, 1, 8, 8)).astype(np.float32)
    norm = random_norm(rng, 4)
    convolved = np.dstack([cv2.filter2D(values[0, 0], -1, one[0], borderType=cv2.BORDER_CONSTANT) for one in kernel])
    expected = (convolved - norm.mean) / np.sqrt(norm.variance + norm.epsilon) * norm.gain + norm.offset
    np.testing.assert_allclose(
        applied(Convolution(kernel).then(norm), values)[0], expected.transpose(2, 0, 1), atol=1e-4
    )


@pytest.mark.parametrize(("side", "slope"), [(1, 0.25), (3, 0.0)])
def test_a_layer_in_integers_is_close_although_its_channels_differ_in_scale(side, slope):
    rng = np.random.default_rng(side)
    norm, layer = random_norm(rng, 32), Convolution(rng.normal(size=(16, 32, side, side)).astype(np.float32), 0.5)
    normed = (rng.normal(size=(1, 12, 12, 32)) * norm.gain + norm.offset).transpose(0, 3, 1, 2).astype(np.float32)
    values = np.where(normed > 0, normed, slope * normed)
    exact, rounded = applied(layer, values), applied(lambda x: layer(x, norm.spread(slope)), values)
    assert 0 < np.linalg.norm(rounded - exact) < 0.04 * np.linalg.norm(exact)


def test_real_faces_get_nearly_the_same_descriptors(data):
    exact, rounded = (NeuralFrontEnd(data / "models", VisionSettings(int8=on, bf16=False)) for on in (False, True))
    with Video(data / "sitcom/Sitcom S01E01.mp4") as video:
        pictures = [Picture(frame, time, video.size, 0) for time, frame in video.frames(0, 20)][::24]
    faces = [(picture, face) for picture in pictures for face in exact.detect(picture) if face.score > 0.8]
    first, second = (unit(np.array([end.describe(*face, False) for face in faces])) for end in (exact, rounded))
    assert len(faces) > 10
    assert np.median(np.vecdot(first, second)) > 0.99


def test_the_speaking_network_gives_nearly_the_same_log_odds(data):
    reference, path = np.load(data / "models/lr_asd_reference.npz"), data / "models/finetuning_TalkSet.model"
    exact, rounded = (
        np.diff(Network(lambda on=on: build_lr_asd(path, 112, int8=on))(reference["faces"], reference["mfcc"])[0])
        for on in (False, True)
    )
    assert np.abs(exact - rounded).mean() < 0.2
