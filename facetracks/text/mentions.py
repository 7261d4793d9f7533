"""Where dialogue says a name, and how: as a call, as the speaker's own, or of somebody else."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from itertools import pairwise

from facetracks.text import english
from facetracks.text.clauses import Clause, Dialogue, Word, read_dialogue
from facetracks.text.names import name_key

MAX_NAME_WORDS = 4
MAX_NAME_LETTERS = 40  # In a script without spaces, each is a word.
MAX_ENDING_LETTERS = 2  # A case ending or an honorific that a language joins to a name.
MIN_CASELESS_CALLS, MIN_CALL_SHARE = 3, 0.1
MAX_LOWER_CASE_SHARE = 0.9  # A name may be a common word too, but one stray capital does not make a name.


class Kind(IntEnum):
    OWN_NAME = 0  # "I'm Ada."
    PRESENTED = 1  # "This is Ada."
    OPENING_CALL = 2  # "Ada, come in."
    CLOSING_CALL = 3  # "Come in, Ada."
    GREETING = 4  # "Hello, Ada."
    LONE_CALL = 5  # "Ada!"
    THIRD_PERSON = 6  # "Ask Ada."
    UNCLEAR = 7  # At either end of a clause, where neither grammar nor punctuation says more.


CALLS = (Kind.OPENING_CALL, Kind.CLOSING_CALL, Kind.GREETING, Kind.LONE_CALL)

Form = tuple[str, ...]  # One way to say a name, as the keys of its words.


@dataclass(frozen=True, slots=True)
class Mention:
    line: int  # Counted through all episodes.
    form: Form
    written: str
    kind: Kind
    title: str = ""
    like_a_thing: bool = False  # "the Ada"
    like_a_place: bool = False  # "in Ada"


@dataclass(frozen=True)
class Mentions:
    found: list[Mention]
    listed: dict[Form, str]  # The listed name that a form stands for.
    lower_case_share: dict[str, float]  # For each word of a name that is also a common word.
    guessed: set[str]  # Words that no capital marks as names.


def find_mentions(episodes: Iterable[Sequence[str]], listed: Mapping[str, str]) -> Mentions:
    """Find the listed names in any language, and in English also those that capitals mark.

    `listed` leads from the name key of each name and alias to the name.
    """
    texts = list(episodes)
    dialogues = [read_dialogue(lines) for lines in texts]
    vocabulary = _Vocabulary(dialogues, listed)
    found: list[Mention] = []
    first_line = 0
    for lines, dialogue in zip(texts, dialogues, strict=True):
        found += _mentions(dialogue, vocabulary, first_line)
        first_line += len(lines)
    spellings = {m.form: vocabulary.listed[key] for m in found if (key := "".join(m.form)) in vocabulary.listed}
    return Mentions(_without_full_name_calls(found), spellings, vocabulary.lower_case_share, vocabulary.guessed)


def _without_full_name_calls(found: list[Mention]) -> list[Mention]:
    """People are called by part of their name. The whole of it, set apart by commas, announces somebody."""
    forms = {mention.form for mention in found}
    full = {form for form in forms if len(form) > 1 and (form[:1] in forms or form[1:] in forms)}
    full = {form for form in full if form[0] not in english.SPOUSE_TITLES}
    return [replace(m, kind=Kind.PRESENTED) if m.kind in CALLS and m.form in full else m for m in found]


class _Vocabulary:
    """The words that may be names, judged over the whole show."""

    def __init__(self, dialogues: list[Dialogue], listed: Mapping[str, str]) -> None:
        capitalised: Counter[str] = Counter()
        lower_case: Counter[str] = Counter()
        for dialogue in dialogues:
            for clause in dialogue.clauses if dialogue.is_english and dialogue.capitals_mark_names else ():
                capitalised.update(word.stem for word in clause.words[clause.opens_sentence :] if word.is_capitalised)
                lower_case.update(word.stem for word in clause.words if word.written.islower())
        self.lower_case_share = {word: n / (n + capitalised[word]) for word, n in lower_case.items()}
        self.names = {word for word in capitalised if self.lower_case_share.get(word, 0) <= MAX_LOWER_CASE_SHARE}
        self.guessed = _mostly_called(dialogues) - lower_case.keys() - self.names
        self.names = (self.names | self.guessed) - english.NEVER_NAMES
        self.listed = _unshared_parts(listed.values()) | dict(listed)
        self.beginnings = {key[:end] for key in self.listed for end in range(1, MAX_NAME_LETTERS + 1)}

    def match(self, clause: Clause, start: int, dialogue: Dialogue) -> Form:
        """The longest name that begins at this word."""
        words = clause.words[start : start + MAX_NAME_LETTERS]
        listed = self._listed(words, dialogue)
        found: list[str] = []
        for word in words[:MAX_NAME_WORDS] if dialogue.is_english else ():
            is_marked = word.is_capitalised if dialogue.capitals_mark_names else word.stem not in self.lower_case_share
            if not is_marked or word.stem not in self.names or word.key in english.NEVER_NAMES:
                break
            found.append(word.stem)
            if word.key != word.stem:
                break
        form = max(listed, tuple(found), key=len)
        # Any word has a capital at the start of a sentence: "Will you come?"
        is_common_word = len(form) == 1 and self.lower_case_share.get(form[0], 0) > 0.5
        return () if is_common_word and clause.opens_sentence and start == 0 and len(clause.words) > 1 else form

    def _listed(self, words: Sequence[Word], dialogue: Dialogue) -> Form:
        longest: Form = ()
        stems: Form = ()
        for word in words:
            stems += (word.stem,)
            if "".join(stems) not in self.beginnings:
                break
            if "".join(stems) in self.listed:
                longest = stems
        if dialogue.is_english:
            is_common_word = dialogue.capitals_mark_names and all(w.written.islower() for w in words[: len(longest)])
            return () if is_common_word else longest
        if longest or words[0].written.islower():
            return longest
        stripped = (words[0].written[:-letters] for letters in range(1, MAX_ENDING_LETTERS + 1))
        return next(((key,) for stem in stripped if len(key := name_key(stem)) > 2 and key in self.listed), ())


def _mostly_called(dialogues: list[Dialogue]) -> set[str]:
    """Where capitals say nothing: the words that often end a sentence as a call does, and never follow "the"."""
    said: Counter[str] = Counter()
    called: Counter[str] = Counter()
    things: set[str] = set()
    for dialogue in dialogues:
        for clause in dialogue.clauses if dialogue.is_english and not dialogue.capitals_mark_names else ():
            keys = [word.key for word in clause.words]
            said.update(keys)
            things.update(key for before, key in pairwise(keys) if before in english.DETERMINERS)
            if clause.closes_sentence and not clause.opens_sentence and english.TITLES.issuperset(keys[:-1]):
                called[keys[-1]] += 1
    often = {word for word, count in called.items() if count >= max(MIN_CASELESS_CALLS, MIN_CALL_SHARE * said[word])}
    return {word for word in often - things if word.isalpha()}


def _unshared_parts(names: Iterable[str]) -> dict[str, str]:
    """Each word of a listed name stands for it, unless another name has that word too."""
    owners = defaultdict(set)
    for name in set(names):
        for part in map(name_key, name.split()):
            owners[part].add(name)
    return {
        part: name
        for part, (name, *others) in owners.items()
        if not others
        and len(part) > 1
        and part not in english.NEVER_NAMES
        and name_key(name.split()[0]) not in english.SPOUSE_TITLES
    }


def _mentions(dialogue: Dialogue, vocabulary: _Vocabulary, first_line: int) -> Iterator[Mention]:
    for number, clause in enumerate(dialogue.clauses):
        keys = tuple(word.key for word in clause.words)
        for start, end, form in _spans(clause, dialogue, vocabulary):
            titled = start
            while dialogue.is_english and titled and keys[titled - 1] in english.TITLES:
                titled -= 1
            title = english.SAME_TITLE.get(keys[start - 1], keys[start - 1]) if titled < start else ""
            kind = _kind(dialogue, number, titled, end)
            written = " ".join(word.written for word in clause.words[start:end])
            if not dialogue.capitals_mark_names:
                written = written.title()
            if title in english.SPOUSE_TITLES:
                form, written = ("mrs", *form), f"Mrs. {written}"
            is_bare = dialogue.is_english and start and not title and keys[end - 1] == clause.words[end - 1].stem
            before = keys[start - 1] if is_bare else ""
            like_a_thing, like_a_place = before in english.DETERMINERS, before in english.PLACE_WORDS
            is_set_apart = end - titled == len(keys)
            may_be_a_word = like_a_thing or (keys[end - 1] in english.AUXILIARIES and not is_set_apart)
            if dialogue.capitals_mark_names or not may_be_a_word:
                yield Mention(first_line + clause.line, form, written, kind, title, like_a_thing, like_a_place)


def _spans(clause: Clause, dialogue: Dialogue, vocabulary: _Vocabulary) -> Iterator[tuple[int, int, Form]]:
    end = 0
    for start, word in enumerate(clause.words):
        may_match = word.stem in vocabulary.names or word.stem in vocabulary.beginnings or not dialogue.is_english
        if start >= end and may_match and (form := vocabulary.match(clause, start, dialogue)):
            end = start + len(form)
            yield start, end, form


def _kind(dialogue: Dialogue, number: int, start: int, end: int) -> Kind:
    """How the words from `start` to `end` of a clause are used."""
    clause = dialogue.clauses[number]
    last = clause.words[end - 1]
    if clause.is_quoted or last.key != last.stem:
        return Kind.THIRD_PERSON
    # Only the nearest words count, so that a long clause full of names costs no more for each.
    before = tuple(word.key for word in clause.words[max(start - 4, 0) : start])
    after = tuple(word.key for word in clause.words[end : end + 4])
    if not dialogue.is_english:
        if before or after:
            return Kind.UNCLEAR if not before or len(after) <= MAX_ENDING_LETTERS else Kind.THIRD_PERSON
        return _call(clause, ())

    earlier = () if clause.opens_sentence else tuple(word.key for word in dialogue.clauses[number - 1].words[-4:])
    if _ends_with(before or earlier, english.BEFORE_OWN_NAME) and len(after) != 1:
        return Kind.OWN_NAME
    if not before and (after in english.AFTER_OWN_NAME or (after[:1] == (english.HAIL,) and clause.opens_sentence)):
        return Kind.OWN_NAME
    if _ends_with(before, english.BEFORE_PRESENTED):
        return Kind.PRESENTED
    if not after and (_ends_with(before, english.BEFORE_LISTENER) or _is_hailed(clause, start)):
        return Kind.LONE_CALL
    if not dialogue.is_punctuated:
        return Kind.THIRD_PERSON if after and not english.FILLERS.issuperset(before) else Kind.UNCLEAR
    if after or not english.FILLERS.issuperset(before) or english.JOINERS.intersection(before[-1:]):
        return Kind.THIRD_PERSON
    if not before and len(earlier) > 1 and earlier[-2] in english.DETERMINERS and not clause.closes_sentence:
        return Kind.THIRD_PERSON  # "My friend, Ada, is here."
    return _call(clause, before or earlier)


def _is_hailed(clause: Clause, start: int) -> bool:
    """As the second name in "Reed to Vane"."""
    if not (clause.opens_sentence and 2 <= start <= 3 and clause.words[start - 1].key == english.HAIL):
        return False
    return all(word.is_capitalised for word in clause.words[: start - 1])


def _call(clause: Clause, before: tuple[str, ...]) -> Kind:
    if before and english.GREETINGS.issuperset(before) and clause.closes_sentence:
        return Kind.GREETING
    if not clause.closes_sentence:
        return Kind.OPENING_CALL
    return Kind.LONE_CALL if clause.opens_sentence else Kind.CLOSING_CALL


def _ends_with(words: tuple[str, ...], phrases: frozenset[tuple[str, ...]]) -> bool:
    return any(words[start:] in phrases for start in range(len(words)))
