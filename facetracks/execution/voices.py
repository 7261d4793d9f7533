"""Describe the voices of a show's lines, if some line needs a speaker or a cast is to be saved."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from facetracks.core.errors import FacetracksError
from facetracks.core.nouns import Speech
from facetracks.core.progress import Listener, Progress
from facetracks.core.settings import VisionSettings
from facetracks.evidence.table import HeardLines
from facetracks.evidence.turns import has_words, split_at_dashes
from facetracks.execution.context import RunContext
from facetracks.execution.jobs import JobConfig
from facetracks.execution.worker import call_in_workers
from facetracks.networks.downloads import CAMPPLUS, find_networks
from facetracks.store.record import EpisodeRecord, RunRecord, speech_to_json
from facetracks.store.stages import Store, stage_key

if TYPE_CHECKING:
    from facetracks.sound.campplus import CamPlusPlus

_LINES_PER_SPEAKER = 12  # Of those that a text attributes in one episode. More hardly improve a voice.


@dataclass(frozen=True, eq=False)
class _Job:
    """One episode's lines to listen to."""

    record: EpisodeRecord
    speech: list[Speech]  # With the cues of two speakers split.
    numbers: np.ndarray
    after_dash: np.ndarray
    key: str


def hear_voices(run: RunRecord, context: RunContext, *, for_cast: bool = False) -> RunRecord:
    """Without the network, the run stays as it is but for one warning."""
    settings, store = context.settings.vision, context.store
    if settings.front_end == "classic":
        return run
    audible = [(one, one.speech(store)) for one in run.episodes if one.video_info.sound_stream is not None]
    shows = {one.episode.show for one, speech in audible if for_cast or _needs_speakers(one, speech, settings)}
    jobs = [_job(one, speech, settings) for one, speech in audible if one.episode.show in shows]
    jobs, episodes = [job for job in jobs if len(job.numbers)], {record.episode: record for record in run.episodes}
    if waiting := [job for job in jobs if not store.has(job.key)]:
        try:
            models = find_networks([CAMPPLUS], context.models, context.progress)
        except FacetracksError:
            first = waiting[0].record
            episodes[first.episode] = replace(first, warnings=(*first.warnings, _missing(context.models)))
        else:
            config = replace(context.job_config(), models=models)
            calls = {job.record.episode: partial(_describe, job, config) for job in waiting}
            context.problems.extend(call_in_workers(calls, "listening", config.threads, context.progress))
    for job in jobs:
        if store.has(job.key):
            script = speech_to_json(job.speech)
            if not store.has(script_key := stage_key("script", script)):
                store.save_json(script_key, script)
            episodes[job.record.episode] = replace(job.record, script_key=script_key, voices_key=job.key)
    return replace(run, episodes=list(episodes.values()))


def _missing(folder: Path | str | None) -> str:
    command = f"facetracks models --models {folder}" if folder else "facetracks models"
    return f"Voices were left out, because the network {CAMPPLUS.name} is missing; `{command}` fetches it"


def _is_usable(line: Speech, record: EpisodeRecord, settings: VisionSettings) -> bool:
    end = settings.end or record.video_info.duration or np.inf
    return has_words(line) and line.end > settings.start and line.start < end


def _needs_speakers(record: EpisodeRecord, speech: list[Speech], settings: VisionSettings) -> bool:
    return any(line.kind == "none" and _is_usable(line, record, settings) for line in speech)


def _job(record: EpisodeRecord, script: list[Speech], settings: VisionSettings) -> _Job:
    speech, after_dash = split_at_dashes(script)
    numbers = _chosen(speech, [_is_usable(line, record, settings) for line in speech])
    spans, video = [(speech[number].start, speech[number].end) for number in numbers], record.video_info
    lines = numbers.tolist(), spans, after_dash.tolist()
    key = stage_key("voices", video.digest, video.sound_stream, settings.bf16, lines)
    return _Job(record, speech, numbers, after_dash[numbers], key)


def _chosen(speech: Sequence[Speech], is_usable: Sequence[bool]) -> np.ndarray:
    """Every line that needs a speaker, and each character's longest."""
    chosen, spoken = [], defaultdict(list)
    for number in sorted(np.flatnonzero(is_usable).tolist(), key=lambda n: speech[n].start - speech[n].end):
        if speech[number].kind == "none":
            chosen.append(number)
        elif speech[number].kind in ("character", "voice"):
            spoken[speech[number].speaker].append(number)
    return np.array(sorted(chosen + [n for own in spoken.values() for n in own[:_LINES_PER_SPEAKER]]), int)


@lru_cache(maxsize=1)
def _network(config: JobConfig) -> "CamPlusPlus":
    from facetracks.sound.campplus import CamPlusPlus  # Slow to import, and only workers need it.

    assert config.models
    return CamPlusPlus(config.models / CAMPPLUS.name, bf16=config.settings.bf16)


def _describe(job: _Job, config: JobConfig, progress: Listener) -> None:
    from facetracks.sound.line_voices import describe_lines

    episode, stream = job.record.episode, job.record.video_info.sound_stream
    spans = np.array([(job.speech[number].start, job.speech[number].end) for number in job.numbers])

    def report(done: float) -> None:
        progress(Progress(episode.name, "listening", done, spans.max()))

    assert stream is not None
    vectors, seconds = describe_lines(episode.video, stream, spans, _network(config), report)
    Store(config.out).save(job.key, HeardLines(job.numbers, vectors.astype(np.float16), seconds, job.after_dash))
