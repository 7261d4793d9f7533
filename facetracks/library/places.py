"""Where a video stands in a library: its numbers, and the folder that its show or film lives in."""

import os
import re
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from facetracks.library.numbering import SPECIALS, Numbering, read_numbering, read_season
from facetracks.library.titles import Title, read_title

_FIRST_YEAR = 1900  # Dated episodes have their year for a season.
_DISC_FOLDER = re.compile(r"(?:dis[ck]|dvd|cd)[ ._-]*\d{1,2}|VIDEO_TS|BDMV|STREAM|episodes", re.IGNORECASE)
_SHOW_MARK = "tvshow.nfo"  # Kodi and Jellyfin keep it in a show's own folder.
_SHOW_DEPTH = 3  # How many folders above a season its show's folder is looked for.
_NUMBER = re.compile(r"\d+")
_SHORT = re.compile(r"\d\d?")  # A folder with such a name is a season, where `300` or `1917` may be a title.


@dataclass(frozen=True, slots=True)
class FoundVideo:
    path: Path
    numbering: Numbering  # From its own name, completed by those of its folders.
    home: Path  # The nearest folder that is not an episode's, a disc's or a season's.
    season_folder: Path | None  # A `Season 01` that names no show, which makes `home` the show's own folder.
    show: str = ""
    show_title: Title = Title()  # noqa: RUF009 - it is frozen.

    @property
    def is_episode(self) -> bool:
        return self.numbering.episode is not None or self.numbering.season is not None

    @property
    def identity(self) -> tuple[str, int | None, tuple]:
        """Equal for the encodings and the parts of one episode or film."""
        return self.show, self.numbering.season, self.numbering.episodes or self.numbering.episode_title


def place(path: Path, stem: str | None = None, *, expect_episode: bool = False) -> FoundVideo:
    """Read a file's name together with the episode, disc and season folders around it."""
    stem = path.stem if stem is None else stem
    numbering, home, part = read_numbering(stem), path.parent, None
    while _is_disc_folder(home, numbering):
        home, part = home.parent, read_numbering(home.name).part or part
    season = read_season(home.name)
    if numbering.season == SPECIALS and home.name.casefold() == "extras":  # Jellyfin's other name for Specials.
        season = Numbering(Title(), SPECIALS)
    is_expected = expect_episode or (season and numbering.title.is_same(read_title(home.parent.name)))
    if numbering.episode is None and numbering.title.has_year and not is_expected:
        # A title and a year: a film, whatever its folder is called.
        return FoundVideo(path, replace(numbering, part=numbering.part or part), home, None)
    numbering = read_numbering(stem, expect_episode=expect_episode or bool(season))
    if part and not numbering.part and not (numbering.episodes and season):
        numbering = replace(numbering, part=part)
    own = read_numbering(home.name, expect_episode=bool(read_season(home.parent.name)))
    if _is_episode_folder(home, own, numbering):
        if numbering.season is None or own.title:
            numbering = replace(own, episodes=numbering.episodes or own.episodes, part=numbering.part)
        home = home.parent
        season = read_season(home.name)
    if not season:
        return FoundVideo(path, numbering, home, None)
    title = season.title or (numbering.title if numbering.episodes else Title())
    if numbering.episodes and numbering.title and not numbering.title.is_like(title):
        title = numbering.title
    numbering = _in_season(replace(numbering, title=title), season.season)
    is_nested = (outer := read_season(home.parent.name)) and not outer.title  # As in `Season 1/Specials`.
    return FoundVideo(path, numbering, home.parent.parent if is_nested else home.parent, None if season.title else home)


def _is_disc_folder(folder: Path, inside: Numbering) -> bool:
    """`Disc 1` and `VIDEO_TS` are, and `Harbour CD1` is for the film Harbour."""
    if _DISC_FOLDER.fullmatch(folder.name):
        return True
    own = read_numbering(folder.name)
    return bool(own.part) and not inside.episodes and own.title.is_same(inside.title)


def _is_episode_folder(folder: Path, own: Numbering, inside: Numbering) -> bool:
    """`Show S01E03`, `Show 01-12` and `Episode 3` are; `Films 03` and `Backup 2024-05-01` may hold anything."""
    if own.episode is None or inside.episode not in (None, *own.episodes):
        return False
    if own.season is not None:
        return own.season < _FIRST_YEAR or inside.episode is not None
    is_placed = not own.title or inside.episode is not None or read_season(folder.parent.name)
    return bool(is_placed) and not read_season(folder.name)


