"""Decide which show or film each video belongs to."""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable
from dataclasses import replace
from pathlib import Path

from facetracks.library.numbering import title_of_all_parts
from facetracks.library.places import FoundVideo
from facetracks.library.titles import Title, read_title, words_of


def with_shows(videos: list[FoundVideo], cast_folders: Collection[Path]) -> list[FoundVideo]:
    """Fill in `show` and `show_title`."""
    videos = _with_parts(videos)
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
    return [replace(video, show=names[show], show_title=show[1]) for video, show in zip(videos, shows, strict=True)]


def _with_parts(videos: list[FoundVideo]) -> list[FoundVideo]:
    """A video is a part only if the first and another part are there. `Harbour Part 2` alone is a film's title."""
    wholes = {video.path: _as_whole(video) for video in videos if video.numbering.part}

    def key(video: FoundVideo) -> Hashable:
        return video.home, video.numbering.title.key, video.numbering.title.qualifiers, video.identity

    parts = defaultdict(set)
    for whole in wholes.values():
        parts[key(whole)].add(whole.numbering.part)
    settled = {video.path: video for video in videos}
    for path, whole in wholes.items():
        video = settled[path]
        is_part = parts[key(whole)] > {1}
        settled[path] = whole if is_part else replace(video, numbering=replace(video.numbering, part=None))
    return list(settled.values())


def _as_whole(video: FoundVideo) -> FoundVideo:
    """A part of a film, under the title of all of it. In `Film (2019)/CD1/` the files may be called anything."""
    if video.is_episode:
        return video
    title, folder = title_of_all_parts(video.path.stem), read_title(video.home.name)
    if not title or (folder.has_year and not title.has_year and video.path.parent != video.home):
        title = folder
    return replace(video, numbering=replace(video.numbering, title=title, episode_title=title.words))


def _show_title(video: FoundVideo, titles_in_season: int, cast_folders: Collection[Path]) -> Title:
    own = video.numbering.title
    folder = read_title(video.home.name) or Title(video.home.name or "videos", (video.home.name,))
    if not video.is_episode:
        if own.is_same(folder) or (video.home in cast_folders and not own.qualifiers):
            return own if own.qualifiers else folder
        if own.qualifiers or (own and video.numbering.part):
            return own
        return Title(video.path.stem, words_of(video.path.stem) or (video.path.stem,))
    if not own or (video.season_folder and (titles_in_season == 1 or own.is_like(folder))):
        return folder
    if own.is_same(folder):
        return folder if own.qualifiers <= folder.qualifiers else replace(own, words=folder.words)
    return own
