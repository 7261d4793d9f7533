"""Turn names changed in ELAN into corrections."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from facetracks.core.errors import FacetracksError, InputError
from facetracks.core.nouns import NOT_A_FACE, clock
from facetracks.execution.naming import load
from facetracks.output.exports.elan_edits import read_edits
from facetracks.output.exports.sources import result_of
from facetracks.output.result_files import write_results
from facetracks.store.corrections import Correction, Corrections
from facetracks.store.ownership import address, by_show, homes_of
from facetracks.store.results import Result
from facetracks.store.stages import Store
from facetracks.store.typed_names import cast_names, identity, spelled


@dataclass(frozen=True)
class Renaming:
    episode: str
    start: float
    old_name: str  # As exported.
    name: str  # Or NOT_A_FACE.


@dataclass(frozen=True)
class Imported:
    result: Result  # Named again, with the corrections.
    renamings: list[Renaming] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    paths: list[Path] = field(default_factory=list)  # The files that were written.


def import_elan(out: Result | Path | str, files: Path | str | Iterable[Path | str]) -> Imported:
    """Store what was renamed in the files as one action, and write the results anew.

    If any file cannot be used, nothing is stored. Renamings that are already stored are not stored again.
    """
    result = result_of(out)
    imported, corrections = Imported(result), Corrections(result.out)
    own = by_show(Store(result.out), [episode.record for episode in result.episodes], corrections.read())
    stored = {(show, c.video, c.places): (c.kind, c.name) for show in own for c in own[show] if c.kind != "split"}
    new: dict[tuple, tuple[Correction, Renaming, Path]] = {}
    for path in map(Path, [files] if isinstance(files, Path | str) else files):
        for correction, renaming in _read(result, path, imported.warnings):
            face = correction.show, correction.video, correction.places
            _, first, other = new.setdefault(face, (correction, renaming, path))
            if first.name != renaming.name:
                cause = f"names the face at {clock(first.start)} {renaming.name!r}, and {other} names it {first.name!r}"
                raise InputError(path, cause)
    fresh = [(c, renaming) for face, (c, renaming, _) in new.items() if stored.get(face) != (c.kind, c.name)]
    before = _states(result)
    if fresh:
        corrections.add(correction for correction, _ in fresh)
        imported.renamings.extend(renaming for _, renaming in fresh)
    write_results(result := load(result.out))
    return replace(imported, result=result, paths=sorted(path for path, *_ in _states(result) - before))


def _states(result: Result) -> set[tuple[Path, int, int]]:
    """Each file's inode and time, to find those that were rewritten: up-to-date ones are left alone."""
    folders = result.out, *(episode.folder for episode in result.episodes)
    files = ((path, path.stat()) for folder in folders for path in folder.glob("[!.]*") if path.is_file())
    return {(path, status.st_ino, status.st_mtime_ns) for path, status in files}


def _read(result: Result, path: Path, warnings: list[str]) -> Iterable[tuple[Correction, Renaming]]:
    edits = read_edits(path)
    exported = Correction(
        "name", episode=edits.episode, video=edits.video, duration=edits.duration, places=edits.places
    )
    homes = homes_of(Store(result.out), [episode.record for episode in result.episodes], [exported])
    if not homes:
        raise InputError(path, f"is of {edits.episode}, and that video is not in {result.out}")
    record = next((home for home in homes if home.episode.name == edits.episode), homes[0])
    show = next(show for show in result.shows if show.name == record.episode.show)
    blank = Correction("name", **address(Store(result.out), record))
    warnings += (f"{path}: {note}" for note in edits.notes)
    for face, typed in edits.renamed:
        start = face.annotation.start_ms / 1000
        if typed.casefold() == NOT_A_FACE:
            name, correction = NOT_A_FACE, replace(blank, kind="not_face", places=face.places)
        else:
            try:
                name = spelled(show, typed if typed in cast_names(show) else show.shown.get(typed, typed))
            except FacetracksError as error:
                raise InputError(path, f"at {clock(start)}: {error}") from error
            correction = replace(blank, name=name, places=face.places, **identity(show, name))
        if name != face.annotation.value:  # Else only its letter case was changed.
            yield correction, Renaming(record.episode.name, start, face.annotation.value, name)
