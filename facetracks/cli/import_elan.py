"""facetracks import-elan"""

from pathlib import Path

import click

import facetracks
from facetracks.cli.terminal import PATH, plain, say
from facetracks.core.nouns import clock


@click.command("import-elan", short_help="Take corrections from ELAN.")
@click.argument("out", type=PATH)
@click.argument("files", metavar="FILE.eaf...", type=PATH, nargs=-1, required=True)
def import_elan(out: Path, files: tuple[Path, ...]) -> None:
    """Take names that were changed in ELAN as corrections, and name the show again."""
    imported = facetracks.import_elan(out, files)
    for renaming in imported.renamings:
        say(f"{renaming.episode} {clock(renaming.start)}: {renaming.old_name} is now {renaming.name}")
    for warning in imported.warnings:
        say(f"Warning: {warning}")
    if not imported.renamings:
        say("No new changes of name.")
    for path in imported.paths:
        click.echo(plain(path))
