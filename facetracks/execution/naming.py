"""From stored features, scripts and corrections to a result. Whatever has not changed is read, not computed.

The stages are imported where they run: with scikit-learn they take a second, which a stored result should not cost.
"""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from facetracks.core.nouns import UNKNOWN, Track
from facetracks.core.progress import Listener, Progress, ignore
from facetracks.evidence.table import Evidence, HeardLines
from facetracks.execution.answers import Answers, find_answers
from facetracks.execution.dialogue import called_names
from facetracks.execution.given_links import with_given_links
from facetracks.naming.outcome import CalledName, Naming, People, Probabilities
from facetracks.store.cast import Cast
from facetracks.store.corrections import Correction, Corrections, by_video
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
    records, record = [one for one in run.episodes if one.episode.show == name], run.shows[name]
    cuts = by_video(one for one in corrections if one.kind == "split")
    splits = [tuple(cuts[part.video_info.digest].values()) for part in records]
    stages = partial(_Stages, store, run, records, progress)
    own = stages(splits, given)
    evidence, people, called = own.evidence, own.people, own.called
    answers = find_answers(store, records, corrections, evidence, people, [one.name for one in own.accepted])
    whole = stages([()] * len(records)) if len(evidence.links.splits) and not given else own
    naming, key = own.corrected(answers, whole)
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


class _Stages:
    """The stored stages of one show, with its tracks cut at `splits`."""

    def __init__(
        self,
        store: Store,
        run: RunRecord,
        records: list[EpisodeRecord],
        progress: Listener,
        splits: list[tuple[Correction, ...]],
        given: KeyedEvidence | None = None,
    ) -> None:
        self._store, self._records, self._splits, self._progress = store, records, splits, progress
        self._name, self._settings = records[0].episode.show, run.settings.naming
        self._record = record = run.shows[self._name]
        self.evidence, self._key = given or with_given_links(
            *_evidence(store, records, splits, record.example_keys), records, record.links
        )
        self.people = store.remember(stage_key("people", self._key, self._settings), People, self._find_people)
        key = stage_key("called", self._key, self._settings, record.cast_list, record.ignored)
        self.called = store.remember_json(key, self._find_called, list[CalledName]) if self.people.voices else []
        self.accepted = [one for one in self.called if one.accepted]

    def corrected(self, answers: Answers, whole: "_Stages") -> tuple[Naming, str]:
        """The naming and its key. What no correction concerns stays as `whole` has it: the show with no splits."""
        lines = zip(self.evidence.lines.episode.tolist(), self.evidence.lines.number.tolist(), strict=True)
        said = {row: answers.speaker[line] for row, line in enumerate(lines) if line in answers.speaker}
        naming, key = whole._uncorrected(whole.accepted)
        if whole is not self or answers.person or answers.not_faces or said:
            key = stage_key("naming", key, self._key, answers.person, answers.not_faces, said, self.accepted)

            def fit(before: Probabilities = naming.of_prototype) -> Naming:
                from facetracks.naming.splits import after_splits

                if whole is not self:
                    before = after_splits(before, (whole.evidence, whole.people), (self.evidence, self.people))
                given = answers.person, answers.not_faces
                return self._fit(*given, line_answers=said, called=self.accepted, unanswered=before)

            naming = self._store.remember(key, Naming, fit)
        return naming.shown_as(answers.shown), key

    def _uncorrected(self, called: list[CalledName]) -> tuple[Naming, str]:
        key = stage_key("naming", self._key, self._settings, called)
        return self._store.remember(key, Naming, partial(self._fit, called=called)), key

    def _fit(self, *answers: Any, **options: Any) -> Naming:
        from facetracks.naming.name_tracks import name_tracks

        self._progress(Progress(self._name, "naming"))
        with threadpool_limits(1):
            naming = name_tracks(self.evidence, self._settings, *answers, people=self.people, **options)
        self._progress(Progress(self._name, "naming", finished=True))
        return naming

    def _find_people(self) -> People:
        from facetracks.naming.people import find_people
        from facetracks.naming.voices import find_voices

        self._progress(Progress(self._name, "naming"))
        with threadpool_limits(1):  # Quickest for matrices this small, and sums come out the same on any machine.
            people = find_people(self.evidence, self._settings)
            return replace(people, voices=find_voices(self.evidence, people))

    def _find_called(self) -> list[CalledName]:
        naming, no_answers = self._uncorrected([])[0], Answers({}, [0] * len(self._records))
        episodes = _episodes(self._store, self._records, self._splits, self.evidence, naming, no_answers)
        cast_list = CastList(self._record.cast_list, frozenset(self._record.ignored))
        return called_names([episode.speech for episode in episodes], cast_list, self.evidence.names.tolist())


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
