"""A show's evidence as arrays, and the same naming on other ones. See docs/experiments.md."""

import secrets
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from facetracks.core.arrays import unit
from facetracks.core.errors import FacetracksError
from facetracks.core.nouns import UNKNOWN
from facetracks.core.settings import Settings
from facetracks.evidence.table import Embedding, Evidence, Hints, Links, Source
from facetracks.execution.naming import name_run
from facetracks.files.boxes import fault_of_descriptors
from facetracks.store.record import RunRecord
from facetracks.store.results import Result
from facetracks.store.stages import Store

Rows = Iterable[Sequence[Any]]
_LABEL_LOG_ODDS = 2.2  # Right nine times in ten.
_MAX_LOG_ODDS = 20.0  # As good as certain; infinities would spoil the sums.
_SOURCES = np.array([source.name.lower() for source in Source])


class _Unsaved(Store):
    def save(self, key: str, record: Any) -> None:
        pass


class Experiment:
    """One show of a finished run. Every array numbers the tracks by their place in `tracks`. Nothing is written.

    `labels` and `context` are record arrays of `track, name, log_odds`, and `links` one of `a, b, log_odds, source`.
    """

    def __init__(self, out: Path | str, show: str | None = None) -> None:
        self._store = _Unsaved(out)
        self._run = RunRecord.load(self._store)
        self.result = name_run(self._store, self._run)
        self._show = self.result.show(show)
        evidence, naming = self._show.evidence, self._show.naming

        self.tracks = list(self._show.tracks.values())
        self._rows = np.array([track.row for track in self.tracks], int)
        self._people = {self._show.shown.get(name, name): name for name in evidence.names.tolist()[::-1]}
        part = evidence.where(np.isin(np.arange(len(evidence)), self._rows))  # Without those marked as not a face.
        shown = np.array([self._show.shown.get(name, name) for name in evidence.names.tolist()], str)
        self.descriptors = part.faces.vectors
        self.labels, self.context = (
            np.rec.fromarrays(
                [hints.item, shown[hints.person], hints.log_odds], formats=None, names="track,name,log_odds"
            )
            for hints in (part.hints, part.context)
        )
        links = [*part.links.pairs.T, part.links.log_odds, _SOURCES[part.links.source]]
        self.links = np.rec.fromarrays(links, formats=None, names="a,b,log_odds,source")
        self.names = np.unique(naming.names[naming.names != UNKNOWN])

    @cached_property
    def probabilities(self) -> np.ndarray:
        """(tracks, names). People who were merged share a column."""
        naming = self._show.naming
        return naming.probabilities[self._rows].astype(float) @ (naming.names[:, None] == self.names)

    def run(
        self,
        *,
        labels: Rows | None = None,
        context: Rows | None = None,
        links: Rows | None = None,
        descriptors: np.ndarray | None = None,
        settings: Settings | None = None,
    ) -> Result:
        """Name the show again. What is given takes the place of the attribute of its name; the rest stays."""
        evidence = self._show.evidence
        if labels is not None:
            evidence, hints = self._hints(evidence, labels, Source.SPEECH)
            evidence = replace(evidence, hints=hints)
        if context is not None:
            evidence, hints = self._hints(evidence, context, Source.NEARBY)
            evidence = replace(evidence, context=hints)
        if links is not None:
            evidence = replace(evidence, links=self._links(links))
        if descriptors is not None:
            evidence = self._described(evidence, np.asarray(descriptors))
        run = replace(self._run, settings=replace(self._run.settings, naming=(settings or self._run.settings).naming))
        return name_run(self._store, run, given={self._show.name: (evidence, secrets.token_hex())})

    def with_names(self, names: Sequence[str], confidence: Sequence[float] | float = 1.0) -> Result:
        """The result in which the tracks have these names, as from a classifier of your own."""
        sure = np.asarray(confidence, float)
        if len(names) != len(self.tracks) or sure.shape not in ((), (len(names),)):
            given = f"{len(names)} names and {sure.size} confidences"
            raise FacetracksError(f"There are {len(self.tracks)} tracks, and {given}")
        if not ((sure >= 0) & (sure <= 1)).all():
            raise FacetracksError("A confidence must be from 0 to 1")
        renamed = {
            track.row: replace(track, name=str(name or UNKNOWN), confidence=float(value), source="given", cluster=0)
            for track, name, value in zip(self.tracks, names, np.broadcast_to(sure, len(names)), strict=True)
        }
        episodes = [replace(one, tracks=[renamed[track.row] for track in one.tracks]) for one in self._show.episodes]
        shows = [replace(show, episodes=episodes) if show is self._show else show for show in self.result.shows]
        return replace(self.result, shows=shows, key=secrets.token_hex())

    def _hints(self, evidence: Evidence, rows: Rows, source: Source) -> tuple[Evidence, Hints]:
        """The evidence with any new names, and the hints."""
        tracks, names, log_odds = _columns(rows, "track, name, log_odds", _LABEL_LOG_ODDS)
        people = np.array([self._people.get(name, name or UNKNOWN) for name in names], str)
        named = people != UNKNOWN
        evidence = evidence.with_names(people[named])
        person = np.searchsorted(evidence.names, people)
        return evidence, Hints.of(source, self._rows_of(tracks), person, _log_odds(log_odds)).where(named)

    def _links(self, rows: Rows) -> Links:
        a, b, log_odds, sources = _columns(rows, "a, b, log_odds, source", "given")
        pairs = np.column_stack([self._rows_of(a), self._rows_of(b)])
        if (pairs[:, 0] == pairs[:, 1]).any():
            raise FacetracksError("A link must join two different tracks")
        source = [Source.__members__.get(str(name).upper(), Source.GIVEN) for name in sources]
        return Links(pairs, _log_odds(log_odds), np.array(source, np.int8))

    def _described(self, evidence: Evidence, descriptors: np.ndarray) -> Evidence:
        """Photos and saved casts are left out, since their descriptors are of the other kind."""
        if fault := fault_of_descriptors(descriptors, len(self.tracks), "tracks"):
            raise FacetracksError(f"The descriptors cannot be used: {fault}")
        # Tracks that are not faces get the mean, which says nothing.
        vectors = np.tile((own := unit(descriptors.astype(float))).mean(axis=0), (len(evidence), 1))
        vectors[self._rows] = own
        faces, none = Embedding.of_stills(unit(vectors), evidence.faces.traits), np.zeros(0, int)
        return replace(
            evidence, kind=f"own {vectors.shape[1]}", faces=faces, examples=faces.where(none), example_person=none
        )

    def _rows_of(self, tracks: list[Any]) -> np.ndarray:
        for track in tracks:
            if not isinstance(track, int | np.integer) or not 0 <= track < len(self.tracks):
                raise FacetracksError(f"A track is a place in `tracks`, 0 to {len(self.tracks) - 1}, and not {track!r}")
        return self._rows[np.array(tracks, int)]


def _columns(rows: Rows, fields: str, default: object) -> list[list[Any]]:
    """The last of the `fields` may be left out of a row."""
    count, filled = fields.count(",") + 1, []
    for row in rows:
        if isinstance(row, str) or not hasattr(row, "__len__") or len(row) not in (count - 1, count):
            raise FacetracksError(f"A row is ({fields}), of which the last may be left out, and not {row!r}")
        filled.append((*row, default))
    return [[row[place] for row in filled] for place in range(count)]


def _log_odds(values: list[Any]) -> np.ndarray:
    for value in values:
        if not isinstance(value, int | float | np.number) or np.isnan(value):
            raise FacetracksError(f"log_odds must be a number, not {value!r}")
    return np.array(values, np.float32).clip(-_MAX_LOG_ODDS, _MAX_LOG_ODDS)
