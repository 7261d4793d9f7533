"""Extract the face tracks of every episode that is not yet stored, on this machine's cores or on a Dask cluster."""

from collections.abc import Generator
from concurrent.futures import Future
from contextlib import closing
from dataclasses import replace
from functools import partial
from importlib import import_module

from facetracks.core.errors import FacetracksError, InputError, log
from facetracks.core.nouns import Episode
from facetracks.core.progress import Progress
from facetracks.execution.cluster import map_on_cluster
from facetracks.execution.context import RunContext, Show
from facetracks.execution.jobs import extract_episode, stored_video_info
from facetracks.execution.own_descriptors import (
    FaceNetwork,
    check_own_descriptors,
    from_boxes_alone,
    with_own_descriptors,
)
from facetracks.execution.worker import Worker, map_in_workers, report_progress, result_or_problem
from facetracks.store.record import VideoInfo

_Finished = Generator[tuple[Episode, Future], None, None]
_Outcomes = dict[Episode, VideoInfo | InputError | None]
_CORES_PER_VIDEO = 2  # Decoding and the networks each keep about one core busy.
_LATER_STAGES = "naming.name_tracks", "evidence.text_fit", "evidence.gather", "output.report.page"


def extract_tracks(episodes: list[Episode], context: RunContext, network: FaceNetwork | None = None) -> Show:
    """The episodes that could be read. Raises FacetracksError if there is none."""
    outcomes = {one: result_or_problem(partial(_without_decoding, one, context), one.video) for one in episodes}
    if waiting := [episode for episode in episodes if outcomes[episode] is None]:
        log.info("Decoding %d of %d episodes", len(waiting), len(episodes))
        with closing((_on_cluster if context.scheduler else _locally)(waiting, context)) as finished:
            for episode, future in finished:
                outcomes[episode] = result_or_problem(future.result, episode.video)
                context.progress(Progress(episode.name, "watching", finished=True))
    for episode, info in outcomes.items():
        if isinstance(info, VideoInfo):
            described = partial(with_own_descriptors, episode, info, network, context)
            outcomes[episode] = result_or_problem(described, episode.video)
    outcomes, problems = _without_copies(outcomes, context), context.problems
    problems.extend(outcome for outcome in outcomes.values() if isinstance(outcome, InputError))
    if not (found := [(episode, info) for episode, info in outcomes.items() if isinstance(info, VideoInfo)]):
        raise problems[0] if len(problems) == 1 else FacetracksError("\n".join(map(str, problems)))
    return found


def _without_decoding(episode: Episode, context: RunContext) -> VideoInfo | None:
    if not episode.has_video:
        return from_boxes_alone(episode, context)
    if not (info := stored_video_info(episode, context.settings.vision, context.store)):
        check_own_descriptors(episode)
    return info


def _without_copies(outcomes: _Outcomes, context: RunContext) -> _Outcomes:
    """Of identical videos, keep the one with the most texts, and then the shortest name."""
    originals: dict[str, Episode] = {}
    copies = set()
    for episode in sorted(outcomes, key=lambda one: (not one.subtitles, not one.transcript, len(one.name))):
        info = outcomes[episode]
        original = originals.setdefault(info.features_key, episode) if isinstance(info, VideoInfo) else episode
        if original is not episode:
            first = original.video.name if original.video.parent == episode.video.parent else original.video
            context.notes[original.show].append(f"{episode.video} is a copy of {first}, and is left out")
            copies.add(episode)
    return {episode: outcome for episode, outcome in outcomes.items() if episode not in copies}


def _locally(episodes: list[Episode], context: RunContext) -> _Finished:
    config = context.job_config()
    shares = max(1, context.cores // _CORES_PER_VIDEO)
    # A video's threads wait for each other a tenth of the time. One video more fills that, unless cores are limited.
    count = min(len(episodes), shares + (not context.max_cores and context.cores > 1))
    config = replace(config, threads=-(-context.cores // min(count, shares)))

    def start(worker: Worker, episode: Episode) -> Future:
        context.progress(Progress(episode.name, "watching"))
        future = worker.submit(extract_episode, episode, config, report_progress)
        if episode is episodes[count - 1]:  # All workers are busy, so this second of importing delays nothing.
            for module in _LATER_STAGES:
                import_module(f"facetracks.{module}")
        return future

    return map_in_workers(start, episodes, count, context.progress)


def _on_cluster(episodes: list[Episode], context: RunContext) -> _Finished:
    assert context.scheduler
    arguments = replace(context.job_config(), threads=1), report_progress
    return map_on_cluster(context.scheduler, extract_episode, episodes, arguments, context.progress)
