"""When two spellings are one character."""

import re
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property

from rapidfuzz.distance import OSA

from facetracks.text.names import ANYBODY, NUMBER_WORDS, ROLES, word_set
from facetracks.text.words import is_caseless, plain_words

MAX_SHORT_FORM_LETTERS = 4
MAX_TYPO_SHARE = 0.25  # Of the turns of the right spelling. Higher also merges guests whose name is like a lead's.
MAX_TYPO_EDITS = 2
RARE_TURNS = 2
MANY_TURNS = 8  # Two names with this many turns each are two people. Higher joins more ways to write one name.
MIN_RIVAL_SHARE = 0.5  # So are two in one episode, if the rarer is not rare and has this share of the other's turns.

_Y_ENDING = re.compile(r"(?:ie|ey)$")  # Transcribers spell by ear: Rosie, Rosey, Rosy.
_TITLES = word_set("the dr doctor mr sir ser lord king queen captain prof professor detective agent officer")
# "Young Ada" has another face than Ada, and "Mrs. Reed" another than Reed.
_ANOTHER_PERSON = word_set(
    """young younger old older little baby teen future past evil fake alternate other dream ghost mirror clone
    double robot mrs ms miss lady madame aunt uncle grandma grandpa son daughter twin impersonator"""
)


@dataclass
class Speaker:
    """All that is known of one name key."""

    key: str
    spellings: Counter[str] = field(default_factory=Counter)  # Turns under each.
    scenes: set[tuple[str, int]] = field(default_factory=set)  # Episode and scene.
    follows: Counter[str] = field(default_factory=Counter)  # How often this speaker answers each other one.
    fixed_name: str = ""  # From cast.toml, a saved cast or a photo folder.
    is_said: bool = False  # Someone uses this very name in the dialogue, so it is not a typo.

    @property
    def turns(self) -> int:
        return self.spellings.total()

    @property
    def written(self) -> str:
        """The commonest spelling; any in mixed case comes before those in capitals or lower case."""
        ranked = max(
            self.spellings, key=lambda s: (not s.isupper() and not s.islower(), self.spellings[s], s), default=""
        )
        return self.fixed_name or ranked

    @cached_property
    def words(self) -> list[str]:
        """Of the spelling that has this key: an alias is compared as written, not as the name it stands for."""
        words = plain_words(self.written)
        return words if "".join(words) == self.key else plain_words(next(iter(self.spellings), self.key))


def same_character(odd: Speaker, usual: Speaker) -> str | None:
    """Why `odd` is another spelling of `usual`, or None if it may be somebody else."""
    if odd.follows[usual.key] + usual.follows[odd.key] >= 2:  # They talk to each other.
        return None
    if _numbers(odd.words) != _numbers(usual.words):
        return None
    if _is_typo(odd, usual):
        return "a typo"
    if _is_abbreviation(odd, usual):
        return "an abbreviation"
    if _is_part_of_name(odd, odd.words, usual.words):
        return "part of the name"
    return None


def both_speak_much(a: Speaker, b: Speaker) -> bool:
    """Whether each has too many turns to be a slip for the other. An ending spelled by ear makes no second name."""
    fewer, more = sorted((a.turns, b.turns))
    if not share_an_episode(a, b):
        return fewer >= MANY_TURNS and _Y_ENDING.sub("y", a.key) != _Y_ENDING.sub("y", b.key)
    # Two people seldom share one name and nearly share the other, so a few turns do not part two full names.
    are_full_names = all(len(set(speaker.words) - _TITLES - _ANOTHER_PERSON) > 1 for speaker in (a, b))
    return fewer >= MANY_TURNS or (fewer > RARE_TURNS and fewer >= MIN_RIVAL_SHARE * more and not are_full_names)


def share_an_episode(a: Speaker, b: Speaker) -> bool:
    return not {episode for episode, _ in a.scenes}.isdisjoint(episode for episode, _ in b.scenes)


