"""facetracks drop"""

from pathlib import Path

import click

import facetracks
from facetracks.cli.terminal import PATH, plain, say


@click.command(short_help="Take episodes out of a run.")
@click.argument("out", type=PATH)
@click.argument("names", metavar="NAME...", nargs=-1, required=True)
def drop(out: Path, names: tuple[str, ...]) -> None:
    """Take episodes out of OUT, and print them. NAME is an episode's folder, a folder above it, or a show."""
    for name in facetracks.drop_episodes(out, names):
        click.echo(plain(name))
    say("Their corrections, exports and stored tracks are kept, so running them again decodes nothing.")
