"""The files that every run writes. One that is already up to date is left as it is."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TextIO

from facetracks.core.progress import Listener, Progress
from facetracks.files.atomic import replacing, write_text
from facetracks.files.tables import write_table
from facetracks.output.report import REPORT_FILE, STUDY_FILES
from facetracks.store.record import RunRecord
from facetracks.store.results import EpisodeResult, FaceBox, Result
from facetracks.store.stages import Store, stage_key
from facetracks.text import write_speech

_TABLES = ("faces.csv", "tracks.csv", "speech.csv")


def write_run(run: RunRecord, result: Result, store: Store, progress: Listener) -> None:
    """Write a run's record and results, and delete the stored stages that it no longer needs."""
    progress(Progress("results", "writing"))
    run.save(store)
    write_results(result, store)
    progress(Progress("results", "writing", finished=True))
    store.tidy(folders=[episode.folder for episode in result.episodes])


def write_results(result: Result, store: Store | None = None) -> None:
    store = store or Store(result.out)
    for episode in result.episodes:
        content = episode.record.video_info.features_key, episode.record.script_key, episode.splits, episode.renames
        paths = [episode.folder / name for name in _TABLES]
        _refresh(store, paths, (*content, episode.tracks, episode.speakers), partial(_write_tables, episode))
    write_report(result, store)


def write_report(result: Result, store: Store) -> Path:
    path = result.out / REPORT_FILE

    def write() -> None:
        from facetracks.output.report.page import report_html  # Slow to import, and a second run writes nothing.

        write_text(path, report_html(result))

    _refresh(store, [path, *(result.out / name for name in STUDY_FILES.values())], result.key, write)
    return path


def _refresh(store: Store, paths: Sequence[Path], content: object, write: Callable[[], None]) -> None:
    def key() -> str:
        states = [path.is_file() and (path.stat().st_size, path.stat().st_mtime_ns) for path in paths]
        return stage_key("written", content, states)

    if not store.has(key()):
        write()
        store.save_json(key(), True)


@contextmanager
def csv_file(path: Path) -> Iterator[TextIO]:
    with replacing(path) as partial_path, partial_path.open("w", encoding="utf-8", newline="") as file:
        yield file


def _write_tables(episode: EpisodeResult) -> None:
    with csv_file(episode.folder / "faces.csv") as file:
        write_table(file, FaceBox._fields, ((f"{face.time:.3f}", *face[1:]) for face in episode.faces()))
    with csv_file(episode.folder / "tracks.csv") as file:
        rows = (
            (t.id, f"{t.start:.3f}", f"{t.end:.3f}", t.name, t.confidence, t.weak_label, t.source, t.cluster or "")
            for t in sorted(episode.tracks, key=lambda track: track.start)
        )
        write_table(file, ("track", "start", "end", "name", "confidence", "weak_label", "source", "cluster"), rows)
    with csv_file(episode.folder / "speech.csv") as file:
        write_speech(file, episode.speech)
