"""What a show's corrections say about its present tracks, lines and people."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from hashlib import sha256

import msgspec
import numpy as np

from facetracks.core.nouns import UNKNOWN
from facetracks.evidence.table import Evidence
from facetracks.naming.outcome import People
from facetracks.store.corrections import Correction, by_video
from facetracks.store.placement import lines_at, place_corrections, split_tracks
from facetracks.store.record import EpisodeRecord
from facetracks.store.stages import Store, stage_key


@dataclass(frozen=True)
class Answers:
    shown: dict[str, str]  # See `ShowResult`.
    unplaced: list[int]  # For each episode, how many corrections fit no track or line.
    person: dict[int, str] = field(default_factory=dict)  # By row.
    not_faces: list[int] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    speaker: dict[tuple[int, int], str] = field(default_factory=dict)  # By episode, and line within its speech.


def find_answers(
    store: Store,
    records: Sequence[EpisodeRecord],
    corrections: list[Correction],
    evidence: Evidence,
    people: People,
    called: Sequence[str],
) -> Answers:
    """`called` are the names that come from the dialogue."""
    speakers = [*evidence.names.tolist(), *called]
    if not corrections:
        return Answers({name: name for name in speakers}, [0] * len(records))
    from facetracks.store.identities import replay  # Slow to import.

    holding: dict[int, int] = {}  # By row, the number of its correction.
    unplaced, of_video = [], by_video(corrections)
    for record, first_row in zip(records, np.searchsorted(evidence.tracks.episode, range(len(records))), strict=True):
        numbers = [number for number, one in of_video[record.video_info.digest].items() if one.places]
        tracks, lost = _placed(store, record, [corrections[number] for number in numbers])
        holding |= {int(first_row + track): numbers[number] for track, number in tracks}
        unplaced.append(lost)
    said: dict[tuple[int, int], int] = {}  # By episode and line, the number of its correction.
    for episode, record in enumerate(records):
        if numbers := [n for n, one in of_video[record.video_info.digest].items() if one.kind == "speaker"]:
            lines = lines_at(record.speech(store), [corrections[number] for number in numbers])
            said |= {(episode, line): number for line, number in zip(lines, numbers, strict=True) if line is not None}
            unplaced[episode] += lines.count(None)
    not_faces = sorted(row for row, number in holding.items() if corrections[number].kind == "not_face")
    named = {row: number for row, number in holding.items() if corrections[number].kind == "name"}

    filled, shown = replay(corrections, speakers)
    lookalikes = _lookalikes({row: filled[number].person for row, number in named.items()}, speakers, people)
    former_speakers = {correction.person for correction in filled if correction.speaks}
    respelled = {old: new for old, new in lookalikes.items() if old in former_speakers and new not in former_speakers}
    if respelled:
        filled, shown = replay(corrections, speakers, respelled)
    notes = [f"The texts now call {old} {new}, and your corrections follow" for old, new in respelled.items()]
    notes += [
        f"The faces that you named {shown[person]} look like {shown[speaker]}; merge the two if they are one character"
        for person, speaker in lookalikes.items()
        if person not in respelled and shown[person] != shown[speaker]
    ]
    person = {row: filled[number].person for row, number in sorted(named.items())}
    speaker = {line: filled[number].person for line, number in sorted(said.items())}
    absent = {one.person for one in filled if one.kind == "merge"} - {*speakers, *person.values(), *speaker.values()}
    notes += [f"Nobody is called {name} now; your change of that name is kept" for name in sorted(absent)]
    return Answers(shown, unplaced, person, not_faces, notes, speaker)


def _placed(store: Store, record: EpisodeRecord, corrections: list[Correction]) -> tuple[list[tuple[int, int]], int]:
    def place() -> tuple[list[tuple[int, int]], int]:
        features = split_tracks(record.video_info.features(store), corrections)[0]
        holding, unplaced = place_corrections(features, corrections)
        return list(holding.items()), unplaced

    asked = msgspec.msgpack.encode([(one.kind, one.places) for one in corrections])  # Far quicker than their repr.
    key = stage_key("answers", record.video_info.features_key, sha256(asked).hexdigest())
    return store.remember_json(key, place) if corrections else ([], 0)


def _lookalikes(answers: dict[int, str], speakers: list[str], people: People) -> dict[str, str]:
    """For each person whom only the user names: the speaker whose face most of those tracks show."""
    votes: dict[str, Counter[int]] = defaultdict(Counter)
    for row, person in answers.items():
        if person != UNKNOWN and person not in speakers and people.seed_weight[row]:
            votes[person][int(people.person[people.cluster[row]])] += 1
    commonest = {person: count.most_common(1)[0][0] for person, count in votes.items()}
    return {person: speakers[number] for person, number in commonest.items() if number >= 0}
