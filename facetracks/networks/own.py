"""The user's own face network, from an ONNX file."""

from pathlib import Path

import cv2
import numpy as np

from facetracks.core.errors import InputError, log
from facetracks.networks.runtime import ov, read_onnx

_USUAL_PIXELS = 112
_REARRANGING = {"Convert", "Transpose"}
_SCALING = {"Add", "Subtract", "Multiply", "Divide"}


class OnnxFaceNetwork:
    """Takes aligned RGB faces as bytes, and feeds them in the layout and size that the file asks for.

    Pixels are scaled to -1..1, as for ArcFace, unless the network takes bytes or begins by scaling them itself.
    """

    def __init__(self, path: Path, threads: int) -> None:
        try:
            model = read_onnx(path)
            # Some files also list their weights as inputs, which nothing reads.
            inputs = [one for one in model.get_parameters() if one.output(0).get_target_inputs()]
            shape = [side.get_length() if side.is_static else None for side in inputs[0].get_partial_shape()]
            if len(inputs) != 1 or len(shape) != 4 or 3 not in (shape[1], shape[3]):
                raise InputError(path, "must have one input, of colour pictures: (n, 3, h, w) or (n, h, w, 3)")
            self._channels_first = shape[1] == 3
            self._height, self._width = (side or _USUAL_PIXELS for side in (shape[2:] if shape[1] == 3 else shape[1:3]))
            self._scales_itself = _scales_itself(inputs[0])
            self._batch = shape[0] or 1
            model = ov.Model(model.get_results()[:1], inputs)
            model.reshape([self._batch, *(side or _USUAL_PIXELS for side in shape[1:])])
            options = {"INFERENCE_PRECISION_HINT": "f32", "NUM_STREAMS": 1, "INFERENCE_NUM_THREADS": threads}
            self._network = ov.Core().compile_model(model, "CPU", options)
        except (RuntimeError, IndexError) as error:
            log.info("The face network cannot be loaded", exc_info=error)
            raise InputError(path, "is not an ONNX network that OpenVINO can run; --verbose says why") from error

    def __call__(self, faces: np.ndarray) -> np.ndarray:
        pixels = np.array([cv2.resize(face, (self._width, self._height)) for face in faces])
        pixels = pixels if self._scales_itself else pixels / np.float32(127.5) - 1
        pixels = pixels.transpose(0, 3, 1, 2) if self._channels_first else pixels
        # A file can fix its batch size, so the last batch is filled up.
        rows = np.arange(-(-len(faces) // self._batch) * self._batch).clip(max=len(faces) - 1).reshape(-1, self._batch)
        return np.vstack([self._network(pixels[batch])[0].reshape(self._batch, -1) for batch in rows])[: len(faces)]


def _scales_itself(pictures: ov.Node) -> bool:
    step = pictures
    while step is pictures or step.get_type_name() in _REARRANGING:
        step = next(iter(step.output(0).get_target_inputs())).get_node()
    return pictures.get_element_type().is_integral() or step.get_type_name() in _SCALING
