"""Constraints between the tracks of an episode: who cannot, and who must, be the same person."""

import numpy as np

from facetracks.core.arrays import group_sums, overlaps, pair_dots, ranges, rank_in_group, unit
from facetracks.core.features import EpisodeFeatures
from facetracks.evidence.cues import Cues, weighted
from facetracks.evidence.space import SFACE_IMPOSTOR_STD, FaceSpace
from facetracks.evidence.table import Links, Source
from facetracks.evidence.weights import LINKS
from facetracks.learn.pairs import adjacency

_TOGETHER_SECONDS = 0.15  # A shorter overlap is often one face handed from one track to the next.
_HEAD_REACH = 1.0  # In face heights. Boxes that never part further may be the face and the ear of one head.
_CANNOT_LOG_ODDS = -4.0  # Mirrors, photographs and doubles are real.
_SCENE_SECONDS = 30.0  # How far apart tracks can be and still share light and clothes.
_NEIGHBOURS = 24  # Later tracks that each is compared with.
_MUST_LINKS_PER_TRACK = 6  # Further ones repeat what the strongest say.


def _gaps(features: EpisodeFeatures, pairs: np.ndarray) -> np.ndarray:
    """Seconds between two tracks; negative while both are on screen."""
    return features.track_starts[pairs].max(axis=1) - features.track_ends[pairs].min(axis=1)


def _meetings(features: EpisodeFeatures, pairs: np.ndarray, share: float = 0.5) -> tuple[np.ndarray, np.ndarray]:
    """How far apart two tracks are, in face heights, and the log of their sizes' ratio.

    Both are measured a `share` of the way through the time that the tracks have in common, or across their gap.
    """
    times = features.track_starts[pairs].max(axis=1) - share * _gaps(features, pairs)
    first, second = (features.boxes_at(pairs[:, side], times) for side in (0, 1))
    apart = np.linalg.norm(first[:, :2] + first[:, 2:] / 2 - second[:, :2] - second[:, 2:] / 2, axis=1)
    return apart / np.maximum(first[:, 3], second[:, 3]), np.abs(np.log(first[:, 3] / second[:, 3]))


def _later_pairs(features: EpisodeFeatures, seconds: float, most: int | None = None) -> np.ndarray:
    """Each track with those that start after it does, and within `seconds` of its end."""
    order = np.argsort(features.track_starts, kind="stable")
    following = np.arange(1, len(order) + 1)
    stops = np.searchsorted(features.track_starts[order], features.track_ends[order] + seconds)
    return order[np.stack(ranges(following, stops if most is None else np.minimum(stops, following + most)), axis=1)]


def cannot_links(features: EpisodeFeatures, split: np.ndarray) -> Links:
    """Tracks that are on screen together, and the pairs that the user `split`."""
    pairs = _later_pairs(features, 0)
    pairs = pairs[-_gaps(features, pairs) > _TOGETHER_SECONDS]
    farthest = np.max([_meetings(features, pairs, share)[0] for share in (0, 0.25, 0.5, 0.75, 1)], axis=0)
    pairs = pairs[farthest >= _HEAD_REACH]
    source = np.repeat(np.array([Source.TOGETHER, Source.SPLIT], np.int8), [len(pairs), len(split)])
    return Links(np.vstack([pairs, split]), np.full(len(source), _CANNOT_LOG_ODDS, np.float32), source)


def fitted_links(features: EpisodeFeatures, space: FaceSpace, apart: np.ndarray) -> Links:
    """Must-links for pairs that are likelier than usual to be one person, and cannot-links for heads that touch."""
    pairs, cues = link_cues(features, space, apart)
    log_odds = weighted(cues, LINKS)
    ends, link = pairs.ravel(), np.repeat(np.arange(len(pairs)), 2)
    order = np.lexsort((-log_odds[link], ends))
    kept = np.isin(range(len(pairs)), link[order[rank_in_group(ends[order]) < _MUST_LINKS_PER_TRACK]])
    touching = cues["on one head"] & (log_odds < 0)
    by_face = weighted({name: cues[name] for name in ("cosine", "expected cosine")}, LINKS)
    source = np.where(by_face >= log_odds / 2, Source.FACE, Source.ATTIRE)
    source = np.where(cues["same place in a thread"], Source.THREAD, source).astype(np.int8)
    source[touching] = Source.TOGETHER
    links = Links(pairs, log_odds.clip(min=_CANNOT_LOG_ODDS).astype(np.float32), source)
    return links.where(touching | (kept & (log_odds > 0)))


def link_cues(features: EpisodeFeatures, space: FaceSpace, apart: np.ndarray) -> tuple[np.ndarray, Cues]:
    """The pairs of tracks that are close in time and not `apart`, and what suggests that they are one person."""
    pairs = _later_pairs(features, _SCENE_SECONDS, _NEIGHBOURS)
    codes = np.array([features.track_count, 1])
    pairs = pairs[~np.isin(np.sort(pairs) @ codes, np.sort(apart) @ codes)]
    gaps, shots = _gaps(features, pairs).clip(min=0), features.track_shots[pairs]
    places, threads = features.mean_boxes[pairs], features.shot_threads[shots]
    overlap = overlaps(places[:, 0], places[:, 1])
    in_thread = (threads[:, 0] == threads[:, 1]) & (shots[:, 0] != shots[:, 1])
    distance, growth = _meetings(features, pairs)
    side = np.tanh(8 * ((places[..., 0] + places[..., 2] / 2) / features.width - 0.5))
    expected = space.reliability[pairs].prod(axis=1) * 10
    attire = features.view_attire * features.view_quality[:, None, None]
    alike = pair_dots(unit(group_sums(attire, features.view_track, features.track_count)), pairs)
    hair, clothes = np.where(alike > 0, -np.log(1.01 - alike) - 1.4, 0).T  # Only a close match of colours says much.
    cues = {
        "constant": np.ones(len(pairs)),
        "cosine": expected * pair_dots(space.vectors, pairs) * SFACE_IMPOSTOR_STD / space.impostor_std,
        "expected cosine": expected,
        "hair": hair,
        "clothes": clothes,
        "same place in a thread": in_thread & (overlap > 0.3),
        "another place in a thread": in_thread & (overlap < 0.05),
        "continues in the shot": (shots[:, 0] == shots[:, 1]) & (gaps < 2) & (distance < 1.5) & (growth < 0.45),
        "on one head": -_gaps(features, pairs) > _TOGETHER_SECONDS,
        "same place": overlap,
        "same side": side.prod(axis=1) * np.exp(-gaps / 10),
    }
    # A track can be only one of several who are on screen together.
    odds = adjacency(pairs, features.track_count, np.exp(weighted(cues, LINKS).clip(max=10)))
    rivals = odds @ adjacency(apart, features.track_count)
    return pairs, cues | {"rivals": np.log1p((rivals + rivals.T)[pairs[:, 0], pairs[:, 1]]) if len(pairs) else gaps}
