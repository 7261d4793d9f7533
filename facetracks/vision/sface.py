"""SFace, the network that describes a face. Input: an aligned face in RGB bytes, (1, 112, 112, 3)."""

from pathlib import Path

import numpy as np

from facetracks.networks.layers import BatchNorm, Convolution, Spread, constant_inputs, source, take_images
from facetracks.networks.runtime import ops, ov, read_onnx
from facetracks.vision.faces import ALIGNED_PIXELS

_LAST_GRID = 7  # The side of the features that the last layer reads.


def build_sface(path: Path, *, int8: bool = False) -> ov.Model:
    """With `int8`, the layers that mix channels work in integers. They are nine tenths of the work."""
    model = read_onnx(path)
    for node in model.get_ordered_ops() if int8 else ():
        if node.get_type_name() == "Convolution" and source(node).get_type_name() == "PRelu":
            replacement = Convolution(constant_inputs(node)[0])(source(node), _spread(source(node)))
        elif node.get_type_name() == "MatMul":
            replacement = _last_layer(node)
        else:
            continue
        node.output(0).replace(replacement.output(0))
    # The file also lists its weights as inputs, which nothing reads.
    return ov.Model(model.get_results(), [take_images(model.get_parameters()[0], ALIGNED_PIXELS, ALIGNED_PIXELS)])


def _last_layer(product: ov.Node) -> ov.Node:
    """As a convolution, which is scaled by channel. It reads an activation by way of a batch norm."""
    normed = source(product, 2)
    norm, (weights,) = _norm(normed), constant_inputs(product)
    low, high, mean = np.array(_spread(source(normed))) * norm.scale + norm.shift
    layer = Convolution(weights.reshape(len(weights), -1, _LAST_GRID, _LAST_GRID), padded=False)
    return ops.reshape(layer(normed, Spread(low, high, mean)), [1, -1], False)


def _spread(activation: ov.Node) -> Spread:
    return _norm(source(activation)).spread(constant_inputs(activation)[0].ravel())


def _norm(node: ov.Node) -> BatchNorm:
    gain, offset, mean, variance = constant_inputs(node)
    return BatchNorm(gain, offset, mean, variance, node.get_attributes()["epsilon"])
