"""Features from the user's own descriptors: put into those of a video, or made from boxes alone."""

from dataclasses import replace

import cv2
import numpy as np

from facetracks.core.arrays import linked_groups, unit
from facetracks.core.features import EpisodeFeatures
from facetracks.files.boxes import TRUST, Boxes
from facetracks.vision.faces import Face
from facetracks.vision.views import ATTIRE_SHAPE, PORTRAIT_PIXELS, view_quality

_USUAL_FRAME_SECONDS = 0.04
_FRAME_SECONDS = 1 / 120, 1.0  # The range of steps between boxes that can be taken for a frame.
_VIEW_SECONDS = 1.0  # Of a track, for each view.
_MAX_VIEWS = 8


def with_descriptors(features: EpisodeFeatures, boxes: Boxes, descriptors: np.ndarray) -> EpisodeFeatures:
    """`descriptors` has a row for each box. A track's rows are shared out among its views, in order of time."""
    rows_of, means = dict(zip(boxes.ids, boxes.rows_by_track(), strict=True)), []
    for track, label in enumerate(features.track_ids.tolist()):
        count = len(features.views(track))
        parts = np.array_split(np.repeat(rows_of[label], -(-count // len(rows_of[label]))), count)
        means += [unit(descriptors[part].astype(float)).mean(axis=0) for part in parts]
    length = descriptors.shape[1]
    return replace(
        features, view_descriptor=np.array(means, np.float32).reshape(-1, length), descriptor_kind=f"own {length}"
    )


def features_of_boxes(boxes: Boxes, start: float, end: float | None) -> EpisodeFeatures | None:
    """With no video, and as yet no descriptors; None if no box lies from `start` to `end`.

    The picture is taken to be as large as the boxes need, and a shot to end where all its tracks do.
    """
    is_wanted = (boxes.time >= start) & (boxes.time < (end or np.inf))
    tracks = [own for rows in boxes.rows_by_track() if len(own := rows[is_wanted[rows]])]
    if not (tracks := sorted(tracks, key=lambda rows: boxes.time[rows[0]])):
        return None
    rows, firsts, lasts = np.concatenate(tracks), *np.array([(own[0], own[-1]) for own in tracks]).T
    step = _frame_seconds(boxes, tracks)
    frame_times = _frame_times(boxes.time[rows], start, step)
    shot_starts = _shot_starts(boxes.time[firsts], boxes.time[lasts], frame_times)
    shots = np.searchsorted(shot_starts, boxes.time[firsts], "right") - 1

    counts = np.ceil((boxes.time[lasts] - boxes.time[firsts] + step) / _VIEW_SECONDS).clip(1, _MAX_VIEWS).astype(int)
    views = np.concatenate(
        [own[((np.arange(n) + 0.5) / n * len(own)).astype(int)] for own, n in zip(tracks, counts, strict=True)]
    )
    grey = cv2.imencode(".jpg", np.full((PORTRAIT_PIXELS, PORTRAIT_PIXELS, 3), 128, np.uint8))[1].ravel()
    width, height = np.ceil((boxes.box[:, :2] + boxes.box[:, 2:]).max(axis=0)).clip(min=1).astype(int).tolist()
    return EpisodeFeatures(
        width=width,
        height=height,
        fps=1 / step,
        duration=float(boxes.time.max()) + step,
        damage="",
        descriptor_kind="",
        frame_times=frame_times,
        shot_starts=shot_starts,
        shot_threads=_shot_threads(len(shot_starts), shots, boxes.thread[boxes.track[firsts]]),
        time=boxes.time[rows],
        track=np.repeat(np.arange(len(tracks), dtype=np.int32), [len(own) for own in tracks]),
        box=boxes.box[rows].astype(np.float32),
        speaking=np.full(len(rows), np.nan, np.float32),
        lip_motion=boxes.lip_motion[rows].astype(np.float32),
        track_ids=np.array(boxes.ids)[boxes.track[firsts]],
        view_track=np.repeat(np.arange(len(tracks), dtype=np.int32), counts),
        view_descriptor=np.zeros((len(views), 0), np.float32),
        view_quality=np.array([view_quality(Face.from_box(box, TRUST)) for box in boxes.box[views]], np.float32),
        view_turn=np.zeros(len(views), np.float32),
        view_time=boxes.time[views],
        view_attire=np.zeros((len(views), *ATTIRE_SHAPE), np.float16),
        view_portrait=np.tile([0, len(grey)], (len(views), 1)),
        portrait_bytes=grey,
        sound_mfcc=np.zeros((0, 13)),
        sound_voice=np.zeros(0),
        sound_start=0.0,
    )


def _frame_seconds(boxes: Boxes, tracks: list[np.ndarray]) -> float:
    """The mean of the usual steps within a track, since times are rounded."""
    steps = np.concatenate([np.diff(boxes.time[rows]) for rows in tracks])
    if not len(steps := steps[steps > 0]):
        return _USUAL_FRAME_SECONDS
    return float(steps[steps < 1.5 * np.median(steps)].mean().clip(*_FRAME_SECONDS))


def _frame_times(times: np.ndarray, start: float, step: float) -> np.ndarray:
    """The boxes' own times, with the gaps between them filled evenly."""
    known = np.unique(np.append(times, start))
    numbers = np.append(0, np.round(np.diff(known) / step).clip(min=1).cumsum())
    return np.interp(np.arange(numbers[-1] + 1), numbers, known)


def _shot_starts(starts: np.ndarray, lasts: np.ndarray, frame_times: np.ndarray) -> np.ndarray:
    """Tracks are in order of their starts. A stretch with no face is a shot of its own."""
    reached = np.maximum.accumulate(lasts)
    breaks = np.flatnonzero(starts[1:] > reached[:-1])
    after = frame_times[np.searchsorted(frame_times, reached[breaks], "right")]
    return np.unique(np.concatenate([frame_times[:1], starts[:1], after, starts[breaks + 1]]))


def _shot_threads(count: int, shots: np.ndarray, threads: np.ndarray) -> np.ndarray:
    """Shots are of one set-up if tracks of one thread lie in them."""
    order = np.argsort(threads, kind="stable")
    follows = (np.diff(threads[order]) == 0) & (threads[order][1:] >= 0)
    return linked_groups(count, np.column_stack([shots[order][:-1], shots[order][1:]])[follows])
