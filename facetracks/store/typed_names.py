"""Names that a user types, checked and spelled as the show spells them."""

import unicodedata

from facetracks.core.errors import FacetracksError
from facetracks.core.nouns import UNKNOWN
from facetracks.store.results import ShowResult

MAX_NAME_LENGTH = 100


def cast_names(show: ShowResult) -> set[str]:
    """Everybody who speaks or has a face."""
    speakers = (show.merged.get(name, name) for name in show.evidence.names.tolist())
    return {*speakers, *show.naming.name.tolist()} - {UNKNOWN}


def spelled(show: ShowResult, typed: str, replacing: str = "") -> str:
    """The name as the show already spells it, if only letter case or spaces differ."""
    if typed in (cast := cast_names(show)):
        return typed
    name = unicodedata.normalize("NFC", " ".join(typed.split()))
    if not 0 < len(name) <= MAX_NAME_LENGTH or any(unicodedata.category(letter) in ("Cc", "Cs") for letter in name):
        raise FacetracksError(f"A name needs 1 to {MAX_NAME_LENGTH} characters, and no control characters")
    name = {known.casefold(): known for known in sorted({UNKNOWN, *cast} - {replacing})}.get(name.casefold(), name)
    if name in show.merged and show.merged[name] != replacing:
        raise FacetracksError(f"{name} was merged into {show.merged[name]}; undo that first, or use that name")
    return name
