"""A child process for work on pixels, so that a decoder's crash fails one episode and Ctrl-C need not wait.

loky runs the calls. A crash fails every call of a loky executor, so each worker is an executor of one process.
loky is imported on first use, because a run that decodes nothing would take a tenth longer with it.
"""

import logging
import multiprocessing.resource_tracker
import os
import signal
import threading
from collections.abc import Callable, Generator, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from contextlib import ExitStack, closing, contextmanager, suppress
from logging.handlers import QueueHandler
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, Literal, TypeVar

from facetracks.core.errors import FacetracksError, InputError, describe_bug, log
from facetracks.core.nouns import Episode
from facetracks.core.progress import Listener, Progress, ignore

_POLL_SECONDS = 0.1
_ENVIRONMENT = {
    # A job divides its cores among its own threads, and the libraries' thread pools would only compete with them.
    **dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"), "1"),
    "LOKY_MAX_MEMORY_LEAK_SIZE": "1e15",  # A long video after a short one is not a leak.
    "PYTHONSAFEPATH": "1",  # A script in the current folder must not shadow a module.
}
_Item = TypeVar("_Item")
_parent: "_Parent"


class Worker:
    """Starts with its first call, and again after a crash."""

    def __init__(self, progress: Listener = ignore) -> None:
        self._progress = progress
        self._executor: Any = None

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Future:
        from loky import ProcessPoolExecutor

        if self._executor:
            with suppress(BrokenExecutor):
                return self._executor.submit(function, *arguments)
            self.close()
        multiprocessing.current_process().daemon = False  # Dask's workers are daemons, which may not have children.
        self._pipe, theirs = multiprocessing.Pipe()
        setup = theirs, log.getEffectiveLevel()
        with theirs, _ctrl_c_blocked():
            self._executor = ProcessPoolExecutor(1, initializer=_set_up_child, initargs=setup, env=_ENVIRONMENT)
            return self._executor.submit(function, *arguments)

    def call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        return _next_finished({self.submit(function, *arguments): self}).result()

    def relay(self) -> None:
        """Pass on the progress and the log records that the child has sent."""
        for message in self._received():
            self._progress(message) if isinstance(message, Progress) else log.handle(message)

    def _received(self) -> Iterator[Any]:
        with suppress(EOFError, OSError):  # The child crashed, which its future reports.
            while self._pipe.poll():
                yield self._pipe.recv()

    def close(self) -> None:
        if self._executor:
            self._executor.shutdown(kill_workers=True)
            self._pipe.close()
        self._executor = None


def map_in_workers(
    start: Callable[[Worker, _Item], Future], items: list[_Item], count: int, progress: Listener
) -> Generator[tuple[_Item, Future], None, None]:
    """Each item with its future, as they finish. `start` submits one item. Closing the iterator kills the workers."""
    with ExitStack() as stack:
        idle = [stack.enter_context(closing(Worker(progress))) for _ in range(count)]
        running: dict[Future, Worker] = {}
        waiting, item_of = items[::-1], {}
        while waiting or running:
            while waiting and idle:
                worker, item = idle.pop(), waiting.pop()
                running[start(worker, item)], item_of[worker] = worker, item
            future = _next_finished(running)
            idle.append(running.pop(future))
            yield item_of[idle[-1]], future


def call_in_workers(
    calls: Mapping[Episode, Callable[[Listener], None]],
    stage: Literal["recognising", "listening"],
    count: int,
    progress: Listener,
) -> list[InputError]:
    """Each episode's call, which is given a listener and stores its own result. Returns the problems."""

    def start(worker: Worker, episode: Episode) -> Future:
        progress(Progress(episode.name, stage))
        return worker.submit(calls[episode], report_progress)

    problems = []
    with closing(map_in_workers(start, list(calls), min(count, len(calls)), progress)) as finished:
        for episode, future in finished:
            if isinstance(problem := result_or_problem(future.result, episode.video), InputError):
                problems.append(problem)
            progress(Progress(episode.name, stage, finished=True))
    return problems


def _next_finished(running: dict[Future, Worker]) -> Future:
    while True:
        finished = wait(running, _POLL_SECONDS, FIRST_COMPLETED).done
        for worker in running.values():
            worker.relay()
        if finished:
            return finished.pop()


def result_or_problem(get_result: Callable[[], _Item], path: Path) -> _Item | InputError:
    """A crash or a bug in the work on `path` becomes a problem of that path alone, with the error as its cause."""
    try:
        return get_result()
    except InputError as problem:
        return problem
    except FacetracksError:
        raise  # Such as a full disk, which would fail all other work too.
    except Exception as error:
        from loky.process_executor import TerminatedWorkerError

        log.info("The work on %s failed", path, exc_info=error)
        crashed = isinstance(error, TerminatedWorkerError)
        failure = InputError(path, "the process that read it crashed or was killed" if crashed else describe_bug(error))
        failure.__cause__ = error
        return failure


@contextmanager
def _ctrl_c_blocked() -> Iterator[None]:
    """A child that starts meanwhile inherits the block, and so prints no traceback of its own on Ctrl-C."""
    with ExitStack() as stack:
        if os.name == "posix":
            multiprocessing.resource_tracker.ensure_running()  # Starting it later would lift the block.
            before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
            stack.callback(signal.pthread_sigmask, signal.SIG_SETMASK, before)
        yield


class _Parent(QueueHandler):
    """In the child: sends log records and progress to the parent."""

    def enqueue(self, message: logging.LogRecord | Progress) -> None:
        with self.lock:  # type: ignore[union-attr]
            self.queue.send(message)  # type: ignore[attr-defined]


def report_progress(progress: Progress) -> None:
    """For calls that run in a worker."""
    _parent.enqueue(progress)


def _set_up_child(pipe: Connection, log_level: int) -> None:
    def exit_with_parent() -> None:
        with suppress(OSError):  # How Windows reports a closed pipe.
            pipe.poll(None)  # The parent sends nothing, so this returns when its end of the pipe closes.
        os._exit(1)

    global _parent
    threading.Thread(target=exit_with_parent, daemon=True).start()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if log_level > logging.DEBUG:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    os.dup2(2, 1)  # What libraries print must not mix with the command's data.
    log.setLevel(log_level)
    log.addHandler(_parent := _Parent(pipe))  # type: ignore[arg-type]
