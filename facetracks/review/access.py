"""Only the user reaches the server: a secret in the printed address, then a cookie."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from html import escape
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

from flask import Flask, Response, abort, request

_PARAMETER = "token"
_NO_SECRET = "Open the whole address that `facetracks review` printed. It changes each time the command is started."


def restrict(app: Flask) -> str:
    """Refuse every request that lacks a new secret, and return the query that holds it."""
    secret = secrets.token_urlsafe(24)

    def is_secret(given: str) -> bool:
        return secrets.compare_digest(given.encode(), secret.encode())

    def has_address() -> bool:
        return request.path == "/" and is_secret(request.args.get(_PARAMETER, ""))

    @app.before_request
    def admit() -> str | None:
        if has_address():
            # After a link from elsewhere, browsers hold a strict cookie back, even on a reload. So go on from here.
            return _forwarding_page("/") if _is_from_elsewhere() else None
        if _is_from_elsewhere() or not is_secret(request.cookies.get(_cookie_name(), "")):
            abort(403, _NO_SECRET)
        return None

    @app.after_request
    def give_cookie(response: Response) -> Response:
        if response.status_code == 200 and has_address():
            response.set_cookie(_cookie_name(), secret, httponly=True, samesite="Strict")
        return response

    return f"{_PARAMETER}={secret}"


@contextmanager
def private_link(address: str) -> Iterator[str]:
    """A file that only the user can read, and that leads to `address`. Every account sees a browser's command line."""
    with TemporaryDirectory(prefix="facetracks-review-", ignore_cleanup_errors=True) as folder:
        path = Path(folder) / "open.html"
        path.write_text(_forwarding_page(address), "utf-8")
        yield path.as_uri()


def _cookie_name() -> str:
    """A browser shares its cookies among all ports of a host."""
    return f"facetracks-{urlsplit(request.host_url).port}"


def _is_from_elsewhere() -> bool:
    own = f"http://{request.host}"
    site = request.headers.get("Sec-Fetch-Site", "none")
    return request.headers.get("Origin", own) != own or site not in ("same-origin", "none")


def _forwarding_page(address: str) -> str:
    return (
        f'<!doctype html><meta charset="utf-8"><meta http-equiv="refresh" content="0; url={escape(address)}">'
        '<title>facetracks review</title><link rel="icon" href="data:,">'
        f'<a href="{escape(address)}">Open the review page</a>'
    )
