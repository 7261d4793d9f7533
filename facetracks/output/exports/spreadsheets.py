"""The statistics as tables, for spreadsheets and Python, and who appears with whom as edge lists for Gephi."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from facetracks.analysis.presence import ShowPresence, unused_attributes
from facetracks.analysis.tables import COLUMNS, Tables, rounded
from facetracks.files.tables import table_text
from facetracks.output.exports.sources import result_of
from facetracks.output.exports.written import Written
from facetracks.store.results import Result

_EDGE_COLUMNS = ("Source", "Target", "Type", "Weight")
_SCREEN_TIME = ("screen_seconds", "speaking_on_screen_seconds", "speaking_off_screen_seconds", "shots", "scenes")


def table(out: Result | Path | str, name: str) -> list[dict[str, Any]]:
    """The rows of "characters", "pairs", "groups", "shots", "scenes" or "presence", as in the CSV file of that name.

    What was not measured is None.
    """
    tables = Tables(result_of(out))
    columns = tables.columns(name)
    return [dict(zip(columns, row, strict=True)) for row in tables.rows(name)]


def write_csv(result: Result) -> Written:
    tables = Tables(result)
    times = (
        (show, episode, name, *rounded(*(getattr(figures, column) for column in _SCREEN_TIME)))
        for show, present in tables.shows.items()
        for episode, part in present.episodes.items()
        for name, figures in part.characters.items()
    )
    written = Written(warnings=[f"{show.name}: {note}" for show in result.shows for note in unused_attributes(show)])
    written.write(result.out / "screen-time.csv", table_text(("show", "episode", "name", *_SCREEN_TIME), times))
    written.write(result.out / "network-frames.csv", table_text(_EDGE_COLUMNS, _edges(tables.shows, "seconds")))
    written.write(result.out / "network-scenes.csv", table_text(_EDGE_COLUMNS, _edges(tables.shows, "scenes")))
    for name in COLUMNS:
        written.write(result.out / f"{name}.csv", table_text(tables.columns(name), tables.rows(name)))
    return written


def _edges(shows: dict[str, ShowPresence], measure: str) -> Iterator[tuple[object, ...]]:
    """Gephi wants weights above zero, so each measure has its own list. Namesakes in two shows are two nodes."""
    for show, present in shows.items():
        for names, pair in present.total.pairs.items():
            if weight := round(getattr(pair, measure), 3):
                yield *(f"{name} ({show})" if len(shows) > 1 else name for name in names), "Undirected", weight
