"""What all commands share for talking to the terminal."""

import io
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from facetracks.library import Library

PATH = click.Path(path_type=Path)
_ESCAPES = "backslashreplace"
_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def escape_what_cannot_be_printed() -> None:
    """From now on, a character that the console's encoding lacks comes out as `\\ud56d`, and raises nothing."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors=_ESCAPES)


def plain(text: object) -> str:
    """Users' text without the characters that a terminal would act on."""
    return _CONTROL.sub("\N{REPLACEMENT CHARACTER}", str(text))


def say(message: object) -> None:
    click.echo(plain(message), err=True)


def print_csv(text: str) -> None:
    click.echo(text.encode(errors=_ESCAPES), nl=False)  # As bytes, so that it is UTF-8 on any console.


def print_skipped(library: "Library", *, err: bool = True) -> None:
    for path, reason in library.skipped:
        click.echo(plain(f"Skipped {path}: {reason}"), err=err)


def print_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """To standard output, never cut to the terminal's width. The first column is left-aligned, and None is a dash."""
    from rich.cells import cell_len

    def printed(cell: object) -> str:
        encoding = sys.stdout.encoding or "utf-8"
        return "-" if cell is None else plain(cell).encode(encoding, _ESCAPES).decode(encoding)

    cells = [[printed(cell) for cell in row] for row in (header, *rows)]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        gaps = [" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)]
        click.echo("  ".join([row[0] + gaps[0], *(gap + cell for gap, cell in zip(gaps[1:], row[1:], strict=True))]))


class Time(click.ParamType):
    """Seconds, M:SS or H:MM:SS."""

    name = "time"

    def convert(self, value: object, param: click.Parameter | None, ctx: click.Context | None) -> float:
        if not re.fullmatch(r"(\d+:){0,2}\d+(\.\d+)?", str(value)):
            self.fail(f"{value!r} is not a time such as 90, 1:30 or 0:01:30", param, ctx)
        return sum(float(part) * 60**power for power, part in enumerate(reversed(str(value).split(":"))))
