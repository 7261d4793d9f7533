"""Write a result in other tools' formats. See docs/exports.md."""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from facetracks.core.errors import FacetracksError
from facetracks.core.progress import Listener, ignore
from facetracks.output.exports.written import Written

if TYPE_CHECKING:
    from facetracks.store.results import Result

# Each format's module is imported on first use, so that the command can list them at no cost.
FORMATS = {
    "elan": "elan",
    "vtt": "subtitles",
    "srt": "subtitles",
    "rttm": "scoring_formats",
    "mot": "scoring_formats",
    "json": "document",
    "csv": "spreadsheets",
    "svg": "drawings",
    "crops": "crops",
}


def export(out: "Result | Path | str", format: str, *, progress: Listener = ignore) -> Written:
    """Write every episode of a run, with all its corrections, under its output folder."""
    from facetracks.output.exports.sources import result_of

    if format not in FORMATS:
        raise FacetracksError(f"format must be one of {', '.join(FORMATS)}, not {format!r}")
    result, write = result_of(out), getattr(import_module(f"{__name__}.{FORMATS[format]}"), f"write_{format}")
    if format == "crops":
        return write(result, progress)
    if format in ("csv", "svg", "json"):
        return write(result)
    written = Written()
    for episode in result.episodes:
        write(episode, written)
    return written
