"""The `facetracks` command. Each subcommand imports what it needs when it runs, so that `--help` is instant."""

import atexit
import gc
import logging
import sys
from functools import partial
from typing import Any

import click

from facetracks import __version__
from facetracks.cli.align import align
from facetracks.cli.constraints import constraints
from facetracks.cli.demo import demo
from facetracks.cli.drop import drop
from facetracks.cli.evaluate import evaluate
from facetracks.cli.export import export
from facetracks.cli.find import find
from facetracks.cli.import_elan import import_elan
from facetracks.cli.label import label
from facetracks.cli.models import models
from facetracks.cli.name_speakers import name_speakers
from facetracks.cli.render import render
from facetracks.cli.review import review
from facetracks.cli.run import run
from facetracks.cli.terminal import escape_what_cannot_be_printed, plain, say
from facetracks.core.errors import FacetracksError, describe_bug, log


class _Commands(click.Group):
    def main(self, *args: Any, **kwargs: Any) -> Any:
        escape_what_cannot_be_printed()
        atexit.register(gc.freeze)  # Searching the libraries for garbage would delay the exit by a third of a second.
        return super().main(*args, **kwargs)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.Abort, click.exceptions.Exit, BrokenPipeError):
            raise
        except KeyboardInterrupt:
            say("Stopped. What was finished is kept.")
            ctx.exit(130)
        except Exception as error:
            log.info("The command failed", exc_info=error)
            for line in _describe(error).splitlines():
                say(f"Error: {line}")
            ctx.exit(1)


def _describe(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    return str(error) if isinstance(error, FacetracksError | OSError) else describe_bug(error)


class _ToTerminal(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        print(plain(self.format(record)), file=sys.stderr)  # The progress bars redirect `sys.stderr` to above them.


def _show_log(ctx: click.Context, option: click.Parameter, verbose: bool) -> None:
    """Warnings are always shown."""
    handler = next((handler for handler in log.handlers if isinstance(handler, _ToTerminal)), None)
    if handler is None:
        log.addHandler(handler := _ToTerminal(logging.WARNING))
        handler.setFormatter(logging.Formatter("Warning: %(message)s"))
        ctx.find_root().call_on_close(partial(log.removeHandler, handler))
        ctx.find_root().call_on_close(partial(log.setLevel, log.level))
    if verbose:
        handler.setFormatter(logging.Formatter("%(asctime)s %(message)s", "%H:%M:%S"))
        handler.setLevel(logging.DEBUG)
        log.setLevel(logging.DEBUG)


_verbose = click.option(
    "--verbose", is_flag=True, expose_value=False, callback=_show_log, help="Also print the log, with tracebacks."
)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(__version__, prog_name="facetracks")
@_verbose
def main() -> None:
    """Name the faces in TV episodes from their subtitles and transcripts."""


for command in (
    demo,
    run,
    drop,
    align,
    name_speakers,
    label,
    evaluate,
    constraints,
    review,
    find,
    export,
    import_elan,
    render,
    models,
):
    main.add_command(_verbose(command))
