"""speech.csv: who speaks when."""

from collections.abc import Iterable
from pathlib import Path
from typing import TextIO, cast, get_args

from facetracks.core.errors import InputError
from facetracks.core.nouns import SpeakerKind, Speech
from facetracks.files.tables import read_table, write_table
from facetracks.text.names import parse_speaker


def write_speech(file: TextIO, speech: Iterable[Speech]) -> None:
    rows = (
        (f"{s.start:.3f}", f"{s.end:.3f}", s.speaker, s.text, s.kind, s.scene, s.confidence, s.source, s.cluster or "")
        for s in speech
    )
    write_table(file, ("start", "end", "speaker", "text", "kind", "scene", "confidence", "source", "cluster"), rows)


def read_speech(path: Path | str) -> list[Speech]:
    """Read our own speech.csv or another tool's. Without a `kind`, the speaker's name decides it."""
    table = read_table(path, ("start", "end", "speaker"), ("text", "kind", "scene"))
    scenes = table.numbers("scene", blank=0).tolist()
    starts, ends = table.numbers("start").tolist(), table.numbers("end").tolist()
    texts = map(table.text, ("speaker", "text", "kind"))
    speech = []
    for line, start, end, scene, written, text, stated in zip(table.lines, starts, ends, scenes, *texts, strict=True):
        if end < start:
            raise InputError(path, f"line {line}: ends at {end:g}, before it starts at {start:g}")
        speaker, kind = parse_speaker(written)
        if written and stated.lower() in get_args(SpeakerKind) and stated.lower() != "none":
            speaker, kind = written, cast(SpeakerKind, stated.lower())
        speech.append(Speech(start, end, speaker, text, kind, int(scene)))
    return speech
