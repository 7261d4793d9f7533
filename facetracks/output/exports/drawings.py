"""Timelines, bars and networks as SVG files, for a paper. Their text stays text."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import cycle
from typing import Any

import numpy as np

from facetracks.analysis.figures import CharacterPresence, Presence, caption, kind_of
from facetracks.analysis.presence import ShowPresence, show_presence
from facetracks.analysis.presence_table import SCALES, Stretches
from facetracks.analysis.tally import Tally
from facetracks.core.nouns import UNKNOWN, clock
from facetracks.core.spans import Span, spans_by_name
from facetracks.output.exports.spelling import distinct, episode_file, file_name, one_line
from facetracks.output.exports.written import Written
from facetracks.output.plotting import COLOURS, GREY, draw_svg
from facetracks.store.results import Result

_PEOPLE = 12  # Those seen most; more could not be read at a page's width.
_WIDTH_INCHES, _ROW_INCHES, _MARGIN_INCHES = 6.5, 0.27, 0.95
_NAME_LETTERS = 28
_SCALE_COLOURS = ("#08519C", "#4292C6", "#B5D4E9")  # They stay apart in greyscale.
_SPEECH_COLOURS = ("#A63603", "#FDAE6B", GREY)
_TIGHT_LEGEND = {"handlelength": 0.9, "handletextpad": 0.4, "columnspacing": 0.9, "borderaxespad": 0}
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
    colours = dict(zip(show.total.characters, cycle(COLOURS[:6])))
    return {name: colours[name] for name in list(part.characters)[:_PEOPLE]}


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
    has_speech = bool(part.heard_seconds["unattributed"])
    rest = part.rest if has_speech else {UNKNOWN: part.rest[UNKNOWN]}
    rows = dict(list(part.characters.items())[:_PEOPLE]) | rest

    def draw(screen: Any, speech: Any = None) -> None:
        _name_rows(screen, list(rows))
        _screen_bars(screen, part, rows)
        if speech:
            _speech_bars(speech, part, rows)

    return draw_svg(draw, 1 + has_speech, (_WIDTH_INCHES, _height(len(rows))), sharey=True)


def _screen_bars(axes: Any, part: Presence, rows: Mapping[str, CharacterPresence]) -> None:
    def percent(figure: str) -> np.ndarray:
        return 100 * np.array([part.screen_share(getattr(one, figure)) for one in rows.values()], float)

    low, high = percent("screen_seconds_low"), percent("screen_seconds_high")
    layers = {scale: percent(f"{scale}_seconds") for scale in SCALES}
    has_scales = part.rest[UNKNOWN].close_seconds is not None
    _stack(axes, layers if has_scales else {"face seen": percent("screen_seconds")}, _SCALE_COLOURS)
    axes.errorbar(low, range(len(rows)), xerr=[0 * low, high - low], fmt="none", color="black", capsize=2, lw=0.8)
    axes.set_xlim(0, max(1.04 * axes.dataLim.x1, 1))
    axes.set_xlabel(f"Face seen, % of running time{', and range' * bool(np.isfinite(low).any())}")


def _speech_bars(axes: Any, part: Presence, rows: Mapping[str, CharacterPresence]) -> None:
    def percent(figure: str) -> np.ndarray:
        shares = [part.speaking_share(getattr(one, figure), kind_of(name)) for name, one in rows.items()]
        return 100 * np.array(shares, float)

    totals, seen = percent("speaking_seconds"), percent("speaking_on_screen_seconds")
    layers = {"face seen": seen, "not seen": totals - seen, "not known": totals * np.isnan(seen)}
    _stack(axes, layers, _SPEECH_COLOURS)
    for row, name in enumerate(rows):
        if np.isnan(totals[row]) and name != UNKNOWN:
            axes.text(0, row, " not measured", va="center", fontsize=7, color="#666666")
    is_partial = any(0 < seconds < part.seconds for seconds in part.heard_seconds.values())
    axes.set_xlim(0, max(1.04 * axes.dataLim.x1, 1))
    axes.set_xlabel(f"Speaks, % of {'the time measured' if is_partial else 'running time'}")


def _stack(axes: Any, layers: Mapping[str, np.ndarray], colours: Sequence[str]) -> None:
    widths = np.nan_to_num(list(layers.values()))
    for title, own, ends, colour in zip(layers, widths, widths.cumsum(axis=0), colours, strict=False):
        if own.any():
            axes.barh(range(len(own)), own, 0.7, ends - own, color=colour, label=title)
    if widths.any():
        axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=3, fontsize=8, **_TIGHT_LEGEND)
    axes.tick_params(axis="y", length=0)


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
