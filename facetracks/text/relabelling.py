"""Labels that the transcript itself explains: names cut short, inverted or declined, and strangers who give theirs."""

import re
from collections import Counter
from dataclasses import replace

from facetracks.core.nouns import SpeakerKind
from facetracks.text.names import name_key, parse_speaker
from facetracks.text.spellings import MAX_SHORT_FORM_LETTERS, shortens
from facetracks.text.turns import Turn
from facetracks.text.words import proper_nouns

MIN_ABBREVIATED_SHARE = 0.7  # Of the turns under short names in capitals, for those to be abbreviations.
MIN_FULL_FORM_RATIO = 3  # The text must use the full name this many times as often as the label.
MAX_TURNS_APART = 6  # Further apart than this, two turns under "Man" may be two men.
MAX_TURNS_UNTIL_NAMED = 30  # About two scenes: an act may end on the introduction.

_GENITIVE = re.compile(r"[аяыи]\b", re.I)  # The endings of Russian names.
_NOMINATIVE = re.compile(r"[аяйь]\b", re.I)
_INTRODUCTION = re.compile(r"\b(?:I am|I['’]m|[Mm]y name(?: is|['’]s)|[Cc]all me) ([^\W\d_]+)(?![\w'’])")


def expand_abbreviations(turns: list[Turn], text: str) -> tuple[list[Turn], list[str]]:
    """Where a transcript cuts all its labels short, take the full names from its dialogue and stage directions."""
    labels = Counter(turn.speaker for turn in turns if turn.kind in ("character", "voice"))
    short = {label for label in labels if label.isupper() and label.isalpha() and len(label) <= MAX_SHORT_FORM_LETTERS}
    if sum(labels[label] for label in short) < MIN_ABBREVIATED_SHARE * labels.total():
        return turns, []
    mentions = proper_nouns([" ".join(text.split())])
    taken = set(map(name_key, labels))
    full_names = {}
    for label in sorted(short):
        for word, count in mentions.most_common():
            fits = shortens(name_key(label), name_key(word)) and name_key(word) not in taken
            if fits and count >= max(MIN_FULL_FORM_RATIO * mentions[label.title()], 2):
                full_names[label] = word
                taken.add(name_key(word))
                break
    if len(full_names) < 2:  # One alone is more likely a short name beside somebody else's long one.
        return turns, []
    notes = [f"read {label} as {name} (an abbreviation)" for label, name in full_names.items()]
    return [replace(turn, speaker=full_names.get(turn.speaker, turn.speaker)) for turn in turns], notes


def restore_names(turns: list[Turn]) -> tuple[list[Turn], list[str]]:
    """`Reed, Ada` is one person if neither Reed nor Ada ever speaks alone, and `Голос Анны` is the voice of Анна."""
    labels = Counter((turn.speaker, turn.kind) for turn in turns)
    characters = {name_key(label): label for label, kind in labels if kind == "character"}
    restored: dict[str, tuple[str, SpeakerKind, str]] = {}
    for (label, kind), count in labels.items():
        parts = label.split(", ")
        if kind == "group" and count > 1 and len(parts) == 2 and characters.keys().isdisjoint(map(name_key, parts)):
            name, own_kind = parse_speaker(" ".join(reversed(parts)))
            if own_kind == "character":
                restored[label] = name, own_kind, "the surname stands first"
        elif kind == "voice" and name_key(label) not in characters and (stem := _GENITIVE.sub("", label)) != label:
            owners = [name for name in characters.values() if name_key(_NOMINATIVE.sub("", name)) == name_key(stem)]
            if len(owners) == 1:
                restored[label] = owners[0], kind, "the genitive"
    notes = [f"read {label} as {name} ({reason})" for label, (name, _, reason) in restored.items()]
    return [
        replace(turn, speaker=new[0], kind=new[1]) if (new := restored.get(turn.speaker)) else turn for turn in turns
    ], notes


def name_introduced(turns: list[Turn]) -> tuple[list[Turn], list[str]]:
    """Transcribers write MAN until he says "I am Ivo", and IVO from then on. Give him his name from the start."""
    turns, notes = list(turns), []
    first_turn: dict[str, int] = {}
    for number, turn in enumerate(turns):
        if turn.kind == "character":
            first_turn.setdefault(name_key(turn.speaker), number)
    for number, turn in enumerate(turns):
        introduction = _INTRODUCTION.search(turn.text) if turn.kind == "generic" else None
        named_at = first_turn.get(name_key(introduction[1]), 0) if introduction else 0
        if not number < named_at <= number + MAX_TURNS_UNTIL_NAMED:
            continue
        name, last = turns[named_at].speaker, number
        for earlier in range(number, -1, -1):
            if last - earlier > MAX_TURNS_APART or turns[earlier].scene != turn.scene:
                break
            if turns[earlier].speaker == turn.speaker:
                turns[earlier], last = replace(turns[earlier], speaker=name, kind="character"), earlier
        notes.append(f"read {turn.speaker} as {name} in the scene where they introduce themselves")
    return turns, notes
