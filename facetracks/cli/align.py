"""facetracks align"""

import io
from pathlib import Path

import click

from facetracks.cli.terminal import PATH, print_csv, say


@click.command()
@click.argument("subtitles", type=PATH)
@click.argument("transcript", type=PATH, required=False)
@click.option("--cast-list", metavar="FILE", type=PATH, help="A cast.toml: names, aliases and who to ignore.")
@click.option(
    "--stream", type=click.IntRange(0), help="SUBTITLES is a video: read the subtitles or captions of this stream."
)
@click.option("--fps", type=click.FloatRange(1, 1000), help="Frame rate for subtitles that count frames [23.976].")
def align(
    subtitles: Path, transcript: Path | None, cast_list: Path | None, stream: int | None, fps: float | None
) -> None:
    """Print who speaks when, as speech.csv.

    SUBTITLES is a subtitle file, or a video with subtitles or closed captions.
    Without a TRANSCRIPT, the speakers come from the subtitles' own name tags.
    """
    from facetracks import text

    cast = text.read_cast_list(cast_list) if cast_list else None
    cues = text.read_subtitles(subtitles, stream=stream, fps=fps)
    alignment = text.align(cues, text.read_transcript(transcript) if transcript else None)
    episodes, merges = text.unify_speakers({"": alignment.speech}, cast)
    for message in (*alignment.warnings, *merges):
        say(message)
    text.write_speech(table := io.StringIO(), episodes[""])
    print_csv(table.getvalue())
