"""Find the tracks and lines that the user's corrections point at."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import fields, replace

import numpy as np

from facetracks.core.arrays import overlaps
from facetracks.core.features import EpisodeFeatures
from facetracks.core.nouns import Speech
from facetracks.store.corrections import Correction, Place

_PLACE_SECONDS = 0.5
_PLACE_REACH = 0.3  # Seconds on either side that a place stands for: half the step between two, and a frame.
_MIN_OVERLAP = 0.3
_SEEN_SHARE = 0.7
_SPAN_MARGINS = np.array([-0.01, 0.01])  # So that a line of no length can be found.
_BORROWED_QUALITY = 1e-3  # Marks a view taken from the other half of a split track.


def _picture(features: EpisodeFeatures) -> np.ndarray:
    return np.array([features.width, features.height] * 2)


def place_of(features: EpisodeFeatures, times: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    return np.column_stack([times, boxes / _picture(features)]).round(4)


def places_of(features: EpisodeFeatures, track: int, at: float | None = None) -> tuple[Place, ...]:
    """Where a track is twice a second, or in its first frame from `at` on."""
    times, boxes = features.time[features.rows(track)], features.box[features.rows(track)]
    if at is None:
        count = int((times[-1] - times[0]) / _PLACE_SECONDS) + 1
        rows = ((np.arange(count) + 0.5) / count * len(times)).astype(int)
    else:
        rows = np.searchsorted(times, [at - 1e-3]).clip(max=len(times) - 1)
    return tuple(map(tuple, place_of(features, times[rows], boxes[rows]).tolist()))


def fit_of_tracks(features: EpisodeFeatures, places: Sequence[Sequence[float]]) -> tuple[np.ndarray, ...]:
    """The tracks about the places' time. Then, for each with each place: whether it is on, and their overlap."""
    times, boxes = np.array(places)[:, 0], np.array(places)[:, 1:] * _picture(features)
    near = np.flatnonzero((features.track_starts <= times.max() + 1e-3) & (features.track_ends > times.min()))
    during = (features.track_starts[near, None] <= times + 1e-3) & (features.track_ends[near, None] > times + 1e-3)
    return near, during, overlaps(features.boxes_at(near[:, None], times), boxes) * during


def tracks_at(features: EpisodeFeatures, places: Sequence[Place]) -> list[int]:
    """The tracks that hold most of the places that fall within their time."""
    near, during, fit = fit_of_tracks(features, places)
    held = (fit >= _MIN_OVERLAP) & (fit == fit.max(axis=0, initial=0))
    return near[held.sum(axis=1) * 2 > during.sum(axis=1)].tolist()


def place_corrections(features: EpisodeFeatures, corrections: Sequence[Correction]) -> tuple[dict[int, int], int]:
    """For each corrected track, the number of the correction that holds; and how many corrections fit no track."""
    claims: dict[int, np.ndarray] = {}  # By track, the latest correction about each of its frames.
    unplaced = 0
    for number, correction in enumerate(corrections):
        tracks = tracks_at(features, correction.places) if correction.places else []
        unplaced += bool(correction.places) and not tracks
        for track in tracks if correction.kind in ("name", "not_face") else ():
            times = features.time[features.rows(track)]
            first, last = min(correction.places)[0] - _PLACE_REACH, max(correction.places)[0] + _PLACE_REACH
            claims.setdefault(track, np.full(len(times), -1))[(first <= times) & (times <= last)] = number
    # Several may be about different parts of a track, as after a split is undone. A name holds for the whole; "not a
    # face" does not remove more than the user saw.
    holding = {}
    for track, latest in claims.items():
        frames = Counter(latest[latest >= 0].tolist())
        named = [number for number in frames if corrections[number].kind == "name"]
        if named or frames.total() > _SEEN_SHARE * len(latest):
            holding[track] = max(named or frames, key=lambda number: (frames[number], number))
    return holding, unplaced


def lines_at(
    speech: Sequence[Speech], corrections: Sequence[Correction], min_overlap: float = _MIN_OVERLAP
) -> list[int | None]:
    """For each correction of a speaker, the line whose time is most like its span; None if none is much like it."""
    spans = np.array([(line.start, line.end) for line in speech]).reshape(-1, 2) + _SPAN_MARGINS
    lines = []
    for start, end in np.array([correction.span for correction in corrections]).reshape(-1, 2) + _SPAN_MARGINS:
        shared = np.minimum(spans[:, 1], end) - np.maximum(spans[:, 0], start)
        fit = shared / (np.maximum(spans[:, 1], end) - np.minimum(spans[:, 0], start))
        lines.append(int(fit.argmax()) if fit.max(initial=0) >= min_overlap else None)
    return lines


def split_tracks(features: EpisodeFeatures, corrections: Sequence[Correction]) -> tuple[EpisodeFeatures, np.ndarray]:
    """The features with the user's splits made, and the pairs of parts that meet. Later parts become new tracks."""
    halves: list[tuple[int, int]] = []
    for correction in corrections:
        if correction.kind == "split":
            time = correction.places[0][0] - 1e-3
            for track in tracks_at(features, correction.places[:1]):
                if features.track_starts[track] < time <= features.time[features.rows(track)][-1]:
                    new = features.track_count
                    halves = [*((new if first == track else first, second) for first, second in halves), (track, new)]
                    features = _split(features, track, time)
    return features, np.array(halves, int).reshape(-1, 2)


def _split(features: EpisodeFeatures, track: int, time: float) -> EpisodeFeatures:
    new = features.track_count
    row_track = np.where((features.track == track) & (features.time >= time), new, features.track)
    rows = np.argsort(row_track, kind="stable")

    views = np.arange(len(features.view_track))
    view_track = np.where((features.view_track == track) & (features.view_time >= time), new, features.view_track)
    quality = features.view_quality
    for half in {track, new} - set(view_track[features.views(track)].tolist()):
        nearest = min(features.views(track), key=lambda view: abs(features.view_time[view] - time))
        views, view_track, quality = (
            np.append(views, nearest),
            np.append(view_track, half),
            np.append(quality, _BORROWED_QUALITY),
        )
    order = np.argsort(view_track, kind="stable")

    changes = {name: getattr(features, name)[rows] for name in ("time", "box", "speaking", "lip_motion")}
    changes |= {f.name: getattr(features, f.name)[views[order]] for f in fields(features) if f.name.startswith("view_")}
    changes |= {"track": row_track[rows], "view_track": view_track[order], "view_quality": quality[order]}
    changes["face_probability"] = np.append(features.face_probability, features.face_probability[track : track + 1])
    taken = set(features.track_ids.tolist())
    label = next(str(number) for number in range(new, 2 * new + 1) if str(number) not in taken)
    return replace(features, track_ids=np.append(features.track_ids, label), **changes)
