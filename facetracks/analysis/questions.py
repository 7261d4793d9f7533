"""Which tracks to ask the user about: those whose answer is expected to put the most right."""

from typing import NamedTuple

import numpy as np

from facetracks.core.arrays import best_in_group
from facetracks.core.nouns import UNKNOWN
from facetracks.store.results import ShowResult

# Naming takes a face that resembles nobody for a stranger, and so it does with a character's dark profile. These are
# the chances of that for a prominent face, and for one that recurs and so is clear enough to have been recognised.
_HIDDEN_CAST, _HIDDEN_CAST_IF_RECURRING = 0.4, 0.04
_BACKGROUND_ODDS = 0.7  # The log-odds of a stranger at which a face counts as half prominent.
_CONTRADICTED = 0.15  # The chance that speech is right where it was overruled.
_GROUP_POWER = 0.5  # Below 1, because an answer spreads less surely through a large group.
_GLIMPSE_SECONDS = 0.5  # Briefer tracks are hard for the user too, and matter little.
_MIN_WORTH = 0.01


class Question(NamedTuple):
    row: int  # Of the show's evidence.
    tracks: int  # That hang on the answer: those of its appearance, or of its unknown person.
    reason: str


def doubts(show: ShowResult) -> np.ndarray:
    """For each row, about how likely its name is to be wrong, counting signs that naming gives little weight."""
    return _chances(show)[0]


def questions(show: ShowResult) -> list[Question]:
    """One for each appearance or unknown person in doubt, the most useful first."""
    naming, evidence = show.naming, show.evidence
    if not len(evidence):
        return []
    doubt, unseen_speaker = _chances(show)
    seconds = evidence.end - evidence.start
    group = np.where(naming.cluster > 0, len(evidence) + naming.cluster, naming.appearance)
    is_open = naming.source != "correction"
    shown = seconds / (seconds + _GLIMPSE_SECONDS) * is_open
    # Once the user has said that one of them is a stranger, the rest of the group raises no suspicion.
    settled = (naming.name == UNKNOWN) & np.isin(group, group[~is_open])
    doubt = np.where(settled, 1 - naming.confidence, doubt)
    sizes = np.bincount(group, is_open).astype(int)
    worth = np.bincount(group, doubt * shown)[group] / sizes[group].clip(min=1) ** (1 - _GROUP_POWER)

    rows = best_in_group(shown * np.exp(evidence.traits[:, 3]) * (doubt + 1e-3), group)
    rows = rows[worth[rows] >= _MIN_WORTH]
    rows = rows[np.argsort(-worth[rows], kind="stable")]
    return [Question(row, int(sizes[group[row]]), _reason(show, row, unseen_speaker[row])) for row in rows.tolist()]


def _chances(show: ShowResult) -> tuple[np.ndarray, np.ndarray]:
    naming = show.naming
    speaker, nearness = _unseen_speakers(show)
    prominent = 1 / (1 + np.exp(3 * (show.evidence.background - _BACKGROUND_ODDS)))
    hidden = np.where(naming.cluster > 0, _HIDDEN_CAST_IF_RECURRING, _HIDDEN_CAST) * prominent * (1 + nearness) / 2
    if (naming.name == UNKNOWN).all():  # With no cast at all, those who recur are the cast.
        hidden = np.where(naming.cluster > 0, 1, hidden)
    contradicted = _CONTRADICTED * ((naming.weak_label != "") & (naming.weak_label != naming.name))
    right = naming.confidence * (1 - hidden * (naming.name == UNKNOWN)) * (1 - contradicted)
    return np.where(naming.source == "correction", 0, 1 - right), np.where(nearness == 1, speaker, "")


def _unseen_speakers(show: ShowResult) -> tuple[np.ndarray, np.ndarray]:
    """For each row, who speaks nearest to it without being seen beside it, and how near: 1 is during the track."""
    evidence, count = show.evidence, len(show.evidence)
    speakers = np.array([show.merged.get(name, name) for name in evidence.names.tolist()], str)
    names, numbers = np.unique(np.concatenate([show.naming.name, speakers]), return_inverse=True)
    beside = evidence.cannot_link * len(names) + numbers[evidence.cannot_link[:, ::-1]]
    heard = numbers[count + evidence.heard_name]
    weight = evidence.heard_weight / 2 * ~np.isin(evidence.heard_track * len(names) + heard, beside)
    best = best_in_group(weight, evidence.heard_track)
    speaker, nearness = np.zeros(count, names.dtype), np.zeros(count)
    speaker[evidence.heard_track[best]], nearness[evidence.heard_track[best]] = names[heard[best]], weight[best]
    return speaker, nearness


def _reason(show: ShowResult, row: int, unseen_speaker: str) -> str:
    naming = show.naming
    if naming.weak_label[row] not in ("", naming.name[row]):
        return f"Seems to speak a line of {naming.weak_label[row]}"
    if naming.name[row] != UNKNOWN:
        return "Named from context alone" if naming.source[row] == "context" else "No sure match"
    if naming.source[row] == "doubt":
        return f"May be {naming.guess[row]}"
    if naming.cluster[row]:
        return "Recurs"
    return f"{unseen_speaker} speaks, and has no face" if unseen_speaker else "Like no character"
