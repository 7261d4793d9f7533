"""All that naming knows about the tracks of an episode or a show, in three shapes: embeddings, hints and links."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from enum import IntEnum
from typing import Self

import numpy as np

_SHARP_PIXELS = 120  # A larger face is no easier to recognise.
FIRM_LOG_ODDS = 4.0  # A must-link this strong is right about 99 times in 100.
LOG_LENGTH, LOG_QUALITY, TURN, LOG_HEIGHT = range(4)  # The columns of `traits`.


class Source(IntEnum):
    """Where a hint or a link comes from."""

    SPEECH = 0  # The track seems to speak the character's line.
    NEARBY = 1  # The character speaks about then.
    ANSWER = 2  # A correction, a photo or a saved cast.
    TOGETHER = 3  # On screen at once.
    SPLIT = 4  # Cut apart by the user.
    THREAD = 5  # One place in a repeated camera set-up.
    FACE = 6
    ATTIRE = 7


def face_traits(length: np.ndarray, quality: np.ndarray, turn: np.ndarray, height: np.ndarray) -> np.ndarray:
    """SFace gives longer vectors to faces that it finds clear, which says most about how far to trust them."""
    logs = np.log(np.maximum([length, quality, np.minimum(height, _SHARP_PIXELS)], 1e-6))
    return np.stack([logs[0], logs[1], turn, logs[2]], axis=1).astype(np.float32)


@dataclass(frozen=True)
class _Table:
    """Arrays with a row for each entry."""

    def __len__(self) -> int:
        return len(getattr(self, fields(self)[0].name))

    def where(self, rows: np.ndarray) -> Self:
        return type(self)(*(getattr(self, column.name)[rows] for column in fields(self)))

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        parts = [part for part in parts if len(part)] or parts[:1]
        return cls(*(np.concatenate([getattr(part, column.name) for part in parts]) for column in fields(cls)))


@dataclass(frozen=True)
class Embedding(_Table):
    vectors: np.ndarray  # Unit length.
    traits: np.ndarray  # (n, 4): what says how far a vector can be trusted.
    extremes: np.ndarray  # (n, 2, d): the vectors of the clearest and the poorest view.

    @classmethod
    def of_stills(cls, vectors: np.ndarray, traits: np.ndarray) -> "Embedding":
        return cls(vectors.astype(np.float32), traits.astype(np.float32), np.stack([vectors] * 2, 1).astype(np.float16))


@dataclass(frozen=True)
class Hints(_Table):
    """Evidence that an item shows a person."""

    item: np.ndarray
    person: np.ndarray  # A number among the evidence's names.
    log_odds: np.ndarray  # Against somebody whom no hint of the item names.
    source: np.ndarray
    line: np.ndarray  # Within the episode's speech; -1 for none.

    @classmethod
    def of(
        cls, source: Source, item: np.ndarray, person: np.ndarray, log_odds: np.ndarray, line: np.ndarray | int = -1
    ) -> "Hints":
        sources, lines = np.full(len(item), source, np.int8), np.full(len(item), line, np.int32)
        return cls(item.astype(np.int32), person.astype(np.int32), log_odds.astype(np.float32), sources, lines)

    @property
    def confidence(self) -> np.ndarray:
        odds = np.exp(self.log_odds.astype(float))
        return odds / (1 + np.bincount(self.item, odds)[self.item])


@dataclass(frozen=True)
class Links(_Table):
    """Evidence that two items show one person (a must-link) or two (a cannot-link)."""

    pairs: np.ndarray
    log_odds: np.ndarray  # Negative for a cannot-link.
    source: np.ndarray

    @property
    def cannot(self) -> "Links":
        return self.where(self.log_odds < 0)

    @property
    def must(self) -> "Links":
        return self.where(self.log_odds > 0)


@dataclass(frozen=True)
class Tracks(_Table):
    ids: np.ndarray
    episode: np.ndarray  # Counts the show's episodes.
    start: np.ndarray
    end: np.ndarray
    box: np.ndarray  # The mean, as shares of the picture.
    shows_face: np.ndarray  # The probability that it is not the back of a head.
    stranger_log_odds: np.ndarray  # Of nobody recurring, before the face is compared with anybody's.


@dataclass(frozen=True)
class Evidence:
    """Items are numbered by their row in `tracks` and `faces`."""

    kind: str  # Of the descriptors: "neural", "classic", or "own" and their length.
    names: np.ndarray  # Of the people who speak or have example faces, sorted.
    tracks: Tracks
    faces: Embedding
    hints: Hints
    context: Hints  # Odds that are added to a person's prior.
    links: Links
    examples: Embedding  # Faces from photos and saved casts.
    example_person: np.ndarray

    def __len__(self) -> int:
        return len(self.tracks)

    @classmethod
    def of_examples(cls, kind: str, name: np.ndarray, descriptor: np.ndarray, traits: np.ndarray) -> "Evidence":
        """No tracks, and these named faces."""
        names, person = np.unique(name.astype(str), return_inverse=True)
        examples, none, zeros = Embedding.of_stills(descriptor, traits), np.zeros(0, int), np.zeros(0, np.float32)
        tracks = Tracks(none.astype(str), none, zeros, zeros, zeros.reshape(0, 4), zeros, zeros)
        hints, links = Hints.of(Source.SPEECH, none, none, zeros), Links(none.reshape(0, 2), zeros, none)
        return cls(kind, names, tracks, examples.where(none), hints, hints, links, examples, person)

    @classmethod
    def joined(cls, parts: Sequence["Evidence"]) -> "Evidence":
        """One table for several episodes, with their tracks in order."""
        names = np.unique(np.concatenate([part.names for part in parts]))
        firsts = np.cumsum([0, *map(len, parts)])
        parts = [
            part._renumbered(np.arange(len(part)) + firsts[number], np.searchsorted(names, part.names), number)
            for number, part in enumerate(parts)
        ]
        tables = {
            name: type(getattr(parts[0], name)).joined([getattr(part, name) for part in parts])
            for name in ("tracks", "faces", "hints", "context", "links", "examples")
        }
        return cls(parts[0].kind, names, example_person=np.concatenate([p.example_person for p in parts]), **tables)

    def without(self, gone: np.ndarray) -> "Evidence":
        """With no hints about the tracks of a mask and no links to them. The tracks keep their rows."""
        hints, context = (table.where(~gone[table.item]) for table in (self.hints, self.context))
        return replace(self, hints=hints, context=context, links=self.links.where(~gone[self.links.pairs].any(axis=1)))

    def where(self, kept: np.ndarray) -> "Evidence":
        """Only the tracks of a mask."""
        part = self.without(~kept)._renumbered(kept.cumsum() - 1, np.arange(len(self.names)), 0)
        return replace(part, tracks=self.tracks.where(kept), faces=self.faces.where(kept))

    def _renumbered(self, item: np.ndarray, person: np.ndarray, first_episode: int) -> "Evidence":
        item, person = item.astype(np.int32), person.astype(np.int32)
        hints, context = (replace(t, item=item[t.item], person=person[t.person]) for t in (self.hints, self.context))
        return replace(
            self,
            tracks=replace(self.tracks, episode=self.tracks.episode + first_episode),
            hints=hints,
            context=context,
            links=replace(self.links, pairs=item[self.links.pairs]),
            example_person=person[self.example_person],
        )
