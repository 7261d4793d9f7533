"""Which season, episodes and part a name stands for, by the conventions of Jellyfin, Kodi, Plex and release groups."""

import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain

from facetracks.library.titles import RELEASE, YEAR, Title, has_year, spaced, title_of

SPECIALS = 0  # The season of episodes that belong to none.

_SEASON = (
    r"(?:seasong?|series|s[eé]ri[ae]|staffel|saison|temporada|stagione|seizoen|säsong|sæson|sesong|kausi|hooaeg|évad"
    r"|reeks|řada|sez[oó]n(?:as?|ul)?|сезона?|σεζόν|κύκλος|(?:ال)?موسم|עונה|فصل|mùa|musim|ซีซั่น|시즌|シーズン)"
)
_EPISODE = (
    r"(?:[eé]pis[oó]d(?:e|io|ul)?|epiz[oó]da?|folge|aflevering|cap[ií]tulo|puntata|odcinek|díl|rész|jakso|avsnitt"
    r"|afsnit|bölüm|серия|серія|[еэ]пизод|επεισόδιο|(?:ال)?حلقة|פרק|قسمت|tập|ตอนที่|에피소드)"
)
_SPECIALS = r"(?:specials?|sp|ova|oad|especia(?:is|les)|speciali?|spéciaux|спецвыпуски|特[別别][編篇]|스페셜)"
_ORDINAL = r"(?:st|nd|rd|th|[ªºa]|[eè]re|[eè]?me|e|-?[йя])?"
_COUNT = r"(?:\d{1,4}|[一二三四五六七八九十]{1,3})"
_END = r"(?=[a-d]?\b|[vex]\d)"  # `03`, the first half `03a`, a second version `03v2`, or several, `03e04`.
_DAY, _MONTH = r"(?P<day>[0-2]\d|3[01])", r"(?P<month>0[1-9]|1[0-2])"
_SPELLED = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
_ROMAN = ["i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x"]
_WORD = rf"(?:{'|'.join(_SPELLED + _ROMAN)})"
_RANKS = (
    ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth"],
    ["primera", "segunda", "tercera", "cuarta", "quinta", "sexta", "séptima", "octava", "novena", "décima"],
    ["primeira", "segunda", "terceira", "quarta", "quinta", "sexta", "sétima", "oitava", "nona", "décima"],
    ["prima", "seconda", "terza", "quarta", "quinta", "sesta", "settima", "ottava", "nona", "decima"],
)
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_NAMED_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})(?:r?uary|ch|il|[eyt]|ust|(?:t?em|o)ber)?"
_SHORT_DAY, _SHORT_MONTH = r"(?P<day>0?[1-9]|[12]\d|3[01])(?:st|nd|rd|th)?", r"(?P<month>0?[1-9]|1[0-2])"
_MAX_LISTED, _MAX_BARE = 50, 12  # How far `E01-E24` and `E01-02` may count on. `E01-24 Hours` has a title.


def _patterns(*patterns: str) -> list[re.Pattern[str]]:
    return [re.compile(pattern, re.IGNORECASE) for pattern in patterns]


