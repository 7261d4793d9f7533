"""Convolutions for graphs that are built from a network's weights, in floating point or in 8-bit integers.

Integers need the range of each input channel. A batch norm states its output's mean and deviation, so the ranges are
read from the weights (as in Nagel et al. 2019, "Data-Free Quantization") and are fitted to no footage.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from facetracks.networks.runtime import ops, ov

_DEVIATIONS = 10  # The reach of a range. Less clips the long tails of real activations; more wastes levels.
_TOP_LEVEL = 255
# Seven bits. AVX2 adds pairs of products in 16 bits, which larger weights overflow; so all processors agree.
_TOP_WEIGHT = 63


class Spread(NamedTuple):
    """The values of each channel."""

    low: np.ndarray
    high: np.ndarray
    mean: np.ndarray


@dataclass(frozen=True)
class BatchNorm:
    gain: np.ndarray
    offset: np.ndarray
    mean: np.ndarray
    variance: np.ndarray
    epsilon: float

    @classmethod
    def named(cls, weights: Mapping[str, np.ndarray], name: str, epsilon: float) -> "BatchNorm":
        """From a PyTorch checkpoint."""
        mean = weights[f"{name}.running_mean"]
        gain, offset = weights.get(f"{name}.weight", np.ones_like(mean)), weights.get(f"{name}.bias", 0 * mean)
        return cls(gain, offset, mean, weights[f"{name}.running_var"], epsilon)

    @property
    def scale(self) -> np.ndarray:
        return self.gain / np.sqrt(self.variance + np.float32(self.epsilon))

    @property
    def shift(self) -> np.ndarray:
        return self.offset - self.mean * self.scale

    def spread(self, slope: np.ndarray | float = 0.0) -> Spread:
        """After this norm and a ReLU whose negative side has `slope`."""
        deviations = np.linspace(-_DEVIATIONS, _DEVIATIONS, 201, dtype=np.float32)
        values = self.offset + deviations[:, None] * self.gain
        values = np.where(values > 0, values, values * slope)
        mean = np.average(values, axis=0, weights=np.exp(-(deviations**2) / 2))
        return Spread(values.min(axis=0).clip(max=0), values.max(axis=0).clip(min=1e-3), mean)


@dataclass(frozen=True)
class Convolution:
    kernel: np.ndarray  # Outputs, inputs, then the sides. A depthwise one has one input.
    bias: np.ndarray | float = 0.0
    strides: Sequence[int] | None = None
    depthwise: bool = False
    padded: bool = True  # To the size of its input.

    def then(self, norm: BatchNorm) -> "Convolution":
        """This and a batch norm, as one layer."""
        return replace(self, kernel=self.kernel * self._by_output(norm.scale), bias=self.bias * norm.scale + norm.shift)

    def __call__(self, x: ov.Node, spread: Spread | None = None) -> ov.Node:
        """In integers, if the `spread` of `x` is given. Its lows must be 0 if the kernel reaches into padding."""
        kernel, bias = self.kernel[:, None] if self.depthwise else self.kernel, self.bias
        if spread is not None:
            x, kernel, bias = self._in_integers(x, spread)
        ones = [1] * (self.kernel.ndim - 2)
        padding = [side // 2 * self.padded for side in self.kernel.shape[2:]]
        convolve = ops.group_convolution if self.depthwise else ops.convolution
        x = convolve(x, kernel, list(self.strides or ones), padding, padding, ones)
        return ops.add(x, self._by_input(np.broadcast_to(bias, len(self.kernel))))

    def _in_integers(self, x: ov.Node, spread: Spread) -> tuple[ov.Node, ov.Node, np.ndarray]:
        """Each input channel fills all levels, and the kernel undoes that."""
        low, high = self._by_input(spread.low), self._by_input(spread.high)
        step = (high - low) / _TOP_LEVEL
        weights = self.kernel * step
        unit = self._by_output(np.abs(weights).reshape(len(weights), -1).max(axis=1).clip(min=1e-20) / _TOP_WEIGHT)
        whole = np.rint(weights / unit)
        # The bias makes up for the lows, and for the rounding, so that a mean input gives exactly its true output.
        sides = tuple(range(2, weights.ndim))
        mean_levels = (spread.mean - spread.low) / step.ravel()
        bias = (
            self.bias + self.kernel.sum(axis=sides) @ spread.mean - whole.sum(axis=sides) @ mean_levels * unit.ravel()
        )
        levels = ops.fake_quantize(x, low, high, np.float32(0), np.float32(_TOP_LEVEL), _TOP_LEVEL + 1)
        return levels, ops.multiply(ops.convert(ops.constant(whole.astype(np.int8)), "f32"), unit), bias

    def _by_input(self, values: np.ndarray) -> np.ndarray:
        return values.astype(np.float32).reshape(1, -1, *[1] * (self.kernel.ndim - 2))

    def _by_output(self, values: np.ndarray) -> np.ndarray:
        return self._by_input(values).swapaxes(0, 1)


def source(node: ov.Node, steps: int = 1) -> ov.Node:
    """The node that feeds this one, `steps` back."""
    return source(node.input_value(0).get_node(), steps - 1) if steps else node


def constant_inputs(node: ov.Node) -> list[np.ndarray]:
    """The weights of a layer of a graph that was read from a file."""
    return [value.get_node().data for value in node.input_values()[1:]]


def take_images(parameter: ov.Node, height: int, width: int) -> ov.Node:
    """A new parameter that feeds an old one's layers from one image, as OpenCV holds it."""
    image = ops.parameter([1, height, width, 3], np.uint8)
    parameter.output(0).replace(ops.transpose(ops.convert(image, "f32"), [0, 3, 1, 2]).output(0))
    return image
