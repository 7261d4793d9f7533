"""Which tracks a term of the loss renames and through which constraint, and which constraints the names break."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from facetracks.analysis.ablation import LABELLED_ONLY, AblationInput, variant
from facetracks.analysis.truth import MISSED, People
from facetracks.core.arrays import best_in_group
from facetracks.core.nouns import UNKNOWN
from facetracks.core.settings import NamingSettings
from facetracks.evidence.table import Evidence
from facetracks.naming.outcome import Naming

_NOBODY = -1
_ROWS_AT_ONCE = 256
_INDIRECT = "indirect: the term changed what was learnt of the characters"
_MUST_REASONS = {"thread": "one place in a repeated shot", "face": "alike faces", "attire": "alike hair and clothes"}


@dataclass(frozen=True)
class Face:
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
    face: Face  # Under its new name.
    verdict: str | None  # "fixed", "broken" or "still wrong"; None without truth.
    cause: str
    partner: Face | None


@dataclass(frozen=True)
class Violation:
    kind: str  # "cannot-link" or "must-link"
    faces: tuple[Face, Face]


def violated(evidence: Evidence, names: np.ndarray, counted: np.ndarray) -> dict[str, np.ndarray]:
    """The pairs of `counted` tracks that break a cannot-link, and a firm must-link. Two strangers may meet."""
    apart, together = (
        p[counted[p].all(axis=1)] for p in (evidence.cannot_link, evidence.must_link[evidence.must_firm])
    )
    return {
        "cannot-link": apart[(names[apart[:, 0]] == names[apart[:, 1]]) & (names[apart[:, 0]] != UNKNOWN)],
        "must-link": together[names[together[:, 0]] != names[together[:, 1]]],
    }


@dataclass(frozen=True)
class Inspection:
    inputs: AblationInput
    settings: NamingSettings
    people: People
    true_people: np.ndarray  # For each track; MISSED where not known.

    def violations(self) -> list[Violation]:
        names = self.inputs.name(self.settings).name
        return [
            Violation(kind, (self._face(first, names), self._face(second, names)))
            for kind, pairs in violated(self.inputs.evidence, names, self.inputs.in_episodes).items()
            for first, second in pairs.tolist()
        ]

    def flips(self, without_metric: NamingSettings) -> list[Flip]:
        """Each term is added alone to the labelled one; the metric is added to the full loss."""
        base, full = variant(self.settings, LABELLED_ONLY), self.inputs.name(self.settings)
        steps = {term: (base, variant(self.settings, f"+ {term}")) for term in _CAUSES if term != "metric"}
        steps["metric"] = without_metric, self.settings
        flips = []
        for term, pair in steps.items():
            old, new = map(self.inputs.name, pair)
            flips += self._flips(term, "pipeline", old.name, new.name, new, self.inputs.in_episodes)
            cast = self.inputs.in_episodes & (full.name != UNKNOWN)
            flips += self._flips(term, "classifier", old.classifier_name, new.classifier_name, new, cast)
        return flips

    def _flips(
        self, term: str, judge: str, before: np.ndarray, after: np.ndarray, naming: Naming, counted: np.ndarray
    ) -> list[Flip]:
        rows = np.flatnonzero((before != after) & counted)
        change = _Change(self.inputs.evidence, naming, rows, before, after, self.inputs.in_episodes)
        causes = _CAUSES[term](change)
        was_right, is_right = (self.people.numbers(n[rows].tolist()) == self.true_people[rows] for n in (before, after))
        verdicts = np.where(is_right, "fixed", np.where(was_right, "broken", "still wrong")).tolist()
        flips = []
        for row, verdict in zip(rows.tolist(), verdicts, strict=True):
            face, (partner, cause) = self._face(row, after), causes.get(row, (_NOBODY, _INDIRECT))
            other = None if partner == _NOBODY else self._face(partner, after)
            flips.append(Flip(term, judge, str(before[row]), face, verdict if face.truth else None, cause, other))
        return flips

    def _face(self, row: int, names: np.ndarray) -> Face:
        inputs, person = self.inputs, self.true_people[row]
        episode = int(np.searchsorted(inputs.first_rows, row, "right")) - 1
        return Face(
            inputs.episodes[episode].name,
            str(inputs.evidence.ids[row]),
            row - int(inputs.first_rows[episode]),
            round(float(inputs.evidence.start[row]), 3),
            str(names[row]),
            None if person == MISSED else self.people.names[person],
        )


Causes = dict[int, tuple[int, str]]  # By row: the other track, and the constraint in words.
Strength = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]  # Of links, from their two ends and numbers.


@dataclass(frozen=True)
class _Change:
    evidence: Evidence
    naming: Naming
    rows: np.ndarray
    before: np.ndarray
    after: np.ndarray
    in_episodes: np.ndarray

    def best_links(self, pairs: np.ndarray, strength: Strength) -> list[tuple[int, int, int]]:
        """Row, partner and link: each flipped track's strongest link, among those of a strength above 0."""
        own, other = np.vstack([pairs, pairs[:, ::-1]]).T
        link = np.tile(np.arange(len(pairs)), 2)
        values = strength(own, other, link)
        fits = np.flatnonzero(np.isin(own, self.rows) & (values > 0))
        steady = self.before[other] == self.after[other]  # One that flipped too is a poorer witness.
        best = fits[best_in_group((values + 0.5 * steady)[fits], own[fits])]
        return list(zip(own[best].tolist(), other[best].tolist(), link[best].tolist(), strict=True))

    def nearest(self, among: np.ndarray, cause: str) -> Causes:
        """For tracks that gained a name: the most alike of `among` that had it all along."""
        steady = among & self.in_episodes & (self.before == self.after)
        causes: Causes = {}
        for name in set(self.after[self.rows].tolist()) - {UNKNOWN}:
            rows, others = self.rows[self.after[self.rows] == name], np.flatnonzero(steady & (self.after == name))
            faces = self.naming.vector[others].astype(np.float32)
            for block in np.array_split(rows, len(rows) // _ROWS_AT_ONCE + 1) if len(others) else ():
                closest = others[(self.naming.vector[block] @ faces.T).argmax(axis=1)]
                causes |= {row: (other, cause) for row, other in zip(block.tolist(), closest.tolist(), strict=True)}
        return causes


def _by_unlabelled(change: _Change) -> Causes:
    return change.nearest(change.naming.weak_label == "", "the nearest unlabelled track of that name")


def _by_metric(change: _Change) -> Causes:
    return change.nearest(change.naming.weak_label == change.after, "the nearest track labelled so, under the metric")


def _by_cannot_link(change: _Change) -> Causes:
    before, after = change.before, change.after

    def strength(own: np.ndarray, other: np.ndarray, _: np.ndarray) -> np.ndarray:
        return (after[other] != UNKNOWN) * (after[other] != after[own]) * (1 + (after[other] == before[own]))

    return {
        row: (other, f"cannot-link: on screen with {'its old name' if after[other] == before[row] else 'a rival name'}")
        for row, other, _ in change.best_links(change.evidence.cannot_link, strength)
    }


def _by_must_link(change: _Change) -> Causes:
    evidence, after = change.evidence, change.after
    firmness = 1 + evidence.must_firm + 0.4 * evidence.must_weight / (1 + evidence.must_weight)
    links = change.best_links(
        evidence.must_link, lambda own, other, link: firmness[link] * (after[own] == after[other])
    )
    causes = {}
    for row, other, link in links:
        reason = str(evidence.must_reason[link])
        kind = "must-link" if evidence.must_firm[link] else "loose must-link"
        causes[row] = other, f"{kind}: {_MUST_REASONS.get(reason, reason)}"
    return causes


_CAUSES = {
    "unlabelled": _by_unlabelled,
    "cannot-links": _by_cannot_link,
    "must-links": _by_must_link,
    "metric": _by_metric,
}
