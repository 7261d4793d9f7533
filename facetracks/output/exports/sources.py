"""The run and the videos that exports are made from."""

from pathlib import Path

from facetracks.core.errors import InputError
from facetracks.execution.naming import load
from facetracks.output.result_files import file_states, refresh_results
from facetracks.store.corrections import Corrections
from facetracks.store.record import RECORD_FILE
from facetracks.store.results import EpisodeResult, Result
from facetracks.store.stages import Store


def result_of(out: Result | Path | str) -> Result:
    """What every command starts from. The tables of a folder are first brought up to date, if they are stale."""
    if isinstance(out, Result):
        return out
    while True:
        state = _state(Store(out))
        refresh_results(result := load(out))
        if state == _state(Store(out)):  # Else a run or a correction came between, whose tables must not be undone.
            return result


def _state(store: Store) -> str:
    return file_states([store.folder / RECORD_FILE, Corrections(store.out).path])


def watched_video(episode: EpisodeResult) -> Path:
    """The episode's video, if it is still the one in which the faces were found."""
    video = episode.episode.video
    if not episode.episode.has_video:
        raise InputError(video, "was run without a video, so there is no picture to show")
    if not video.is_file():
        raise InputError(video, "is gone; put it back, or `facetracks run` it from its new place with the same --out")
    if episode.store.digest(video) != episode.record.video_info.digest:
        raise InputError(video, "has changed since its faces were found; run it again")
    return video
