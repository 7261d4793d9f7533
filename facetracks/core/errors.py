"""Errors that a user can act on, which the command prints as one line, and the log that holds the details."""

import logging
from pathlib import Path

log = logging.getLogger("facetracks")  # Silent unless asked, but for a warning when a user's file is set aside.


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


def describe_bug(error: Exception) -> str:
    summary = " ".join(f"{type(error).__name__}: {error}".split())
    return f"stopped by an unexpected error in facetracks ({summary}); run with --verbose for the traceback"


def refuse_newer_format(path: Path | str, found: int, known: int) -> None:
    if found > known:
        raise InputError(path, "was written by a newer facetracks; upgrade to open it")
