"""Find the tracks that the rows of a file of links name."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path, PurePosixPath
from unicodedata import normalize

import numpy as np

from facetracks.core.arrays import linked_groups
from facetracks.core.errors import InputError
from facetracks.files.links import LinkRow
from facetracks.store.record import EpisodeRecord, GivenLink
from facetracks.store.stages import Store


@dataclass(frozen=True)
class _TrackIds:
    track_ids: np.ndarray


def links_by_show(
    path: Path, rows: Sequence[LinkRow], records: Sequence[EpisodeRecord], store: Store
) -> dict[str, tuple[GivenLink, ...]]:
    """Raises InputError for the first row that cannot be meant."""
    called = defaultdict(list, {"": list(records)})
    for record in records:
        called[_key(PurePosixPath(record.episode.name).name)].append(record)
    called |= {_key(record.episode.name): [record] for record in records}

    @cache
    def numbers(features_key: str) -> dict[str, int]:
        ids = store.required(store.load(features_key, _TrackIds)).track_ids.tolist()
        # A spreadsheet or a data frame may have made 7.0 of 7.
        return {label + ending: number for ending in (".0", "") for number, label in enumerate(ids)}

    def find(line: int, episode: str, label: str) -> tuple[str, tuple[str, int]]:
        if len(found := called[_key(episode)]) != 1:
            fault = f"{episode!r} names no one episode of this run" if episode else "the column `episode` is needed"
            raise InputError(path, f"line {line}: {fault}; give its folder, such as {records[0].episode.name!r}")
        key = found[0].video_info.features_key
        if label not in numbers(key):
            raise InputError(path, f"line {line}: {found[0].episode.name} has no track {label!r}")
        return found[0].episode.show, (key, numbers(key)[label])

    links, shows = [], defaultdict(list)
    for row in rows:
        (show, a), (other_show, b) = find(row.line, *row.a), find(row.line, *row.b)
        if a == b or show != other_show:
            raise InputError(path, f"line {row.line}: links {'a track to itself' if a == b else 'different shows'}")
        links.append(link := GivenLink(min(a, b), max(a, b), row.same))
        shows[show].append(link)
    _refuse_contradictions(path, rows, links)
    return {show: tuple(dict.fromkeys(own)) for show, own in shows.items()}


def _key(episode: str) -> str:
    return normalize("NFKC", episode).replace("\\", "/").casefold()


def _refuse_contradictions(path: Path, rows: Sequence[LinkRow], links: Sequence[GivenLink]) -> None:
    numbers: dict[tuple[str, int], int] = {}
    pairs = np.array([[numbers.setdefault(track, len(numbers)) for track in (link.a, link.b)] for link in links])
    same = np.array([link.same for link in links])
    first, second = linked_groups(len(numbers), pairs[same])[pairs].T
    for wrong in np.flatnonzero(~same & (first == second))[:1]:
        raise InputError(path, f"line {rows[wrong].line}: must-links make these two tracks one person")
