"""Name a show again with parts of the method off or its labels corrupted, and score the names against truth."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from facetracks.analysis.scores import STRANGER, Samples, commonest
from facetracks.analysis.truth import MISSED, NamedBoxes, PersonNumbers, read_named_boxes, stored_boxes
from facetracks.core.settings import NamingSettings
from facetracks.evidence.table import Evidence
from facetracks.naming.hints import weak_labels_of
from facetracks.naming.name_tracks import name_tracks
from facetracks.naming.outcome import Naming, People
from facetracks.naming.people import find_people
from facetracks.store.results import EpisodeResult, ShowResult

LABELLED_ONLY, FULL = "labelled only", "+ both"
# The rows of the table, and the settings that each changes.
TERMS: dict[str, dict[str, Any]] = {
    LABELLED_ONLY: {"mu": 0, "gamma": 0, "eta": 0},
    "+ unlabelled": {"gamma": 0, "eta": 0},
    "+ cannot-links": {"mu": 0, "eta": 0},
    "+ must-links": {"mu": 0, "gamma": 0},
    "+ constraints": {"mu": 0},
    FULL: {},
}
STEPS: dict[str, dict[str, Any]] = {
    "no pooling": {"pooling": False},
    "with pooling": {"pooling": True},
    "no clustering": {"clustering": False},
    "with clustering": {"clustering": True},
    "no loss": {"max_iterations": 0},
}


def variant(settings: NamingSettings, row: str) -> NamingSettings:
    return replace(settings, **(TERMS | STEPS)[row])


def corrupt_labels(evidence: Evidence, share: float, seed: int) -> Evidence:
    """Give `share` of the labelled tracks another speaker's name at random, and as large a share of fainter hints."""
    if len(evidence.names) < 2:
        return evidence
    rng, labelled = np.random.default_rng(seed), np.isin(range(len(evidence)), weak_labels_of(evidence).item)
    offsets, hints = rng.integers(1, len(evidence.names), len(evidence)), evidence.hints
    for tracks in (np.flatnonzero(labelled), np.flatnonzero(~labelled)):
        offsets[rng.permutation(tracks)[round(share * len(tracks)) :]] = 0
    return replace(evidence, hints=replace(hints, person=(hints.person + offsets[hints.item]) % len(evidence.names)))


@dataclass(frozen=True)
class AblationInput:
    """All that naming is given for some episodes of a show. It holds no truth."""

    show: ShowResult
    episodes: list[EpisodeResult]
    rows: np.ndarray  # Each track's row in the show.
    evidence: Evidence
    _people: dict[NamingSettings, People] = field(default_factory=dict, init=False, repr=False)
    _named: dict[NamingSettings, Naming] = field(default_factory=dict, init=False, repr=False)

    @classmethod
    def of_show(cls, show: ShowResult, most_tracks: float = np.inf, preferred: Sequence[str] = ()) -> "AblationInput":
        """The whole show, or a seeded draw of its episodes, the `preferred` first, of about `most_tracks` tracks."""
        sizes = np.bincount(show.evidence.tracks.episode, minlength=len(show.episodes))
        order = np.random.default_rng(0).permutation(len(sizes))
        order = np.array(sorted(order, key=lambda k: (show.episodes[k].name not in preferred, not sizes[k])))
        chosen = np.sort(order[: max(1, (sizes[order].cumsum() <= most_tracks).sum())])
        kept = np.isin(show.evidence.tracks.episode, chosen)
        return cls(show, [show.episodes[k] for k in chosen], np.flatnonzero(kept), show.evidence.where(kept))

    @property
    def is_face(self) -> np.ndarray:
        return ~np.isin(self.rows, self.show.not_faces)

    @property
    def answers(self) -> dict[int, str]:
        return {new: self.show.answers[row] for new, row in enumerate(self.rows.tolist()) if row in self.show.answers}

    def people(self, settings: NamingSettings) -> People:
        settings = variant(variant(settings, LABELLED_ONLY), "no loss")  # The loss comes later.
        if settings not in self._people:
            with threadpool_limits(1):
                self._people[settings] = find_people(self.evidence, settings)
        return self._people[settings]

    def name(self, settings: NamingSettings) -> Naming:
        if settings not in self._named:
            people, not_faces = self.people(settings), np.flatnonzero(~self.is_face).tolist()
            # Names from the dialogue go by the numbers of the run's own clusters.
            is_own = np.array_equal(people.cluster, self.show.people.cluster)
            called = [one for one in self.show.called if one.accepted and is_own]
            with threadpool_limits(1):
                naming = name_tracks(self.evidence, settings, self.answers, not_faces, called=called, people=people)
            self._named[settings] = naming.shown_as(self.show.shown)
        return self._named[settings]

    def corrupted(self, share: float, seed: int) -> "AblationInput":
        return replace(self, evidence=corrupt_labels(self.evidence, share, seed)) if share else self


@dataclass(frozen=True)
class TruthScorer:
    """Scores names for the tracks of an `AblationInput` as `evaluate` would score their faces.csv."""

    people: PersonNumbers
    samples: Samples | None  # None without truth.
    row: np.ndarray  # The track that covers each sample, or MISSED.

    @classmethod
    def read(cls, inputs: AblationInput, files: Mapping[str, Path]) -> "TruthScorer":
        return cls.of(inputs, {name: read_named_boxes(file, is_truth=True) for name, file in files.items()})

    @classmethod
    def of(cls, inputs: AblationInput, truths: Mapping[str, NamedBoxes]) -> "TruthScorer":
        people, parts, rows = PersonNumbers(), [], [np.zeros(0, int)]
        for episode in (episode for episode in inputs.episodes if episode.name in truths):
            parts.append(Samples.compare(truths[episode.name], stored_boxes(episode), people))
            row = np.searchsorted(inputs.rows, [track.row for track in episode.tracks])
            rows.append(np.append(row, MISSED)[parts[-1].found_track])
        return cls(people, Samples.joined(parts) if parts else None, np.concatenate(rows))

    def __len__(self) -> int:
        return len(self.samples.faces.track_person) if self.samples else 0

    def right(self, names: np.ndarray, *, cast_only: bool = False) -> np.ndarray:
        """For each truth track, or for those of the cast that were found."""
        if not self.samples:
            return np.zeros(0, bool)
        scored = replace(self.samples, answer=np.append(self.people.numbers(names.tolist()), STRANGER)[self.row]).faces
        counted = (scored.track_person != STRANGER) & ~np.isnan(scored.track_confidence) if cast_only else slice(None)
        return (scored.track_answer == scored.track_person)[counted]

    def true_people(self, track_count: int) -> np.ndarray:
        """Whom each track mostly shows; MISSED where the truth does not say."""
        found = self.row != MISSED
        person = self.samples.person[found] if self.samples else self.row
        return np.where(np.isin(range(track_count), self.row), commonest(self.row[found], person, track_count), MISSED)
