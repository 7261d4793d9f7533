"""A first version: SRT and `Name: line` transcripts."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from pathlib import Path

import pysrt

from facetracks.errors import InputError
from facetracks.nouns import Cue, Speech
from facetracks.tables import read_text
from facetracks.text.names import parse_speaker


@dataclass(frozen=True)
class Subtitles:
    path: Path
    cues: list[Cue]
    warnings: list[str]


@dataclass(frozen=True)
class Transcript:
    path: Path
    words: list[tuple[str, str, int]]


@dataclass(frozen=True)
class Alignment:
    speech: list[Speech]
    matched_share: float | None
    warnings: list[str]


@dataclass(frozen=True)
class Merge:
    spelling: str
    name: str
    reason: str


@dataclass(frozen=True)
class CastList:
    aliases: dict[str, str] = field(default_factory=dict)

    def resolve(self, name: str) -> str | None:
        return self.aliases.get(name, name)


class TranscriptMismatch(InputError):
    pass


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", re.sub("['’]", "", text.casefold()))


def read_subtitles(path: Path | str, *, stream: int | None = None, fps: float | None = None) -> Subtitles:
    cues = [Cue(i.start.ordinal / 1e3, i.end.ordinal / 1e3, i.text) for i in pysrt.from_string(read_text(path))]
    if not cues:
        raise InputError(path, "holds no subtitles")
    return Subtitles(Path(path), cues, [])


def read_transcript(path: Path | str) -> Transcript:
    words, scene = [], 0
    for line in read_text(path).splitlines():
        scene += line.startswith("[")
        if match := re.match(r"(\w[\w .]{0,30}):(.*)", line):
            words += [(word, match[1], scene) for word in _words(match[2])]
    if not words:
        raise InputError(path, "holds no dialogue")
    return Transcript(Path(path), words)


def read_cast_list(path: Path | str) -> CastList:
    raise InputError(path, "cast lists cannot be read yet")


def align(subtitles: Subtitles, transcript: Transcript | None) -> Alignment:
    said = [(word, index) for index, cue in enumerate(subtitles.cues) for word in _words(cue.text)]
    written = transcript.words if transcript else []
    votes: list[Counter[tuple[str, int]]] = [Counter() for _ in subtitles.cues]
    for a, b, size in SequenceMatcher(None, [w[0] for w in said], [w[0] for w in written], False).get_matching_blocks():
        for step in range(size):
            votes[said[a + step][1]][written[b + step][1:]] += 1
    speech = []
    for cue, count in zip(subtitles.cues, votes, strict=True):
        name, scene = count.most_common(1)[0][0] if count else ("", 0)
        speaker, kind = parse_speaker(name)
        speech.append(Speech(cue.start, cue.end, speaker, " ".join(cue.text.split()), kind, scene))
    return Alignment(speech, sum(count.total() for count in votes) / max(len(said), 1) if transcript else None, [])


def matched_share(subtitles: Subtitles, transcript: Transcript) -> float:
    return align(subtitles, transcript).matched_share or 0.0


def unify_speakers(
    episodes: Mapping[str, list[Speech]], cast_list: CastList | None = None, known: Iterable[str] = ()
) -> tuple[dict[str, list[Speech]], list[Merge]]:
    return dict(episodes), []
