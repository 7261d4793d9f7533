"""The inference runtime. Import OpenVINO from here only."""

import sys
import threading
from collections.abc import Callable
from pathlib import Path

import numpy as np

# Importing OpenVINO otherwise sends a usage event and writes an id into the home folder.
sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]

import openvino as ov  # noqa: E402
import openvino.opset13 as ops  # noqa: E402

__all__ = ["Network", "ops", "ov", "read_onnx"]

# With more than one stream, OpenVINO 2026 now and then compiles SFace to wrong weights, without any error.
_ONE_CORE = {"NUM_STREAMS": 1, "INFERENCE_NUM_THREADS": 1, "ENABLE_CPU_PINNING": False}


def read_onnx(path: Path) -> ov.Model:
    return ov.Core().read_model(str(path))


class Network:
    """A graph that is compiled on first use. Any thread can call it; calls take turns on one core."""

    def __init__(self, build: Callable[[], ov.Model], *, bf16: bool = False) -> None:
        self._build = build
        self._bf16 = bf16
        self._request: ov.InferRequest | None = None
        self._turn = threading.Lock()

    def __call__(self, *inputs: np.ndarray) -> list[np.ndarray]:
        with self._turn:
            self._request = self._request or self._compile().create_infer_request()
            # The usual `infer(inputs)` spends as long sorting out its arguments as a small network takes to run.
            arrays = [np.ascontiguousarray(values) for values in inputs]
            for number, values in enumerate(arrays):
                self._request.set_input_tensor(number, ov.Tensor(values, shared_memory=True))
            self._request.infer()
            return [tensor.data.copy() for tensor in self._request.output_tensors]

    def _compile(self) -> ov.CompiledModel:
        core = ov.Core()
        fast = self._bf16 and "BF16" in core.get_property("CPU", "OPTIMIZATION_CAPABILITIES")
        precision = {"INFERENCE_PRECISION_HINT": "bf16" if fast else "f32"}
        return core.compile_model(self._build(), "CPU", _ONE_CORE | precision)
