"""How well the lines at which a name is said fit each speaker.

For each kind of mention k, a log-linear model says where the name of speaker s is said:

    P(line | s, k) = P(episode | s, k) exp(w_k . roles(line, s)) / Z_k(s, episode)

The roles are "speaks it", "answers it" and so on. P(episode | s, k) follows the speaker's lines, except for a share of
mentions that fall anywhere. A mention's evidence is the log of this over the probability of a line picked at random.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit

from facetracks.core.arrays import ranges
from facetracks.core.nouns import Speech

MAX_EPISODE_LINES = 3000  # A longer one counts as several, so that work stays in proportion to the lines.
PAUSE_SECONDS = 3.0  # A longer silence often ends a scene.
CLOSE_LINES, CLOSE_SECONDS = 4, 15.0
NEAR_LINES, NEAR_SECONDS = 8, 30.0
SCENE_LINES, SCENE_SECONDS = 30, 120.0

_NEXT = ("next, at once", "next, soon", "next, later")
_PREVIOUS = ("previous, just now", "previous, lately", "previous, earlier")
ROLES = (
    "speaks",
    "speaks, and the line before",  # A diariser's slip often joins two turns into one.
    "speaks, and the line after",
    *_NEXT,
    *_PREVIOUS,
    "beside a line with no speaker",
    "lines soon after",
    "lines shortly before",
    "on both sides",
    "in the scene",
)


@dataclass(frozen=True)
class Turns:
    """All lines of a show in order, and one row of roles for each line and each speaker heard near it."""

    speakers: list[str]
    line_speaker: np.ndarray  # -1 for none.
    episode: np.ndarray  # Of each line.
    spoken: csr_array  # Lines in each episode by each speaker.
    first_row: np.ndarray  # Of each line, and one past the last row.
    speaker: np.ndarray  # Of each row.
    cell: np.ndarray  # Of each row: its episode and speaker, as a place in `spoken.data`.
    roles: np.ndarray

    def rows(self, lines: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The rows of these lines, each with its line's place in `lines`."""
        return ranges(self.first_row[lines], self.first_row[lines + 1])

    def cell_lines(self) -> np.ndarray:
        """For each cell, the number of lines in its episode."""
        return np.bincount(self.episode)[self.spoken.tocoo().row]

    def cell_lift(self) -> np.ndarray:
        """For each cell, how much more of the speaker's lines the episode holds than of all lines."""
        share = self.spoken.data / self.spoken.sum(axis=0)[self.spoken.indices]
        return share * len(self.episode) / self.cell_lines()

    def log_ratios(self, weights: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
        """A mention's evidence in three parts that add up: for every speaker, for each cell, and for each row.

        `weights` has one weight for each role, then the log-odds that a mention falls in any episode.
        """
        by_row, anywhere = self.roles @ weights[:-1], expit(weights[-1])
        mean = 1 + np.bincount(self.cell, np.expm1(by_row), self.spoken.nnz) / self.cell_lines()
        by_cell = np.log1p(self.cell_lift() * (1 - anywhere) / anywhere) - np.log(mean)
        return float(np.log(anywhere)), by_cell, by_row


def read_turns(episodes: Sequence[Sequence[Speech]]) -> Turns:
    """The lines of each episode must be in order of time, and at least one must have a speaker."""
    lines = [line for episode in episodes for line in episode]
    numbers = {name: number for number, name in enumerate(sorted({line.speaker for line in lines} - {""}))}
    speaker = np.array([numbers.get(line.speaker, -1) for line in lines])
    start, end = np.array([(line.start, line.end) for line in lines]).T
    episode = np.cumsum(np.concatenate([np.arange(len(e)) % MAX_EPISODE_LINES == 0 for e in episodes])) - 1
    known = np.flatnonzero(speaker >= 0)

    def around(other: np.ndarray, line: np.ndarray, seconds: float) -> np.ndarray:
        gap = np.maximum(start[other] - end[line], start[line] - end[other])
        return (episode[other] == episode[line]) & (gap <= seconds)

    def heard(first: int, last: int, seconds: float) -> np.ndarray:
        """A code for the line and the speaker, for every line spoken within these offsets."""
        at, line = ranges(np.maximum(known - last, 0), np.minimum(known - first + 1, len(lines)))
        return (line * len(numbers) + speaker[known[at]])[around(known[at], line, seconds)]

    codes = np.unique(heard(-SCENE_LINES, SCENE_LINES, SCENE_SECONDS))
    line, row_speaker = np.divmod(codes, len(numbers))
    speaks, has_speaker = row_speaker == speaker[line], speaker[line] >= 0
    roles = {"speaks": speaks, "in the scene": ~speaks, "beside a line with no speaker": np.zeros_like(speaks)}
    goes_on = np.diff(speaker, prepend=-1, append=-1) == 0
    roles["speaks, and the line before"] = speaks & goes_on[line]
    roles["speaks, and the line after"] = speaks & goes_on[line + 1]
    for neighbour, names in zip(_other_speakers(speaker), (_NEXT, _PREVIOUS), strict=True):
        other = neighbour[line]
        is_theirs = (other >= 0) & (speaker[other] == row_speaker)
        at_once = is_theirs & (abs(other - line) == 1) & around(other, line, PAUSE_SECONDS)
        soon = is_theirs & (abs(other - line) <= CLOSE_LINES) & around(other, line, CLOSE_SECONDS)
        steps = (at_once, soon & ~at_once, is_theirs & ~soon)
        roles |= {name: step & has_speaker for name, step in zip(names, steps, strict=True)}
        roles["beside a line with no speaker"] |= at_once & ~has_speaker
    after, before = (
        np.bincount(np.searchsorted(codes, heard(*offsets, NEAR_SECONDS)), minlength=len(codes)) * ~speaks
        for offsets in ((1, NEAR_LINES), (-NEAR_LINES, -1))
    )
    roles |= {"lines soon after": np.log1p(after), "lines shortly before": np.log1p(before)}
    roles["on both sides"] = after * before > 0

    cells, counts = np.unique(episode[known] * len(numbers) + speaker[known], return_counts=True)
    return Turns(
        speakers=list(numbers),
        line_speaker=speaker,
        episode=episode,
        spoken=csr_array((counts, np.divmod(cells, len(numbers))), (episode[-1] + 1, len(numbers))),
        first_row=np.searchsorted(line, np.arange(len(lines) + 1)),
        speaker=row_speaker,
        cell=np.searchsorted(cells, episode[line] * len(numbers) + row_speaker),
        roles=np.stack([roles[name] for name in ROLES], axis=1, dtype=np.float32),
    )


def _other_speakers(speaker: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each line, the next and the previous line that is known to be somebody else's, or -1."""

    def following(speaker: np.ndarray) -> np.ndarray:
        known = np.flatnonzero(speaker >= 0)
        changes = np.append(known[1:][np.diff(speaker[known]) != 0], -1)
        line = np.arange(len(speaker))
        next_known = np.append(known, -1)[np.searchsorted(known, line)]
        return np.where(speaker >= 0, changes[np.searchsorted(changes[:-1], line, side="right")], next_known)

    backwards = following(speaker[::-1])[::-1]
    return following(speaker), np.where(backwards >= 0, len(speaker) - 1 - backwards, -1)


@dataclass(frozen=True)
class MentionModel:
    """The fitted model, applied to one show."""

    turns: Turns
    everywhere: np.ndarray  # By kind.
    by_cell: np.ndarray  # Kinds by cells.
    by_row: np.ndarray  # Kinds by rows.

    @classmethod
    def of(cls, turns: Turns, weights: np.ndarray) -> "MentionModel":
        return cls(turns, *map(np.array, zip(*map(turns.log_ratios, weights), strict=True)))

    def candidates(self, name: np.ndarray, line: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Every name and speaker such that the speaker is heard near a mention of the name, sorted by name."""
        mention, row = self.turns.rows(line)
        count = len(self.turns.speakers)
        return np.divmod(np.unique(name[mention] * count + self.turns.speaker[row]), count)

    def evidence(
        self, name: np.ndarray, line: np.ndarray, kind: np.ndarray, weight: np.ndarray, pairs: tuple[np.ndarray, ...]
    ) -> np.ndarray:
        """The weighted sum of the evidence of these mentions, for each pair of a name and a speaker."""
        turns, spoken = self.turns, self.turns.spoken
        names, (episodes, speakers) = pairs[0][-1] + 1, spoken.shape
        weight = weight * (name < names)
        name = np.minimum(name, names - 1)
        mention, row = turns.rows(line)
        near = weight[mention] * self.by_row[kind[mention], row]
        total = csr_array((near, (name[mention], turns.speaker[row])), (names, speakers))
        for k in np.unique(kind):
            said = csr_array((weight * (kind == k), (name, turns.episode[line])), (names, episodes))
            total += said @ csr_array((self.by_cell[k], spoken.indices, spoken.indptr), spoken.shape)
        total.sort_indices()
        return total[pairs] + np.bincount(name, weight * self.everywhere[kind], names)[pairs[0]]

    def support(self, line: np.ndarray, kind: np.ndarray, speaker: int) -> np.ndarray:
        """The evidence that each mention has from the speaker's roles at its line."""
        mention, row = self.turns.rows(line)
        theirs = self.turns.speaker[row] == speaker
        mention, row = mention[theirs], row[theirs]
        ratio = self.everywhere[kind[mention]] + self.by_cell[kind[mention], self.turns.cell[row]]
        return np.bincount(mention, ratio + self.by_row[kind[mention], row], len(line))
