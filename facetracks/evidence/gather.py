"""Sum up an episode's features and speech as evidence about its tracks."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from facetracks.core.arrays import best_in_group, group_sums, linked_groups, unit
from facetracks.core.features import EpisodeFeatures
from facetracks.core.nouns import Speech
from facetracks.evidence.context import nearest_lines, stranger_cues
from facetracks.evidence.cues import weighted
from facetracks.evidence.links import cannot_links, fitted_links
from facetracks.evidence.space import FaceSpace
from facetracks.evidence.table import Embedding, Evidence, Hints, Links, Source, Tracks, face_traits
from facetracks.evidence.weak_labels import weak_labels
from facetracks.evidence.weights import NEARBY, STRANGER

NO_SPLITS = np.zeros((0, 2), int)
_THREAD_LOG_ODDS = 3.0  # Weak labels pass along threads, so only sure links make one.


def gather_evidence(features: EpisodeFeatures, speech: Sequence[Speech], split: np.ndarray = NO_SPLITS) -> Evidence:
    """`split` are the pairs of tracks that the user cut apart."""
    kind, count = features.descriptor_kind, features.track_count
    empty = Evidence.of_examples(kind, np.zeros(0, str), np.zeros((0, 0)), np.zeros((0, 4)))
    if not count:
        return empty
    faces, apart = face_embedding(features), cannot_links(features, split)
    together = fitted_links(features, FaceSpace.fit(faces.vectors, faces.traits, kind, apart.pairs), apart.pairs)
    stranger = weighted(
        stranger_cues(features.mean_boxes[:, 3], apart.pairs[apart.source == Source.TOGETHER]), STRANGER
    )
    box = features.mean_boxes / np.array([features.width, features.height] * 2, np.float32)
    starts, ends, shows_face = features.track_starts, features.track_ends, features.shows_face
    tracks = Tracks(
        features.track_ids, np.zeros(count, np.int32), starts, ends, box, shows_face, stranger.astype(np.float32)
    )

    numbers = np.flatnonzero([line.kind == "character" for line in speech])
    lines = [speech[number] for number in numbers.tolist()]
    names, speakers = np.unique(np.array([line.speaker for line in lines], str), return_inverse=True)
    track, line, cues = nearest_lines(starts, ends, lines, speakers)
    context = Hints.of(Source.NEARBY, track, speakers[line], np.log(weighted(cues, NEARBY)), numbers[line])
    hints, links = _speech_hints(features, speech, names, together), Links.joined([apart, together])
    # The back of a head gets a name only through links.
    is_back = tracks.is_back
    hints, context = (table.where(~is_back[table.item]) for table in (hints, context))
    tracks.stranger_log_odds[is_back] = stranger[is_back].clip(min=0)
    return replace(empty, names=names, tracks=tracks, faces=faces, hints=hints, context=context, links=links)


def face_embedding(features: EpisodeFeatures) -> Embedding:
    """A track's vector is the mean of its views, weighted by their quality."""
    track, quality = features.view_track, features.view_quality
    lengths, total = np.linalg.norm(features.view_descriptor, axis=1), np.bincount(track, quality)
    length, turn = (np.bincount(track, quality * values) / total for values in (lengths, np.abs(features.view_turn)))
    clarity = lengths * quality
    extremes = np.stack([best_in_group(clarity, track), best_in_group(-clarity, track)], axis=1)
    return Embedding(
        unit(group_sums(features.view_descriptor * quality[:, None], track, features.track_count)).astype(np.float32),
        face_traits(length, total, turn, features.mean_boxes[:, 3]),
        unit(features.view_descriptor[extremes]).astype(np.float16),
    )


def _speech_hints(features: EpisodeFeatures, speech: Sequence[Speech], names: np.ndarray, links: Links) -> Hints:
    thread = linked_groups(
        features.track_count, links.pairs[(links.source == Source.THREAD) & (links.log_odds > _THREAD_LOG_ODDS)]
    )
    thread[np.bincount(thread)[thread] == 1] = -1
    lips, speaking = features.lip_motion, features.speaking
    weak = weak_labels(
        features.time, features.track, features.box, speech, lip_motion=lips, speaking=speaking, thread=thread
    )
    nobody = 1 - np.bincount(weak.track, weak.confidence)[weak.track]
    log_odds = np.log(weak.confidence.clip(min=1e-9) / nobody)
    return Hints.of(Source.SPEECH, weak.track, np.searchsorted(names, weak.name.astype(str)), log_odds, weak.line)
