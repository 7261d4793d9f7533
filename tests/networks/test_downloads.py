import hashlib
import os
import socket
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from facetracks.core.errors import FacetracksError, OutputError
from facetracks.networks.downloads import NetworkFile, fetch_networks, find_networks

WEIGHTS = bytes(range(256)) * 400


class Files(SimpleHTTPRequestHandler):
    def do_GET(self):
        if self.path.startswith("/busy"):
            self.send_error(429)
        elif self.path.startswith("/cut"):
            self.send_response(200)
            self.send_header("Content-Length", len(WEIGHTS))
            self.end_headers()
            self.wfile.write(WEIGHTS[:100])
        else:
            super().do_GET()


@pytest.fixture
def network(tmp_path, monkeypatch):
    """Makes a network whose sources are folders of a server on loopback: good, corrupt, missing, busy or cut."""
    monkeypatch.delenv("FACETRACKS_MODELS", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr("platformdirs.user_cache_path", lambda name: tmp_path / "cache")
    for folder, content in (("good", WEIGHTS), ("corrupt", WEIGHTS[:-1])):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "net.onnx").write_bytes(content)
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Files, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        address = f"http://127.0.0.1:{server.server_port}"
        checksum = hashlib.sha256(WEIGHTS).hexdigest()
        yield lambda *sources: [NetworkFile("net.onnx", checksum, tuple(f"{address}/{source}" for source in sources))]
        server.shutdown()


@pytest.mark.parametrize("first", ["good", "corrupt", "missing"])
def test_first_use_downloads_with_progress_and_later_use_does_not(network, first):
    news = []
    folder = find_networks(network(first, "good"), None, news.append)
    assert (folder / "net.onnx").read_bytes() == WEIGHTS
    assert any(0 < item.done < item.total for item in news)
    assert find_networks(network("missing"), None) == folder


@pytest.mark.skipif(os.name != "posix", reason="needs file modes")
@pytest.mark.parametrize(("umask", "mode"), [(0o022, 0o644), (0o002, 0o664), (0o077, 0o600)])
def test_a_download_is_as_readable_as_the_users_other_files(network, umask, mode):
    before = os.umask(umask)
    try:
        folder = find_networks(network("good"), None)
    finally:
        os.umask(before)
    assert (folder / "net.onnx").stat().st_mode & 0o777 == mode


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("corrupt", r"127.0.0.1:\d+ sent has the wrong checksum"),
        ("missing", r"127.0.0.1:\d+ answered 404"),
        ("cut", r"connection to 127.0.0.1:\d+ failed: IncompleteRead"),
    ],
)
def test_a_failed_download_keeps_nothing_and_names_the_ways_on(network, tmp_path, source, cause):
    with pytest.raises(FacetracksError, match=f"{cause}.*facetracks models.*--models DIR.*--front-end classic"):
        find_networks(network(source), None)
    assert not list((tmp_path / "cache/models").iterdir())


def test_a_named_folder_is_only_read_until_the_user_asks_to_fill_it(network, tmp_path):
    with pytest.raises(FacetracksError, match="checksum is wrong"):
        find_networks(network("good"), tmp_path / "corrupt")
    fetch_networks(tmp_path / "corrupt", needed=network("good"))
    assert find_networks(network("missing"), tmp_path / "corrupt") == tmp_path / "corrupt"


def test_each_sources_failure_is_named_once(network):
    (served,) = network("busy", "missing", "missing")
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        host = f"127.0.0.1:{deaf.getsockname()[1]}"
        with pytest.raises(
            FacetracksError, match=f"429 Too Many Requests.*404.*to {host} failed: .*refused"
        ) as failure:
            find_networks([NetworkFile(served.name, served.sha256, (*served.sources, f"http://{host}"))], None)
    assert str(failure.value).count("answered 404") == 1


def test_a_folder_that_cannot_be_written_is_not_blamed_on_the_host(network, tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(OutputError, match=r"Cannot write .*net\.onnx"):
        fetch_networks(tmp_path / "file/models", needed=network("good"))
