"""Find the videos that a subtitle file, transcript or table of boxes belongs to, from names alone."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace
from enum import IntEnum
from pathlib import Path

from facetracks.library.scanning import is_text_folder
from facetracks.library.shows import FoundVideo, place
from facetracks.library.tags import Tags, is_tag, read_tags, split_tags
from facetracks.library.titles import Numbering, read_title, words_of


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


class VideoIndex:
    """Every folder's videos, however deep, by name, number and title."""

    def __init__(self, videos: list[FoundVideo], extras: list[FoundVideo]) -> None:
        self._videos: defaultdict[tuple[Path, Hashable], list[FoundVideo]] = defaultdict(list)
        self._own_titles = {video.path: place(video.path).numbering.title for video in videos + extras}
        for video in videos:
            numbering = video.numbering
            title = numbering.episode_title if numbering.episode is not None else read_title(video.path.stem).words
            keys = [
                (Pairing.NAME, words_of(video.path.stem)),
                (Pairing.NAME, words_of(video.path.name)),
                *(
                    (Pairing.NUMBER, number, title_key)
                    for number in ((numbering.season, numbering.episode), numbering.episode)
                    for title_key in (numbering.title.key, None)
                ),
                (Pairing.TITLE, title),
                Pairing.ALONE,
            ]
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
            if videos:
                return videos, Companion(path, link, read_tags(tags if more_tags is None else more_tags))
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
                if videos and (all(map(is_tag, rest)) or _extends(stem, videos[0])):
                    beside = [video for video in videos if video.path.parent == path.parent]
                    yield Pairing.NAME, beside or videos, rest or (None if path.parent != scope else [])
        if path.parent != scope:
            yield Pairing.FOLDER, self._find(scope, Pairing.NAME, words_of(path.parent.name)), None
        for number in _readings(numbering):
            for title_key in (numbering.title.key, None):  # The first spares a search of every show in the folder.
                yield Pairing.NUMBER, self._find(scope, Pairing.NUMBER, number, title_key), None
        if title := read_title(bare):
            namesakes = self._find(scope, Pairing.TITLE, title.words)
            yield Pairing.TITLE, [v for v in namesakes if v.is_episode or v.numbering.title.is_like(title)], None
        near = self._videos.get((scope, Pairing.ALONE), [])
        if len(near) == 1 and _may_belong(path, bare, near[0], scope):
            yield Pairing.ALONE, near, None

    def _numbering(self, path: Path, bare: str, scope: Path) -> Numbering:
        placed = place(path, bare, expect_episode=True)
        if placed.numbering.title or scope not in placed.home.parents:
            return placed.numbering
        # In Transcripts/Show/01x03.txt only the folder names the show.
        folder = placed.home
        return placed.numbering if is_text_folder(folder) else replace(placed.numbering, title=read_title(folder.name))

    def _narrowed(self, videos: list[FoundVideo], path: Path, numbering: Numbering, scope: Path) -> list[FoundVideo]:
        """Those whose season and show agree with what the file's name and folders say."""
        if numbering.season is not None:
            videos = [video for video in videos if video.numbering.season in (None, numbering.season)]
        if not numbering.title or numbering.episode is None:
            return videos
        titled = [
            (video, title)
            for video in videos
            for title in {video.numbering.title, self._own_titles[video.path]}
            if title
        ]
        alike = [(video, title) for video, title in titled if numbering.title.is_like(title)]
        if best := [video for video, title in alike if numbering.title.is_same(title)] or [v for v, _ in alike]:
            return list({video.path: video for video in best}.values())
        # A folder inside the show's own may be called anything.
        only_folder = not read_title(path.stem).is_like(numbering.title) or not place(path).numbering.title
        return [video for video in videos if only_folder and scope.is_relative_to(video.home)]


def _readings(numbering: Numbering) -> list[Hashable]:
    """The (season, episode) or lone episode numbers that a name may stand for, the likeliest first."""
    season, episode = numbering.season, numbering.episode
    if episode is None:
        return []
    if season is None:
        return [divmod(episode, 100), episode]
    return [(season, episode), *([(None, episode)] if season == 1 else [])]


def _extends(stem: str, video: FoundVideo) -> bool:
    """`Film.Director's notes.en` extends `Film`; `Film 2` does not, and `Film.2` may not."""
    rest = stem[len(video.path.stem) :]
    is_spaced = video.numbering.episode is not None or rest.startswith(".")
    return is_spaced and not re.match(r"\W*(?:\d{2,}|e\d)", rest, re.IGNORECASE)


def _may_belong(path: Path, bare: str, video: FoundVideo, scope: Path) -> bool:
    """Whether a file can be that of the only video near it: it does not name another episode or film."""
    if video.path.parent != scope or (path.parent != scope and not any(map(is_text_folder, path.parents[:2]))):
        return False
    own = place(path, bare).numbering
    if own.episode is not None and video.numbering.episode is not None:
        same_number = own.episode == video.numbering.episode and own.season in (None, video.numbering.season)
        return same_number and own.title.is_like(video.numbering.title)
    return not own.title.qualifiers or not video.numbering.title.qualifiers or own.title.is_like(video.numbering.title)
