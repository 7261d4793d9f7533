"""Write stretches of one video as an MP4. Frames keep their own times, so a variable rate stays as it is."""

from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path

import numpy as np

from facetracks.core.errors import InputError
from facetracks.core.nouns import clock
from facetracks.output.render.movie import MovieFormat, writing_movie
from facetracks.output.render.soundtrack import Soundtrack
from facetracks.vision.video import Video

Draw = Callable[[np.ndarray, float], None]  # Changes a BGR picture in place, given its time in the source.


def encode(
    video: Path,
    target: Path,
    spans: Sequence[tuple[float, float | None]] = ((0.0, None),),
    *,
    sound_stream: int | None,
    max_height: int | None = None,
    fast: bool = False,
    draw: Draw | None = None,
    progress: Callable[[float], None] | None = None,
) -> str:
    """Write the (start, end) `spans` one after the other; the first start becomes time 0.

    `sound_stream` is the container's index, or None for no sound. `progress` gets the seconds written so far, and
    may raise to stop. `target` appears only once it is whole. Returns where the source is damaged, or "".
    """
    damage, format = "", MovieFormat.of(video, max_height)
    with writing_movie(target, format, with_sound=sound_stream is not None, fast=fast) as movie:
        for start, end in spans:
            shift, last = movie.seconds - start, None
            with Video(video, threads=0) as source, closing(Soundtrack(video, sound_stream, start)) as sound:
                for time, frame in source.frames(start, end):
                    pixels = format.pixels(source, frame, time)
                    if draw:
                        draw(pixels, time)
                    # The span's first frame is shown from the span's start, so that the picture has no gap.
                    movie.show(pixels, movie.seconds if last is None else time + shift, sound)
                    if progress:
                        progress(time + shift)
                    last = time
                if last is not None:
                    movie.cut(_stop(source, last, end) + shift, sound)
                damage = damage or source.damage or ""
        if not movie.seconds:
            raise InputError(video, f"has no frame in the time asked for, from {clock(spans[0][0] if spans else 0)}")
    return damage


def _stop(source: Video, last_frame: float, end: float | None) -> float:
    """The end that was asked for, if the video reaches it."""
    stop = last_frame + 1 / source.fps
    if end is None:
        return stop
    return end if source.damage is None and end <= source.duration else min(stop, end)
