"""facetracks export"""

from pathlib import Path

import click

import facetracks
from facetracks.cli.progress import showing_progress
from facetracks.cli.terminal import PATH, plain, say
from facetracks.core.nouns import DEFAULT_OUT
from facetracks.output.exports import FORMATS
from facetracks.output.exports.written import Written


@click.command(short_help="Write a run in another tool's format.")
@click.argument("out", type=PATH, default=DEFAULT_OUT)
@click.option(
    "--format",
    "formats",
    type=click.Choice(list(FORMATS), case_sensitive=False),
    multiple=True,
    required=True,
    help="May be given more than once.",
)
def export(out: Path, formats: tuple[str, ...]) -> None:
    """Write a run in another tool's format, under OUT, and print the paths.

    \b
    elan      An ELAN document, with a tier for each character
    vtt, srt  Subtitles that say who speaks
    rttm      Who speaks and who is seen, for diarisation tools
    mot       Boxes, for MOTChallenge tools
    json      Everything about each episode
    csv       Who is seen and heard; shots, scenes, and networks for Gephi
    svg       Timelines, bars and networks, for a paper
    crops     Faces in a folder for each character
    """
    from facetracks.output.exports.sources import result_of

    result = result_of(out)
    with showing_progress() as progress:
        written = [facetracks.export(result, name, progress=progress) for name in dict.fromkeys(formats)]
    finish(*written)


def finish(*written: Written) -> None:
    for part in written:
        for path in part.paths:
            click.echo(plain(path))
        for warning in part.warnings:
            say(f"Warning: {warning}")
        for problem in part.problems:
            say(f"Error: {problem}")
    raise SystemExit(1 if any(part.problems for part in written) else 0)
