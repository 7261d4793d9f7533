"""Whose a correction is: its own show's and its own picture's. Another encoding gets it only if the content agrees."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np

from facetracks.core.arrays import best_in_group
from facetracks.core.features import EpisodeFeatures
from facetracks.store.corrections import Correction, Sample
from facetracks.store.placement import fit_of_tracks, lines_at, place_of
from facetracks.store.record import EpisodeRecord, VideoInfo
from facetracks.store.stages import Store, stage_key

_SAME_CUT_SECONDS = 1.0
_SAMPLES = 24
_AGREEING_SHARE, _FOUND_SHARE = 0.75, 0.4  # Of the samples at whose time there is a face, and of all.
_MIN_OVERLAP, _MIN_OVERLAP_ALONE = 0.5, 0.7  # Of a face's two boxes, with and without colours to compare.
_MAX_COLOUR_STEP = 0.6  # In levels of the histograms, of which each axis has five.


def address(store: Store, record: EpisodeRecord) -> dict[str, Any]:
    """The fields of a correction that tie it to this episode."""
    info, episode = record.video_info, record.episode
    video = {"video": info.digest, "duration": round(info.duration, 3), "samples": _samples(store.out, info)}
    return {"show": episode.show, "episode": episode.name} | video


def by_show(
    store: Store, records: Sequence[EpisodeRecord], corrections: Sequence[Correction]
) -> dict[str, list[Correction]]:
    """The corrections of each show of a run, in order, each with the digest of the video that it now applies to."""
    groups = defaultdict(list)
    for one in corrections:
        groups[one.show, one.episode, one.video].append(one)
    homes = {key: homes_of(store, records, group) for key, group in groups.items()}
    own: dict[str, list[Correction]] = {record.episode.show: [] for record in records}
    for one in corrections:
        videos = ((home.episode.show, home.video_info.digest) for home in homes[one.show, one.episode, one.video])
        for show, video in dict.fromkeys(videos):
            own[show].append(one if video == one.video else replace(one, video=video))
    return own


def notes_on_unapplied(
    records: Sequence[EpisodeRecord], corrections: Sequence[Correction], own: Mapping[str, list[Correction]]
) -> dict[str, list[str]]:
    """By show, a line for each episode whose video is no longer the one that was corrected. `own` is `by_show`'s."""

    def part(one: Correction) -> tuple[int, str]:
        return one.action, "" if one.kind == "merge" else one.episode  # A merge holds if any of its episodes does.

    applied = {part(one) for group in own.values() for one in group}
    left = [one for one in corrections if part(one) not in applied]
    notes = defaultdict(list)
    for episode in (record.episode for record in records):
        if count := sum(one.episode == episode.name and one.show in ("", episode.show) for one in left):
            notes[episode.show].append(
                f"{episode.name}: {count} of your corrections are for another picture or cut; they are kept, unapplied"
            )
    return notes


def homes_of(store: Store, records: Sequence[EpisodeRecord], group: Sequence[Correction]) -> list[EpisodeRecord]:
    """The episodes that show the picture in which these corrections were made: those of their own show, if any."""
    first = group[0]
    homes = [record for record in records if first.concerns(record)]
    # A face or two can agree by chance, so without samples the name must agree too.
    any_name = bool(first.samples) and not homes
    homes += [
        record
        for record in records
        if not first.concerns(record)
        and is_as_long(first.duration, record.video_info.duration)
        and (any_name or PurePosixPath(first.episode).name == PurePosixPath(record.episode.name).name)
        and (not first.video or _agrees(store, record, group, is_taken=bool(homes)))
    ]
    return [record for record in homes if record.episode.show == first.show] or homes


def is_as_long(seconds: float, other_seconds: float) -> bool:
    """Whether two videos are near enough in length to be encodings of one cut."""
    return abs(seconds - other_seconds) <= _SAME_CUT_SECONDS


def _agrees(store: Store, record: EpisodeRecord, group: Sequence[Correction], *, is_taken: bool) -> bool:
    samples = group[0].samples or tuple(place for one in group for place in one.places)
    if samples:
        key = stage_key("answers", record.video_info.features_key, samples)
        return store.remember_json(key, lambda: shows_faces(record.video_info.features(store), samples))
    if is_taken:
        return False
    # Only lines and renames are left to go by.
    speech = record.speech(store)
    if lines := [one for one in group if one.span]:
        return None not in lines_at(speech, lines, min_overlap=_MIN_OVERLAP_ALONE)
    speakers = {line.speaker for line in speech} - {""}
    return not speakers or any((one.person or one.old_name) in speakers for one in group)


def shows_faces(features: EpisodeFeatures, samples: Sequence[Sample]) -> bool:
    """Whether the faces at the samples' times mostly have the samples' places, and their colours if given.

    A poorer encoding loses dark faces, so a time with no face at all counts for less than one with other faces.
    """
    samples = [sample for sample in samples if features.frame_times[0] <= sample[0] < features.end]
    agreeing = with_faces = 0
    for sample in samples:
        tracks, during, fit = fit_of_tracks(features, [sample[:5]])
        with_faces += bool(during.any())
        if len(sample) == 5:
            agreeing += bool(fit.max(initial=0) >= _MIN_OVERLAP_ALONE)
        else:
            views = np.flatnonzero(np.isin(features.view_track, tracks[fit[:, 0] >= _MIN_OVERLAP]))
            steps = np.abs(_colours(features, views) - sample[5:]).max(axis=1)
            agreeing += bool((steps <= _MAX_COLOUR_STEP).any())
    return agreeing >= max(_AGREEING_SHARE * with_faces, _FOUND_SHARE * len(samples), 1)


def samples_of(features: EpisodeFeatures) -> tuple[Sample, ...]:
    """The clearest face of each stretch of the video. It is far from its track's ends, where encodings differ."""
    tracks, times = features.view_track, features.view_time
    margins = np.minimum(times - features.track_starts[tracks], features.track_ends[tracks] - times)
    stretch = (_SAMPLES * (times - features.frame_times[0]) / (features.end - features.frame_times[0])).astype(int)
    views = best_in_group(features.view_quality * (0.1 + margins.clip(0, 0.5)), stretch)
    places = place_of(features, times[views], features.boxes_at(tracks[views], times[views]))
    return tuple(map(tuple, np.column_stack([places, _colours(features, views).round(2)]).tolist()))


@lru_cache(1024)
def _samples(out: Path, video_info: VideoInfo) -> tuple[Sample, ...]:
    return samples_of(video_info.features(Store(out)))


def _colours(features: EpisodeFeatures, views: np.ndarray) -> np.ndarray:
    """(views, 6): the mean level of the hair and of the clothes along each axis of their histograms."""
    levels = round(features.view_attire.shape[-1] ** (1 / 3))
    shares = features.view_attire[views].astype(float) ** 2
    return (shares @ np.indices([levels] * 3).reshape(3, -1).T).reshape(-1, 6)
