"""Find the videos that a subtitle file, transcript or table of boxes belongs to, from names alone."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace
from enum import IntEnum
from pathlib import Path

from facetracks.library.numbering import SPECIALS, Numbering, read_numbering, title_of_all_parts
from facetracks.library.places import FoundVideo, place
from facetracks.library.scanning import is_text_folder
from facetracks.library.tags import Tags, is_tag, read_tags, split_tags
from facetracks.library.titles import Title, read_title, words_of


class Pairing(IntEnum):
    """How a file is tied to a video, the surest first."""

    GIVEN = 0
    NAME = 1
    FOLDER = 2
    NUMBER = 3
    TITLE = 4
    ALONE = 5

    def describe(self) -> str:
        return (
            "you named it",
            "it has the video's name",
            "its folder has the video's name",
            "it has the same episode number",
            "it has the same title",
            "there is no other video near it",
        )[self]


@dataclass(frozen=True, slots=True)
class Companion:
    path: Path
    link: Pairing
    tags: Tags
    episodes: tuple[float, ...] = ()  # What its name says that it covers.
    part: int | None = None


def sections_of(files: list[Companion], video: FoundVideo) -> dict[Companion, tuple[int, int] | None]:
    """Where each file begins: at which of the video's episodes and at which part, from 0. None if it covers it all.

    `The Storm Part 2` is a part only beside a first part. Alone, it is a title.
    """
    own = video.numbering.episodes
    is_split = video.numbering.part is None and {file.part for file in files if file.part} > {1}

    def section(file: Companion) -> tuple[int, int] | None:
        part = file.part if is_split and file.link > Pairing.NAME else None
        if not part and not (file.link == Pairing.NUMBER and len(file.episodes) < len(own)):
            return None
        named = {number % 100 for number in file.episodes}  # 103 may be 1x03.
        return next((place for place, number in enumerate(own) if number % 100 in named), 0), (part or 1) - 1

    return {file: section(file) for file in files}


class VideoIndex:
    """Every folder's videos, however deep, by name, number and title."""

    def __init__(self, videos: list[FoundVideo], extras: list[FoundVideo]) -> None:
        self._videos: defaultdict[tuple[Path, Hashable], list[FoundVideo]] = defaultdict(list)
        self._seasons: dict[tuple[Path, str], int | None] = {}  # Of the folders `2` and `Book 2`, by show and name.
        for video in videos:
            numbering = video.numbering
            keys = [
                (Pairing.NAME, words_of(video.path.stem)),
                (Pairing.NAME, words_of(video.path.name)),
                *(
                    (Pairing.NUMBER, number, title_key)
                    for episode in numbering.episodes
                    for number in ((numbering.season, episode), episode)
                    for title_key in (video.show_title.key, None)
                ),
                (Pairing.TITLE, numbering.episode_title),
                Pairing.ALONE,
            ]
            if video.path.parent != video.home:
                self._seasons[video.home, video.path.parent.name] = numbering.season
            for folder in video.path.parents:
                for key in keys:
                    self._videos[folder, key].append(video)
        for extra in extras:  # Indexed by name, so that an extra's subtitles are not paired with an episode.
            self._videos[extra.path.parent, (Pairing.NAME, words_of(extra.path.stem))].append(extra)

    def scope(self, path: Path) -> Path:
        """The nearest folder with videos under it. A file belongs to none outside it."""
        return next((folder for folder in path.parents if (folder, Pairing.ALONE) in self._videos), path.parent)

    def match(self, path: Path, stem: str) -> tuple[list[FoundVideo], Companion]:
        """The videos with the surest link to the file. Several different episodes mean that it is ambiguous."""
        scope = self.scope(path)
        bare, tags = split_tags(stem)
        if not any(map(str.isalpha, bare)) and tags and not bare.startswith("0") and self._is_track(path, scope):
            bare = ""  # The 3 of 3_English counts tracks.
        numbering = self._numbering(path, bare, scope)
        for folder in path.parents[: len(path.parents) - len(scope.parents) - 1]:
            tags += [folder.name] if is_tag(folder.name) else []
        for link, videos, more_tags in self._candidates(path, stem, bare, numbering, scope):
            if link == Pairing.NUMBER or any(video.path.parent != path.parent for video in videos):
                videos = self._narrowed(videos, path, numbering, scope)
            if videos := [video for video in videos if _has_part(video, numbering.part)]:
                own_tags = read_tags(tags if more_tags is None else more_tags)
                return videos, Companion(path, link, own_tags, numbering.episodes, numbering.part)
        return [], Companion(path, Pairing.ALONE, read_tags(tags))

    def episode_of(self, path: Path) -> Hashable:
        """Equal for the files of one episode, when there is no video to tie them together."""
        scope, (bare, _) = self.scope(path), split_tags(path.stem)
        numbering = self._numbering(path, bare, scope)
        if numbering.episode is None:
            return path.parent, words_of(bare)
        return scope, numbering.title.key, numbering.season, numbering.episode

    def _find(self, scope: Path, *key: Hashable) -> list[FoundVideo]:
        return self._videos.get((scope, key), [])

    def _is_track(self, path: Path, scope: Path) -> bool:
        return bool(re.match(r"\d+_", path.name) or self._find(scope, Pairing.NAME, words_of(path.parent.name)))

    def _candidates(
        self, path: Path, stem: str, bare: str, numbering: Numbering, scope: Path
    ) -> Iterator[tuple[Pairing, list[FoundVideo], list[str] | None]]:
        """Each link in turn, with its videos and, where the name shows just which words they are, the tags."""
        if path.parent != scope and not bare:
            yield Pairing.FOLDER, self._find(scope, Pairing.NAME, words_of(path.parent.name)), None
        words = words_of(stem)
        for length in range(len(words), 0, -1):
            rest = list(words[length:])
            for folder in dict.fromkeys((path.parent, scope)):
                videos = self._find(folder, Pairing.NAME, words[:length])
                if videos and (all(map(is_tag, rest)) or _extends(stem, bare, videos[0])):
                    beside = [video for video in videos if video.path.parent == path.parent]
                    yield Pairing.NAME, beside or videos, rest or (None if path.parent != scope else [])
        if path.parent != scope:
            yield Pairing.FOLDER, self._find(scope, Pairing.NAME, words_of(path.parent.name)), None
        for numbers in _readings(numbering):
            for title_key in (numbering.title.key, None):  # The first spares a search of every show in the folder.
                found = (video for number in numbers for video in self._find(scope, Pairing.NUMBER, number, title_key))
                yield Pairing.NUMBER, list({video.path: video for video in found}.values()), None
        if title := read_title(bare):
            namesakes = self._find(scope, Pairing.TITLE, title.words)
            yield Pairing.TITLE, [v for v in namesakes if v.is_episode or _is_called(v, title)], None
        if numbering.part and (title := title_of_all_parts(bare)):
            namesakes = self._find(scope, Pairing.TITLE, title.words)
            yield Pairing.TITLE, [v for v in namesakes if v.numbering.part and _is_called(v, title)], None
        near = self._videos.get((scope, Pairing.ALONE), [])
        if near and all(video.identity == near[0].identity and _may_belong(path, bare, video, scope) for video in near):
            yield Pairing.ALONE, near, None

    def _numbering(self, path: Path, bare: str, scope: Path) -> Numbering:
        placed = place(path, bare, expect_episode=True)
        numbering, folder = placed.numbering, placed.home
        if numbering.season is None and (season := self._seasons.get((scope, path.parent.name))) is not None:
            numbering, folder = replace(numbering, season=season), path.parent.parent
        if numbering.title or scope not in folder.parents or is_text_folder(folder):
            return numbering
        return replace(numbering, title=read_title(folder.name))  # In Transcripts/Show/01x03.txt.

    def _narrowed(self, videos: list[FoundVideo], path: Path, numbering: Numbering, scope: Path) -> list[FoundVideo]:
        """Those whose season and show agree with what the file's name and folders say."""
        if numbering.season is not None:
            videos = [video for video in videos if video.numbering.season in (None, numbering.season)]
        else:
            videos = [video for video in videos if video.numbering.season != SPECIALS] or videos
        if not numbering.title or numbering.episode is None:
            return videos
        titled = [(video, title) for video in videos for title in {video.show_title, video.numbering.title} if title]
        alike = [(video, title) for video, title in titled if numbering.title.is_like(title)]
        if best := [video for video, title in alike if numbering.title.is_same(title)] or [v for v, _ in alike]:
            return list({video.path: video for video in best}.values())
        # A folder inside the show's own may be called anything.
        only_folder = not read_title(path.stem).is_like(numbering.title) or not place(path).numbering.title
        return [video for video in videos if only_folder and scope.is_relative_to(video.home)]


