"""Subtitles that are pictures of text, which cannot be read."""

from contextlib import suppress
from pathlib import Path

from facetracks.core.errors import InputError

BITMAP_ADVICE = "bitmap subtitles (pictures of text); convert them to SRT with an OCR tool, or find an SRT"
_FIRST_BYTES = {".sub": b"\x00\x00\x01\xba", ".sup": b"", ".idx": b""}


def refuse_bitmaps(path: Path) -> None:
    if (start := _FIRST_BYTES.get(path.suffix.lower())) is not None:
        with suppress(OSError), path.open("rb") as file:  # `read_text` will report a file that cannot be opened.
            if file.read(len(start)) == start:
                raise InputError(path, f"holds {BITMAP_ADVICE}")
