"""Decide which show each video belongs to, and which videos are only samples and extras."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from facetracks.library.titles import Numbering, Title, read_numbering, read_season, read_title, words_of

_FIRST_YEAR = 1900  # Dated episodes have their year for a season.
_DISC_FOLDER = re.compile(r"(?:dis[ck]|dvd|cd)[ ._-]*\d{1,2}|VIDEO_TS|BDMV|STREAM|episodes", re.IGNORECASE)
_EXTRAS_FOLDER = re.compile(
    r"samples?|extras?|bonus|featurettes?|trailers?|interviews|(?:deleted.?)?scenes|behind.?the.?scenes|shorts|other"
    r"|clips|backdrops|proof|special.?features",
    re.IGNORECASE,
)
_EXTRA = re.compile(
    r"(?:.*[._-] ?)?[(\[]?(?:sample|trailer)[)\]]?|.*[ (\[]sample[)\]]?|sample[._-].*"
    r"|.*-(?:featurette|behindthescenes|deleted(?:scene)?)\d*",
    re.IGNORECASE,
)
_PERHAPS_EXTRA = re.compile(r".*-(?:interview|scene|short|other|clip|extra)\d*", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class FoundVideo:
    path: Path
    numbering: Numbering  # From its own name, completed by those of its folders.
    home: Path  # The nearest folder that is not an episode's, a disc's or a season's.
    season_folder: Path | None  # A `Season 01` that names no show, which makes `home` the show's own folder.
    show: str = ""

    @property
    def is_episode(self) -> bool:
        return self.numbering.episode is not None or self.numbering.season is not None

    @property
    def identity(self) -> tuple[str, int | None, int | None]:
        """Equal for two encodings of one episode."""
        return self.show, self.numbering.season, self.numbering.episode


def place(path: Path, stem: str | None = None, *, expect_episode: bool = False) -> FoundVideo:
    """Read a file's name together with the episode, disc and season folders around it."""
    stem = path.stem if stem is None else stem
    home = path.parent
    while _DISC_FOLDER.fullmatch(home.name):
        home = home.parent
    numbering = read_numbering(stem)
    is_expected = expect_episode or (read_season(home.name) and numbering.title.is_same(read_title(home.parent.name)))
    if numbering.episode is None and any(map(str.isdigit, numbering.title.qualifiers)) and not is_expected:
        return FoundVideo(path, numbering, home, None)  # A title and a year: a film, whatever its folder is called.
    numbering = read_numbering(stem, expect_episode=expect_episode or bool(read_season(home.name)))
    own = read_numbering(home.name, expect_episode=bool(read_season(home.parent.name)))
    if _is_episode_folder(home, own, numbering):
        numbering = own if numbering.season is None or own.title else numbering
        home = home.parent
    season_folder = None
    if season := read_season(home.name):
        title = season.title or (numbering.title if numbering.episode is not None else Title())
        if numbering.episode is not None and numbering.title and not numbering.title.is_like(title):
            title = numbering.title
        numbering = replace(numbering, title=title)
        if numbering.season is None:
            packed_season, packed_episode = divmod(numbering.episode or 0, 100)  # 103 is 1x03.
            episode = packed_episode if packed_season and packed_season == season.season else numbering.episode
            numbering = replace(numbering, season=season.season, episode=episode)
        season_folder, home = None if season.title else home, home.parent
    return FoundVideo(path, numbering, home, season_folder)


def _is_episode_folder(folder: Path, own: Numbering, inside: Numbering) -> bool:
    """`Show S01E03` and `Episode 3` are; `Films 03` and `Backup 2024-05-01` may hold anything."""
    if own.episode is None or inside.episode not in (None, own.episode):
        return False
    if own.season is not None:
        return own.season < _FIRST_YEAR or inside.episode is not None
    is_placed = not own.title or inside.episode is not None or read_season(folder.parent.name)
    return bool(is_placed) and not read_season(folder.name)


