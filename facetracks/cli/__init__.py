"""The `facetracks` command. Each subcommand imports what it needs when it runs, so that `--help` is instant."""

from typing import Any

import click

from facetracks import __version__
from facetracks.cli.align import align
from facetracks.cli.constraints import constraints
from facetracks.cli.demo import demo
from facetracks.cli.evaluate import evaluate
from facetracks.cli.export import export
from facetracks.cli.import_elan import import_elan
from facetracks.cli.label import label
from facetracks.cli.models import models
from facetracks.cli.render import render
from facetracks.cli.review import review
from facetracks.cli.run import run
from facetracks.cli.terminal import say
from facetracks.core.errors import FacetracksError


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except FacetracksError as error:
            for line in str(error).splitlines():
                say(f"Error: {line}")
            ctx.exit(1)
        except BrokenPipeError:
            raise
        except OSError as error:
            say(f"Error: {error.filename}: {error.strerror}" if error.filename else f"Error: {error}")
            ctx.exit(1)
        except KeyboardInterrupt:
            say("Stopped. What was finished is kept.")
            ctx.exit(130)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(__version__, prog_name="facetracks")
def main() -> None:
    """Name the faces in TV episodes from their subtitles and transcripts."""


main.add_command(demo)
main.add_command(run)
main.add_command(align)
main.add_command(label)
main.add_command(evaluate)
main.add_command(constraints)
main.add_command(review)
main.add_command(export)
main.add_command(import_elan)
main.add_command(render)
main.add_command(models)
