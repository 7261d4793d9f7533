"""speech.csv: who speaks when."""

from collections.abc import Iterable
from pathlib import Path
from typing import TextIO, cast, get_args

from facetracks.core.errors import InputError
from facetracks.core.nouns import SpeakerKind, Speech
from facetracks.files.tables import read_table, write_table
from facetracks.text.names import parse_speaker


def write_speech(file: TextIO, speech: Iterable[Speech]) -> None:
    rows = ((f"{s.start:.3f}", f"{s.end:.3f}", s.speaker, s.text, s.kind, s.scene) for s in speech)
    write_table(file, ("start", "end", "speaker", "text", "kind", "scene"), rows)


def read_speech(path: Path | str) -> list[Speech]:
    """Read our own speech.csv or another tool's. Without a `kind`, the speaker's name decides it."""
    table = read_table(path, ("start", "end", "speaker"), ("text", "kind", "scene"))
    texts, kinds = (table.text(column) if column in table else [""] * len(table) for column in ("text", "kind"))
    scenes = table.numbers("scene", blank=0).tolist() if "scene" in table else [0] * len(table)
    starts, ends = table.numbers("start").tolist(), table.numbers("end").tolist()
    speech = []
    for line, start, end, written, text, stated, scene in zip(
        table.lines, starts, ends, table.text("speaker"), texts, kinds, scenes, strict=True
    ):
        if end < start:
            raise InputError(path, f"line {line}: ends at {end:g}, before it starts at {start:g}")
        speaker, kind = parse_speaker(written)
        if written and stated.lower() in get_args(SpeakerKind) and stated.lower() != "none":
            speaker, kind = written, cast(SpeakerKind, stated.lower())
        speech.append(Speech(start, end, speaker, text, kind, int(scene)))
    return speech
