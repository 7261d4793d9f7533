import os
import signal
import subprocess
import sys
import time
from contextlib import ExitStack

import psutil
import pytest

from facetracks.core.errors import FacetracksError
from facetracks.store.stages import Store

pytestmark = pytest.mark.skipif(os.name != "posix", reason="uses POSIX signals and limits")


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return value


def workers_of(pid):
    """Not loky's resource trackers."""
    return [child for child in psutil.Process(pid).children() if "--process-name" in child.cmdline()]


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_run_leaves_no_process_and_resumes(fresh_season, finished_season, stop):
    run = fresh_season.start("--jobs", 2, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler))
    next(line for line in run.stderr if "E02: watching" in line)
    (worker,), children = workers_of(run.pid), psutil.Process(run.pid).children()
    worker.suspend()  # So that the second episode is surely unfinished.
    run.send_signal(stop)
    if stop == signal.SIGKILL:
        run.wait()
        worker.resume()
    assert "Traceback" not in run.communicate()[1]
    assert run.returncode == (130 if stop == signal.SIGINT else -stop)
    wait_for(lambda: all(map(has_ended, children)))
    assert fresh_season.identify()[1] == ["Show S01E02"]
    assert fresh_season.tables() == finished_season.tables()


def test_ctrl_c_at_a_terminal_while_the_worker_starts_prints_no_traceback(fresh_season):
    run = fresh_season.start(
        start_new_session=True, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler)
    )
    worker = wait_for(lambda: workers_of(run.pid))[0]
    wait_for(lambda: worker.cpu_times().user > 0.02)
    os.killpg(run.pid, signal.SIGINT)
    lines = [line for line in run.communicate()[1].splitlines() if not line.endswith(": watching")]
    assert lines == ["Stopped. What was finished is kept."]


def test_a_crash_of_the_decoder_fails_that_episode_alone(fresh_season):
    run = fresh_season.start("--jobs", 2)
    wait_for(lambda: workers_of(run.pid))[0].kill()
    errors = [line for line in run.communicate()[1].splitlines() if line.startswith("Error")]
    assert run.returncode == 1
    assert len(errors) == 1 and "Show S01E01.mp4" in errors[0] and "crashed" in errors[0]
    assert (fresh_season.out / "Show S01E02/faces.csv").is_file()


def test_a_disk_that_takes_no_more_stops_the_run_and_the_next_one_finishes(fresh_season, finished_season):
    import resource

    run = fresh_season.start(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000)))
    message = run.communicate()[1]
    assert run.returncode == 1 and "Cannot write" in message and "Traceback" not in message
    fresh_season.identify()
    assert fresh_season.tables() == finished_season.tables()


def test_a_second_run_on_the_same_folder_is_told_so(season, finished_season):
    with Store(season.out).exclusive(), pytest.raises(FacetracksError, match="Another run"):
        season.identify()
    assert season.tables() == finished_season.tables()


def test_a_cluster_that_loses_a_worker_gives_the_local_names(fresh_season, finished_season, tmp_path):
    import distributed

    address_file = tmp_path / "scheduler.json"
    with ExitStack() as processes:

        def dask(*arguments):
            command = [sys.executable, "-m", "dask", *arguments, "--host", "127.0.0.1", "--no-dashboard"]
            process = processes.enter_context(subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL))
            processes.callback(process.kill)
            return psutil.Process(process.pid)

        local = "--scheduler-file", address_file, "--dashboard-address", "127.0.0.1:0"
        dask("scheduler", "--port", "0", *local)
        workers = [
            dask("worker", "--nthreads", "1", "--no-nanny", "--local-directory", tmp_path, *local) for _ in range(2)
        ]
        with distributed.Client(scheduler_file=address_file) as client:
            client.wait_for_workers(2, timeout=60)
            run = fresh_season.start("--scheduler", client.scheduler.address)
        (child,) = wait_for(lambda: workers_of(workers[0].pid))
        wait_for(lambda: any(file.path.endswith(".mp4") for file in child.open_files()))
        workers[0].kill()
        message = run.communicate()[1]
    assert run.returncode == 0, message
    assert fresh_season.tables() == finished_season.tables()