# All patterns are tried in their order here, on spaced names.
_NUMBERED = _patterns(
    r"(?:s|\bt)(?P<season>\d{1,4})[][ x-]*ep? ?(?P<episode>\d{1,4})(?!\d)",
    rf"\bs?(?P<season>\d{{1,2}}|{YEAR}(?=x\d\d(?!\d)))x(?P<episode>(?!26[45])\d{{2,3}}){_END}",
    rf"\b{_SEASON}[ -]*(?P<season>\d{{1,4}})[ ,-]*(?:{_EPISODE}|ep?)[ -]*(?P<episode>\d{{1,4}}){_END}",
    rf"\b(?P<season>\d{{1,2}}){_ORDINAL} {_SEASON}[ ,-]*(?P<episode>\d{{1,4}}){_ORDINAL} {_EPISODE}\b",
    rf"\b(?P<season>{YEAR})[ -]{_MONTH}[ -]{_DAY}\b",
    rf"\b{_DAY}(?P<gap>[ -]){_MONTH}(?P=gap)(?P<season>{YEAR})\b",
    rf"\b{_MONTH}(?P<gap>[ -]){_DAY}(?P=gap)(?P<season>{YEAR})\b",
    rf"(?:[第제] ?|(?<!\d)(?=\d))(?P<episode>{_COUNT})(?=(?:[-~]\d+|\.5)? ?(?:[集話话]|[화회]\b))",
    rf"\[(?!(?:{YEAR}|480|720|1080|2160)\])(?P<episode>\d{{2,4}})(?=(?:-\d+|\.5)?(?:v\d| ?end)?\])",
)
# Films have such names too: `22 July 2018`, `Fahrenheit 9 11 2004`.
_PERHAPS_DATED = _patterns(
    rf"\b{_SHORT_DAY}[ -]{_NAMED_MONTH},?[ -](?P<season>{YEAR})\b",
    rf"\b{_NAMED_MONTH} {_SHORT_DAY},? (?P<season>{YEAR})\b",
    rf"\b{_SHORT_DAY}(?P<gap>[ -]){_SHORT_MONTH}(?P=gap)(?P<season>{YEAR})\b",
    rf"\b(?P<season>{YEAR})-{_SHORT_MONTH}-{_SHORT_DAY}\b",
)
# These are also found in the names of films, so a year rules them out unless it comes just before the number.
_PERHAPS_NUMBERED = _patterns(
    rf"\b(?P<special>{_SPECIALS})[ -]*(?P<episode>\d{{1,2}}){_END}",
    rf"(?:\b(?:{_EPISODE}|ep?)[ -]*|#(?=\d\d))(?P<episode>\d{{1,4}}){_END}",
    rf"\b(?P<episode>\d{{1,4}}){_ORDINAL} {_EPISODE}\b",
    rf" - (?!{YEAR})(?P<episode>\d{{2,4}}){_END}",
    r"\b(?:p(?:ar)?t )?(?P<episode>0\d{1,3})(?:v\d)?\b",
    rf"(?<= )(?!26[45])(?P<episode>[1-9][0-3]\d)(?= {RELEASE}\b)",
    r"\b(?P<episode>\d{1,2})of\d{1,2}\b",
)
_AFTER_YEAR = re.compile(rf"{YEAR}\)? (?:- (?!480|720)|(?:- )?ep? ?)\d{{2,3}}{_END}", re.IGNORECASE)
_AFTER_GROUP = _patterns(rf" - (?!{YEAR})(?P<episode>\d{{1,4}})(?:v\d)?\b")  # In `[Group] Title - 3 (2019)`.
_EXPECTED = _patterns(
    r"(?:^|\b(?=\dx))(?P<season>\d)(?:-(?=\d\d)|x)(?P<episode>\d\d?)\b",
    rf"\b(?P<season>{YEAR}){_MONTH}{_DAY}\b",
    rf"\b(?:p(?:ar)?t )?(?!{YEAR}|(?<=[xh] )26[45])(?P<episode>\d{{1,4}})\b",
    rf"\bp(?:ar)?t (?P<episode>{_WORD})\b",
)
_FURTHER = re.compile(
    r"(?P<gap> ?[-~+&,] ?| )?(?:s?(?P<season>\d{1,4})(?:[ x]?e|x)|x?ep?|x)(?P<listed>\d{1,4})(?!\d)"
    r"|(?P<sign>[-~]| ?[+&] ?)(?P<bare>\d{1,4})\b",
    re.IGNORECASE,
)
# Kodi allows each episode its title: `S01E01 - Ebb - S01E02 - Flood`.
_FURTHER_AFTER_TITLE = re.compile(rf".*?- ?(?=s\d+ ?e\d|\d\d?x\d\d)(?:{_FURTHER.pattern})", re.IGNORECASE)
_SPLIT = re.compile(r"(?:\.(?P<digit>[1-5])|(?P<letter>[a-d]))\b", re.IGNORECASE)
_PART = re.compile(
    r"(?:\b(?:cd|dvd|dis[ck]|p(?:ar)?t|parti?e|teil|deel|část|część|часть)[ -]*|(?<=\w)-(?=[a-d]$))"
    rf"(\d{{1,2}}|(?<=[ -])(?:[a-d]|{_WORD}))\b",
    re.IGNORECASE,
)
_UNNUMBERED_SPECIAL = re.compile(rf"(?: - |\[){_SPECIALS}(?:$|\]| [-\[(])", re.IGNORECASE)
_SEASON_FOLDER = _patterns(
    rf"(?:\b{_SEASON}[ -]*|\bs|시즌 ?|シーズン ?)(?P<season>\d{{1,4}})\b",
    rf"\b(?P<season>\d{{1,2}}){_ORDINAL} ?{_SEASON}\b",
    rf"(?:第|(?<!\d)(?=\d))(?P<season>{_COUNT})(?:[季期]|기\b|シリーズ|シーズン)",
    rf"^{_SEASON} (?P<season>{_WORD})$",
    rf"^(?P<season>{'|'.join(chain(*_RANKS))}) {_SEASON}$",
    rf"^{_SPECIALS}$",
)


