"""Sum up an episode's footage and speech as evidence about its tracks."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from facetracks.core.arrays import best_in_group, group_sums, linked_groups, ranges, unit
from facetracks.core.features import EpisodeFeatures
from facetracks.core.nouns import Speech
from facetracks.evidence.links import cannot_links, must_links
from facetracks.evidence.space import FaceSpace
from facetracks.evidence.table import Evidence, face_traits
from facetracks.evidence.weak_labels import weak_labels

_HEARD_SECONDS = 30.0
_HEARD_FADE_SECONDS = 8.0  # Longer suits long scenes; shorter, quick changes of scene.
_USUAL_HEIGHT = 0.17  # Of a character's face, as a share of the picture's.


def gather_evidence(features: EpisodeFeatures, speech: Sequence[Speech], split: np.ndarray) -> Evidence:
    """`split` are the pairs of tracks that the user cut apart."""
    count, track, quality = features.track_count, features.view_track, features.view_quality
    if not count:
        return Evidence.of_faces(features.descriptor_kind, np.zeros((0, 0)), np.zeros((0, 4)))
    lengths = np.linalg.norm(features.view_descriptor, axis=1)
    total = np.bincount(track, quality)
    length, turn = (np.bincount(track, quality * values) / total for values in (lengths, np.abs(features.view_turn)))
    heights = features.mean_boxes[:, 3]
    traits = face_traits(length, total, turn, heights)
    descriptor = unit(group_sums(features.view_descriptor * quality[:, None], track, count))
    clarity = lengths * quality
    extremes = np.stack([best_in_group(clarity, track), best_in_group(-clarity, track)], axis=1)

    apart = np.vstack([cannot_links(features), split])
    links = must_links(features, FaceSpace.fit(descriptor, traits, features.descriptor_kind, apart), apart)
    largest_beside = heights.copy()
    np.maximum.at(largest_beside, apart, heights[apart[:, ::-1]])
    smallness = np.log(_USUAL_HEIGHT * features.height / heights).clip(-0.3, 1.5)

    thread = linked_groups(count, links.pairs[links.firm & (links.reason == "thread")])
    thread[np.bincount(thread)[thread] == 1] = -1
    lips, speaking = features.lip_motion, features.speaking
    weak = weak_labels(
        features.time, features.track, features.box, speech, lip_motion=lips, speaking=speaking, thread=thread
    )
    lines = [line for line in speech if line.kind == "character"]
    names, speakers = np.unique(np.array([line.speaker for line in lines], str), return_inverse=True)
    heard_track, heard_line, heard_weight = _heard(features, lines, speakers)
    return replace(
        Evidence.of_faces(features.descriptor_kind, descriptor, traits),
        names=names,
        ids=features.track_ids,
        start=features.track_starts,
        end=features.track_ends,
        extremes=unit(features.view_descriptor[extremes]).astype(np.float16),
        background=(smallness + np.log(largest_beside / heights)).astype(np.float32),
        weak_track=weak.track,
        weak_name=np.searchsorted(names, weak.name.astype(str)),
        weak_confidence=weak.confidence.astype(np.float32),
        weak_line=weak.line,
        heard_track=heard_track,
        heard_name=speakers[heard_line],
        heard_weight=heard_weight.astype(np.float32),
        cannot_link=apart,
        must_link=links.pairs,
        must_firm=links.firm,
        must_weight=links.weight,
        must_reason=links.reason,
    )


def _heard(
    features: EpisodeFeatures, lines: list[Speech], speakers: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each track and nearby speaker, their nearest line and its weight: 2 during the track, then fading from 1."""
    starts, ends = np.array([line.start for line in lines]), np.array([line.end for line in lines])
    order = np.argsort(starts, kind="stable")
    reach = (features.track_starts - _HEARD_SECONDS, features.track_ends + _HEARD_SECONDS)
    track, line = ranges(*(np.searchsorted(starts[order], times) for times in reach))
    line = order[line]
    gaps = np.maximum(starts[line] - features.track_ends[track], features.track_starts[track] - ends[line])
    weight = np.where(gaps <= 0, 2.0, np.exp(-np.abs(gaps) / _HEARD_FADE_SECONDS))
    nearest = best_in_group(weight, track * (len(lines) + 1) + speakers[line])
    return track[nearest], line[nearest], weight[nearest]
