"""The neural front end: YuNet finds faces and SFace describes them."""

from functools import cache, partial
from pathlib import Path

import cv2
import numpy as np

from facetracks.core.arrays import overlaps
from facetracks.core.settings import VisionSettings
from facetracks.networks.downloads import SFACE, YUNET
from facetracks.networks.runtime import Network, ops, ov, read_onnx
from facetracks.vision.faces import Face, fitted_size
from facetracks.vision.picture import Picture, upright_region
from facetracks.vision.views import view_quality

_STRIDES = (8, 16, 32)
_MIN_SCORE = 0.4  # Lower follows faces further as they turn away, and drifts onto hair.
_MAX_OVERLAP = 0.3
_CLOSE_UP_PIXELS, _CLOSE_UP_FACES = 160, 2.0  # The second look at a face: its size, and its side in face heights.
_CLEAR_QUALITY = 0.7  # From here on, the second look changes nothing.
_ALIGNED_MARGIN = 1.08  # A little more than the template shows, which keeps a profile's ear and hairline in.
_BRIGHT_LEVEL, _MAX_GAIN = 200, 3.0  # More gain mostly raises noise.


class NeuralFrontEnd:
    start_score = 0.55
    same_person = 0.4
    other_person = 0.15

    def __init__(self, models: Path, settings: VisionSettings) -> None:
        self._models = models
        self._settings = settings
        self._detectors: dict[tuple[int, int], Network] = {}
        self._describer = Network(partial(_build_sface, models / SFACE.name), bf16=settings.bf16)

    def detect(self, picture: Picture) -> list[Face]:
        width, height = fitted_size(picture.size, self._settings.detection_pixels)
        return self._find(picture.colour(width, height), np.array(picture.size) / (width, height))

    def describe(self, picture: Picture, face: Face, mirrored: bool) -> np.ndarray:
        gain = _gain(face.aligned(picture))
        if view_quality(face) < _CLEAR_QUALITY or gain > 1.5:
            face = Face(face.box, self._closer_landmarks(picture, face, gain), face.score)
        aligned = cv2.convertScaleAbs(face.aligned(picture, _ALIGNED_MARGIN), alpha=gain)
        aligned = cv2.flip(aligned, 1) if mirrored else aligned
        return self._describer(cv2.cvtColor(aligned, cv2.COLOR_BGR2RGB)[None])[0][0]

    def is_face(self, scores: list[float]) -> bool:
        # Hair and ornaments reach middling scores, but hardly ever high ones.
        return max(scores) >= 0.7

    def _closer_landmarks(self, picture: Picture, face: Face, gain: float) -> np.ndarray:
        """Look again at the size that YuNet knows best, and in the mirror. Small, dark and turned faces gain most."""
        side = _CLOSE_UP_FACES * float(face.box[2:].max())
        corner = face.box[:2] + (face.box[2:] - side) / 2
        crop = picture.colour_crop(upright_region(corner[0], corner[1], side, side), _CLOSE_UP_PIXELS, _CLOSE_UP_PIXELS)
        crop = cv2.convertScaleAbs(crop, alpha=gain)
        box = np.concatenate([face.box[:2] - corner, face.box[2:]])  # Centred, so it is its own mirror image.
        estimates = []
        for mirrored in (False, True):
            found = self._find(cv2.flip(crop, 1) if mirrored else crop, np.full(2, side / _CLOSE_UP_PIXELS))
            best = max(found, key=lambda other: float(overlaps(other.box, box)), default=None)
            if best is not None and overlaps(best.box, box) > 0.4:
                points = (best.landmarks * (-1, 1) + (side, 0))[[1, 0, 2, 4, 3]] if mirrored else best.landmarks
                estimates.append(points + corner)
        return np.mean(estimates, axis=0) if estimates else face.landmarks

    def _find(self, image: np.ndarray, pixel_size: np.ndarray) -> list[Face]:
        height, width = image.shape[:2]
        if width % 32 or height % 32:
            image = cv2.copyMakeBorder(image, 0, -height % 32, 0, -width % 32, cv2.BORDER_CONSTANT)
        shape = image.shape[0], image.shape[1]
        build = partial(_build_yunet, self._models / YUNET.name, *shape)
        (cells,) = self._detectors.setdefault(shape, Network(build, bf16=self._settings.bf16))(image[None])
        found = np.flatnonzero(cells[0] * cells[1] > _MIN_SCORE**2)
        if not len(found):
            return []
        rows, places = cells[:, found].T, _grid_cells(*shape)[found]
        corner, stride = places[:, :2], places[:, 2:]
        scale = stride * pixel_size
        sides = np.exp(rows[:, 4:6]) * scale
        boxes = np.hstack([(corner + rows[:, 2:4]) * scale - sides / 2, sides])
        landmarks = (corner[:, None] + rows[:, 6:].reshape(-1, 5, 2)) * scale[:, None]
        scores = np.sqrt(rows[:, 0] * rows[:, 1])
        kept = cv2.dnn.NMSBoxes(boxes.tolist(), scores.tolist(), 0, _MAX_OVERLAP)
        return [Face(boxes[index], landmarks[index], float(scores[index])) for index in kept]


def _gain(aligned: np.ndarray) -> float:
    """How much to brighten a dark face."""
    brightest = float(np.sort(aligned[20:100:4, 20:92:4], axis=None)[-22])  # The 98th percentile.
    return min(max(_BRIGHT_LEVEL / (brightest + 1), 1.0), _MAX_GAIN)


@cache
def _grid_cells(height: int, width: int) -> np.ndarray:
    """The column, row and stride of each cell, through all three grids."""
    cells = [(x, y, s) for s in _STRIDES for y in range(height // s) for x in range(width // s)]
    return np.array(cells, np.float32)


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
