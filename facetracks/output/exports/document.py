"""All that is known of an episode, as one JSON document."""

import json
from dataclasses import asdict
from typing import Any

import numpy as np

from facetracks import __version__
from facetracks.analysis.presence import episode_presence
from facetracks.footage import Footage
from facetracks.nouns import Track
from facetracks.output.exports.spelling import episode_file
from facetracks.output.exports.written import Written
from facetracks.results import EpisodeResult
from facetracks.store.files import write_text

FORMAT = 1


def write_json(episode: EpisodeResult, written: Written) -> None:
    present, footage = episode_presence(episode), episode.footage()
    shots = zip(
        footage.shot_starts, [*footage.shot_starts[1:], footage.end], footage.shot_threads.tolist(), strict=True
    )
    content = {
        "format": FORMAT,
        "facetracks": __version__,
        "show": episode.episode.show,
        "episode": episode.name,
        "video": {"path": str(episode.episode.video)}
        | {key: getattr(footage, key) for key in ("width", "height", "fps", "duration")},
        "characters": [_rounded(name=name, **asdict(figures)) for name, figures in present.characters.items()],
        "pairs": [_rounded(names=names, **asdict(figures)) for names, figures in present.pairs.items()],
        "shots": [_rounded(start=start, end=end, thread=thread) for start, end, thread in shots],
        "speech": [_rounded(**asdict(line)) for line in episode.speech],
        "tracks": [_track(track, footage) for track in episode.tracks],
    }
    text = json.dumps(content, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
    write_text(path := episode_file(episode, ".json"), text + "\n")
    written.paths.append(path)


def _track(track: Track, footage: Footage) -> dict[str, Any]:
    rows = footage.rows(track.index)
    boxes = np.column_stack([footage.time[rows].round(3), footage.box[rows].astype(float).round(1)])
    kept = {key: getattr(track, key) for key in ("name", "confidence", "weak_label", "source", "cluster")}
    return _rounded(track=track.id, start=track.start, end=track.end) | kept | {"boxes": boxes.tolist()}


def _rounded(**values: Any) -> dict[str, Any]:
    return {key: round(value, 3) if isinstance(value, float) else value for key, value in values.items()}
