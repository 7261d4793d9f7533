"""Timelines, bars and networks as SVG files, for a paper. Their text stays text."""

from collections.abc import Iterator, Mapping
from itertools import cycle
from typing import Any

import numpy as np

from facetracks.analysis.figures import Presence, caption, kind_of
from facetracks.analysis.presence import ShowPresence, show_presence
from facetracks.analysis.presence_table import SCALES, UNATTRIBUTED, Stretches
from facetracks.analysis.tally import Tally
from facetracks.core.nouns import UNKNOWN, clock
from facetracks.core.spans import Span, spans_by_name
from facetracks.output.exports.spelling import distinct, episode_file, file_name, one_line
from facetracks.output.exports.written import Written
from facetracks.output.plotting import COLOURS, GREY, draw_svg
from facetracks.store.results import Result

PEOPLE = 12  # Those seen most; more could not be read at a page's width.
_WIDTH_INCHES, _ROW_INCHES, _MARGIN_INCHES = 6.5, 0.27, 0.95
_NAME_LETTERS = 28
_SCALE_COLOURS = ("#08519C", "#4292C6", "#B5D4E9")  # They stay apart in greyscale.
_TICK_SECONDS = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600)


def write_svg(result: Result) -> Written:
    written, stems = Written(), distinct((show.name for show in result.shows), file_name)
    for show in result.shows:
        found, stem = show_presence(show), stems[show.name]
        scopes = {stem: found.total} | {f"{stem} season {n}": part for n, part in found.several_seasons.items()}
        for name, part in scopes.items():
            for kind, svg in _summaries(part, found):
                written.write(result.out / "figures" / f"{name}.{kind}.svg", svg)
        for episode in show.episodes:
            part = found.episodes[episode.name]
            timeline = _timeline(found.tallies[episode.name], part, _colours(part, found))
            for kind, svg in [("timeline", timeline), *_summaries(part, found)]:
                written.write(episode_file(episode, f".{kind}.svg"), svg)
    return written


def _summaries(part: Presence, show: ShowPresence) -> Iterator[tuple[str, str]]:
    yield "bars", _bars(part)
    yield "network", _network(part, _colours(part, show))


def _colours(part: Presence, show: ShowPresence) -> dict[str, str]:
    """For the people to draw, in their order. Each has one colour in all of a show's drawings."""
    colours = dict(zip(show.total.characters, cycle(COLOURS)))
    return {name: colours[name] for name in list(part.characters)[:PEOPLE]}


def _caption(label: str) -> str:
    text = one_line(caption(label))
    return text if len(text) <= _NAME_LETTERS else f"{text[: _NAME_LETTERS - 1]}…"


def _height(rows: int) -> float:
    return _MARGIN_INCHES + _ROW_INCHES * rows


def _name_rows(axes: Any, labels: list[str]) -> None:
    axes.set_yticks(range(len(labels)), list(map(_caption, labels)))
    axes.set_ylim(len(labels) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)


