import hashlib
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from facetracks.core.errors import FacetracksError
from facetracks.networks.downloads import NetworkFile, fetch_networks, find_networks

WEIGHTS = bytes(range(256)) * 400


@pytest.fixture
def network(tmp_path, monkeypatch):
    """Makes a network whose sources are folders of a server on loopback: good, corrupt or missing."""
    monkeypatch.delenv("FACETRACKS_MODELS", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr("platformdirs.user_cache_path", lambda name: tmp_path / "cache")
    for folder, content in (("good", WEIGHTS), ("corrupt", WEIGHTS[:-1])):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "net.onnx").write_bytes(content)
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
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


@pytest.mark.parametrize(("source", "cause"), [("corrupt", "checksum"), ("missing", "HTTPError")])
def test_a_failed_download_keeps_nothing_and_names_the_ways_on(network, tmp_path, source, cause):
    with pytest.raises(FacetracksError, match=f"{cause}.*facetracks models.*--models DIR.*--front-end classic"):
        find_networks(network(source), None)
    assert not list((tmp_path / "cache/models").iterdir())


def test_a_named_folder_is_only_read_until_the_user_asks_to_fill_it(network, tmp_path):
    with pytest.raises(FacetracksError, match="checksum is wrong"):
        find_networks(network("good"), tmp_path / "corrupt")
    fetch_networks(tmp_path / "corrupt", needed=network("good"))
    assert find_networks(network("missing"), tmp_path / "corrupt") == tmp_path / "corrupt"
