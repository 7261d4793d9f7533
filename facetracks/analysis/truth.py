"""Truth files: which episode each belongs to, and which found box matches each of its samples."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from unicodedata import normalize

import numpy as np

from facetracks.core.arrays import best_in_group, overlaps, ranges
from facetracks.core.errors import FacetracksError, InputError
from facetracks.core.nouns import UNKNOWN
from facetracks.files.tables import numbered, read_table
from facetracks.text.names import name_key

SUFFIX = ".truth.csv"
MIN_OVERLAP = 0.3
MAX_SECONDS_APART = 0.05
MAX_BOXES_AT_ONCE = 5000  # Within reach of one sample: a crowd of 300 at 120 frames a second stays below it.
MISSED = -1
_PAIRS_AT_ONCE = 200_000

TruthPaths = Path | str | Iterable[Path | str]


@dataclass(frozen=True)
class NamedBoxes:
    """The rows of a truth file or of a faces.csv."""

    path: Path
    time: np.ndarray
    track: np.ndarray  # Counts from 0.
    box: np.ndarray
    name: np.ndarray  # A number among `names`.
    names: list[str]  # As written.
    confidence: np.ndarray


class PersonNumbers:
    """Numbers names, so that spellings that differ only in case, accents and punctuation share a number."""

    STRANGER = 0

    def __init__(self) -> None:
        self.names = [UNKNOWN]  # The first spelling seen of each.
        self._numbers = {UNKNOWN: self.STRANGER, "": self.STRANGER}

    def numbers(self, names: Iterable[str]) -> np.ndarray:
        spellings, places = numbered(names)
        for name in spellings:
            if self._numbers.setdefault(name_key(name), len(self.names)) == len(self.names):
                self.names.append(name)
        return np.array([self._numbers[name_key(name)] for name in spellings], int)[places]


def read_named_boxes(path: Path, *, is_truth: bool) -> NamedBoxes:
    table = read_table(path, ("time", "track", "x", "y", "w", "h", "name"), () if is_truth else ("confidence",))
    box = np.stack([table.numbers(column) for column in "xywh"], axis=1)
    (_, track), (names, name) = numbered(table.text("track")), numbered(table.text("name"))
    confidence = table.numbers("confidence") if "confidence" in table else np.ones(len(table))
    table.refuse((confidence < 0) | (confidence > 1), "confidence must be from 0 to 1")
    if is_truth:
        if not len(table):
            raise InputError(path, "has no rows below its header")
        nameless = np.array([not name_key(text) for text in names])
        table.refuse(nameless[name], f"has no name; write {UNKNOWN} for a stranger, or leave the row out")
        table.refuse(table.columns["track"] == "", "the track is empty")
        table.refuse(box[:, 2:].min(axis=1) <= 0, "w and h must be more than 0")
    return NamedBoxes(path, table.numbers("time"), track, box, name, names, confidence)


def match_samples(truth: NamedBoxes, time: np.ndarray, box: np.ndarray) -> np.ndarray:
    """For each sample, the row of the found box that overlaps it most at that time, or MISSED."""
    order = np.argsort(time, kind="stable")
    starts = np.searchsorted(time[order], truth.time - MAX_SECONDS_APART, "left")
    stops = np.searchsorted(time[order], truth.time + MAX_SECONDS_APART, "right")
    counts = stops - starts
    if counts.max() > MAX_BOXES_AT_ONCE:
        cause = f"{counts.max():,} boxes were found at {truth.time[counts.argmax()]:g} s"
        raise InputError(truth.path, f"{cause}, and the limit is {MAX_BOXES_AT_ONCE:,}")
    matched = np.full(len(counts), MISSED)
    for block in np.array_split(np.arange(len(counts)), counts.sum() // _PAIRS_AT_ONCE + 1):
        owner, place = ranges(starts[block], stops[block])
        sample, row = block[owner], order[place]
        overlap = overlaps(truth.box[sample], box[row])
        best = best_in_group(overlap, sample)
        best = best[overlap[best] >= MIN_OVERLAP - 1e-9]  # `overlaps` errs low by less than this.
        matched[sample[best]] = row[best]
    return matched


def pair_truth(paths: TruthPaths, episodes: Sequence[str]) -> tuple[dict[str, Path], list[str]]:
    """Each episode's truth file, and notes on the files of a folder that were left out."""
    given = [Path(paths)] if isinstance(paths, Path | str) else list(map(Path, paths))
    if not given:
        raise FacetracksError("No truth file was given")
    paired: dict[str, Path] = {}
    notes = []
    for path in given:
        if not path.exists():
            raise InputError(path, "no such file or folder")
        files = _truth_files(path) if path.is_dir() else [path]
        owners = {file: _owner(file, episodes) for file in files}
        if not any(owners.values()):
            listed = ", ".join(episodes[:5]) + ", ..." * (len(episodes) > 5)
            raise InputError(path, f"fits no episode; truth files are named <episode>{SUFFIX}, for {listed}")
        for file, episode in owners.items():
            if episode is None:
                notes.append(f"{file} was left out: no episode has that name")
            elif not paired.setdefault(episode, file).samefile(file):
                raise InputError(file, f"belongs to {episode}, and so does {paired[episode]}; give one of them")
    return {episode: paired[episode] for episode in episodes if episode in paired}, notes


def _truth_files(folder: Path) -> list[Path]:
    return sorted(file for file in folder.rglob("*") if file.name.lower().endswith(SUFFIX) and file.name[:2] != "._")


def _owner(file: Path, episodes: Sequence[str]) -> str | None:
    """The episode of the file's name. Between several, the folders that the file is in decide."""
    if not file.name.lower().endswith(SUFFIX) and len(episodes) == 1:
        return episodes[0]
    *folders, name = (normalize("NFC", part).casefold() for part in file.absolute().parts)
    parts = [name.removesuffix(".csv").removesuffix(".truth"), *reversed(folders)]

    def shared_parts(episode: str) -> int:
        own = normalize("NFC", episode).casefold().split("/")[::-1]
        return next((depth for depth, (a, b) in enumerate(zip(own, parts, strict=False)) if a != b), len(own))

    depths = {episode: shared_parts(episode) for episode in episodes}
    deepest = max(depths.values())
    best = [episode for episode, depth in depths.items() if depth == deepest > 0]
    if len(best) > 1:
        raise InputError(file, f"fits both {best[0]} and {best[1]}; put it in folders named as its episode's are")
    return best[0] if best else None
