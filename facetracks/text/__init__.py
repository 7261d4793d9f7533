"""Who speaks when, from subtitles and transcripts."""

from facetracks.text.speech_csv import read_speech, write_speech
from facetracks.text.thin import (
    Alignment,
    CastList,
    Merge,
    Subtitles,
    Transcript,
    TranscriptMismatch,
    align,
    matched_share,
    read_cast_list,
    read_subtitles,
    read_transcript,
    unify_speakers,
)

__all__ = [
    "Alignment",
    "CastList",
    "Merge",
    "Subtitles",
    "Transcript",
    "TranscriptMismatch",
    "align",
    "matched_share",
    "read_cast_list",
    "read_speech",
    "read_subtitles",
    "read_transcript",
    "unify_speakers",
    "write_speech",
]
