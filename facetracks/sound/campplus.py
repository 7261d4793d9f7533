"""CAM++ (Wang et al. 2023), the network that describes a voice, as an OpenVINO graph, and the filter bank it hears."""

from pathlib import Path

import numpy as np
import scipy.fft

from facetracks.networks.layers import BatchNorm, Convolution
from facetracks.networks.runtime import Network, ops, ov
from facetracks.networks.weights import read_weights
from facetracks.sound.mfcc import FFT_SIZE, HOP, PRE_EMPHASIS, SAMPLE_RATE, WINDOW

BANDS = 80
_LOWEST_HERTZ = 20
_NORM_EPSILON = 1e-5
_BLOCKS = ((12, 1), (24, 2), (16, 2))  # Layers and dilation.
_SEGMENT_STEPS = 100  # A step is two rows of the filter bank.


def _mel_filters() -> np.ndarray:
    mels = np.log1p(np.fft.rfftfreq(FFT_SIZE, 1 / SAMPLE_RATE) / 700)
    edges = np.linspace(np.log1p(_LOWEST_HERTZ / 700), mels[-1], BANDS + 2)
    return np.stack([np.interp(mels, edges[band : band + 3], [0, 1, 0]) for band in range(BANDS)], 1, dtype=np.float32)


_MEL_FILTERS = _mel_filters()
_POVEY_WINDOW = (np.hanning(WINDOW) ** 0.85).astype(np.float32)


def filter_bank(samples: np.ndarray) -> np.ndarray:
    """Kaldi's (rows, 80) log energies of 16 kHz samples from -1 to 1, less each band's mean."""
    frames = np.lib.stride_tricks.sliding_window_view(samples.astype(np.float32), WINDOW)[::HOP]
    frames = frames - frames.mean(axis=1, keepdims=True)
    frames[:, 1:] -= PRE_EMPHASIS * frames[:, :-1]  # The window is zero at the first sample.
    spectrum = scipy.fft.rfft(frames * _POVEY_WINDOW, FFT_SIZE)
    bands = np.log(np.maximum((spectrum.real**2 + spectrum.imag**2) @ _MEL_FILTERS, np.finfo(np.float32).eps))
    return bands - bands.mean(axis=0)


class CamPlusPlus:
    def __init__(self, path: Path, *, bf16: bool = False) -> None:
        self._network = Network(lambda: _Layers(read_weights(path)).model(), bf16=bf16)

    def __call__(self, bands: np.ndarray) -> np.ndarray:
        """The 192 numbers that describe the voice in a filter bank."""
        segment = np.arange((len(bands) + 1) // 2) // _SEGMENT_STEPS
        member = (segment[:, None] == np.arange(segment[-1] + 1)).astype(np.float32)
        pooling = member.T / member.sum(axis=0)[:, None] + np.float32(1 / len(segment))
        return self._network(bands, pooling, member)[0][0]


class _Layers:
    """After the head, values are (steps, channels), so that most of the network is matrix products."""

    def __init__(self, weights: dict[str, np.ndarray]) -> None:
        self._weights = weights
        self._bands = ops.parameter([-1, BANDS], np.float32)
        # (segments, steps): the mean of a segment plus that of the whole. (steps, segments): each step's segment.
        self._pooling, self._member = (ops.parameter([-1, -1], np.float32) for _ in range(2))

    def model(self) -> ov.Model:
        x = self._head(ops.unsqueeze(ops.transpose(self._bands, [1, 0]), [0, 1]))
        x = ops.reshape(x, [1, 32 * BANDS // 8, -1], False)
        x = ops.relu(self._convolution(x, "xvector.tdnn.linear", "xvector.tdnn.nonlinear.batchnorm", [2]))
        x = ops.transpose(ops.squeeze(x, [0]), [1, 0])
        for block, (layers, dilation) in enumerate(_BLOCKS, 1):
            for layer in range(1, layers + 1):
                x = ops.concat([x, self._dense_layer(x, f"xvector.block{block}.tdnnd{layer}", dilation)], 1)
            x = self._linear(self._activated(x, f"xvector.transit{block}.nonlinear"), f"xvector.transit{block}.linear")
        x = self._activated(x, "xvector.out_nonlinear")
        mean = ops.reduce_mean(x, [0], True)
        steps = ops.convert(ops.gather(ops.shape_of(x), 0, 0), "f32")
        squares = ops.reduce_sum(ops.squared_difference(x, mean), [0], True)
        x = ops.concat([mean, ops.sqrt(ops.divide(squares, ops.subtract(steps, np.float32(1))))], 1)
        voice = self._linear(x, "xvector.dense.linear", "xvector.dense.nonlinear.batchnorm")
        return ov.Model([voice], [self._bands, self._pooling, self._member])

    def _head(self, x: ov.Node) -> ov.Node:
        x = ops.relu(self._convolution(x, "head.conv1", "head.bn1", [1, 1]))
        for name in (f"head.layer{layer}.{block}" for layer in (1, 2) for block in (0, 1)):
            halves = name.endswith("0")
            inner = ops.relu(self._convolution(x, f"{name}.conv1", f"{name}.bn1", [1 + halves, 1]))
            if halves:
                x = self._convolution(x, f"{name}.shortcut.0", f"{name}.shortcut.1", [2, 1])
            x = ops.relu(ops.add(self._convolution(inner, f"{name}.conv2", f"{name}.bn2", [1, 1]), x))
        return ops.relu(self._convolution(x, "head.conv2", "head.bn2", [2, 1]))

    def _dense_layer(self, x: ov.Node, name: str, dilation: int) -> ov.Node:
        x = self._activated(x, f"{name}.nonlinear1")
        x = ops.relu(self._linear(x, f"{name}.linear1", f"{name}.nonlinear2.batchnorm"))
        context = ops.relu(self._linear(ops.matmul(self._pooling, x, False, False), f"{name}.cam_layer.linear1"))
        gate = ops.matmul(self._member, ops.sigmoid(self._linear(context, f"{name}.cam_layer.linear2")), False, False)
        kernel = self._weights[f"{name}.cam_layer.linear_local.weight"]
        x = ops.unsqueeze(ops.transpose(x, [1, 0]), [0])
        local = ops.convolution(x, kernel, [1], [dilation], [dilation], [dilation])
        return ops.multiply(ops.transpose(ops.squeeze(local, [0]), [1, 0]), gate)

    def _norm(self, name: str) -> BatchNorm:
        return BatchNorm.named(self._weights, name, _NORM_EPSILON)

    def _activated(self, x: ov.Node, name: str) -> ov.Node:
        norm = self._norm(f"{name}.batchnorm")
        return ops.relu(ops.add(ops.multiply(x, norm.scale[None]), norm.shift[None]))

    def _linear(self, x: ov.Node, name: str, norm: str = "") -> ov.Node:
        kernel, shift = self._weights[f"{name}.weight"][..., 0], self._weights.get(f"{name}.bias")
        if norm:
            kernel, shift = kernel * self._norm(norm).scale[:, None], self._norm(norm).shift
        x = ops.matmul(x, np.ascontiguousarray(kernel), False, True)
        return x if shift is None else ops.add(x, shift[None])

    def _convolution(self, x: ov.Node, name: str, norm: str, strides: list[int]) -> ov.Node:
        return Convolution(self._weights[f"{name}.weight"], strides=strides).then(self._norm(norm))(x)
