"""Errors that a user can act on. The command prints them as one line, without a traceback."""

from pathlib import Path


class FacetracksError(Exception):
    """Something that the user can put right; the message says what."""


class InputError(FacetracksError):
    """A file that cannot be used."""

    def __init__(self, path: Path | str, cause: str) -> None:
        super().__init__(path, cause)
        self.path = Path(path)
        self.cause = cause

    def __str__(self) -> str:
        return f"{self.path}: {self.cause}"


class OutputError(FacetracksError):
    """Results cannot be written, as on a full disk. Other episodes would fail too, so the run stops."""


def refuse_newer_format(path: Path | str, found: int, known: int) -> None:
    if found > known:
        raise InputError(path, "was written by a newer facetracks; upgrade to open it")
