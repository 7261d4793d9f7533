"""Figures from the truth's samples and the answers that they got. docs/evaluation.md defines each."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from itertools import pairwise
from math import sqrt

import numpy as np

from facetracks.analysis.truth import MISSED, NamedBoxes, PersonNumbers, match_samples
from facetracks.core.nouns import NOT_A_FACE
from facetracks.text.names import name_key

STRANGER = PersonNumbers.STRANGER
CONFIDENCE_EDGES = (0.0, 0.5, 0.7, 0.8, 0.9, 0.95, 0.99, 1.0)  # Narrow near 1, where most answers are.
WITHHOLDING_THRESHOLDS = (0.0, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)
SURE = 0.9
_Z_95 = 1.959964


def percent(part: float, whole: float) -> float:
    return round(100 * float(part) / float(whole), 1) if whole else 0.0


def share(hits: np.ndarray) -> float:
    return percent(hits.sum(), len(hits))


def wilson(right: float, count: float) -> tuple[float, float]:
    """The 95% interval of a share."""
    if not count:
        return 0.0, 1.0
    middle = (right + _Z_95**2 / 2) / (count + _Z_95**2)
    reach = _Z_95 * sqrt(right * (count - right) / count + _Z_95**2 / 4) / (count + _Z_95**2)
    return max(0.0, middle - reach), min(1.0, middle + reach)


def share_interval(hits: np.ndarray, track: np.ndarray) -> tuple[float, float]:
    """In per cent. The samples of a track err together, so they count as Kish's effective number of tracks."""
    sizes = np.bincount(track)
    count = sizes.sum() ** 2 / (sizes @ sizes)
    low, high = wilson(hits.mean() * count, count)
    return min(percent(low, 1), 99.9), max(percent(high, 1), 0.1)  # Rounding must not claim certainty.


def paired_interval(right: np.ndarray, reference: np.ndarray) -> tuple[float, float]:
    """The 95% interval of the gain in share over `reference`, on the same cases (Bonett and Price's)."""
    gained, lost = (np.array([(right & ~reference).sum(), (reference & ~right).sum()]) + 1) / (len(right) + 2)
    reach = _Z_95 * sqrt((gained + lost - (gained - lost) ** 2) / (len(right) + 2))
    return max(-1.0, gained - lost - reach), min(1.0, gained - lost + reach)


