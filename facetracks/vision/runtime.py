"""The inference runtime. Import OpenVINO from here only."""

import sys
import threading
from collections.abc import Callable
from pathlib import Path

import numpy as np

# Importing OpenVINO otherwise sends a usage event and writes an id into the home folder.
sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]

import openvino as ov
import openvino.opset13 as ops

__all__ = ["Network", "ops", "ov", "read_onnx"]

# Two ONNX files that OpenVINO reads and compiles at the same time can come out with wrong weights, silently.
_COMPILING = threading.Lock()


def read_onnx(path: Path) -> ov.Model:
    return ov.Core().read_model(str(path))


class Network:
    """A graph that is compiled on first use and that any thread can call. Each call uses one core."""

    def __init__(self, build: Callable[[], ov.Model], *, threads: int = 1, bf16: bool = False) -> None:
        self._build = build
        self._options = {"NUM_STREAMS": threads, "INFERENCE_NUM_THREADS": threads, "ENABLE_CPU_PINNING": False}
        self._bf16 = bf16
        self._compiled: ov.CompiledModel | None = None
        self._local = threading.local()

    def __call__(self, *inputs: np.ndarray) -> list[np.ndarray]:
        if not hasattr(self._local, "request"):
            with _COMPILING:
                self._compiled = self._compiled or self._compile()
            self._local.request = self._compiled.create_infer_request()
        return list(self._local.request.infer(list(inputs)).to_tuple())

    def _compile(self) -> ov.CompiledModel:
        core = ov.Core()
        fast = self._bf16 and "BF16" in core.get_property("CPU", "OPTIMIZATION_CAPABILITIES")
        precision = {"INFERENCE_PRECISION_HINT": "bf16" if fast else "f32"}
        return core.compile_model(self._build(), "CPU", self._options | precision)
