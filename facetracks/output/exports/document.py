"""All that is known of an episode, as one JSON document."""

import json
from dataclasses import asdict
from typing import Any

import numpy as np

from facetracks import __version__
from facetracks.analysis.figures import episode_presence
from facetracks.core.features import EpisodeFeatures
from facetracks.core.nouns import Track
from facetracks.output.exports.spelling import episode_file
from facetracks.output.exports.written import Written
from facetracks.store.results import EpisodeResult

FORMAT = 2


def write_json(episode: EpisodeResult, written: Written) -> None:
    present, features = episode_presence(episode), episode.features()
    shots = zip(
        features.shot_starts, [*features.shot_starts[1:], features.end], features.shot_threads.tolist(), strict=True
    )
    content = {
        "format": FORMAT,
        "facetracks": __version__,
        "show": episode.episode.show,
        "episode": episode.name,
        "video": {"path": str(episode.episode.video)}
        | {key: getattr(features, key) for key in ("width", "height", "fps", "duration")},
        "characters": [_rounded(name=name, **asdict(figures)) for name, figures in present.characters.items()],
        "pairs": [_rounded(names=names, **asdict(figures)) for names, figures in present.pairs.items()],
        "shots": [_rounded(start=start, end=end, thread=thread) for start, end, thread in shots],
        "speech": [_rounded(**asdict(line)) for line in episode.speech],
        "tracks": [_track(track, features) for track in episode.tracks],
    }
    text = json.dumps(content, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
    written.write(episode_file(episode, ".json"), text + "\n")


def _track(track: Track, features: EpisodeFeatures) -> dict[str, Any]:
    rows = features.rows(track.index)
    boxes = np.column_stack([features.time[rows].round(3), features.box[rows].astype(float).round(1)])
    kept = {key: getattr(track, key) for key in ("name", "confidence", "weak_label", "source", "cluster")}
    return _rounded(track=track.id, start=track.start, end=track.end) | kept | {"boxes": boxes.tolist()}


def _rounded(**values: Any) -> dict[str, Any]:
    return {key: round(value, 3) if isinstance(value, float) else value for key, value in values.items()}
