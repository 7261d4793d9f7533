"""Users' names as a format can hold them. Different names stay different."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path
from unicodedata import normalize

from facetracks.files.windows import DEVICE_NAME
from facetracks.store.results import EpisodeResult
from facetracks.store.stages import fingerprint

_MAX_NAME_BYTES = 90  # Two names and some digits must fit the 255 bytes that file systems allow.
_NOT_TEXT = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_NOT_IN_FILE_NAMES = re.compile(r'[<>:"/\\|?*\x00-\x1f\x7f-\x9f\ud800-\udfff\u202a-\u202e\u2066-\u2069]|^[-. ]+|[. ]+$')


def one_line(text: str) -> str:
    """With single spaces, and without the control characters that XML and subtitles cannot hold."""
    return _NOT_TEXT.sub("\N{REPLACEMENT CHARACTER}", " ".join(text.split()))


def file_name(name: str) -> str:
    """One visible, ordinary part of a path on Linux, macOS and Windows."""
    short = normalize("NFC", name).encode(errors="replace")[:_MAX_NAME_BYTES].decode(errors="ignore")
    safe = _NOT_IN_FILE_NAMES.sub("_", short)
    return f"_{safe}" if not safe or DEVICE_NAME.match(safe) else safe


def folded(text: str) -> str:
    """Equal for names that some file system takes for one."""
    return normalize("NFD", text).upper().casefold()


def distinct(names: Iterable[str], spell: Callable[[str], str]) -> dict[str, str]:
    """Each name's spelling. Those that would collide, in any letter case, end in a hash of the name."""
    spelled = {name: spell(name) for name in names}
    counts = Counter(map(folded, spelled.values()))
    return {
        name: text if counts[folded(text)] == 1 else f"{text}~{fingerprint(name)[:8]}" for name, text in spelled.items()
    }


def episode_file(episode: EpisodeResult, ending: str) -> Path:
    """In the episode's folder, and named after it, so that the file is still known when it is copied away."""
    return episode.folder / f"{file_name(episode.folder.name)}{ending}"


def milliseconds(start: float, end: float) -> tuple[int, int]:
    """A span that begins no earlier than the video, and lasts at least 1 ms."""
    first = max(0, round(start * 1000))
    return first, max(first + 1, round(end * 1000))
