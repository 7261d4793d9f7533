"""One name for each character, across a season."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import groupby

from rapidfuzz import process
from rapidfuzz.distance import OSA

from facetracks.core.nouns import UNKNOWN, Speech
from facetracks.text.cast_list import CastList
from facetracks.text.names import ANYBODY, name_key
from facetracks.text.spellings import (
    MAX_SHORT_FORM_LETTERS,
    MAX_TYPO_EDITS,
    Speaker,
    both_speak_much,
    same_character,
    share_an_episode,
)
from facetracks.text.words import plain_words, proper_nouns

MIN_LEAD_SHARE = 0.1  # A role such as "Doctor" with this share of all turns is a lead. Lower pools more extras.
MIN_LEAD_TURNS = 30


@dataclass(frozen=True)
class Merge:
    spelling: str
    name: str
    reason: str
    apart_from: str = ""  # A merge that was not made: the spelling keeps its name, though it may be this character.

    def __str__(self) -> str:
        if self.apart_from:
            return f"Kept {self.name} apart from {self.apart_from} ({self.reason})"
        return f"Read {self.spelling} as {self.name} ({self.reason})"


def unify_speakers(
    episodes: Mapping[str, list[Speech]], cast_list: CastList | None = None, known: Iterable[str] = ()
) -> tuple[dict[str, list[Speech]], list[Merge]]:
    """Give each character one name, and report every spelling that was merged into another.

    Names in the cast list and `known` names keep their spelling and are never merged with each other.
    """
    cast_list = cast_list or CastList()
    fixed = {name_key(name): name for name in known if name_key(name) not in ("", UNKNOWN)} | cast_list.names
    leads = _leads_among_roles(episodes)
    said = proper_nouns(line.text for speech in episodes.values() for line in speech)
    speakers = _gather(episodes, fixed, leads | cast_list.ignored, said)
    for key in cast_list.ignored & speakers.keys():
        speakers[key].fixed_name = speakers[key].written
    parents, kept_apart = _link(speakers)
    names = _choose_names(speakers, parents)

    advice = "each has many lines; if they are one person, make one an alias in cast.toml"
    merges = [
        Merge(names[a], names[a], advice, names[b])
        for a, b in kept_apart
        if not share_an_episode(speakers[a], speakers[b])
    ]
    for key, speaker in speakers.items():
        for spelling in speaker.spellings:
            if key != name_key(names[key]):
                # A group's root has no parent; it is renamed only to a longer or shorter form of its name.
                reason = parents[key][1] if key in parents else "part of the name"
                merges.append(Merge(spelling, names[key], "the cast list" if key in cast_list.names else reason))
            elif spelling != names[key] and len(speaker.spellings) > 1:
                merges.append(Merge(spelling, names[key], "the same letters"))
            if key in leads and key not in fixed:
                merges.append(Merge(spelling, names[key], "one character, since the role has a lead's share of lines"))

    def renamed(line: Speech) -> Speech:
        name = names.get(name_key(line.speaker))
        if name is None:
            return line
        if cast_list.resolve(name) is None or cast_list.resolve(line.speaker) is None:
            return replace(line, kind="generic")
        return replace(line, speaker=name, kind="voice" if line.kind == "voice" else "character")

    unified = {episode: [renamed(line) for line in speech] for episode, speech in episodes.items()}
    return unified, sorted(merges, key=lambda merge: (merge.name, merge.spelling))


def _turns(speech: list[Speech]) -> list[Speech]:
    """The first line of each run of lines by one speaker."""
    return [next(lines) for _, lines in groupby((line for line in speech if line.speaker), lambda line: line.speaker)]


def _leads_among_roles(episodes: Mapping[str, list[Speech]]) -> set[str]:
    turns = [line for speech in episodes.values() for line in _turns(speech)]
    roles = Counter(line.speaker for line in turns if line.kind == "generic")
    enough = max(MIN_LEAD_TURNS, MIN_LEAD_SHARE * len(turns))
    return {
        name_key(role)
        for role, count in roles.items()
        if count >= enough and not re.search(r"\d", role) and not set(plain_words(role)) <= ANYBODY | {"the"}
    }


def _gather(
    episodes: Mapping[str, list[Speech]], fixed: dict[str, str], also: set[str], said: Counter[str]
) -> dict[str, Speaker]:
    speakers = {key: Speaker(key, fixed_name=name) for key, name in fixed.items()}
    for episode, speech in episodes.items():
        before = None
        for line in _turns(speech):
            key = name_key(line.speaker)
            if key not in ("", UNKNOWN) and (line.kind in ("character", "voice") or key in fixed or key in also):
                speaker = speakers.setdefault(key, Speaker(key))
                speaker.spellings[line.speaker] += 1
                speaker.scenes.add((episode, line.scene))
                if before and before.scene == line.scene:
                    speaker.follows[name_key(before.speaker)] += 1
            before = line
    said_words = set(map(name_key, said))
    for speaker in speakers.values():
        speaker.is_said = all(word in said_words for word in speaker.words)
    return speakers


def _alike(speakers: dict[str, Speaker]) -> dict[str, list[Speaker]]:
    """For each key, the few speakers worth comparing it with: a long show has thousands."""
    keys = list(speakers)
    by_word, by_initial = defaultdict(set), defaultdict(set)
    for key, speaker in speakers.items():
        by_initial[key[0]].add(key)
        for word in speaker.words:
            by_word[word].add(key)
    alike = {}
    for key, speaker in speakers.items():
        close = process.extract(key, keys, scorer=OSA.distance, score_cutoff=MAX_TYPO_EDITS, limit=None)
        others = {other for other, _, _ in close} | set.intersection(*(by_word[word] for word in speaker.words))
        if len(key) <= MAX_SHORT_FORM_LETTERS:
            others |= by_initial[key[0]]
        alike[key] = [speakers[other] for other in sorted(others)]
    return alike


def _link(speakers: dict[str, Speaker]) -> tuple[dict[str, tuple[str, str]], list[tuple[str, str]]]:
    """For each key that is another's spelling: that key and the reason. A spelling that fits two is left alone.

    Also the pairs of keys that only their many lines keep apart.
    """
    kept_apart = []
    parents: dict[str, tuple[str, str]] = {}
    fixed_in_group = {key: speaker.fixed_name for key, speaker in speakers.items()}
    alike = _alike(speakers)
    # Typos first, so that a mistyped full name does not make the short name look ambiguous.
    for only_typos in (True, False):
        for odd in sorted(speakers.values(), key=lambda speaker: (speaker.turns, speaker.key)):
            if odd.key in parents:
                continue
            fits = {
                usual.key: reason
                for usual in alike[odd.key]
                if usual is not odd
                and usual.key not in parents
                and (reason := same_character(odd, usual))
                and (reason == "a typo") == only_typos
            }
            if len(fits) > 1 and only_typos:
                fits = {key: reason for key, reason in fits.items() if speakers[key].scenes & odd.scenes}
            if len(fits) == 1:
                [(key, reason)] = fits.items()
                if fixed_in_group[odd.key] and (fixed_in_group[key] or only_typos):
                    continue
                if reason != "an abbreviation" and both_speak_much(odd, speakers[key]):
                    kept_apart.append((odd.key, key))
                else:
                    parents[odd.key] = (key, reason)
                    fixed_in_group[key] = fixed_in_group[key] or fixed_in_group[odd.key]
    return parents, kept_apart


def _choose_names(speakers: dict[str, Speaker], parents: dict[str, tuple[str, str]]) -> dict[str, str]:
    groups: dict[str, list[Speaker]] = {}
    for key, speaker in speakers.items():
        while key in parents:
            key = parents[key][0]
        groups.setdefault(key, []).append(speaker)
    names: dict[str, str] = {}
    for group in groups.values():
        sound = [s for s in group if s.fixed_name or s.key not in parents or parents[s.key][1] == "part of the name"]
        best = max(sound, key=lambda speaker: (bool(speaker.fixed_name), speaker.turns, -len(speaker.key)))
        name = best.fixed_name or _in_title_case(best.written)
        names |= {speaker.key: name for speaker in group}
    return names


def _in_title_case(name: str) -> str:
    """`MRS. O'NEIL` as `Mrs. O'Neil`; initials and names with digits stay."""
    if not name.isupper():
        return name

    def word(match: re.Match[str]) -> str:
        letters = match[0]
        if letters == "S" and name[match.start() - 1 : match.start()] in ("'", "’"):
            return "s"
        is_initials = len(letters) <= 2 and letters.isascii() and letters not in ("MR", "MS", "DR", "ST")
        keep = (is_initials and not set(letters) & set("AEIOUY")) or re.search(r"\d\D", letters)
        return letters if keep else letters.capitalize()

    return re.sub(r"\w+", word, name)
