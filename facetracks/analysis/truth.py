"""Truth: which episode each file belongs to, and which found box matches each of its samples."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import product
from pathlib import Path
from unicodedata import normalize

import numpy as np

from facetracks.analysis.checks import CHECKS_FILE, TRUTH_COLUMNS, as_shown, copy_path, is_copy, read_checks, truth_rows
from facetracks.core.arrays import best_in_group, overlaps, ranges
from facetracks.core.errors import FacetracksError, InputError
from facetracks.core.nouns import UNKNOWN
from facetracks.files.tables import Table, numbered, read_table
from facetracks.store.corrections import Correction
from facetracks.store.results import EpisodeResult, Result, ShowResult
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
    table = read_table(path, TRUTH_COLUMNS, () if is_truth else ("confidence",))
    box = np.stack([table.numbers(column) for column in "xywh"], axis=1)
    (_, track), (names, name) = numbered(table.text("track")), numbered(table.text("name"))
    confidence = table.numbers("confidence") if "confidence" in table else np.ones(len(table))
    table.refuse((confidence < 0) | (confidence > 1), "confidence must be from 0 to 1")
    if is_truth:
        _refuse_gaps(table, names, name)
        table.refuse(box[:, 2:].min(axis=1) <= 0, "w and h must be more than 0")
    return NamedBoxes(path, table.numbers("time"), track, box, name, names, confidence)


def _refuse_gaps(table: Table, names: list[str], name: np.ndarray) -> None:
    if not len(table):
        raise InputError(table.path, "has no rows below its header")
    nameless = np.array([not name_key(text) for text in names])
    table.refuse(nameless[name], f"has no name; write {UNKNOWN} for a stranger, or leave the row out")
    table.refuse(table.columns["track"] == "", "the track is empty")


def _read_truth_file(path: Path, episode: EpisodeResult | None, notes: list[str]) -> NamedBoxes:
    """The user's own tracks keep their ids, so `track,name` is enough for them: each of their boxes is a sample."""
    if not (episode and episode.episode.boxes) or "x" in (table := read_table(path, ("track", "name"), ("x",))):
        return read_named_boxes(path, is_truth=True)
    names, name = numbered(table.text("name"))
    _refuse_gaps(table, names, name)
    ids = [label.removesuffix(".0") for label in table.text("track")]  # As a spreadsheet may write 7.
    given = dict(zip(ids, name.tolist(), strict=True))
    table.refuse(name != [given[label] for label in ids], "this track has another name on a later line")
    features = episode.record.video_info.features(episode.store)
    of_track = np.array([given.get(label.removesuffix(".0"), MISSED) for label in features.track_ids.tolist()], int)
    if not (found := int((of_track != MISSED).sum())):
        raise InputError(path, f"names no track of {episode.episode.boxes.name}")
    if found < len(given):
        notes.append(f"{len(given) - found} tracks of {path.name} are not in {episode.name}, and are left out")
    rows = np.flatnonzero(of_track[features.track] != MISSED)
    time, track, box = features.time[rows].round(3), features.track[rows], features.box[rows].astype(float).round(1)
    numbers = np.unique(track, return_inverse=True)[1]
    return NamedBoxes(path, time, numbers, box, of_track[track], names, np.ones(len(rows)))


def stored_boxes(episode: EpisodeResult) -> NamedBoxes:
    """The rows of faces.csv as the stored run would write them."""
    features = episode.features()
    place = np.full(features.track_count, MISSED)
    place[[track.index for track in episode.tracks]] = range(len(episode.tracks))
    rows = np.argsort(features.time, kind="stable")
    rows = rows[place[features.track[rows]] != MISSED]
    track, (names, name) = place[features.track[rows]], numbered(track.name for track in episode.tracks)
    confidence = np.array([track.confidence for track in episode.tracks])
    time, box = features.time[rows].round(3), features.box[rows].astype(float).round(1)
    return NamedBoxes(episode.folder / "faces.csv", time, track, box, name[track], names, confidence[track])


def checked_boxes(path: Path, show: ShowResult, episode: EpisodeResult, answers: list[Correction]) -> NamedBoxes:
    """The truth that answers of Check accuracy give. At least one must be a name."""
    rows = truth_rows(episode, as_shown(show, answers))
    time, action, *box, given = zip(*rows, strict=True)
    (_, track), (names, name) = numbered(map(str, action)), numbered(given)
    return NamedBoxes(path, np.array(time, float), track, np.column_stack(box), name, names, np.ones(len(rows)))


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


