"""An episode's video, as it is where browsers play it on our clock, and else in short clips made on demand."""

import threading
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory

from facetracks.files.containers import open_container
from facetracks.output.exports.sources import watched_video
from facetracks.output.render.encoding import encode
from facetracks.store.results import EpisodeResult

CLIP_SECONDS = 8  # Longer clips take longer to start, and pause less often.
_CLIP_HEIGHT = 540
_KEPT_CLIPS = 60
_TYPES = {".mp4": "video/mp4", ".m4v": "video/mp4", ".webm": "video/webm"}
_PICTURES, _SOUNDS = ("h264", "vp8", "vp9", "av1"), ("aac", "mp3", "opus", "vorbis")
_ON_TIME_MICROSECONDS = 10_000


@lru_cache(1024)
def playable_type(video: Path, sound_stream: int | None) -> str | None:
    """The file's media type, if a browser would show the same picture and sound at the same times as we do."""
    with open_container(video) as container:
        pictures, sounds = container.streams.video, container.streams.audio
        if abs(container.start_time or 0) > _ON_TIME_MICROSECONDS or len(pictures) != 1:
            return None
        codec = pictures[0].codec_context
        if not codec or codec.codec.canonical_name not in _PICTURES or codec.pix_fmt != "yuv420p":
            return None
        if sounds and (sounds[0].index != sound_stream or sounds[0].codec_context.codec.canonical_name not in _SOUNDS):
            return None
    return _TYPES.get(video.suffix.lower())


class Clips:
    def __init__(self) -> None:
        self._folder = TemporaryDirectory(prefix="facetracks-clips-", ignore_cleanup_errors=True)
        self._made: list[Path] = []
        self._lock = threading.Lock()

    def clip(self, episode: EpisodeResult, number: int) -> Path:
        video_info = episode.record.video_info
        path = Path(self._folder.name) / f"{video_info.features_key}-{number}.mp4"
        if path.is_file():
            return path
        with self._lock:
            if not path.is_file():
                spans = [(number * CLIP_SECONDS, (number + 1) * CLIP_SECONDS)]
                video = watched_video(episode)
                encode(video, path, spans, sound_stream=video_info.sound_stream, max_height=_CLIP_HEIGHT, fast=True)
                self._made.append(path)
                if len(self._made) > _KEPT_CLIPS:
                    self._made.pop(0).unlink(missing_ok=True)
        return path

    def close(self) -> None:
        self._folder.cleanup()
