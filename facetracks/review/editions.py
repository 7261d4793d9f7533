"""How a page points at a track. Tracks are numbered anew by a run, a split or its undoing; each is an edition."""

import threading
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from facetracks.core.errors import FacetracksError
from facetracks.core.features import EpisodeFeatures
from facetracks.store.corrections import Correction, Kind
from facetracks.store.ownership import address
from facetracks.store.results import EpisodeResult
from facetracks.store.stages import fingerprint

_OPEN_EPISODES = 4
_PICTURED_EPISODES = 256  # A character's page shows faces from the whole show; an episode's take 2 MB.


class Stale(FacetracksError):
    def __init__(self) -> None:
        super().__init__("That has changed since this page showed it, and nothing was saved. Look again and repeat it.")


class TrackRef(NamedTuple):
    edition: str
    index: int  # type: ignore[assignment]


def edition_of(episode: EpisodeResult) -> str:
    return fingerprint(episode.name, episode.record.video_info.features_key, episode.splits)


def correction_in(episode: EpisodeResult, kind: Kind, **details: Any) -> Correction:
    return Correction(kind, **address(episode.store, episode.record), **details)


class Editions:
    """All that this server has shown."""

    def __init__(self) -> None:
        self._episodes: dict[str, EpisodeResult] = {}
        self._present: dict[tuple[str, str], str] = {}
        self.features = lru_cache(_OPEN_EPISODES)(self._features)
        self._portraits = lru_cache(_PICTURED_EPISODES)(self._read_portraits)
        self._reading = threading.Lock()  # A browser asks for many faces of one episode at once.

    def update(self, episodes: Sequence[EpisodeResult]) -> None:
        self._episodes |= {edition_of(episode): episode for episode in episodes}
        self._present = {(episode.name, episode.record.video_info.digest): edition_of(episode) for episode in episodes}

    def episode(self, edition: str) -> EpisodeResult:
        if edition not in self._episodes:
            raise Stale
        return self._episodes[edition]

    def present(self, edition: str) -> str:
        """The latest edition of the same video."""
        episode = self.episode(edition)
        if not (present := self._present.get((episode.name, episode.record.video_info.digest))):
            raise Stale
        return present

    def index(self, track: TrackRef) -> int:
        if not 0 <= track.index < self.features(track.edition).track_count:
            raise Stale
        return track.index

    def portrait(self, track: TrackRef) -> bytes:
        with self._reading:
            portraits = self._portraits(track.edition)
        if not 0 <= track.index < len(portraits):
            raise Stale
        return portraits[track.index]

    def _read_portraits(self, edition: str) -> list[bytes]:
        features = self.episode(edition).features()
        return [features.portrait(track) for track in range(features.track_count)]

    def _features(self, edition: str) -> EpisodeFeatures:
        return self.episode(edition).features()
