"""The run and the videos that exports are made from."""

from pathlib import Path

from facetracks.core.errors import InputError
from facetracks.execution.naming import load
from facetracks.output.result_files import refresh_results
from facetracks.store.results import EpisodeResult, Result


def result_of(out: Result | Path | str) -> Result:
    """What every command starts from. The tables of a folder are first brought up to date, if they are stale."""
    if isinstance(out, Result):
        return out
    refresh_results(result := load(out))
    return result


def watched_video(episode: EpisodeResult) -> Path:
    """The episode's video, if it is still the one in which the faces were found."""
    video = episode.episode.video
    if not video.is_file():
        raise InputError(video, "is gone; put it back, or `facetracks run` it from its new place with the same --out")
    if episode.store.digest(video) != episode.record.video_info.digest:
        raise InputError(video, "has changed since its faces were found; run it again")
    return video
