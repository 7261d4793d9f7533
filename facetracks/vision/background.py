"""Spread one video's work over threads, with a bound on what waits in memory."""

import threading
from collections import deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, TypeVar

_Item = TypeVar("_Item")
_WAITING_CALLS_PER_THREAD = 16
_ITEMS_AHEAD = 3


def _at_once(call: Callable[..., Any], *arguments: Any) -> Future[Any]:
    done: Future[Any] = Future()
    done.set_result(call(*arguments))
    return done


@contextmanager
def spare_threads(count: int) -> Iterator[Callable[..., Future[Any]]]:
    """Gives a function that runs a call on another thread, and waits while too many are queued."""
    if not count:
        yield _at_once
        return
    room = threading.Semaphore(count * _WAITING_CALLS_PER_THREAD)
    with ThreadPoolExecutor(count) as pool:

        def later(call: Callable[..., Any], *arguments: Any) -> Future[Any]:
            room.acquire()
            future = pool.submit(call, *arguments)
            future.add_done_callback(lambda _: room.release())
            return future

        yield later


def ahead(items: Iterator[_Item]) -> Generator[_Item, None, None]:
    """The same items, made on another thread a little before they are needed."""
    with ThreadPoolExecutor(1) as pool:
        coming = deque(pool.submit(next, items, None) for _ in range(_ITEMS_AHEAD))
        while (item := coming.popleft().result()) is not None:
            coming.append(pool.submit(next, items, None))
            yield item
