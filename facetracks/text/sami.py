"""SAMI subtitles. pysubs2's reader guesses when a cue ends, and runs a file's languages together."""

import re
from collections import defaultdict

from facetracks.core.nouns import Cue
from facetracks.text.words import without_markup

OPENING = re.compile(r"<sami\b|<sync\s+start", re.I)
_SYNC = re.compile(r"<sync\b([^<>]*)>", re.I)
_PARAGRAPH = re.compile(r"<p\b([^<>]*)>", re.I)
_ATTRIBUTE = re.compile(r"""(\w+)\s*=\s*["']?([^\s"']*)""")
_COMMENT = re.compile(r"<!--(?:(?!<!--).)*?-->", re.S)
_LAST_CUE_SECONDS = 4.0  # For a cue that nothing follows.


def read_sami(text: str) -> tuple[list[Cue], int]:
    """The cues of all languages, and how many have no usable time. A cue lasts until its language's next one."""
    languages: dict[str, list[Cue]] = defaultdict(list)
    _, *blocks = _SYNC.split(_COMMENT.sub("", text))
    clearings: list[Cue] = []  # Blanks of no language, which end the cues of all.
    untimed = 0
    for tag, block in zip(blocks[::2], blocks[1::2], strict=True):
        sync = _attributes(tag)
        if (start := _seconds(sync.get("start", ""))) is None:
            untimed += 1
            continue
        for language, (speaker, words) in _paragraphs(" ".join(block.split())).items():
            cue = Cue(start, _seconds(sync.get("end", "")) or float("inf"), words, speaker)
            (languages[language] if language or _has_words(words) else clearings).append(cue)
    cues = []
    for own in languages.values():
        own = sorted(clearings + own, key=lambda cue: cue.start)
        for cue, following in zip(own, [*(cue.start for cue in own[1:]), None], strict=True):
            end = min(cue.end, cue.start + _LAST_CUE_SECONDS if following is None else following)
            if _has_words(cue.text):
                cues.append(Cue(cue.start, end, cue.text, cue.speaker))
    return cues, untimed


def _paragraphs(block: str) -> dict[str, tuple[str, str]]:
    """The speaker and the words, by the class that stands for their language."""
    bare, *parts = _PARAGRAPH.split(block)
    found = {"": ("", bare)} if _has_words(bare) or not parts else {}
    for tag, words in zip(parts[::2], parts[1::2], strict=True):
        attributes = _attributes(tag)
        speaker, before = found.get(language := attributes.get("class", ""), ("", ""))
        is_speaker = attributes.get("id") == "source"
        found[language] = (without_markup(words).strip(" :"), before) if is_speaker else (speaker, f"{before}\n{words}")
    return found


def _attributes(tag: str) -> dict[str, str]:
    return dict(_ATTRIBUTE.findall(tag.lower()))


def _seconds(milliseconds: str) -> float | None:
    return int(digits[1]) / 1000 if (digits := re.fullmatch(r"(\d{1,12})(?:\.\d*)?(?:ms)?", milliseconds)) else None


def _has_words(markup: str) -> bool:
    return without_markup(markup).strip().lower() not in ("", "&nbsp")  # The semicolon is often left off.
