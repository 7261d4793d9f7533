"""Choose among an episode's subtitles and transcripts. Only here are files opened, and only if there is a choice."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import groupby
from pathlib import Path

import av
from av.stream import Disposition

from facetracks.core.errors import InputError
from facetracks.core.languages import language_code
from facetracks.files.containers import open_container
from facetracks.library.kinds import BITMAP_SUFFIXES, NO_VIDEO_SUFFIX, reading_effort
from facetracks.library.pairing import Companion, Pairing, sections_of
from facetracks.library.places import FoundVideo
from facetracks.library.tags import Tags, read_tags
from facetracks.library.titles import TRANSCRIPT_WORDS, words_of
from facetracks.text import Subtitles, Transcript, matched_share, read_subtitles, read_transcript
from facetracks.text.bitmaps import BITMAP_ADVICE
from facetracks.text.embedded import is_text, subtitle_streams, why_not_text

FITTING_SHARE = 0.4  # Of words matched. True pairs match over 0.6, other episodes and languages under 0.15.
FULL_SHARE = 0.35  # Subtitles with fewer cues than this share of others in their language are forced ones, unmarked.
USUAL_LANGUAGE = "en"  # Of transcripts. It decides only what is tried first.
PARTIAL = "forced or partial subtitles, which leave out most lines"


@dataclass(frozen=True)
class Option:
    """A subtitle file, or a stream in the video."""

    path: Path
    tags: Tags
    why: str
    stream: int | None = None

    @property
    def label(self) -> str:
        return self.path.name if self.stream is None else f"stream {self.stream} of the video"


@dataclass
class Choice:
    subtitles: Option | None = None
    transcripts: list[Companion] = field(default_factory=list)  # Several if each covers a section of the video.
    share: float | None = None  # Known only if the two were compared.
    rejected: list[tuple[Option, str]] = field(default_factory=list)

    @property
    def about_subtitles(self) -> str:
        if self.subtitles:
            return f"{self.subtitles.label}, because {self.subtitles.why}"
        return next((f"none usable, because {option.label} holds {why}" for option, why in self.rejected), "none found")


def file_options(files: list[Companion], video: FoundVideo, choice: Choice) -> list[Option]:
    """The files that hold all the dialogue as text, the surest first."""
    indexed = {file.path.with_suffix("") for file in files if file.path.suffix.casefold() == ".idx"}
    options, sections = [], sections_of(files, video)
    for file in sorted(files, key=lambda file: (sections[file] is not None, file.link)):
        option, suffix = Option(file.path, file.tags, file.link.describe()), file.path.suffix.casefold()
        if suffix in BITMAP_SUFFIXES or (suffix == ".sub" and file.path.with_suffix("") in indexed):
            choice.rejected.append((option, BITMAP_ADVICE))
        elif file.tags.is_partial:
            choice.rejected.append((option, PARTIAL))
        elif sections[file] not in (None, (0, 0)):
            choice.rejected.append((option, f"subtitles of only a later part of {video.path.name}; join the parts"))
        else:
            options.append(option)
    return options


def stream_options(video: Path, choice: Choice) -> list[Option]:
    options = []
    try:
        with open_container(video) as container:
            for stream in subtitle_streams(container):
                titled = read_tags(word for word in words_of(stream.metadata.get("title", "")) if word != "no")
                is_sdh = titled.is_sdh or bool(stream.disposition & Disposition.hearing_impaired)
                tags = Tags(language_code(stream.language) or titled.language, is_sdh=is_sdh)
                why = "its picture carries closed captions" if stream.type == "video" else "it is text inside the video"
                option = Option(video, tags, why, stream.index)
                if not is_text(stream):
                    choice.rejected.append((option, why_not_text(stream)))
                elif titled.is_partial or stream.disposition & (Disposition.forced | Disposition.comment):
                    choice.rejected.append((option, PARTIAL))
                else:
                    options.append(option)
    except (InputError, av.FFmpegError):
        return []  # The stage that decodes the video reports the error.
    return options


def choose(video: FoundVideo, files: list[Companion] | Option, transcripts: list[Companion]) -> Choice:
    """`files` is the user's own choice of subtitles, or the files to choose from."""
    choice, sections = Choice(), _by_section(transcripts, video)
    if isinstance(files, Option):
        options = [files]
    else:
        options = file_options(files, video, choice)
        is_foreign = transcripts and all(option.tags.language != USUAL_LANGUAGE for option in options)
        if (not options or is_foreign) and video.path.suffix != NO_VIDEO_SUFFIX:
            options += stream_options(video.path, choice)
    choice.subtitles = next(iter(options), None)
    choice.transcripts = [sure[0] for section in sections if (sure := list(filter(_is_surely_a_transcript, section)))]
    if len(options) <= 1 and len(choice.transcripts) == sum(map(len, sections)):
        return choice

    read = _read(file for section in sections for file in section) if options else {}
    for place, (option, subtitles) in enumerate(_full_subtitles(options, choice, prefer_sdh=not read)):
        if place == 0:
            choice.subtitles = option
        if not read:
            break
        shares = {file: matched_share(subtitles, transcript) for file, transcript in read.items()}
        best = [max(section, key=lambda file: shares.get(file, -1)) for section in sections]
        if (share := min(1, sum(shares.get(file, 0) for file in best))) >= FITTING_SHARE:
            return replace(choice, subtitles=option, transcripts=best, share=share)
    return choice


def _by_section(transcripts: list[Companion], video: FoundVideo) -> list[list[Companion]]:
    """The transcripts of the whole video, or failing those, of each of its episodes or parts. The best come first."""
    sections = defaultdict(list)
    ranked = sorted(transcripts, key=lambda file: (reading_effort(file.path.suffix.casefold()), file.link))
    for file, section in sections_of(ranked, video).items():
        sections[section].append(file)
    return [sections[None]] if None in sections else [sections[key] for key in sorted(filter(None, sections))]


def _is_surely_a_transcript(file: Companion) -> bool:
    """A text that merely lies beside a lone video is not: its name must say so, or its words must match."""
    if file.link != Pairing.ALONE or file.path.suffix.casefold() == ".fountain":
        return True
    return not TRANSCRIPT_WORDS.isdisjoint(words_of(f"{file.path.parent.name} {file.path.stem}"))


def _full_subtitles(options: list[Option], choice: Choice, *, prefer_sdh: bool) -> Iterator[tuple[Option, Subtitles]]:
    """The readable, complete options in order of preference, read one language at a time."""
    sdh_languages = {option.tags.language for option in options if prefer_sdh and option.tags.is_sdh}

    def group(option: Option) -> tuple[bool, bool, bool, str]:
        language = option.tags.language
        return language not in sdh_languages, option.stream is not None, language != USUAL_LANGUAGE, language or ""

    for _, alike in groupby(sorted(options, key=group), key=group):
        read = {}
        for option in sorted(alike, key=lambda option: option.tags.is_sdh != prefer_sdh):
            try:
                read[option] = read_subtitles(option.path, stream=option.stream)
            except InputError as error:
                if len(options) > 1:
                    choice.rejected.append((option, error.cause))
        for option, subtitles in read.items():
            if len(subtitles.cues) < FULL_SHARE * max(len(other.cues) for other in read.values()):
                choice.rejected.append((option, PARTIAL))
            else:
                yield option, subtitles


def _read(files: Iterable[Companion]) -> dict[Companion, Transcript]:
    read = {}
    for file in files:
        with suppress(InputError):  # If it is chosen anyway, the alignment stage reports the error.
            read[file] = read_transcript(file.path)
    return read
