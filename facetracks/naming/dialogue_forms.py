"""Join the forms of one name: "Margot", "Margot Vane", "Vane" and "Marg".

Spelling proposes a join. The turns decide, since relatives share a surname and "Dan" need not be Daniel.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from facetracks.text import english
from facetracks.text.mentions import Form

MIN_SHORT_FORM_LETTERS = 3
# How much likelier one owner must be than two, for each reason to join.
ODDS_FOR_A_FULL_NAME = 0.3
ODDS_FOR_A_SHORT_FORM = 1.0
ODDS_FOR_A_SHARED_PART = 3.0


@dataclass
class _Name:
    forms: list[Form]
    listed: str
    evidence: dict[int, float]  # For the speakers heard near its mentions.
    elsewhere: float  # For all others.

    def __add__(self, other: "_Name") -> "_Name":
        evidence = {
            speaker: self.evidence.get(speaker, self.elsewhere) + other.evidence.get(speaker, other.elsewhere)
            for speaker in self.evidence | other.evidence
        }
        return _Name(self.forms + other.forms, self.listed or other.listed, evidence, self.elsewhere + other.elsewhere)

    def log_likelihood(self, share: np.ndarray) -> float:
        """With an owner who is drawn by share of lines."""
        shares = share[list(self.evidence)]
        terms = np.log(shares) + list(self.evidence.values())
        return float(np.logaddexp.reduce(terms, initial=self.elsewhere + math.log(max(1 - shares.sum(), 1e-9))))


def join_forms(
    evidence: Mapping[Form, dict[int, float]], listed: Mapping[Form, str], share: np.ndarray
) -> list[list[Form]]:
    """Group the forms. `evidence` is each form's log-ratio by speaker, and `share` each speaker's share of lines."""
    names = {f: _Name([f], listed.get(f, ""), fits, min([0, *fits.values()])) for f, fits in evidence.items()}
    first_forms: dict[str, Form] = {}
    same_listed = [(first_forms.setdefault(name, form), form, 0.0) for form, name in listed.items()]
    for form, other, needed in (*same_listed, *_proposals(list(evidence))):
        a, b = names[form], names[other]
        if a is b or (a.listed and b.listed and a.listed != b.listed):
            continue
        joined = a + b
        log_odds = joined.log_likelihood(share) - a.log_likelihood(share) - b.log_likelihood(share)
        if not needed or log_odds >= math.log(needed):
            names |= dict.fromkeys(joined.forms, joined)
    return [name.forms for form, name in names.items() if form == name.forms[0]]


def _proposals(forms: Sequence[Form]) -> Iterator[tuple[Form, Form, float]]:
    """Pairs that may be one name, the surest first, with the odds that each needs."""
    said = set(forms)
    full = [form for form in forms if form[0] not in english.SPOUSE_TITLES]
    firsts = [(form[:cut], form) for form in full for cut in range(1, len(form))]
    lasts = [(form[cut:], form) for form in full for cut in range(1, len(form))]
    wholes = Counter(part for part, _ in firsts + lasts)
    for part, form in firsts + lasts:
        if part in said:
            yield part, form, ODDS_FOR_A_FULL_NAME if wholes[part] == 1 else ODDS_FOR_A_SHARED_PART

    beginning_with = defaultdict(list)
    for form in full:
        for letters in range(MIN_SHORT_FORM_LETTERS, len(form[0]) + 1):
            beginning_with[form[0][:letters]].append(form)
    for short in (form for form in forms if len(form) == 1):
        for ending in english.SHORT_FORM_ENDINGS:
            for form in beginning_with.get(short[0].removesuffix(ending), ()):
                if len(form[0]) >= len(short[0]) and form[0] != short[0]:
                    yield short, form, ODDS_FOR_A_SHORT_FORM


def spelling(written: Mapping[Form, Counter[str]]) -> str:
    """The full name if both its ends are also said alone, and otherwise the commonest form."""
    commonest = max(written, key=lambda form: written[form].total())
    full = [
        form
        for form in written
        if len(form) > 1 and form[:1] in written and form[1:] in written and commonest in (form[:1], form[1:])
    ]
    spellings = written[max(full, key=lambda form: written[form].total(), default=commonest)]
    return max(spellings, key=lambda text: (not text.isupper() and not text.islower(), spellings[text]))
