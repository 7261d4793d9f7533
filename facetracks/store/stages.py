"""Each stage's result, stored under a key made of everything that it depends on."""

import hashlib
import json
import time
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import asdict, dataclass, fields, is_dataclass
from pathlib import Path
from typing import Any, Literal, TypeVar, get_type_hints

import msgspec
import numpy as np
from filelock import FileLock, Timeout

from facetracks.core.errors import FacetracksError, InputError, OutputError, log
from facetracks.files.atomic import PARTIAL_PREFIX, replacing_private
from facetracks.files.ledger import STORE_FOLDER, sha256_of
from facetracks.store.sources import source_digest

# Stages that whoever reads a result can compute again. The others stay, since a reader may hold an earlier record.
_CHEAP = ("evidence", "answers", "people", "called", "naming", "written")
_ABANDONED_SECONDS = 600  # A younger partial file may belong to a review or an export that is running.
_UNREADABLE = (OSError, ValueError, KeyError, TypeError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error)

_Record = TypeVar("_Record")


def fingerprint(*inputs: object) -> str:
    return hashlib.sha256(repr(inputs).encode(errors="backslashreplace")).hexdigest()[:24]


def stage_key(stage: str, *inputs: object) -> str:
    """Changes with the inputs, whose `repr` must describe them fully, and with the code that computes the stage."""
    return f"{stage}-{fingerprint(source_digest(stage), *inputs)}"


@dataclass(frozen=True)
class _Json:
    json: np.ndarray  # UTF-8 bytes.


def _flattened(record: Any, prefix: str = "") -> dict[str, Any]:
    """The fields of nested dataclasses are named `outer.inner`."""
    arrays: dict[str, Any] = {}
    for field in fields(record):
        name, value = prefix + field.name, getattr(record, field.name)
        arrays |= _flattened(value, f"{name}.") if is_dataclass(value) else {name: value}
    return arrays


def _rebuilt(kind: type[_Record], arrays: dict[str, np.ndarray]) -> _Record:
    hints, values = get_type_hints(kind), {}
    for name in dict.fromkeys(name.partition(".")[0] for name in arrays):
        if name in arrays:
            values[name] = arrays[name] if arrays[name].ndim else arrays[name].item()
        else:
            inner = {key.partition(".")[2]: array for key, array in arrays.items() if key.startswith(f"{name}.")}
            values[name] = _rebuilt(hints[name], inner)
    return kind(**values)


class Store:
    """The `.facetracks` folder of an output folder. Stages are zip files, whose checksums reveal damage."""

    def __init__(self, out: Path | str) -> None:
        self.out = Path(out).absolute()
        self.folder = self.out / STORE_FOLDER
        self.used: set[str] = set()

    def _path(self, key: str) -> Path:
        self.used.add(key)
        return self.folder / "stages" / f"{key}.npz"

    def has(self, key: str) -> bool:
        try:
            with zipfile.ZipFile(self._path(key)) as archive:
                return archive.testzip() is None
        except _UNREADABLE:
            return False

    def save(self, key: str, record: Any) -> None:
        """Store a dataclass of arrays, numbers, strings and other such dataclasses."""
        arrays = _flattened(record)
        with replacing_private(self._path(key)) as partial:
            np.savez(partial, allow_pickle=False, **arrays)
        log.debug("Stored %s", key)

    def load(self, key: str, kind: type[_Record]) -> _Record | None:
        """None if it is missing or damaged. Reads only the fields of `kind`; one with a default may be absent."""
        try:
            with self._path(key).open("rb") as file, np.load(file) as archive:
                wanted = {field.name for field in fields(kind)}  # type: ignore[arg-type]
                record = _rebuilt(kind, {name: archive[name] for name in archive if name.partition(".")[0] in wanted})
        except _UNREADABLE:
            return None
        log.debug("Reused %s", key)
        return record

    def save_json(self, key: str, value: Any) -> None:
        self.save(key, _Json(np.frombuffer(json.dumps(value, default=asdict).encode(), np.uint8)))

    def load_json(self, key: str, kind: Any = Any) -> Any:
        """None if it is missing or damaged. `kind` is the type to rebuild, such as a dataclass."""
        stored = self.load(key, _Json)
        return stored and msgspec.convert(json.loads(stored.json.tobytes()), kind)

    def required(self, loaded: _Record | None) -> _Record:
        """For stages that only a run can make again."""
        if loaded is None:
            raise InputError(self.out, "a stored stage is missing or damaged; the same `facetracks run` mends it")
        return loaded

    def remember(self, key: str, kind: type[_Record], compute: Callable[[], _Record]) -> _Record:
        if (record := self.load(key, kind)) is None:
            self.save(key, record := compute())
        return record

    def remember_json(self, key: str, compute: Callable[[], Any], kind: Any = Any) -> Any:
        if (value := self.load_json(key, kind)) is None:
            self.save_json(key, value := compute())
        return value

    def digest(self, path: Path) -> str:
        """A hash of a file's content, which is read in full only when the file has changed or been copied."""
        return self.remember_json(_digest_key(path), lambda: content_digest(path))

    def known_digest(self, path: Path) -> str | None:
        return self.load_json(_digest_key(path))

    def exclusive(self) -> AbstractContextManager[None]:
        """Keeps a second run out. The system lifts the lock however the process ends."""
        return self._locked("lock", timeout=0)

    def writing(self, files: Literal["tables", "crops"] = "tables") -> AbstractContextManager[None]:
        """Waits for any other command that is writing those files. The report counts as a table."""
        return self._locked(f"{files}.lock", timeout=-1)

    @contextmanager
    def _locked(self, name: str, timeout: float) -> Iterator[None]:
        lock = FileLock(self.folder / name, timeout=timeout)
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            lock.acquire()
        except Timeout:
            raise FacetracksError(
                f"Another run is writing to {self.out}; wait for it, or choose another --out"
            ) from None
        except OSError as error:
            raise OutputError(f"Cannot write to {self.out}: {error.strerror}") from error
        try:
            yield
        finally:
            lock.release()

    def tidy(self, stages: Collection[str] = _CHEAP, folders: Iterable[Path] = ()) -> None:
        """Delete the results of `stages` that this store has not touched, and what a killed run left half-written."""
        for path in (self.folder / "stages").glob("*.npz"):
            if path.stem.split("-")[0] in stages and path.stem not in self.used:
                path.unlink(missing_ok=True)
        for folder in (self.out, self.folder, self.folder / "stages", *folders):
            for path in folder.glob(f"{PARTIAL_PREFIX}*"):
                with suppress(OSError):
                    if time.time() - path.stat().st_mtime > _ABANDONED_SECONDS:
                        path.unlink()


def content_digest(path: Path) -> str:
    try:
        return sha256_of(path)[:32]
    except OSError as error:
        raise InputError(path, f"cannot be read ({error.strerror})") from error


def _digest_key(path: Path) -> str:
    try:
        status = path.stat()
        with path.open("rb") as file:
            head = hashlib.sha256(file.read(1 << 16)).hexdigest()
    except OSError as error:
        raise InputError(path, f"cannot be read ({error.strerror})") from error
    return stage_key("digest", path.name, status.st_size, status.st_mtime_ns, head)
