"""Face crops in a folder for each character and numbered person, as a training set.

A crop's file name ends in three hashes: of what it shows, of its folder, and a checksum of its path and bytes. The
first lets a later export move it to another folder without the video. The checksum tells our own crops from files that
the user has added, edited or moved, so no separate list can fall out of date.
"""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from facetracks.core.errors import InputError
from facetracks.core.labels import face_label
from facetracks.core.nouns import UNKNOWN, Track
from facetracks.core.progress import Listener, Progress
from facetracks.files.atomic import remove, remove_empty_folders, write_bytes
from facetracks.files.tables import table_text
from facetracks.output.exports.sources import watched_video
from facetracks.output.exports.spelling import distinct, file_name, folded
from facetracks.output.exports.written import Written
from facetracks.store.results import EpisodeResult, Result
from facetracks.store.stages import Store, fingerprint
from facetracks.vision.picture import Picture
from facetracks.vision.revisiting import pictures_at
from facetracks.vision.views import portrait_region

FORMAT = 1
PIXELS = 224  # What most image networks take.
CROPS_PER_TRACK = 3  # Higher: a larger set, of more near copies.
_JPEG_QUALITY = 95
_INDEX = "index.csv"
_COLUMNS = ("file", "name", "episode", "track", "time", "x", "y", "w", "h", "confidence", "source")
_CROP_NAME = re.compile(r"(?P<head>.*_(?P<shows>[0-9a-f]{10})[0-9a-f]{4})(?P<checksum>[0-9a-f]{6})\.jpg")


@dataclass(frozen=True)
class _Crop:
    track: Track
    time: float
    box: np.ndarray
    shows: str  # The code of the video, the time and the box.


def write_crops(result: Result, progress: Listener) -> Written:
    with Store(result.out).writing("crops"):  # Another export would delete the crops that this one is moving.
        return _write_crops(result, progress)


def _write_crops(result: Result, progress: Listener) -> Written:
    root, written = result.out / "crops", Written()

    def is_our_own(path: Path) -> bool:
        return bool(_our_own(root, path))

    old = {path: match["shows"] for path in sorted(root.rglob("*.jpg")) if (match := _our_own(root, path))}
    at_hand = {shows: path for path, shows in old.items()}
    rows, kept = [], dict[str, Path]()
    for episode, folders in _folders(result):
        for crop, jpeg in _pictures(episode, at_hand, written, progress):
            track, name = crop.track, face_label(crop.track)
            folder = folders[name]
            head = f"{file_name(episode.folder.name)}_{crop.time:08.2f}_{crop.shows}{fingerprint(folder)[:4]}"
            path = root / folder / f"{head}{_checksum(f'{folder}/{head}', jpeg)}.jpg"
            if path not in old:
                write_bytes(path, jpeg, recognise=is_our_own)
            kept[path.name] = path.parent
            place = round(crop.time, 3), *crop.box.round(1).tolist()
            rows.append((f"{folder}/{path.name}", name, episode.name, track.id, *place, track.confidence, track.source))
    for path in old:
        if path.name not in kept and remove(path, is_our_own):
            remove_empty_folders(root, path.parent)
    written.paths.extend(sorted(set(kept.values())))
    written.write(root / _INDEX, table_text(_COLUMNS, sorted(rows)))
    if not rows and not written.problems:
        written.warnings.append("No face has a name or a number, so there are no crops")
    return written


def _folders(result: Result) -> Iterator[tuple[EpisodeResult, dict[str, str]]]:
    """Each episode, and its characters' folders. Several shows each get a folder of their own."""

    def spell(name: str) -> str:
        return f"_{name}" if folded(name) == _INDEX else file_name(name)

    show_folders = distinct((show.name for show in result.shows), spell)
    for show in result.shows:
        prefix = f"{show_folders[show.name]}/" if len(result.shows) > 1 else ""
        folders = {name: prefix + folder for name, folder in distinct(show.screen_time(), spell).items()}
        for episode in show.episodes:
            yield episode, folders


def _checksum(place: str, jpeg: bytes) -> str:
    return hashlib.sha256(folded(place).encode(errors="replace") + jpeg).hexdigest()[:6]


def _our_own(root: Path, path: Path) -> re.Match[str] | None:
    if not (match := _CROP_NAME.fullmatch(path.name)) or path.is_symlink() or not path.is_file():
        return None
    place = f"{path.parent.relative_to(root).as_posix()}/{match['head']}"
    return match if _checksum(place, path.read_bytes()) == match["checksum"] else None


def _choose(episode: EpisodeResult) -> Iterator[_Crop]:
    features = episode.features()
    for track in episode.tracks:
        if face_label(track) == UNKNOWN:
            continue
        views = sorted(features.views(track.index), key=lambda view: -features.view_quality[view])
        rows = features.rows(track.index)
        times, boxes = features.time[rows], features.box[rows].astype(float)
        # After a split, a track's view can lie in the other half; then the nearest frame of its own is used.
        for row in sorted({int(np.abs(times - features.view_time[view]).argmin()) for view in views[:CROPS_PER_TRACK]}):
            time, box = float(times[row]), boxes[row]
            shows = fingerprint(FORMAT, episode.record.video_info.digest, time, box.tolist())[:10]
            yield _Crop(track, time, box, shows)


def _pictures(
    episode: EpisodeResult, at_hand: dict[str, Path], written: Written, progress: Listener
) -> Iterator[tuple[_Crop, bytes]]:
    """Crops that an earlier export made are read, and the others are cut from the video."""
    wanted: dict[float, list[_Crop]] = defaultdict(list)
    for crop in _choose(episode):
        if crop.shows in at_hand:
            yield crop, at_hand[crop.shows].read_bytes()
        else:
            wanted[crop.time].append(crop)
    if not wanted:
        return
    try:
        start = float(episode.features().frame_times[0])
        for time, picture in pictures_at(watched_video(episode), sorted(wanted), start):
            progress(Progress(episode.name, "writing", time, episode.record.video_info.duration))
            yield from ((crop, _cut(picture, crop.box)) for crop in wanted.pop(time))
        if wanted:
            raise InputError(episode.episode.video, f"{len(wanted)} of the frames to crop could not be found again")
    except InputError as problem:
        written.problems.append(problem)
    progress(Progress(episode.name, "writing", finished=True))


def _cut(picture: Picture, box: np.ndarray) -> bytes:
    region = portrait_region(box)
    side = PIXELS * min(4, max(1, round(region[0, 0] / PIXELS)))  # Large heads are averaged down, against aliasing.
    head = cv2.resize(picture.colour_crop(region, side, side), (PIXELS, PIXELS), interpolation=cv2.INTER_AREA)
    return cv2.imencode(".jpg", head, [cv2.IMWRITE_JPEG_QUALITY, _JPEG_QUALITY])[1].tobytes()
