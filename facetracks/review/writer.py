"""Bring the CSV files and the report up to date while the user works.

A season's files take many seconds of Python, which in a thread would hold up the next correction; so another
process writes them, once the user pauses.
"""

import subprocess
import sys
import threading
from pathlib import Path

from facetracks.core.errors import FacetracksError
from facetracks.execution.naming import load
from facetracks.output.result_files import write_results


class Writer:
    def __init__(self, out: Path, pause_seconds: float = 3.0) -> None:
        self.error = ""
        self._out, self._pause_seconds = out, pause_seconds
        self._timer: threading.Timer | None = None
        self._scheduling, self._writing = threading.Lock(), threading.Lock()

    def soon(self) -> None:
        with self._scheduling:
            if self._timer:
                self._timer.cancel()
            self._timer = threading.Timer(self._pause_seconds, self._write_aside)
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
            write_results(load(self._out))

    def _write_aside(self) -> None:
        with self._writing:
            if self._timer is not threading.current_thread():
                return  # A later correction has asked again.
            command = [sys.executable, "-P", "-m", __name__, str(self._out)]
            done = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
            self.error = (done.stderr.strip().splitlines() or ["it was stopped"])[-1] if done.returncode else ""


if __name__ == "__main__":
    try:
        write_results(load(sys.argv[1]))
    except FacetracksError as error:
        sys.exit(str(error))
