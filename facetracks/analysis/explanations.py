"""Why a track has its name. Tracks are rows of their show's evidence."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from facetracks.core.arrays import best_in_group, rank_in_group
from facetracks.core.nouns import UNKNOWN
from facetracks.store.results import ShowResult

_NEAREST = 4
_LINKS = 8
_HEARD = 3
_LABELLED_PER_NAME = 200  # Only the clearest are searched, so that time grows with the tracks and not their square.
_BLOCK_ROWS = 1024


class Line(NamedTuple):
    start: float
    speaker: str
    text: str
    confidence: float  # That this track shows the speaker.
    during: bool  # If not, the label came through a track that holds the same place in the camera set-up.


class Neighbour(NamedTuple):
    row: int  # Past the show's tracks for a face from a photo or a saved cast.
    label: str
    likeness: float  # The cosine under the learnt metric.


class Link(NamedTuple):
    row: int
    reason: str  # "thread", "face" or "attire"
    firm: bool


class Explanation(NamedTuple):
    line: Line | None
    nearest: list[Neighbour]  # Among the tracks that speech or the user labelled.
    apart: list[int]  # Cannot-links.
    together: list[Link]  # Must-links, firmest first.
    heard: list[str]  # Who speaks about then, nearest first.


def explain(show: ShowResult, rows: Sequence[int]) -> list[Explanation]:
    evidence, wanted = show.evidence, np.array(rows, int)
    lines = _lines(show, wanted)
    apart = _by_row(wanted, evidence.cannot_link, np.zeros(len(evidence.cannot_link)), _LINKS)
    together = _by_row(wanted, evidence.must_link, np.where(evidence.must_firm, np.inf, evidence.must_weight), _LINKS)
    reasons, firm = evidence.must_reason.tolist(), evidence.must_firm.tolist()
    heard = _heard(show, wanted)
    return [
        Explanation(
            lines.get(row),
            nearest,
            [other for other, _ in apart[row]],
            [Link(other, reasons[link], firm[link]) for other, link in together[row]],
            heard[row][:_HEARD],
        )
        for row, nearest in zip(wanted.tolist(), _nearest(show, wanted), strict=True)
    ]


def _lines(show: ShowResult, rows: np.ndarray) -> dict[int, Line]:
    evidence = show.evidence
    best = best_in_group(evidence.weak_confidence, evidence.weak_track)
    best = best[np.isin(evidence.weak_track[best], rows[show.naming.weak_label[rows] != ""])]
    episodes = np.searchsorted([episode.first_row for episode in show.episodes], evidence.weak_track[best], "right") - 1
    lines = {}
    for label, episode in zip(best.tolist(), episodes.tolist(), strict=True):
        line = show.episodes[episode].speech[evidence.weak_line[label]]
        confidence = round(float(evidence.weak_confidence[label]), 2)
        row = int(evidence.weak_track[label])
        during = bool(line.start < evidence.end[row] and evidence.start[row] < line.end)
        lines[row] = Line(round(line.start, 2), line.speaker, line.text, confidence, during)
    return lines


def _heard(show: ShowResult, rows: np.ndarray) -> dict[int, list[str]]:
    evidence = show.evidence
    entries = np.flatnonzero(np.isin(evidence.heard_track, rows))
    entries = entries[np.argsort(-evidence.heard_weight[entries], kind="stable")]
    names = [show.merged.get(name, name) for name in evidence.names.tolist()]
    heard: dict[int, list[str]] = defaultdict(list)
    for row, name in zip(evidence.heard_track[entries].tolist(), evidence.heard_name[entries].tolist(), strict=True):
        if names[name] not in heard[row]:
            heard[row].append(names[name])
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
    labels = show.naming.weak_label.astype(object)
    labels[list(show.answers)] = show.naming.name[list(show.answers)]
    labelled = np.flatnonzero((labels != "") & (labels != UNKNOWN))
    names = labels[labelled].astype(str)
    order = np.lexsort((-show.evidence.traits[labelled, 0], names))
    labelled = labelled[order][rank_in_group(names[order]) < _LABELLED_PER_NAME]
    known = show.naming.vector[labelled].astype(np.float32)
    count = min(_NEAREST + 1, len(labelled))  # One more, because a track may find itself.
    for start in range(0, len(rows), _BLOCK_ROWS):
        block = rows[start : start + _BLOCK_ROWS]
        cosines = show.naming.vector[block].astype(np.float32) @ known.T
        best = np.argpartition(-cosines, max(count - 1, 0), axis=1)[:, :count]
        likeness = np.take_along_axis(cosines, best, 1).astype(float).round(2)
        for row, others, values in zip(block.tolist(), labelled[best].tolist(), likeness.tolist(), strict=True):
            ranked = sorted(zip(values, others, strict=True), reverse=True)
            yield [Neighbour(other, str(labels[other]), value) for value, other in ranked if other != row][:_NEAREST]
