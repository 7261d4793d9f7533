"""Transcripts that put the speaker at the start of a line, as in `Name: line`."""

import re
from collections import Counter

from facetracks.text.label_styles import LabelStyle, is_time_or_number
from facetracks.text.names import could_be_speaker, in_capitals, looks_like_name, name_key, parse_speaker
from facetracks.text.turns import Draft, is_scene_heading
from facetracks.text.words import BRACKETED, SENTENCE_END, without_brackets

MIN_PARAGRAPH_SHARE = 0.9  # Of labels after a blank line, for one that is not to be suspect.
MIN_TURNS_OF_A_REGULAR = 3  # A label seen this often is a name even in lower case or in the middle of a line.
MIN_HABIT_SHARE = 0.8  # Of the recurring labels, for what they have in common to be asked of every label.


def read_labelled_lines(lines: list[str], style: LabelStyle) -> list[Draft]:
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
    regulars = {label.casefold() for label, count in labels.items() if count >= MIN_TURNS_OF_A_REGULAR}
    names = {name_key(label) for label in labels if not label.islower()} | set(map(name_key, regulars))
    mostly_lower = 2 * sum(count for label, count in labels.items() if label.islower()) > labels.total()

    lines = _one_turn_a_line(lines, regulars) if regulars else lines
    matches, paragraph_start = {}, None
    for number, line in enumerate(lines):
        match = _labelled(line, style) or _mistyped_label(line, regulars)
        if not match:
            paragraph_start = paragraph_start if line else None
            continue
        name = parse_speaker(match[1])[0]
        if turns_are_paragraphs and paragraph_start is not None and labels[name] == 1 and not match[1].isupper():
            if matches[paragraph_start][2].strip() and _runs_on(lines[max(paragraph_start, number - 4) : number], line):
                continue  # Speech that happens to have a colon in it.
        if mostly_lower or not match[1][0].islower() or name_key(name) in names:
            matches[number], paragraph_start = match, number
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

    matches: dict[int, re.Match[str]] = {}
    for number, match in found.items():
        turns = turns_of[name_of[number]]
        # A regular may lack the blank line above, as at the top of a page.
        missing = habits - traits[number] - ({"after a blank", "quote ends the line"} if turns >= MIN_TURNS_OF_A_REGULAR else set())
        above = matches.get(number - 1) or (None if lines[number - 1] else matches.get(number - 2))
        is_speech_of_name_above = above is not None and not above[2].strip() and turns < MIN_TURNS_OF_A_REGULAR
        if not missing and not is_speech_of_name_above and (turns > 1 or style.doubt < 3):
            matches[number] = match
    return matches


def _traits(lines: list[str], number: int, match: re.Match[str], style: LabelStyle) -> set[str]:
    speech = without_brackets(match[2]).strip()
    traits = {
        "in capitals": in_capitals(parse_speaker(match[1])[0]),
        "after a blank": number == 0 or not lines[number - 1],
        "after a time or a bullet": match.start(1) > 0,
        "above its speech": not speech,
        "beside its speech": bool(match[2].strip()),
        "quote ends the line": bool(style.closer) and style.closer not in speech.rstrip("。.")[:-1],
    }
    return {trait for trait, holds in traits.items() if holds}


def _drafts(lines: list[str], labels: dict[int, re.Match[str]], style: LabelStyle) -> list[Draft]:
    drafts: list[Draft] = []
    current: Draft | None = None
    scene, first_label, has_header = 0, min(labels), False
    for number, line in enumerate(lines):
        if not line:
            current = current if current and not current.lines else None  # A name alone waits for its line.
        elif is_scene_heading(line):
            scene, current = scene + 1, None
        elif match := labels.get(number):
            speech = match[2].strip()
            current = Draft(match[1].strip(), scene, [speech] if speech and not is_time_or_number(speech) else [])
            drafts.append(current)
        elif current and not current.trailing and (style.closer or _runs_on(current.lines, line)):
            current.lines.append(line)
        elif current:
            current.trailing.append(line)
        elif has_header and number < first_label:
            drafts.append(Draft("", scene, trailing=[line]))  # Perhaps narration, which nobody is named for.
        else:
            has_header = has_header or style.pattern.match(line) is not None
        if style.closer and current and current.lines and style.closer in current.lines[-1]:
            current.lines[-1], current = current.lines[-1].rpartition(style.closer)[0], None
    return drafts


def _labelled(line: str, style: LabelStyle) -> re.Match[str] | None:
    match = style.pattern.match(line)
    return match if match and could_be_speaker(match[1]) and not is_scene_heading(line) else None


def _mistyped_label(line: str, regulars: set[str]) -> re.Match[str] | None:
    """A regular's name with a semicolon for the colon, or with only a stage direction after it."""
    match = re.match(rf"([^;():]{{1,30}}?)(?:;| (?:{BRACKETED.pattern}) (?=[A-Z]))(.+)", line)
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
