"""Named example faces and voices, from the user's photos or from an earlier run, and the file that carries them."""

import zipfile
import zlib
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from facetracks.core.errors import InputError, refuse_newer_format
from facetracks.evidence.table import VOICE_LENGTH
from facetracks.files.atomic import check_target, replacing

FORMAT = 2  # Format 1 has no voices.
MAX_BYTES = 1 << 30
_DESCRIPTOR_LENGTHS = {"neural": 128, "classic": 400}
_MALFORMED = (zipfile.BadZipFile, zlib.error, KeyError, ValueError, TypeError, EOFError, RuntimeError, MemoryError)
_NOT_A_CAST = "is not a cast file; `facetracks run --save-cast FILE` writes one"


@dataclass(frozen=True)
class Cast:
    kind: str  # Of the descriptors: a front end, or the user's own, and then it ends in their length.
    # A row for each example face.
    name: np.ndarray
    descriptor: np.ndarray
    traits: np.ndarray
    # A row for each example line.
    voice_name: np.ndarray = field(default_factory=lambda: np.zeros(0, str))
    voice: np.ndarray = field(default_factory=lambda: np.zeros((0, VOICE_LENGTH), np.float32))
    voice_seconds: np.ndarray = field(default_factory=lambda: np.zeros(0, np.float32))

    def save(self, path: Path | str) -> None:
        check_target(Path(path), is_cast_file)
        with replacing(Path(path), recognise=is_cast_file) as partial, partial.open("wb") as file:
            np.savez_compressed(file, allow_pickle=False, facetracks_cast_format=FORMAT, **vars(self))

    @classmethod
    def read(cls, path: Path | str) -> "Cast":
        """The file holds only arrays, so reading it runs no code."""
        try:
            with zipfile.ZipFile(path) as archive:
                if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
                    raise InputError(path, "unpacks to more than the limit of 1 GB")
            with np.load(path, allow_pickle=False) as arrays:
                refuse_newer_format(path, version := int(arrays["facetracks_cast_format"]), FORMAT)
                names = ["name", "descriptor", "traits", *(["voice_name", "voice", "voice_seconds"] * (version > 1))]
                columns = (arrays[name].astype(str if name.endswith("name") else np.float32) for name in names)
                cast = cls(str(arrays["kind"]), *columns)
        except OSError as error:
            raise InputError(path, f"cannot be read ({error.strerror})") from error
        except _MALFORMED as error:
            raise InputError(path, _NOT_A_CAST) from error
        if not cast._is_whole():
            raise InputError(path, _NOT_A_CAST)
        return cast

    def _is_whole(self) -> bool:
        if self.descriptor.ndim != 2 or self.voice_name.ndim != 1:
            return False
        (count, length), lines = self.descriptor.shape, len(self.voice_name)
        return (
            (_DESCRIPTOR_LENGTHS.get(self.kind) == length or self.kind.endswith(f" {length}"))
            and (self.name.shape, self.traits.shape) == ((count,), (count, 4))
            and bool(np.isfinite(self.descriptor).all() and np.isfinite(self.traits).all())
            and (self.voice.shape, self.voice_seconds.shape) == ((lines, VOICE_LENGTH), (lines,))
            and bool(
                (np.abs(self.voice) <= 1).all() and ((self.voice_seconds > 0) & (self.voice_seconds < np.inf)).all()
            )
        )


def is_cast_file(path: Path) -> bool:
    """The zip file's checksums show that it is as facetracks saved it."""
    try:
        Cast.read(path)
    except InputError:
        return False
    return True
