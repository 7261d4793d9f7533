"""What the dialogue calls a show's numbered people. Corrections play no part, so that these names stay put."""

from collections.abc import Sequence
from dataclasses import replace

from facetracks.core.labels import is_by_one_person, person_label, speaker_label
from facetracks.core.nouns import Speech
from facetracks.naming.outcome import CalledName
from facetracks.text import CastList

_SUPPORTING_LINES = 3
_MIN_SUGGESTION = 0.2


def called_names(speech: Sequence[list[Speech]], cast_list: CastList, taken: Sequence[str]) -> list[CalledName]:
    """`speech` is each episode's, with the speakers and clusters that naming gave. `taken` names go to nobody else."""
    from facetracks.naming.dialogue import name_speakers  # Slow to import.

    clusters = {person_label(line.cluster): line.cluster for lines in speech for line in lines if line.cluster}
    episodes = {
        str(number): [replace(line, speaker=speaker_label(line) * is_by_one_person(line)) for line in lines]
        for number, lines in enumerate(speech)
    }
    found = name_speakers(episodes, cast_list, {name: name for name in taken}) if clusters else {}
    return [
        CalledName(
            clusters[speaker],
            best.name,
            round(best.confidence, 4),
            best.accepted,
            [(int(episode), line) for episode, line in best.lines[:_SUPPORTING_LINES]],
        )
        for speaker, best in sorted(found.items())
        if speaker in clusters and best.confidence >= _MIN_SUGGESTION
    ]
