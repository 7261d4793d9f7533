"""Join the forms of one name: "Margot", "Margot Vane", "Vane" and "Marg".

Spelling proposes a join. The turns decide, since relatives share a surname and "Dan" need not be Daniel.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from facetracks.text import english
from facetracks.text.mentions import MAX_NAME_LETTERS, Form

MIN_SHORT_FORM_LETTERS = 3
MAX_LONGER_FORMS = 10  # The commonest ones are tried for a short form.
# How much likelier one owner must be than two, for each reason to join.
ODDS_FOR_THE_SAME_TITLE = 0.05  # Doctor Vane and Doctor Margot Vane
ODDS_FOR_A_FIRST_NAME = 0.05
ODDS_FOR_ANOTHER_TITLE = 0.2
ODDS_FOR_A_SURNAME = 0.3
ODDS_FOR_A_SHORT_FORM = 0.3
ODDS_FOR_A_PET_FORM = 3.0
ODDS_FOR_A_SHARED_SURNAME = 3.0


class Titled(NamedTuple):
    """Titles are kept apart at first: Doctor Vane may be the mother of Ensign Vane."""

    title: str
    form: Form


@dataclass
class _Name:
    forms: list[Titled]
    listed: str
    evidence: dict[int, float]  # For the speakers heard near its mentions.
    elsewhere: float  # For all others.

    def __add__(self, other: "_Name") -> "_Name":
        evidence = {
            speaker: self.evidence.get(speaker, self.elsewhere) + other.evidence.get(speaker, other.elsewhere)
            for speaker in self.evidence | other.evidence
        }
        return _Name(self.forms + other.forms, self.listed or other.listed, evidence, self.elsewhere + other.elsewhere)

    def conflicts_with(self, other: "_Name") -> bool:
        """Two listed names are two people, and so are two full names that begin differently."""
        if self.listed and other.listed:
            return self.listed != other.listed
        own, others = ({form[0] for _, form in name.forms if form[1:]} for name in (self, other))
        return bool(own and others) and not any(a.startswith(b) or b.startswith(a) for a in own for b in others)

    def log_likelihood(self, share: np.ndarray) -> float:
        """With an owner who is drawn by share of lines."""
        shares = share[list(self.evidence)]
        terms = np.log(shares) + list(self.evidence.values())
        return float(np.logaddexp.reduce(terms, initial=self.elsewhere + math.log(max(1 - shares.sum(), 1e-9))))


def join_forms(
    evidence: Mapping[Titled, dict[int, float]], listed: Mapping[Form, str], share: np.ndarray
) -> list[list[Titled]]:
    """Group the forms, which come the commonest first.

    `evidence` is each form's log-ratio by speaker, and `share` is each speaker's share of the lines.
    """
    names = {
        key: _Name([key], listed.get(key.form, ""), fits, min([0, *fits.values()])) for key, fits in evidence.items()
    }
    usual = {key.form: key for key in reversed(list(evidence))}
    same_listed = {listed[form]: key for form, key in usual.items() if form in listed}
    proposals = [(same_listed[listed[key.form]], key, 0.0) for key in evidence if key.form in listed]
    surnames = ((Titled(key.title, key.form[-1:]), key) for key in evidence if key.title)
    proposals += [(surname, key, ODDS_FOR_THE_SAME_TITLE) for surname, key in surnames if surname in evidence]
    proposals += [(usual[key.form], key, ODDS_FOR_ANOTHER_TITLE) for key in evidence]
    proposals += [(usual[a], usual[b], needed) for a, b, needed in _proposals(list(reversed(usual)))]
    for key, other, needed in proposals:
        a, b = names[key], names[other]
        if a is b or (needed and a.conflicts_with(b)):
            continue
        joined = a + b
        log_odds = joined.log_likelihood(share) - a.log_likelihood(share) - b.log_likelihood(share)
        if not needed or log_odds >= math.log(needed):
            names |= dict.fromkeys(joined.forms, joined)
    return [name.forms for key, name in names.items() if key == name.forms[0]]


def _proposals(forms: Sequence[Form]) -> Iterator[tuple[Form, Form, float]]:
    """Pairs that may be one name, the surest first, with the odds that each needs."""
    said = set(forms)
    full = [form for form in forms if form[0] not in english.SPOUSE_TITLES]
    firsts = [(form[:cut], form) for form in full for cut in range(1, len(form))]
    lasts = [(form[cut:], form) for form in full for cut in range(1, len(form))]
    yield from ((part, form, ODDS_FOR_A_FIRST_NAME) for part, form in firsts if part in said)
    bearers = Counter(part for part, _ in lasts)
    for part, form in lasts:
        if part in said:
            yield part, form, ODDS_FOR_A_SURNAME if bearers[part] == 1 else ODDS_FOR_A_SHARED_SURNAME

    beginning_with = defaultdict(list)
    for form in full:
        for letters in range(MIN_SHORT_FORM_LETTERS, min(len(form[0]), MAX_NAME_LETTERS) + 1):
            beginning_with[form[0][:letters]].append(form)
    for short in (form for form in forms if len(form) == 1):
        stems = {short[0].removesuffix(ending): ODDS_FOR_A_PET_FORM for ending in english.PET_FORM_ENDINGS}
        for stem, needed in (stems | {short[0]: ODDS_FOR_A_SHORT_FORM}).items():
            for form in beginning_with.get(stem, ())[:MAX_LONGER_FORMS]:
                if len(form[0]) >= len(short[0]) and form[0] != short[0]:
                    yield short, form, needed


def spelling(written: Mapping[Form, Counter[str]]) -> str:
    """The full name if both its ends are also said alone, and otherwise the commonest form."""
    commonest = max(written, key=lambda form: written[form].total())
    full = [
        form
        for form in written
        if len(form) > 1 and form[:1] in written and form[1:] in written and commonest in (form[:1], form[1:])
    ]
    return written[max(full, key=lambda form: written[form].total(), default=commonest)].most_common(1)[0][0]
