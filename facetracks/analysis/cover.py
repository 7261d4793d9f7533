"""Who is in which of some numbered places, such as shots, scenes or the pieces of an episode's time."""

from dataclasses import dataclass

import numpy as np

from facetracks.core.arrays import ranges


@dataclass(frozen=True)
class Cover:
    """An entry for each person in each place, once, in order of place."""

    people: int
    person: np.ndarray
    place: np.ndarray
    row: np.ndarray  # The first of the given rows that puts them there.

    @classmethod
    def of(cls, people: int, person: np.ndarray, first: np.ndarray, stop: np.ndarray | None = None) -> "Cover":
        """Each row puts a person in its `first` place, or in all from there up to `stop`."""
        row, place = ranges(first, first + 1 if stop is None else stop)
        kept = np.unique(place * people + person[row], return_index=True)[1]
        return cls(people, person[row[kept]], place[kept], row[kept])

    def where(self, kept: np.ndarray) -> "Cover":
        return Cover(self.people, self.person[kept], self.place[kept], self.row[kept])

    def totals(self, sizes: np.ndarray | None = None) -> np.ndarray:
        """For each person, the number of their places, or the sum of those places' sizes."""
        return np.bincount(self.person, None if sizes is None else sizes[self.place], self.people)

    def also_in(self, other: "Cover") -> np.ndarray:
        """For each entry, whether the other has that person in that place too."""
        return np.isin(self.place * self.people + self.person, other.place * self.people + other.person)

    def shared_with(self, other: "Cover", sizes: np.ndarray) -> dict[tuple[int, int], float]:
        """For one person here and another there, the sum of the sizes of the places that they share."""
        own, theirs = ranges(
            np.searchsorted(other.place, self.place), np.searchsorted(other.place, self.place, "right")
        )
        codes, pair = np.unique(self.person[own] * self.people + other.person[theirs], return_inverse=True)
        sums = np.bincount(pair, sizes[self.place[own]]).tolist()
        pairs = (divmod(code, self.people) for code in codes.tolist())
        return {(a, b): size for (a, b), size in zip(pairs, sums, strict=True) if a != b}