def read_truth(
    paths: TruthPaths, episodes: Sequence[str], result: Result | None
) -> tuple[dict[str, NamedBoxes], list[str]]:
    """Each episode's truth, under the names that people have in the stored result, and notes."""
    files, notes = pair_truth(paths, episodes, result)
    held = {episode.name: episode for episode in result.episodes} if result else {}
    truth = {
        name: _read_truth_file(file, held.get(name), notes) for name, file in files.items() if not _is_checks(file)
    }
    if result:
        answers = {file: read_checks(result, file) for file in set(files.values()) if _is_checks(file)}
        for show in result.shows:
            for episode in (episode for episode in show.episodes if episode.name in files):
                if (file := files[episode.name]) in answers:
                    truth[episode.name] = checked_boxes(file, show, episode, answers[file][episode.name])
                else:
                    truth[episode.name] = _renamed(truth[episode.name], show, notes)
                notes += _unwatched(truth[episode.name], episode)
    return {name: truth[name] for name in files}, list(dict.fromkeys(notes))


def pair_truth(
    paths: TruthPaths, episodes: Sequence[str], result: Result | None = None
) -> tuple[dict[str, Path], list[str]]:
    """Each episode's truth file, and notes on the files of a folder that were left out.

    With a result, that may be the file of Check accuracy's answers.
    """
    given = [Path(paths)] if isinstance(paths, Path | str) else list(map(Path, paths))
    if not given:
        raise FacetracksError("No truth file was given")
    paired: dict[str, Path] = {}
    notes = []
    for path in given:
        if not path.exists():
            raise InputError(path, "no such file or folder")
        files = _truth_files(path) if path.is_dir() else [path]
        owners = {file: _owner(file, episodes) for file in files if not _is_checks(file)}
        notes += [f"{file.name} was left out: no episode has that name" for file, name in owners.items() if not name]
        pairs = [(name, file) for file, name in owners.items() if name]
        pairs = _with_checks(result, pairs, [*filter(_is_checks, files)]) if result else pairs
        if not (pairs := [(name, file) for name, file in pairs if name in episodes]):
            listed = ", ".join(episodes[:5]) + ", ..." * (len(episodes) > 5)
            hint = f"truth files are named <episode>{SUFFIX}, for {listed}"
            raise InputError(path, f"fits no episode; {'it names none of their faces' if _is_checks(path) else hint}")
        for name, file in pairs:
            if not paired.setdefault(name, file).samefile(file):
                raise InputError(file, f"belongs to {name}, and so does {paired[name]}; give one of them")
    return {episode: paired[episode] for episode in episodes if episode in paired}, notes


def _with_checks(result: Result, pairs: list[tuple[str, Path]], checks: list[Path]) -> list[tuple[str, Path]]:
    """Adds the episodes that `checks` name faces in. A copy of answers may lag, so the answers take its place."""
    episodes, own = {episode.name: episode for episode in result.episodes}, result.out / CHECKS_FILE
    answers = cache(partial(read_checks, result))
    copies = [
        (name, file)
        for name, file in pairs
        if file.resolve() == copy_path(episodes[name]).resolve() and is_copy(episodes[name], answers(own)[name])
    ]
    checked = [*((name, own) for name, _ in copies), *product(episodes, checks)]
    named = [(name, file) for name, file in checked if any(one.kind == "name" for one in answers(file)[name])]
    return [pair for pair in pairs if pair not in copies] + named


def _is_checks(path: Path) -> bool:
    return path.suffix == ".json"


def _renamed(truth: NamedBoxes, show: ShowResult, notes: list[str]) -> NamedBoxes:
    """People whom the truth tells apart stay apart, or a wrong merge would be scored as right."""
    in_use = {name_key(name) for name in (UNKNOWN, *show.shown.values())}
    renames = {name_key(old): new for old, new in show.renames.items() if name_key(old) not in in_use}
    keys = {name_key(name) for name in truth.names} | {UNKNOWN}
    claims = Counter(name_key(renames.get(key, key)) for key in keys)
    renames = {key: new for key, new in renames.items() if claims[name_key(new)] == 1}
    names = [renames.get(name_key(name), name) for name in truth.names]
    notes += [
        f"The truth's {old} counts as {new}, as renamed"
        for old, new in zip(truth.names, names, strict=True)
        if old != new
    ]
    return replace(truth, names=names)


def _unwatched(truth: NamedBoxes, episode: EpisodeResult) -> list[str]:
    start, end = episode.record.vision.start or 0, episode.record.vision.end or np.inf
    outside = ((truth.time < start) | (truth.time > end)).sum()
    where = f"outside the part of {episode.name} that was run"
    return [f"The truth has {outside} of its {len(truth.time)} samples {where}; they count as missed"] * bool(outside)


def _truth_files(folder: Path) -> list[Path]:
    files = (file for file in folder.rglob("*") if file.name.lower().endswith(SUFFIX) and file.name[:2] != "._")
    return [*sorted(files), *folder.glob(CHECKS_FILE)]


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
