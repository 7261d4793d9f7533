"""Sum up an episode's footage and speech as evidence about its tracks."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from facetracks.arrays import best_in_group, group_sums, linked_groups, ranges, unit
from facetracks.evidence.links import cannot_links, must_links
from facetracks.evidence.space import FaceSpace
from facetracks.evidence.table import Evidence, face_traits
from facetracks.evidence.weak_labels import weak_labels
from facetracks.footage import Footage
from facetracks.nouns import Speech

_HEARD_SECONDS = 30.0
_HEARD_FADE_SECONDS = 8.0  # Longer suits long scenes; shorter, quick changes of scene.
_USUAL_HEIGHT = 0.17  # Of a character's face, as a share of the picture's.


def gather_evidence(footage: Footage, speech: Sequence[Speech], split: np.ndarray) -> Evidence:
    """`split` are the pairs of tracks that the user cut apart."""
    count, track, quality = footage.track_count, footage.view_track, footage.view_quality
    if not count:
        return Evidence.of_faces(footage.descriptor_kind, np.zeros((0, 0)), np.zeros((0, 4)))
    lengths = np.linalg.norm(footage.view_descriptor, axis=1)
    total = np.bincount(track, quality)
    length, turn = (np.bincount(track, quality * values) / total for values in (lengths, np.abs(footage.view_turn)))
    heights = footage.mean_boxes[:, 3]
    traits = face_traits(length, total, turn, heights)
    descriptor = unit(group_sums(footage.view_descriptor * quality[:, None], track, count))
    clarity = lengths * quality
    extremes = np.stack([best_in_group(clarity, track), best_in_group(-clarity, track)], axis=1)

    apart = np.vstack([cannot_links(footage), split])
    links = must_links(footage, FaceSpace.fit(descriptor, traits, footage.descriptor_kind, apart), apart)
    largest_beside = heights.copy()
    np.maximum.at(largest_beside, apart, heights[apart[:, ::-1]])
    smallness = np.log(_USUAL_HEIGHT * footage.height / heights).clip(-0.3, 1.5)

    thread = linked_groups(count, links.pairs[links.firm & (links.reason == "thread")])
    thread[np.bincount(thread)[thread] == 1] = -1
    lips, speaking = footage.lip_motion, footage.speaking
    weak = weak_labels(
        footage.time, footage.track, footage.box, speech, lip_motion=lips, speaking=speaking, thread=thread
    )
    lines = [line for line in speech if line.kind == "character"]
    names, speakers = np.unique(np.array([line.speaker for line in lines], str), return_inverse=True)
    heard_track, heard_line, heard_weight = _heard(footage, lines, speakers)
    return replace(
        Evidence.of_faces(footage.descriptor_kind, descriptor, traits),
        names=names,
        ids=footage.track_ids,
        start=footage.track_starts,
        end=footage.track_ends,
        extremes=unit(footage.view_descriptor[extremes]).astype(np.float16),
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


def _heard(footage: Footage, lines: list[Speech], speakers: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each track and nearby speaker, their nearest line and its weight: 2 during the track, then fading from 1."""
    starts, ends = np.array([line.start for line in lines]), np.array([line.end for line in lines])
    order = np.argsort(starts, kind="stable")
    reach = (footage.track_starts - _HEARD_SECONDS, footage.track_ends + _HEARD_SECONDS)
    track, line = ranges(*(np.searchsorted(starts[order], times) for times in reach))
    line = order[line]
    gaps = np.maximum(starts[line] - footage.track_ends[track], footage.track_starts[track] - ends[line])
    weight = np.where(gaps <= 0, 2.0, np.exp(-np.abs(gaps) / _HEARD_FADE_SECONDS))
    nearest = best_in_group(weight, track * (len(lines) + 1) + speakers[line])
    return track[nearest], line[nearest], weight[nearest]
