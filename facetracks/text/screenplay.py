"""Transcripts that put the speaker on a line of their own: indented screenplays and Fountain."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby

from facetracks.text.names import could_be_speaker, in_capitals, parse_speaker
from facetracks.text.turns import Draft, is_scene_heading
from facetracks.text.words import without_brackets

MIN_NAME_INDENT = 8  # Columns between action and names, for a script to count as indented.
INDENT_SLACK = 2  # Scanned scripts drift by a column or two.
MIN_TURNS_IN_MIXED_CASE = 3  # A line such as "Ada" is a name only if it keeps coming back.

_FOUNTAIN_COMMENT = re.compile(r"/\*(?:(?!/\*).)*?\*/|\[\[[^\[\]]*\]\]", re.S)
_PAGE_FURNITURE = re.compile(
    r"\s*(?:[A-Z]?\d+[A-Z]?\s+)?(?:\(?(?:CONTINUED|MORE)\)?:?(?: \(\d+\))?\s*(?:[A-Z]?\d+[A-Z]?)?\.?|\d+[A-Z]?\.)\s*$"
)
_REVISION_MARK = re.compile(r"\s\s\*+$")
_SIDE_BY_SIDE = re.compile(r" *+(\S++(?: {1,2}\S++)*+) {4,}+(\S++(?: {1,2}\S++)*+)")


def read_screenplay(text: str) -> list[Draft]:
    lines = [
        _REVISION_MARK.sub("", line.expandtabs().rstrip()).rstrip()
        if line != "  "
        else "\t"  # Fountain's blank in a speech.
        for line in _FOUNTAIN_COMMENT.sub("", text).split("\n")
        if not _PAGE_FURNITURE.match(" ".join(line.rstrip(" *").split())[:100])
    ]
    labels = _labels(lines)
    margin = _action_margin(lines, labels)
    if (unfolded := list(_one_speaker_at_a_time(lines, margin or 0))) != lines:
        lines, labels = unfolded, _labels(unfolded)
    return _read_flush(lines, labels) if margin is None else _read_indented(lines, labels, margin)


def _labels(lines: list[str]) -> dict[int, str]:
    repeats = Counter(line.strip() for above, line in zip(["", *lines], lines, strict=False) if not above)
    return {
        number: label for number, line in enumerate(lines) if (label := _label(line.strip(), repeats[line.strip()]))
    }


def _one_speaker_at_a_time(lines: list[str], margin: int) -> Iterator[str]:
    """Set dual dialogue, two speeches side by side, one below the other."""
    for is_filled, group in groupby(lines, key=bool):
        block = list(group)
        names = _SIDE_BY_SIDE.fullmatch(block[0]) if is_filled and len(block) > 1 else None
        gutter = (
            names and _label(names[1], 0) and _label(names[2], 0) and _gutter(block, names.start(1), names.start(2))
        )
        if not gutter:
            yield from block
            continue
        for name, *speech in ([line[:gutter] for line in block], [line[gutter:] for line in block]):
            yield " " * (margin + 2 * MIN_NAME_INDENT) + name.strip()
            yield from (" " * (margin + INDENT_SLACK) + line.strip() for line in speech if line.strip())
            yield ""


def _gutter(block: list[str], left: int, right: int) -> int:
    """The last column of the widest strip between two names that is blank in every line, or 0."""
    inked = "".join(" x"[any(line[column : column + 1].strip() for line in block)] for column in range(left, right))
    strip = max(re.finditer(" {2,}", inked), key=lambda strip: len(strip[0]), default=None)
    return left + strip.end() - 1 if strip else 0


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _label(line: str, repeats: int) -> str:
    """The line as a speaker's label, or nothing if it cannot be one."""
    if line.startswith("@"):
        return line[1:]
    if not 0 < len(line) <= 80 or is_scene_heading(line):
        return ""
    label = line.rstrip(":^ ")
    name = without_brackets(label).strip()
    recurs = repeats >= MIN_TURNS_IN_MIXED_CASE and not name[:1].islower() and not name.endswith(".")
    is_transition = name.endswith((" TO", ","))
    return label if (in_capitals(name) or recurs) and not is_transition and could_be_speaker(label) else ""


def _next_filled(lines: list[str], number: int) -> str:
    return next((line for line in lines[number + 1 : number + 3] if line.strip()), "")


def _action_margin(lines: list[str], labels: dict[int, str]) -> int | None:
    """The indent up to which a line is action, or None if indents do not tell action from speech."""
    pairs = [(_indent(lines[number]), _indent(below)) for number in labels if (below := _next_filled(lines, number))]
    below_names = Counter(below for name, below in pairs if name > below > 0 and name >= MIN_NAME_INDENT)
    if 3 * below_names.total() <= len(pairs):
        return None
    # Speech is the leftmost common indent under a name; directions in brackets stand further right.
    speech = min(indent for indent, count in below_names.items() if 4 * count >= max(below_names.values()))
    return max(speech - INDENT_SLACK - 1, 0)


def _read_indented(lines: list[str], labels: dict[int, str], margin: int) -> list[Draft]:
    # A title stands where a name would, but only once, and with a gap below it.
    uses, spaced = (
        Counter(labels.values()),
        {number for number in labels if not "".join(lines[number + 1 : number + 2])},
    )
    names = [number for number in labels if _indent(lines[number]) > margin]
    if 2 * len(spaced.intersection(names)) < len(names):
        labels = {number: label for number, label in labels.items() if number not in spaced or uses[label] > 1}
    drafts: list[Draft] = []
    current: Draft | None = None
    scene = 0
    for number, line in enumerate(lines):
        if not line.strip():
            continue
        after_blank = number == 0 or not lines[number - 1].strip()
        below = _next_filled(lines, number)
        if _indent(line) <= margin:
            stands_alone = after_blank and not "".join(lines[number + 1 : number + 2]).strip()
            names_place = stands_alone and line.isupper() and not re.search(r"[.,:]$|ANGLE|INSERT|POV|BACK TO", line)
            scene, current = scene + (is_scene_heading(line) or names_place), None
        elif number in labels and _indent(below) > margin and (after_blank or _indent(line) > _indent(below) + 4):
            current = Draft(labels[number], scene)
            drafts.append(current)
        elif current and not (after_blank and is_scene_heading(line)):
            # After a gap, indented text is often a title or a sign, and only sometimes more speech.
            (current.trailing if current.trailing or (after_blank and current.has_words) else current.lines).append(
                line
            )
    return drafts


def _read_flush(lines: list[str], labels: dict[int, str]) -> list[Draft]:
    turns_of = Counter(parse_speaker(label)[0] for label in labels.values())
    drafts: list[Draft] = []
    current: Draft | None = None
    scene = 0
    for number, line in enumerate(lines):
        after_blank = number == 0 or not lines[number - 1]
        is_regular = number in labels and turns_of[parse_speaker(labels[number])[0]] >= MIN_TURNS_IN_MIXED_CASE
        has_text_below = bool("".join(lines[number + 1 : number + 2]).strip())
        if not line:
            current = current if current and not current.has_words else None
        elif (after_blank or line.isupper()) and (is_scene_heading(line) or re.match(r"\.\w", line)):
            scene, current = scene + 1, None
        elif (is_regular and (current is None or current.lines)) or (
            number in labels and after_blank and has_text_below
        ):
            current = Draft(labels[number], scene)
            drafts.append(current)
        elif current:
            current.lines.append(re.sub(r"[~*_]", "", line))
    return drafts