def _in_season(numbering: Numbering, season: int | None) -> Numbering:
    """With its folder's season, unless it names its own. In season 1, 103 is 1x03."""
    if numbering.season is not None:
        return numbering
    episodes = tuple(number % 100 if season and number // 100 == season else number for number in numbering.episodes)
    return replace(numbering, season=season, episodes=episodes)


def place_together(paths: list[Path]) -> list[FoundVideo]:
    """Each video's place, with what only the videos and folders around it can tell."""
    videos = _out_of_shared_folders([place(path) for path in paths])
    return _in_show_folders(_in_marked_shows(_with_bare_numbers(videos)))


def _out_of_shared_folders(videos: list[FoundVideo]) -> list[FoundVideo]:
    """`01/` looks like the folder of the episode `01/01.mkv`, but is not if `01/02.mkv` is there too."""
    homes = {video.home for video in videos if video.is_episode and video.home == video.path.parent}
    return [
        FoundVideo(video.path, read_numbering(video.path.stem, expect_episode=True), video.path.parent, None)
        if video.home != video.path.parent and video.path.parent in homes
        else video
        for video in videos
    ]


def _with_bare_numbers(videos: list[FoundVideo]) -> list[FoundVideo]:
    """`Show 10` is an episode beside `Show 09` or `Show/Show 1`, and so is `Show/1/2.mkv`. `Rocky 2` is a film."""
    guesses = [video if video.is_episode else place(video.path, expect_episode=True) for video in videos]
    numbered = {
        (guess.home, guess.numbering.title.key)
        for video, guess in zip(videos, guesses, strict=True)
        if video.is_episode or _begins_a_show(guess, video.numbering.title)
    }
    return [
        guess if guess.is_episode and (guess.home, guess.numbering.title.key) in numbered else video
        for video, guess in zip(videos, guesses, strict=True)
    ]


def _begins_a_show(guess: FoundVideo, as_film: Title) -> bool:
    """The first episode, or a dated one, in its show's or season's folder. The first of some films has no number."""
    numbering, folder = guess.numbering, guess.home.name
    is_at_home = numbering.title.is_same(read_title(folder)) if numbering.title else bool(_SHORT.fullmatch(folder))
    if as_film.has_year:  # Only a date explains the year away.
        return is_at_home and str(numbering.season) in as_film.qualifiers
    return is_at_home and (numbering.season is not None or (numbering.episode or 0) % 100 == 1)


def _in_marked_shows(videos: list[FoundVideo]) -> list[FoundVideo]:
    """Everything under a folder with the mark is of one show, whatever it is called."""
    is_marked = cache(lambda folder: os.path.isfile(folder / _SHOW_MARK))  # noqa: PTH113 - it never raises.
    settled = []
    for video in videos:
        if home := next(filter(is_marked, _upwards(video.home)), None):
            numbering = place(video.path, expect_episode=True).numbering
            season = _number_of(video.home) if video.home != home else None
            numbering = _in_season(numbering, season if numbering.episodes or season else SPECIALS)
            video = FoundVideo(video.path, replace(numbering, title=Title()), home, video.path.parent)
        settled.append(video)
    return settled


def _in_show_folders(videos: list[FoundVideo]) -> list[FoundVideo]:
    """Subfolders of any name are seasons of the show above, unless the same episode is in two of them.

    That keeps `Quay/US` and `Quay/UK` apart.
    """
    folders = {video.home for video in videos if video.is_episode and not video.season_folder}
    shapes = defaultdict(list)
    for folder in folders:
        shapes[folder.parent].append(_NUMBER.sub("#", folder.name))
    numbered = {parent for parent, names in shapes.items() if len(names) > 1 and len(set(names)) == 1}
    numbered |= {video.home for video in videos if video.season_folder}

    moved = [_in_show(video, numbered) if video.is_episode else video for video in videos]
    sources = defaultdict(set)
    for video, higher in zip(videos, moved, strict=True):
        sources[higher.home, higher.numbering.title.key, higher.identity].add(video.home)
    clashing = {home for homes in sources.values() if len(homes) > 1 for home in homes}
    return [video if video.home in clashing else higher for video, higher in zip(videos, moved, strict=True)]


def _in_show(video: FoundVideo, with_numbered_folders: set[Path]) -> FoundVideo:
    """The episode as one of a show higher up, if its title or its folder's number says so."""
    title, season, folder = video.numbering.title, video.numbering.season, video.home
    if video.season_folder or title.is_same(read_title(folder.name)):
        return video
    number = _number_of(folder)
    titles = {outer: read_title(outer.name) for outer in _upwards(folder.parent)}
    home = next((outer for outer, its in titles.items() if title.key == its.key and title.is_same(its)), None)
    is_one_of_several = folder.parent in with_numbered_folders and number is not None
    is_only_a_number = bool(_SHORT.fullmatch(folder.name)) or folder.name == str(season)
    if not home and season in (None, number) and ((is_one_of_several and season is not None) or is_only_a_number):
        home = folder.parent
    is_a_season = (is_one_of_several or is_only_a_number) and number is not None and number < _FIRST_YEAR
    numbering = _in_season(video.numbering, number if is_a_season else None)
    return replace(video, home=home, numbering=numbering) if home else video


def _upwards(folder: Path) -> list[Path]:
    return [folder, *folder.parents[: _SHOW_DEPTH - 1]]


def _number_of(folder: Path) -> int | None:
    numbers = _NUMBER.findall(folder.name)
    return int(numbers[0]) if len(numbers) == 1 else None
