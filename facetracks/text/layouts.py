"""Which layout a text has, and whether it is a script at all.

A script shows itself by its cast: a few names open a good share of the lines, again and again, and take turns.
"""

import re
from collections import Counter
from itertools import pairwise, takewhile

from facetracks.text.label_styles import USUAL_STYLES, own_styles, tidy_lines, with_names_above
from facetracks.text.labelled_lines import read_labelled_lines
from facetracks.text.names import in_capitals, looks_like_name, name_key, parse_speaker
from facetracks.text.screenplay import read_screenplay
from facetracks.text.turns import Draft, is_scene_heading
from facetracks.text.words import SENTENCE_END, is_unspaced, without_brackets

MAIN_CAST = 12
# Of the lines, that the main cast's labels must open, by the style's doubt. Lower reads scripts with longer speeches
# and more action, and takes more prose for a script.
MIN_CAST_SHARE = (0.02, 0.08, 0.1, 0.5)
FEW_TURNS = 30  # Fewer may recur by chance, so they must be denser.
MIN_SHORT_TEXT_SHARE = 0.3
MIN_QUESTION_SHARE = 0.08  # Of the speeches, where only a space follows the name. Stories open with names too.
MAX_LINES_IN_SHORT_TURN = 5  # Capitals above longer passages, which never recur, are headings.
MIN_GAIN_OVER_SCREENPLAY = 1.5  # Turns found by a file's own style, over those of the reader that knows the indents.

_DATE_OR_CODE = re.compile(r"(?=.*\d)(?:[^\W\d]{1,10}\.?,? ){0,2}#?\d[\w.,:/-]{0,20}(?: [\w.,:/()-]{1,12}){0,3}")


def read_any_layout(text: str) -> list[Draft]:
    """Read it in every layout, and keep the believable reading that finds the most turns. Prose gives nothing."""
    text = with_names_above(text)
    lines = tidy_lines(text)
    line_count = sum(bool(line) and not is_scene_heading(line) for line in lines)
    words = Counter(re.findall(r"\w+", text))

    def believable_turns(drafts: list[Draft], doubt: int, has_times: bool = False) -> int:
        turns = [draft for draft in drafts if draft.label and draft.lines]
        narration = sum(len(draft.trailing) for draft in drafts if not draft.label)
        is_script = _has_a_cast(turns, doubt, line_count, words) or _is_short_exchange(
            turns, 0 if has_times else doubt, line_count - narration
        )
        return len(turns) if is_script else 0

    usual = [_without_headers(read_labelled_lines(lines, style), line_count) for style in USUAL_STYLES]
    readings = [(believable_turns(drafts, 0), drafts) for drafts in usual]
    screenplay = read_screenplay(text)
    spoken = [draft for draft in screenplay if draft.lines]
    is_screenplay = (
        any(draft.scene for draft in spoken)
        or _has_a_cast(spoken, 0, line_count, words)
        or MAX_LINES_IN_SHORT_TURN * len(spoken) >= line_count
    )
    readings.append((len(spoken) if is_screenplay else 0, screenplay))
    to_beat = MIN_GAIN_OVER_SCREENPLAY * readings[-1][0]
    is_settled = max(readings[0][0], readings[-1][0]) >= max(FEW_TURNS, MIN_CAST_SHARE[1] * line_count)
    for style in [] if is_settled else own_styles(lines):
        drafts = read_labelled_lines(lines, style)
        if (count := believable_turns(drafts, style.doubt, style.has_times)) > to_beat:
            readings.append((count, drafts))
    count, drafts = max(readings, key=lambda reading: reading[0])
    return drafts if count else []


def _name(draft: Draft) -> str:
    return parse_speaker(draft.label)[0]


