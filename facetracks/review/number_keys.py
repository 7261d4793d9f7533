"""Who the keys 1 to 9 stand for. A key belongs to a person, whatever they come to be called, and is stored."""

from contextlib import suppress
from pathlib import Path

from facetracks.core.errors import OutputError
from facetracks.store.identities import person_shown_as
from facetracks.store.results import ShowResult
from facetracks.store.stages import Store, fingerprint
from facetracks.store.typed_names import cast_names

_KEYS = 9


def key_owners(out: Path, show: ShowResult) -> list[str]:
    """For each key from 1, the name that its person was first known by. The person may be gone from the show."""
    store, stage = Store(out), f"keys-{fingerprint(show.name)}"
    before = store.load_json(stage, list[str]) or []
    owners, present = list(before), cast_names(show)
    for name in show.screen_time():
        if name in present and all(show.shown.get(owner) != name for owner in owners):
            gone = [key for key, owner in enumerate(owners) if show.shown.get(owner) not in present]
            person = person_shown_as(name, show.shown) or name
            if len(owners) < _KEYS:
                owners.append(person)
            elif gone:
                owners[gone[0]] = person
    if owners != before:
        with suppress(OutputError):  # Results that cannot be written to can still be looked at.
            store.save_json(stage, owners)
    return owners
