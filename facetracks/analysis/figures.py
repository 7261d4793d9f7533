"""The figures of docs/statistics.md, and how those of episodes add up."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, TypeVar

from facetracks.analysis.presence_table import UNATTRIBUTED
from facetracks.core.labels import PERSON_LABEL
from facetracks.core.nouns import UNKNOWN

Pair = tuple[str, str]
Kind = Literal["character", "numbered", "unknown", "unattributed"]
Attributes = Mapping[str, Mapping[str, str]]  # By label, then by key.

_Figures = TypeVar("_Figures")
_Key = TypeVar("_Key", str, Pair)


@dataclass(frozen=True)
class CharacterPresence:
    """None is what was not measured."""

    screen_seconds: float | None = None
    speaking_on_screen_seconds: float | None = None  # Of their lines, while their face is in the picture.
    speaking_off_screen_seconds: float | None = None  # The rest: their face is not seen, though they may be in view.
    shots: int | None = None
    scenes: int | None = None  # In which they are seen or speak.
    screen_seconds_low: float | None = None
    screen_seconds_high: float | None = None
    close_seconds: float | None = None
    medium_seconds: float | None = None
    long_seconds: float | None = None
    speaking_seconds: float | None = None
    listening_seconds: float | None = None  # Seen and silent, while somebody else speaks.


@dataclass(frozen=True)
class PairPresence:
    seconds: float = 0.0  # In which both faces are in the picture.
    scenes: int = 0


@dataclass(frozen=True)
class Exchange:
    """What one person does while or after another speaks."""

    answers: int = 0
    listening_seconds: float = 0.0


@dataclass(frozen=True)
class GroupPresence:
    """Of the people who share the value of an attribute."""

    screen_seconds: float  # In which any of them is seen.
    summed_screen_seconds: float
    speaking_seconds: float | None


@dataclass
class Presence:
    """Of one episode or of several. People and pairs are ordered by their time on screen, longest first."""

    characters: dict[str, CharacterPresence]  # Named and numbered people.
    rest: dict[str, CharacterPresence]  # UNKNOWN faces and UNATTRIBUTED speech.
    pairs: dict[Pair, PairPresence]  # Each in alphabetical order.
    exchanges: dict[Pair, Exchange]  # The second is the speaker.
    groups: dict[Pair, GroupPresence]  # By attribute and value, which is empty for those who have none.
    seconds: float  # Of video that was watched.
    heard_seconds: dict[Kind, float]  # Of those, the seconds in episodes where each kind's speech was measured.
    shots: int
    scenes: int

    def __post_init__(self) -> None:
        self.characters = _longest_first(self.characters, lambda one: (one.screen_seconds, one.speaking_seconds or 0))
        self.pairs = _longest_first(self.pairs, lambda pair: (pair.seconds, pair.scenes))
        order = sorted(self.groups, key=lambda key: (key[0], not key[1], -self.groups[key].screen_seconds))
        self.groups = {key: self.groups[key] for key in order}

    def exchange(self, name: str, speaker: str) -> Exchange | None:
        """None unless the speech of both was measured."""
        if any(self.characters[one].speaking_seconds is None for one in (name, speaker)):
            return None
        return self.exchanges.get((name, speaker), Exchange())

    def screen_share(self, seconds: float | None) -> float | None:
        return None if seconds is None else seconds / self.seconds

    def speaking_share(self, seconds: float | None, kind: Kind = "character") -> float | None:
        return None if seconds is None else seconds / self.heard_seconds[kind]


def kind_of(label: str) -> Kind:
    if label in (UNKNOWN, UNATTRIBUTED):
        return "unknown" if label == UNKNOWN else "unattributed"
    return "numbered" if PERSON_LABEL.fullmatch(label) else "character"


def caption(label: str) -> str:
    """What pages and drawings call a row."""
    return {UNKNOWN: "Other faces", UNATTRIBUTED: "Unattributed speech"}.get(label, label)


def summed(parts: Sequence[Presence]) -> Presence:
    return Presence(
        _by_key(part.characters for part in parts),
        _by_key(part.rest for part in parts),
        _by_key(part.pairs for part in parts),
        _by_key(part.exchanges for part in parts),
        _by_key(part.groups for part in parts),
        sum(part.seconds for part in parts),
        {kind: sum(part.heard_seconds[kind] for part in parts) for kind in parts[0].heard_seconds},
        sum(part.shots for part in parts),
        sum(part.scenes for part in parts),
    )


def _by_key(parts: Iterable[Mapping[_Key, _Figures]]) -> dict[_Key, _Figures]:
    entries = defaultdict(list)
    for part in parts:
        for key, figures in part.items():
            entries[key].append(figures)
    columns = {key: zip(*(vars(figures).values() for figures in own), strict=True) for key, own in entries.items()}
    return {key: type(own[0])(*map(_sum_of_measured, columns[key])) for key, own in entries.items()}


def _sum_of_measured(values: Iterable[float | None]) -> float | None:
    measured = [value for value in values if value is not None]
    return sum(measured) if measured else None


def _longest_first(entries: dict[_Key, _Figures], sizes: Callable[[_Figures], tuple]) -> dict[_Key, _Figures]:
    """Equals stand in alphabetical order."""
    return {key: entries[key] for key in sorted(sorted(entries), key=lambda key: sizes(entries[key]), reverse=True)}
