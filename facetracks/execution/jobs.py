"""Extract one episode's features in a worker process, and find those that are already stored."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from facetracks.core.features import EpisodeFeatures
from facetracks.core.nouns import Episode
from facetracks.core.progress import Listener, Progress
from facetracks.core.settings import VisionSettings
from facetracks.store.record import VideoInfo
from facetracks.store.stages import Store, stage_key

if TYPE_CHECKING:
    from facetracks.vision.watch import Watcher

_PROGRESS_SECONDS = 0.2


@dataclass(frozen=True)
class JobConfig:
    """What a worker needs to know of the run."""

    out: Path
    settings: VisionSettings
    models: Path | None = None
    threads: int = 1


@lru_cache(maxsize=1)
def watcher_for(config: JobConfig) -> "Watcher":
    from facetracks.vision.watch import Watcher  # Slow to import, and only workers need it.

    return Watcher(config.settings, config.models, config.threads)


def _input_digests(episode: Episode, digest: Callable[[Path], str | None]) -> list[str | None]:
    return [digest(path) for path in (episode.video, episode.boxes) if path]


def stored_video_info(episode: Episode, settings: VisionSettings, store: Store) -> VideoInfo | None:
    """None if the episode's features are not stored. Does not decode the video or read all of it."""
    inputs = _input_digests(episode, store.known_digest)
    video_info = store.load_json(stage_key("video_info", settings, inputs, episode.language), VideoInfo)
    return video_info if video_info and store.has(video_info.features_key) else None


def extract_episode(episode: Episode, config: JobConfig, progress: Listener) -> VideoInfo:
    from facetracks.sound import choose_sound_stream  # Slow to import, and only workers need it.

    store = Store(config.out)
    inputs = _input_digests(episode, store.digest)
    wanted = config.settings.sound_track
    stream = choose_sound_stream(episode.video, episode.language, None if wanted is None else str(wanted))
    reported = 0.0

    def report(done: float, total: float) -> None:
        nonlocal reported
        if time.monotonic() - reported > _PROGRESS_SECONDS:
            reported = time.monotonic()
            progress(Progress(episode.name, "watching", done, max(done, total)))

    key = stage_key("features", replace(config.settings, sound_track=None), inputs, stream)
    features = store.remember(
        key, EpisodeFeatures, lambda: watcher_for(config).watch(episode.video, stream, episode.boxes, report)
    )
    video_info = VideoInfo.of(features, key, str(inputs[0]), stream)
    store.save_json(stage_key("video_info", config.settings, inputs, episode.language), video_info)
    return video_info
