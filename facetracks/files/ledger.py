"""Which files facetracks wrote, and with what bytes; and which files are inputs.

Each file has a small entry of its own, named after its place under OUT. So a write costs the same however many files
there are, and the ledger still holds when OUT is copied or moved.
"""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

STORE_FOLDER = ".facetracks"
INPUT = "input"  # In place of digests.
_OUTSIDE_FOLDER = ".facetracks-written"  # Beside a target that the user chose outside any OUT.


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@dataclass(frozen=True)
class Entry:
    file: Path

    @classmethod
    def of(cls, path: Path) -> "Entry":
        path = Path(os.path.abspath(path))  # noqa: PTH100  `resolve` would follow a link out of OUT.
        out = next((folder for folder in path.parents if (folder / STORE_FOLDER).is_dir()), None)
        ledger = out / STORE_FOLDER / "written" if out else path.parent / _OUTSIDE_FOLDER
        place = path.relative_to(out or path.parent).as_posix()
        return cls(ledger / hashlib.sha256(os.fsencode(place)).hexdigest()[:24])

    def digests(self) -> list[str]:
        """Empty for a file that the ledger does not know."""
        return self.file.read_text("ascii", "replace").split() if self.file.is_file() else []

    def lock(self) -> FileLock:
        """One for the whole ledger."""
        return FileLock(self.file.with_name("lock"))
