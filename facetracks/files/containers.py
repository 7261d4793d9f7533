"""Open a media file, and recognise jumps in its timestamps."""

from pathlib import Path
from typing import Any

import av
from av.container import InputContainer
from av.stream import Discard, Stream

from facetracks.core.errors import InputError

# PyAV 18 refuses a file whose tags are not UTF-8 unless told otherwise; 19 takes them, and lacks the argument.
_ANY_TAGS: dict[str, Any] = {"metadata_errors": "replace"} if av.__version__.startswith("18.") else {}


def open_container(
    video: Path, format_name: str | None = None, options: dict[str, str] | None = None
) -> InputContainer:
    if not video.is_file() or not video.stat().st_size:
        raise InputError(video, "the file is empty" if video.is_file() else "no such file")
    try:
        # Absolute, or `a:b.mkv` names a protocol.
        return av.open(str(video.absolute()), "r", format_name, container_options=options, **_ANY_TAGS)
    except (av.FFmpegError, OSError) as error:
        raise InputError(video, f"cannot be read as a video ({error.strerror})") from error


def read_only(container: InputContainer, stream: Stream) -> None:
    """Have the packets of all other streams skipped."""
    for other in container.streams:
        if other.index != stream.index:
            other.discard = Discard.all


def clock_may_jump(container: InputContainer) -> bool:
    """Broadcasts and DVDs can restart their timestamps in mid-file."""
    return av.format.Flags.ts_discont in av.format.Flags(container.format.flags)


def is_jump(step_seconds: float) -> bool:
    """Whether a step between timestamps is too odd to be a pause."""
    return not -0.5 < step_seconds < 10
