"""A child process for work on pixels, so that a decoder's crash costs one episode and Ctrl-C need not wait."""

import os
import pickle
import queue
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from facetracks.core.errors import FacetracksError

# The worker shares its cores out itself; library thread pools on top of that would only compete.
_ONE_THREAD = dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"), "1")


class WorkerFailed(Exception):
    """The call crashed the process, or raised something unforeseen."""


class Worker:
    """Starts with its first call, and again after a crash."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self.closed = False
        self._changing = threading.Lock()

    def call(
        self, function: Callable[..., Any], *arguments: Any, hear: Callable[[Any], None] = lambda news: None
    ) -> Any:
        """`function(*arguments, tell)` in the child; whatever it passes to `tell` is passed to `hear`."""
        process = self._running()
        assert process.stdin and process.stdout
        try:
            pickle.dump((function, arguments), process.stdin)
            process.stdin.flush()
            while (message := pickle.load(process.stdout))[0] == "news":
                hear(message[1])
        except (EOFError, OSError, ValueError, pickle.UnpicklingError):
            self._stop()
            raise WorkerFailed(f"the process that read it crashed (status {process.returncode})") from None
        if message[0] == "raised":
            raise message[1]
        return message[1]

    def close(self) -> None:
        self.closed = True
        self._stop()

    def _running(self) -> subprocess.Popen[bytes]:
        with self._changing:
            if self.closed:
                raise WorkerFailed("the run was stopped")
            if self._process is None:
                # The child finds modules where this process does, and is out of reach of the terminal's Ctrl-C.
                paths = os.pathsep.join([str(Path(path).absolute()) for path in sys.path])
                self._process = subprocess.Popen(
                    [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.DEVNULL,
                    env=os.environ | _ONE_THREAD | {"PYTHONPATH": paths},
                    start_new_session=True,
                )
            return self._process

    def _stop(self) -> None:
        with self._changing:
            process, self._process = self._process, None
            if process:
                process.kill()
                with suppress(OSError), process:
                    pass  # Leaving the block closes the pipes and waits.


def serve() -> None:
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Whatever a library prints must not land among the answers.
    calls: queue.SimpleQueue[tuple[Callable[..., Any], tuple[Any, ...]]] = queue.SimpleQueue()

    def listen() -> None:
        try:
            while True:
                calls.put(pickle.load(sys.stdin.buffer))
        finally:
            os._exit(1)  # The parent has gone, however that came about.

    def send(kind: str, value: Any) -> None:
        answers.write(pickle.dumps((kind, value)))
        answers.flush()

    threading.Thread(target=listen, daemon=True).start()
    while True:
        function, arguments = calls.get()
        try:
            send("returned", function(*arguments, lambda news: send("news", news)))
        except FacetracksError as error:
            send("raised", error)
        except Exception as error:
            send("raised", WorkerFailed(f"{type(error).__name__}: {' '.join(str(error).split())}"))
