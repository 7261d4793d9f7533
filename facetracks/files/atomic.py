"""The one way in which files are written and deleted.

Nobody ever sees half a file, and no bytes are lost unless facetracks wrote them: a file that has been edited, or that
is not ours, is first kept under another name. An input is never a target.
"""

import os
import re
import secrets
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from facetracks.core.errors import InputError, OutputError, log
from facetracks.files.ledger import INPUT, STORE_FOLDER, Entry, sha256_of

PARTIAL_PREFIX = ".facetracks-partial-"
HOW_TO_CORRECT = "To make a change of name last, make it in `facetracks review`, or in ELAN with `import-elan`"
_KEPT = re.compile(r" \(kept( \d+)?\)$")

# For a format that carries its own checksum, and so needs no ledger: is this file as facetracks wrote it?
Recognise = Callable[[Path], bool]


@contextmanager
def replacing(path: Path, *, advice: str = HOW_TO_CORRECT, recognise: Recognise | None = None) -> Iterator[Path]:
    """Gives a path to write to, with the same suffix. It takes the place of `path` once it is whole and on disk.

    If what is there has to be kept, a warning in the log says so, and ends with `advice`.
    """
    if _is_input(path):
        raise OutputError(f"Cannot write {path}: it is an input; choose another folder for the results")
    with _partial(path) as partial:
        yield partial
        _flush(partial)
        if path.is_file():  # A file that the user made private stays so.
            shutil.copymode(path, partial)
        if recognise:
            if os.path.lexists(path) and not is_ours(path, recognise):
                keep_copy(path, advice)
            partial.replace(path)
            return
        entry, new = Entry.of(path), sha256_of(partial)
        with entry.lock():
            known, old = entry.digests(), _digest(path)
            if os.path.lexists(path) and old not in (new, *known):
                keep_copy(path, advice, was_ours=bool(known))
            # Both versions are entered before the rename, so that a kill at any moment leaves a known file.
            _enter(entry, [new, *{old} & {*known} - {new}])
            partial.replace(path)


def write_bytes(
    path: Path, content: bytes, *, advice: str = HOW_TO_CORRECT, recognise: Recognise | None = None
) -> None:
    with replacing(path, advice=advice, recognise=recognise) as partial:
        partial.write_bytes(content)


def write_text(path: Path, text: str, *, advice: str = HOW_TO_CORRECT, recognise: Recognise | None = None) -> None:
    write_bytes(path, text.encode(errors="backslashreplace"), advice=advice, recognise=recognise)


@contextmanager
def replacing_private(path: Path) -> Iterator[Path]:
    """As `replacing`, for a file inside `.facetracks/`, where nothing is the user's."""
    with _partial(path) as partial:
        yield partial
        _flush(partial)
        partial.replace(path)


def is_ours(path: Path, recognise: Recognise | None = None) -> bool:
    """Whether facetracks wrote this file, it is unchanged since, and it is no input."""
    if path.is_symlink() or not path.is_file() or INPUT in (known := Entry.of(path).digests()):
        return False
    return recognise(path) if recognise else bool(known) and sha256_of(path) in known


def is_edited(path: Path) -> bool:
    """Whether facetracks wrote this file, and it has changed since."""
    return path.is_file() and bool(Entry.of(path).digests()) and not is_ours(path)


def remove(path: Path, recognise: Recognise | None = None) -> bool:
    """Delete a file if it is ours, and say whether it was."""
    if ours := is_ours(path, recognise):
        path.unlink(missing_ok=True)
    return ours


def remove_empty_folders(root: Path, folder: Path) -> None:
    """`folder` and those above it, up to `root` or the first that holds anything."""
    with suppress(OSError):
        for empty in (place := folder.relative_to(root), *place.parents)[:-1]:
            (root / empty).rmdir()


def check_target(path: Path, recognise: Recognise | None = None, inputs: Iterable[Path] = ()) -> None:
    """Refuse a target that the user named, if anything but our own unchanged file is there. Call before long work."""
    if os.path.lexists(path):
        if _is_input(path) or any(one.exists() and path.exists() and path.samefile(one) for one in inputs):
            raise InputError(path, "is an input, and is never written to; choose another name")
        if not is_ours(path, recognise):
            raise InputError(path, "exists, and is not as facetracks wrote it; choose another name, or move it away")
    folder = next(folder for folder in path.absolute().parents if folder.exists())
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise InputError(path, f"cannot be written, since {folder} is not a folder that you may write to")


def free_name(path: Path) -> Path:
    """`path`; or `Name (2).ext` if an input is there, or a file of the user's that lies among inputs."""
    among_inputs = _is_input(path.parent)
    names = (path.with_stem(f"{path.stem} ({number})") if number > 1 else path for number in count(1))
    return next(
        name
        for name in names
        if not _is_input(name) and not (among_inputs and os.path.lexists(name) and not Entry.of(name).digests())
    )


def mark_input(path: Path) -> None:
    """From now on nothing is written to this file, for as long as it exists."""
    for place in path, path.parent:
        if place.exists() and not (place / STORE_FOLDER).is_dir() and not _is_input(place):
            _enter(Entry.of(place), [INPUT])


def results_among(folder: Path, names: Iterable[str]) -> set[str]:
    """The files that facetracks put into a folder of inputs, as after `run Film --out .`. No run may read them."""
    if not _is_input(folder):
        return set()
    return {name for name in names if _KEPT.search(Path(name).stem) or is_ours(folder / name)}


def keep_copy(path: Path, advice: str, *, was_ours: bool = False) -> None:
    """Of a file about to be replaced. After a rename `path` would be missing for a moment, or after a kill for good."""
    names = (path.with_stem(f"{path.stem} (kept{f' {number}' * (number > 1)})") for number in count(1))
    digest = _digest(path)
    kept = next(name for name in names if not os.path.lexists(name) or (digest and _digest(name) == digest))
    with _partial(kept) as partial:
        shutil.copyfile(path, partial, follow_symlinks=False)
        if not path.is_symlink():
            _flush(partial)
            shutil.copystat(path, partial)
        partial.replace(kept)
    why = "has been edited" if was_ours else "may hold work of yours"
    log.warning("%s %s, so it is kept as %s. %s.", path, why, kept.name, advice)


def _is_input(path: Path) -> bool:
    return os.path.lexists(path) and INPUT in Entry.of(path).digests()


def _digest(path: Path) -> str:
    return sha256_of(path) if path.is_file() and not path.is_symlink() else ""


def _enter(entry: Entry, digests: list[str]) -> None:
    with replacing_private(entry.file) as partial:
        partial.write_text(" ".join(digests))


@contextmanager
def _partial(path: Path) -> Iterator[Path]:
    partial = path.with_name(f"{PARTIAL_PREFIX}{secrets.token_hex(6)}{path.suffix}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield partial
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise OutputError(f"Cannot write {path}: {error.strerror or error}") from error


def _flush(path: Path) -> None:
    with path.open("rb+") as file:
        os.fsync(file.fileno())
