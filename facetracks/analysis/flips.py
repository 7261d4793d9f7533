"""Which tracks a term of the loss renames and through which constraint, and which constraints the names break."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from facetracks.analysis.ablation import FULL, LABELLED_ONLY, AblationInput, variant
from facetracks.analysis.truth import MISSED, PersonNumbers
from facetracks.core.arrays import best_in_group
from facetracks.core.nouns import UNKNOWN
from facetracks.core.settings import NamingSettings
from facetracks.evidence.table import FIRM_LOG_ODDS, Evidence, Source

_NOBODY = -1
_ROWS_AT_ONCE = 256
_INDIRECT = "indirect: the term changed what was learnt of the characters"
_MUST_REASONS = {
    Source.THREAD: "one place in a repeated shot",
    Source.FACE: "alike faces",
    Source.ATTIRE: "alike clothes and place",
}


@dataclass(frozen=True)
class ShownTrack:
    episode: str
    track: str
    index: int  # As `Track.index`.
    start: float
    name: str
    truth: str | None


@dataclass(frozen=True)
class Flip:
    term: str  # "unlabelled", "cannot-links", "must-links" or "metric"
    judge: str  # "pipeline" or "classifier"
    before: str
    face: ShownTrack  # Under its new name.
    verdict: str | None  # "fixed", "broken" or "still wrong"; None without truth.
    cause: str
    partner: ShownTrack | None


@dataclass(frozen=True)
class Violation:
    kind: str  # "cannot-link" or "must-link"
    faces: tuple[ShownTrack, ShownTrack]


def violated(evidence: Evidence, names: np.ndarray, counted: np.ndarray) -> dict[str, np.ndarray]:
    """The pairs of `counted` tracks that break a cannot-link, and a firm must-link. Two unknowns break none."""
    apart, together = (
        p[counted[p].all(axis=1)]
        for p in (evidence.links.cannot.pairs, evidence.links.pairs[evidence.links.log_odds > FIRM_LOG_ODDS])
    )
    return {
        "cannot-link": apart[(names[apart[:, 0]] == names[apart[:, 1]]) & (names[apart[:, 0]] != UNKNOWN)],
        "must-link": together[names[together[:, 0]] != names[together[:, 1]]],
    }


def compared_rows(settings: NamingSettings) -> dict[str, list[tuple[str, Any]]]:
    """By term: the method and metric of the table's rows without it and with it.

    Each term is added alone to the labelled one; the metric is added to the full loss.
    """
    rows = {term: [(LABELLED_ONLY, settings.metric), (f"+ {term}", settings.metric)] for term in _CAUSES}
    return rows | {"metric": [(FULL, "none"), (FULL, settings.metric)]}


@dataclass(frozen=True)
class Inspection:
    inputs: AblationInput
    settings: NamingSettings
    people: PersonNumbers
    true_people: np.ndarray  # For each track; MISSED where not known.

    def violations(self) -> list[Violation]:
        names = self.inputs.name(self.settings).name
        return [
            Violation(kind, (self._face(first, names), self._face(second, names)))
            for kind, pairs in violated(self.inputs.evidence, names, self.inputs.is_face).items()
            for first, second in pairs.tolist()
        ]

    def flips(self) -> list[Flip]:
        cast = self.inputs.is_face & (self.inputs.name(self.settings).name != UNKNOWN)
        flips = []
        for term, rows_compared in compared_rows(self.settings).items():
            pair = [variant(replace(self.settings, metric=metric), method) for method, metric in rows_compared]
            old, new = map(self.inputs.name, pair)
            judges = {"pipeline": (old.name, new.name, self.inputs.is_face), "classifier": (old.guess, new.guess, cast)}
            for judge, (before, after, counted) in judges.items():
                rows = np.flatnonzero((before != after) & counted)
                flips += self._flips(term, judge, _Change(self.inputs, pair[1], rows, before, after))
        return flips

    def _flips(self, term: str, judge: str, change: "_Change") -> list[Flip]:
        rows, before, after, causes = change.rows, change.before, change.after, _CAUSES[term](change)
        was_right, is_right = (self.people.numbers(n[rows].tolist()) == self.true_people[rows] for n in (before, after))
        verdicts = np.where(is_right, "fixed", np.where(was_right, "broken", "still wrong")).tolist()
        flips = []
        for row, verdict in zip(rows.tolist(), verdicts, strict=True):
            face, (partner, cause) = self._face(row, after), causes.get(row, (_NOBODY, _INDIRECT))
            other = None if partner == _NOBODY else self._face(partner, after)
            flips.append(Flip(term, judge, str(before[row]), face, verdict if face.truth else None, cause, other))
        return flips

    def _face(self, row: int, names: np.ndarray) -> ShownTrack:
        track, person = self.inputs.show.tracks[int(self.inputs.rows[row])], self.true_people[row]
        truth = None if person == MISSED else self.people.names[person]
        return ShownTrack(track.episode, track.id, track.index, round(track.start, 3), str(names[row]), truth)


Causes = dict[int, tuple[int, str]]  # By row: the other track, and the constraint in words.
Strength = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]  # Of links, from their two ends and numbers.


@dataclass(frozen=True)
class _Change:
    inputs: AblationInput
    settings: NamingSettings  # Those that gave `after`.
    rows: np.ndarray  # The tracks whose name changed.
    before: np.ndarray
    after: np.ndarray

    def best_links(self, pairs: np.ndarray, strength: Strength) -> list[tuple[int, int, int]]:
        """Row, partner and link: each flipped track's strongest link, among those of a strength above 0."""
        own, other = np.vstack([pairs, pairs[:, ::-1]]).T
        link = np.tile(np.arange(len(pairs)), 2)
        values = strength(own, other, link)
        fits = np.flatnonzero(np.isin(own, self.rows) & (values > 0))
        steady = self.before[other] == self.after[other]  # Prefer a partner whose own name did not change.
        best = fits[best_in_group((values + 0.5 * steady)[fits], own[fits])]
        return list(zip(own[best].tolist(), other[best].tolist(), link[best].tolist(), strict=True))

    def nearest(self, among: np.ndarray, cause: str) -> Causes:
        """For tracks that gained a name: the most alike of `among` that had it all along."""
        steady = among & self.inputs.is_face & (self.before == self.after)
        vectors = self.inputs.people(self.settings).vectors
        causes: Causes = {}
        for name in set(self.after[self.rows].tolist()) - {UNKNOWN}:
            rows, others = self.rows[self.after[self.rows] == name], np.flatnonzero(steady & (self.after == name))
            faces = vectors[others]
            for block in np.array_split(rows, len(rows) // _ROWS_AT_ONCE + 1) if len(others) else ():
                closest = others[(vectors[block] @ faces.T).argmax(axis=1)]
                causes |= {row: (other, cause) for row, other in zip(block.tolist(), closest.tolist(), strict=True)}
        return causes


def _by_unlabelled(change: _Change) -> Causes:
    labels = change.inputs.name(change.settings).weak_label
    return change.nearest(labels == "", "the nearest unlabelled track of that name")


def _by_metric(change: _Change) -> Causes:
    labels = change.inputs.name(change.settings).weak_label
    return change.nearest(labels == change.after, "the nearest track labelled so, under the metric")


def _by_cannot_link(change: _Change) -> Causes:
    before, after = change.before, change.after

    def strength(own: np.ndarray, other: np.ndarray, _: np.ndarray) -> np.ndarray:
        return (after[other] != UNKNOWN) * (after[other] != after[own]) * (1 + (after[other] == before[own]))

    return {
        row: (other, f"cannot-link: on screen with {'its old name' if after[other] == before[row] else 'a rival name'}")
        for row, other, _ in change.best_links(change.inputs.evidence.links.cannot.pairs, strength)
    }


def _by_must_link(change: _Change) -> Causes:
    must, after = change.inputs.evidence.links.must, change.after
    links = change.best_links(must.pairs, lambda own, other, link: must.log_odds[link] * (after[own] == after[other]))
    return {row: (other, f"must-link: {_MUST_REASONS[Source(must.source[link])]}") for row, other, link in links}


_CAUSES = {
    "unlabelled": _by_unlabelled,
    "cannot-links": _by_cannot_link,
    "must-links": _by_must_link,
    "metric": _by_metric,
}
