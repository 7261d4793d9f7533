"""The neural front end: YuNet finds faces and SFace describes them."""

from functools import partial
from pathlib import Path

import cv2
import numpy as np

from facetracks.networks import SFACE, YUNET
from facetracks.settings import VisionSettings
from facetracks.vision.faces import Face, fitted_size
from facetracks.vision.picture import Picture
from facetracks.vision.runtime import Network, ops, ov, read_onnx

_STRIDES = (8, 16, 32)
_MIN_SCORE = 0.4  # Lower follows faces further as they turn away, and drifts onto hair.
_MAX_OVERLAP = 0.3


class NeuralFrontEnd:
    start_score = 0.55
    same_person = 0.4
    other_person = 0.15

    def __init__(self, models: Path, settings: VisionSettings, threads: int = 1) -> None:
        self._models = models
        self._settings = settings
        self._detectors: dict[tuple[int, int], Network] = {}
        self._describer = Network(partial(_build_sface, models / SFACE.name), threads=threads, bf16=settings.bf16)

    def detect(self, picture: Picture) -> list[Face]:
        width, height = fitted_size(picture.size, self._settings.detection_pixels)
        small = picture.colour(width, height)
        if width % 32 or height % 32:
            small = cv2.copyMakeBorder(small, 0, -height % 32, 0, -width % 32, cv2.BORDER_CONSTANT)
        shape = small.shape[0], small.shape[1]
        if shape not in self._detectors:
            build = partial(_build_yunet, self._models / YUNET.name, *shape)
            self._detectors[shape] = Network(build, bf16=self._settings.bf16)
        (cells,) = self._detectors[shape](small[None])
        found = np.flatnonzero(cells[0] * cells[1] > _MIN_SCORE**2)
        if not len(found):
            return []
        rows, (corner, stride) = cells[:, found].T, _grid_cells(found, *shape)
        scale = stride * np.array(picture.size) / (width, height)
        sides = np.exp(rows[:, 4:6]) * scale
        boxes = np.hstack([(corner + rows[:, 2:4]) * scale - sides / 2, sides])
        landmarks = (corner[:, None] + rows[:, 6:].reshape(-1, 5, 2)) * scale[:, None]
        scores = np.sqrt(rows[:, 0] * rows[:, 1])
        kept = cv2.dnn.NMSBoxes(boxes.tolist(), scores.tolist(), 0, _MAX_OVERLAP)
        return [Face(boxes[index], landmarks[index], float(scores[index])) for index in kept]

    def describe(self, aligned: np.ndarray) -> np.ndarray:
        return self._describer(cv2.cvtColor(aligned, cv2.COLOR_BGR2RGB)[None])[0][0]

    def is_face(self, scores: np.ndarray) -> bool:
        # Hair and ornaments reach middling scores, but hardly ever high ones.
        return bool(scores.max() >= 0.7)


def _grid_cells(indices: np.ndarray, height: int, width: int) -> tuple[np.ndarray, np.ndarray]:
    """The column and row, and the stride, of cells counted through all three grids."""
    firsts = np.cumsum([0] + [height * width // stride**2 for stride in _STRIDES])
    level = np.searchsorted(firsts, indices, "right") - 1
    stride = np.array(_STRIDES)[level]
    row, column = np.divmod(indices - firsts[level], width // stride)
    return np.stack([column, row], axis=1), stride[:, None]


def _taking_bytes(model: ov.Model) -> ov.Model:
    """Let the runtime convert images as OpenCV holds them."""
    steps = ov.preprocess.PrePostProcessor(model)
    steps.input(0).tensor().set_element_type(ov.Type.u8).set_layout(ov.Layout("NHWC"))
    steps.input(0).model().set_layout(ov.Layout("NCHW"))
    return steps.build()


def _build_yunet(path: Path, height: int, width: int) -> ov.Model:
    """One output, 16 x cells: class, object, 4 of box, 10 of landmarks."""
    model = read_onnx(path)
    model.reshape([1, 3, height, width])
    heads = {output.any_name: output.node.input_value(0) for output in model.outputs}
    kinds = [ops.concat([heads[f"{kind}_{s}"] for s in _STRIDES], 1) for kind in ("cls", "obj", "bbox", "kps")]
    cells = ops.transpose(ops.squeeze(ops.concat(kinds, 2), [0]), [1, 0])
    return _taking_bytes(ov.Model([cells], model.get_parameters()))


def _build_sface(path: Path) -> ov.Model:
    model = read_onnx(path)
    # The file also lists its weights as inputs, which nothing reads.
    return _taking_bytes(ov.Model(model.get_results(), model.get_parameters()[:1]))
