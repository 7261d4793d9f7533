"""Read a text file as a user saved it."""

from pathlib import Path

import chardet

from facetracks.core.errors import InputError

MAX_BYTES = 1_000_000_000  # About 20 million boxes.


def read_bytes(path: Path | str, max_bytes: int) -> bytes:
    try:
        if (size := Path(path).stat().st_size) > max_bytes:
            raise InputError(path, f"is {size / 1e6:,.0f} MB, and the limit is {max_bytes / 1e6:,.0f} MB")
        return Path(path).read_bytes()
    except OSError as error:
        raise InputError(path, (error.strerror or "cannot be read").lower()) from error


def read_text(path: Path | str, *, max_bytes: int = MAX_BYTES) -> str:
    """The text of a file in any common encoding, with every line end as a line feed."""
    raw = read_bytes(path, max_bytes)
    encoding = chardet.detect(
        raw, encoding_era=chardet.EncodingEra.MODERN_WEB, max_bytes=len(raw) + 1, prefer_superset=True
    )["encoding"]
    if encoding is None:
        raise InputError(path, "is not a text file")
    return raw.decode(encoding, errors="replace").replace("\r\n", "\n").replace("\r", "\n")
