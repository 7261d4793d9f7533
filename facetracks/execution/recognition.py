"""Recognise the speech of episodes in worker processes, and store their words."""

import math
import shutil
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path

from facetracks.core.errors import FacetracksError, InputError, OutputError, log
from facetracks.core.nouns import Episode
from facetracks.core.progress import Listener, Progress
from facetracks.execution.context import RunContext, Show
from facetracks.execution.jobs import JobConfig
from facetracks.execution.worker import Worker, call_in_workers, result_or_problem
from facetracks.networks.downloads import find_networks
from facetracks.networks.recogniser import RECOGNISER, WHISPER_FOLDER
from facetracks.store.record import VideoInfo
from facetracks.store.stages import Store, stage_key


def recognise_speech(videos: Show, context: RunContext) -> tuple[dict[Episode, str], dict[Episode, str]]:
    """By episode: the key of its stored words, and a warning for the first that lacks the recogniser.

    An episode has no key if there is no voice to hear, or nothing to hear it with.
    """
    store, settings, warnings = context.store, context.settings.vision, {}
    if settings.front_end == "classic":
        return {}, {}
    span = settings.start, settings.end
    keys = {episode: stage_key("words", info.digest, info.sound_stream, span) for episode, info in videos}
    waiting = [(episode, info) for episode, info in videos if not store.has(keys[episode]) and _has_voices(info, store)]
    if waiting:
        try:
            models = find_networks(RECOGNISER, context.models, context.progress)
        except FacetracksError as error:
            log.info("The recogniser cannot be had", exc_info=error)
            warnings[waiting[0][0]] = _missing_recogniser(error)
        else:
            _in_workers(waiting, keys, replace(context.job_config(), models=models), context)
    return {episode: key for episode, key in keys.items() if store.has(key)}, warnings


def _has_voices(video_info: VideoInfo, store: Store) -> bool:
    from facetracks.sound import Sound  # Slow to import, and most runs recognise nothing.

    if video_info.sound_stream is None:
        return False
    features = video_info.features(store)
    return Sound(features.sound_mfcc, features.sound_voice).has_voices


def _missing_recogniser(error: FacetracksError) -> str:
    if isinstance(error, InputError):  # Of a file in the folder that the user named.
        cause, remedy = f"{error.path} is missing or damaged", "`facetracks models --speech --models DIR` fetches it"
    else:
        cause, remedy = "its networks could not be downloaded", "`facetracks models --speech` tries again"
    return f"Speech was not recognised, because {cause}; {remedy} (Whisper and Silero, 300 MB)"


def _in_workers(videos: Show, keys: dict[Episode, str], config: JobConfig, context: RunContext) -> None:
    """Converting Whisper takes two seconds. Each run does it under OUT, so that the networks' folder is only read."""
    count = min(len(videos), config.threads)
    config, converted = replace(config, threads=config.threads // count), context.store.folder / "whisper"
    calls = {one: partial(_recognise_episode, one, info, keys[one], config, converted) for one, info in videos}
    assert config.models
    try:
        with closing(Worker()) as worker:
            convert = partial(worker.call, _convert, config.models, converted)
            problem = result_or_problem(convert, config.models / WHISPER_FOLDER)
        problems = [problem] if problem else call_in_workers(calls, "recognising", count, context.progress)
        context.problems.extend(problems)
    finally:
        shutil.rmtree(converted, ignore_errors=True)


def _convert(models: Path, folder: Path) -> None:
    from facetracks.networks.whisper_conversion import convert_whisper  # Only workers load CTranslate2.

    try:
        folder.mkdir(exist_ok=True)
        convert_whisper(models, folder)
    except OSError as error:
        raise OutputError(f"Cannot write to {folder}: {error.strerror}") from error


def _recognise_episode(
    episode: Episode, video_info: VideoInfo, key: str, config: JobConfig, converted: Path, progress: Listener
) -> None:
    from facetracks.sound.recognition import recognise_video
    from facetracks.sound.whisper import Whisper

    start, end = config.settings.start, config.settings.end
    seconds = min(end or math.inf, video_info.duration) - start

    def report(time: float) -> None:
        progress(Progress(episode.name, "recognising", time - start, max(time - start, seconds)))

    assert config.models and video_info.sound_stream is not None
    whisper = Whisper(config.models, converted, config.threads)
    span = start, end or math.inf
    words = recognise_video(episode.video, video_info.sound_stream, span, config.models, whisper, report)
    Store(config.out).save_json(key, words)
