"""A show as the pages' scripts read it. `Show` in static/common.js unpacks it."""

from typing import Any

from facetracks.analysis.presence import people_by_screen_time
from facetracks.store.results import EpisodeResult, ShowResult


def show_data(show: ShowResult) -> dict[str, Any]:
    people, names = people_by_screen_time(show.tracks.values()), {track.name for track in show.tracks.values()}
    guesses = list(zip(show.naming.guess.tolist(), show.naming.likeliest_probability.round(3).tolist(), strict=True))
    episodes = [_episode(episode, guesses) for episode in show.episodes]
    return {
        "name": show.name,
        "cast": [name for name in people if name in names],
        "people": people,
        "episodes": episodes,
    }


def _episode(episode: EpisodeResult, guesses: list[tuple[str, float]]) -> dict[str, Any]:
    tracks = [
        (
            t.row,
            t.index,
            t.id,
            round(t.start, 3),
            round(t.end, 3),
            t.name,
            t.confidence,
            t.source,
            t.cluster,
            *guesses[t.row],
        )
        for t in episode.tracks
    ]
    duration = max([episode.record.video_info.duration, *(track.end for track in episode.tracks)])
    return {"name": episode.name, "duration": duration, "tracks": tracks}
