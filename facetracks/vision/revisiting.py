"""Go back to a video for the pictures at known times."""

from collections.abc import Iterator
from pathlib import Path

from facetracks.core.spans import joined
from facetracks.files.containers import clock_may_jump, open_container
from facetracks.vision.picture import Picture
from facetracks.vision.video import Video

_SEEK_SECONDS = 10.0  # Across a shorter gap, decoding on is quicker than starting again at a key frame.
_SAME_FRAME_SECONDS = 1e-3


def pictures_at(path: Path, times: list[float], start: float) -> Iterator[tuple[float, Picture]]:
    """`times` rise, and `start` is that of the first frame watched. A time that has no frame is left out."""
    pending = times[::-1]
    with open_container(path) as container:
        can_seek = not clock_may_jump(container)  # Else a seek can land on another picture with the same timestamp.
    for first, last in joined(zip(times, times, strict=True), _SEEK_SECONDS) if can_seek else [(start, times[-1])]:
        with Video(path, threads=0) as video:
            for time, frame in video.frames(max(0, first - _SAME_FRAME_SECONDS), last + _SAME_FRAME_SECONDS):
                while pending and pending[-1] < time + _SAME_FRAME_SECONDS:
                    if (wanted := pending.pop()) > time - _SAME_FRAME_SECONDS:
                        yield wanted, Picture(frame, time, video.size, video.rotation)
