"""The YuNet face detector, on a whole picture or on a square around one face."""

from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

import cv2
import numpy as np

from facetracks.networks.layers import Convolution, constant_inputs, source, take_images
from facetracks.networks.runtime import Network, ops, ov, read_onnx
from facetracks.vision.faces import Face, fitted_size
from facetracks.vision.picture import Picture, upright_region

CLOSE_UP_SPAN = 1.8  # In faces. It puts a face at the size that YuNet knows best.
_CLOSE_UP_PIXELS = 128
_STRIDES = (8, 16, 32)
_MIN_SCORE = 0.4  # Lower follows faces further as they turn away, and drifts onto hair.
_MIN_LOGIT = -np.log(_MIN_SCORE**-2 - 1)  # A score is the geometric mean of two sigmoids; neither can be lower.
_MAX_OVERLAP = 0.3
_BRIGHT_LEVEL, _MAX_GAIN = 200, 3.0  # More gain mostly raises noise.

CloseUp = Callable[[bool], list[Face]]  # Finds the faces in one crop, mirrored or not.


class YuNet:
    def __init__(self, path: Path, *, bf16: bool) -> None:
        self._path = path
        self._bf16 = bf16
        self._networks: dict[tuple[int, int], Network] = {}

    def in_picture(self, picture: Picture, pixels: int, *, mirrored: bool = False) -> list[Face]:
        """The faces of the whole picture, brightened and scaled to `pixels` on its longer side."""
        width, height = fitted_size(picture.size, pixels)
        image = picture.colour(width, height)
        image = cv2.convertScaleAbs(image, alpha=brightening(image[::8, ::8]))
        return self._find(image, (0, 0), np.array(picture.size) / (width, height), mirrored)

    def close_up(self, picture: Picture, box: np.ndarray, span: float, widening: float = 1.0) -> CloseUp:
        """The brightened surroundings of `box`, `span` times its longer side."""
        sides = span * box[2:].max() / np.array([widening, 1.0])
        x, y = (box[:2] + (box[2:] - sides) / 2).tolist()
        crop = picture.colour_crop(upright_region(x, y, *sides), _CLOSE_UP_PIXELS, _CLOSE_UP_PIXELS)
        margin = round(_CLOSE_UP_PIXELS * (1 - 0.8 / span) / 2)
        crop = cv2.convertScaleAbs(crop, alpha=brightening(crop[margin:-margin:3, margin:-margin:3]))
        return partial(self._find, crop, (x, y), sides / _CLOSE_UP_PIXELS)

    def _find(self, image: np.ndarray, origin: tuple[float, float], pixel: np.ndarray, mirrored: bool) -> list[Face]:
        """`origin` and `pixel` are the image's corner and the size of its pixels in the picture."""
        height, width = image.shape[:2]
        image = cv2.flip(image, 1) if mirrored else image
        if width % 32 or height % 32:
            image = cv2.copyMakeBorder(image, 0, -height % 32, 0, -width % 32, cv2.BORDER_CONSTANT)
        shape = image.shape[0], image.shape[1]
        network = Network(partial(_build, self._path, *shape), bf16=self._bf16)
        (cells,) = self._networks.setdefault(shape, network)(image[None])
        found = np.flatnonzero(np.minimum(cells[:, 0], cells[:, 1]) > _MIN_LOGIT)
        if not len(found):
            return []
        rows, places = cells[found], _grid_cells(*shape)[found]
        corner, stride = places[:, None, :2], places[:, None, 2:]
        points = (corner + rows[:, [2, 3, *range(6, 16)]].reshape(-1, 6, 2)) * stride  # The centre, then landmarks.
        if mirrored:
            points = (points * (-1, 1) + (width, 0))[:, [0, 2, 1, 3, 5, 4]]
        points = origin + points * pixel
        sides = np.exp(rows[:, 4:6]) * stride[:, 0] * pixel
        boxes = np.hstack([points[:, 0] - sides / 2, sides])
        scores = (1 + np.exp(-rows[:, :2])).prod(axis=1) ** -0.5
        kept = cv2.dnn.NMSBoxes(boxes.tolist(), scores.tolist(), _MIN_SCORE, _MAX_OVERLAP)
        return [Face(boxes[index], points[index, 1:], float(scores[index])) for index in kept]


def brightening(pixels: np.ndarray) -> float:
    """The gain that brings the 98th percentile of dark pixels up to a usual level."""
    from_brightest = np.bincount(pixels.ravel(), minlength=256)[::-1].cumsum()
    brightest = 255 - int(from_brightest.searchsorted(pixels.size // 50 + 1))
    return min(max(_BRIGHT_LEVEL / (brightest + 1), 1.0), _MAX_GAIN)


@cache
def _grid_cells(height: int, width: int) -> np.ndarray:
    """The column, row and stride of each cell, through all three grids."""
    cells = [(x, y, s) for s in _STRIDES for y in range(height // s) for x in range(width // s)]
    return np.array(cells, np.float32)


def _build(path: Path, height: int, width: int) -> ov.Model:
    """One output, cells x 16: the logits of class and object, 4 of box, 10 of landmarks."""
    model = read_onnx(path)
    outputs = {output.any_name: output.node for output in model.outputs}
    grids = [_joined_heads([outputs[f"{kind}_{s}"] for kind in ("cls", "obj", "bbox", "kps")]) for s in _STRIDES]
    return ov.Model([ops.concat(grids, 0)], [take_images(model.get_parameters()[0], height, width)])


def _joined_heads(outputs: list[ov.Node]) -> ov.Node:
    """A grid's four heads as one, which gives the same numbers. Apart, their thin layers take a quarter of the time."""
    sums = []
    for node in outputs:
        while node.get_type_name() != "Add":
            node = source(node)
        sums.append(node)
    x = source(sums[0], 4)
    # Each head is a pointwise and a depthwise layer, and each layer a convolution and a sum.
    for steps, shape in ((2, (-1, x.get_output_shape(0)[1], 1, 1)), (0, (-1, 1, 3, 3))):
        kernel = np.concatenate([constant_inputs(source(node, steps + 1))[0].reshape(shape) for node in sums])
        bias = np.concatenate([constant_inputs(source(node, steps))[0].ravel() for node in sums])
        x = Convolution(kernel, bias, depthwise=not steps)(x)
    return ops.reshape(ops.transpose(x, [0, 2, 3, 1]), [-1, len(bias)], False)
