"""Transcripts that put the speaker at the start of a line, as in `Name: line`."""

import re
from collections import Counter

from facetracks.text.names import could_be_speaker, name_key, parse_speaker
from facetracks.text.turns import Draft, is_scene_heading
from facetracks.text.words import SENTENCE_END

_NOTE = r"(?:\([^()]{0,200}\)|\[[^\[\]]{0,200}\])"
_LEAD = r"(?:[-–—>*•]+\s*)?(?:[\[(]?\d{1,2}:\d\d(?::\d\d)?(?:[.,]\d+)?[\])]?\s+|\d{1,4}[.)]\s+)?"
LABEL_STYLES = (
    re.compile(rf"{_LEAD}((?:[^:：()\[\]]|{_NOTE}){{1,60}})[:：](?!//|\d\d\b(?<=\d:\d\d))(.*)"),  # Name: line
    re.compile(rf"{_LEAD}[\[【]([^\[\]【】]{{1,40}})[\]】]:?\s*(\S.*)"),  # [Name] line
    re.compile(rf"{_LEAD}((?:[^\t()]|{_NOTE}){{1,40}}?)(?:\t| [-–—] )\s*(\S.*)"),  # Name - line
)
MIN_PARAGRAPH_SHARE = 0.9  # Of labels after a blank line, for one that is not to be suspect.
MIN_TURNS_OF_A_REGULAR = 3  # A label seen this often is a name even in lower case or in the middle of a line.


def read_labelled_lines(lines: list[str], style: re.Pattern[str]) -> list[Draft]:
    lines = [line.replace("**", "").strip() for line in lines]
    found = {number: match[1] for number, line in enumerate(lines) if (match := _labelled(line, style))}
    if not found:
        return []
    labels = Counter(parse_speaker(label)[0] for label in found.values())
    after_blank = sum(not lines[number - 1] for number in found)
    turns_are_paragraphs = after_blank >= max(MIN_PARAGRAPH_SHARE * len(found), 10)
    regulars = {label.casefold() for label, count in labels.items() if count >= MIN_TURNS_OF_A_REGULAR}
    names = {name_key(label) for label in labels if not label.islower()} | set(map(name_key, regulars))
    mostly_lower = 2 * sum(count for label, count in labels.items() if label.islower()) > labels.total()

    drafts: list[Draft] = []
    current: Draft | None = None
    scene = 0
    for line in _one_turn_a_line(lines, regulars) if regulars else lines:
        match = _labelled(line, style) or _mistyped_label(line, regulars)
        if match and turns_are_paragraphs and current and current.lines and labels[parse_speaker(match[1])[0]] == 1:
            is_wrapped = not match[1].isupper() and _runs_on(current.lines, line)
            match = None if is_wrapped else match  # Speech that happens to have a colon in it.
        if not line:
            current = current if current and not current.lines else None  # A name alone waits for its line.
        elif is_scene_heading(line):
            scene, current = scene + 1, None
        elif match and (mostly_lower or not match[1][0].islower() or name_key(parse_speaker(match[1])[0]) in names):
            current = Draft(match[1], scene, [match[2].strip()] if match[2].strip() else [])
            drafts.append(current)
        elif current and not current.trailing and _runs_on(current.lines, line):
            current.lines.append(line)
        elif current:
            current.trailing.append(line)
    return drafts


def _labelled(line: str, style: re.Pattern[str]) -> re.Match[str] | None:
    match = style.match(line)
    return match if match and could_be_speaker(match[1]) else None


def _mistyped_label(line: str, regulars: set[str]) -> re.Match[str] | None:
    """A regular's name with a semicolon for the colon, or with only a stage direction after it."""
    match = re.match(rf"([^;():]{{1,30}}?)(?:;| {_NOTE} (?=[A-Z]))(.+)", line)
    return match if match and not match[1].islower() and match[1].casefold() in regulars else None


def _one_turn_a_line(lines: list[str], regulars: set[str]) -> list[str]:
    """Break lines where a regular's label follows the end of a sentence."""
    next_label = re.compile(r"(?<=[.!?…)\]]) {0,4}(?=([^\W\d_]{2,20})(:|;))")

    def cut(match: re.Match[str]) -> str:
        is_title = re.search(r"\b(?:Mrs?|Ms|Dr|St)\.$", match.string[max(match.start() - 5, 0) : match.start()], re.I)
        is_label = match[1].casefold() in regulars and (match[2] == ":" or match[1].isupper())
        return "\n" if is_label and not is_title else match[0]

    return [part for line in lines for part in next_label.sub(cut, line).split("\n")]


def _runs_on(lines: list[str], line: str) -> bool:
    """Whether a line surely continues the ones above it."""
    if not lines:
        return True
    above = " ".join(lines[-4:])
    in_brackets = above.rfind("(") > above.rfind(")") and ")" in line
    return in_brackets or line[0].islower() or not (SENTENCE_END.search(above[-8:]) or above.endswith(tuple("-–—)]")))