def shortens(short: str, full: str) -> bool:
    """`mrgt` and `marg` both shorten `margot`."""
    letters = iter(full)
    return 3 <= len(short) <= len(full) - 2 and short[0] == full[0] and all(letter in letters for letter in short)


def _numbers(words: list[str]) -> list[str]:
    return [word for word in words if word in NUMBER_WORDS] + [sign for sign in "".join(words) if sign.isdigit()]


def _is_typo(odd: Speaker, usual: Speaker) -> bool:
    if odd.turns == 1 and usual.key in (odd.key + "os", odd.key + "vo") and odd.scenes & usual.scenes:
        return True  # A stray space made the end of the name read as an off-screen mark.
    if is_caseless(odd.written):  # Names in these scripts are short, and many are one stroke apart.
        return False
    if len(odd.words) != len(usual.words) or odd.is_said or (odd.turns > usual.turns and not usual.fixed_name):
        return False
    differing = [(a, b) for a, b in zip(odd.words, usual.words, strict=True) if a != b]
    if len(differing) != 1:
        return False
    wrong, right = differing[0]
    edits, letters = OSA.distance(wrong, right), max(len(wrong), len(right))
    is_rare = odd.turns <= RARE_TURNS and (odd.turns < usual.turns or bool(usual.fixed_name))
    is_swap = sorted(wrong) == sorted(right)
    if letters >= 5 and _Y_ENDING.sub("y", wrong) == _Y_ENDING.sub("y", right) and not odd.scenes & usual.scenes:
        return True
    if edits == MAX_TYPO_EDITS:
        return letters >= 8 and is_rare and wrong[:2] == right[:2]
    if edits != 1 or letters < 4 or wrong == right + "s":
        return False
    # Many real names are one letter apart, most of all short ones and at either end: Mark, Mary; Daniel, Daniela.
    at_an_end = wrong[0] != right[0] or wrong[:-1] == right or right[:-1] == wrong or wrong[:-1] == right[:-1]
    if len(odd.words) > 1 and letters >= 5 and wrong[0] == right[0] and not wrong.endswith("a"):
        return True
    if not is_swap and (letters == 4 or at_an_end):
        return odd.turns == 1 and usual.turns >= 3 and bool(odd.scenes & usual.scenes) and not _meet(odd, usual)
    return is_rare or odd.turns <= MAX_TYPO_SHARE * usual.turns


def _meet(a: Speaker, b: Speaker) -> bool:
    return bool(a.follows[b.key] or b.follows[a.key])


def _is_abbreviation(odd: Speaker, usual: Speaker) -> bool:
    if len(odd.key) > MAX_SHORT_FORM_LETTERS or not odd.written.isupper() or not shortens(odd.key, usual.key):
        return False
    if odd.key.isascii() and not set(odd.key[:3]) & set("aeiouy"):
        return not odd.is_said
    if len(odd.key) < MAX_SHORT_FORM_LETTERS or not usual.key.startswith(odd.key) or len(usual.words) > 1:
        return False
    # CARL may be a short name beside CARLOS. Beside Carlos, it comes from a transcript typed another way.
    return not usual.written.isupper() and not (odd.is_said and odd.scenes & usual.scenes)


def _is_part_of_name(odd: Speaker, short: list[str], full: list[str]) -> bool:
    extra = [word for word in full if word not in short]
    if len(short) >= len(full) or len(short) + len(extra) != len(full) or not all(len(word) > 1 for word in full):
        return False
    extra = [word for word in extra if word not in _TITLES]
    if any(word in _ANOTHER_PERSON or word in ROLES or word in ANYBODY for word in extra):
        return False
    untitled = [word for word in full if word not in _TITLES]
    # An extra word before a name is more often a sign of another person than one after it.
    return not extra or untitled[: len(short)] == short or odd.turns <= RARE_TURNS
