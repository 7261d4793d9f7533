"""What kind of file a suffix stands for."""


def _suffixes(names: str) -> set[str]:
    return {f".{name}" for name in names.split()}


NO_VIDEO_SUFFIX = ".boxes"  # `X.boxes` stands for the video that `X.boxes.csv` and `X.boxes.npy` do without.
BITMAP_SUFFIXES = _suffixes("sup idx")
SUBTITLE_SUFFIXES = _suffixes("srt vtt ass ssa sub smi sami ttml dfxp itt mks scc") | BITMAP_SUFFIXES
_SLOW_DOCUMENTS = _suffixes("pdf docx")
_REFUSED_DOCUMENTS = _suffixes("doc rtf odt")  # They are paired all the same, so that the reader can say what to do.
TRANSCRIPT_SUFFIXES = (
    _suffixes("txt text md html htm fountain spmd csv tsv json jsonl") | _SLOW_DOCUMENTS | _REFUSED_DOCUMENTS
)
# Pictures, sound, fonts, indexes and notes: what lies in any library, and is neither video nor subtitles.
_OF_NO_USE = _suffixes(
    "jpg jpeg png webp gif bmp tif tiff svg ico tbn bif mp3 m4a aac ac3 eac3 dts flac wav opus mka wma ttf otf "
    "nfo ifo bup bdmv mpls clpi edl cue sfv md5 sha256 par2 srr torrent nzb url ini db log toml yaml yml py sh "
    "npy npz cast eaf"
)
_ADVICE = {
    suffix: advice
    for names, advice in (
        ("iso img nrg udf", "a disc image; copy its titles to MKV first"),
        ("zip rar 7z gz 001", "an archive; unpack it first"),
        ("strm m3u m3u8 pls asx mpd disc lnk", "it only points to a video elsewhere; put the video here"),
        ("stl sbv mcc cap pac usf jss aqt rt pjs lrc", "subtitles in a format that is not read; convert them to SRT"),
    )
    for suffix in _suffixes(names)
}
_UNKNOWN = "not a known kind of file; name it to `run` if it is a video, or with --subtitles"


def why_not_read(suffix: str) -> str | None:
    """For a file of none of the kinds that are read. None if it is surely neither video nor subtitles."""
    return None if suffix in _OF_NO_USE else _ADVICE.get(suffix, _UNKNOWN)


def reading_effort(suffix: str) -> int:
    """Orders transcripts: plain text, then slow documents, then those that cannot be read."""
    return (suffix in _SLOW_DOCUMENTS) + 2 * (suffix in _REFUSED_DOCUMENTS)
