"""facetracks demo"""

from pathlib import Path

import click

import facetracks
from facetracks.cli.progress import showing_progress
from facetracks.cli.summary import print_summary
from facetracks.cli.terminal import PATH, say


@click.command(short_help="Try it on a short drawn episode.")
@click.option("--out", type=PATH, default="facetracks-demo", show_default=True, help="A new folder.")
def demo(out: Path) -> None:
    """Draw a short episode, name its faces and score the result. Needs no download."""
    say(f"Drawing an episode in {out / 'episode'}, and naming its faces with the classic front end.")
    from facetracks.demo import run_demo, truth_file

    with showing_progress() as progress:
        result = run_demo(out, progress)
    print_summary(result)
    figures = facetracks.evaluate(out, [truth_file(out)]).figures
    click.echo(
        f"\nScore against the drawing: {figures['track_accuracy']:g}% of {figures['tracks']} tracks are named right "
        "(an extra counts as right when unknown)."
    )
    click.echo("To run the drawing again, add --front-end classic: the networks know only real faces.")
    click.echo("\nNow try your own videos, with subtitles and a transcript beside each:\n\n    facetracks run FOLDER")
    raise SystemExit(1 if result.problems else 0)
