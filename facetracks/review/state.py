"""What the review page is told."""

from itertools import groupby
from typing import Any

import numpy as np

from facetracks.analysis.questions import doubts, questions
from facetracks.core.features import EpisodeFeatures
from facetracks.core.labels import speaker_label
from facetracks.core.nouns import Speech, Track, clock
from facetracks.output.report.show_data import show_data
from facetracks.review.editions import edition_of
from facetracks.review.session import Session
from facetracks.store.corrections import Correction
from facetracks.store.results import ShowResult
from facetracks.store.typed_names import cast_names

BOX_SECONDS = 20
_LINES_SHOWN = 12


def page_state(session: Session, name: str | None) -> dict[str, Any]:
    """Of the show of that name, or else of the first."""
    with session.lock:
        shows, version, corrections = session.result().shows, session.version, session.corrections.read()
    show = next((show for show in shows if show.name == name), shows[0])
    data = show_data(show)
    for entry, episode in zip(data["episodes"], show.episodes, strict=True):
        video_info = episode.record.video_info
        entry |= {"edition": edition_of(episode), "fps": video_info.fps, "aspect": video_info.width / video_info.height}
    return data | {
        "version": version,
        "shows": [other.name for other in shows],
        "everybody": sorted(cast_names(show), key=str.casefold),
        "suggestions": _suggestions(show),
        "questions": questions(show),
        "doubts": doubts(show).round(3).tolist() if len(show.evidence) else [],
        "history": _history(show, corrections),
    }


def lines_during(show: ShowResult, track: Track) -> list[dict[str, Any]]:
    speech = show.episode_of(track.row).speech
    return [_line(line) for line in speech if line.start < track.end and track.start < line.end][:_LINES_SHOWN]


def _line(line: Speech) -> dict[str, Any]:
    return {"start": line.start, "end": line.end, "speaker": speaker_label(line), "text": line.text}


def _suggestions(show: ShowResult) -> dict[int, dict[str, Any]]:
    """By cluster: a name that the dialogue suggests, and the lines that support it."""
    return {
        one.cluster: {
            "name": one.name,
            "confidence": one.confidence,
            "lines": [_line(show.episodes[episode].speech[line]) | {"episode": episode} for episode, line in one.lines],
        }
        for one in show.called
        if not one.accepted
    }


def _history(show: ShowResult, corrections: list[Correction]) -> list[tuple[int, str, str]]:
    """Newest first: each action's number, what it did, and where."""
    own = [one for one in corrections if any(one.concerns(episode.record) for episode in show.episodes)]
    return [_described(list(group)) for _, group in groupby(own, key=lambda one: one.action)][::-1]


def _described(action: list[Correction]) -> tuple[int, str, str]:
    first = action[0]
    tracks = "a track" if len(action) == 1 else f"{len(action)} tracks"
    what = {
        "name": f"Named {tracks} {first.name}",
        "speaker": f"Gave a line to {first.name}",
        "not_face": f"Marked {tracks} as not a face",
        "split": f"Split {tracks}",
        "merge": f"Merged {first.old_name} into {first.name}"
        if first.into or not first.person
        else f"Renamed {first.old_name} to {first.name}",
    }[first.kind]
    when = first.places[0] if first.places else first.span
    return first.action, what, f"{first.episode} at {clock(int(when[0]))}" if when else ""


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
