"""Score a result, or the faces.csv files of an output folder, against truth."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from facetracks.analysis.scores import CharacterScore, Confusion, ReliabilityBin, Samples, Withholding
from facetracks.analysis.truth import NamedBoxes, PersonNumbers, TruthPaths, read_named_boxes, read_truth, stored_boxes
from facetracks.core.errors import InputError, log
from facetracks.files.atomic import is_ours, write_bytes, write_text
from facetracks.files.tables import read_table
from facetracks.output.exports.sources import result_of
from facetracks.output.plotting import reliability_plot
from facetracks.output.result_files import refresh_results
from facetracks.store.results import Result
from facetracks.store.stages import Store

FORMAT = 3
EVALUATION_FILE = "evaluation.json"
RELIABILITY_PLOT = "reliability.png"


@dataclass(frozen=True)
class Evaluation:
    """Shares are in per cent. What is not by episode is pooled over the episodes that have truth."""

    figures: dict[str, float]
    intervals: dict[str, tuple[float, float]]  # At 95%.
    episodes: dict[str, dict[str, float]]
    episode_intervals: dict[str, dict[str, tuple[float, float]]]
    episodes_without_truth: list[str]
    characters: list[CharacterScore]
    confusion: Confusion
    withholding: list[Withholding]
    reliability: list[ReliabilityBin]
    corrected_tracks: int  # Named by the user, in the episodes scored.
    notes: list[str]
    result_key: str | None  # The `key` of the result that was scored; None for files that are not a run's own.

    def to_json(self) -> str:
        content: dict[str, Any] = asdict(self)
        return json.dumps({"format": FORMAT} | content.pop("figures") | content, indent=1)


def evaluate(out: Result | Path | str, truth: TruthPaths, *, save: bool = True) -> Evaluation:
    """Score `out` against `<episode>.truth.csv` files, or folders of them.

    With `save`, the scores and the reliability plot are written to the folder `out`, and its report shows them.
    A `Result` is scored as it is in memory, and nothing is saved.
    """
    folder = None if isinstance(out, Result) else Path(out)
    result = out if isinstance(out, Result) else _stored_run(Path(out))
    stored = {episode.name: episode for episode in result.episodes} if result else {}
    folders = _episode_folders(folder) if folder and not stored else {name: one.folder for name, one in stored.items()}
    truths, notes = read_truth(truth, list(folders), result)

    people, parts, corrected, is_own = PersonNumbers(), {}, 0, bool(result)
    for name, true in truths.items():
        table = folders[name] / "faces.csv"
        if name in stored:
            faces = stored_boxes(stored[name])
            corrected += sum(track.source == "correction" for track in stored[name].tracks)
            # Parsing takes far longer than scoring, so a table that is as the run wrote it is not read.
            if folder and not is_ours(table) and not _are_equal(faces, read := read_named_boxes(table, is_truth=False)):
                notes.append(f"{name}/faces.csv has been edited, so the report leaves these scores out")
                faces, is_own = read, False
        else:
            faces = read_named_boxes(table, is_truth=False)
            corrected += _corrected_tracks(table.with_name("tracks.csv"))
        parts[name] = Samples.compare(true, faces, people)
        if not parts[name].found.any():
            notes.append(f"No box of {name} matches {true.path.name}; are times in seconds and boxes in pixels?")
    if corrected:
        notes.append(f"{corrected} of the tracks were named by corrections, which inflates these figures")

    pooled = Samples.joined(list(parts.values()))
    confusion = pooled.faces.confusion(people)
    evaluation = Evaluation(
        figures=pooled.figures(),
        intervals=pooled.intervals(),
        episodes={name: part.figures() for name, part in parts.items()},
        episode_intervals={name: part.intervals() for name, part in parts.items()},
        episodes_without_truth=[name for name in folders if name not in parts],
        characters=confusion.characters(),
        confusion=confusion,
        withholding=pooled.faces.withholding(),
        reliability=pooled.faces.reliability(),
        corrected_tracks=corrected,
        notes=notes,
        result_key=result.key if result and is_own else None,
    )
    if save and folder:
        plot = reliability_plot(evaluation.reliability, evaluation.figures["calibration_error"])
        write_bytes(folder / RELIABILITY_PLOT, plot)
        write_text(folder / EVALUATION_FILE, evaluation.to_json())
        if result:
            refresh_results(result)
    return evaluation


def _stored_run(out: Path) -> Result | None:
    if not Store(out).folder.is_dir():
        return None
    try:
        return result_of(out)
    except InputError as error:
        log.warning("The report is not updated: %s", error)
        return None


def _episode_folders(out: Path) -> dict[str, Path]:
    if not out.is_dir():
        raise InputError(out, "is not a folder of results")
    folders = sorted(path.parent for path in out.rglob("faces.csv"))
    if not folders:
        raise InputError(out, "holds no faces.csv; `facetracks run PATH --out OUT` writes one for each video")
    return {out.resolve().name if folder == out else folder.relative_to(out).as_posix(): folder for folder in folders}


def _corrected_tracks(path: Path) -> int:
    return read_table(path, ("track",), ("source",)).text("source").count("correction") if path.is_file() else 0


def _are_equal(faces: NamedBoxes, other: NamedBoxes) -> bool:
    """Up to the digits that faces.csv holds."""
    names = (np.array(one.names, str)[one.name] for one in (faces, other))
    numbers, others = (np.column_stack([one.time, one.box, one.confidence]) for one in (faces, other))
    return np.array_equal(*names) and np.allclose(numbers, others, rtol=0, atol=2e-3)