def _timeline(tally: Tally, part: Presence, colours: Mapping[str, str]) -> str:
    def spans(stretches: Stretches) -> dict[str, list[Span]]:
        rows = ((name if name in colours else "", (start, end)) for _, name, start, end in stretches.rows())
        return spans_by_name(rows)

    seen, heard, (start, end) = spans(tally.table.seen), spans(tally.table.heard), tally.table.cuts[[0, -1]]
    lanes = {**colours, "": GREY} if "" in seen or "" in heard or not colours else colours

    def draw(axes: Any) -> None:
        for row, (name, colour) in enumerate(lanes.items()):
            for own, place, fill in ((seen, (row - 0.36, 0.5), colour), (heard, (row + 0.2, 0.14), "black")):
                axes.broken_barh([(a, b - a) for a, b in own.get(name, [])], place, color=fill, linewidth=0)
        axes.vlines(tally.scenes.edges[1:-1], -0.6, len(lanes), color="#D0D0D0", linewidth=0.4, zorder=0)
        _name_rows(axes, [name or "Everybody else" for name in lanes])
        step = next((step for step in _TICK_SECONDS if part.seconds / step < 10), part.seconds // 36000 * 3600 + 3600)
        ticks = np.arange(np.ceil(start / step) * step, end, step).tolist()
        axes.set_xticks(ticks, list(map(clock, ticks)))
        axes.set_xlim(start, end)
        axes.set_xlabel("Wide bars: face seen.  Thin bars: speaks.  Upright lines: scenes.")

    return draw_svg(draw, 1, (_WIDTH_INCHES, _height(len(lanes)) - 0.3))


def _bars(part: Presence) -> str:
    rows = dict(list(part.characters.items())[:PEOPLE]) | part.rest

    def stack(axes: Any, layers: Mapping[str, tuple[str, list[float | None]]]) -> None:
        left = np.zeros(len(rows))
        for title, (colour, shares) in layers.items():
            if any(shares):
                axes.barh(
                    range(len(rows)), widths := [100 * (x or 0) for x in shares], 0.7, left, color=colour, label=title
                )
                left = left + widths
        if left.any():
            axes.legend(
                loc="lower left",
                bbox_to_anchor=(0, 1),
                ncols=3,
                fontsize=8,
                handlelength=0.9,
                handletextpad=0.4,
                columnspacing=0.9,
                borderaxespad=0,
            )
        _name_rows(axes, list(rows))
        axes.set_xlim(left=0)

    def draw(screen: Any, speech: Any = None) -> None:
        def seen(figure: str) -> list[float | None]:
            return [part.screen_share(getattr(one, figure)) for one in rows.values()]

        def heard(figure: str) -> list[float | None]:
            return [part.speaking_share(getattr(one, figure), kind_of(name)) for name, one in rows.items()]

        layers = {
            scale: (colour, seen(f"{scale}_seconds")) for scale, colour in zip(SCALES, _SCALE_COLOURS, strict=True)
        }
        has_scales = part.rest[UNKNOWN].close_seconds is not None
        stack(screen, layers if has_scales else {"seen": (_SCALE_COLOURS[1], seen("screen_seconds"))})
        for row, (low, high) in enumerate(zip(seen("screen_seconds_low"), seen("screen_seconds_high"), strict=True)):
            if low is not None and high is not None:
                screen.plot(
                    [100 * low, 100 * high],
                    [row, row],
                    "|-",
                    color="black",
                    linewidth=0.8,
                    markersize=4,
                    markeredgewidth=0.8,
                )
        screen.set_xlim(0, max(screen.dataLim.x1 * 1.04, 1))
        screen.set_xlabel("Face seen, % of running time, with its range")
        if speech:
            totals = heard("speaking_seconds")
            stack(
                speech,
                {
                    "face seen": ("#A63603", heard("speaking_on_screen_seconds")),
                    "not seen": ("#FDAE6B", heard("speaking_off_screen_seconds")),
                    "not known": (GREY, [None] * (len(rows) - 1) + totals[-1:]),
                },
            )
            for row, (name, share) in enumerate(zip(rows, totals, strict=True)):
                if share is None and name != UNKNOWN:
                    speech.annotate(
                        "not measured",
                        (0, row),
                        (3, 0),
                        textcoords="offset points",
                        va="center",
                        fontsize=7,
                        color="#666666",
                    )
            speech.set_xlabel("Speaks, % of running time")

    has_speech = bool(part.heard_seconds["unattributed"])
    if not has_speech:
        del rows[UNATTRIBUTED]
    return draw_svg(draw, 1 + has_speech, (_WIDTH_INCHES, _height(len(rows))), sharey=True)


def _network(part: Presence, colours: Mapping[str, str]) -> str:
    seconds = {name: time for name in colours if (time := part.characters[name].screen_seconds)}
    angles = np.pi / 2 - 2 * np.pi * np.arange(len(seconds)) / max(len(seconds), 1)
    places = dict(zip(seconds, np.column_stack([np.cos(angles), np.sin(angles)]), strict=True))
    edges = {pair: one.seconds for pair, one in part.pairs.items() if one.seconds and set(pair) <= places.keys()}
    most = max(edges.values(), default=0)

    def draw(axes: Any) -> None:
        for pair, shared in edges.items():
            axes.plot(
                *np.transpose([places[name] for name in pair]),
                color="#777777",
                alpha=0.65,
                linewidth=7 * shared / most,
                zorder=1,
            )
        for name, (x, y) in places.items():
            axes.scatter(
                x, y, area := 700 * seconds[name] / max(seconds.values()), colours[name], linewidths=0, zorder=2
            )
            offset = np.array([x, y]) * (np.sqrt(area) / 2 + 4)
            sides = {
                "ha": ("right", "center", "left")[np.digitize(x, [-0.1, 0.1])],
                "va": ("top", "center", "bottom")[np.digitize(y, [-0.6, 0.6])],
            }
            axes.annotate(_caption(name), (x, y), offset, textcoords="offset points", **sides)
        axes.set(xlim=(-1.3, 1.3), ylim=(-1.3, 1.3), aspect="equal", xticks=[], yticks=[], frame_on=False)
        widest = f"Line width: time in the same frame, up to {most:,.0f} s." if most else "No two share a frame."
        axes.set_xlabel(f"Area: time on screen.  {widest}", fontsize=8)

    return draw_svg(draw, 1, (_WIDTH_INCHES, 4.2))
