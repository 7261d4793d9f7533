"""Join clips of several episodes into one video, at one size and one steady frame rate."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import av

from facetracks.core.errors import InputError
from facetracks.core.nouns import clock
from facetracks.core.progress import Listener, Progress
from facetracks.files.atomic import check_target
from facetracks.files.tables import table_text
from facetracks.output.editing.clips import FoundShot, Source
from facetracks.output.exports.sources import watched_video
from facetracks.output.exports.written import Written
from facetracks.output.render.movie import Movie, MovieFormat, writing_movie
from facetracks.output.render.soundtrack import Soundtrack
from facetracks.store.record import VideoInfo
from facetracks.store.results import EpisodeResult
from facetracks.vision.video import Video

_LEAD_SECONDS = 2e-3  # Cuts fall just before a frame, since Matroska rounds its times to the millisecond.


def write_supercut(
    path: Path, sources: Sequence[Source], handle_seconds: float, written: Written, progress: Listener
) -> None:
    """Also lists each clip's place and source, beside the video. A video that is gone or changed is left out."""
    check_target(listing := path.with_suffix(".sources.csv"))
    usable, rows = [], []
    for source in sources:
        try:
            watched_video(source.episode)
            usable.append((source, list(source.clips(handle_seconds))))
        except InputError as problem:
            written.problems.append(problem)
    if not usable:
        return
    total = sum(clip.end - clip.start for _, clips in usable for clip in clips)
    with_sound = any(source.episode.record.video_info.sound_stream is not None for source, _ in usable)
    with writing_movie(path, _format(usable), with_sound=with_sound) as movie:
        for source, clips in usable:
            for start, end, clip in _append_clips(movie, source, clips, written.problems):
                rows.append((f"{start:.3f}", f"{end:.3f}", *clip.cells(), str(source.episode.episode.video)))
                progress(Progress(path.name, "writing", min(end, total), total))
        if not rows:
            raise written.problems[-1]
    progress(Progress(path.name, "writing", finished=True))
    written.paths.append(path)
    header = "supercut_start", "supercut_end", *FoundShot._fields, "video"
    written.write(listing, table_text(header, rows))


def _format(usable: Sequence[tuple[Source, list[FoundShot]]]) -> MovieFormat:
    """The size that most of the seconds have, and the rate that most have."""

    def commonest(kind: Callable[[VideoInfo], object]) -> MovieFormat:
        seconds, videos = defaultdict[object, float](float), {}
        for source, clips in usable:
            seconds[key := kind(source.episode.record.video_info)] += sum(clip.end - clip.start for clip in clips)
            videos[key] = source.episode.episode.video
        return MovieFormat.of(videos[max(seconds, key=seconds.__getitem__)])

    return replace(commonest(lambda info: (info.width, info.height)), rate=commonest(lambda info: info.fps).rate)


def _append_clips(
    movie: Movie, source: Source, clips: list[FoundShot], problems: list[InputError]
) -> Iterator[tuple[float, float, FoundShot]]:
    """Gives each clip with its start and end in the movie. Clips that touch are one stretch, with unbroken sound."""
    stretches: list[list[FoundShot]] = []
    for clip in clips:
        if not stretches or clip.start > stretches[-1][-1].end + _LEAD_SECONDS:
            stretches.append([])
        stretches[-1].append(clip)
    first_problem, rate = None, movie.format.rate
    for stretch in stretches:
        offset, start = movie.seconds, stretch[0].start
        try:
            problem = _append(movie, source.episode, start, stretch[-1].end)
        except InputError as error:
            problem, stretch = error, []
        first_problem = first_problem or problem
        for clip in stretch:
            first, last = (offset + round((time - start) * rate) / rate for time in (clip.start, clip.end))
            yield first, last, clip
    problems += filter(None, [first_problem])


def _append(movie: Movie, episode: EpisodeResult, start: float, end: float) -> InputError | None:
    """Returns any damage that it meets, and raises only if it finds no frame at all."""
    video, offset, rate = episode.episode.video, movie.seconds, movie.format.rate
    count, sound_stream = max(1, round((end - start) * rate)), episode.record.video_info.sound_stream
    with Video(video, threads=0) as picture, closing(Soundtrack(video, sound_stream, start)) as sound:
        for number, (time, frame) in enumerate(_steady_frames(picture, start, end, count, rate)):
            movie.show(movie.format.pixels(picture, frame, time), offset + number / rate, sound)
        movie.cut(offset + count / rate, sound)
    return InputError(video, picture.damage) if picture.damage else None


def _steady_frames(
    video: Video, start: float, end: float, count: int, rate: Fraction
) -> Iterator[tuple[float, av.VideoFrame]]:
    """The frame on screen at each of `count` steps. At another rate than the video's, frames repeat or drop out."""
    frames = video.frames(max(0.0, start - _LEAD_SECONDS), end - _LEAD_SECONDS)
    shown, following = next(frames, None), next(frames, None)
    if shown is None:
        raise InputError(video.path, f"has no frame that can be reached at {clock(start)}")
    middle = 0.5 / max(float(rate), video.fps)
    for number in range(count):
        while following and following[0] <= start + number / rate + middle:
            shown, following = following, next(frames, None)
        yield shown
