"""Bring the CSV files and the report up to date while the user works.

Writing a season's files takes many seconds of Python, which in a thread would delay the next correction. So a worker
process writes them, once the user pauses.
"""

import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from facetracks.core.errors import FacetracksError, describe_bug, log
from facetracks.execution.naming import load
from facetracks.execution.worker import Worker
from facetracks.output.result_files import write_results
from facetracks.review.truth_copies import write_truth_copies
from facetracks.store.results import Result


class Writer:
    def __init__(self, out: Path, pause_seconds: float = 3.0) -> None:
        self.error = ""
        self._out, self._pause_seconds = out, pause_seconds
        self._timer: threading.Timer | None = None
        self._scheduling, self._writing = threading.Lock(), threading.Lock()

    def catch_up(self, result: Result) -> None:
        """An earlier server may have been killed before it wrote."""
        with self._noting_errors():
            _write_files(result)

    def copy_checks(self, result: Result) -> None:
        with self._noting_errors():
            write_truth_copies(result)

    def soon(self) -> None:
        with self._scheduling:
            if self._timer:
                self._timer.cancel()
            self._timer = threading.Timer(self._pause_seconds, self._write_in_worker)
            self._timer.daemon = True
            self._timer.start()

    def wait(self) -> None:
        """Until the writing that was last asked for is done."""
        if self._timer:
            self._timer.join()

    def finish(self) -> None:
        if self._timer:
            self._timer.cancel()
        with self._writing:
            _write(self._out)

    def _write_in_worker(self) -> None:
        with self._writing:
            if self._timer is not threading.current_thread():
                return  # A later correction has asked again.
            with self._noting_errors(), closing(Worker()) as worker:
                worker.call(_write, self._out)

    @contextmanager
    def _noting_errors(self) -> Iterator[None]:
        try:
            yield
            self.error = ""
        except Exception as error:
            log.info("Writing the result files failed", exc_info=error)
            self.error = str(error) if isinstance(error, FacetracksError) else describe_bug(error)


def _write(out: Path) -> None:
    _write_files(load(out))


def _write_files(result: Result) -> None:
    write_results(result)
    write_truth_copies(result)