def _has_a_cast(turns: list[Draft], doubt: int, line_count: int, words: Counter[str]) -> bool:
    names = [_name(turn) for turn in turns]
    if doubt:  # "Well" and "No" open many lines, but unlike a name they are also written small.
        counts = Counter(names)
        names = [name for name in names if name == name.lower() or 4 * words[name.lower()] <= counts[name]]
    keys = list(map(name_key, names))
    cast = [count for _, count in Counter(keys).most_common(MAIN_CAST) if count > 1]
    needed = MIN_CAST_SHARE[doubt]
    if sum(cast) < FEW_TURNS and doubt > 1 and not all(map(in_capitals, names)):
        needed = max(needed, MIN_SHORT_TEXT_SHARE)
    if not cast or sum(cast) < max(needed * line_count, len(turns) / 3):
        return False
    if not doubt:
        return True
    takes_turns = 3 * sum(a != b for a, b in pairwise(keys)) >= len(keys)
    questions = sum(bool(re.search("[?？؟!！]", turn.lines[0])) for turn in turns)
    opens_sentences = 2 * sum(turn.lines[0][:1].islower() for turn in turns) < len(turns)
    # Japanese and Chinese stories have no space after a name.
    is_no_story = questions >= MIN_QUESTION_SHARE * len(turns) or all(map(is_unspaced, keys))
    return takes_turns and (doubt < 2 or opens_sentences) and (doubt < 3 or is_no_story)


def _is_short_exchange(turns: list[Draft], doubt: int, line_count: int) -> bool:
    """Where no name recurs, the turns must be most of the text, and must look like names and speech."""
    sound = [turn for turn in turns if looks_like_name(turn.label) or (turn.label + turn.lines[0]).islower()]
    covered = sum(1 + len(turn.lines[:MAX_LINES_IN_SHORT_TURN]) + len(turn.trailing[:1]) for turn in sound)
    if doubt:
        is_plain = doubt == 1 or all(in_capitals(_name(turn)) for turn in turns)
        return is_plain and len(sound) > 1 and len(sound) >= line_count
    return 2 * len(sound) > len(turns) and 2 * covered >= line_count


def _is_sentence(text: str) -> bool:
    text = without_brackets(text).strip()
    return not text or bool(SENTENCE_END.search(text[-8:])) or text.endswith(tuple(",-–—"))


def _is_bare_fact(text: str) -> bool:
    return _DATE_OR_CODE.fullmatch(text) is not None and not _is_sentence(text)


def _has_figure(draft: Draft) -> bool:
    return any(letter.isdigit() for letter in "".join(draft.lines[:1]))


def _without_headers(drafts: list[Draft], line_count: int) -> list[Draft]:
    """Take the speaker off `Network: BBC` and the like: labels that open the file, never return, and have no speech.

    Further down, as at the foot of a web page, a header is a label that only ever has a date or a code after it.
    """
    turns_of = Counter(name_key(_name(draft)) for draft in drafts)

    def is_header(draft: Draft) -> bool:
        if not draft.label or not draft.lines:
            return True
        value, words = draft.lines[0], draft.lines[0].split()
        reads_as_speech = len(words) > 3 and 2 * sum(word.islower() for word in words) > len(words)
        goes_on = len(draft.lines) > 1 and draft.lines[1][0].islower()
        is_sentence = _is_sentence(value) and not _DATE_OR_CODE.fullmatch(value)
        return turns_of[name_key(_name(draft))] == 1 and not (is_sentence or reads_as_speech or goes_on)

    headers = list(takewhile(is_header, drafts))
    body = drafts[len(headers) :]
    # Where speech has no full stops either, only a figure gives a header away.
    is_punctuated = 2 * sum(_is_sentence(" ".join(draft.lines)) for draft in body) > len(body)
    is_list = not body and (len(headers) < line_count or any(map(_has_figure, headers)))
    while headers and not (is_punctuated or is_list or _has_figure(headers[-1])):
        body.insert(0, headers.pop())
    speakers = {draft.label for draft in body if not (draft.lines and _is_bare_fact(draft.lines[0]))}
    return [
        Draft("", draft.scene, trailing=draft.lines[1:] + draft.trailing)
        if number < len(headers) or (is_punctuated and draft.label not in speakers)
        else draft
        for number, draft in enumerate(headers + body)
    ]
