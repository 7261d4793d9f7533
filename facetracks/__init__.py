"""Name the faces in TV episodes from their subtitles and transcripts."""
