"""Run the stages, which adds episodes to OUT; and take episodes out again."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

from facetracks.core.errors import FacetracksError, InputError
from facetracks.core.nouns import DEFAULT_OUT
from facetracks.core.progress import Listener, ignore
from facetracks.core.settings import Settings
from facetracks.execution.alignment import align_texts
from facetracks.execution.context import RunContext
from facetracks.execution.examples import example_faces, store_cast
from facetracks.execution.extraction import extract_tracks
from facetracks.execution.finding_links import links_by_show
from facetracks.execution.given_links import with_links
from facetracks.execution.growth import grow
from facetracks.execution.naming import name_run
from facetracks.execution.own_descriptors import Describe, FaceNetwork
from facetracks.execution.voices import hear_voices
from facetracks.files.links import read_links
from facetracks.library import Library, find_episodes
from facetracks.output.result_files import write_run
from facetracks.store.cast import Cast
from facetracks.store.corrections import Corrections
from facetracks.store.record import RunRecord
from facetracks.store.results import Result
from facetracks.store.stages import Store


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
    links: Path | str | None = None,
    face_network: Path | str | Describe | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Listener = ignore,
    on_found: Callable[[Library], None] = lambda library: None,
) -> Result:
    """Name the faces of a video, a season, a show or a library, and add the results to what `out` holds.

    The result is that of all of `out`. This run's input that cannot be used is listed in its `problems`, and the rest
    is finished. If no video can be processed, FacetracksError is raised.

    `for_cast` describes voices even if every line has a speaker, so that `save_cast` can hold them. `on_found` is
    told what was paired and what was skipped, before any work begins. docs/experiments.md describes `links` and
    `face_network`.
    """
    context = RunContext(store := Store(out), settings or Settings(), models, jobs, scheduler, progress)
    library = find_episodes(path, subtitles=_path(subtitles), transcript=_path(transcript))
    on_found(library)
    casts = {str(cast): Cast.read(cast)} if cast else {}
    link_rows = read_links(Path(links)) if links else []
    network = None if face_network is None else FaceNetwork.of(face_network, context.cores)
    _check_inputs(Path(path), library, casts.values(), context)
    with store.exclusive():
        held = RunRecord.held_in(store)
        growth = grow(held, extract_tracks(library.episodes, context, network), context)
        cast_keys = {file: store_cast(casts[file], store) for file in casts}
        saved = {name: cast_keys or growth.inherited(name).saved_casts for name in growth.shows}
        examples = {name: example_faces(show, saved[name], context) for name, show in growth.shows.items()}
        run = align_texts(growth.shows, examples, context)
        run = hear_voices(run, context, for_cast=for_cast)
        records = run.episodes + [record for record in growth.unchanged if record.episode.show in run.shows]
        linked = links_by_show(Path(links), link_rows, records, store) if links else {}
        for name, show in run.shows.items():
            given = linked.get(name, ()) if links else growth.inherited(name).links
            run.shows[name] = with_links(replace(show, saved_casts=saved[name]), given, records)
        result = name_run(store, whole := growth.whole(run), progress)
        write_run(whole, held, result, store, progress)
    return replace(result, problems=growth.own(run.problems, library.episodes), latest=tuple(growth.shows))


def drop_episodes(out: Path | str, names: str | Iterable[str]) -> list[str]:
    """Take episodes out of `out`, and return them. A name is an episode's, that of a folder above it, or a show's.

    Their unedited tables are deleted. Their corrections, exports and stored tracks stay.
    """
    store = Store(out)
    RunRecord.load(store)  # Refuses a folder without results, before the lock is made in it.
    with store.exclusive():
        held = RunRecord.load(store)
        dropped = held.episodes_called([names] if isinstance(names, str) else names)
        if not (rest := held.without(dropped)).episodes:
            raise FacetracksError(f"That is all that {out} holds; delete the folder, if you need nothing in it")
        write_run(rest, held, name_run(store, rest), store)
    return [record.episode.name for record in dropped]


def _path(path: Path | str | None) -> Path | None:
    return None if path is None else Path(path)


def _check_inputs(path: Path, library: Library, casts: Iterable[Cast], context: RunContext) -> None:
    """Stop for a mistake before any time goes into decoding. Adds the cast lists and pairing problems to `context`."""
    out = context.store.out
    if not library.episodes:
        raise FacetracksError("\n".join(map(str, library.problems or [InputError(path, "holds no videos")])))
    if any(out.resolve() == episode.video.parent.resolve() for episode in library.episodes):
        raise InputError(out, "holds the videos; choose another folder for the results")
    for kind in (cast.kind for cast in casts):
        if kind in ("neural", "classic") and kind != context.settings.vision.front_end:
            raise FacetracksError(f"The cast was learnt with the {kind} front end; use `--front-end {kind}`")
    Corrections(out).read()
    context.problems.extend(library.problems)
    for episode in library.episodes:
        context.read_cast_list(episode.cast_list)