def find_extras(videos: list[FoundVideo], root: Path, texts: Iterable[Path]) -> dict[Path, str]:
    """Videos that are not the programme itself, with the reason. An extra needs a main video near it."""
    with_texts = {(path.parent, path.name.split(".")[0]) for path in texts}

    def has_extra_name(path: Path) -> bool:
        has_text = (path.parent, path.name.split(".")[0]) in with_texts
        return bool(_EXTRA.fullmatch(path.stem) or (_PERHAPS_EXTRA.fullmatch(path.stem) and not has_text))

    mains = [video for video in videos if not has_extra_name(video.path)]
    folders = {folder for video in mains for folder in (video.path.parent, video.path.parent.parent, video.home)}
    homes = {folder for video in mains for folder in (video.path.parent, video.season_folder, video.home)}
    numbers = {(video.home, video.numbering.season, video.numbering.episode) for video in mains}
    extras = {}
    for video in videos:
        for folder in video.path.parents[:3]:
            is_a_show = folder == video.home and video.season_folder  # There is a show called Extras.
            is_beside_one = folder.parent in homes or folder.name.casefold().startswith("sample")
            if _EXTRAS_FOLDER.fullmatch(folder.name) and root in folder.parents and is_beside_one and not is_a_show:
                extras[video.path] = f"in a folder of extras ({folder.name})"
        if has_extra_name(video.path) and video.path.parent in folders:
            number = (video.home, video.numbering.season, video.numbering.episode)
            if video.numbering.episode is None or number in numbers:  # An episode may be called The Sample.
                extras[video.path] = "a sample or an extra, by its name"
    return extras


def with_shows(videos: list[FoundVideo], cast_folders: Collection[Path]) -> list[FoundVideo]:
    """Fill in `show`, and the show's title where only a folder gives it."""
    videos = _with_bare_numbers(videos)
    titles_in_season = defaultdict(set)
    for video in videos:
        if video.numbering.title:
            titles_in_season[video.season_folder].add(video.numbering.title.key)
    titles = [_show_title(video, len(titles_in_season[video.season_folder]), cast_folders) for video in videos]

    versions: defaultdict[tuple[Path, str], dict[frozenset[str], Title]] = defaultdict(dict)
    for video, title in zip(videos, titles, strict=True):
        versions[video.home, title.key].setdefault(title.qualifiers, title)
    shows = []
    for video, title in zip(videos, titles, strict=True):
        # `Show` goes with `Show (2005)`, unless there is a `Show (1963)` too.
        known = versions[video.home, title.key]
        fuller = [qualifiers for qualifiers in known if qualifiers > title.qualifiers] if video.is_episode else []
        shows.append((video.home, known[fuller[0] if len(fuller) == 1 else title.qualifiers]))

    names: dict[tuple[Path, Title], str] = {}
    taken: Counter[str] = Counter()
    for show in dict.fromkeys(shows):
        name = show[1].written
        taken[name] += 1
        names[show] = name if taken[name] == 1 else f"{name} #{taken[name]}"
    return [
        replace(video, show=names[show], numbering=replace(video.numbering, title=show[1]))
        for video, show in zip(videos, shows, strict=True)
    ]


def _with_bare_numbers(videos: list[FoundVideo]) -> list[FoundVideo]:
    """`Show 10` is an episode beside `Show 09`; `Rocky 2` is a film."""
    numbered = {(video.home, video.numbering.title.key) for video in videos if video.is_episode}
    settled = []
    for video in videos:
        guess = video if video.is_episode else place(video.path, expect_episode=True)
        settled.append(guess if guess.is_episode and (guess.home, guess.numbering.title.key) in numbered else video)
    return settled


def _show_title(video: FoundVideo, titles_in_season: int, cast_folders: Collection[Path]) -> Title:
    own = video.numbering.title
    folder = read_title(video.home.name) or Title(video.home.name or "videos", (video.home.name,))
    if not video.is_episode:
        if own.is_same(folder) or (video.home in cast_folders and not own.qualifiers):
            return own if own.qualifiers else folder
        if own.qualifiers:
            return own
        stem = re.sub(r"[ ._-]+(?:cd|dis[ck]) ?\d$", "", video.path.stem, flags=re.IGNORECASE)
        return Title(stem, words_of(stem) or (stem,))
    if not own or (video.season_folder and (titles_in_season == 1 or own.is_like(folder))):
        return folder
    if own.is_same(folder):
        return folder if own.qualifiers <= folder.qualifiers else replace(own, words=folder.words)
    return own
