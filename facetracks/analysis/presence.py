"""Who is seen and heard for how long, and with whom, in a show, its seasons and its episodes."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from facetracks.analysis.figures import Attributes, Presence, summed
from facetracks.analysis.presence_table import presence_table
from facetracks.analysis.tally import Tally
from facetracks.core.labels import face_label, is_by_one_person, speaker_label
from facetracks.core.nouns import UNKNOWN, Track
from facetracks.core.spans import Span, spans_by_name
from facetracks.store.results import EpisodeResult, ShowResult
from facetracks.text.names import name_key


@dataclass(frozen=True)
class ShowPresence:
    total: Presence
    episodes: dict[str, Presence]
    seasons: dict[int, Presence]
    attributes: Attributes
    tallies: dict[str, Tally] = field(repr=False)  # By episode.

    @property
    def several_seasons(self) -> dict[int, Presence]:
        """None of them if the only season is the whole show."""
        return {number: season for number, season in self.seasons.items() if season != self.total}

    def members(self, part: Presence, key: str, value: str) -> list[str]:
        return [name for name in part.characters if self.attributes.get(name, {}).get(key, "") == value]


def show_presence(show: ShowResult) -> ShowPresence:
    attributes = attributes_by_label(show)
    tallies = {episode.name: Tally(presence_table(show, episode)) for episode in show.episodes}
    episodes, seasons = {name: tally.presence(attributes) for name, tally in tallies.items()}, defaultdict(list)
    for episode in show.episodes:
        if episode.episode.season is not None:
            seasons[episode.episode.season].append(episodes[episode.name])
    by_season = {season: summed(seasons[season]) for season in sorted(seasons)}
    return ShowPresence(summed(list(episodes.values())), episodes, by_season, attributes, tallies)


def attributes_by_label(show: ShowResult) -> Attributes:
    """cast.toml's attributes under people's present labels. Those of a former name hold where the present has none."""
    given = {name_key(name): values for name, values in show.attributes.items()}
    found: dict[str, dict[str, str]] = defaultdict(dict)
    for name, label in _names_and_labels(show):
        if name_key(name) in given and label != UNKNOWN:
            found[label] |= given[name_key(name)]
    return dict(found)


def unused_attributes(show: ShowResult) -> list[str]:
    """A note on each name that is given attributes and belongs to nobody, most likely a misspelling."""
    known = {name_key(name) for name, _ in _names_and_labels(show)}
    unused = (name for name in show.attributes if name_key(name) not in known)
    return [f"cast.toml gives attributes to {name}, who is neither seen nor heard" for name in unused]


def _names_and_labels(show: ShowResult) -> list[tuple[str, str]]:
    """Each name that somebody has had, with their present label. Present names come last."""
    if not show.attributes:
        return []
    labels = {*map(face_label, show.tracks.values()), *show.shown.values()}
    labels |= {speaker_label(line) for episode in show.episodes for line in episode.speech if is_by_one_person(line)}
    return [*show.renames.items(), *((label, label) for label in sorted(labels))]


def people_by_screen_time(tracks: Iterable[Track]) -> list[str]:
    """Names and the labels of unnamed people, most seen first."""
    seconds: dict[str, float] = defaultdict(float)
    for track in tracks:
        seconds[face_label(track)] += track.seconds
    return sorted(seconds.keys() - {UNKNOWN}, key=lambda label: (-seconds[label], label))


def spans_on_screen(episode: EpisodeResult) -> dict[str, list[Span]]:
    """When each person is in the picture, as ordered spans that do not overlap."""
    spans = spans_by_name((face_label(track), span) for track, span in episode.sightings())
    return {name: own for name, own in spans.items() if name != UNKNOWN}