def pair_codes(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """One number for each pair of numbers from 0."""
    return first * (second.max(initial=0) + 1) + second


def commonest(group: np.ndarray, values: np.ndarray, count: int) -> np.ndarray:
    """The commonest value in each of `count` groups: the first seen among equals, and STRANGER in an empty group."""
    _, first, entry = np.unique(pair_codes(group, values), return_index=True, return_inverse=True)
    ranked = first[np.lexsort((first, -np.bincount(entry)))]
    groups, best = np.unique(group[ranked], return_index=True)
    winners = np.full(count, STRANGER)
    winners[groups] = values[ranked[best]]
    return winners


@dataclass(frozen=True)
class CharacterScore:
    name: str
    tracks: int  # In the truth.
    named: int  # Truth tracks that were given this name.
    right: int
    precision: float | None  # None where the name was never given.
    recall: float | None  # None where the truth never has it.


@dataclass(frozen=True)
class Confusion:
    names: list[str]
    counts: list[list[int]]  # Truth tracks: a row for each true name, a column for each given one.

    def characters(self) -> list[CharacterScore]:
        counts = np.array(self.counts)
        columns = self.names, counts.sum(axis=1).tolist(), counts.sum(axis=0).tolist(), counts.diagonal().tolist()
        return [
            CharacterScore(name, true, given, right, *(percent(right, n) if n else None for n in (given, true)))
            for name, true, given, right in zip(*columns, strict=True)
        ]


@dataclass(frozen=True)
class Withholding:
    min_confidence: float
    named: int
    precision: float | None
    recall: float


@dataclass(frozen=True)
class ReliabilityBin:
    low: float
    high: float
    tracks: int
    confidence: float  # The mean, in per cent.
    accuracy: float


@dataclass(frozen=True)
class Samples:
    """A row for each sample of the truth. People are numbered by one `PersonNumbers`."""

    track: np.ndarray
    found_track: np.ndarray  # MISSED where no box matches.
    person: np.ndarray
    answer: np.ndarray  # STRANGER where no box matches.
    confidence: np.ndarray
    is_face: np.ndarray  # False where the truth says `not a face`.

    @classmethod
    def compare(cls, truth: NamedBoxes, faces: NamedBoxes, people: PersonNumbers) -> "Samples":
        rows = match_samples(truth, faces.time, faces.box)
        person, answers = people.numbers(truth.names)[truth.name], people.numbers(faces.names)[faces.name]
        found_track, answer = np.append(faces.track, MISSED)[rows], np.append(answers, STRANGER)[rows]
        is_face = np.array([name_key(name) != name_key(NOT_A_FACE) for name in truth.names], bool)[truth.name]
        return cls(truth.track, found_track, person, answer, np.append(faces.confidence, 0)[rows], is_face)

    @classmethod
    def joined(cls, parts: Sequence["Samples"]) -> "Samples":
        columns = {field.name: [getattr(part, field.name) for part in parts] for field in fields(cls)}
        for name in ("track", "found_track"):
            offsets = np.cumsum([0, *(numbers.max() + 1 for numbers in columns[name])])
            columns[name] = [np.where(n == MISSED, n, n + k) for n, k in zip(columns[name], offsets, strict=False)]
        return cls(**{name: np.concatenate(values) for name, values in columns.items()})

    @cached_property
    def faces(self) -> "Samples":
        return Samples(*(getattr(self, field.name)[self.is_face] for field in fields(self)))

    @cached_property
    def found(self) -> np.ndarray:
        return self.found_track != MISSED

    @cached_property
    def scored_track(self) -> np.ndarray:
        """Counts from 0. A truth track that shows two people is scored as two."""
        return np.unique(pair_codes(self.track, self.person), return_inverse=True)[1]

    @cached_property
    def track_person(self) -> np.ndarray:
        return self.person[np.unique(self.scored_track, return_index=True)[1]]

    @cached_property
    def track_answer(self) -> np.ndarray:
        return commonest(self.scored_track[self.found], self.answer[self.found], len(self.track_person))

    @cached_property
    def track_confidence(self) -> np.ndarray:
        """The mean over the samples that gave the track's answer; NaN for a track that was missed."""
        voted = self.found & (self.answer == self.track_answer[self.scored_track])
        totals, counts = (np.bincount(self.scored_track, voted * weights) for weights in (self.confidence, 1.0))
        return (totals / np.where(counts, counts, np.nan)).round(9)  # Equal confidences must stay equal.

    def figures(self) -> dict[str, float]:
        faces = self.faces
        piece, person, track = (column[faces.found] for column in (faces.found_track, faces.person, faces.track))
        main_person = commonest(piece, person, piece.max(initial=0) + 1)
        pieces, covered = len(np.unique(pair_codes(track, piece))), len(np.unique(track))
        return {
            "tracks": len(faces.track_person),
            **{name: share(hits) for name, (hits, _) in self._shares().items()},
            "track_purity": share(main_person[piece] == person),
            "pieces_per_track": round(pieces / max(covered, 1), 2),
            "average_precision": faces._average_precision(),
            "calibration_error": faces._calibration_error(),
        }

    def intervals(self) -> dict[str, tuple[float, float]]:
        """Of the figures that are plain shares, where there is something to count."""
        return {name: share_interval(hits, track) for name, (hits, track) in self._shares().items() if len(hits)}

    def _shares(self) -> dict[str, tuple[np.ndarray, np.ndarray]]:
        """For each figure: whether each case that it counts is a hit, and the case's track.

        Things count only where they have a box, and against a name that they are given.
        """
        faces, named, right = self.faces, self.answer != STRANGER, self.person == self.answer
        cast, strangers = self.is_face & (self.person != STRANGER), self.is_face & (self.person == STRANGER)
        right_track, cast_track = faces.track_person == faces.track_answer, faces.track_person != STRANGER

        def of_tracks(counted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            return right_track[counted], np.flatnonzero(counted)

        def of_samples(hits: np.ndarray, counted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            return hits[counted], self.scored_track[counted]

        return {
            "track_accuracy": of_tracks(np.ones_like(cast_track)),
            "cast_track_accuracy": of_tracks(cast_track),
            "unknown_track_accuracy": of_tracks(~cast_track),
            "name_precision": of_samples(right, named),
            "wrong_when_sure": of_samples(~right, named & (self.confidence >= SURE)),
            "false_faces": of_samples(~self.is_face, self.found),
            "cast_time_found": of_samples(self.found, cast),
            "cast_time_named": of_samples(right, cast),
            "unknown_time_found": of_samples(self.found, strangers),
        }

    def confusion(self, people: PersonNumbers) -> Confusion:
        """Most tracks first, and strangers last."""
        seen = np.union1d(self.track_person, self.track_answer)
        counts = np.zeros((len(seen), len(seen)), int)
        np.add.at(counts, (np.searchsorted(seen, self.track_person), np.searchsorted(seen, self.track_answer)), 1)
        order = np.lexsort((-counts.sum(axis=1), seen == STRANGER))
        return Confusion([people.names[person] for person in seen[order]], counts[np.ix_(order, order)].tolist())

    def withholding(self) -> list[Withholding]:
        confidence, right = self._names_given()
        cast = (self.track_person != STRANGER).sum()
        kept = {threshold: right[confidence >= threshold] for threshold in WITHHOLDING_THRESHOLDS}
        return [
            Withholding(threshold, len(hits), share(hits) if len(hits) else None, percent(hits.sum(), cast))
            for threshold, hits in kept.items()
        ]

    def reliability(self) -> list[ReliabilityBin]:
        return [
            ReliabilityBin(low, high, len(right), share(confidence), share(right))
            for (low, high), (confidence, right) in zip(pairwise(CONFIDENCE_EDGES), self._bins(), strict=True)
            if len(right)
        ]

    def _names_given(self) -> tuple[np.ndarray, np.ndarray]:
        """The confidence of each track that got a name, and whether the name is right."""
        named = self.track_answer != STRANGER
        return self.track_confidence[named], (self.track_answer == self.track_person)[named]

    def _average_precision(self) -> float:
        confidence, right = self._names_given()
        level = np.unique(-confidence, return_inverse=True)[1]
        gained, named = np.bincount(level, right), np.bincount(level)
        return percent(gained @ (gained.cumsum() / named.cumsum()), (self.track_person != STRANGER).sum())

    def _bins(self) -> list[tuple[np.ndarray, np.ndarray]]:
        found = ~np.isnan(self.track_confidence)
        confidence, right = self.track_confidence[found], (self.track_answer == self.track_person)[found]
        place = np.digitize(confidence, CONFIDENCE_EDGES[1:-1])
        return [(confidence[place == number], right[place == number]) for number in range(len(CONFIDENCE_EDGES) - 1)]

    def _calibration_error(self) -> float:
        bins = self._bins()
        gaps = sum(abs(confidence.sum() - right.sum()) for confidence, right in bins)
        return percent(gaps, sum(len(right) for _, right in bins))
