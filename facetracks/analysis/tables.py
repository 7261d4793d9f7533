"""The figures, shots and scenes as tidy tables. docs/statistics.md defines the columns."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import Any

import numpy as np

from facetracks.analysis.figures import PairPresence, Presence, kind_of
from facetracks.analysis.presence import ShowPresence, show_presence
from facetracks.analysis.presence_table import SCALES
from facetracks.analysis.shots import shots_of
from facetracks.analysis.tally import Tally
from facetracks.core.errors import FacetracksError
from facetracks.store.results import Result

Row = tuple[Any, ...]
_SCOPE = "show level season episode "
COLUMNS = {
    "characters": _SCOPE + "name kind running_seconds screen_seconds screen_share screen_seconds_low "
    "screen_seconds_high close_seconds medium_seconds long_seconds shots scenes speech_measured_seconds "
    "speaking_seconds speaking_share speaking_on_screen_seconds speaking_face_not_seen_seconds listening_seconds",
    "pairs": _SCOPE + "name other together_seconds together_share scenes answers listening_seconds",
    "groups": _SCOPE + "attribute value people screen_seconds screen_share summed_screen_seconds speaking_seconds "
    "speaking_share",
    "shots": "show episode shot start end scene thread scale seen heard",
    "scenes": "show episode scene start end source shots people",
    "presence": "show episode shot scene start end name how track scale face_height from_behind",
}
_BETWEEN_NAMES = "; "


class Tables:
    def __init__(self, result: Result) -> None:
        self._result = result

    @cached_property
    def shows(self) -> dict[str, ShowPresence]:
        return {show.name: show_presence(show) for show in self._result.shows}

    def columns(self, name: str) -> list[str]:
        if name not in COLUMNS:
            raise FacetracksError(f"The table must be one of {', '.join(COLUMNS)}, not {name!r}")
        return COLUMNS[name].split() + [f"cast_{key}" for key in self._keys if name == "characters"]

    def rows(self, name: str) -> Iterator[Row]:
        of_scope: dict[str, Callable[..., Iterator[Row]]] = {
            "characters": self._characters,
            "pairs": _pairs,
            "groups": _groups,
        }
        of_episode = {"shots": _shots, "scenes": _scenes, "presence": _presence}
        for show in self._result.shows:
            found = self.shows[show.name]
            if name in of_episode:
                for episode, tally in found.tallies.items():
                    yield from ((show.name, episode, *row) for row in of_episode[name](tally))
                continue
            scopes: list[tuple[Row, Presence]] = [(("show", None, None), found.total)]
            scopes += [(("season", season, None), part) for season, part in found.seasons.items()]
            scopes += [(("episode", one.episode.season, one.name), found.episodes[one.name]) for one in show.episodes]
            for scope, part in scopes:
                yield from ((show.name, *scope, *row) for row in of_scope[name](part, found))

    @cached_property
    def _keys(self) -> list[str]:
        return sorted({key for show in self.shows.values() for values in show.attributes.values() for key in values})

    def _characters(self, part: Presence, show: ShowPresence) -> Iterator[Row]:
        for name, one in (part.characters | part.rest).items():
            kind = kind_of(name)
            yield (
                name,
                kind,
                *rounded(part.seconds, one.screen_seconds),
                _share(part.screen_share(one.screen_seconds)),
                *rounded(one.screen_seconds_low, one.screen_seconds_high),
                *rounded(*(getattr(one, f"{scale}_seconds") for scale in SCALES), one.shots, one.scenes),
                *rounded(part.heard_seconds[kind] if one.speaking_seconds is not None else None, one.speaking_seconds),
                _share(part.speaking_share(one.speaking_seconds, kind)),
                *rounded(one.speaking_on_screen_seconds, one.speaking_off_screen_seconds, one.listening_seconds),
                *(show.attributes.get(name, {}).get(key) for key in self._keys),
            )


def rounded(*seconds: float | None) -> list[float | None]:
    return [None if value is None else round(value, 3) for value in seconds]


def _share(share: float | None) -> float | None:
    return None if share is None else round(share, 6)


def _pairs(part: Presence, _: ShowPresence) -> Iterator[Row]:
    """Both ways round, for people who share a scene or an exchange."""
    for a, b in dict.fromkeys([*part.pairs, *((min(pair), max(pair)) for pair in part.exchanges)]):
        pair = part.pairs.get((a, b), PairPresence())
        shared = round(pair.seconds, 3), _share(part.screen_share(pair.seconds)), pair.scenes
        for names in ((a, b), (b, a)):
            exchange = part.exchange(*names)
            yield *names, *shared, *(rounded(exchange.answers, exchange.listening_seconds) if exchange else [None] * 2)


def _groups(part: Presence, show: ShowPresence) -> Iterator[Row]:
    for (key, value), group in part.groups.items():
        yield (
            key,
            value or None,
            len(show.members(part, key, value)),
            *rounded(group.screen_seconds),
            _share(part.screen_share(group.screen_seconds)),
            *rounded(group.summed_screen_seconds, group.speaking_seconds),
            _share(part.speaking_share(group.speaking_seconds)),
        )


def _shot_scenes(tally: Tally) -> np.ndarray:
    """A shot within which a scene starts belongs to the scene of its middle."""
    return tally.scenes.at((tally.table.cuts[:-1] + tally.table.cuts[1:]) / 2)


def _shots(tally: Tally) -> Iterator[Row]:
    for shot, scene in zip(shots_of(tally.table), _shot_scenes(tally).tolist(), strict=True):
        span, people = rounded(shot.start, shot.end), (_listed(shot.seen), _listed(shot.heard))
        yield shot.number, *span, scene + 1, shot.thread, shot.scale or None, *people


def _scenes(tally: Tally) -> Iterator[Row]:
    edges, shots = tally.scenes.edges.round(3).tolist(), np.bincount(_shot_scenes(tally), minlength=len(tally.scenes))
    for n, (source, cast) in enumerate(zip(tally.scenes.sources, tally.scene_casts(), strict=True)):
        yield n + 1, edges[n], edges[n + 1], source, int(shots[n]), _listed(cast)


def _presence(tally: Tally) -> Iterator[Row]:
    table, rows = tally.table, list[Row]()
    tracks = [table.tracks[item].id for item in table.seen.item.tolist()]
    heights = table.face_height.astype(float).round(4).tolist()
    faces = zip(tracks, table.scale.tolist(), heights, table.from_behind.astype(int).tolist(), strict=True)
    of_faces = [("seen", track, scale or None, height if scale else None, back) for track, scale, height, back in faces]
    of_lines = [("heard", None, None, None, None)] * len(table.heard.item)
    for part, scene, ends in ((table.seen, tally.face_scene, of_faces), (table.heard, tally.line_scene, of_lines)):
        columns = part.shot + 1, scene + 1, part.start.round(3), part.end.round(3), part.name
        rows += map(tuple.__add__, zip(*(column.tolist() for column in columns), strict=True), ends)
    return iter(sorted(rows, key=lambda row: row[2]))


def _listed(names: Iterable[str]) -> str | None:
    return _BETWEEN_NAMES.join(names) or None
