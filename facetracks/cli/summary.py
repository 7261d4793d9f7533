"""What `facetracks run` prints."""

from collections import Counter
from typing import TYPE_CHECKING

import click

from facetracks.cli.terminal import plain, print_skipped, print_table, say
from facetracks.core.labels import face_label
from facetracks.core.nouns import UNKNOWN, clock
from facetracks.core.spans import spans_by_name, total_seconds
from facetracks.core.verdicts import MISFITS

if TYPE_CHECKING:
    from facetracks.library import Library
    from facetracks.store.record import EpisodeRecord
    from facetracks.store.results import Result, ShowResult

_LISTED_PEOPLE = 10  # Further people with no name count as unknown here; the report has them all.
_LISTED_LINKS = 3
_HOW_TO_GET_NAMES = (
    "Nobody could be named. For names, put subtitles and a transcript beside each video, or subtitles with speaker "
    "tags, or photos in cast/<Name>/; use --cast FILE; or name the numbered people in `facetracks review`."
)


def print_pairings(library: "Library") -> None:
    for episode in library.episodes:
        lines = [f"{episode.name}  (show: {episode.show})", f"video: {episode.video}", *episode.reasons]
        click.echo(plain("\n  ".join(lines)))
    print_skipped(library, err=False)
    for problem in library.problems:
        say(f"Error: {problem}")
    if not library.episodes:
        say("Error: no videos were found")


def print_summary(result: "Result") -> None:
    for show in (show for show in result.shows if show.name in result.latest):
        for episode in show.episodes:
            if not (video := episode.episode.video).exists():
                say(f"{video} is gone; the results of {episode.name} stay until you `facetracks drop` them")
            for warning in episode.record.warnings:
                say(warning)
            for note in _notes_on_fit(episode.record):
                say(f"{episode.name}: {note}")
            if unplaced := episode.unplaced_corrections:
                say(f"{episode.name}: {unplaced} of your corrections fit no track now; they are kept")
        for note in (*show.merges, *show.notes):
            say(note)
        if overruled := show.overruled_links:
            pairs = (" with ".join(f"{one.episode} #{one.id}" for one in pair) for pair in overruled[:_LISTED_LINKS])
            say(f"Other evidence overruled {len(overruled)} of your links, such as {', '.join(pairs)}")
        _print_screen_time(show)
    for problem in result.problems:
        say(f"Error: {problem}")
    if others := [show for show in result.shows if show.name not in result.latest]:
        say(f"From earlier runs: {', '.join(f'{show.name} ({_episodes(show)})' for show in others)}.")
    say(f"Results are in {result.out}; open report.html there.")


def _notes_on_fit(record: "EpisodeRecord") -> list[str]:
    """A misfit that is a problem of the run is printed with the other problems."""
    notes = [record.time_correction, "" if record.text_fit in MISFITS else record.misfit]
    if record.text_fit == "too little to tell":
        notes.append("too little to tell whether the subtitles fit the video; they are used all the same")
    if record.recognised:
        notes.append("its lines were recognised from the sound; some of their words will be wrong")
    if record.lips_miss_lines:
        notes.append("no lips are seen to say the lines, as in a dub or a dark scene; check the names")
    return [note for note in notes if note]


def _episodes(show: "ShowResult") -> str:
    return f"{len(show.episodes)} episode{'s' * (len(show.episodes) != 1)}"


def _print_screen_time(show: "ShowResult") -> None:
    tracks = show.tracks.values()
    click.echo(plain(f"\n{show.name}: {_episodes(show)}, {len(tracks)} face tracks"))
    listed = sorted({track.cluster for track in tracks} - {0})[:_LISTED_PEOPLE]
    labels = {track.row: face_label(track) if track.cluster in listed else track.name for track in tracks}
    seconds: Counter[str] = Counter()
    for episode in show.episodes:
        spans = ((labels[track.row], span) for track, span in episode.sightings())
        seconds.update({label: total_seconds(own) for label, own in spans_by_name(spans).items()})
    counts, order = Counter(labels.values()), sorted(seconds, key=lambda label: (label == UNKNOWN, -seconds[label]))
    if tracks:
        print_table(("Character", "On screen", "Tracks"), [(one, clock(seconds[one]), counts[one]) for one in order])
    is_nameless = {track.name for track in tracks} == {UNKNOWN}
    if is_nameless and not any(episode.record.text_fit in MISFITS for episode in show.episodes):
        say(_HOW_TO_GET_NAMES)
