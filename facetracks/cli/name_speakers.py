"""facetracks name-speakers"""

from dataclasses import replace
from pathlib import Path

import click

from facetracks.cli.terminal import PATH, print_csv, say
from facetracks.core.errors import InputError
from facetracks.core.nouns import UNKNOWN, Speech


@click.command(short_help="Name anonymous speakers from their dialogue.")
@click.argument("files", metavar="SPEECH.csv...", nargs=-1, required=True, type=PATH)
@click.option(
    "--cast-list",
    metavar="FILE",
    type=PATH,
    help="A cast.toml: the names to give, and their spelling [the one beside the first file].",
)
@click.option("--suggestions", is_flag=True, help="Also print the names that are too doubtful to give.")
def name_speakers(files: tuple[Path, ...], cast_list: Path | None, suggestions: bool) -> None:
    """Print speaker,name,confidence for the anonymous speakers that the dialogue names.

    Each file is an episode of one show, with start,end,speaker,text. A speaker such as S12 must mean the same person in
    all of them. Languages other than English need a cast list.
    """
    from facetracks.files.tables import table_text
    from facetracks.naming import dialogue
    from facetracks.text import read_cast_list

    episodes = {str(path.resolve()): _read_episode(path) for path in files}
    if not cast_list and (beside := files[0].with_name("cast.toml")).is_file():
        say(f"Using {beside}")
        cast_list = beside
    names = dialogue.name_speakers(episodes, read_cast_list(cast_list) if cast_list else None)
    rows = [(who, n.name, round(n.confidence, 4)) for who, n in names.items() if n.accepted or suggestions]
    if not any(line.speaker for lines in episodes.values() for line in lines):
        say("Nobody is named: no line has a speaker. That column needs ids such as S12.")
    elif not cast_list and not any(name.accepted for name in names.values()):
        say("Nobody is named. More episodes may help; text that is not English or has no capitals needs a --cast-list.")
    if len(rows) < len(names):
        say(f"Speakers with only a suggested name: {len(names) - len(rows)}. --suggestions prints them.")
    print_csv(table_text(("speaker", "name", "confidence"), rows))


def _read_episode(path: Path) -> list[Speech]:
    from facetracks.text import read_speech

    lines = read_speech(path)
    if lines and not any(line.text for line in lines):
        raise InputError(path, "has no text; the header needs start, end, speaker, text")
    nobody = [line.kind == "group" or line.speaker.casefold() == UNKNOWN for line in lines]
    return [replace(line, speaker="") if is_nobody else line for line, is_nobody in zip(lines, nobody, strict=True)]
