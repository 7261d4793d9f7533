"""Transcripts that put the speaker at the start of a line, as in `Name: line`."""

import re
from collections import Counter
from enum import Enum, auto

from facetracks.text.label_styles import NAME_AND_COLON, LabelStyle, ends_with_time, is_time
from facetracks.text.names import could_be_speaker, in_capitals, is_heading, looks_like_name, name_key, parse_speaker
from facetracks.text.turns import Draft, is_scene_heading
from facetracks.text.words import BRACKETED, SENTENCE_END, UNSPACED, is_unspaced, without_brackets

MIN_PARAGRAPH_SHARE = 0.9  # Of labels after a blank line, for one that is not to be suspect.
MIN_TURNS_OF_A_REGULAR = 3  # A label seen this often is a name even in lower case or in the middle of a line.
MIN_HABIT_SHARE = 0.75  # Of the recurring labels, for what they have in common to be asked of every label.
MIN_SURE_SHARE = 0.02  # Of the labels. An everyday word that opens more turns is a name, as Will and Hope are.

_MISTYPED_LABEL = re.compile(rf"([^;():]{{1,30}}?)(?:;| (?:{BRACKETED.pattern}) (?=[A-ZА-ЯЁ{UNSPACED}가-힣]))(.+)")


class Trait(Enum):
    IN_CAPITALS = auto()
    AFTER_A_BLANK = auto()
    AFTER_A_TIME_OR_BULLET = auto()
    ABOVE_SPEECH = auto()
    BESIDE_SPEECH = auto()
    ENDS_WITH_QUOTE = auto()


def read_labelled_lines(lines: list[str], style: LabelStyle) -> list[Draft]:
    if style.closer:
        lines = [part for line in lines for part in _one_quotation_a_line(line, style)]
    lines, labels = (lines, _own_labels(lines, style)) if style.doubt else _usual_labels(lines, style)
    return _drafts(lines, labels, style) if labels else []


def _usual_labels(lines: list[str], style: LabelStyle) -> tuple[list[str], dict[int, re.Match[str]]]:
    """The lines, cut where one holds two turns, and the label of each that has one."""
    found = {number: match[1] for number, line in enumerate(lines) if (match := _labelled(line, style))}
    if not found:
        return lines, {}
    labels = Counter(parse_speaker(label)[0] for label in found.values())
    after_blank = sum(not lines[number - 1] for number in found)
    turns_are_paragraphs = after_blank >= max(MIN_PARAGRAPH_SHARE * len(found), 10)
    regulars = _regulars(labels)
    names = {name_key(label) for label in labels if not label.islower()} | set(map(name_key, regulars))
    mostly_lower = 2 * sum(count for label, count in labels.items() if label.islower()) > labels.total()

    lines = _one_turn_a_line(lines, regulars) if regulars else lines
    matches: dict[int, re.Match[str]] = {}
    in_turn = False
    for number, line in enumerate(lines):
        match = _labelled(line, style) or _mistyped_label(line, regulars)
        if not match:
            in_turn = in_turn and bool(line)
            continue
        name = parse_speaker(match[1])[0]
        may_be_speech = turns_are_paragraphs and labels[name] == 1 and not match[1].isupper()
        if may_be_speech and in_turn and _runs_on(lines[number - 1 : number], line):
            continue  # Speech that happens to have a colon in it.
        if mostly_lower or not match[1][0].islower() or name_key(name) in names:
            matches[number], in_turn = match, True
    return lines, matches


def _own_labels(lines: list[str], style: LabelStyle) -> dict[int, re.Match[str]]:
    """In a shape that prose has too, a label must look like a name, and keep the habits of those that recur."""
    found = {
        number: match
        for number, line in enumerate(lines)
        if (match := style.pattern.match(line)) and looks_like_name(match[1]) and not is_scene_heading(line)
    }
    name_of = {number: name_key(parse_speaker(match[1])[0]) for number, match in found.items()}
    turns_of = Counter(name_of.values())
    traits = {number: _traits(lines, number, match, style) for number, match in found.items()}
    recurring = [traits[number] for number in found if turns_of[name_of[number]] > 1] or list(traits.values())
    shared = Counter(trait for own in recurring for trait in own)
    habits = {trait for trait, count in shared.items() if count >= MIN_HABIT_SHARE * len(recurring)}

    if style.closer and Trait.ENDS_WITH_QUOTE not in habits:
        return {}  # A story goes on after its quotations.

    # With only a full stop after it, a word may as well be a sentence: "Nonsense. Come in."
    may_be_sentence = (
        style.doubt > 1
        and habits >= {Trait.BESIDE_SPEECH}
        and not habits & {Trait.IN_CAPITALS, Trait.AFTER_A_TIME_OR_BULLET}
    )
    has_unlabelled_lines = sum(own >= habits for own in traits.values()) < MIN_HABIT_SHARE * sum(map(bool, lines))
    words = Counter(re.findall(r"\w+", " ".join(lines))) if may_be_sentence and has_unlabelled_lines else None
    matches: dict[int, re.Match[str]] = {}
    for number, match in found.items():
        turns = turns_of[name_of[number]]
        missing = habits - traits[number]
        if turns > 1:
            missing.discard(Trait.ENDS_WITH_QUOTE)
        if turns >= MIN_TURNS_OF_A_REGULAR:
            missing.discard(Trait.AFTER_A_BLANK)  # As at the top of a page.
        above = number - 1 - (not lines[number - 1])
        awaits_speech = above in matches and not matches[above][2].strip()
        if awaits_speech and (turns < MIN_TURNS_OF_A_REGULAR or (above == number - 1 and turns_of[name_of[above]] > 1)):
            continue
        if words and turns < MIN_SURE_SHARE * len(found) + 1 and not _is_proper_noun(match[1], turns, words):
            continue
        if not missing and (turns > 1 or style.doubt < 3 or is_unspaced(match[1])):
            matches[number] = match
    regulars = _regulars(Counter(parse_speaker(match[1])[0] for match in matches.values()))
    slips = {number: match for number, line in enumerate(lines) if (match := _mistyped_label(line, regulars))}
    return matches if style.closer else slips | matches


