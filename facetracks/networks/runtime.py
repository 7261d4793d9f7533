"""The inference runtime. Import OpenVINO from here only."""

import platform
import sys
import threading
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

import numpy as np

from facetracks.core.settings import VisionSettings

# Importing OpenVINO otherwise sends a usage event and writes an id into the home folder.
sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]

import openvino as ov  # noqa: E402
import openvino.opset13 as ops  # noqa: E402
from openvino.passes import ConstantFolding, Manager  # noqa: E402

__all__ = ["Network", "arithmetic", "ops", "ov", "read_onnx"]

# With more than one stream, OpenVINO 2026 now and then compiles SFace to wrong weights, without any error.
_ONE_CORE = {"NUM_STREAMS": 1, "INFERENCE_NUM_THREADS": 1, "ENABLE_CPU_PINNING": False}


@cache
def _core() -> ov.Core:
    return ov.Core()


def _has_bf16() -> bool:
    return "BF16" in _core().get_property("CPU", "OPTIMIZATION_CAPABILITIES")


def _has_int8() -> bool:
    """On Arm the runtime imitates integers in floating point, which is slower than going without."""
    return platform.machine().lower() in ("x86_64", "amd64")


def arithmetic(settings: VisionSettings) -> str:
    """What these settings come to on this processor, such as "int8 and f32"."""
    floats = "bf16" if settings.bf16 and _has_bf16() else "f32"
    return f"int8 and {floats}" if settings.int8 and _has_int8() else floats


def read_onnx(path: Path) -> ov.Model:
    """With packed weights unpacked, so that each is one constant."""
    model = _core().read_model(str(path))
    passes = Manager()
    passes.register_pass(ConstantFolding())
    passes.run_passes(model)
    return model


class Network:
    """A graph that is compiled on first use. Any thread can call it; calls take turns on one core."""

    def __init__(self, build: Callable[[], ov.Model], *, bf16: bool = False) -> None:
        self._build = build
        self._bf16 = bf16
        self._request: ov.InferRequest | None = None
        self._turn = threading.Lock()

    @classmethod
    def of(cls, build: Callable[..., ov.Model], settings: VisionSettings) -> "Network":
        """For a graph that can be built with `int8`. Integers are faster than bf16 wherever there are both."""
        int8 = settings.int8 and _has_int8()
        return cls(partial(build, int8=int8), bf16=settings.bf16 and not int8)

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
        precision = {"INFERENCE_PRECISION_HINT": "bf16" if self._bf16 and _has_bf16() else "f32"}
        return _core().compile_model(self._build(), "CPU", _ONE_CORE | precision)
