"""What helps to tell who a numbered person is: their most typical faces, their voice, and what they are called."""

from typing import Any

import numpy as np

from facetracks.core.arrays import group_sums, unit
from facetracks.core.labels import speaker_label
from facetracks.core.nouns import Speech
from facetracks.store.results import ShowResult

_FACES, _VOICE_SAMPLES = 8, 3
_ENOUGH_SECONDS = 3  # To know a voice by.


def introduction(show: ShowResult, cluster: int) -> dict[str, Any]:
    spoken = {  # A line that is repeated, as in an opening, counts once.
        line.text or (place, line.start): (place, line)
        for place, episode in enumerate(show.episodes)
        for line in episode.speech
        if line.cluster == cluster
    }
    samples = sorted(spoken.values(), key=lambda entry: -_worth_hearing(entry[1]))[:_VOICE_SAMPLES]
    return {
        "faces": _most_typical(show, cluster),
        "voice": [line_data(line, place) for place, line in samples],
        "suggestions": [
            {
                "name": one.name,
                "confidence": one.confidence,
                "lines": [line_data(show.episodes[place].speech[line], place) for place, line in one.lines],
            }
            for one in show.called
            if one.cluster == cluster and not one.accepted
        ],
    }


def line_data(line: Speech, episode: int) -> dict[str, Any]:
    return {"episode": episode, "start": line.start, "end": line.end, "speaker": speaker_label(line), "text": line.text}


def unlikeness(show: ShowResult) -> np.ndarray:
    """For each row, how little it resembles the other tracks of its numbered person: one less the cosine."""
    cluster = show.naming.cluster
    vectors = show.people.vectors[: len(cluster)]
    centres = unit(group_sums(vectors.astype(float), cluster, cluster.max(initial=0) + 1))
    return 1 - np.vecdot(vectors, centres[cluster])


def _most_typical(show: ShowResult, cluster: int) -> list[int]:
    """Rows, the best first: one from each part of the person's time in the show."""
    rows = np.array([row for row, track in show.tracks.items() if track.cluster == cluster], int)
    unlike = unlikeness(show)
    best = [int(part[unlike[part].argmin()]) for part in np.array_split(rows, _FACES) if len(part)]
    return sorted(best, key=lambda row: unlike[row])


def _worth_hearing(line: Speech) -> float:
    """Sure, long enough, and best of all seen to be spoken."""
    return (line.confidence or 1) ** 4 * min(line.end - line.start, _ENOUGH_SECONDS) * (1 + (line.source == "face"))