def _readings(numbering: Numbering) -> list[list[Hashable]]:
    """The (season, episode) or lone episode numbers that a name may stand for, the likeliest reading first."""
    season, episodes = numbering.season, numbering.episodes
    if season is None:
        return [[divmod(episode, 100) for episode in episodes if episode >= 100], list(episodes)]
    return [
        [(season, episode) for episode in episodes],
        [(None, episode) for episode in episodes if season == 1],
        [(None, 100 * season + episode) for episode in episodes if season != SPECIALS],  # 1x03 may be 103.
    ]


def _has_part(video: FoundVideo, part: int | None) -> bool:
    return part is None or video.numbering.part in (None, part)


def _is_called(film: FoundVideo, title: Title) -> bool:
    return film.show_title.is_like(title) or film.numbering.title.is_like(title)


def _extends(stem: str, bare: str, video: FoundVideo) -> bool:
    """`Film.Director's notes.en` extends `Film`; `Film 2` and `Film.cd2` do not, nor does `12.5` extend `12`."""
    rest = stem[len(video.path.stem) :]
    is_spaced = video.numbering.episode is not None or rest.startswith(".")
    own, theirs = (read_numbering(name, expect_episode=video.is_episode) for name in (bare, video.path.stem))
    is_the_same = (own.episodes, own.part) == (theirs.episodes, theirs.part)
    return is_spaced and is_the_same and not re.match(r"\W*\d{2,}", rest)


def _may_belong(path: Path, bare: str, video: FoundVideo, scope: Path) -> bool:
    """Whether a file can be that of the only episode or film near it: it does not name another."""
    is_near = video.path.parent == scope or (video.home == scope and video.numbering.part is not None)
    if not is_near or (path.parent != scope and not any(map(is_text_folder, path.parents[:2]))):
        return False
    own, title = place(path, bare).numbering, video.show_title
    if own.episodes and video.numbering.episodes:
        same_number = own.episode in video.numbering.episodes and own.season in (None, video.numbering.season)
        return same_number and own.title.is_like(title)
    return not own.title.qualifiers or not title.qualifiers or own.title.is_like(title)
