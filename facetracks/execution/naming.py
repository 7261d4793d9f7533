"""From stored footage, scripts and corrections to a result. Whatever has not changed is read, not computed."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise
from pathlib import Path

from threadpoolctl import threadpool_limits

from facetracks.core.nouns import UNKNOWN, Track
from facetracks.core.progress import Listener, Progress, ignore
from facetracks.evidence.table import Evidence
from facetracks.naming.outcome import Naming
from facetracks.store.cast import Cast
from facetracks.store.corrections import Correction, Corrections, merged_names
from facetracks.store.placement import NOT_A_FACE, find_answers, split_tracks, tracks_at
from facetracks.store.record import EpisodeRecord, RunRecord
from facetracks.store.results import EpisodeResult, Result, ShowResult
from facetracks.store.stages import Store, fingerprint, stage_key


def load(out: Path | str) -> Result:
    """The result of the last run into `out`, with all corrections made since. It needs neither videos nor networks."""
    store = Store(out)
    result = name_run(store, RunRecord.load(store))
    store.tidy(["naming", "answers"])
    return result


def name_run(store: Store, run: RunRecord, progress: Listener = ignore) -> Result:
    corrections = [replace(correction, action=0) for correction in Corrections(store.out).read()]
    records: dict[str, list[EpisodeRecord]] = {name: [] for name in run.shows}
    for record in run.episodes:
        records[record.episode.show].append(record)
    shows = [_name_show(store, run, name, records[name], corrections, progress) for name in run.shows]
    key = fingerprint([key for _, key in shows], run.settings, run.episodes, run.shows, list(map(str, run.problems)))
    return Result(store.out, run.settings, [show for show, _ in shows], run.problems, key)


def _name_show(
    store: Store,
    run: RunRecord,
    name: str,
    records: list[EpisodeRecord],
    corrections: list[Correction],
    progress: Listener,
) -> tuple[ShowResult, str]:
    own = [[correction for correction in corrections if correction.concerns(record)] for record in records]
    concerned = {id(correction) for episode in own for correction in episode}
    merged = merged_names(correction for correction in corrections if id(correction) in concerned)
    splits = [tuple(correction for correction in episode if correction.kind == "split") for episode in own]

    keys = [
        stage_key("evidence", r.video_info.features_key, r.script_key, s) for r, s in zip(records, splits, strict=True)
    ]
    answers: dict[int, str] = {}
    parts, first_rows, unplaced = [], [0], []
    for record, key, made, cuts in zip(records, keys, own, splits, strict=True):
        parts.append(store.remember(key, Evidence, partial(_gather, store, record, cuts)))
        found, lost = _answers(store, record, made)
        answers |= {first_rows[-1] + track: answer for track, answer in found}
        unplaced.append(lost)
        first_rows.append(first_rows[-1] + len(parts[-1]))
    not_faces = {row for row, answer in answers.items() if answer == NOT_A_FACE}
    answers |= dict.fromkeys(not_faces, UNKNOWN)
    for key in run.shows[name].example_keys:
        cast = store.required(store.load(key, Cast))
        answers |= dict(enumerate(cast.name.tolist(), sum(map(len, parts))))
        parts.append(Evidence.of_faces(cast.kind, cast.descriptor, cast.traits))
    evidence = Evidence.joined(parts)

    def name_anew() -> Naming:
        from facetracks.naming.name_tracks import name_tracks

        progress(Progress(name, "naming"))
        with threadpool_limits(1):  # Quickest for matrices this small, and sums come out the same on any machine size.
            naming = name_tracks(evidence, run.settings.naming, answers, merged)
        progress(Progress(name, "naming", finished=True))
        return naming

    key = stage_key("naming", keys, run.shows[name].example_keys, run.settings.naming, sorted(answers.items()), merged)
    naming = store.remember(key, Naming, name_anew)
    episodes = []
    for record, (first, stop), cuts, lost in zip(records, pairwise(first_rows), splits, unplaced, strict=True):
        tracks = _tracks(record, evidence, naming, range(first, stop), not_faces)
        episodes.append(EpisodeResult(record, tracks, first, lost, store, cuts, merged))
    show = ShowResult(name, episodes, run.shows[name].merges, evidence, naming, answers, merged)
    return show, fingerprint(key, sorted(not_faces))


def _gather(store: Store, record: EpisodeRecord, splits: Sequence[Correction]) -> Evidence:
    from facetracks.evidence.gather import gather_evidence

    features, halves = split_tracks(record.video_info.features(store), splits)
    return gather_evidence(features, record.speech(store), halves)


def _answers(store: Store, record: EpisodeRecord, corrections: list[Correction]) -> tuple[list[tuple[int, str]], int]:
    """The user's answers by track, and how many corrections fit no track."""

    def find() -> tuple[list[tuple[int, str]], int]:
        features = split_tracks(record.video_info.features(store), corrections)[0]
        unplaced = sum(not tracks_at(features, correction.places) for correction in corrections if correction.places)
        return list(find_answers(features, corrections).items()), unplaced

    key = stage_key("answers", record.video_info.features_key, corrections)
    return store.remember_json(key, find) if corrections else ([], 0)


def _tracks(record: EpisodeRecord, evidence: Evidence, naming: Naming, rows: range, not_faces: set[int]) -> list[Track]:
    part = slice(rows.start, rows.stop)
    confidence = naming.confidence[part].astype(float).round(4)
    columns = [evidence.start[part], evidence.end[part], naming.name[part], confidence]
    columns += [naming.weak_label[part], naming.source[part], naming.cluster[part]]
    values = zip(evidence.ids[part].tolist(), range(len(rows)), *(column.tolist() for column in columns), strict=True)
    return [Track(record.episode.name, *value) for row, value in zip(rows, values, strict=True) if row not in not_faces]
