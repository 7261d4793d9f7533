"""Read the arrays of a PyTorch checkpoint without PyTorch, and without running anything in it."""

import io
import pickle
import zipfile
from collections import OrderedDict
from pathlib import Path
from typing import Any

import numpy as np


def _tensor(storage: np.ndarray, offset: int, shape: tuple[int, ...], steps: tuple[int, ...], *_: Any) -> np.ndarray:
    index = sum((axis * step for axis, step in zip(np.indices(shape, sparse=True), steps, strict=True)), offset)
    return storage[index]


_ALLOWED = {
    ("collections", "OrderedDict"): OrderedDict,
    ("torch._utils", "_rebuild_tensor_v2"): _tensor,
    ("torch", "FloatStorage"): "<f4",
    ("torch", "LongStorage"): "<i8",
}


class _ArraysOnly(pickle.Unpickler):
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._root = archive.namelist()[0].split("/")[0]
        super().__init__(io.BytesIO(archive.read(f"{self._root}/data.pkl")))

    def find_class(self, module: str, name: str) -> Any:
        if (module, name) not in _ALLOWED:
            raise pickle.UnpicklingError(f"{module}.{name} has no place in a weights file")
        return _ALLOWED[module, name]

    def persistent_load(self, reference: Any) -> np.ndarray:
        _, dtype, key, *_ = reference
        return np.frombuffer(self._archive.read(f"{self._root}/data/{key}"), dtype)


def read_weights(path: Path) -> dict[str, np.ndarray]:
    with zipfile.ZipFile(path) as archive:
        return dict(_ArraysOnly(archive).load())
