"""The one function that runs the stages."""

from collections.abc import Callable
from pathlib import Path

from facetracks.core.errors import FacetracksError, InputError
from facetracks.core.progress import Listener, ignore
from facetracks.core.settings import Settings
from facetracks.execution.alignment import align_texts
from facetracks.execution.context import RunContext
from facetracks.execution.examples import example_faces
from facetracks.execution.extraction import extract_tracks
from facetracks.execution.naming import name_run
from facetracks.execution.voices import hear_voices
from facetracks.library import Library, find_episodes
from facetracks.output.result_files import write_run
from facetracks.store.cast import Cast
from facetracks.store.corrections import Corrections
from facetracks.store.results import Result
from facetracks.store.stages import Store
from facetracks.text import read_cast_list

DEFAULT_OUT = "facetracks-out"


def identify(
    path: Path | str,
    out: Path | str = DEFAULT_OUT,
    *,
    settings: Settings | None = None,
    models: Path | str | None = None,
    cast: Path | str | None = None,
    for_cast: bool = False,
    subtitles: Path | str | None = None,
    transcript: Path | str | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Listener = ignore,
    on_found: Callable[[Library], None] = lambda library: None,
) -> Result:
    """Name the faces of a video, a season, a show or a library, and write the results under `out`.

    Input that cannot be used is listed in the result's `problems`, and the rest is finished. If no video can be
    processed, FacetracksError is raised. `for_cast` describes voices even if every line has a speaker, so that
    `save_cast` can hold them. `on_found` is told what was paired and what was skipped, before any work begins.
    """
    context = RunContext(Store(out), settings or Settings(), models, jobs, scheduler, progress)
    library = find_episodes(path, subtitles=_path(subtitles), transcript=_path(transcript))
    on_found(library)
    saved_casts = {Path(cast): Cast.read(cast)} if cast else {}
    _check_inputs(Path(path), library, saved_casts, context)
    with context.store.exclusive():
        shows = extract_tracks(library.episodes, context)
        examples = {name: example_faces(show, saved_casts, context) for name, show in shows.items()}
        run = align_texts(shows, examples, context)
        run = hear_voices(run, context, for_cast=for_cast)
        result = name_run(context.store, run, progress)
        write_run(run, result, context.store, progress)
    return result


def _path(path: Path | str | None) -> Path | None:
    return None if path is None else Path(path)


def _check_inputs(path: Path, library: Library, saved_casts: dict[Path, Cast], context: RunContext) -> None:
    """Stop for a mistake before any time goes into decoding. Adds the cast lists and pairing problems to `context`."""
    out = context.store.out
    if not library.episodes:
        raise FacetracksError("\n".join(map(str, library.problems or [InputError(path, "holds no videos")])))
    if any(out.resolve() == episode.video.parent.resolve() for episode in library.episodes):
        raise InputError(out, "holds the videos; choose another folder for the results")
    for kind in (cast.kind for cast in saved_casts.values()):
        if kind != context.settings.vision.front_end and not kind.startswith("own"):
            raise FacetracksError(f"The cast was learnt with the {kind} front end; use `--front-end {kind}`")
    Corrections(out).read()
    context.problems.extend(library.problems)
    for cast_list in {episode.cast_list for episode in library.episodes if episode.cast_list}:
        context.cast_lists[cast_list] = read_cast_list(cast_list)
