"""Why a track has its name. Tracks are rows of their show's evidence."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from facetracks.core.arrays import rank_in_group
from facetracks.core.nouns import UNKNOWN
from facetracks.evidence.table import FIRM_LOG_ODDS, Source
from facetracks.store.results import ShowResult

_NEAREST = 4
_LINKS = 8
_HEARD = 3
_HEARD_LOG_ODDS = 1.0  # Fainter speakers hardly change a prior.
_LABELLED_PER_NAME = 200  # Only the clearest are searched, so that time grows with the tracks and not their square.
_BLOCK_ROWS = 1024


class SpokenLine(NamedTuple):
    start: float
    speaker: str
    text: str
    confidence: float  # That this track shows the speaker.
    during: bool  # If not, the label came through a track that holds the same place in the camera set-up.


class Neighbour(NamedTuple):
    row: int  # Past the show's tracks for a face from a photo or a saved cast.
    label: str
    likeness: float  # The cosine under the learnt metric.


class LinkedTrack(NamedTuple):
    row: int
    reason: str  # "thread", "face" or "attire"
    firm: bool


class Explanation(NamedTuple):
    line: SpokenLine | None
    nearest: list[Neighbour]  # Among the tracks that speech or the user labelled.
    apart: list[int]  # Cannot-links.
    together: list[LinkedTrack]  # Must-links, firmest first.
    heard: list[str]  # Who speaks about then, nearest first.


def explain(show: ShowResult, rows: Sequence[int]) -> list[Explanation]:
    evidence, wanted = show.evidence, np.array(rows, int)
    lines = _lines(show, wanted)
    cannot, must = evidence.links.cannot, evidence.links.must
    apart = _by_row(wanted, cannot.pairs, -cannot.log_odds, _LINKS)
    together = _by_row(wanted, must.pairs, must.log_odds, _LINKS)
    reasons, firm = {source: source.name.lower() for source in Source}, (must.log_odds > FIRM_LOG_ODDS).tolist()
    heard = _heard(show, wanted)
    return [
        Explanation(
            lines.get(row),
            nearest,
            [other for other, _ in apart[row]],
            [LinkedTrack(other, reasons[must.source[link]], firm[link]) for other, link in together[row]],
            heard[row][:_HEARD],
        )
        for row, nearest in zip(wanted.tolist(), _nearest(show, wanted), strict=True)
    ]


def _lines(show: ShowResult, rows: np.ndarray) -> dict[int, SpokenLine]:
    hints, tracks, lines = show.evidence.hints, show.evidence.tracks, {}
    is_label = np.isin(hints.item, rows) & (hints.person == show.naming.weak_person[hints.item])
    columns = hints.item[is_label], hints.line[is_label], hints.confidence[is_label].round(2)
    for row, number, confidence in zip(*(column.tolist() for column in columns), strict=True):
        line = show.episode_of(row).speech[number]
        during = bool(line.start < tracks.end[row] and tracks.start[row] < line.end)
        lines[row] = SpokenLine(round(line.start, 2), line.speaker, line.text, confidence, during)
    return lines


def _heard(show: ShowResult, rows: np.ndarray) -> dict[int, list[str]]:
    context = show.evidence.context
    context = context.where(np.isin(context.item, rows) & (context.log_odds > _HEARD_LOG_ODDS))
    context = context.where(np.argsort(-context.log_odds, kind="stable"))
    heard: dict[int, list[str]] = defaultdict(list)
    for row, name in zip(context.item.tolist(), show.naming.names[context.person].tolist(), strict=True):
        if name not in heard[row]:
            heard[row].append(name)
    return heard


def _by_row(rows: np.ndarray, pairs: np.ndarray, strength: np.ndarray, most: int) -> dict[int, list[tuple[int, int]]]:
    """For each row, its strongest pairs: the other row, and the pair's number."""
    links = np.flatnonzero(np.isin(pairs, rows).any(axis=1))
    links = links[np.argsort(-strength[links], kind="stable")]
    found = defaultdict(list)
    for link, (first, second) in zip(links.tolist(), pairs[links].tolist(), strict=True):
        found[first].append((second, link))
        found[second].append((first, link))
    return {row: found[row][:most] for row in rows.tolist()}


def _nearest(show: ShowResult, rows: np.ndarray) -> Iterator[list[Neighbour]]:
    naming, evidence, vectors = show.naming, show.evidence, show.people.vectors
    labels = np.where(naming.source == "correction", naming.name, naming.weak_label)
    labels[show.not_faces] = ""
    labels = np.append(labels, naming.names[evidence.example_person])
    labelled = np.flatnonzero((labels != "") & (labels != UNKNOWN)) if len(rows) else rows
    labelled = labelled[np.lexsort((-show.people.reliability[labelled], labels[labelled]))]
    labelled = labelled[rank_in_group(labels[labelled]) < _LABELLED_PER_NAME]
    known = vectors[labelled]
    count = min(_NEAREST + 1, len(labelled))  # One more, because a track may find itself.
    for start in range(0, len(rows), _BLOCK_ROWS):
        block = rows[start : start + _BLOCK_ROWS]
        cosines = vectors[block] @ known.T
        best = np.argpartition(-cosines, max(count - 1, 0), axis=1)[:, :count]
        likeness = np.take_along_axis(cosines, best, 1).astype(float).round(2)
        for row, others, values in zip(block.tolist(), labelled[best].tolist(), likeness.tolist(), strict=True):
            ranked = sorted(zip(values, others, strict=True), reverse=True)
            yield [Neighbour(other, str(labels[other]), value) for value, other in ranked if other != row][:_NEAREST]
