"""All that naming knows about the tracks and lines of a show, in three shapes: embeddings, hints and links."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from enum import IntEnum
from typing import Self

import numpy as np

_SHARP_PIXELS = 120  # A larger face is no easier to recognise.
_BACK_OF_HEAD = 1 / 3  # Of a face's probability. Between this and a half are many true profiles.
FIRM_LOG_ODDS = 4.0  # A must-link this strong is right about 99 times in 100.
VOICE_LENGTH = 192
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
    TURN = 8  # How one line follows on another.
    VOICE = 9  # The face's lines sound like the character's.
    DIALOGUE = 10  # Its owner is called by that name.
    GIVEN = 11  # The user's own link or label.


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

    @classmethod
    def empty(cls) -> "Links":
        return cls(np.zeros((0, 2), int), np.zeros(0, np.float32), np.zeros(0, np.int8))

    @property
    def cannot(self) -> "Links":
        return self.where(self.log_odds < 0)

    @property
    def splits(self) -> np.ndarray:
        """The pairs of parts that the user cut apart."""
        return self.pairs[self.source == Source.SPLIT]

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

    @property
    def is_back(self) -> np.ndarray:
        return self.shows_face < _BACK_OF_HEAD


@dataclass(frozen=True)
class HeardLines(_Table):
    """What is stored of an episode's voices."""

    number: np.ndarray  # Within the episode's speech, rising.
    vectors: np.ndarray  # Unit length.
    seconds: np.ndarray  # Of sound that each vector describes; 0 for silence.
    after_dash: np.ndarray  # The line is a further speaker's part of a cue.


@dataclass(frozen=True)
class Lines(_Table):
    episode: np.ndarray
    number: np.ndarray  # Within the episode's speech; -1 for a voice of a saved cast.
    middle: np.ndarray  # Its time.
    vectors: np.ndarray
    seconds: np.ndarray
    person: np.ndarray  # Whom a text or a saved cast gives it to; -1 for nobody.

    @classmethod
    def empty(cls) -> "Lines":
        none = np.zeros(0, int)
        return cls(none, none, np.zeros(0), np.zeros((0, VOICE_LENGTH), np.float16), np.zeros(0, np.float32), none)


@dataclass(frozen=True)
class Evidence:
    """Tracks are numbered by their row in `tracks` and `faces`, and lines by theirs in `lines`."""

    kind: str  # Of the descriptors: "neural", "classic", or the user's "own 128" or "network ...".
    names: np.ndarray  # Of the people who speak or have example faces, sorted.
    tracks: Tracks
    faces: Embedding
    hints: Hints
    context: Hints  # Odds that are added to a person's prior.
    links: Links
    examples: Embedding  # Faces from photos and saved casts.
    example_person: np.ndarray
    lines: Lines = field(default_factory=Lines.empty)  # Those whose voices were described.
    spoken: Links = field(default_factory=Links.empty)  # A track, and a line that it does or does not speak.
    turns: Links = field(default_factory=Links.empty)  # Two lines.

    def __len__(self) -> int:
        return len(self.tracks)

    @classmethod
    def of_examples(cls, kind: str, name: np.ndarray, descriptor: np.ndarray, traits: np.ndarray) -> "Evidence":
        """No tracks, and these named faces."""
        names, person = np.unique(name.astype(str), return_inverse=True)
        examples, none, zeros = Embedding.of_stills(descriptor, traits), np.zeros(0, int), np.zeros(0, np.float32)
        tracks = Tracks(none.astype(str), none, zeros, zeros, zeros.reshape(0, 4), zeros, zeros)
        hints = Hints.of(Source.SPEECH, none, none, zeros)
        return cls(kind, names, tracks, examples.where(none), hints, hints, Links.empty(), examples, person)

    def with_names(self, names: np.ndarray) -> "Evidence":
        """With these people too."""
        names = np.union1d(self.names, names)
        return replace(self._renumbered(np.arange(len(self)), np.searchsorted(names, self.names)), names=names)

    def with_example_voices(self, name: np.ndarray, vectors: np.ndarray, seconds: np.ndarray) -> "Evidence":
        evidence, none = self.with_names(name), np.full(len(name), -1)
        return replace(
            evidence, lines=Lines(none, none, none * 0.0, vectors, seconds, np.searchsorted(evidence.names, name))
        )

    @classmethod
    def joined(cls, parts: Sequence["Evidence"]) -> "Evidence":
        """One table for several episodes, with their tracks in order."""
        names = np.unique(np.concatenate([part.names for part in parts]))
        firsts, lines = np.cumsum([(0, 0), *((len(part), len(part.lines)) for part in parts)], axis=0).T
        parts = [
            part._renumbered(np.arange(len(part)) + firsts[n], np.searchsorted(names, part.names), n, lines[n])
            for n, part in enumerate(parts)
        ]
        tables = {
            name: type(getattr(parts[0], name)).joined([getattr(part, name) for part in parts])
            for name in ("tracks", "faces", "hints", "context", "links", "examples", "lines", "spoken", "turns")
        }
        return cls(parts[0].kind, names, example_person=np.concatenate([p.example_person for p in parts]), **tables)

    def without(self, gone: np.ndarray) -> "Evidence":
        """With no hints about the tracks of a mask and no links to them. The tracks keep their rows."""
        hints, context = (table.where(~gone[table.item]) for table in (self.hints, self.context))
        links = self.links.where(~gone[self.links.pairs].any(axis=1))
        spoken = self.spoken.where(~gone[self.spoken.pairs[:, 0]])
        return replace(self, hints=hints, context=context, links=links, spoken=spoken)

    def where(self, kept: np.ndarray) -> "Evidence":
        """Only the tracks of a mask."""
        part = self.without(~kept)._renumbered(kept.cumsum() - 1, np.arange(len(self.names)))
        return replace(part, tracks=self.tracks.where(kept), faces=self.faces.where(kept))

    def _renumbered(
        self, item: np.ndarray, person: np.ndarray, first_episode: int = 0, first_line: int = 0
    ) -> "Evidence":
        item, person = item.astype(np.int32), person.astype(np.int32)
        hints, context = (replace(t, item=item[t.item], person=person[t.person]) for t in (self.hints, self.context))
        lines, (track, line) = self.lines, self.spoken.pairs.T
        return replace(
            self,
            tracks=replace(self.tracks, episode=self.tracks.episode + first_episode),
            hints=hints,
            context=context,
            links=replace(self.links, pairs=item[self.links.pairs]),
            example_person=person[self.example_person],
            lines=replace(lines, episode=lines.episode + first_episode, person=np.append(person, -1)[lines.person]),
            spoken=replace(self.spoken, pairs=np.column_stack([item[track], line + first_line])),
            turns=replace(self.turns, pairs=self.turns.pairs + first_line),
        )
