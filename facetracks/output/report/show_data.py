"""A show as the pages' scripts read it. `Show` in static/common.js unpacks it."""

from typing import Any

import numpy as np

from facetracks.core.nouns import UNKNOWN
from facetracks.store.results import EpisodeResult, ShowResult


def show_data(show: ShowResult) -> dict[str, Any]:
    names, numbers = np.unique(show.naming.name, return_inverse=True)
    seconds = np.bincount(numbers, show.evidence.end - show.evidence.start)
    cast = [
        str(names[name]) for name in np.argsort(-seconds, kind="stable") if seconds[name] and names[name] != UNKNOWN
    ]
    return {"name": show.name, "cast": cast, "episodes": [_episode(show, episode) for episode in show.episodes]}


def _episode(show: ShowResult, episode: EpisodeResult) -> dict[str, Any]:
    evidence, naming = show.evidence, show.naming
    indices = np.array([track.index for track in episode.tracks], int)
    rows = episode.first_row + indices
    start, end, confidence, chance = (
        values[rows].astype(float).round(3)
        for values in (evidence.start, evidence.end, naming.confidence, naming.guess_probability)
    )
    columns = [indices, evidence.ids[rows], start, end, naming.name[rows], confidence]
    columns += [naming.source[rows], naming.cluster[rows], naming.guess[rows], chance]
    return {
        "name": episode.name,
        "firstRow": episode.first_row,
        "duration": float(end.max(initial=episode.record.video_info.duration)),
        "tracks": list(zip(*(column.tolist() for column in columns), strict=True)),
    }
