"""facetracks models"""

from pathlib import Path

import click


@click.command()
@click.option("--models", "folder", metavar="DIR", type=click.Path(path_type=Path), help="Keep them in this folder.")
def models(folder: Path | None) -> None:
    """Download and check the networks, and print their folder.

    For a machine without a connection, copy that folder to it and name it with `run --models DIR`.
    """
    from facetracks.cli.progress import showing_progress
    from facetracks.networks.downloads import fetch_networks

    with showing_progress() as progress:
        folder = fetch_networks(folder, progress=progress)
    click.echo(folder)
