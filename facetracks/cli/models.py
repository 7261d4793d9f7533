"""facetracks models"""

from pathlib import Path

import click

import facetracks
from facetracks.cli.progress import showing_progress
from facetracks.cli.terminal import PATH


@click.command()
@click.option("--models", "folder", metavar="DIR", type=PATH, help="Keep them in this folder.")
def models(folder: Path | None) -> None:
    """Download and check the networks, and print their folder.

    For a machine without a connection, copy that folder to it and name it with `run --models DIR`.
    """
    with showing_progress() as progress:
        folder = facetracks.fetch_networks(folder, progress=progress)
    click.echo(folder)
