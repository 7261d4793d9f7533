"""Serve the review page on loopback."""

import socket
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib import import_module
from pathlib import Path

from werkzeug.serving import WSGIRequestHandler, make_server

from facetracks.core.errors import FacetracksError
from facetracks.review.access import restrict
from facetracks.review.app import create_app
from facetracks.review.media import Clips
from facetracks.review.session import Session
from facetracks.review.writer import Writer

_LOOPBACK = "127.0.0.1"


class _Quiet(WSGIRequestHandler):
    def log(self, type: str, message: str, *args: object) -> None:
        pass


@contextmanager
def serving(out: Path | str, port: int = 0) -> Iterator[str]:
    """Gives the page's address, secret included; port 0 takes a free one. On leaving, the run's files are current."""
    session = Session(out)
    import_module("facetracks.naming.name_tracks")  # Takes a second, which the first correction should not wait for.
    try:
        listener = socket.create_server((_LOOPBACK, port))
    except OSError as error:
        raise FacetracksError(f"Port {port} is in use or not allowed; choose another with --port") from error
    writer = Writer(session.out)
    writer.catch_up(session.result())
    with listener, closing(Clips()) as clips:
        app = create_app(session, writer, clips)
        query = restrict(app)
        server = make_server(_LOOPBACK, port, app, threaded=True, request_handler=_Quiet, fd=listener.fileno())
        thread = threading.Thread(target=server.serve_forever, args=[0.05], daemon=True)
        thread.start()
        try:
            yield f"http://{_LOOPBACK}:{listener.getsockname()[1]}/?{query}"
        finally:
            server.shutdown()
            thread.join()
            with session.lock:
                writer.finish()
