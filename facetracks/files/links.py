"""The user's must-links and cannot-links: a CSV of `track_a,track_b,link`, with the tracks' episodes."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from facetracks.core.errors import InputError
from facetracks.files.tables import column_key, read_table

_SYNONYMS = {
    "track_a": ("track_1", "track1", "a"),
    "track_b": ("track_2", "track2", "b"),
    "link": ("type", "kind", "constraint", "relation"),
    "episode_a": ("episode_1", "episode1", "episode"),
    "episode_b": ("episode_2", "episode2"),
}
_IS_SAME = dict.fromkeys(("must", "must_link", "same"), True) | dict.fromkeys(
    ("cannot", "cannot_link", "different"), False
)


@dataclass(frozen=True)
class LinkRow:
    line: int
    a: tuple[str, str]  # The episode, which may be empty, and the track's id.
    b: tuple[str, str]
    same: bool


def read_links(path: Path) -> list[LinkRow]:
    table = read_table(path, ("track_a", "track_b", "link"), ("episode_a", "episode_b"), synonyms=_SYNONYMS)
    if not len(table):
        raise InputError(path, "holds no links")
    kinds = list(map(column_key, table.text("link")))
    table.refuse(np.array([kind not in _IS_SAME for kind in kinds]), "the link must be `must` or `cannot`")
    table.refuse((table.columns["track_a"] == "") | (table.columns["track_b"] == ""), "a track is empty")
    columns = (table.text(name) for name in ("episode_a", "track_a", "episode_b", "track_b"))
    return [
        LinkRow(line, (episode, a), (other or episode, b), _IS_SAME[kind])
        for line, kind, episode, a, other, b in zip(table.lines.tolist(), kinds, *columns, strict=True)
    ]
