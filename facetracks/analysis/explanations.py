"""Why a track has its name. Tracks are rows of their show's evidence."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from facetracks.core.arrays import ranges, rank_in_group
from facetracks.core.labels import person_label, speaker_label
from facetracks.core.nouns import UNKNOWN
from facetracks.evidence.table import FIRM_LOG_ODDS, Links, Source
from facetracks.naming.weights import WEIGHTS
from facetracks.store.results import ShowResult

_NEAREST = 4
_LINKS = 8
_HEARD, _HEARD_SECONDS = 4, 5.0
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
    reason: str  # Its `Source`, in lower case.
    firm: bool


class Heard(NamedTuple):
    speaker: str  # Empty if not known.
    offset: int  # Whole seconds before the track (below 0) or after it; 0 during it.


class Contest(NamedTuple):
    """The model's own reckoning. A side is a label, UNKNOWN for nobody, or empty for a recurring face with no label."""

    first: str  # The likeliest.
    second: str
    ownership: float  # The probability that the first's faces have its name.
    log_odds: dict[str, float]  # What each term adds for the first against the second.


class Explanation(NamedTuple):
    line: SpokenLine | None
    nearest: list[Neighbour]  # Among the tracks whose label, from speech or the user, still stands.
    apart: list[LinkedTrack]  # Cannot-links.
    together: list[LinkedTrack]  # Must-links, firmest first.
    heard: list[Heard]  # Who speaks about then, nearest first.
    contest: Contest | None  # None for a correction, and where there was nobody to compare with.


def explain(show: ShowResult, rows: Sequence[int]) -> list[Explanation]:
    links, wanted = show.evidence.links, np.array(rows, int)
    lines, heard = _lines(show, wanted), _heard(show, wanted)
    apart = _linked(wanted, links.cannot)
    together = _linked(wanted, links.where(links.log_odds > WEIGHTS.link_margin))  # The model uses no fainter ones.
    return [
        Explanation(lines.get(row), nearest, apart[row], together[row], heard[row], contest)
        for row, nearest, contest in zip(wanted.tolist(), _nearest(show, wanted), _contests(show, wanted), strict=True)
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


def _heard(show: ShowResult, rows: np.ndarray) -> dict[int, list[Heard]]:
    heard: dict[int, dict[str, Heard]] = defaultdict(dict)
    tracks = show.evidence.tracks
    for number in set(tracks.episode[rows].tolist()):
        own = rows[tracks.episode[rows] == number]
        speech = sorted(show.episodes[number].speech, key=lambda line: line.start)
        said, until = np.reshape([(line.start, line.end) for line in speech], (-1, 2)).T
        first = np.searchsorted(np.maximum.accumulate(until), tracks.start[own] - _HEARD_SECONDS)
        place, line = ranges(first, np.searchsorted(said, tracks.end[own] + _HEARD_SECONDS))
        before, after = tracks.start[own[place]] - until[line], said[line] - tracks.end[own[place]]
        gap, labels = np.maximum(before, after), list(map(speaker_label, speech))  # Below 0 where the two overlap.
        nearest = np.argsort(gap, kind="stable")[: (gap < _HEARD_SECONDS).sum()]
        offsets = np.where(before > after, -1, 1) * np.ceil(gap.clip(min=0)).astype(int)
        for row, spoken, offset in np.column_stack([own[place], line, offsets])[nearest].tolist():
            heard[row].setdefault(labels[spoken], Heard(labels[spoken], offset))
    return {row: list(heard[row].values())[:_HEARD] for row in rows.tolist()}


def _contests(show: ShowResult, rows: np.ndarray) -> Iterator[Contest | None]:
    contests, names = show.naming.contests, np.append(show.naming.names, "")
    numbered, terms = set(show.naming.cluster.tolist()), contests.terms.tolist()

    def who(name: str, cluster: int) -> str:
        if name or not cluster:
            return name or UNKNOWN
        return person_label(cluster) if cluster in numbered else ""

    columns = names[contests.person[rows]], contests.cluster[rows], contests.ownership[rows], contests.log_odds[rows]
    for row, people, clusters, ownership, log_odds in zip(*(c.tolist() for c in (rows, *columns)), strict=True):
        if row in show.answers or clusters[0] == clusters[1]:
            yield None
        else:
            said = {term: value for term, exact in zip(terms, log_odds, strict=True) if (value := round(exact, 1))}
            first, second = map(who, people, clusters)
            yield Contest(first, second, round(ownership, 2), said)


def _linked(rows: np.ndarray, links: Links) -> dict[int, list[LinkedTrack]]:
    """For each row, the other ends of its strongest links."""
    links = links.where(np.flatnonzero(np.isin(links.pairs, rows).any(axis=1)))
    links = links.where(np.argsort(-abs(links.log_odds), kind="stable"))
    reasons, found = {source.value: source.name.lower() for source in Source}, defaultdict(list)
    columns = links.pairs, links.source, abs(links.log_odds) > FIRM_LOG_ODDS
    for (first, second), source, firm in zip(*(column.tolist() for column in columns), strict=True):
        found[first].append(LinkedTrack(second, reasons[source], firm))
        found[second].append(LinkedTrack(first, reasons[source], firm))
    return {row: found[row][:_LINKS] for row in rows.tolist()}


def _nearest(show: ShowResult, rows: np.ndarray) -> Iterator[list[Neighbour]]:
    naming, evidence, vectors = show.naming, show.evidence, show.people.vectors
    labels = np.where((naming.source == "correction") | (naming.weak_label == naming.name), naming.name, "")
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
