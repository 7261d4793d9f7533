"""Names that a user types, checked and spelled as the show spells them."""

import unicodedata
from typing import Any

from facetracks.core.errors import FacetracksError
from facetracks.core.labels import PERSON_LABEL
from facetracks.core.nouns import UNKNOWN
from facetracks.store.identities import person_shown_as, spelling_key
from facetracks.store.results import ShowResult

MAX_NAME_LENGTH = 100


def cast_names(show: ShowResult) -> set[str]:
    """Everybody who speaks or has a face."""
    speakers = (show.shown[name] for name in show.evidence.names.tolist())
    heard = (found.speaker for episode in show.episodes for found in episode.speakers.values())
    return {*speakers, *heard, *(track.name for track in show.tracks.values())} - {UNKNOWN, ""}


def spelled(show: ShowResult, typed: str, replacing: str = "") -> str:
    """The name as the show already spells it, if only letter case, accents, spaces or punctuation differ."""
    if typed in (cast := cast_names(show)):
        return typed
    name = unicodedata.normalize("NFC", " ".join(typed.split()))
    if not 0 < len(name) <= MAX_NAME_LENGTH or any(unicodedata.category(letter) in ("Cc", "Cs") for letter in name):
        raise FacetracksError(f"A name needs 1 to {MAX_NAME_LENGTH} characters, and no control characters")
    if PERSON_LABEL.fullmatch(name):
        raise FacetracksError(f"{name} stands for somebody who has no name yet; type a name")
    key = spelling_key(name)
    if known := [other for other in sorted({UNKNOWN, *cast} - {replacing}) if spelling_key(other) == key]:
        return known[0]
    # A renamed character may take the name that another has given up, so that two can swap.
    for person, shown in () if replacing else show.renames.items():
        if spelling_key(person) == key:
            raise FacetracksError(f"{name} is now called {shown}; undo that first, or use that name")
    return name


def identity(show: ShowResult, name: str, row: int | None = None) -> dict[str, Any]:
    """The fields of a correction that say who is shown as `name`. Among merged people, the track at `row` decides."""
    person = person_shown_as(name, show.shown) or name
    if row is not None and show.shown.get(show.answers.get(row, "")) == name:
        person = show.answers[row]
    elif row is not None and show.naming.guess[row] == name and show.naming.source[row] != "stranger":
        person = show.naming.people[show.naming.likeliest[row]]
    return {"person": str(person), "speaks": person in show.evidence.names}
