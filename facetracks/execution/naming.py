"""From stored features, scripts and corrections to a result. Whatever has not changed is read, not computed.

The stages are imported where they run: with scikit-learn they take a second, which a stored result should not cost.
"""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from facetracks.core.nouns import UNKNOWN, Track
from facetracks.core.progress import Listener, Progress, ignore
from facetracks.evidence.table import Evidence, HeardLines
from facetracks.execution.answers import Answers, find_answers
from facetracks.execution.dialogue import called_names
from facetracks.execution.given_links import with_given_links
from facetracks.naming.outcome import CalledName, Naming, People
from facetracks.store.cast import Cast
from facetracks.store.corrections import Correction, Corrections
from facetracks.store.ownership import by_show, notes_on_unapplied
from facetracks.store.placement import split_tracks
from facetracks.store.record import EpisodeRecord, RunRecord
from facetracks.store.results import Attribution, EpisodeResult, Result, ShowResult
from facetracks.store.stages import Store, fingerprint, stage_key
from facetracks.text import CastList

KeyedEvidence = tuple[Evidence, str]  # The key changes whenever the evidence does.


def load(out: Path | str) -> Result:
    """The result of the last run into `out`, with all corrections made since. It needs neither videos nor networks."""
    store = Store(out)
    result = name_run(store, RunRecord.load(store))
    store.tidy(["people", "called", "naming", "answers"])
    return result


def name_run(
    store: Store, run: RunRecord, progress: Listener = ignore, given: Mapping[str, KeyedEvidence] | None = None
) -> Result:
    """`given` takes the place of a show's stored evidence, for an experiment."""
    run.mark_inputs(store.out)
    corrections = Corrections(store.out).read()
    own = by_show(store, run.episodes, corrections)
    notes = notes_on_unapplied(run.episodes, corrections, own)
    shows = [
        _name_show(store, run, name, own[name], notes[name], progress, (given or {}).get(name)) for name in run.shows
    ]
    key = fingerprint([key for _, key in shows], run.settings, run.episodes, run.shows, list(map(str, run.problems)))
    return Result(store.out, run.settings, [show for show, _ in shows], run.problems, key)


def _name_show(
    store: Store,
    run: RunRecord,
    name: str,
    corrections: list[Correction],
    unapplied: list[str],
    progress: Listener,
    given: KeyedEvidence | None,
) -> tuple[ShowResult, str]:
    records, settings = [one for one in run.episodes if one.episode.show == name], run.settings.naming
    record = run.shows[name]
    splits = [tuple(one for one in corrections if one.kind == "split" and one.concerns(part)) for part in records]
    evidence, evidence_key = given or with_given_links(
        *_evidence(store, records, splits, record.example_keys), records, record.links
    )

    def find() -> People:
        from facetracks.naming.people import find_people
        from facetracks.naming.voices import find_voices

        progress(Progress(name, "naming"))
        with threadpool_limits(1):  # Quickest for matrices this small, and sums come out the same on any machine.
            people = find_people(evidence, settings)
            return replace(people, voices=find_voices(evidence, people))

    people = store.remember(stage_key("people", evidence_key, settings), People, find)
    lines = list(zip(evidence.lines.episode.tolist(), evidence.lines.number.tolist(), strict=True))
    no_answers = Answers({}, [0] * len(records))

    def named(answers: Answers, called: list[CalledName]) -> tuple[Naming, str]:
        said = {row: answers.speaker[line] for row, line in enumerate(lines) if line in answers.speaker}
        given = answers.person, answers.not_faces
        unanswered = named(no_answers, called)[0].of_prototype if said or any(given) else None

        def fit() -> Naming:
            from facetracks.naming.name_tracks import name_tracks

            progress(Progress(name, "naming"))
            with threadpool_limits(1):
                naming = name_tracks(
                    evidence, settings, *given, line_answers=said, called=called, people=people, unanswered=unanswered
                )
            progress(Progress(name, "naming", finished=True))
            return naming

        key = stage_key("naming", evidence_key, settings, *given, said, called)
        return store.remember(key, Naming, fit).shown_as(answers.shown), key

    def find_called() -> list[CalledName]:
        episodes = _episodes(store, records, splits, evidence, named(no_answers, [])[0], no_answers)
        cast_list = CastList(record.cast_list, frozenset(record.ignored))
        return called_names([episode.speech for episode in episodes], cast_list, evidence.names.tolist())

    called_key = stage_key("called", evidence_key, settings, record.cast_list, record.ignored)
    called = store.remember_json(called_key, find_called, list[CalledName]) if people.voices else []
    accepted = [one for one in called if one.accepted]
    answers = find_answers(store, records, corrections, evidence, people, [one.name for one in accepted])
    naming, key = named(answers, accepted)
    episodes = _episodes(store, records, splits, evidence, naming, answers)
    notes = (*record.notes, *unapplied, *answers.notes)
    show = ShowResult(
        name,
        episodes,
        record.merges,
        notes,
        evidence,
        people,
        naming,
        answers.person,
        answers.shown,
        called,
        record.attributes,
    )
    return show, fingerprint(key, answers.shown, notes, answers.speaker, called)


