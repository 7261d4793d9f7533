import os
import signal
import socket
import subprocess
import sys
from itertools import product
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from click.testing import CliRunner

from facetracks.cli import main
from facetracks.review.access import restrict
from facetracks.review.app import create_app
from facetracks.review.media import Clips
from facetracks.review.server import serving
from facetracks.review.writer import Writer


@pytest.fixture
def app(session):
    return create_app(session, Writer(session.out, pause_seconds=3600), Clips())


@pytest.fixture
def client(app):
    query, client = restrict(app), app.test_client()
    assert client.get(f"/?{query}").status_code == 200
    return client


@pytest.fixture
def edition(client):
    return client.get("/api/state").json["episodes"][0]["edition"]


def naming(edition, **changes):
    return {"show": "Harbour Cafe", "tracks": [[edition, 0]], "name": "Eve"} | changes


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.example"},
        {"Host": "localhost.other.example"},
        {"Origin": "http://other.example"},
        {"Origin": "http://localhost:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_other_hosts_and_origins_can_neither_read_nor_write(client, session, edition, headers):
    for path in ("/", "/api/state", "/report.html", f"/video/{edition}", f"/face/{edition}/0", "/static/review.js"):
        assert client.get(path, headers=headers).status_code in (400, 403)
    assert client.post("/api/name", json=naming(edition), headers=headers).status_code in (400, 403)
    assert not session.corrections.path.exists()


def test_every_route_needs_the_secret(app, client, session, edition):
    values = {"edition": edition, "index": 0, "number": 0, "cluster": 1, "filename": "common.css", "verb": "name"}
    urls = app.url_map.bind("localhost")
    without, wrong = app.test_client(), app.test_client()
    wrong.set_cookie("facetracks-None", "é")
    for rule, stranger in product(app.url_map.iter_rules(), (without, wrong)):
        for method in rule.methods:
            path = urls.build(rule.endpoint, {key: values[key] for key in rule.arguments}, method)
            answer = stranger.open(f"{path}?token=é", method=method, json=naming(edition))
            assert (answer.status_code, answer.headers.get("Set-Cookie")) == (403, None), path
    assert not session.corrections.path.exists()


def test_only_the_runs_own_pictures_are_served(client, edition):
    assert client.get(f"/face/{edition}/0").data[:2] == b"\xff\xd8"
    assert client.get(f"/video/{edition}", headers={"Range": "bytes=4-7"}).data == b"ftyp"
    paths = ["/static/../app.py", "/shared/..%2Fpage.py", "/.facetracks/run.json", "/video/..", f"/face/{edition}/99"]
    assert all(client.get(path).status_code in (404, 409) for path in [*paths, f"/view/{edition}/9999"])


def test_the_reports_link_to_the_study_page_works(client, out):
    assert client.get("/constraints/index.html").status_code == 404
    (out / "constraints").mkdir()
    (out / "constraints" / "index.html").write_text("The study")
    assert client.get("/constraints/index.html").text == "The study"


def test_a_bad_request_gets_a_reason_and_saves_nothing(client, session, edition):
    faults = [{"tracks": []}, {"tracks": [[edition]]}, {"tracks": [[edition, 99]]}, {"name": 1}, {"show": "Other"}]
    answers = [client.post("/api/name", json=body) for body in [[], *(naming(edition, **fault) for fault in faults)]]
    answers += [client.post("/api/name", data=naming(edition)), client.get(f"/video/{edition}/500")]
    assert all(400 <= answer.status_code < 500 and answer.json["error"] for answer in answers)
    assert not session.corrections.path.exists()


def test_result_files_follow_in_the_background(session):
    writer = Writer(session.out, pause_seconds=0)
    session.merge("Harbour Cafe", "Ada", "Adeline")
    writer.soon()
    writer.wait()
    assert not writer.error
    assert "Adeline" in (session.result().episodes[0].folder / "tracks.csv").read_text()


def test_tables_left_stale_are_written_when_the_server_starts(session):
    session.merge("Harbour Cafe", "Ada", "Adeline")
    with serving(session.out):
        assert "Adeline" in (session.result().episodes[0].folder / "tracks.csv").read_text()


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
@pytest.mark.parametrize("ending", ["SIGTERM", "SIGHUP"])
def test_the_command_keeps_its_secret_and_leaves_the_files_up_to_date(session, tmp_path, ending):
    import psutil

    browser = tmp_path / "browser"
    browser.write_text('#!/bin/sh\necho "$@"\n')
    browser.chmod(0o700)
    command = [sys.executable, "-m", "facetracks", "review", session.out, "--browser"]
    environment = os.environ | {"BROWSER": str(browser)}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as process:
        try:
            address, opened = (urlsplit(process.stdout.readline().strip()) for _ in range(2))
            link = Path(unquote(opened.path))
            assert address.query not in opened.geturl()
            assert address.geturl() in link.read_text()
            assert link.parent.stat().st_mode & 0o077 == 0
            listening = [tuple(one.laddr) for one in psutil.Process(process.pid).net_connections()]
            session.merge("Harbour Cafe", "Ada", "Adeline")
        finally:
            process.send_signal(getattr(signal, ending))
    assert listening == [("127.0.0.1", address.port)]
    assert process.returncode == 0
    assert not link.exists()
    assert "Adeline" in (session.out / "report.html").read_text("utf-8")


def test_the_command_names_what_is_wrong(out, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        busy = CliRunner().invoke(main, ["review", str(out), "--port", str(taken.getsockname()[1])])
    empty = CliRunner().invoke(main, ["review", str(tmp_path)])
    assert (busy.exit_code, empty.exit_code) == (1, 1)
    assert "is in use" in busy.stderr
    assert "holds no finished run" in empty.stderr
