"""Constraints between the tracks of an episode: who cannot, and who must, be the same person."""

from dataclasses import dataclass

import numpy as np

from facetracks.core.arrays import group_sums, overlaps, pair_dots, ranges, unit
from facetracks.core.features import EpisodeFeatures
from facetracks.evidence.space import FaceSpace

_TOGETHER_SECONDS = 0.15  # A shorter overlap is often one face handed from one track to the next.
_SAME_FACE_REACH = 0.5  # In face heights: boxes closer than this are two detections of one head.
_SCENE_SECONDS = 30.0  # How far apart tracks can be and still share light and clothes.
_NEIGHBOURS = 24
_FADE_SECONDS = 8.0
_THREAD_OVERLAP = 0.3
# In multiples of chance: the likeness that makes two tracks one appearance, what a thread and each unit of
# attire evidence add to it, and the least that the two appearances must then share on average.
_FIRM_LIKENESS, _THREAD_BONUS, _ATTIRE_BONUS, _MIN_MEAN_LIKENESS = 4.5, 2.7, 0.27, 1.8
_CONTINUES_EVIDENCE = 2.0  # Log-odds for a track that starts where another of the shot has just ended.


@dataclass(frozen=True)
class MustLinks:
    pairs: np.ndarray
    firm: np.ndarray  # Firm links join tracks into one appearance; the others only lend weight.
    weight: np.ndarray  # How much likelier than usual it is that the two are one person, less 1.
    reason: np.ndarray  # "thread", "face" or "attire"


def _gaps(features: EpisodeFeatures, pairs: np.ndarray) -> np.ndarray:
    """Seconds between two tracks; negative while both are on screen."""
    return features.track_starts[pairs].max(axis=1) - features.track_ends[pairs].min(axis=1)


def _meetings(features: EpisodeFeatures, pairs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """How far apart two tracks are where they meet in time, in face heights, and the log of their sizes' ratio."""
    times = (features.track_starts[pairs].max(axis=1) + features.track_ends[pairs].min(axis=1)) / 2
    first, second = (features.boxes_at(pairs[:, side], times) for side in (0, 1))
    apart = np.linalg.norm(first[:, :2] + first[:, 2:] / 2 - second[:, :2] - second[:, 2:] / 2, axis=1)
    return apart / np.maximum(first[:, 3], second[:, 3]), np.abs(np.log(first[:, 3] / second[:, 3]))


def _later_pairs(features: EpisodeFeatures, seconds: float, most: int | None = None) -> np.ndarray:
    """Each track with those that start after it does, and within `seconds` of its end."""
    order = np.argsort(features.track_starts, kind="stable")
    following = np.arange(1, len(order) + 1)
    stops = np.searchsorted(features.track_starts[order], features.track_ends[order] + seconds)
    return order[np.stack(ranges(following, stops if most is None else np.minimum(stops, following + most)), axis=1)]


def cannot_links(features: EpisodeFeatures) -> np.ndarray:
    """Tracks that are on screen together."""
    pairs = _later_pairs(features, 0)
    pairs = pairs[-_gaps(features, pairs) > _TOGETHER_SECONDS]
    return pairs[_meetings(features, pairs)[0] >= _SAME_FACE_REACH]


def must_links(features: EpisodeFeatures, space: FaceSpace, apart: np.ndarray) -> MustLinks:
    pairs = _later_pairs(features, _SCENE_SECONDS, _NEIGHBOURS)
    codes = np.array([features.track_count, 1])
    pairs = pairs[~np.isin(np.sort(pairs) @ codes, np.sort(apart) @ codes)]
    gaps, shots = _gaps(features, pairs).clip(min=0), features.track_shots[pairs]
    places = features.mean_boxes[pairs]
    threads = features.shot_threads[shots]
    in_thread = (threads[:, 0] == threads[:, 1]) & (shots[:, 0] != shots[:, 1])
    in_thread &= overlaps(places[:, 0], places[:, 1]) > _THREAD_OVERLAP
    distance, growth = _meetings(features, pairs)
    continues = (shots[:, 0] == shots[:, 1]) & (gaps < 2) & (distance < 1.5) & (growth < 0.45)

    faces, attire = pair_dots(space.vectors, pairs) / space.chance, _attire_evidence(features, pairs)
    likeness = faces + _ATTIRE_BONUS * attire + _THREAD_BONUS * in_thread
    firm = _join(pairs, likeness, in_thread, space, apart)
    evidence = np.clip(faces - _MIN_MEAN_LIKENESS, -3, 4) + attire + _CONTINUES_EVIDENCE * (continues | in_thread)
    weight = np.exp(-gaps / _FADE_SECONDS) * np.expm1(evidence)
    kept = firm | (weight > 0.5)
    reason = np.where(in_thread, "thread", np.where(faces - _MIN_MEAN_LIKENESS >= attire, "face", "attire"))
    return MustLinks(pairs[kept], firm[kept], weight[kept].clip(min=0).astype(np.float32), reason[kept])


def _attire_evidence(features: EpisodeFeatures, pairs: np.ndarray) -> np.ndarray:
    """Log-odds of one person from colours. Clothes say more than hair, and only a close match says much."""
    weighted = features.view_attire * features.view_quality[:, None, None]
    attire = unit(group_sums(weighted, features.view_track, features.track_count))
    alike = pair_dots(attire, pairs)
    return np.where(alike > 0, np.clip(-np.log(1.01 - alike) - 1.4, -1, 3), 0) @ np.array([0.5, 1.0])


def _join(
    pairs: np.ndarray, likeness: np.ndarray, in_thread: np.ndarray, space: FaceSpace, apart: np.ndarray
) -> np.ndarray:
    """Which links are firm: surest first, never against a cannot-link, and never in a chain of unlike faces."""
    owner = list(range(len(space.vectors)))
    members = [[track] for track in owner]
    sums = space.vectors.copy()
    others: list[set[int]] = [set() for _ in owner]
    for first, second in apart.tolist():
        others[first].add(second)
        others[second].add(first)
    firm = np.zeros(len(pairs), bool)
    for link in np.argsort(-likeness, kind="stable")[: (likeness > _FIRM_LIKENESS).sum()].tolist():
        small, large = sorted((owner[track] for track in pairs[link]), key=lambda group: len(members[group]))
        if small == large:
            firm[link] = in_thread[link]  # Threads are kept whole, because weak labels use them.
            continue
        mean = sums[small] @ sums[large] / (len(members[small]) * len(members[large]) * space.chance)
        if others[large].isdisjoint(members[small]) and (in_thread[link] or mean > _MIN_MEAN_LIKENESS):
            firm[link] = True
            for track in members[small]:
                owner[track] = large
            members[large] += members[small]
            others[large] |= others[small]
            sums[large] += sums[small]
    return firm