def _regulars(labels: Counter[str]) -> set[str]:
    return {label.casefold() for label, count in labels.items() if count >= MIN_TURNS_OF_A_REGULAR}


def _is_proper_noun(label: str, turns: int, words: Counter[str]) -> bool:
    """Whether the text has the name more than once, and does not write it small."""
    name, kind = parse_speaker(label)
    word = re.findall(r"\w+", name)[-1]
    return kind != "character" or (words[word] > 1 and (word == word.lower() or words[word.lower()] < turns))


def _traits(lines: list[str], number: int, match: re.Match[str], style: LabelStyle) -> set[Trait]:
    speech = without_brackets(match[2]).strip()
    traits = {
        Trait.IN_CAPITALS: in_capitals(parse_speaker(match[1])[0]),
        Trait.AFTER_A_BLANK: number == 0 or not lines[number - 1],
        Trait.AFTER_A_TIME_OR_BULLET: match.start(1) > 0,
        Trait.ABOVE_SPEECH: not speech,
        Trait.BESIDE_SPEECH: bool(match[2].strip()),
        Trait.ENDS_WITH_QUOTE: bool(style.closer) and style.closer not in speech.rstrip("。.")[:-1],
    }
    return {trait for trait, holds in traits.items() if holds}


def _drafts(lines: list[str], labels: dict[int, re.Match[str]], style: LabelStyle) -> list[Draft]:
    narration = Draft("", 0)  # What stands between a header and the first name. The subtitles tell if it is said.
    drafts = [narration]
    current: Draft | None = None
    timed: Draft | None = None  # Below `Name 0:03` there is no action, and a turn may have several paragraphs.
    scene, first_label, has_header = 0, min(labels), False
    for number, line in enumerate(lines):
        if not line:
            current = current if current and not current.lines else None  # A name alone waits for its line.
        elif is_scene_heading(line):
            scene, current, timed = scene + 1, None, None
        elif match := labels.get(number):
            speech = match[2].strip()
            current = Draft(match[1].strip(), scene, [speech] if speech and not is_time(speech) else [])
            timed = current if not current.lines and ends_with_time(line) else None
            drafts.append(current)
        elif current and current.lines and _is_header(line, style):
            current = Draft("", scene, [line])
            drafts.append(current)
        elif current and current.label and not current.trailing and (style.closer or _runs_on(current.lines, line)):
            current.lines.append(line)
        elif above := current or timed:
            above.trailing.append(line)
        elif has_header and number < first_label:
            narration.trailing.append(line)
        else:
            has_header = has_header or style.pattern.match(line) is not None
        if style.closer and current and current.lines and style.closer in current.lines[-1]:
            current.lines[-1], current = current.lines[-1].rpartition(style.closer)[0], None
    return drafts


def _labelled(line: str, style: LabelStyle) -> re.Match[str] | None:
    match = style.pattern.match(line)
    return match if match and could_be_speaker(match[1]) and not is_scene_heading(line) else None


def _is_header(line: str, style: LabelStyle) -> bool:
    """A line such as `Airdate: 3 May`. What follows it is no longer the speech of the speaker above."""
    match = style.pattern.match(line) if style is NAME_AND_COLON else None
    return match is not None and match[1][0].isupper() and is_heading(match[1]) and not SENTENCE_END.search(line[-8:])


def _mistyped_label(line: str, regulars: set[str]) -> re.Match[str] | None:
    """A regular's name with a semicolon for the colon, or with only a stage direction after it."""
    match = _MISTYPED_LABEL.match(line) if regulars else None
    return match if match and not match[1].islower() and match[1].casefold() in regulars else None


def _one_turn_a_line(lines: list[str], regulars: set[str]) -> list[str]:
    """Break lines where a regular's label follows the end of a sentence."""
    next_label = re.compile(r"(?<=[.!?…)\]]) {0,4}(?=([^\W\d_]{2,20})(:|;))")

    def cut(match: re.Match[str]) -> str:
        is_title = re.search(r"\b(?:Mrs?|Ms|Dr|St)\.$", match.string[max(match.start() - 5, 0) : match.start()], re.I)
        is_label = match[1].casefold() in regulars and (match[2] == ":" or match[1].isupper())
        return "\n" if is_label and not is_title else match[0]

    return [part for line in lines for part in next_label.sub(cut, line).split("\n")]


def _one_quotation_a_line(line: str, style: LabelStyle) -> list[str]:
    """Break a line that is nothing but labelled quotations."""
    parts = [part.strip() for part in re.split(rf"(?<={re.escape(style.closer)})(?=.)", line)]
    is_all_turns = all(style.pattern.match(part) and part.endswith(style.closer) for part in parts)
    return parts if is_all_turns else [line]


def _runs_on(lines: list[str], line: str) -> bool:
    """Whether a line surely continues the ones above it."""
    if not lines:
        return True
    above = " ".join(lines[-4:])
    in_brackets = above.rfind("(") > above.rfind(")") and ")" in line
    return in_brackets or line[0].islower() or not (SENTENCE_END.search(above[-8:]) or above.endswith(tuple("-–—)]")))
