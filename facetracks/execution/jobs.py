"""The work on pixels, as calls that a worker process makes and whose results it stores."""

import time
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from facetracks.core.arrays import unit
from facetracks.core.errors import InputError
from facetracks.core.features import EpisodeFeatures
from facetracks.core.nouns import Episode
from facetracks.core.progress import Listener, Progress
from facetracks.core.settings import VisionSettings
from facetracks.networks.downloads import networks_for
from facetracks.store.cast import Cast
from facetracks.store.record import VideoInfo
from facetracks.store.stages import Store, stage_key

if TYPE_CHECKING:
    from facetracks.vision.watch import Watcher

_NEWS_SECONDS = 0.2


@dataclass(frozen=True)
class JobConfig:
    """What every job of a run works with."""

    out: Path
    settings: VisionSettings
    models: Path | None = None
    threads: int = 1

    def identity(self) -> tuple[object, ...]:
        """All of it that a result depends on."""
        return self.settings, [network.sha256 for network in networks_for(self.settings)]


@lru_cache(maxsize=1)
def _watcher(config: JobConfig) -> "Watcher":
    from facetracks.vision.watch import Watcher

    return Watcher(config.settings, config.models, config.threads)


def _inputs(episode: Episode, digest: Callable[[Path], str | None]) -> list[str | None]:
    own = [episode.boxes, episode.boxes.with_suffix(".npy")] if episode.boxes else []
    return [digest(episode.video), *(digest(path) for path in own if path.exists())]


def _features_key(config: JobConfig, inputs: list[str | None], sound_stream: int | None) -> str:
    return stage_key(
        "footage", replace(config, settings=replace(config.settings, sound_track=None)).identity(), inputs, sound_stream
    )


def already_watched(episode: Episode, config: JobConfig) -> VideoInfo | None:
    """Answers without opening the video or reading all of it."""
    store = Store(config.out)
    inputs = _inputs(episode, store.known_digest)
    stored = store.load_json(stage_key("watched", config.identity(), inputs, episode.language))
    if stored is None or stored["features_key"] != _features_key(config, inputs, stored["sound_stream"]):
        return None
    return VideoInfo(**stored) if store.has(stored["features_key"]) else None


def watch_episode(episode: Episode, config: JobConfig, tell: Listener) -> VideoInfo:
    from facetracks.sound import choose_sound_stream

    store = Store(config.out)
    inputs = _inputs(episode, store.digest)
    if not episode.video.stat().st_size:
        raise InputError(episode.video, "the file is empty")
    stream = choose_sound_stream(episode.video, episode.language, config.settings.sound_track)
    told = 0.0

    def progress(done: float, total: float) -> None:
        nonlocal told
        if time.monotonic() - told > _NEWS_SECONDS:
            told = time.monotonic()
            tell(Progress(episode.name, "watching", done, max(done, total)))

    key = _features_key(config, inputs, stream)
    features = store.remember(
        key, EpisodeFeatures, lambda: _watcher(config).watch(episode.video, stream, episode.boxes, progress)
    )
    facts = {
        name: getattr(features, name) for name in ("width", "height", "fps", "duration", "damage", "descriptor_kind")
    }
    video_info = VideoInfo(key, str(inputs[0]), sound_stream=stream, **facts)
    store.save_json(stage_key("watched", config.identity(), inputs, episode.language), asdict(video_info))
    return video_info


def describe_photos(photos: list[tuple[str, Path]], config: JobConfig, tell: Listener) -> tuple[Cast, list[InputError]]:
    from facetracks.evidence.table import face_traits
    from facetracks.vision.photos import describe_photo
    from facetracks.vision.views import view_quality

    names, descriptors, traits, problems = [], [], [], []
    for name, path in photos:
        try:
            face, descriptor = describe_photo(path, _watcher(config).front_end)
        except InputError as error:
            problems.append(error)
            continue
        names.append(name)
        descriptors.append(unit(descriptor))
        traits.append((np.linalg.norm(descriptor), view_quality(face), abs(face.turn), face.box[3]))
    rows = face_traits(*np.array(traits).reshape(-1, 4).T)
    return Cast(config.settings.front_end, np.array(names, str), np.array(descriptors, np.float32), rows), problems
