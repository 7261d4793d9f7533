"""The title in the name of a file or folder, without what release groups and media servers add to it."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

RELEASE = (
    r"(?:\d{3,4}[pi]|[xh] ?26[45]|hevc|xvid|divx|[hp]dtv|web[ -]?(?:dl|rip)|blu[ -]?ray|(?:bd|br|dvd)rip|remux|4k|uhd)"
)
YEAR = r"(?:19|20)\d\d"
TRANSCRIPT_WORDS = {"transcript", "transcripts", "script", "scripts", "screenplay", "screenplays"}

_WIDE_BRACKETS = str.maketrans("【】［］（）", "[][]()")
_IDS = re.compile(r"[{\[](?:tvdb|tvmaze|tmdb|imdb|anidb|edition)[^]}]*[]}]|\[[0-9A-F]{8}\]", re.IGNORECASE)
# `[Group] Title`, `[Group][Site] Title` and `[Group][Title][09]`, but not `[Title][09]`.
_GROUP = re.compile(
    rf"^(?:\[[^]]*\] *)+(?!s\d|ep? ?\d)(?=[^\W\d])|^\[[^]]*\](?= *\w| *\[(?!(?:s?\d\d?e)?[\d.v-]+\]|{RELEASE}))",
    re.IGNORECASE,
)
# The point of `12.5` stays, but not that of `S01E12.5.Days.Later`.
_SEPARATORS = re.compile(rf"(?:[_\s]|(?<!\d)\.|\.(?![1-5](?:$|[] \[(_-]|\.{RELEASE})))+", re.IGNORECASE)
_END_OF_TITLE = re.compile(rf"\b(?:{RELEASE}|(?:cd|dis[ck]) ?\d)\b", re.IGNORECASE)
# The 2015 of `20111115 2015` is the hour of a recording.
_QUALIFIER = re.compile(rf"(?<=.)(?<!\d{{8}} )(?:\(|\b(?!.*\({YEAR}\)))({YEAR})\b(?! {YEAR}\b)")
_COUNTRIES = {"us", "uk", "au", "nz", "ca"}


@dataclass(frozen=True, slots=True)
class Title:
    """A show's or film's name."""

    written: str = ""
    words: tuple[str, ...] = ()  # Without case, accents, punctuation, article, year or country.
    qualifiers: frozenset[str] = frozenset()  # The year and country that tell remakes apart.

    def __bool__(self) -> bool:
        return bool(self.words)

    @property
    def key(self) -> str:
        return "".join(self.words)

    @property
    def has_year(self) -> bool:
        return any(map(str.isdigit, self.qualifiers))

    def is_same(self, other: "Title") -> bool:
        """True also of initials: `tbbt` for The Big Bang Theory."""
        short, long = sorted((self, other), key=lambda title: len(title.key))
        initials = "".join(word[0] for word in long.words)
        is_initials = len(long.words) > 1 and short.key in (initials, "t" + initials)
        return bool(short) and (short.key == long.key or is_initials) and self._agrees(other)

    def is_like(self, other: "Title") -> bool:
        """The same, or one is how the other begins."""
        shared = min(len(self.words), len(other.words))
        return self.is_same(other) or (self.words[:shared] == other.words[:shared] and self._agrees(other))

    def _agrees(self, other: "Title") -> bool:
        """No two years and no two countries."""
        both = self.qualifiers | other.qualifiers
        return len({qualifier.isdigit() for qualifier in both}) == len(both)


def words_of(name: str) -> tuple[str, ...]:
    plain = re.sub(r"[\u0300-\u036f'’]", "", unicodedata.normalize("NFKD", name.casefold().replace("&", " and ")))
    return tuple(re.findall(r"[^\W_]+", unicodedata.normalize("NFC", plain)))


def spaced(name: str) -> str:
    """With spaces for dots and underscores, and without the release group, database ids and checksum."""
    text = _IDS.sub(" ", unicodedata.normalize("NFC", name).translate(_WIDE_BRACKETS))
    return _SEPARATORS.sub(" ", _GROUP.sub(" ", text)).strip()


def has_year(text: str) -> bool:
    """Whether a spaced name has a year anywhere after its first word."""
    return bool(_QUALIFIER.search(text))


@lru_cache(maxsize=4096)
def read_title(name: str) -> Title:
    return title_of(spaced(name))


@lru_cache(maxsize=4096)
def title_of(text: str) -> Title:
    """The title with which a spaced name, or a piece of one, begins."""
    text = _END_OF_TITLE.split(text)[0]
    qualifiers = set()
    if year := _QUALIFIER.search(text):
        qualifiers = {year[1], *_COUNTRIES.intersection(words_of(text[year.end() :]))}
        text = text[: year.start()]
    words = [word for word in words_of(text) if word not in TRANSCRIPT_WORDS]
    if len(words) > 1 and words[-1] in _COUNTRIES and not text.rstrip(" -").endswith(("Us", " of us", " is us")):
        qualifiers.add(words.pop())
    words = [word for word in words if word != "the"] or words
    written = re.sub(r"[\[\] ]+", " ", text).lstrip(" -").rstrip(" -(")
    return Title(written + (f" ({year[1]})" if year else ""), tuple(words), frozenset(qualifiers))
