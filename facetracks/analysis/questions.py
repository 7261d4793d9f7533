"""Which tracks to ask the user about: those whose answer is expected to put the most right."""

from typing import NamedTuple

import numpy as np

from facetracks.core.arrays import best_in_group
from facetracks.core.nouns import UNKNOWN
from facetracks.evidence.table import LOG_HEIGHT
from facetracks.evidence.weights import NEARBY
from facetracks.store.results import ShowResult

# Naming takes a face that resembles nobody for a stranger, and so it does with a character's dark profile. These are
# the chances of that for a prominent face, and for one that recurs and so is clear enough to have been recognised.
_HIDDEN_CAST, _HIDDEN_CAST_IF_RECURRING = 0.4, 0.04
_PROMINENT_HEIGHT = 0.1  # As a share of the picture: a face of this height counts as half prominent.
_CONTRADICTED = 0.15  # The chance that speech is right where it was overruled.
_GROUP_POWER = 0.5  # Below 1, because an answer spreads less surely through a large group.
_GLIMPSE_SECONDS = 0.5  # Briefer tracks are hard for the user too, and matter little.
_MIN_WORTH = 0.01


class Question(NamedTuple):
    row: int  # Of the show's evidence.
    tracks: int  # That hang on the answer: those of its appearance, or of its unknown person.
    reason: str
    cluster: int = 0  # The numbered person, if the question is about one.


def doubts(show: ShowResult) -> np.ndarray:
    """For each row, about how likely its name is to be wrong, counting signs that naming gives little weight."""
    return _chances(show)[0]


def questions(show: ShowResult) -> list[Question]:
    """One for each appearance or unknown person in doubt, the most useful first.

    Where the texts leave most of a show unnamed, its people come before all else, the most seen first.
    """
    naming, evidence = show.naming, show.evidence
    if not len(evidence):
        return []
    doubt, unseen_speaker = _chances(show)
    seconds = evidence.tracks.end - evidence.tracks.start
    group = np.where(
        naming.cluster > 0, len(show.people.cluster) + naming.cluster, show.people.appearance[: len(evidence)]
    )
    is_open = naming.source != "correction"
    is_open[show.not_faces] = False
    shown = seconds / (seconds + _GLIMPSE_SECONDS) * is_open
    # Once the user has said that one of them is a stranger, the rest of the group raises no suspicion.
    start = show.people.cluster[: len(evidence)]
    settled = (naming.name == UNKNOWN) & (np.isin(group, group[~is_open]) | np.isin(start, start[~is_open]))
    doubt = np.where(settled, 1 - naming.confidence, doubt)
    sizes = np.bincount(group, is_open).astype(int)
    worth = np.bincount(group, doubt * shown)[group] / sizes[group].clip(min=1) ** (1 - _GROUP_POWER)

    rows = best_in_group(shown * np.exp(evidence.faces.traits[:, LOG_HEIGHT]) * (doubt + 1e-3), group)
    rows = rows[worth[rows] >= _MIN_WORTH]
    rows = rows[np.argsort(-worth[rows], kind="stable")]
    if is_mostly_unnamed(show):
        rows = np.append(_people(show, seconds), rows[naming.cluster[rows] == 0])
    return [
        Question(row, int(sizes[group[row]]), _reason(show, row, unseen_speaker[row]), int(naming.cluster[row]))
        for row in rows.tolist()
    ]


def is_mostly_unnamed(show: ShowResult) -> bool:
    """By the texts and examples alone, so that no answer changes it."""
    tracks, people = show.evidence.tracks, show.people
    seconds = (tracks.end - tracks.start) * (people.seed_weight[: len(tracks)] > 0)
    return bool(seconds[people.person[people.cluster[: len(tracks)]] >= 0].sum() <= seconds.sum() / 2)


def _people(show: ShowResult, seconds: np.ndarray) -> np.ndarray:
    """The clearest face of each numbered person, the most seen first. Calling that face a stranger passes them over."""
    count, cluster = len(seconds), show.naming.cluster
    started = show.people.cluster[:count] + 1
    is_stranger = (show.naming.source == "correction") & (show.naming.name == UNKNOWN)
    number = np.where(is_stranger, started, cluster)
    clarity = show.people.reliability[:count] * seconds / (seconds + _GLIMPSE_SECONDS) + (number == started)
    rows = best_in_group(clarity, number)
    rows = rows[cluster[rows] > 0]
    return rows[np.argsort(-np.bincount(cluster, seconds)[cluster[rows]], kind="stable")]


def _chances(show: ShowResult) -> tuple[np.ndarray, np.ndarray]:
    naming = show.naming
    speaker, nearness = _unseen_speakers(show)
    prominent = 1 / (1 + (_PROMINENT_HEIGHT / show.evidence.tracks.box[:, 3]) ** 3)
    hidden = np.where(naming.cluster > 0, _HIDDEN_CAST_IF_RECURRING, _HIDDEN_CAST) * prominent * (1 + nearness) / 2
    if is_mostly_unnamed(show):  # Then those who recur are the cast.
        hidden = np.where(naming.cluster > 0, 1, hidden)
    contradicted = _CONTRADICTED * ((naming.weak_label != "") & (naming.weak_label != naming.name))
    right = naming.confidence * (1 - hidden * (naming.name == UNKNOWN)) * (1 - contradicted)
    return np.where(naming.source == "correction", 0, 1 - right), np.where(nearness == 1, speaker, "")


def _unseen_speakers(show: ShowResult) -> tuple[np.ndarray, np.ndarray]:
    """For each row, who speaks nearest to it without being seen beside it, and how near: 1 is during the track."""
    count, context, apart = len(show.evidence), show.evidence.context, show.evidence.links.cannot.pairs
    names, numbers = np.unique(np.concatenate([show.naming.name, show.naming.names]), return_inverse=True)
    heard = numbers[count + context.person]
    beside = apart.astype(np.int64) * len(names) + numbers[apart[:, ::-1]]
    unseen = np.flatnonzero(~np.isin(context.item.astype(np.int64) * len(names) + heard, beside))
    best = unseen[best_in_group(context.log_odds[unseen], context.item[unseen])]
    speaker, nearness = np.zeros(count, names.dtype), np.zeros(count)
    speaker[context.item[best]] = names[heard[best]]
    nearness[context.item[best]] = (np.exp(context.log_odds[best]) / sum(NEARBY.values())).round(4)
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
    return f"{unseen_speaker} speaks, and is not seen" if unseen_speaker else "Like no character"
