"""A real Chromium for the tests of pages."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from tests.conftest import unavailable

AWKWARD_NAMES = ("</script><script>alert(1)</script>", '"><img src=x onerror=alert(1)>', "=1+1", "../x", "Zoë O'Neil")
_FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@contextmanager
def chromium():
    found = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not found:
        unavailable("no Chromium on PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=found, args=_FLAGS)
        yield browser
        browser.close()


@contextmanager
def tab(browser, address, width=1400, height=900):
    """Fails on a script error, an alert, or a request for anything but the page's own address."""
    page = browser.new_page(viewport={"width": width, "height": height})
    faults = []
    page.on("pageerror", faults.append)
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda sent: sent.url.startswith((address.split("?")[0], "data:")) or faults.append(sent.url))
    page.goto(address)
    yield page
    page.close()
    assert not faults
