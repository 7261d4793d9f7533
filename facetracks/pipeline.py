"""The one function that runs the stages."""

from collections import defaultdict
from dataclasses import replace
from importlib import import_module
from pathlib import Path

from facetracks.core.errors import FacetracksError, InputError
from facetracks.core.nouns import Episode
from facetracks.core.progress import Listener, Progress, ignore
from facetracks.core.settings import Settings
from facetracks.execution.examples import photographed_cast, store_examples
from facetracks.execution.jobs import JobConfig
from facetracks.execution.naming import name_run
from facetracks.execution.scripts import write_scripts
from facetracks.execution.watching import Outcome, usable_cores, watch_all
from facetracks.library import Library, find_episodes
from facetracks.output.result_files import write_results
from facetracks.store.cast import Cast
from facetracks.store.corrections import Corrections
from facetracks.store.record import RunRecord, ShowRecord, VideoInfo
from facetracks.store.results import Result
from facetracks.store.stages import Store

DEFAULT_OUT = "facetracks-out"


def identify(
    path: Path | str,
    out: Path | str = DEFAULT_OUT,
    *,
    settings: Settings | None = None,
    models: Path | str | None = None,
    cast: Path | str | None = None,
    subtitles: Path | str | None = None,
    transcript: Path | str | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Listener = ignore,
) -> Result:
    """Name the faces of a video, a season, a show or a library, and write the results under `out`.

    Input that cannot be used is listed in the result's `problems`, and the rest is finished. If no video can be
    processed, FacetracksError is raised.
    """
    settings, store = settings or Settings(), Store(out)
    library = find_episodes(path, subtitles=_path(subtitles), transcript=_path(transcript))
    saved = Cast.read(cast) if cast else None
    _check_before_decoding(Path(path), library, store, saved, settings)
    config = JobConfig(store.out, settings.vision, threads=min(jobs or usable_cores(), usable_cores()))
    run = RunRecord(settings, [], {}, list(library.problems))

    with store.exclusive():
        outcomes = watch_all(library.episodes, config, models, scheduler, progress, meanwhile=_import_naming)
        for name, show in _shows(library.episodes, outcomes, run.problems).items():
            first, kind = show[0][0], show[0][1].descriptor_kind
            photos, faults = (
                photographed_cast(store, first.cast_photos, config, models, progress)
                if first.cast_photos
                else (None, [])
            )
            casts = _comparable({first.cast_photos: photos, cast: saved}, kind, faults)
            example_keys, known_names = store_examples(store, casts, first)
            records, merges, text_faults = write_scripts(store, show, known_names, progress)
            run.episodes.extend(records)
            run.shows[name] = ShowRecord(example_keys, tuple(merges))
            run.problems.extend(faults + text_faults)
        if not run.episodes:
            raise run.problems[0] if len(run.problems) == 1 else FacetracksError("\n".join(map(str, run.problems)))
        result = name_run(store, run, progress)
        progress(Progress("results", "writing"))
        run.save(store)
        write_results(result, store)
        progress(Progress("results", "writing", finished=True))
        store.tidy(folders=[episode.folder for episode in result.episodes])
    return result


def _path(path: Path | str | None) -> Path | None:
    return None if path is None else Path(path)


def _import_naming() -> None:
    """Takes a second, which is better spent while the videos are being watched."""
    import_module("facetracks.naming.name_tracks")


def _check_before_decoding(path: Path, library: Library, store: Store, saved: Cast | None, settings: Settings) -> None:
    if not library.episodes:
        raise FacetracksError("\n".join(map(str, library.problems or [InputError(path, "holds no videos")])))
    if any(store.out.resolve() == episode.video.parent.resolve() for episode in library.episodes):
        raise InputError(store.out, "holds the videos; choose another folder for the results")
    if saved and saved.kind != settings.vision.front_end and not saved.kind.startswith("own"):
        raise FacetracksError(f"The cast was learnt with the {saved.kind} front end; use `--front-end {saved.kind}`")
    Corrections(store.out).read()
    for cast_list in {episode.cast_list for episode in library.episodes if episode.cast_list}:
        import_module("facetracks.text").read_cast_list(cast_list)


def _shows(
    episodes: list[Episode], outcomes: list[Outcome], problems: list[InputError]
) -> dict[str, list[tuple[Episode, VideoInfo]]]:
    """Group the episodes that could be watched, and add what went wrong to `problems`."""
    shows: dict[str, list[tuple[Episode, VideoInfo]]] = defaultdict(list)
    for episode, outcome in zip(episodes, outcomes, strict=True):
        if isinstance(outcome, InputError):
            problems.append(outcome)
            continue
        if outcome.damage:
            problems.append(InputError(episode.video, outcome.damage))
        if shows[episode.show] and shows[episode.show][0][1].descriptor_kind != outcome.descriptor_kind:
            problems.append(
                InputError(episode.video, "has other descriptors than its show, and is named apart from it")
            )
            episode = replace(episode, show=f"{episode.show} ({outcome.descriptor_kind} descriptors)")
        shows[episode.show].append((episode, outcome))
    return shows


def _comparable(casts: dict[Path | str | None, Cast | None], kind: str, problems: list[InputError]) -> list[Cast]:
    found = {source: cast for source, cast in casts.items() if source and cast}
    problems += [
        InputError(source, f"cannot be compared with {kind} descriptors")
        for source, cast in found.items()
        if cast.kind != kind
    ]
    return [cast for cast in found.values() if cast.kind == kind]
