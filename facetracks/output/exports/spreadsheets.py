"""Screen time for spreadsheets, and who appears with whom as edge lists for Gephi."""

from collections.abc import Iterator
from dataclasses import astuple, fields

from facetracks.analysis.presence import CharacterPresence, ShowPresence, show_presence
from facetracks.files.tables import write_table
from facetracks.output.exports.written import Written
from facetracks.output.result_files import csv_file
from facetracks.store.results import Result

_EDGE_COLUMNS = ("Source", "Target", "Type", "Weight")


def write_csv(result: Result) -> Written:
    shows = {show.name: show_presence(show) for show in result.shows}
    times = (
        (show, episode, name, *(round(figure, 3) for figure in astuple(figures)))
        for show, present in shows.items()
        for episode, part in present.episodes.items()
        for name, figures in part.characters.items()
    )
    tables = {
        "screen-time.csv": (("show", "episode", "name", *(field.name for field in fields(CharacterPresence))), times),
        "network-frames.csv": (_EDGE_COLUMNS, _edges(shows, "seconds")),
        "network-scenes.csv": (_EDGE_COLUMNS, _edges(shows, "scenes")),
    }
    for name, (header, rows) in tables.items():
        with csv_file(result.out / name) as file:
            write_table(file, header, rows)
    sceneless = [name for name, present in shows.items() if not present.total.scenes]
    warnings = [f"{name}: no transcript marks scenes, so none are counted" for name in sceneless]
    return Written([result.out / name for name in tables], warnings)


def _edges(shows: dict[str, ShowPresence], measure: str) -> Iterator[tuple[object, ...]]:
    """Gephi wants weights above zero, so each measure has its own list. Namesakes in two shows are two nodes."""
    for show, present in shows.items():
        for names, pair in present.total.pairs.items():
            if weight := round(getattr(pair, measure), 3):
                yield *(f"{name} ({show})" if len(shows) > 1 else name for name in names), "Undirected", weight
