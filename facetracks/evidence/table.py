"""All that naming knows about the tracks of an episode, or of a whole show."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np

_TRACK_NUMBERS = ("weak_track", "heard_track", "cannot_link", "must_link")
_NAME_NUMBERS = ("weak_name", "heard_name")
_SHARP_PIXELS = 120  # A larger face is no easier to recognise.


def face_traits(length: np.ndarray, quality: np.ndarray, turn: np.ndarray, height: np.ndarray) -> np.ndarray:
    """SFace gives longer vectors to faces that it finds clear, which says most about how far to trust them."""
    logs = np.log(np.maximum([length, quality, np.minimum(height, _SHARP_PIXELS)], 1e-6))
    return np.stack([logs[0], logs[1], turn, logs[2]], axis=1).astype(np.float32)


@dataclass(frozen=True)
class Evidence:
    kind: str  # Of the descriptors: "neural", "classic", or "own" and their length.
    names: np.ndarray  # The characters who speak.

    # A row for each track.
    ids: np.ndarray
    start: np.ndarray
    end: np.ndarray
    descriptor: np.ndarray  # Unit length.
    extremes: np.ndarray  # (n, 2, d): the descriptors of its clearest and its poorest view.
    traits: np.ndarray  # (n, 4): what says how far the descriptor can be trusted.
    background: np.ndarray  # Log-odds of a stranger, from how small the face is.

    # Weak labels: a row for each track and each character that it may show.
    weak_track: np.ndarray
    weak_name: np.ndarray
    weak_confidence: np.ndarray
    weak_line: np.ndarray  # Within the episode's speech.

    # A row for each track and each character who speaks about then.
    heard_track: np.ndarray
    heard_name: np.ndarray
    heard_weight: np.ndarray

    cannot_link: np.ndarray
    must_link: np.ndarray
    must_firm: np.ndarray
    must_weight: np.ndarray
    must_reason: np.ndarray

    def __len__(self) -> int:
        return len(self.descriptor)

    @classmethod
    def of_faces(cls, kind: str, descriptor: np.ndarray, traits: np.ndarray) -> "Evidence":
        """Faces that belong to no episode, with no labels and no links."""
        zeros, none, no_pairs = np.zeros(len(descriptor), np.float32), np.zeros(0, int), np.zeros((0, 2), int)
        return cls(
            kind=kind,
            names=np.zeros(0, str),
            ids=np.arange(len(descriptor)).astype(str),
            start=zeros,
            end=zeros,
            descriptor=descriptor.astype(np.float32),
            extremes=np.stack([descriptor, descriptor], axis=1).astype(np.float16),
            traits=traits.astype(np.float32),
            background=zeros,
            weak_track=none,
            weak_name=none,
            weak_confidence=zeros[:0],
            weak_line=none,
            heard_track=none,
            heard_name=none,
            heard_weight=zeros[:0],
            cannot_link=no_pairs,
            must_link=no_pairs,
            must_firm=np.zeros(0, bool),
            must_weight=zeros[:0],
            must_reason=np.zeros(0, str),
        )

    @classmethod
    def joined(cls, parts: Sequence["Evidence"]) -> "Evidence":
        """One table for several episodes, with their tracks in order."""
        parts = [part for part in parts if len(part)] or parts[:1]
        names = np.unique(np.concatenate([part.names for part in parts]))
        offsets = np.cumsum([0, *map(len, parts)])

        def column(name: str) -> np.ndarray:
            values = [getattr(part, name) for part in parts]
            if name in _TRACK_NUMBERS:
                values = [value + offset for value, offset in zip(values, offsets, strict=False)]
            if name in _NAME_NUMBERS:
                values = [np.searchsorted(names, part.names)[value] for value, part in zip(values, parts, strict=True)]
            return np.concatenate(values)

        return cls(parts[0].kind, names, **{field.name: column(field.name) for field in fields(cls)[2:]})
