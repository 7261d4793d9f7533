"""Find the person or the episode that a user typed, and the shots that fit a question."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches

from facetracks.analysis.shots import Shot
from facetracks.core.errors import FacetracksError
from facetracks.store.identities import spelling_key
from facetracks.text.words import plain_words

Typed = str | Iterable[str] | None  # One name, several or none.

_MAX_LISTED = 12
_NEAR = 0.7  # The share of letters that a misspelt name has right. Lower: more suggestions.


@dataclass(frozen=True)
class Query:
    """A shot must fit every field, and any one of `scales`."""

    seen: Collection[str] = ()
    not_seen: Collection[str] = ()
    heard: Collection[str] = ()
    scales: Collection[str] = ()

    def fits(self, shot: Shot) -> bool:
        return (
            all(name in shot.seen for name in self.seen)
            and not any(name in shot.seen for name in self.not_seen)
            and all(name in shot.heard for name in self.heard)
            and (not self.scales or shot.scale in self.scales)
        )


def listed(typed: Typed) -> list[str]:
    return [typed] if isinstance(typed, str) else list(typed or ())


def people_meant(typed: Typed, names: Sequence[str], kind: str = "character") -> list[str]:
    """A part of a name must be whole words, so that Ann is not Joanna, nor Person 1 Person 12."""

    def holding(text: str) -> list[str]:
        words = set(plain_words(text))
        return [name for name in names if words and words <= set(plain_words(name))]

    return list(dict.fromkeys(_the_one(text, names, holding(text), kind) for text in listed(typed)))


def episodes_meant(typed: Typed, names: Sequence[str]) -> list[str]:
    """In the run's order; all if none is typed. Any part of a name will do."""

    def holding(text: str) -> list[str]:
        return [name for name in names if spelling_key(text) in spelling_key(name)]

    meant = {_the_one(text, names, holding(text), "episode") for text in listed(typed)}
    return [name for name in names if name in meant or not meant]


def _the_one(typed: str, names: Sequence[str], holding: list[str], kind: str) -> str:
    """As written; else whatever its case, accents, spaces and punctuation; else the only name `holding` it."""
    if typed in names:
        return typed
    matching = [name for name in names if spelling_key(name) == spelling_key(typed)] or holding
    if len(matching) == 1:
        return matching[0]
    if matching:
        raise FacetracksError(f"{typed!r} names more than one {kind}: there are {_listing(matching)}")
    words = set(plain_words(typed))
    if len(held := [name for name in names if (own := set(plain_words(name))) and own < words]) > 1:
        raise FacetracksError(f"{typed!r} holds several names: give {_listing(held, ' and ')} one at a time")
    forms = {name: [spelling_key(name), *plain_words(name)] for name in names}
    near = [name for name in names if get_close_matches(spelling_key(typed), forms[name], cutoff=_NEAR)]
    advice = f"did you mean {_listing(near, ' or ')}?" if near else f"there are {_listing(names) or 'none'}"
    raise FacetracksError(f"{typed!r} names no {kind}: {advice}")


def _listing(names: Sequence[str], separator: str = ", ") -> str:
    return separator.join([*names[:_MAX_LISTED], *["…"] * (len(names) > _MAX_LISTED)])
