"""Text as words that compare equal however they were typed."""

import html
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

# Scripts written without spaces: Thai, Lao, Burmese, Khmer, kana and Han. Each of their letters counts as a word.
UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30fa\u30fc-\u30ff\u3400-\u9fff\uf900-\ufaff\uff66-\uff9f"
# `\w` leaves out combining marks, which would cut accented, Hebrew, Arabic and Indic words apart.
_MARKS = "\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0966-\u0dff"
_LETTERS = rf"(?:[^\W_{UNSPACED}]|[{_MARKS}])+"
_WORD = re.compile(rf"[{UNSPACED}]|{_LETTERS}(?:['’‘`´]{_LETTERS})*")
# Korean writers disagree on where the spaces go, so texts are compared by syllable.
_COMPARED = re.compile(rf"[{UNSPACED}가-힣]|(?:[^\W_{UNSPACED}가-힣]|[{_MARKS}]|(?<=[\w{_MARKS}])['’‘`´](?=\w))+")
_OTHER_FORM = re.compile(".?[\u1100-\u11ff\u3099\u309a\uff10-\uff9f]+")  # Half or full width, or decomposed.
_AS_HIRAGANA = {katakana: katakana - 0x60 for katakana in range(ord("ァ"), ord("ヶ") + 1)}
_ACCENT = re.compile("[\u0300-\u036f\u0591-\u05c7\u064b-\u065f'’‘`´]")
# OCR gives "we' re", and text stripped of its punctuation "we re".
_SPLIT_CONTRACTION = re.compile(r"['’]? (?=(?:m|s|t|d|re|ll|ve)(?![\w'’.-]))")
_TAG = re.compile(r"</?[A-Za-z][^<>]{0,300}>|<\d[\d:.]{3,12}>")
_ENTITY = re.compile(r"&#?\w{1,10};")
_INVISIBLE = re.compile(
    "\x1b\\[[0-9;]*m|[\x00-\x08\x0b\x0e-\x1f\x7f\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff]"
)
_MID_SENTENCE_WORD = re.compile(r"(?<=[^\W\d_]|,) ([^\W\d_]{2,})")

BRACKETED = re.compile(r"\([^()]*\)|\[[^\[\]]*\]|\{[^{}]*\}|（[^（）]*）|［[^［］]*］|〔[^〔〕]*〕|【[^【】]*】")
SENTENCE_END = re.compile(r"[.!?…。！？؟।♪][\"'”’»)\]」』）]*\s*$")

_SPOKEN_FORMS = {
    "gonna": "going to",
    "wanna": "want to",
    "gotta": "got to",
    "kinda": "kind of",
    "sorta": "sort of",
    "outta": "out of",
    "lemme": "let me",
    "gimme": "give me",
    "dunno": "dont know",
    "cmon": "come on",
    "yknow": "you know",
    "alright": "all right",
    "ok": "okay",
    "ya": "you",
    "cause": "because",
    "em": "them",
    "til": "until",
    "till": "until",
    "dr": "doctor",
    **{str(n): word for n, word in enumerate("zero one two three four five six seven eight nine ten".split())},  # noqa: SIM905
}


def without_markup(text: str) -> str:
    """Text with no HTML tags, entities or invisible characters."""
    text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), _TAG.sub("", text))
    return _INVISIBLE.sub("", text).replace("\xa0", " ")


def without_brackets(text: str) -> str:
    """Text with no stage directions or sound tags."""
    return BRACKETED.sub(" ", BRACKETED.sub(" ", text))  # Twice, for brackets within brackets.


def plain_words(text: str) -> list[str]:
    """The words in lower case, without accents or apostrophes."""
    return [_plain(word) for word in _WORD.findall(text)]


def match_keys(text: str) -> list[str]:
    """The words as they are compared between subtitles and transcript."""
    if not text.isascii():
        text = _OTHER_FORM.sub(lambda letters: unicodedata.normalize("NFKC", letters[0]), text)
    return [key for word in _COMPARED.findall(_SPLIT_CONTRACTION.sub("'", text)) for key in _keys(word)]


def is_caseless(text: str) -> bool:
    """Whether the text is in a script that has no capitals."""
    return text.upper() == text.lower()


def is_unspaced(text: str) -> bool:
    """Whether the text starts in a script that has no spaces between words."""
    return re.match(f"[{UNSPACED}]", text) is not None


def proper_nouns(texts: Iterable[str]) -> Counter[str]:
    """Words that are mostly capitalised in the middle of a sentence, with how often they are."""
    seen = Counter(word for text in texts for word in _MID_SENTENCE_WORD.findall(text))
    return Counter({word: count for word, count in seen.items() if word.istitle() and count > seen[word.lower()]})


def _plain(word: str) -> str:
    return _ACCENT.sub("", unicodedata.normalize("NFKD", word.replace("´", "")).casefold())


@lru_cache(maxsize=100_000)
def _keys(word: str) -> tuple[str, ...]:
    if "가" <= word <= "힣":
        return (word,)
    plain = _plain(word).translate(_AS_HIRAGANA)
    keys = []
    for spoken in _SPOKEN_FORMS.get(plain, plain).split():
        key = re.sub(r"([^\W\d])\1+", r"\1", spoken.replace("l", "i"))  # OCR reads I as l; "nooo" is "no".
        keys.append(key[:-1] if key.endswith("ing") else key)  # "goin'"
    return tuple(keys)
