"""Open a media file."""

from pathlib import Path

import av
from av.container import InputContainer

from facetracks.errors import InputError


def open_container(video: Path) -> InputContainer:
    try:
        return av.open(str(video.absolute()), metadata_errors="replace")  # Absolute, or `a:b.mkv` names a protocol.
    except (av.FFmpegError, OSError) as error:
        raise InputError(video, f"cannot be read as a video ({error.strerror})") from error
