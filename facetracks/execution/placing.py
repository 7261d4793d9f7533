"""Where a run's videos belong in an OUT that holds others: the episodes that they refresh, their shows and folders."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, count
from pathlib import PurePosixPath

from facetracks.core.nouns import Episode
from facetracks.execution.context import Show
from facetracks.library import read_season
from facetracks.store.ownership import is_as_long, samples_of, shows_faces
from facetracks.store.record import EpisodeRecord, VideoInfo
from facetracks.store.stages import Store
from facetracks.text.names import name_key

_NUMBER = re.compile(r" #\d+$")  # Tells shows of one title apart.


def refreshed_by(found: Show, records: list[EpisodeRecord], store: Store) -> dict[Episode, Episode]:
    """The stored episode that each video refreshes: the one at its place, or itself moved, copied or encoded again."""
    at_place = {record.episode.video.resolve(): record for record in records}
    former = {episode: old.episode for episode, _ in found if (old := at_place.pop(episode.video.resolve(), None))}
    by_digest, by_stem = defaultdict(list), defaultdict(list)
    for record in at_place.values():
        by_digest[record.video_info.digest].append(record)
        by_stem[record.episode.video.stem.casefold()].append(record)
    taken = set()
    for episode, info in found:
        for record in [] if episode in former else by_digest[info.digest] + by_stem[episode.video.stem.casefold()]:
            if record.episode not in taken and _takes_over(episode, info, record, store):
                taken.add(former.setdefault(episode, record.episode))
                break
    return former


def _takes_over(episode: Episode, info: VideoInfo, record: EpisodeRecord, store: Store) -> bool:
    old, old_info = record.episode, record.video_info
    is_gone = not old.video.exists()
    if not is_gone and _title(old.show) != _title(episode.show):
        return False
    if info.digest == old_info.digest or (is_gone and old.video.parent == episode.video.parent):
        return True
    return (
        is_as_long(info.duration, old_info.duration)
        and store.has(old_info.features_key)
        and shows_faces(info.features(store), samples_of(old_info.features(store)))
    )


def placed(episodes: list[Episode], former: dict[Episode, Episode], staying: list[Episode]) -> dict[Episode, Episode]:
    """Each episode with the name of the show that it joins, and a folder that no other has."""
    folders = {episode: old.name for episode, old in former.items() if _stem(old) == _stem(episode)}
    taken = {name.casefold() for name in chain(folders.values(), (episode.name for episode in staying))}
    stored, shows = _by_show(staying), dict[str, str]()
    for title, own in _by_show(episodes).items():
        free = {name: fellows for name, fellows in stored.items() if name not in shows.values()}
        new_names = chain([title], (f"{_NUMBER.sub('', title)} #{number}" for number in count(2)))
        shows[title] = _show_joined(own, former, free) or next(
            name for name in new_names if name not in stored and name not in shows.values()
        )
        fellows = stored.get(shows[title], []) + [replace(one, name=folders[one]) for one in own if one in folders]
        new = [episode for episode in own if episode not in folders]
        ways = _ways_to_name(new, shows[title], fellows)
        names = next(way for way in ways if len({name.casefold() for name in way} - taken) == len(new))
        folders |= dict(zip(new, names, strict=True))
        taken |= {name.casefold() for name in names}
    return {episode: replace(episode, name=folders[episode], show=shows[episode.show]) for episode in episodes}


def _show_joined(own: list[Episode], former: dict[Episode, Episode], stored: dict[str, list[Episode]]) -> str | None:
    """The show that these videos were in. Else one of their title, unless it has other videos under their names."""
    title = _title(own[0].show)
    earlier = Counter(
        old.show
        for episode in own
        if (old := former.get(episode))
        and old.show in stored
        and (old.video.resolve() == episode.video.resolve() or _title(old.show) == title)
    )
    namesakes = [name for name in stored if _title(name) == title]
    slots, folders = set(map(_slot, own)), {episode.video.parent for episode in own}
    from_same_folder = (name for name in namesakes if any(one.video.parent in folders for one in stored[name]))
    with_room = (name for name in namesakes if slots.isdisjoint(map(_slot, stored[name])))
    return next(chain((name for name, _ in earlier.most_common(1)), from_same_folder, with_room), None)


def _ways_to_name(episodes: list[Episode], show: str, fellows: list[Episode]) -> Iterator[list[str]]:
    """Best first: as they came, but beside fellows from the same folder; under their folder's name; the show's."""
    beside = {fellow.video.parent: PurePosixPath(fellow.name).parent for fellow in fellows}
    yield [str(beside.get(one.video.parent, PurePosixPath(one.name).parent) / _stem(one)) for one in episodes]
    if fellows:
        yield [str(PurePosixPath(one.video.parent.name.rstrip(". "), _stem(one))) for one in episodes]
    for number in count(1):
        yield [f"{show.strip('. ') or 'show'}{f' ({number})' * (number > 1)}/{one.name}" for one in episodes]


def _by_show(episodes: list[Episode]) -> dict[str, list[Episode]]:
    shows: dict[str, list[Episode]] = {}
    for episode in episodes:
        shows.setdefault(episode.show, []).append(episode)
    return shows


def _title(show: str) -> str:
    return name_key(_NUMBER.sub("", show)) or show


def _stem(episode: Episode) -> str:
    return PurePosixPath(episode.name).name


def _slot(episode: Episode) -> tuple[int | None, str]:
    """`Season 1/Episode 1` and `Season 2/Episode 1` can be of one show."""
    season = read_season(episode.video.parent.name)
    return season.season if season else None, episode.video.stem.casefold()
