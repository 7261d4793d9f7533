"""Who speaks when, from subtitles and transcripts."""

# ruff: noqa: F401
from facetracks.text.alignment import Alignment, TranscriptMismatch, align, matched_share
from facetracks.text.cast_list import CastList, read_cast_list
from facetracks.text.speakers import Merge, unify_speakers
from facetracks.text.speech_csv import read_speech, write_speech
from facetracks.text.subtitles import Subtitles, read_subtitles
from facetracks.text.transcripts import Transcript, read_transcript
