"""facetracks review"""

import signal
import sys
import time
from contextlib import suppress
from pathlib import Path

import click

from facetracks.cli.terminal import PATH, say


@click.command()
@click.argument("out", type=PATH)
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="Listen on this port of 127.0.0.1 [a free one].")
@click.option("--browser/--no-browser", default=None, help="Open the page [if run from a terminal].")
def review(out: Path, port: int, browser: bool | None) -> None:
    """Correct names in a browser."""
    from facetracks.review.server import serving

    with serving(out, port) as address:
        with suppress(KeyboardInterrupt):
            signal.signal(signal.SIGTERM, signal.default_int_handler)
            click.echo(address)
            say("Open this address to review. Every correction is saved at once; Ctrl-C stops.")
            if sys.stderr.isatty() if browser is None else browser:
                click.launch(address)
            while True:
                time.sleep(1)
        say("Bringing the CSV files and the report up to date.")
