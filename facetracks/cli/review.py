"""facetracks review"""

import signal
import sys
import threading
import time
import webbrowser
from contextlib import ExitStack, suppress
from pathlib import Path

import click

from facetracks.cli.terminal import PATH, say
from facetracks.core.nouns import DEFAULT_OUT

_ENDINGS = ("SIGTERM", "SIGHUP", "SIGBREAK")


@click.command()
@click.argument("out", type=PATH, default=DEFAULT_OUT)
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="Listen on this port of 127.0.0.1 [a free one].")
@click.option("--browser/--no-browser", default=None, help="Open the page [if run from a terminal].")
def review(out: Path, port: int, browser: bool | None) -> None:
    """Correct names in a browser."""
    from facetracks.review.access import private_link
    from facetracks.review.server import serving

    with serving(out, port) as address, ExitStack() as stack:
        endings = _catch_endings()
        with suppress(KeyboardInterrupt):
            click.echo(address)
            say("Open this address to review, and keep it to yourself. Every answer is saved at once; Ctrl-C stops.")
            if sys.stderr.isatty() if browser is None else browser:
                link = stack.enter_context(private_link(address))
                threading.Thread(
                    target=webbrowser.open, args=[link], daemon=True
                ).start()  # It may wait for the browser.
            while not endings:
                time.sleep(0.2)
        with suppress(OSError):  # The terminal may be gone.
            say("Bringing the CSV files and the report up to date.")


def _catch_endings() -> list[int]:
    """The list that these signals are added to. Raising would not do: a closed terminal sends a second one."""
    caught: list[int] = []
    for number in signal.Signals:
        if number.name in _ENDINGS and signal.getsignal(number) == signal.SIG_DFL:  # nohup's choice stands.
            signal.signal(number, lambda ending, _: caught.append(ending))
    return caught
