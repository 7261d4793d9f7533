"""Face tracks made elsewhere: a CSV of `time,track,x,y,w,h`, with `lip_motion` and `thread` if known."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from facetracks.core.errors import InputError
from facetracks.files.tables import Table, numbered, read_table

MAX_SECONDS = 7 * 86400.0
MAX_PIXELS = 1e6
MAX_DESCRIPTOR_LENGTH = 4096
TRUST = 0.9  # Stands for a detector's score.
_SYNONYMS = {
    "time": ("time_s", "seconds", "timestamp"),
    "track": ("track_id",),
    "x": ("left",),
    "y": ("top",),
    "w": ("width",),
    "h": ("height",),
}
_NO_THREAD = {"", "-1", "-", "nan", "na", "n/a", "#n/a", "none", "null"}


@dataclass(frozen=True)
class Boxes:
    # A row for each face in each frame, in the file's order.
    time: np.ndarray
    track: np.ndarray  # Counts from 0, in order of first appearance.
    box: np.ndarray  # x, y, width, height
    lip_motion: np.ndarray  # In any unit; NaN where not known.

    # A row for each track.
    ids: list[str]  # As written.
    thread: np.ndarray  # Tracks that hold one place in a repeated camera set-up share a number; -1 for none.

    def rows_by_track(self) -> list[np.ndarray]:
        """Each in order of time."""
        order = np.lexsort((self.time, self.track))
        return np.split(order, np.flatnonzero(np.diff(self.track[order])) + 1)


def read_boxes(path: Path | str) -> Boxes:
    table = read_table(path, ("time", "track", "x", "y", "w", "h"), ("lip_motion", "thread"), synonyms=_SYNONYMS)
    time = table.numbers("time")
    box = np.stack([table.numbers(column) for column in "xywh"], axis=1)
    lip_motion = table.numbers("lip_motion", blank=np.nan) if "lip_motion" in table else np.full(len(table), np.nan)
    ids, track = numbered(table.text("track"))

    table.refuse(table.columns["track"] == "", "the track is empty")
    table.refuse(np.abs(time) > MAX_SECONDS, "the time is more than a week; give seconds from the video's start")
    table.refuse(box[:, 2:].min(axis=1) <= 0, "w and h must be more than 0")
    table.refuse(np.abs(box).max(axis=1) > MAX_PIXELS, f"the box is over the limit of {MAX_PIXELS:,.0f} pixels")
    return Boxes(time, track, box, lip_motion, ids, _threads(table, track, len(ids)))


def read_own_tracks(path: Path) -> Boxes:
    """Boxes that take the place of detection."""
    boxes = read_boxes(path)
    if not len(boxes.time):
        raise InputError(path, "holds no boxes; remove it to have faces detected")
    if boxes.box[:, 2:].max() <= 1:
        raise InputError(path, "no box is larger than 1 pixel; give pixels, not shares of the picture")
    return boxes


def read_descriptors(path: Path, box_count: int) -> np.ndarray:
    try:
        descriptors = np.lib.format.open_memmap(path, "r")
    except (OSError, ValueError, EOFError) as error:
        raise InputError(path, f"not an array of numbers saved by numpy.save ({error})") from error
    if fault := fault_of_descriptors(descriptors, box_count, "boxes"):
        raise InputError(path, fault)
    return descriptors


def fault_of_descriptors(descriptors: np.ndarray, count: int, items: str) -> str:
    """Empty if the array describes `count` items."""
    if descriptors.ndim != 2 or len(descriptors) != count:
        return f"the array has the shape {descriptors.shape}, and needs a row for each of {count} {items}"
    if not 2 <= descriptors.shape[1] <= MAX_DESCRIPTOR_LENGTH:
        return f"descriptors have {descriptors.shape[1]} numbers; 2 to {MAX_DESCRIPTOR_LENGTH} work"
    if descriptors.dtype.kind not in "fiu" or not np.isfinite(descriptors).all():
        return "the array holds values that are not finite numbers"
    if not (filled := descriptors.any(axis=1)).all():
        return f"row {filled.argmin()} (from 0) is all zeros, which describes no face"
    return ""


def _threads(table: Table, track: np.ndarray, track_count: int) -> np.ndarray:
    thread = np.full(track_count, -1)
    if "thread" in table:
        numbers: dict[str, int] = {}
        names = (name.casefold().removesuffix(".0") for name in table.text("thread"))
        by_row = np.array([-1 if name in _NO_THREAD else numbers.setdefault(name, len(numbers)) for name in names], int)
        np.maximum.at(thread, track, by_row)
        table.refuse((by_row >= 0) & (by_row != thread[track]), "this track is in another thread on another line")
    return thread
