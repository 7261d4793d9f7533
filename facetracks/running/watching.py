"""Watch the episodes that are not yet stored, on this machine's cores or on a Dask cluster."""

import os
import queue
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from facetracks.errors import FacetracksError, InputError
from facetracks.networks import find_networks, networks_for
from facetracks.nouns import Episode
from facetracks.running.jobs import Bench, already_watched, watch_episode
from facetracks.running.progress import Listener, Progress, ignore
from facetracks.running.worker import Worker, WorkerFailed
from facetracks.store.record import Watched

Outcome = Watched | InputError
_CORES_PER_VIDEO = 2  # Decoding and the networks each keep about one core busy.
_SCHEDULER_SECONDS = 10
_on_cluster = threading.local()


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def with_networks(bench: Bench, models: Path | str | None, progress: Listener) -> Bench:
    needed = networks_for(bench.settings)
    return replace(bench, models=find_networks(needed, models, progress)) if needed else bench


def watch_all(
    episodes: Sequence[Episode],
    bench: Bench,
    models: Path | str | None,
    scheduler: str | None,
    progress: Listener,
    meanwhile: Callable[[], None],
) -> list[Outcome]:
    """`bench.threads` is the number of cores to use. `meanwhile` is called once the videos are under way."""
    outcomes = [_stored(episode, bench) for episode in episodes]
    waiting = [episode for episode, outcome in zip(episodes, outcomes, strict=True) if outcome is None]
    fresh: list[Outcome] = []
    if waiting:
        bench = with_networks(bench, models, progress)
        fresh = (
            _remotely(waiting, bench, scheduler, progress)
            if scheduler
            else _locally(waiting, bench, progress, meanwhile)
        )
    return [outcome or fresh.pop(0) for outcome in outcomes]


def _stored(episode: Episode, bench: Bench) -> Outcome | None:
    try:
        return already_watched(episode, bench)
    except InputError as error:
        return error


def _watch(worker: Worker, episode: Episode, bench: Bench, progress: Listener) -> Outcome:
    try:
        return worker.call(watch_episode, episode, bench, hear=progress)
    except InputError as error:
        return error
    except WorkerFailed as error:
        return InputError(episode.video, f"could not be processed: {error}")


def _locally(episodes: list[Episode], bench: Bench, progress: Listener, meanwhile: Callable[[], None]) -> list[Outcome]:
    workers = [Worker() for _ in range(min(len(episodes), max(1, bench.threads // _CORES_PER_VIDEO)))]
    bench = replace(bench, threads=-(-bench.threads // len(workers)))
    idle: queue.SimpleQueue[Worker] = queue.SimpleQueue()
    for worker in workers:
        idle.put(worker)

    def watch(episode: Episode) -> Outcome:
        worker = idle.get()
        try:
            progress(Progress(episode.name, "watching"))
            outcome = _watch(worker, episode, bench, progress)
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


def _watch_on_cluster(episode: Episode, bench: Bench) -> Outcome:
    if not hasattr(_on_cluster, "worker"):
        _on_cluster.worker = Worker()
    return _watch(_on_cluster.worker, episode, bench, ignore)


def _remotely(episodes: list[Episode], bench: Bench, scheduler: str, progress: Listener) -> list[Outcome]:
    """Each thread of a Dask worker watches one episode on one core. Dask runs again what a lost worker had."""
    try:
        import distributed
    except ImportError as error:
        raise FacetracksError("--scheduler needs Dask: install facetracks with its `cluster` extra") from error
    outcomes: dict[Episode, Outcome] = {}
    try:
        with distributed.Client(scheduler, timeout=_SCHEDULER_SECONDS, set_as_default=False) as client:
            futures = client.map(_watch_on_cluster, episodes, bench=replace(bench, threads=1), pure=False)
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