def _episodes(
    store: Store,
    records: list[EpisodeRecord],
    splits: list[tuple[Correction, ...]],
    evidence: Evidence,
    naming: Naming,
    answers: Answers,
) -> list[EpisodeResult]:
    renames = {person: shown for person, shown in answers.shown.items() if shown != person}
    tracks = _tracks(records, evidence, naming, set(answers.not_faces))
    speakers = _speakers(len(records), evidence, naming, answers)
    return [
        EpisodeResult(record, tracks[k], answers.unplaced[k], store, splits[k], renames, speakers[k])
        for k, record in enumerate(records)
    ]


def _evidence(
    store: Store, records: list[EpisodeRecord], splits: list[tuple[Correction, ...]], example_keys: Sequence[str]
) -> KeyedEvidence:
    def gather(record: EpisodeRecord, cuts: Sequence[Correction]) -> Evidence:
        from facetracks.evidence.gather import gather_evidence
        from facetracks.evidence.spoken_lines import with_lines

        features, halves = split_tracks(record.video_info.features(store), cuts)
        evidence = gather_evidence(features, speech := record.speech(store), halves)
        if not record.voices_key:
            return evidence
        return with_lines(evidence, features, speech, store.required(store.load(record.voices_key, HeardLines)))

    def remembered(key: str, record: EpisodeRecord, cuts: Sequence[Correction]) -> Evidence:
        return store.remember(key, Evidence, partial(gather, record, cuts))

    keys = [
        stage_key("evidence", (one.video_info.features_key, one.script_key, one.voices_key), [c.places for c in cuts])
        for one, cuts in zip(records, splits, strict=True)
    ]
    with ThreadPoolExecutor(2) as threads:  # More would only wait for the interpreter's lock.
        parts = list(threads.map(remembered, keys, records, splits))
    for cast in (store.required(store.load(key, Cast)) for key in example_keys):
        faces = Evidence.of_examples(cast.kind, cast.name, cast.descriptor, cast.traits)
        parts.append(faces.with_example_voices(cast.voice_name, cast.voice, cast.voice_seconds))
    return Evidence.joined(parts), fingerprint(keys, example_keys)


def _tracks(records: list[EpisodeRecord], evidence: Evidence, naming: Naming, hidden: set[int]) -> list[list[Track]]:
    table, rows = evidence.tracks, np.arange(len(evidence))
    index = rows - np.searchsorted(table.episode, table.episode)
    columns = [table.episode, table.ids, index, table.start, table.end, naming.name]
    columns += [naming.confidence.astype(float).round(4), naming.weak_label, naming.source, naming.cluster, rows]
    tracks: list[list[Track]] = [[] for _ in records]
    for row, (episode, *values) in enumerate(zip(*(column.tolist() for column in columns), strict=True)):
        if row not in hidden:
            tracks[episode].append(Track(records[episode].episode.name, *values))
    return tracks


def _speakers(count: int, evidence: Evidence, naming: Naming, answers: Answers) -> list[dict[int, Attribution]]:
    """For each episode, by line: those that naming or the user gave a speaker."""
    found, lines, speakers = naming.speakers, evidence.lines, [dict[int, Attribution]() for _ in range(count)]
    rows = np.flatnonzero(found.source != "")
    rows = rows[lines.person[rows] < 0]
    columns = [lines.episode, lines.number, np.append(naming.names, "")[found.person], found.source]
    columns += [found.confidence.round(4), found.cluster]
    for episode, number, name, *rest in zip(*(column[rows].tolist() for column in columns), strict=True):
        if name != UNKNOWN:
            speakers[episode][number] = Attribution(name, *rest)
    for (episode, number), person in answers.speaker.items():
        name = answers.shown.get(person, person)
        speakers[episode][number] = Attribution("" if name == UNKNOWN else name, "correction", 1.0, 0)
    return speakers
