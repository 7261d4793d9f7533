"""Watch the episodes that are not yet stored, on this machine's cores or on a Dask cluster."""

import os
import queue
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from facetracks.core.errors import FacetracksError, InputError
from facetracks.core.nouns import Episode
from facetracks.core.progress import Listener, Progress, ignore
from facetracks.execution.jobs import JobConfig, already_watched, watch_episode
from facetracks.execution.worker import Worker, WorkerFailed
from facetracks.networks.downloads import find_networks, networks_for
from facetracks.store.record import VideoInfo

Outcome = VideoInfo | InputError
_CORES_PER_VIDEO = 2  # Decoding and the networks each keep about one core busy.
_SCHEDULER_SECONDS = 10
_on_cluster = threading.local()


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def with_networks(config: JobConfig, models: Path | str | None, progress: Listener) -> JobConfig:
    needed = networks_for(config.settings)
    return replace(config, models=find_networks(needed, models, progress)) if needed else config


def watch_all(
    episodes: Sequence[Episode],
    config: JobConfig,
    models: Path | str | None,
    scheduler: str | None,
    progress: Listener,
    meanwhile: Callable[[], None],
) -> list[Outcome]:
    """`bench.threads` is the number of cores to use. `meanwhile` is called once the videos are under way."""
    outcomes = [_stored(episode, config) for episode in episodes]
    waiting = [episode for episode, outcome in zip(episodes, outcomes, strict=True) if outcome is None]
    fresh: list[Outcome] = []
    if waiting:
        config = with_networks(config, models, progress)
        fresh = (
            _remotely(waiting, config, scheduler, progress)
            if scheduler
            else _locally(waiting, config, progress, meanwhile)
        )
    return [outcome or fresh.pop(0) for outcome in outcomes]


def _stored(episode: Episode, config: JobConfig) -> Outcome | None:
    try:
        return already_watched(episode, config)
    except InputError as error:
        return error


def _watch(worker: Worker, episode: Episode, config: JobConfig, progress: Listener) -> Outcome:
    try:
        return worker.call(watch_episode, episode, config, hear=progress)
    except InputError as error:
        return error
    except WorkerFailed as error:
        return InputError(episode.video, f"could not be processed: {error}")


def _locally(
    episodes: list[Episode], config: JobConfig, progress: Listener, meanwhile: Callable[[], None]
) -> list[Outcome]:
    workers = [Worker() for _ in range(min(len(episodes), max(1, config.threads // _CORES_PER_VIDEO)))]
    config = replace(config, threads=-(-config.threads // len(workers)))
    idle: queue.SimpleQueue[Worker] = queue.SimpleQueue()
    for worker in workers:
        idle.put(worker)

    def watch(episode: Episode) -> Outcome:
        worker = idle.get()
        try:
            progress(Progress(episode.name, "watching"))
            outcome = _watch(worker, episode, config, progress)
            if not worker.closed:
                progress(Progress(episode.name, "watching", finished=True))
            return outcome
        finally:
            idle.put(worker)

    pool = ThreadPoolExecutor(len(workers))
    try:
        outcomes = pool.map(watch, episodes)
        meanwhile()
        return list(outcomes)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        for worker in workers:
            worker.close()
        pool.shutdown()


def _watch_on_cluster(episode: Episode, config: JobConfig) -> Outcome:
    if not hasattr(_on_cluster, "worker"):
        _on_cluster.worker = Worker()
    return _watch(_on_cluster.worker, episode, config, ignore)


def _remotely(episodes: list[Episode], config: JobConfig, scheduler: str, progress: Listener) -> list[Outcome]:
    """Each thread of a Dask worker watches one episode on one core. Dask runs again what a lost worker had."""
    try:
        import distributed
    except ImportError as error:
        raise FacetracksError("--scheduler needs Dask: install facetracks with its `cluster` extra") from error
    outcomes: dict[Episode, Outcome] = {}
    try:
        with distributed.Client(scheduler, timeout=_SCHEDULER_SECONDS, set_as_default=False) as client:
            futures = client.map(_watch_on_cluster, episodes, config=replace(config, threads=1), pure=False)
            owners = dict(zip(futures, episodes, strict=True))
            for episode in episodes[: max(1, sum(client.nthreads().values()))]:
                progress(Progress(episode.name, "watching"))
            for future in distributed.as_completed(futures, loop=client.loop):
                episode = owners[future]
                try:
                    outcomes[episode] = future.result()
                except distributed.KilledWorker:
                    outcomes[episode] = InputError(episode.video, "every Dask worker that tried it was lost")
                progress(Progress(episode.name, "watching", finished=True))
    except (OSError, ValueError, distributed.CancelledError) as error:
        raise FacetracksError(f"No answer from the Dask scheduler at {scheduler}: {error}") from error
    return [outcomes[episode] for episode in episodes]
