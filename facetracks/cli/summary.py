"""What `facetracks run` prints."""

from collections import Counter
from typing import TYPE_CHECKING

import click

from facetracks.cli.terminal import plain, print_table, say
from facetracks.core.nouns import UNKNOWN, clock
from facetracks.core.verdicts import MISFITS

if TYPE_CHECKING:
    from facetracks.library import Library
    from facetracks.store.record import EpisodeRecord
    from facetracks.store.results import Result, ShowResult

_HOW_TO_GET_NAMES = (
    "Nobody could be named. For names, put subtitles and a transcript beside each video, or subtitles with speaker "
    "tags, or photos in cast/<Name>/; use --cast FILE; or name the clusters of unknown people in `facetracks review`."
)


def print_pairings(library: "Library") -> None:
    for episode in library.episodes:
        lines = [f"{episode.name}  (show: {episode.show})", f"video: {episode.video}", *episode.reasons]
        click.echo(plain("\n  ".join(lines)))
    for path, reason in library.skipped:
        click.echo(plain(f"Skipped {path}: {reason}"))
    for problem in library.problems:
        say(f"Error: {problem}")
    if not library.episodes:
        say("Error: no videos were found")


def print_summary(result: "Result") -> None:
    for show in result.shows:
        for episode in show.episodes:
            for warning in episode.record.warnings:
                say(warning)
            for note in _notes_on_fit(episode.record):
                say(f"{episode.name}: {note}")
            if unplaced := episode.unplaced_corrections:
                say(f"{episode.name}: {unplaced} of your corrections fit no track now; they are kept")
        for note in (*show.merges, *show.notes):
            say(note)
        _print_screen_time(show)
    for problem in result.problems:
        say(f"Error: {problem}")
    say(f"Results are in {result.out}; open report.html there.")


def _notes_on_fit(record: "EpisodeRecord") -> list[str]:
    """A misfit that is a problem of the run is printed with the other problems."""
    notes = [record.time_correction, "" if record.text_fit in MISFITS else record.misfit]
    if record.text_fit == "too little to tell":
        notes.append("too little to tell whether the subtitles fit the video; they are used all the same")
    if record.lips_miss_lines:
        notes.append("no lips are seen to say the lines, as in a dub or a dark scene; check the names")
    return [note for note in notes if note]


def _print_screen_time(show: "ShowResult") -> None:
    tracks = [track for episode in show.episodes for track in episode.tracks]
    counts = Counter(track.name for track in tracks)
    times = sorted(show.screen_time().items(), key=lambda entry: entry[0] == UNKNOWN)
    episodes = f"{len(show.episodes)} episode{'s' * (len(show.episodes) != 1)}"
    click.echo(plain(f"\n{show.name}: {episodes}, {len(tracks)} face tracks"))
    if tracks:
        print_table(
            ("Character", "On screen", "Tracks"), [(name, clock(seconds), counts[name]) for name, seconds in times]
        )
    if set(counts) == {UNKNOWN} and not any(episode.record.text_fit in MISFITS for episode in show.episodes):
        say(_HOW_TO_GET_NAMES)
