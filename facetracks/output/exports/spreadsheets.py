"""Screen time for spreadsheets, and who appears with whom as edge lists for Gephi."""

from collections.abc import Iterator
from dataclasses import astuple, fields

from facetracks.analysis.figures import CharacterPresence, ShowPresence, show_presence
from facetracks.files.tables import table_text
from facetracks.output.exports.written import Written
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
    columns = "show", "episode", "name", *(field.name for field in fields(CharacterPresence))
    sceneless = [name for name, present in shows.items() if not present.total.scenes]
    written = Written(warnings=[f"{name}: no transcript marks scenes, so none are counted" for name in sceneless])
    written.write(result.out / "screen-time.csv", table_text(columns, times))
    written.write(result.out / "network-frames.csv", table_text(_EDGE_COLUMNS, _edges(shows, "seconds")))
    written.write(result.out / "network-scenes.csv", table_text(_EDGE_COLUMNS, _edges(shows, "scenes")))
    return written


def _edges(shows: dict[str, ShowPresence], measure: str) -> Iterator[tuple[object, ...]]:
    """Gephi wants weights above zero, so each measure has its own list. Namesakes in two shows are two nodes."""
    for show, present in shows.items():
        for names, pair in present.total.pairs.items():
            if weight := round(getattr(pair, measure), 3):
                yield *(f"{name} ({show})" if len(shows) > 1 else name for name in names), "Undirected", weight
