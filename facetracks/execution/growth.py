"""Add a run's episodes to those that OUT already holds."""

import re
from collections import defaultdict
from dataclasses import dataclass, field, replace

from facetracks.core.errors import InputError
from facetracks.core.nouns import Episode, natural_order
from facetracks.execution.context import RunContext, Show
from facetracks.execution.placing import placed, refreshed_by
from facetracks.store.record import EpisodeRecord, RunRecord, ShowRecord, VideoInfo

_APART = re.compile(r" \(.* descriptors\)$")


@dataclass(frozen=True)
class Growth:
    held: RunRecord  # What OUT held before this run.
    shows: dict[str, Show] = field(default_factory=dict)  # To be aligned: this run's episodes, and `fellows`.
    fellows: list[EpisodeRecord] = field(default_factory=list)  # Earlier runs' episodes of the same shows.
    unchanged: list[EpisodeRecord] = field(default_factory=list)  # Earlier runs' other episodes.

    @property
    def earlier(self) -> list[EpisodeRecord]:
        return self.fellows + self.unchanged

    def inherited(self, show: str) -> ShowRecord:
        """What an earlier run was told about a show still holds, unless this run covers all of the show."""
        is_partial = any(record.episode.show == show for record in self.earlier)
        return self.held.shows.get(show, ShowRecord()) if is_partial else ShowRecord()

    def whole(self, run: RunRecord) -> RunRecord:
        """The record of all of OUT, from that of the aligned shows."""
        by_show = defaultdict(list)
        for record in [replace(one, vision=run.settings.vision) for one in run.episodes] + self.unchanged:
            by_show[record.episode.show].append(record)
        names = [name for name in dict.fromkeys([*self.held.shows, *by_show]) if name in by_show]
        episodes = [one for name in names for one in sorted(by_show[name], key=lambda one: _order(one.episode))]
        shows = {name: run.shows.get(name) or self.held.shows.get(name, ShowRecord()) for name in names}
        problems = self.held.problems_of(self.unchanged) + run.problems
        return RunRecord(run.settings, episodes, shows, list({str(problem): problem for problem in problems}.values()))

    def own(self, problems: list[InputError], given: list[Episode]) -> list[InputError]:
        """Without those about files that only earlier runs were given."""
        files = {path for record in self.fellows for path in record.episode.files}
        files -= {path for episode in given for path in episode.files}
        return [problem for problem in problems if problem.path not in files]


def grow(held: RunRecord, found: Show, context: RunContext) -> Growth:
    growth = Growth(held)
    records = [_in_show(record, _APART.sub("", record.episode.show)) for record in held.episodes]
    former = refreshed_by(found, records, context.store)
    refreshed = {episode.name for episode in former.values()}
    staying = {
        one.episode.name: one for one in records if one.episode.name not in refreshed and _is_stored(one, context)
    }
    places = placed([episode for episode, _ in found], former, [record.episode for record in staying.values()])

    shows = defaultdict(list)
    notes = {title: context.notes.pop(title) for title in list(context.notes)}
    for episode, info in found:
        shows[places[episode].show].append((places[episode], info))
        context.notes[places[episode].show] += notes.pop(episode.show, [])
    for name, show in shows.items():
        _add_show(growth, show, [record for record in staying.values() if record.episode.show == name], context)
    others = {name for name, record in staying.items() if record.episode.show not in shows}
    growth.unchanged.extend(record for record in held.episodes if record.episode.name in others)
    if growth.earlier and held.settings.naming != context.settings.naming:
        note = "The [naming] settings of this run differ from the last run's, and now hold for all episodes"
        context.notes[next(iter(growth.shows))].append(note)
    return growth


def _add_show(growth: Growth, show: Show, earlier: list[EpisodeRecord], context: RunContext) -> None:
    """Earlier episodes are aligned again with the newcomers where their files allow, so that all spell names alike."""
    first, kind = show[0][0], (earlier[0].video_info if earlier else show[0][1]).descriptor_kind

    def home(info: VideoInfo) -> str:
        return first.show if info.descriptor_kind == kind else f"{first.show} ({info.descriptor_kind} descriptors)"

    def add(episode: Episode, info: VideoInfo) -> None:
        growth.shows.setdefault(home(info), []).append((replace(episode, show=home(info)), info))
        if info.damage:
            context.problems.append(InputError(episode.video, info.damage))

    for episode, info in show:
        add(episode, info)
        if info.descriptor_kind != kind:
            cause = "has other descriptors than its show, and is named apart from it"
            context.problems.append(InputError(episode.video, cause))
    for record in (_in_show(record, home(record.video_info)) for record in earlier):
        old = record.episode
        cast_list, photos = first.cast_list or old.cast_list, first.cast_photos or old.cast_photos
        episode = replace(old, cast_list=cast_list, cast_photos=photos)
        if old.show in growth.shows and _can_align(replace(record, episode=episode), context):
            add(episode, record.video_info)
            context.read_cast_list(cast_list)
            growth.fellows.append(record)
        else:
            growth.unchanged.append(record)
    for name in {home(info) for _, info in show}:
        growth.shows[name].sort(key=lambda entry: _order(entry[0]))


def _is_stored(record: EpisodeRecord, context: RunContext) -> bool:
    keys = filter(None, (record.video_info.features_key, record.script_key, record.voices_key))
    if not (is_stored := all(map(context.store.has, keys))):
        cause = f"what {context.store.out} stored of it is missing or damaged; run it again to have it back"
        context.problems.append(InputError(record.episode.video, cause))
    return is_stored


def _can_align(record: EpisodeRecord, context: RunContext) -> bool:
    if record.vision != context.settings.vision or not all(path.is_file() for path in record.episode.files):
        return False
    try:
        return context.store.digest(record.episode.video) == record.video_info.digest
    except InputError:
        return False


def _in_show(record: EpisodeRecord, show: str) -> EpisodeRecord:
    return replace(record, episode=replace(record.episode, show=show))


def _order(episode: Episode) -> list[list[str]]:
    return natural_order(episode.video)
