"""Score the faces.csv files of an output folder against truth files."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from facetracks.analysis.scores import CharacterScore, Confusion, ReliabilityBin, Samples, Withholding
from facetracks.analysis.truth import NamedBoxes, PersonNumbers, TruthPaths, pair_truth, read_named_boxes
from facetracks.core.errors import InputError
from facetracks.execution.naming import load
from facetracks.files.atomic import write_bytes, write_text
from facetracks.files.tables import read_table
from facetracks.output.plotting import reliability_plot
from facetracks.output.result_files import write_results
from facetracks.store.results import EpisodeResult, Result
from facetracks.store.stages import Store

FORMAT = 2
EVALUATION_FILE = "evaluation.json"
RELIABILITY_PLOT = "reliability.png"


@dataclass(frozen=True)
class Evaluation:
    """Shares are in per cent. All but `episodes` is pooled over the episodes that have truth."""

    figures: dict[str, float]
    episodes: dict[str, dict[str, float]]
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


def evaluate(out: Path | str, truth: TruthPaths, *, save: bool = True) -> Evaluation:
    """Score `out` against `<episode>.truth.csv` files, or folders of them.

    With `save`, the scores and the reliability plot are written to `out`, and its report shows them.
    """
    out = Path(out)
    result, notes = _stored_run(out)
    stored = {episode.name: episode for episode in result.episodes} if result else {}
    folders = {name: out / name for name in stored} or _episode_folders(out)
    files, left_out = pair_truth(truth, list(folders))
    notes += left_out

    people, parts, corrected = PersonNumbers(), {}, 0
    for name, file in files.items():
        faces = read_named_boxes(folders[name] / "faces.csv", is_truth=False)
        parts[name] = Samples.compare(read_named_boxes(file, is_truth=True), faces, people)
        corrected += _corrected_tracks(folders[name] / "tracks.csv")
        if result and not _is_as_stored(faces, stored[name]):
            notes.append(f"{faces.path} is not as the stored run would write it, so the report leaves these scores out")
            result = None
        if not parts[name].found.any():
            notes.append(f"No box of {name} matches {file}; are its times in seconds and its boxes in pixels?")
    if corrected:
        notes.append(f"{corrected} of the tracks were named by corrections, which inflates these figures")

    pooled = Samples.joined(list(parts.values()))
    confusion = pooled.faces.confusion(people)
    evaluation = Evaluation(
        figures=pooled.figures(),
        episodes={name: part.figures() for name, part in parts.items()},
        characters=confusion.characters(),
        confusion=confusion,
        withholding=pooled.faces.withholding(),
        reliability=pooled.faces.reliability(),
        corrected_tracks=corrected,
        notes=notes,
        result_key=result.key if result else None,
    )
    if save:
        plot = reliability_plot(evaluation.reliability, evaluation.figures["calibration_error"])
        write_bytes(out / RELIABILITY_PLOT, plot)
        write_text(out / EVALUATION_FILE, evaluation.to_json())
        if result:
            write_results(result)
    return evaluation


def _stored_run(out: Path) -> tuple[Result | None, list[str]]:
    if not Store(out).folder.is_dir():
        return None, []
    try:
        return load(out), []
    except InputError as error:
        return None, [f"The report was not updated: {error}"]


def _episode_folders(out: Path) -> dict[str, Path]:
    if not out.is_dir():
        raise InputError(out, "is not a folder of results")
    folders = sorted(path.parent for path in out.rglob("faces.csv"))
    if not folders:
        raise InputError(out, "holds no faces.csv; `facetracks run PATH --out OUT` writes one for each video")
    return {out.resolve().name if folder == out else folder.relative_to(out).as_posix(): folder for folder in folders}


def _corrected_tracks(path: Path) -> int:
    return read_table(path, ("track",), ("source",)).text("source").count("correction") if path.is_file() else 0


def _is_as_stored(faces: NamedBoxes, episode: EpisodeResult) -> bool:
    stored = list(episode.faces())
    if [face.name for face in stored] != [faces.names[name] for name in faces.name.tolist()]:
        return False
    numbers = np.array([(face.time, face.x, face.y, face.w, face.h, face.confidence) for face in stored]).reshape(-1, 6)
    return np.allclose(numbers, np.column_stack([faces.time, faces.box, faces.confidence]), rtol=0, atol=1e-3)
