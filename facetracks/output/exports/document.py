"""All that is known of an episode, as one JSON document."""

import json
from dataclasses import asdict
from typing import Any

import numpy as np

from facetracks import __version__
from facetracks.analysis.presence import ShowPresence, show_presence
from facetracks.analysis.shots import shots_of
from facetracks.core.features import EpisodeFeatures
from facetracks.core.nouns import Track
from facetracks.output.exports.spelling import episode_file
from facetracks.output.exports.written import Written
from facetracks.store.results import EpisodeResult, Result

FORMAT = 3


def write_json(result: Result) -> Written:
    written = Written()
    for show in result.shows:
        presence = show_presence(show)
        for episode in show.episodes:
            written.write(episode_file(episode, ".json"), _document(episode, presence))
    return written


def _document(episode: EpisodeResult, presence: ShowPresence) -> str:
    present, features = presence.episodes[episode.name], episode.features()
    shots = shots_of(presence.tallies[episode.name].table)
    content = {
        "format": FORMAT,
        "facetracks": __version__,
        "show": episode.episode.show,
        "episode": episode.name,
        "video": {"path": str(episode.episode.video)}
        | {key: getattr(features, key) for key in ("width", "height", "fps", "duration")},
        "characters": [_rounded(name=name, **asdict(figures)) for name, figures in present.characters.items()],
        "pairs": [_rounded(names=names, **asdict(figures)) for names, figures in present.pairs.items()],
        "shots": [_rounded(start=shot.start, end=shot.end, thread=shot.thread) for shot in shots],
        "speech": [_rounded(**asdict(line)) for line in episode.speech],
        "tracks": [_track(track, features) for track in episode.tracks],
    }
    return json.dumps(content, ensure_ascii=False, allow_nan=False, separators=(",", ":")) + "\n"


def _track(track: Track, features: EpisodeFeatures) -> dict[str, Any]:
    rows = features.rows(track.index)
    boxes = np.column_stack([features.time[rows].round(3), features.box[rows].astype(float).round(1)])
    kept = {key: getattr(track, key) for key in ("name", "confidence", "weak_label", "source", "cluster")}
    return _rounded(track=track.id, start=track.start, end=track.end) | kept | {"boxes": boxes.tolist()}


def _rounded(**values: Any) -> dict[str, Any]:
    return {key: round(value, 3) if isinstance(value, float) else value for key, value in values.items()}
