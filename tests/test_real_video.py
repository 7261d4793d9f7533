"""The default pipeline on real footage, as a user runs it."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import facetracks

# Loaded by every Python process of the run, the workers too.
SPY = """
import os, sys
def spy(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.sendto"):
        os.write(log, f"network {arguments}\\n".encode())
        raise OSError("no network in this test")
    if event == "os.mkdir" or (event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)):
        os.write(log, f"write {arguments[0]}\\n".encode())
log = os.open(os.environ["SPY_LOG"], os.O_WRONLY | os.O_APPEND | os.O_CREAT)
os.write(log, b"process\\n")
sys.addaudithook(spy)
"""


def score(data, out, episode):
    command = [
        sys.executable,
        data.parent / "score.py",
        "faces",
        out / episode / "faces.csv",
        data / f"truth/{episode}.truth.csv",
    ]
    return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)


@pytest.fixture(scope="module")
def sitcom(data, tmp_path_factory):
    root = tmp_path_factory.mktemp("sitcom")
    (root / "home").mkdir()
    (root / "sitecustomize.py").write_text(SPY)
    # The runtime keeps its telemetry off where it sees a CI variable, which would hide a leak.
    environment = {"PATH": os.environ["PATH"], "HOME": root / "home", "PYTHONPATH": root, "SPY_LOG": root / "log"}
    environment["PYTHONDONTWRITEBYTECODE"] = "1"
    command = [sys.executable, "-m", "facetracks", "run", data / "sitcom", "--out", root / "out"]
    subprocess.run([*command, "--models", data / "models"], env=environment, cwd=root / "home", check=True)
    return root


def test_a_run_opens_no_connection_and_writes_only_its_output(sitcom):
    events = [line.partition(" ") for line in (sitcom / "log").read_text().splitlines()]
    assert sum(kind == "process" for kind, _, _ in events) >= 2
    assert not [detail for kind, _, detail in events if kind == "network"]
    written = {path for kind, _, path in events if kind == "write" and not path.isdigit() and path != os.devnull}
    assert written and not [path for path in written if not Path(path).is_relative_to(sitcom / "out")]
    assert not list((sitcom / "home").iterdir())


def test_the_sitcom_is_named(data, sitcom):
    figures = score(data, sitcom / "out", "Sitcom S01E01")
    assert figures["track_accuracy"] >= 96.8 and figures["name_precision"] >= 98.5


def test_the_drama_is_named(data, tmp_path):
    assert not facetracks.identify(data / "drama", tmp_path, models=data / "models").problems
    figures = score(data, tmp_path, "Drama S01E01")
    # A point below the published accuracy: a few tracks at even odds fall either way on other processors.
    floors = {
        "track_accuracy": 96,
        "name_precision": 98.5,
        "cast_time_found": 97,
        "unknown_time_found": 85,
        "track_purity": 99,
    }
    assert {name: figures[name] for name, floor in floors.items() if figures[name] < floor} == {}
    assert figures["pieces_per_track"] <= 1.3
