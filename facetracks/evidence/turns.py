"""What the subtitles say about when the speaker changes."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from facetracks.core.nouns import Speech
from facetracks.evidence.cues import Cues
from facetracks.text.subtitles import share_time
from facetracks.text.words import SENTENCE_END, without_brackets

# Alignment joins the parts of a cue that nobody is named for, and keeps the dash between them.
_SPEAKER_DASH = re.compile(r"(?<=[.!?…。！？؟।♪)\]\"”—-]) - ")
_LONGEST_PAUSE_SECONDS = 3.0


def has_words(line: Speech) -> bool:
    """Sound tags and songs have no speaker to find."""
    return any(map(str.isalnum, without_brackets(line.text))) and not {"♪", "♫"} & set(line.text)


def split_at_dashes(speech: Sequence[Speech]) -> tuple[list[Speech], np.ndarray]:
    """A line for each speaker of a cue that no text attributes, and a mask of those that follow a dash."""
    lines, after_dash = [], []
    for line in speech:
        texts = _SPEAKER_DASH.split(line.text) if line.kind == "none" else [line.text]
        for part, (text, (start, end)) in enumerate(zip(texts, share_time(line.start, line.end, texts), strict=True)):
            lines.append(replace(line, start=start, end=end, text=text))
            after_dash.append(part > 0)
    return lines, np.array(after_dash, bool)


def turn_cues(lines: Sequence[Speech], after_dash: np.ndarray) -> tuple[np.ndarray, Cues]:
    """The pairs of lines that follow closely on each other, and what suggests that one person says both."""
    pauses = np.array([line.start for line in lines[1:]]) - np.array([line.end for line in lines[:-1]])
    first = np.flatnonzero(np.abs(pauses) < _LONGEST_PAUSE_SECONDS)
    texts = [without_brackets(line.text).strip() for line in lines]
    ends = np.array([bool(SENTENCE_END.search(text[-8:])) for text in texts], bool)
    asks = np.array([text.endswith(("?", "？", "؟")) for text in texts], bool)
    # Subtitles with hardly any full stops or capitals show nothing by the lack of one.
    unfinished = ~ends & (2 * ends.sum() > len(ends))
    lower_case = np.array([text[:1].islower() for text in texts], bool)
    lower_case &= 2 * lower_case.sum() < len(lower_case)
    dash = after_dash[first + 1]
    cues = {
        "constant": ~dash,
        "dash": dash,
        "question": asks[first] & ~dash,
        "sentence unfinished": unfinished[first] & ~dash,
        "goes on in lower case": lower_case[first + 1] & ~dash,
    }
    return np.column_stack([first, first + 1]), cues
