"""What the end of a subtitle file's name, or a stream's title, says about it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from facetracks.core.languages import language_code
from facetracks.library.scanning import TEXT_FOLDER_WORDS

_PARTIAL = {"forced", "foreign", "signs", "commentary"}
_FOR_THE_DEAF = {"sdh", "cc", "hi", "hoh"}
_OTHER = {"default", "full", "und", "utf8", "simplified", "traditional", "brazilian", "songs", "only", "fan"}
_NOT_LANGUAGES = (_PARTIAL | _FOR_THE_DEAF | _OTHER | TEXT_FOLDER_WORDS) - {"hi"}
# What release groups write instead of a language's code. Theirs is `sc` for simplified Chinese, not Sardinian.
_CUSTOMARY = {
    **dict.fromkeys(("sc", "tc", "chs", "cht", "jpsc", "jptc", "big5"), "zh"),
    **{"jp": "ja", "kr": "ko", "cz": "cs", "dk": "da", "gr": "el", "pob": "pt", "ptbr": "pt"},
}
_LAST_WORD = re.compile(r"(?:^|[\W_]+)([a-z]{2}[-_](?:[A-Z]{2}|Han[st]|419)|[^\W_]+)[\W_]*$")


@dataclass(frozen=True, slots=True)
class Tags:
    language: str | None = None
    is_partial: bool = False  # Forced subtitles and the like, which leave out most of the dialogue.
    is_sdh: bool = False


def is_tag(word: str) -> bool:
    word = word.casefold()
    return word in _NOT_LANGUAGES or bool(_language(word))


def _language(word: str) -> str | None:
    return None if word in _NOT_LANGUAGES else _CUSTOMARY.get(word) or language_code(word)


def split_tags(stem: str) -> tuple[str, list[str]]:
    """`Show S01E01.en.sdh` is `Show S01E01` with two tags; `Let It Be` has none, though `be` is a language."""
    tags: list[str] = []
    while (last := _LAST_WORD.search(stem)) and is_tag(last[1]) and not (len(last[1]) < 4 and last[1].istitle()):
        tags.insert(0, last[1])
        stem = stem[: last.start()]
    return stem, tags


def read_tags(words: Iterable[str]) -> Tags:
    words = [word.casefold() for word in words]
    languages = [code for word in words if (code := _language(word))]
    is_hindi = languages == ["hi"]  # After another language, `hi` is for hearing impaired.
    return Tags(
        languages[0] if languages else None,
        not _PARTIAL.isdisjoint(words) and {"non", "not", "full"}.isdisjoint(words),
        not _FOR_THE_DEAF.isdisjoint(words) and not (is_hindi and _FOR_THE_DEAF & set(words) == {"hi"}),
    )
