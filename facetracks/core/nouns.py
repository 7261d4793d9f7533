"""The things that every stage speaks of. Times are seconds on the player's clock."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

DEFAULT_OUT = "facetracks-out"
UNKNOWN = "unknown"
NOT_A_FACE = "not a face"  # In truth files and ELAN documents.

# Only a "character" line can name a face: "voice" is a character heard but not seen (voice-over, off screen),
# "generic" is Man or Nurse 2, "group" is All or two names at once, and "none" has no known speaker.
SpeakerKind = Literal["character", "voice", "generic", "group", "none"]


@dataclass(frozen=True, slots=True)
class Episode:
    """A video and the files that belong to it."""

    name: str  # Its folder in OUT: as a rule the video's path under the folder that was run, without the suffix.
    video: Path
    show: str = ""  # Episodes of one show share a cast; different shows never do.
    subtitles: Path | None = None  # The video itself when the subtitles are a stream inside it.
    subtitle_stream: int | None = None
    language: str | None = None  # Of the subtitles, as an ISO 639-1 code, where known.
    transcript: Path | None = None
    boxes: Path | None = None  # The user's own tracks.
    cast_list: Path | None = None  # The show's cast.toml.
    cast_photos: Path | None = None  # The show's cast/ folder.
    reasons: tuple[str, ...] = ()  # Why these files were paired, for people to read.
    later_transcripts: tuple[Path, ...] = ()  # Of the further episodes in a video that holds several.
    season: int | None = None  # By the names of the file and its folders.

    @property
    def transcripts(self) -> tuple[Path, ...]:
        return (self.transcript, *self.later_transcripts) if self.transcript else ()

    @property
    def descriptors(self) -> Path | None:
        """The user's own, with a row for each of their boxes."""
        return path if self.boxes and (path := self.boxes.with_suffix(".npy")).exists() else None

    @property
    def has_video(self) -> bool:
        """Without one, the file of the user's boxes stands in its place."""
        return self.video != self.boxes

    @property
    def files(self) -> list[Path]:
        given = self.video, self.subtitles, *self.transcripts, self.boxes, self.descriptors, self.cast_list
        return [path for path in given if path]


@dataclass(frozen=True, slots=True)
class Cue:
    """One subtitle: what is said, and when."""

    start: float
    end: float
    text: str
    speaker: str = ""  # From a WebVTT voice or an ASS actor.


@dataclass(frozen=True, slots=True)
class Speech:
    """One speaker's part of a cue."""

    start: float
    end: float
    speaker: str
    text: str
    kind: SpeakerKind = "character"
    scene: int = 0  # Counts the transcript's scene headings.
    # What gave the speaker: a "text", a "correction", the "face" that speaks it, its "voice", or its "context" (the
    # turns around it, and who is on screen). Empty where nothing did.
    source: str = ""
    confidence: float | None = None  # The probability that the speaker or cluster is right; None for a text's.
    cluster: int = 0  # As `Track.cluster`, for a speaker who has no name.


@dataclass(frozen=True, slots=True)
class Track:
    """One face, followed through a shot, and who it is."""

    episode: str
    id: str  # As written in the CSV files; unique within the episode.
    index: int  # Its number in the episode's features.
    start: float
    end: float
    name: str  # UNKNOWN for a stranger, or when too doubtful to name.
    confidence: float  # The probability that `name`, UNKNOWN included, is right.
    weak_label: str  # Whose line it seems to speak; empty for none.
    # What decided: a "correction", its own "speech", its "face", or its "context" (links, and who speaks in the
    # scene). An unknown track is a "stranger", or probably somebody of the cast but in "doubt".
    source: str
    cluster: int  # From 1 for people with no name who recur in the show; else 0.
    row: int = 0  # Its number in the show's evidence and naming.

    @property
    def seconds(self) -> float:
        return self.end - self.start


def natural_order(video: Path) -> list[list[str]]:
    """A key to sort by, which puts episode 2 before episode 10."""
    names = (re.split(r"(\d+)", name.casefold()) for name in video.with_suffix("").parts)
    return [[part.zfill(12) if part.isdigit() else part for part in parts] for parts in names]


def clock(seconds: float) -> str:
    """A time as a player shows it: 4:07 or 1:04:07."""
    minutes, second = divmod(round(seconds), 60)
    hours, minute = divmod(minutes, 60)
    return f"{hours}:{minute:02}:{second:02}" if hours else f"{minute}:{second:02}"
