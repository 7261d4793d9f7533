"""facetracks constraints"""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

import click

import facetracks
from facetracks.cli.evaluate import interval_text, section, takes_out_and_truth
from facetracks.cli.terminal import plain, print_table, say
from facetracks.core.nouns import clock

if TYPE_CHECKING:
    from facetracks.analysis.comparison import Figures
    from facetracks.analysis.flips import ShownTrack
    from facetracks.analysis.study import ShowStudy

_MAX_LISTED = 5  # For each term; the page shows more, with their faces.


@click.command(short_help="Show what each part of the loss changed.")
@takes_out_and_truth
def constraints(out: Path, truth: tuple[Path, ...], more_truth: tuple[Path, ...], as_json: bool) -> None:
    """Show what unlabelled tracks, constraints and the metric changed."""
    if more_truth and not truth:
        raise click.UsageError("Truth files go after '--truth'.")
    study = facetracks.study_constraints(out, truth + more_truth)
    if as_json:
        click.echo(study.to_json())
    else:
        for show in study.shows:
            _print_methods(show)
            _print_flips(show)
    for note in study.notes:
        say(note)
    say(f"Faces and plots are in {out / 'constraints' / 'index.html'}.")


def _print_methods(show: "ShowStudy") -> None:
    links = f"{show.cannot_links} cannot-links, {show.must_links} must-links"
    section(plain(f"{show.name}: {show.tracks} tracks, {show.labelled_tracks} labelled, {links}"))
    if show.truth_tracks:
        click.echo(
            f"Accuracy on {show.truth_tracks} truth tracks, and paired differences from this run, with 95% intervals"
        )
        header = ["Whole pipeline", "Difference", "Likeliest character, on the cast", "Difference"]
        cells = [[*_accuracy(row.pipeline), *_accuracy(row.classifier)] for row in show.rows]
        cells[0][1::2] = "", ""  # The first row is the run itself.
    else:
        click.echo("Names changed from this run's, and cannot-links + must-links violated")
        header = ["Pipeline: changed", "violated", "Likeliest character: changed", "violated"]
        cells = [[*_counts(row.pipeline), *_counts(row.classifier)] for row in show.rows]
    rows = [(row.method, row.metric, *figures) for row, figures in zip(show.rows, cells, strict=True)]
    print_table(("Method", "Metric", *header), rows)


def _accuracy(figures: "Figures") -> list[str]:
    if not (figures.interval and figures.difference_interval):
        return ["-", "-"]
    alone, paired = map(interval_text, (figures.interval, figures.difference_interval))
    return [f"{figures.accuracy} {alone}", f"{figures.difference:+} {paired}"]


def _counts(figures: "Figures") -> list[str]:
    return [str(figures.changed), f"{figures.cannot_links_violated} + {figures.must_links_violated}"]


def _print_flips(show: "ShowStudy") -> None:
    section('The table compares with this run; flips compare a term with "labelled only", and a metric with none.')
    for term in dict.fromkeys(flip.term for flip in show.flips):
        flips = [flip for flip in show.flips if flip.term == term and flip.judge == "pipeline"]
        alone = sum(flip.term == term and flip.judge == "classifier" for flip in show.flips)
        verdicts = Counter(flip.verdict for flip in flips)
        tally = f" ({verdicts['fixed']} fixed, {verdicts['broken']} broken)" * bool(show.truth_tracks)
        section(f"Flipped by {term}: {len(flips)} in the pipeline{tally}, {alone} in the likeliest character")
        for flip in sorted(flips, key=lambda flip: flip.partner is None)[:_MAX_LISTED]:
            partner = f" (track {flip.partner.track})" if flip.partner else ""
            click.echo(plain(f"  {_place(flip.face)}: {flip.before} -> {flip.face.name}; {flip.cause}{partner}"))
    section(f"Constraints still violated: {len(show.violations)}")
    for violation in show.violations[:_MAX_LISTED]:
        first, second = violation.faces
        pair = f"{_place(first)} is {first.name}, and track {second.track} is {second.name}"
        click.echo(plain(f"  {violation.kind}: {pair}"))


def _place(face: "ShownTrack") -> str:
    return f"{face.episode} {clock(face.start)} track {face.track}"
