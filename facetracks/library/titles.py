"""What the name of a file or folder says: which show, which season, which episode."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

_SEASON = r"(?:season|series|staffel|saison|temporada|stagione|seizoen|säsong|sæson|sesong|sezon|kausi|сезон)"
_EPISODE = r"(?:episode|episodio|épisode|folge|aflevering|capítulo|odcinek|серия|ep|e)"
_RELEASE = r"(?:\d{3,4}[pi]|[xh] ?26[45]|hevc|xvid|divx|[hp]dtv|web ?(?:dl|rip)|blu ?ray|(?:bd|br|dvd)rip|remux|4k|uhd)"
_YEAR = r"(?:19|20)\d\d"
# Tried in this order, on names in which dots and underscores have become spaces.
_NUMBERED = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"s(?P<season>\d{1,4})[ x-]*ep? ?(?P<episode>\d{1,4})(?:-?e\d{1,4})*(?!\d)",
        r"\b(?P<season>\d{1,2})x(?P<episode>(?!26[45])\d{2,3})(?:-?x\d\d)*\b",
        rf"\b{_SEASON}[ -]*(?P<season>\d{{1,4}})[ ,-]*{_EPISODE}[ -]*(?P<episode>\d{{1,4}})\b",
        rf"\b(?P<season>{_YEAR})[ -](?P<episode>[01]\d[ -][0-3]\d)\b",
        r"第 ?(?P<episode>\d{1,4}) ?[集話话]",
    )
]
# These are also found in the names of films, so a year rules them out.
_PERHAPS_NUMBERED = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"\b{_EPISODE}[ -]?(?P<episode>\d{{1,4}})\b",
        rf" - (?!{_YEAR})(?P<episode>\d{{2,4}})(?:v\d)?\b",
        r"\b(?P<episode>0\d{1,3})\b",
        rf"(?<= )(?!26[45])(?P<episode>[1-9][0-3]\d)(?= {_RELEASE}\b)",
    )
]
_BARE_NUMBER = re.compile(rf"\b(?!{_YEAR}|(?<=[xXhH] )26[45])(?P<episode>\d{{1,4}})\b")
_SEASON_FOLDER = re.compile(
    rf"\b(?:{_SEASON}[ -]*|s)(?P<season>\d{{1,4}})\b|^(?P<before>\d{{1,2}}) ?{_SEASON}$|^specials?$", re.IGNORECASE
)
_NOISE = re.compile(r"^\[[^]]*\](?= *\w)|[{\[](?:tvdb|tmdb|imdb|edition)[^]}]*[]}]", re.IGNORECASE)
_END_OF_TITLE = re.compile(rf"\b(?:{_RELEASE}|(?:cd|dis[ck]) ?\d)\b", re.IGNORECASE)
_QUALIFIER = re.compile(rf"(?<=.)(?:\(|\b(?!.*\({_YEAR}\)))({_YEAR})\b(?! {_YEAR}\b)")
_COUNTRIES = {"us", "uk", "au", "nz", "ca"}
TRANSCRIPT_WORDS = {"transcript", "transcripts", "script", "scripts", "screenplay", "screenplays"}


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


@dataclass(frozen=True, slots=True)
class Numbering:
    title: Title
    season: int | None = None
    episode: int | None = None
    episode_title: tuple[str, ...] = ()


def words_of(name: str) -> tuple[str, ...]:
    plain = re.sub(r"[\u0300-\u036f'’]", "", unicodedata.normalize("NFKD", name.casefold().replace("&", " and ")))
    return tuple(re.findall(r"[^\W_]+", unicodedata.normalize("NFC", plain)))


def _spaced(name: str) -> str:
    return re.sub(r"[._\s]+", " ", _NOISE.sub(" ", unicodedata.normalize("NFC", name))).strip()


@lru_cache(maxsize=4096)
def read_title(name: str) -> Title:
    text = _END_OF_TITLE.split(_spaced(name))[0]
    qualifiers = set()
    if year := _QUALIFIER.search(text):
        qualifiers = {year[1], *_COUNTRIES.intersection(words_of(text[year.end() :]))}
        text = text[: year.start()]
    words = [word for word in words_of(text) if word not in TRANSCRIPT_WORDS]
    if len(words) > 1 and words[-1] in _COUNTRIES and not text.rstrip(" -").endswith(("Us", " of us", " is us")):
        qualifiers.add(words.pop())
    words = [word for word in words if word != "the"] or words
    return Title(text.strip(" -([") + (f" ({year[1]})" if year else ""), tuple(words), frozenset(qualifiers))


def read_numbering(name: str, *, expect_episode: bool = False) -> Numbering:
    """`expect_episode` takes any bare number for the episode's, as in a season's folder."""
    text = _spaced(name)
    patterns = list(_NUMBERED)
    if expect_episode or not _QUALIFIER.search(text) or re.search(rf"\({_YEAR}\) - \d\d\b", text):
        patterns += _PERHAPS_NUMBERED
    if expect_episode:
        patterns.append(_BARE_NUMBER)
    match = next(filter(None, (pattern.search(text) for pattern in patterns)), None)
    if not match:
        return Numbering(read_title(text))
    title, season = read_title(text[: match.start()]), match.groupdict().get("season")
    if season is None and (folder := read_season(text[: match.start()])):
        title, season = folder.title, folder.season
    episode = int(re.sub(r"\D", "", match["episode"]))
    return Numbering(title, None if season is None else int(season), episode, read_title(text[match.end() :]).words)


@lru_cache(maxsize=4096)
def read_season(name: str) -> Numbering | None:
    """The season that a folder holds: `Season 01`, `Specials`, `Show.S01.1080p`."""
    text = _spaced(name)
    if not (match := _SEASON_FOLDER.search(text)):
        return None
    return Numbering(read_title(text[: match.start()]), int(match["season"] or match["before"] or 0))
