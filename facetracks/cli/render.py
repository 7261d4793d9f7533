"""facetracks render"""

from pathlib import Path
from typing import Any

import click

import facetracks
from facetracks.cli.export import finish
from facetracks.cli.progress import showing_progress
from facetracks.cli.terminal import PATH, Time
from facetracks.core.nouns import DEFAULT_OUT


@click.command(short_help="Write the video with named boxes.")
@click.argument("out", type=PATH, default=DEFAULT_OUT)
@click.option("--episode", metavar="NAME", multiple=True, help="Only this episode; a part of its name is enough.")
@click.option("--character", metavar="NAME", multiple=True, help="Only where they are seen. Repeat it for a file each.")
@click.option("--start", type=Time(), help="Begin here in each video: seconds, or M:SS.")
@click.option("--end", type=Time(), help="Stop here in each video.")
@click.option("--max-height", metavar="PIXELS", type=click.IntRange(2), help="Shrink a taller picture to this.")
@click.option("--font", "fonts", metavar="FILE", type=PATH, multiple=True, help="Try this font first for names.")
def render(out: Path, **options: Any) -> None:
    """Write the video with named boxes and its sound, under OUT, and print the paths."""
    if options["end"] is not None and options["end"] <= (options["start"] or 0):
        raise click.UsageError("--end must be after --start")
    with showing_progress() as progress:
        written = facetracks.render(out, progress=progress, **options)
    finish(written)
