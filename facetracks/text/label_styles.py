"""The ways in which a line can set its speaker's name apart: the usual ones, and those that a file itself repeats."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass

from facetracks.text.words import UNSPACED

MIN_SIGN_SHARE = 0.08  # Of the lines, for a sign to be tried as the file's way to end a label.

_CAPITAL = "".join(letter for letter in map(chr, range(0x530)) if letter.isupper())
_SMALL = "".join(letter for letter in map(chr, range(0x530)) if letter.islower())
_CLOCK = r"\d{1,2}[:;](?:\d\d|\d(?=:\d))(?:[:;.,]\d{1,3}){0,2}(?: ?[AP]M)?"
_TIME = rf"[\[(]?{_CLOCK}(?: ?(?:-->|[-–]) ?{_CLOCK})?[\])]?"
_NOTE = r"(?:\([^()]{0,200}\)|\[[^\[\]]{0,200}\]|（[^（）]{0,200}）)"
_LEAD = rf"(?:[-–—>*•]+\s*)?(?:\d{{1,4}}(?:[.)]\s|[\t\u3000])\s*)?(?:{_TIME}(?:\s*[-–—|]\s|\s)\s*){{0,3}}"
_SHORT_TITLE = r"(?i:mrs?|ms|dr|st|sra?|srta|mme|mlle|prof|capt|lt|col|sgt|rev|gen|fr|hr|no(?=\. \d))"
_INSIDE_A_WORD = r"[^\W_]|[\u0300-\u036f\u0900-\u0dff\u0e31-\u0e4e]|['’・·_-](?=\w)"
_WORD = rf"(?:{_SHORT_TITLE}\.(?= )|[{_CAPITAL}]\.(?= \w)|(?!{_SHORT_TITLE}\. )#?[^\W_](?:{_INSIDE_A_WORD})*+)"
_CAPITALS = rf"(?:{_SHORT_TITLE}\. )?[{_CAPITAL}][{_CAPITAL}'’-]++(?= .*[{_SMALL}.!?])"
_NAME = rf"{_WORD}(?:(?: ?[&＆/／+、] ?|, | ){_WORD}){{0,7}}?"
_DIRECTION = rf"(?<=[{_CAPITAL}]{{2}}), [{_SMALL}][^.:()]{{0,200}}+"  # As French plays write: ADA, turning to Ben.
_LABEL = rf"{_NAME}(?:{_DIRECTION}|(?:\s?{_NOTE}){{0,3}})"
_GAP = r"(?:\t|\u3000|\s\s)\s*"
_CLOSERS = dict(zip('「『“„«"(（[［【〔〈《＜<_*', '」』”“»")）]］】〕〉》＞>_*', strict=True))
_QUOTES = '「『“„«"'

_FIRST_SIGN = re.compile(rf"{_LEAD}(?:{_LABEL}\s*)?([^\w\s'’,，、?？!！…&#-]|_)")
_MARKDOWN = re.compile(r"^#+ (?=\D)|^\*\*([^*]*\w)\*\* ")  # A heading, or a name that only bold type sets apart.
_PART = rf"[{_CAPITAL}]{{2,20}}(?: [{_CAPITAL}]{{1,20}}){{0,2}}"
_ABOVE_VERSE = re.compile(rf"(?<=\n\n)({_PART})\n(?=\S)")
_BESIDE_PROSE = re.compile(rf"(?<=\n\n)({_PART})(?:,? ({_NOTE}))?  (?=\S.{{0,80}}?[{_SMALL}])")
_NO_WORDS = re.compile(rf"{_TIME}|\d+")
_SPACED_OUT = re.compile(
    rf"(?:[^\W\d_] {{1,2}}){{2,}}[^\W\d_](?=[.:]| ?\()|[{UNSPACED}]\u3000+[{UNSPACED}](?=\s*[「（：])"
)


@dataclass(frozen=True)
class LabelStyle:
    pattern: re.Pattern[str]  # Its groups are the label and the speech.
    # How often prose has this shape by chance: 0 for the usual styles, which one line proves; 1 for a sign that is rare
    # in prose; 2 for a full stop or a line end; 3 for a mere space.
    doubt: int = 0
    closer: str = ""  # The quotation mark that ends the speech.
    has_times: bool = False


def _style(pattern: str, doubt: int = 0, closer: str = "") -> LabelStyle:
    return LabelStyle(re.compile(_LEAD + pattern), doubt, closer, has_times=_TIME in pattern)


NAME_AND_COLON = _style(rf"((?:[^:：()\[\]]|{_NOTE}){{1,60}})[:：](?!//|\d\d\b(?<=\d:\d\d))(.*)")
USUAL_STYLES = (
    NAME_AND_COLON,
    _style(r"[\[【]([^\[\]【】]{1,40})[\]】][:：]?\s*(\S.*)"),  # [Name] line
    _style(rf"((?:[^\t()]|{_NOTE}){{1,40}}?)(?:\t|\.? [-–—] )\s*(\S.*)"),  # Name - line
)


def tidy_lines(text: str) -> list[str]:
    """Without emphasis, lines that are only a time or a number, and the spaces within a spaced-out name."""
    text = text.replace("｢", "「").replace("｣", "」")
    lines = (_MARKDOWN.sub(r"\1  ", line.strip()).replace("**", "").strip() for line in text.split("\n"))
    return [_closed_up(line) for line in lines if not is_time_or_number(line)]


def with_names_above(text: str) -> str:
    """Editions of verse plays set a name above verse, and beside prose. Where the same names do both, set all above."""
    beside = [match[1] for match in _BESIDE_PROSE.finditer(text)]
    if len(set(beside)) < 2:
        return text
    above = set(_ABOVE_VERSE.findall(text))
    if 2 * sum(name in above for name in beside) < len(beside):
        return text
    return _BESIDE_PROSE.sub(r"\1 \2\n", text)


def is_time_or_number(text: str) -> bool:
    return _NO_WORDS.fullmatch(text) is not None


def is_time(text: str) -> bool:
    return re.fullmatch(_TIME, text) is not None


def ends_with_time(line: str) -> bool:
    return re.search(rf"{_TIME}:?$", line[-40:]) is not None


def _closed_up(line: str) -> str:
    if not (name := _SPACED_OUT.match(line)):
        return line
    letters = "".join(name[0].split()) if not name[0].isupper() else re.sub(r"(?<! ) ", "", name[0])
    return re.sub(rf"(?<=[{_SMALL}])(?=[{_CAPITAL}])", " ", letters) + line[name.end() :]


def own_styles(lines: list[str]) -> list[LabelStyle]:
    """A style for each sign that often opens a line or follows its first words, and those that use no sign."""
    signs = Counter(match[1] for line in lines if (match := _FIRST_SIGN.match(line[:150])))
    enough = max(MIN_SIGN_SHARE * sum(map(bool, lines)), 2)
    common = [sign for sign, count in signs.most_common() if count >= enough and sign not in ":："]
    return [*(style for sign in common for style in _styles_with(sign)), *_signless_styles()]


def _signless_styles() -> list[LabelStyle]:
    """Compiled on demand, since most transcripts have a usual style."""
    return [
        _style(rf"({_LABEL})(?:{_GAP}|(?<=[)）])\s*)(\S.*)", 1),  # Name     line
        _style(rf"({_LABEL})\s*[-–—|,]?\s*(?<!\d){_TIME}(?:\s*[:–—-])?(.*)", 1),  # Name 0:03
        _style(rf"({_LABEL})()$", 2),  # The name above its speech.
        _style(
            rf"((?:{_CAPITALS} (?:and (?={_CAPITALS}))?){{1,4}}+(?:#?\d+ )?(?:{_NOTE} )?)([^{_SMALL}].*)", 2
        ),  # NAME Line
        _style(rf"({_WORD}(?: ?{_NOTE})?) ([^{_SMALL}].*)", 3),  # Name Line
    ]


def _styles_with(sign: str) -> list[LabelStyle]:
    mark = re.escape(sign)
    if sign in _QUOTES:
        return [_style(rf"({_LABEL})\s*{mark}(.*)", 1, _CLOSERS[sign])]
    if sign in _CLOSERS:
        return [_style(rf"{mark}({_LABEL})\.?{re.escape(_CLOSERS[sign])}[.:：]?(.*)", 2)]
    ends_sentences = unicodedata.name(sign, "").endswith("FULL STOP")
    return [
        _style(rf"({_LABEL})\s*{mark}++(?:\s*[-–—]+)?(.*)", 2 if ends_sentences else 1),
        _style(rf"{mark}++\s*({_LABEL})(?:{_GAP}(?=\S)|$)(.*)", 2),  # A bullet before the name.
    ]
