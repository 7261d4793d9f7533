"""The files that every run writes. One that is already up to date is left as it is."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TextIO

from facetracks.core.errors import OutputError, log
from facetracks.core.progress import Listener, Progress, ignore
from facetracks.files.atomic import is_edited, remove, remove_empty_folders, replacing, write_text
from facetracks.files.tables import row_text, write_table
from facetracks.output.report import REPORT_FILE, STUDY_FILES
from facetracks.output.study_mark import mark_study_page
from facetracks.store.record import RunRecord
from facetracks.store.results import EpisodeResult, FaceBox, Result
from facetracks.store.stages import Store, fingerprint, stage_key
from facetracks.text import write_speech

_TABLES = ("faces.csv", "tracks.csv", "speech.csv")


def write_run(run: RunRecord, before: RunRecord, result: Result, store: Store, progress: Listener = ignore) -> None:
    """Write a run's record and results, and delete the tables and stored stages that it no longer needs."""
    progress(Progress("results", "writing"))
    for name in {record.episode.name for record in before.episodes} - {episode.name for episode in result.episodes}:
        _remove_tables(store.out, Path(name))
    run.save(store)
    write_results(result, store)
    progress(Progress("results", "writing", finished=True))
    store.tidy(folders=[episode.folder for episode in result.episodes])


def _remove_tables(out: Path, folder: Path) -> None:
    for path in (out / folder / name for name in _TABLES):
        if path.exists() and not remove(path):
            log.warning("%s is no longer part of the results. It stays, since you may have edited it.", path)
    remove_empty_folders(out, out / folder)


def write_results(result: Result, store: Store | None = None, *, leave_edits: bool = False) -> None:
    """An edited file is kept under another name. With `leave_edits` it stays in place until the result changes."""
    store = store or Store(result.out)
    for episode in result.episodes:
        made_of = episode.record.video_info.features_key, episode.record.script_key, episode.splits, episode.renames
        paths, content = [episode.folder / name for name in _TABLES], (*made_of, episode.tracks, episode.speakers)
        _refresh(store, paths, content, partial(_write_tables, episode), leave_edits)
    write_report(result, store, leave_edits=leave_edits)


def refresh_results(result: Result) -> None:
    """Catch up on what a killed command left stale. For commands that only read, so OUT may be read-only."""
    try:
        write_results(result, leave_edits=True)
    except OutputError as error:
        log.warning("The tables may be out of date. %s", error)


def write_report(result: Result, store: Store, *, leave_edits: bool = False) -> Path:
    path = result.out / REPORT_FILE

    def write() -> None:
        from facetracks.output.report.page import report_html  # Slow to import, and a second run writes nothing.

        write_text(path, report_html(result))
        mark_study_page(result)

    studies = file_states([result.out / name for name in STUDY_FILES.values()])
    _refresh(store, [path], (result.key, studies), write, leave_edits)
    return path


def _refresh(
    store: Store, paths: Sequence[Path], content: object, write: Callable[[], None], leave_edits: bool
) -> None:
    key, wanted = stage_key("written", str(paths[0].relative_to(store.out))), fingerprint(content)

    def is_fresh() -> bool:
        written, states = store.load_json(key) or (None, None)
        return written == wanted and (states == file_states(paths) or (leave_edits and any(map(is_edited, paths))))

    if not is_fresh():
        with store.writing():  # Or the states could be those of another command's files.
            if not is_fresh():
                write()
                store.save_json(key, (wanted, file_states(paths)))


def file_states(paths: Sequence[Path]) -> str:
    return fingerprint([path.is_file() and (path.stat().st_size, path.stat().st_mtime_ns) for path in paths])


@contextmanager
def csv_file(path: Path) -> Iterator[TextIO]:
    with replacing(path) as partial_path, partial_path.open("w", encoding="utf-8", newline="") as file:
        yield file


def _write_tables(episode: EpisodeResult) -> None:
    with csv_file(episode.folder / "faces.csv") as file:
        file.write(row_text(FaceBox._fields))
        file.writelines(_face_rows(episode))
    with csv_file(episode.folder / "tracks.csv") as file:
        rows = (
            (t.id, f"{t.start:.3f}", f"{t.end:.3f}", t.name, t.confidence, t.weak_label, t.source, t.cluster or "")
            for t in sorted(episode.tracks, key=lambda track: track.start)
        )
        write_table(file, ("track", "start", "end", "name", "confidence", "weak_label", "source", "cluster"), rows)
    with csv_file(episode.folder / "speech.csv") as file:
        write_speech(file, episode.speech)


def _face_rows(episode: EpisodeResult) -> Iterator[str]:
    """A season has millions, so a track's cells are quoted once."""
    cells = {one.id: (row_text([one.id])[:-1], row_text([one.name, one.confidence])) for one in episode.tracks}
    for time, track, x, y, w, h, _, _ in episode.faces():
        head, tail = cells[track]
        yield f"{time:.3f},{head},{x:.1f},{y:.1f},{w:.1f},{h:.1f},{tail}"
