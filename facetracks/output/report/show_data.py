"""A show as the pages' scripts read it. `Show` in static/common.js unpacks it."""

from typing import Any

from facetracks.nouns import UNKNOWN
from facetracks.results import ShowResult


def show_data(show: ShowResult) -> dict[str, Any]:
    guesses, chances = show.naming.guess.tolist(), show.naming.guess_probability.astype(float).round(2).tolist()
    episodes = [
        {
            "name": episode.name,
            "firstRow": episode.first_row,
            "duration": max([episode.record.watched.duration, *(track.end for track in episode.tracks)]),
            "tracks": [
                (
                    *(track.index, track.id, round(track.start, 3), round(track.end, 3), track.name),
                    *(round(track.confidence, 3), track.source, track.cluster),
                    *(guesses[episode.first_row + track.index], chances[episode.first_row + track.index]),
                )
                for track in episode.tracks
            ],
        }
        for episode in show.episodes
    ]
    return {"name": show.name, "cast": [name for name in show.screen_time() if name != UNKNOWN], "episodes": episodes}
