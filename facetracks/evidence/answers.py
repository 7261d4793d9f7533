"""Find the tracks that the user's corrections point at."""

from collections.abc import Sequence
from dataclasses import fields, replace

import numpy as np

from facetracks.arrays import overlaps
from facetracks.footage import Footage
from facetracks.store.corrections import Correction, Place

NOT_A_FACE = ""
_PLACE_SECONDS = 0.5
_MIN_OVERLAP = 0.3
_BORROWED_QUALITY = 1e-3  # Marks a view taken from the other half of a split track.


def _picture(footage: Footage) -> np.ndarray:
    return np.array([footage.width, footage.height] * 2)


def places_of(footage: Footage, track: int, at: float | None = None) -> tuple[Place, ...]:
    """Where a track is twice a second, or in its first frame from `at` on."""
    times, boxes = footage.time[footage.rows(track)], footage.box[footage.rows(track)] / _picture(footage)
    if at is None:
        count = int((times[-1] - times[0]) / _PLACE_SECONDS) + 1
        rows = ((np.arange(count) + 0.5) / count * len(times)).astype(int)
    else:
        rows = np.searchsorted(times, [at - 1e-3]).clip(max=len(times) - 1)
    return tuple(map(tuple, np.column_stack([times[rows], boxes[rows]]).round(4).tolist()))


def tracks_at(footage: Footage, places: Sequence[Place]) -> list[int]:
    """The tracks that hold most of the places that fall within their time."""
    times, boxes = np.array(places)[:, 0], np.array(places)[:, 1:] * _picture(footage)
    near = np.flatnonzero((footage.track_starts <= times.max() + 1e-3) & (footage.track_ends > times.min()))
    if not len(near):
        return []
    during = (footage.track_starts[near, None] <= times + 1e-3) & (footage.track_ends[near, None] > times + 1e-3)
    fit = overlaps(footage.boxes_at(near[:, None], times), boxes) * during
    held = (fit >= _MIN_OVERLAP) & (fit == fit.max(axis=0))
    return near[held.sum(axis=1) * 2 > during.sum(axis=1)].tolist()


def find_answers(footage: Footage, corrections: Sequence[Correction]) -> dict[int, str]:
    """The user's name for each corrected track, or NOT_A_FACE."""
    return {
        track: correction.name if correction.kind == "name" else NOT_A_FACE
        for correction in corrections
        if correction.kind in ("name", "not_face")
        for track in tracks_at(footage, correction.places)
    }


def split_tracks(footage: Footage, corrections: Sequence[Correction]) -> tuple[Footage, np.ndarray]:
    """The footage with the user's splits made, and the pairs of halves. Second halves are added as new tracks."""
    halves = []
    for correction in corrections:
        if correction.kind == "split":
            time = correction.places[0][0] - 1e-3
            for track in tracks_at(footage, correction.places[:1]):
                if footage.track_starts[track] < time <= footage.time[footage.rows(track)][-1]:
                    halves.append((track, footage.track_count))
                    footage = _split(footage, track, time)
    return footage, np.array(halves, int).reshape(-1, 2)


def _split(footage: Footage, track: int, time: float) -> Footage:
    new = footage.track_count
    row_track = np.where((footage.track == track) & (footage.time >= time), new, footage.track)
    rows = np.argsort(row_track, kind="stable")

    views = np.arange(len(footage.view_track))
    view_track = np.where((footage.view_track == track) & (footage.view_time >= time), new, footage.view_track)
    quality = footage.view_quality
    for half in {track, new} - set(view_track[footage.views(track)].tolist()):
        nearest = min(footage.views(track), key=lambda view: abs(footage.view_time[view] - time))
        views, view_track, quality = (
            np.append(views, nearest),
            np.append(view_track, half),
            np.append(quality, _BORROWED_QUALITY),
        )
    order = np.argsort(view_track, kind="stable")

    changes = {name: getattr(footage, name)[rows] for name in ("time", "box", "speaking", "lip_motion")}
    changes |= {f.name: getattr(footage, f.name)[views[order]] for f in fields(footage) if f.name.startswith("view_")}
    changes |= {"track": row_track[rows], "view_track": view_track[order], "view_quality": quality[order]}
    taken = set(footage.track_ids.tolist())
    label = next(str(number) for number in range(new, 2 * new + 1) if str(number) not in taken)
    return replace(footage, track_ids=np.append(footage.track_ids, label), **changes)
