"""What naming gives. These are stored, and reading them imports none of the estimators."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from facetracks.core.nouns import UNKNOWN

if TYPE_CHECKING:
    from scipy.sparse import csr_array


@dataclass(frozen=True)
class Voices:
    """A row for each line of the show's evidence; none if the texts attribute them all."""

    vectors: np.ndarray  # Centred, of unit length.
    reliability: np.ndarray
    cluster: np.ndarray  # The faces whose voice it is, where it has a seed weight.
    seed_weight: np.ndarray
    near: np.ndarray  # Not by line: pairs of a line and a cluster that is seen about then,
    nearness: np.ndarray  # and how near in time, up to 1.

    def __len__(self) -> int:
        return len(self.cluster)

    @classmethod
    def empty(cls) -> "Voices":
        return cls(np.zeros((0, 0)), np.zeros(0), np.zeros(0, int), np.zeros(0), np.zeros((0, 2), int), np.zeros(0))


@dataclass(frozen=True)
class Speakers:
    """A row for each of the `Voices`."""

    person: np.ndarray
    cluster: np.ndarray
    confidence: np.ndarray
    source: np.ndarray  # See `Speech.source`; empty for a line that is left without a speaker.

    @classmethod
    def empty(cls) -> "Speakers":
        return cls(np.zeros(0, int), np.zeros(0, int), np.zeros(0), np.zeros(0, str))


@dataclass(frozen=True)
class CalledName:
    """What the dialogue calls a person whom no text names."""

    cluster: int  # As `Track.cluster`.
    name: str
    confidence: float
    accepted: bool  # Otherwise it is only a suggestion.
    lines: list[tuple[int, int]]  # The strongest support, by episode and by line within its speech.


@dataclass(frozen=True)
class People:
    """A row for each item: the tracks, then the example faces."""

    vectors: np.ndarray  # Unit length, under the learnt metric.
    reliability: np.ndarray
    impostor_std: float
    appearance: np.ndarray
    cluster: np.ndarray
    seed_weight: np.ndarray  # In its cluster's starting prototype.
    hint_weight: np.ndarray  # Below 1 where other tracks repeat the same evidence.
    person: np.ndarray  # For each cluster, by the texts and examples alone; -1 for none.
    voices: Voices = field(default_factory=Voices.empty)
    # What really ran: weak descriptors are not clustered, and without pairs of both kinds no metric is learnt.
    clustered: bool = False
    metric_learnt: bool = False

    @classmethod
    def empty(cls) -> "People":
        numbers, none = np.zeros(0), np.zeros(0, int)
        return cls(np.zeros((0, 0)), numbers, 0.0, none, none, numbers, numbers, none)

    def seeds(self) -> "csr_array":
        """(items, clusters)"""
        from scipy.sparse import csr_array

        items = np.flatnonzero(self.seed_weight)
        shape = len(self.cluster), self.cluster.max() + 1
        return csr_array((self.seed_weight[items].astype(np.float32), (items, self.cluster[items])), shape)


@dataclass(frozen=True)
class Contests:
    """A row for each track: its likeliest prototype, against the likeliest that is somebody else."""

    person: np.ndarray  # (tracks, 2): whose the two are, or -1.
    cluster: np.ndarray  # (tracks, 2): their clusters, from 1; 0 for nobody.
    ownership: np.ndarray  # The probability that the first is its likeliest person's face.
    terms: np.ndarray  # The names of `PrototypeModel.terms_`,
    log_odds: np.ndarray  # and (tracks, terms) of what each adds for the first against the second.

    @classmethod
    def empty(cls) -> "Contests":
        return cls(np.zeros((0, 2), int), np.zeros((0, 2), int), np.zeros(0), np.zeros(0, str), np.zeros((0, 0)))


@dataclass(frozen=True)
class Probabilities:
    """The entries of a sparse matrix."""

    row: np.ndarray
    column: np.ndarray
    value: np.ndarray

    @classmethod
    def of(cls, matrix: "csr_array", columns: np.ndarray) -> "Probabilities":
        """`columns` are the numbers under which to keep those of the matrix."""
        entries = matrix.tocoo()
        return cls(entries.row.astype(np.int32), columns[entries.col].astype(np.int32), entries.data.astype(np.float32))

    @classmethod
    def empty(cls) -> "Probabilities":
        return cls(np.zeros(0, int), np.zeros(0, int), np.zeros(0))


@dataclass(frozen=True)
class Naming:
    """A row for each track of the show's evidence. People are numbers among `people`, and -1 is nobody."""

    people: np.ndarray  # The name that each was first known by.
    names: np.ndarray  # How each is shown. Nothing else depends on it.
    person: np.ndarray
    confidence: np.ndarray
    source: np.ndarray  # See `Track.source`.
    weak_person: np.ndarray  # Whose line it seems to speak.
    likeliest: np.ndarray  # Among the named people, even for an unknown track.
    likeliest_probability: np.ndarray
    cluster: np.ndarray  # From 1 for the recurring people with no name; else 0.

    # The names of the loss's terms, and (terms, iterations) of their values.
    loss_terms: np.ndarray
    loss_history: np.ndarray

    speakers: Speakers = field(default_factory=Speakers.empty)
    contests: Contests = field(default_factory=Contests.empty)
    of_person: Probabilities = field(default_factory=Probabilities.empty)
    # Kept only from a fit without answers: for every item and line, by `lasting_numbers`, or -1 - person for a voice.
    of_prototype: Probabilities = field(default_factory=Probabilities.empty)

    @property
    def probabilities(self) -> np.ndarray:
        """(tracks, people); what a row lacks of 1 is nobody's."""
        dense = np.zeros((len(self.person), len(self.people)), np.float32)
        dense[self.of_person.row, self.of_person.column] = self.of_person.value
        answered = np.flatnonzero(self.source == "correction")
        dense[answered] = self.person[answered, None] == np.arange(len(self.people))
        return dense

    @cached_property
    def name(self) -> np.ndarray:
        return np.append(self.names, UNKNOWN)[self.person]

    @cached_property
    def weak_label(self) -> np.ndarray:
        return np.append(self.names, "")[self.weak_person]

    @cached_property
    def guess(self) -> np.ndarray:
        return np.append(self.names, "")[self.likeliest]

    def shown_as(self, shown: Mapping[str, str]) -> "Naming":
        """With other names for some people. The tracks of one who is shown as unknown are a stranger's."""
        names = np.array([shown.get(person, person) for person in self.people.tolist()], str)
        hidden = np.append(names == UNKNOWN, False)[self.person] & (self.source != "correction")
        return replace(self, names=names, source=np.where(hidden, "stranger", self.source))

    @classmethod
    def empty(cls, names: np.ndarray) -> "Naming":
        text, numbers, none = np.zeros(0, str), np.zeros(0), np.zeros(0, int)
        return cls(names, names, none, numbers, text, none, none, numbers, none, text, np.zeros((0, 0)))
