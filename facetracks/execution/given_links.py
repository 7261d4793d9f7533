"""The user's own must-links and cannot-links, as part of a show's evidence."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from facetracks.evidence.table import Evidence, Links, Source
from facetracks.store.record import EpisodeRecord, GivenLink, ShowRecord
from facetracks.store.stages import fingerprint

GIVEN_LOG_ODDS = 10.0  # Above any link that is found, so that the user's wins where the two disagree.


def with_links(show: ShowRecord, given: Sequence[GivenLink], records: Sequence[EpisodeRecord]) -> ShowRecord:
    """An earlier run's links do not hold for an episode whose tracks have been made again."""
    present = {record.video_info.features_key for record in records}
    links = tuple(link for link in given if {link.a[0], link.b[0]} <= present)
    note = f"{len(given) - len(links)} of your links were of tracks that have changed since; give --links again"
    return replace(show, links=links, notes=(*show.notes, note) if len(links) < len(given) else show.notes)


def with_given_links(
    evidence: Evidence, key: str, records: Sequence[EpisodeRecord], given: Sequence[GivenLink]
) -> tuple[Evidence, str]:
    """The evidence and its key. A given link takes the place of what was found about the same pair."""
    first_rows = np.searchsorted(evidence.tracks.episode, range(len(records))).tolist()
    first = {record.video_info.features_key: row for record, row in zip(records, first_rows, strict=True)}
    if not (given := [link for link in given if link.a[0] in first and link.b[0] in first]):
        return evidence, key
    pairs = np.array([[first[features] + track for features, track in (link.a, link.b)] for link in given])
    log_odds = np.where([link.same for link in given], GIVEN_LOG_ODDS, -GIVEN_LOG_ODDS).astype(np.float32)
    codes = np.array([len(evidence), 1])
    found = evidence.links.where(~np.isin(np.sort(evidence.links.pairs) @ codes, np.sort(pairs) @ codes))
    links = Links.joined([found, Links(pairs, log_odds, np.full(len(pairs), Source.GIVEN, np.int8))])
    return replace(evidence, links=links), fingerprint(key, given)
