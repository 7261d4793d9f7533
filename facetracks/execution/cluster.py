"""Work on episodes on a Dask cluster. Each thread of a Dask worker takes one episode, in a process of its own."""

import threading
import time
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import CancelledError, Future
from contextlib import contextmanager
from functools import partial
from typing import Any

from facetracks.core.errors import FacetracksError, InputError
from facetracks.core.nouns import Episode
from facetracks.core.progress import Listener, Progress
from facetracks.execution.worker import Worker

_SCHEDULER_SECONDS = 10
_WORKER_SECONDS = 30  # How long a cluster may be without workers, as while they start or restart.
_POLL_SECONDS = 0.2
_dask_thread = threading.local()


def map_on_cluster(
    address: str, function: Callable[..., Any], episodes: list[Episode], arguments: tuple, progress: Listener
) -> Generator[tuple[Episode, Future], None, None]:
    """Each episode with the future of `function(episode, *arguments)`, as they finish.

    Dask reruns the tasks of a lost worker.
    """
    try:
        import distributed
    except ImportError as error:
        raise FacetracksError("--scheduler needs Dask: install facetracks with its `cluster` extra") from error
    with _asking(address):
        try:
            client = distributed.Client(address, timeout=_SCHEDULER_SECONDS, set_as_default=False)
        except ValueError as error:
            raise FacetracksError(f"--scheduler {address} is not an address like tcp://HOST:8786 ({error})") from error
    with client:
        # The tasks go first, because an adaptive cluster starts its workers when it has some.
        futures = client.map(partial(_call_in_child, function, arguments), episodes, pure=False)
        episode_of = dict(zip(futures, episodes, strict=True))
        for episode in episodes[: _wait_for_threads(client, address, progress)]:
            progress(Progress(episode.name, "watching"))
        finished = distributed.as_completed(futures, loop=client.loop)
        while not finished.is_empty():
            if not finished.has_ready():
                _wait_for_threads(client, address, progress)
                time.sleep(_POLL_SECONDS)
                continue
            remote, future = next(finished), Future[Any]()
            with _asking(address):
                failure = remote.exception()
                if isinstance(failure, distributed.KilledWorker):
                    failure = InputError(episode_of[remote].video, "every Dask worker that tried it was lost")
                future.set_exception(failure) if failure else future.set_result(remote.result())
            yield episode_of[remote], future


def _call_in_child(function: Callable[..., Any], arguments: tuple, episode: Episode) -> Any:
    if not hasattr(_dask_thread, "worker"):
        _dask_thread.worker = Worker()
    return _dask_thread.worker.call(function, episode, *arguments)


@contextmanager
def _asking(address: str) -> Iterator[None]:
    """Around calls to the scheduler and nothing else, so that no other failure is blamed on it."""
    try:
        yield
    except (OSError, CancelledError) as error:  # Dask cancels all futures when it loses the connection.
        raise FacetracksError(f"No answer from the Dask scheduler at {address}: {error}") from error


def _wait_for_threads(client: Any, address: str, progress: Listener) -> int:
    """How many threads the cluster's workers have, once there are any."""

    def count() -> int:
        with _asking(address):
            return sum(client.nthreads().values())

    if threads := count():
        return threads
    waiting = partial(Progress, f"The Dask scheduler at {address} has no workers", "waiting")
    progress(waiting())
    deadline = time.monotonic() + _WORKER_SECONDS
    while not (threads := count()):
        if time.monotonic() > deadline:
            raise FacetracksError(
                f"The Dask scheduler at {address} has had no workers for {_WORKER_SECONDS} s. Start one with "
                f"`dask worker {address}`, and run again; what was finished is kept"
            )
        time.sleep(_POLL_SECONDS)
    progress(waiting(finished=True))
    return threads
