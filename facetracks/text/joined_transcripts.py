"""One transcript for a video that holds several episodes."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from facetracks.text.transcripts import Transcript, read_transcript


def read_transcripts(paths: Sequence[Path]) -> Transcript:
    """The files one after another, under the first one's path. Each begins a new scene."""
    joined, *later = map(read_transcript, paths)
    for part in later:
        first_scene = joined.turns[-1].scene + 1
        turns = [replace(turn, scene=first_scene + turn.scene) for turn in part.turns]
        joined = replace(joined, turns=joined.turns + turns, warnings=joined.warnings + part.warnings)
    return joined
