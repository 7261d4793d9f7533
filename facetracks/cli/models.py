"""facetracks models"""

from pathlib import Path

import click

import facetracks
from facetracks.cli.progress import showing_progress
from facetracks.cli.terminal import PATH


@click.command(short_help="Download the networks.")
@click.option("--models", "folder", metavar="DIR", type=PATH, help="Keep them in this folder.")
@click.option("--speech", is_flag=True, help="Add the speech recogniser (300 MB), for videos without subtitles.")
def models(folder: Path | None, speech: bool) -> None:
    """Download and check the networks, and print their folder.

    For a machine without a connection, copy that folder to it and name it with `run --models DIR`.
    """
    from facetracks.networks.recogniser import RECOGNISER

    with showing_progress() as progress:
        folder = facetracks.fetch_networks(folder, progress=progress)
        if speech:
            facetracks.fetch_networks(folder, needed=RECOGNISER, progress=progress)
    click.echo(folder)
