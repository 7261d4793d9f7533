"""facetracks evaluate"""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import facetracks
from facetracks.cli.terminal import PATH, plain, print_table, say

if TYPE_CHECKING:
    from facetracks.output.evaluation import Evaluation

_MAX_MATRIX_NAMES = 16  # Past this, a matrix is wider than a terminal, and the confusions are listed instead.
_MAX_EPISODE_COLUMNS = 3
_INTERVAL_WIDTH = len("(100.0 to 100.0)")


def takes_out_and_truth(command: Callable[..., None]) -> Any:
    """OUT, `--truth` and `--json`. An option takes one value, so the files after the first come as `more_truth`."""
    for decorate in (
        click.option("--json", "as_json", is_flag=True, help="Print everything as JSON."),
        click.option("--truth", metavar="FILE...", type=PATH, multiple=True, help="<episode>.truth.csv, or folders."),
        click.argument("more_truth", metavar="", type=PATH, nargs=-1),
        click.argument("out", type=PATH),
    ):
        command = decorate(command)
    return command


def interval_text(ends: Sequence[float]) -> str:
    return "({:5} to {:5})".format(*ends)


def section(title: str) -> None:
    click.echo(f"\n{title}")


@click.command()
@takes_out_and_truth
def evaluate(out: Path, truth: tuple[Path, ...], more_truth: tuple[Path, ...], as_json: bool) -> None:
    """Score a run against truth files."""
    if not truth:
        raise click.UsageError("Missing option '--truth'.")
    evaluation = facetracks.evaluate(out, truth + more_truth)
    if as_json:
        click.echo(evaluation.to_json())
    else:
        _print_figures(evaluation)
        _print_characters(evaluation)
        _print_confidence(evaluation)
    for note in evaluation.notes:
        say(note)
    say(f"Saved evaluation.json and reliability.png in {out}.")


def _print_figures(evaluation: "Evaluation") -> None:
    episodes = {
        name: _with_intervals(one, evaluation.episode_intervals[name]) for name, one in evaluation.episodes.items()
    }
    columns = dict(episodes) if len(episodes) <= _MAX_EPISODE_COLUMNS else {}
    if len(episodes) > 1:
        columns[f"All {len(episodes)} episodes"] = _with_intervals(evaluation.figures, evaluation.intervals)
    rows = [(key, *(figures[key] for figures in columns.values())) for key in evaluation.figures]
    print_table(("Figure (95% interval)", *columns), rows)
    if len(episodes) > _MAX_EPISODE_COLUMNS:
        keys = ("tracks", "track_accuracy", "name_precision", "cast_time_found", "average_precision")
        click.echo()
        print_table(("Episode", *keys), [(name, *(figures[key] for key in keys)) for name, figures in episodes.items()])
    if evaluation.episodes_without_truth:
        click.echo(plain(f"Not scored, for want of truth: {', '.join(evaluation.episodes_without_truth)}"))


def _with_intervals(figures: dict[str, float], intervals: dict[str, tuple[float, float]]) -> dict[str, str]:
    ranges = {key: interval_text(ends) for key, ends in intervals.items()}
    return {key: f"{value} {ranges.get(key, ''):{_INTERVAL_WIDTH}}" for key, value in figures.items()}


def _print_characters(evaluation: "Evaluation") -> None:
    click.echo()
    rows = [(c.name, c.tracks, c.precision, c.recall) for c in evaluation.characters]
    print_table(("Character", "Tracks", "Precision", "Recall"), rows)
    names, counts = evaluation.confusion.names, evaluation.confusion.counts
    if len(names) <= _MAX_MATRIX_NAMES:
        section("Confusion matrix, in tracks: true names down, given names across")
        print_table(("", *names), [(name, *(n or "." for n in row)) for name, row in zip(names, counts, strict=True)])
        return
    section("Confusion matrix, in tracks: the cells off its diagonal")
    cells = [(names[a], names[b], n) for a, row in enumerate(counts) for b, n in enumerate(row) if n and a != b]
    print_table(("True name", "Given name", "Tracks"), sorted(cells, key=lambda cell: -cell[2]))


def _print_confidence(evaluation: "Evaluation") -> None:
    section(f"Withholding doubtful names: average precision {evaluation.figures['average_precision']}")
    steps = [(f"{w.min_confidence:.2f}", w.named, w.precision, w.recall) for w in evaluation.withholding]
    print_table(("Confidence from", "Named", "Precision", "Recall"), steps)
    section(f"Reliability: expected calibration error {evaluation.figures['calibration_error']}")
    bins = [(f"{b.low:.2f} to {b.high:.2f}", b.tracks, b.confidence, b.accuracy) for b in evaluation.reliability]
    print_table(("Confidence", "Tracks", "Expected right", "Right"), bins)
