import logging
import multiprocessing
import os
import subprocess
import sys
import time
import traceback
from contextlib import closing
from pathlib import Path

import pytest
from loky.process_executor import TerminatedWorkerError

from facetracks.core.errors import InputError, log
from facetracks.core.progress import Progress
from facetracks.execution.worker import Worker, map_in_workers, report_progress, result_or_problem


def act(action):
    print("Noise from a library", flush=True)
    report_progress(Progress(str(action), "watching"))
    log.info("Acting on %s", action)
    if action == "refuse":
        raise InputError("a.mkv", "broken")
    return os._exit(9) if action == "crash" else 1 / action


def test_a_worker_reports_each_kind_of_ending_and_carries_on(capfd):
    heard = []
    with closing(Worker(heard.append)) as worker:
        for action, error in [("refuse", InputError), (0, ZeroDivisionError), ("crash", TerminatedWorkerError)]:
            with pytest.raises(error):
                worker.call(act, action)
        assert worker.call(act, 4) == 0.25
    assert [progress.subject for progress in heard] == ["refuse", "0", "crash", "4"]
    assert capfd.readouterr() == ("", "")


def test_a_bug_is_called_ours_and_keeps_its_traceback_and_log(caplog, capfd):
    caplog.set_level(logging.DEBUG, "facetracks")
    with closing(Worker()) as worker:
        problem = result_or_problem(lambda: worker.call(act, 0), Path("a.mkv"))
    assert "error in facetracks (ZeroDivisionError" in problem.cause and "--verbose" in problem.cause
    assert "1 / action" in "".join(traceback.format_exception(problem))
    assert "Acting on 0" in caplog.text and "1 / action" in caplog.text
    assert not capfd.readouterr().out


def test_a_crash_does_not_touch_the_call_that_runs_beside_it():
    def start(worker, item):
        return worker.submit(time.sleep, 0.5) if item == "wait" else worker.submit(act, item)

    futures = dict(map_in_workers(start, ["wait", "crash", 2, 4], 2, lambda progress: None))
    assert isinstance(futures.pop("crash").exception(), TerminatedWorkerError)
    assert {item: future.result() for item, future in futures.items()} == {"wait": None, 2: 0.5, 4: 0.25}


def test_a_daemon_such_as_a_dask_worker_can_start_one(monkeypatch):
    monkeypatch.setattr(multiprocessing.current_process(), "daemon", True)
    with closing(Worker()) as worker:
        assert worker.call(abs, -1) == 1


def test_a_script_needs_no_main_guard(tmp_path):
    script = "from facetracks.execution.worker import Worker; print('once'); print(Worker().call(abs, -1))"
    (tmp_path / "script.py").write_text(script)
    done = subprocess.run([sys.executable, tmp_path / "script.py"], capture_output=True, text=True, check=True)
    assert (done.stdout, done.stderr) == ("once\n1\n", "")
