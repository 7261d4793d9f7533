"""LR-ASD (Liao et al. 2025), the active speaker network, as an OpenVINO graph.

Inputs: faces (T, S, S) uint8 and MFCCs (4 T, 13).
Outputs: logits (T, 2), visual and audio features (T, 128), and the logits (T, 2) from the faces alone.
"""

from pathlib import Path

import numpy as np

from facetracks.networks.layers import BatchNorm, Convolution
from facetracks.networks.runtime import ops, ov
from facetracks.networks.weights import read_weights

_NORM_EPSILON = 1e-3
_PIXEL_MEAN, _PIXEL_DEVIATION = 0.4161, 0.1688
_GRU_UNITS = 64


def build_lr_asd(path: Path, side: int, *, int8: bool = False) -> ov.Model:
    """The graph for faces of `side` pixels, and any number of frames. With `int8` the encoders work in integers."""
    layers = _Layers(read_weights(path), int8)
    faces = ops.parameter([-1, side, side], np.uint8)
    mfcc = ops.parameter([-1, 13], np.float32)

    pixels = ops.multiply(ops.convert(faces, "f32"), np.float32(1 / 255 / _PIXEL_DEVIATION))
    pixels = ops.unsqueeze(ops.subtract(pixels, np.float32(_PIXEL_MEAN / _PIXEL_DEVIATION)), [0, 1])
    visual = ops.reduce_max(layers.encoder(pixels, "model.visualEncoder", "s", pooled=[False, True, True]), [3, 4])
    sound = ops.unsqueeze(ops.transpose(mfcc, [1, 0]), [0, 1])
    audio = ops.reduce_mean(layers.encoder(sound, "model.audioEncoder", "m", pooled=[False, True]), [2])

    fused = ops.transpose(layers.gate(ops.concat([audio, visual], 1), "model.fusion"), [0, 2, 1])
    context = ops.concat([layers.gru(fused, "forward"), layers.gru(fused, "backward")], 1)
    gated = _by_frame(layers.gate(context, "model.detector.attention"))
    visual, audio = _by_frame(visual), _by_frame(audio)
    return ov.Model(
        [layers.linear(gated, "lossAV.FC"), visual, audio, layers.linear(visual, "lossV.FC")], [faces, mfcc]
    )


def _by_frame(features: ov.Node) -> ov.Node:
    return ops.transpose(ops.squeeze(features, [0]), [1, 0])


class _Layers:
    def __init__(self, weights: dict[str, np.ndarray], int8: bool) -> None:
        self.weights = weights
        self.int8 = int8

    def encoder(self, x: ov.Node, name: str, across: str, pooled: list[bool]) -> ov.Node:
        spread = None
        for block in (1, 2, 3):
            for kind, number in ((across, 1), (across, 2), ("t", 1), ("t", 2)):
                strides = [1, 2, 2] if (block, kind, number) == (1, "s", 1) else None
                layer = f"{name}.block{block}.{kind}"
                norm = BatchNorm.named(self.weights, f"{layer}_norm_{number}", _NORM_EPSILON)
                convolution = Convolution(self.weights[f"{layer}_{number}.weight"], strides=strides).then(norm)
                x = ops.relu(convolution(x, spread))
                spread = norm.spread() if self.int8 else None
            if block < 3:
                pad = [int(axis) for axis in pooled]
                step, size = [1 + axis for axis in pad], [1 + 2 * axis for axis in pad]
                x = ops.max_pool(x, step, [1] * len(pad), pad, pad, size).output(0)
        return x

    def linear(self, x: ov.Node, name: str) -> ov.Node:
        return ops.add(ops.matmul(x, self.weights[f"{name}.weight"], False, True), self.weights[f"{name}.bias"])

    def gate(self, x: ov.Node, name: str) -> ov.Node:
        layer = Convolution(self.weights[f"{name}.attention.weight"])
        return ops.multiply(x, ops.sigmoid(layer.then(BatchNorm.named(self.weights, f"{name}.bn", _NORM_EPSILON))(x)))

    def gru(self, x: ov.Node, way: str) -> ov.Node:
        """(1, T, 256) to (1, 64, T)."""

        def gates(part: str) -> np.ndarray:
            reset, update, new = np.split(self.weights[f"model.detector.gru_{way}.{part}_l0"], 3)
            return np.concatenate([update, reset, new])

        split = 2 * _GRU_UNITS
        inner, outer = gates("bias_ih"), gates("bias_hh")
        bias = np.concatenate([inner[:split] + outer[:split], inner[split:], outer[split:]])
        states = ops.gru_sequence(
            x,
            np.zeros((1, 1, _GRU_UNITS), np.float32),
            ops.gather(ops.shape_of(x), [1], 0),
            gates("weight_ih")[None],
            gates("weight_hh")[None],
            bias[None],
            _GRU_UNITS,
            "forward" if way == "forward" else "reverse",
            linear_before_reset=True,
        )
        return ops.transpose(ops.squeeze(states.output(0), [1]), [0, 2, 1])
