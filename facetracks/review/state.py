"""What the review page is told."""

from typing import Any

import numpy as np

from facetracks.analysis.questions import doubts, is_mostly_unnamed, questions
from facetracks.core.features import EpisodeFeatures
from facetracks.core.nouns import Track
from facetracks.output.report.show_data import show_data
from facetracks.review.editions import edition_of
from facetracks.review.number_keys import key_owners
from facetracks.review.people import line_data, unlikeness
from facetracks.review.session import Session
from facetracks.store.results import ShowResult
from facetracks.store.typed_names import cast_names

BOX_SECONDS = 20
_LINES_SHOWN = 12


def page_state(session: Session, name: str | None) -> dict[str, Any]:
    """Of the show of that name, or else of the first."""
    with session.lock:
        shows, version = session.result().shows, session.version
        show = next((show for show in shows if show.name == name), shows[0])
        history, keys = session.history(show.name), key_owners(session.out, show)
    data = show_data(show)
    for entry, episode in zip(data["episodes"], show.episodes, strict=True):
        video_info = episode.record.video_info
        entry |= {"edition": edition_of(episode), "fps": video_info.fps, "aspect": video_info.width / video_info.height}
    return data | {
        "version": version,
        "shows": [other.name for other in shows],
        "everybody": sorted(cast_names(show), key=str.casefold),
        "shown": list(show.shown.items()),
        "keyOwners": keys,
        "isMostlyUnnamed": bool(len(show.evidence)) and is_mostly_unnamed(show),
        "notFaces": _not_faces(show),
        "questions": [question._asdict() for question in questions(show)],
        "doubts": _doubts(show),
        "history": [vars(action) for action in history],
    }


def lines_during(show: ShowResult, track: Track) -> list[dict[str, Any]]:
    episode = int(show.evidence.tracks.episode[track.row])
    during = (line for line in show.episodes[episode].speech if line.start < track.end and track.start < line.end)
    return [line_data(line, episode) for line in during][:_LINES_SHOWN]


def _doubts(show: ShowResult) -> list[float]:
    """To order tracks by: doubt about the name, or for a numbered person's track about its being that person."""
    if not len(show.evidence):
        return []
    return np.where(show.naming.cluster > 0, unlikeness(show), doubts(show)).round(3).tolist()


def _not_faces(show: ShowResult) -> list[dict[str, Any]]:
    tracks = show.evidence.tracks
    return [
        {
            "row": row,
            "episode": int(tracks.episode[row]),
            "index": row - int(tracks.episode.searchsorted(tracks.episode[row])),
            "start": round(float(tracks.start[row]), 3),
            "end": round(float(tracks.end[row]), 3),
        }
        for row in show.not_faces
    ]


def boxes(features: EpisodeFeatures, number: int) -> dict[str, Any]:
    """For one stretch of the video: its frames' times, and each frame's tracks and boxes as shares of the picture."""
    start, end = number * BOX_SECONDS - 1, (number + 1) * BOX_SECONDS + 1
    times = features.frame_times[slice(*np.searchsorted(features.frame_times, [start, end]))]
    frames: list[list[list[float]]] = [[] for _ in times]
    rows = np.flatnonzero((features.time >= start) & (features.time < end)) if len(times) else np.zeros(0, int)
    shares = (features.box[rows] / np.array([features.width, features.height] * 2, float)).round(4)
    places = np.searchsorted(times, features.time[rows] - 1e-4).clip(max=len(times) - 1)
    for frame, track, box in zip(places.tolist(), features.track[rows].tolist(), shares.tolist(), strict=True):
        frames[frame].append([track, *box])
    return {"times": times.round(4).tolist(), "frames": frames}
