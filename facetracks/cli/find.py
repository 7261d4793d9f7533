"""facetracks find"""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click

import facetracks
from facetracks.cli.export import finish
from facetracks.cli.progress import showing_progress
from facetracks.cli.terminal import PATH, Time, print_csv, say
from facetracks.core.nouns import DEFAULT_OUT, clock


@click.command()
@click.argument("out", type=PATH, default=DEFAULT_OUT)
@click.option("--with", "with_", metavar="NAME", multiple=True, help="Seen in the shot. Repeat it for people together.")
@click.option("--without", metavar="NAME", multiple=True, help="Not seen in the shot.")
@click.option("--speaking", metavar="NAME", multiple=True, help="Heard during the shot, whether seen or not.")
@click.option("--scale", metavar="SCALE", multiple=True, help="close, medium or long, by the shot's largest face.")
@click.option("--episode", metavar="NAME", multiple=True, help="Only this episode; a part of its name is enough.")
@click.option(
    "--save", metavar="FILE", type=PATH, multiple=True, help="Also write a timeline (.otio, .edl) or a supercut (.mp4)."
)
@click.option("--handles", metavar="SECONDS", type=Time(), help="Save this much more before and after each shot.")
def find(out: Path, save: tuple[Path, ...], handles: float | None, **query: Any) -> None:
    """Print the shots that fit as CSV, with timecodes.

    \b
    facetracks find --with Ada --with Bruno
    facetracks find --with Ada --speaking Bruno --scale close --save listening.mp4
    """
    if handles and not save:
        raise click.UsageError("--handles needs --save")
    found = facetracks.find(out, **query)
    print_csv(found.to_csv())
    for warning in found.warnings:
        say(f"Warning: {warning}")
    seconds, count = sum(shot.end - shot.start for shot in found.shots), len(found.shots)
    say(f"{count} shot{'s' * (count > 1)}, {clock(seconds)} in all." if count else "No shot matches.")
    if save:
        with showing_progress() as progress:
            written = found.save(*save, handles=handles or 0.0, progress=progress)
        for path in written.paths:
            say(f"Saved {path}")
        finish(replace(written, paths=[]))  # Standard output is the table's.
