"""Who a correction is about. A person keeps the name that they were first known by, whatever they are shown as."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from facetracks.core.nouns import UNKNOWN
from facetracks.store.corrections import Correction
from facetracks.text.names import name_key


def spelling_key(name: str) -> str:
    """Equal for names that differ only in case, accents, spaces and punctuation."""
    return name_key(name) or name.casefold()


def person_shown_as(name: str, shown: Mapping[str, str]) -> str | None:
    """Of several merged people, the one into whom the others went."""
    if name == UNKNOWN:
        return UNKNOWN
    people = [person for person, label in shown.items() if spelling_key(label) == spelling_key(name)]
    return next((person for person in people if shown[person] == name), people[0] if people else None)


def replay(
    corrections: Iterable[Correction], speakers: Sequence[str], respelled: Mapping[str, str] | None = None
) -> tuple[list[Correction], dict[str, str]]:
    """The corrections of one show with their people filled in, and how each person is shown after them.

    A correction that names no person is about whoever was shown under its name when it was made.
    """
    shown, speaking = {name: name for name in (*speakers, UNKNOWN)}, set(speakers)
    spellings = {spelling_key(name): name for name in shown} | {
        spelling_key(old): new for old, new in (respelled or {}).items()
    }

    def known(person: str) -> str:
        person = person if person in shown else spellings.setdefault(spelling_key(person), person)
        shown.setdefault(person, person)
        return person

    filled: list[Correction] = []
    for correction in corrections:
        if correction.kind in ("name", "speaker"):
            person = known(correction.person or person_shown_as(correction.name, shown) or correction.name)
            speaks = correction.speaks or person in speaking
            if (person, speaks) != (correction.person, correction.speaks):
                correction = replace(correction, person=person, speaks=speaks)
        elif correction.kind == "merge" and filled and _is_same_merge(filled[-1], correction):
            correction = replace(correction, person=filled[-1].person, into=filled[-1].into)
        elif correction.kind == "merge":
            person = known(correction.person or person_shown_as(correction.old_name, shown) or correction.old_name)
            into = correction.into if correction.person else person_shown_as(correction.name, shown)
            into = known(into) if into and shown[known(into)] != shown[person] else ""
            old, new = shown[person], shown[into] if into else correction.name
            for other in [other for other, label in shown.items() if label == old]:
                del shown[other]  # They go to the end, behind whoever has the new name already.
                shown[other] = new
            correction = replace(correction, person=person, into=into)
        filled.append(correction)
    del shown[UNKNOWN]
    return filled, shown


def _is_same_merge(first: Correction, second: Correction) -> bool:
    """A merge is stored once for each episode."""
    return all(getattr(first, name) == getattr(second, name) for name in ("kind", "action", "name", "old_name"))