@dataclass(frozen=True, slots=True)
class Numbering:
    title: Title
    season: int | None = None  # A dated episode has its year here, and its month and day as its number: 1231.
    episodes: tuple[float, ...] = ()  # Several if the file holds several. 12.5 was shown between 12 and 13.
    episode_title: tuple[str, ...] = ()  # With no episode number, the words of the whole title.
    part: int | None = None  # If the film or episode is split over several files.

    @property
    def episode(self) -> float | None:
        return self.episodes[0] if self.episodes else None


@lru_cache(maxsize=4096)
def read_numbering(name: str, *, expect_episode: bool = False) -> Numbering:
    """`expect_episode` takes any bare number for the episode's, as in a season's folder."""
    text = spaced(name)
    part = _count(parts[-1]) if (parts := _PART.findall(text)) else None
    may_be_numbered = expect_episode or not has_year(text) or _AFTER_YEAR.search(text)
    patterns = [
        *_NUMBERED,
        *(_PERHAPS_DATED if expect_episode else ()),
        *(_PERHAPS_NUMBERED if may_be_numbered else ()),
        *(_AFTER_GROUP if name.startswith("[") else ()),
        *(_EXPECTED if expect_episode else ()),
    ]
    match = next(filter(None, (pattern.search(text) for pattern in patterns)), None)
    if not match:
        if name.endswith(".special"):  # Kodi's special, which has only a title of its own.
            return Numbering(Title(), SPECIALS, (), title_of(text.removesuffix("special")).words)
        if not has_year(text) and (special := _UNNUMBERED_SPECIAL.search(text)):
            return Numbering(title_of(text[: special.start()]), SPECIALS, (), title_of(text).words, part)
        return Numbering(title := title_of(text), episode_title=title.words, part=part)

    found, before, rest = match.groupdict(), text[: match.start()], text[match.end() :]
    title, season = title_of(before), int(found["season"]) if "season" in found else None
    if season is None and (folder := _season_in(before)):
        title, season = folder.title, folder.season
    if "day" in found:
        return Numbering(title, season, (100 * _count(found["month"]) + int(found["day"]),), title_of(rest).words, part)
    episodes, rest = _with_further(_count(found["episode"]), season, rest)
    if split := _SPLIT.match(rest):
        rest = rest[split.end() :]
        if split["digit"] == "5":
            episodes[-1] += 0.5
        else:
            part = _count(split["digit"] or split["letter"])
    episode_title = title_of(re.sub(r"^ ?[集話话화회]|^v\d", "", rest)).words
    return Numbering(title, SPECIALS if "special" in found else season, tuple(episodes), episode_title, part)


def _with_further(first: int, season: int | None, rest: str) -> tuple[list[float], str]:
    """The episodes of `E01E02`, `E01-E03` or `1x01-02`, from what follows the first, and the text after them."""
    last, episodes = first, list[float]([first])
    while further := _FURTHER.match(rest) or _FURTHER_AFTER_TITLE.match(rest):
        number = int(further["listed"] or further["bare"])
        is_near = last < number <= last + (_MAX_LISTED if further["listed"] else _MAX_BARE)
        if not is_near or (further["season"] and int(further["season"]) != season):
            break
        is_range = (further["gap"] or further["sign"] or "").strip() in ("-", "~")
        episodes += range(last + 1, number + 1) if is_range else [number]
        last, rest = number, rest[further.end() :]
    return episodes, rest


def _count(written: str) -> int:
    """The number in `3`, `c`, `iii`, `three`, `third`, `Mar` or `三`."""
    if written.isdecimal():
        return int(written)
    for words in (_SPELLED, _ROMAN, *_RANKS, _MONTHS, list("abcd"), list("一二三四五六七八九")):
        if written.casefold() in words:
            return words.index(written.casefold()) + 1
    tens, ten, ones = written.partition("十")
    return 10 * _count(tens or "1") + _count(ones or "0") if ten else 0


def title_of_all_parts(name: str) -> Title:
    """`Harbour (2019)` for `Harbour - Part 2 - The Return (2019)`."""
    text = spaced(name)
    whole = title_of(text)
    before = title_of(_PART.split(text)[0])
    return before if before.qualifiers == whole.qualifiers else Title(before.written, before.words, whole.qualifiers)


@lru_cache(maxsize=4096)
def read_season(name: str) -> Numbering | None:
    """The season that a folder holds: `Season 01`, `3. Staffel`, `第二季`, `Specials`, `Show.S01.1080p`."""
    return _season_in(spaced(name))


def _season_in(text: str) -> Numbering | None:
    if not (match := next(filter(None, (pattern.search(text) for pattern in _SEASON_FOLDER)), None)):
        return None
    season = match.groupdict().get("season")
    return Numbering(title_of(text[: match.start()]), _count(season) if season else SPECIALS)
