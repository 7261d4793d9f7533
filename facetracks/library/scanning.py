"""List the files that may matter."""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from facetracks.core.errors import InputError
from facetracks.core.video_suffixes import VIDEO_SUFFIXES
from facetracks.files.atomic import results_among
from facetracks.files.ledger import STORE_FOLDER
from facetracks.library.kinds import SUBTITLE_SUFFIXES, TRANSCRIPT_SUFFIXES, why_not_read
from facetracks.library.titles import TRANSCRIPT_WORDS, words_of

TEXT_FOLDER_WORDS = {"sub", "subs", "subtitle", "subtitles", "captions", "text", "texts", *TRANSCRIPT_WORDS}

_SYSTEM_FOLDER = re.compile(
    r"@eaDir|@Recycle|#recycle|#snapshot|\$RECYCLE\.BIN|System Volume Information|lost\+found|__MACOSX|Plex Versions",
    re.IGNORECASE,
)
_NOT_A_TRANSCRIPT = re.compile(
    r"(?:.*\.)?(?:truth|faces|tracks|speech|info|mediainfo|chapters|metadata|nfo|live_chat)"
    r"|(?:.*[. _-])?(?:read[ _-]?me|release[ ._-]?(?:notes?|info))(?:\.\w+)?|licen[cs]e|changelog",
    re.IGNORECASE,
)
_JSON_EXPORT = re.compile(rb'\{"format":\d+,"facetracks":')


@dataclass
class Listing:
    videos: list[Path] = field(default_factory=list)
    subtitles: list[Path] = field(default_factory=list)
    transcripts: list[Path] = field(default_factory=list)
    boxes: list[Path] = field(default_factory=list)
    cast_lists: dict[Path, Path] = field(default_factory=dict)  # By the folder that holds them.
    cast_photos: dict[Path, Path] = field(default_factory=dict)
    skipped: list[tuple[Path, str]] = field(default_factory=list)
    problems: list[InputError] = field(default_factory=list)
    _visited: set[str] = field(default_factory=set)

    def scan(self, top: Path, enter: Callable[[Path], bool] = lambda _: True) -> None:
        """Add what is under `top`; `enter` chooses among its own subfolders. Links are followed, once and last."""
        plain, linked = [top], list[Path]()
        while plain or linked:
            folder = (plain or linked).pop()
            for entry in self._entries(folder, is_top=folder == top):
                path = folder / entry.name
                is_hidden = entry.name.startswith((".", "~$")) or _SYSTEM_FOLDER.fullmatch(entry.name)
                if not os.path.isdir(entry):  # noqa: PTH112 - it never raises, whatever the link or the permissions.
                    if not is_hidden:
                        self._add(path)
                    elif _is_video_or_subtitles(entry.name):
                        self.skipped.append((path, "a hidden file"))
                    continue
                is_cast = entry.name.casefold() == "cast"
                if is_cast:
                    self.cast_photos[folder] = path
                if folder == top and not enter(path):
                    continue
                if is_hidden or is_cast:
                    self._pass_over(path, "only its photos are used" if is_cast else "a hidden or system folder")
                else:
                    (linked if entry.is_symlink() else plain).append(path)

    def _entries(self, folder: Path, *, is_top: bool) -> list[os.DirEntry[str]]:
        real = os.path.realpath(folder)
        if real in self._visited:
            return []
        self._visited.add(real)
        try:
            with os.scandir(folder) as found:
                entries = sorted(found, key=lambda entry: entry.name)
        except OSError as error:
            self.problems.append(InputError(folder, f"cannot be listed ({error.strerror})"))
            return []
        if not is_top and any(entry.name == STORE_FOLDER for entry in entries):
            self.skipped.append((folder, "a folder of facetracks results"))
            return []
        ours = results_among(folder, (entry.name for entry in entries))
        self.skipped += [(folder / name, "facetracks wrote it") for name in ours if _is_video_or_subtitles(name)]
        return [entry for entry in entries if entry.name not in ours]

    def _pass_over(self, folder: Path, why: str) -> None:
        if any(_is_video_or_subtitles(name) for _, _, names in os.walk(folder) for name in names):
            self.skipped.append((folder, why))

    def _add(self, path: Path) -> None:
        name, suffix = path.name.casefold(), path.suffix.casefold()
        if suffix in VIDEO_SUFFIXES:
            self.videos.append(path)
        elif suffix in SUBTITLE_SUFFIXES:
            self.subtitles.append(path)
        elif is_boxes_file(path):
            self.boxes.append(path)
        elif name == "cast.toml":
            self.cast_lists[path.parent] = path
        elif suffix in TRANSCRIPT_SUFFIXES:
            if not _NOT_A_TRANSCRIPT.fullmatch(path.stem) and not (suffix == ".json" and _is_our_export(path)):
                self.transcripts.append(path)
        elif why := why_not_read(suffix):
            self.skipped.append((path, why))


def _is_video_or_subtitles(name: str) -> bool:
    suffix = Path(name).suffix.casefold()
    is_media = suffix in VIDEO_SUFFIXES or suffix in SUBTITLE_SUFFIXES
    return is_media and not name.startswith("._")  # macOS keeps a file's attributes in `._` and its name.


def _is_our_export(path: Path) -> bool:
    """For an exported JSON file that the ledger does not know, such as a copy."""
    with suppress(OSError):  # The stage that reads it reports the error.
        if path.is_file():
            with path.open("rb") as file:
                return bool(_JSON_EXPORT.match(file.read(40)))
    return False


def is_boxes_file(path: Path) -> bool:
    return f".{path.name}".casefold().endswith(".boxes.csv")


def stem_of(path: Path) -> str:
    """`X` for `X.srt`, and for `X.boxes.csv`."""
    return re.sub(r"(?i)(?:^|\.)boxes$", "", path.stem)


def is_text_folder(folder: Path) -> bool:
    return not TEXT_FOLDER_WORDS.isdisjoint(words_of(folder.name))
