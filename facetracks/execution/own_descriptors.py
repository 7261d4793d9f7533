"""The user's descriptors in place of the front end's: from a file beside their boxes, or from their own network.

They go into a copy of the stored features, so changing them decodes nothing.
"""

import hashlib
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from facetracks.core.errors import FacetracksError, InputError
from facetracks.core.features import EpisodeFeatures
from facetracks.core.nouns import Episode
from facetracks.core.progress import Listener, Progress
from facetracks.execution.context import RunContext
from facetracks.execution.jobs import JobConfig, watcher_for
from facetracks.execution.worker import Worker, report_progress
from facetracks.files.boxes import fault_of_descriptors, read_descriptors, read_own_tracks
from facetracks.store.record import VideoInfo
from facetracks.store.stages import Store, content_digest, stage_key

Describe = Callable[[np.ndarray], np.ndarray]  # From (n, 112, 112, 3) aligned faces, in RGB bytes, to (n, d).
_BATCH = 32


@dataclass(frozen=True)
class FaceNetwork:
    describe: Describe
    kind: str
    digest: str  # Of its file; empty for a callable, which may have changed since it last ran.

    @classmethod
    def of(cls, given: Path | str | Describe, threads: int) -> "FaceNetwork":
        """Tried on noise at once, so that a mistake shows before any decoding."""
        if callable(given):
            network = cls(given, f"network {getattr(given, '__name__', type(given).__name__)}", "")
        else:
            from facetracks.networks.own import OnnxFaceNetwork  # Slow to import.

            digest = content_digest(path := Path(given))
            network = cls(OnnxFaceNetwork(path, threads), f"network {path.name} {digest[:8]}", digest)
        length = network(np.random.default_rng(0).integers(256, size=(2, 112, 112, 3), dtype=np.uint8)).shape[1]
        return replace(network, kind=f"{network.kind} {length}")

    def __call__(self, faces: np.ndarray) -> np.ndarray:
        descriptors = np.asarray(self.describe(faces))
        if fault := fault_of_descriptors(descriptors, len(faces), "faces"):
            raise FacetracksError(f"The output of the face {self.kind} cannot be used: {fault}")
        return descriptors.astype(np.float32)


def check_own_descriptors(episode: Episode) -> None:
    """To find a mistake before the video is decoded."""
    if episode.boxes and (path := episode.descriptors):
        read_descriptors(path, len(read_own_tracks(episode.boxes).time))


def from_boxes_alone(episode: Episode, context: RunContext) -> VideoInfo:
    """For an episode with no video."""
    store, settings = context.store, context.settings.vision

    def make() -> EpisodeFeatures:
        from facetracks.vision.own_tracks import features_of_boxes  # Slow to import.

        if not (features := features_of_boxes(read_own_tracks(episode.video), settings.start, settings.end)):
            raise InputError(episode.video, "has no box between the start and the end")
        return features

    key = stage_key("described", digest := store.digest(episode.video), settings.start, settings.end)
    return VideoInfo.of(store.remember(key, EpisodeFeatures, make), key, digest, None)


def with_own_descriptors(
    episode: Episode, info: VideoInfo, network: FaceNetwork | None, context: RunContext
) -> VideoInfo:
    """`info` itself, if the user gave none."""
    store = context.store
    if network and episode.has_video:
        if episode.descriptors:
            context.notes[episode.show].append(f"The face network is used in place of {episode.descriptors.name}")
        return _by_network(episode, info, network, context)
    if network:
        context.notes[episode.show].append(f"{episode.name} has no video, so the face network is not used for it")
    if not (episode.boxes and (path := episode.descriptors)):
        return info

    def make() -> EpisodeFeatures:
        from facetracks.vision.own_tracks import with_descriptors  # Slow to import.

        assert episode.boxes
        boxes = read_own_tracks(episode.boxes)
        return with_descriptors(info.features(store), boxes, read_descriptors(path, len(boxes.time)))

    key = stage_key("described", info.features_key, store.digest(path))
    return replace(info, features_key=key, descriptor_kind=store.remember(key, EpisodeFeatures, make).descriptor_kind)


def _by_network(episode: Episode, info: VideoInfo, network: FaceNetwork, context: RunContext) -> VideoInfo:
    store, key = context.store, stage_key("described", info.features_key, network.kind, network.digest)
    if not (network.digest and store.has(key)):
        from facetracks.vision.aligned_faces import AlignedFaces  # Slow to import.

        if not store.has(faces_key := stage_key("aligned_faces", info.features_key)):
            with closing(Worker(context.progress)) as worker:
                worker.call(_align_faces, episode, info, faces_key, context.job_config(), report_progress)
        faces, parts = store.required(store.load(faces_key, AlignedFaces)), []
        for first in range(0, len(faces), _BATCH):
            context.progress(Progress(episode.name, "watching", info.duration * first / len(faces), info.duration))
            parts.append(network(faces.rgb(range(len(faces))[first : first + _BATCH])))
        descriptors = np.vstack(parts) if parts else np.zeros((0, 0), np.float32)
        key = key if network.digest else stage_key("described", key, hashlib.sha256(descriptors.tobytes()).hexdigest())
        store.save(key, replace(info.features(store), view_descriptor=descriptors, descriptor_kind=network.kind))
        context.progress(Progress(episode.name, "watching", finished=True))
    return replace(info, features_key=key, descriptor_kind=network.kind)


def _align_faces(episode: Episode, info: VideoInfo, key: str, config: JobConfig, progress: Listener) -> None:
    from facetracks.vision.aligned_faces import align_faces

    def reached(time: float) -> None:
        progress(Progress(episode.name, "watching", time, info.duration))

    store = Store(config.out)
    store.save(key, align_faces(episode.video, info.features(store), watcher_for(config).front_end, reached))
