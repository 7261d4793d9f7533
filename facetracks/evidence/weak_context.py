"""What the other tracks say for or against each candidate, given a first guess at who they are."""

import numpy as np
from scipy import sparse

from facetracks.core.arrays import overlaps, ranges
from facetracks.evidence.weak_candidates import Candidates
from facetracks.evidence.weak_cues import Cues
from facetracks.evidence.weak_timeline import TICK_SECONDS

NEIGHBOURS = 24  # Tracks compared on each side, in order of time. It keeps the work linear.
CUT_SECONDS = 0.3  # A track that starts this soon after another ends is in the next shot.
SCENE_SECONDS = 10.0  # How fast a place on the screen stops meaning one person.


class Context:
    def __init__(self, candidates: Candidates, box: np.ndarray) -> None:
        self._candidates = candidates
        samples = candidates.samples
        tracks, firsts, counts = np.unique(samples.track, return_index=True, return_counts=True)
        order = np.argsort(samples.tick[firsts], kind="stable")
        starts, ends = (samples.tick[places][order] * TICK_SECONDS for places in (firsts, firsts + counts - 1))
        place = (np.add.reduceat(box[samples.row], firsts) / counts[:, None])[order]
        across = place[:, 0] + place[:, 2] / 2
        side = np.tanh((across - np.median(across)) / (across.std() / 2 + place[:, 2] / 10 + 1e-9))

        indices = np.arange(len(tracks))
        earlier, later = ranges(indices + 1, np.minimum(indices + 1 + NEIGHBOURS, len(tracks)))
        gap = starts[later] - ends[earlier]
        nearness = np.exp(-np.maximum(gap, 0) / SCENE_SECONDS) * (gap > CUT_SECONDS)
        same_place = overlaps(place[earlier], place[later])
        relations = {
            "named on screen together": gap <= 0,
            "named across a cut": ((gap > 0) & (gap <= CUT_SECONDS)) * (1 - same_place),
            "named in the same place": nearness * same_place**2,
            "named on the same side": nearness * side[earlier] * side[later],
        }
        pairs, shape = (tracks[order][earlier], tracks[order][later]), (candidates.track_count,) * 2
        one_way = {name: sparse.csr_array((values * 1.0, pairs), shape=shape) for name, values in relations.items()}
        self._relations = {name: matrix + matrix.T for name, matrix in one_way.items()}
        heard = candidates.key(samples.frame[candidates.met_sample], candidates.speaker[candidates.met_candidate])
        self._moment = np.unique(heard, return_inverse=True)[1]

    def cues(self, guess: np.ndarray) -> Cues:
        """`guess` is a probability for each candidate. A track's own guess never counts towards its cues."""
        candidates = self._candidates
        entries = (candidates.track, candidates.speaker)
        table = sparse.csr_array((guess, entries), shape=(candidates.track_count, candidates.speaker_count))
        cues = {}
        for name, relation in self._relations.items():
            support = (relation @ table)[entries]
            cues[name] = np.sign(support) * np.log1p(np.abs(support))

        def in_thread(values: np.ndarray) -> np.ndarray:
            return np.log1p(_others(values, candidates.shared))

        sure = guess**2
        return cues | {
            "another face has the line": candidates.mean(
                candidates.over_meetings(_others(guess[candidates.met_candidate], self._moment))
            ),
            "thread has the name": in_thread(sure),
            "thread has another name": in_thread(_others(sure, candidates.track)),
        }


def _others(values: np.ndarray, group: np.ndarray) -> np.ndarray:
    """For each value, the sum of the rest of its group."""
    return np.maximum(np.bincount(group, values)[group] - values, 0)
