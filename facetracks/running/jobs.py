"""The work on pixels, as calls that a worker process makes and whose results it stores."""

import time
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from facetracks.arrays import unit
from facetracks.cast import Cast
from facetracks.errors import InputError
from facetracks.footage import Footage
from facetracks.networks import networks_for
from facetracks.nouns import Episode
from facetracks.running.progress import Listener, Progress
from facetracks.settings import VisionSettings
from facetracks.store.record import Watched
from facetracks.store.stages import Store, stage_key

if TYPE_CHECKING:
    from facetracks.vision.watch import Watcher

_NEWS_SECONDS = 0.2


@dataclass(frozen=True)
class Bench:
    """What every job of a run works with."""

    out: Path
    settings: VisionSettings
    models: Path | None = None
    threads: int = 1

    def identity(self) -> tuple[object, ...]:
        """All of it that a result depends on."""
        return self.settings, [network.sha256 for network in networks_for(self.settings)]


@lru_cache(maxsize=1)
def _watcher(bench: Bench) -> "Watcher":
    from facetracks.vision.watch import Watcher

    return Watcher(bench.settings, bench.models, bench.threads)


def _inputs(episode: Episode, digest: Callable[[Path], str | None]) -> list[str | None]:
    own = [episode.boxes, episode.boxes.with_suffix(".npy")] if episode.boxes else []
    return [digest(episode.video), *(digest(path) for path in own if path.exists())]


def _footage_key(bench: Bench, inputs: list[str | None], sound_stream: int | None) -> str:
    return stage_key(
        "footage", replace(bench, settings=replace(bench.settings, sound_track=None)).identity(), inputs, sound_stream
    )


def already_watched(episode: Episode, bench: Bench) -> Watched | None:
    """Answers without opening the video or reading all of it."""
    store = Store(bench.out)
    inputs = _inputs(episode, store.known_digest)
    stored = store.load_json(stage_key("watched", bench.identity(), inputs, episode.language))
    if stored is None or stored["footage_key"] != _footage_key(bench, inputs, stored["sound_stream"]):
        return None
    return Watched(**stored) if store.has(stored["footage_key"]) else None


def watch_episode(episode: Episode, bench: Bench, tell: Listener) -> Watched:
    from facetracks.sound import choose_sound_stream

    store = Store(bench.out)
    inputs = _inputs(episode, store.digest)
    if not episode.video.stat().st_size:
        raise InputError(episode.video, "the file is empty")
    stream = choose_sound_stream(episode.video, episode.language, bench.settings.sound_track)
    told = 0.0

    def progress(done: float, total: float) -> None:
        nonlocal told
        if time.monotonic() - told > _NEWS_SECONDS:
            told = time.monotonic()
            tell(Progress(episode.name, "watching", done, max(done, total)))

    key = _footage_key(bench, inputs, stream)
    footage = store.remember(
        key, Footage, lambda: _watcher(bench).watch(episode.video, stream, episode.boxes, progress)
    )
    facts = {
        name: getattr(footage, name) for name in ("width", "height", "fps", "duration", "damage", "descriptor_kind")
    }
    watched = Watched(key, str(inputs[0]), sound_stream=stream, **facts)
    store.save_json(stage_key("watched", bench.identity(), inputs, episode.language), asdict(watched))
    return watched


def describe_photos(photos: list[tuple[str, Path]], bench: Bench, tell: Listener) -> tuple[Cast, list[InputError]]:
    from facetracks.evidence.table import face_traits
    from facetracks.vision.photos import describe_photo
    from facetracks.vision.views import view_quality

    names, descriptors, traits, problems = [], [], [], []
    for name, path in photos:
        try:
            face, descriptor = describe_photo(path, _watcher(bench).front_end)
        except InputError as error:
            problems.append(error)
            continue
        names.append(name)
        descriptors.append(unit(descriptor))
        traits.append((np.linalg.norm(descriptor), view_quality(face), abs(face.turn), face.box[3]))
    rows = face_traits(*np.array(traits).reshape(-1, 4).T)
    return Cast(bench.settings.front_end, np.array(names, str), np.array(descriptors, np.float32), rows), problems
