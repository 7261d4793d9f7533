"""Steps that the tests of the review page share."""

import json
import time
from contextlib import contextmanager
from functools import partial
from unittest import mock

from flask import request
from playwright.sync_api import expect

import facetracks
from facetracks.review import server
from facetracks.review.app import create_app
from facetracks.review.writer import Writer
from facetracks.store.stages import Store
from tests.browsing import tab

expect.set_options(timeout=20_000)


@contextmanager
def reviewing(browser, out, *, save_seconds=0, **size):
    """The page, once it is drawn. Each save holds the session for `save_seconds`, as naming a season does."""

    def slowed(session, *more):
        def wait():
            if request.method == "POST":
                with session.lock:
                    time.sleep(save_seconds)

        app = create_app(session, *more)
        app.before_request(wait)
        return app

    with (
        mock.patch.multiple(server, create_app=slowed, Writer=partial(Writer, pause_seconds=3600)),
        server.serving(out) as address,
        tab(browser, address, **size) as page,
    ):
        expect(entry(page, "Questions")).to_be_visible()
        yield page


def entry(page, title):
    return page.locator("#sidebar button").filter(has=page.get_by_text(title, exact=True))


def card(page, row):
    return page.locator(f'.grid [data-row="{row}"]')


def chosen(page):
    return [int(one.get_attribute("data-row")) for one in page.locator('.grid [aria-pressed="true"]').all()]


def saved(page, says):
    expect(page.locator("body:not(.busy) #status")).to_contain_text(says)


def press(page, *keys, says=None):
    for key in keys:
        page.keyboard.press(key)
    if says:
        saved(page, says)


def type_name(page, name):
    page.keyboard.type(name)
    page.keyboard.press("Enter")


def answers(out):
    """By row."""
    return {track.row: track.name for track in facetracks.load(out).tracks if track.source == "correction"}


def move_video(out, video):
    record = out / ".facetracks" / "run.json"
    content = json.loads(record.read_text())
    content["episodes"][0]["episode"]["video"] = str(video)
    if video.exists():
        content["episodes"][0]["video_info"]["digest"] = Store(out).digest(video)
    record.write_text(json.dumps(content))
