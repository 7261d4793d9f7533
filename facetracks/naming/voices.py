"""The voice of each cluster of faces as it stands before the loss, and the names that voices give to those clusters."""

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit

from facetracks.core.arrays import best_in_group, ranges, unit
from facetracks.evidence.space import shared_part
from facetracks.evidence.table import Evidence, Hints, Lines, Source
from facetracks.learn import PrototypeModel
from facetracks.learn.scorers import Prototypes
from facetracks.naming.hints import NOBODY
from facetracks.naming.outcome import People, Voices
from facetracks.naming.voice_weights import VOICE_WEIGHTS, VoiceWeights

_SAMPLE = 1500
_SAME_VOICE = 0.25  # Lines with a higher cosine, once centred, are mostly one person's.
_MOST_SHARED = 0.6
_NEAR_SECONDS = 3.0  # How fast a face that has left the screen stops suggesting who speaks.
_DIMENSIONS = 96  # The strongest directions of a show's voices hold nearly all of their length, in half the time.
_ROUNDS = 4
_FIRST_SEED = 2.0  # The log-odds of a link from which a line starts its face's voice.
_MAX_VOICES = 400
# The most log-odds that a matching voice gives a face's name: this much for one line, which is too little for a
# further face, and this much more with the log of the lines on the side that has fewer.
_MATCH, _MATCH_GROWTH = 5.0, 3.0


def find_voices(evidence: Evidence, people: People, weights: VoiceWeights = VOICE_WEIGHTS) -> Voices:
    """A face's voice starts from the lines that it clearly speaks. Lines then go to the voice that fits them best."""
    lines = evidence.lines
    if not len(evidence) or not (lines.person == NOBODY).any():
        return Voices.empty()
    vectors = _centred(lines, weights)
    reliability = (weights.reliability + weights.reliability_slope * np.log(lines.seconds)).clip(0.1, 0.8)
    spoken = evidence.spoken.must
    spoken = spoken.where(people.seed_weight[spoken.pairs[:, 0]] > 0)
    track, line = spoken.pairs.T
    shape = len(lines), people.cluster.max() + 1
    linked = csr_array((np.expm1(spoken.log_odds), (line, people.cluster[track])), shape).log1p()
    counts = (linked > _FIRST_SEED).sum(axis=0)
    speaking = np.argsort(-counts, kind="stable")[: min(np.count_nonzero(counts), _MAX_VOICES)]
    linked = linked[:, speaking]
    seeds = (linked > _FIRST_SEED) * 1.0
    model = PrototypeModel(spread=weights.spread, max_iter=0)
    blank = expit(weights.blank_log_odds)
    for _ in range(_ROUNDS):
        prior, nobody = speaking_prior(seeds, weights), stranger_log_odds(seeds, weights)
        model.fit(vectors, linked, seeds=seeds, reliability=reliability, blank=blank, prior=prior, nobody=nobody)
        likely = model.proba_.multiply(model.proba_ > 0.5).multiply((lines.person == NOBODY)[:, None])
        # Lines that no face speaks may not outweigh those that one does, or a voice could drift to another person.
        seen = csr_array(likely.multiply(linked > _FIRST_SEED))
        share = (weights.unlinked_seed * seen.sum(axis=0) / (likely - seen).sum(axis=0).clip(min=1)).clip(max=1)
        seeds = csr_array(seen + (likely - seen).multiply(share))
    entries = seeds.tocoo()
    cluster, seed_weight = np.zeros(len(lines), int), np.zeros(len(lines))
    cluster[entries.row], seed_weight[entries.row] = speaking[entries.col], entries.data
    return Voices(vectors, reliability, cluster, seed_weight, *_nearby(evidence, people))


def _nearby(evidence: Evidence, people: People) -> tuple[np.ndarray, np.ndarray]:
    """Pairs of a line and a cluster that is seen about then, and how near in time: 1 for at once."""
    tracks, lines, seen = evidence.tracks, evidence.lines, np.flatnonzero(people.seed_weight[: len(evidence)])
    lane = 2 * max(tracks.end.max(), lines.middle.max()) + 100  # Lays the episodes end to end.
    middles = lines.episode * lane + np.where(lines.number < 0, -lane / 4, lines.middle)
    order = np.argsort(middles)
    starts, ends = (tracks.episode[seen] * lane + times[seen].astype(float) for times in (tracks.start, tracks.end))
    track, line = ranges(*np.searchsorted(middles[order], [starts - 3 * _NEAR_SECONDS, ends + 3 * _NEAR_SECONDS]))
    line, cluster = order[line], people.cluster[seen[track]]
    gaps = np.maximum(starts[track] - middles[line], middles[line] - ends[track]).clip(min=0)
    nearest = best_in_group(-gaps, cluster * len(lines) + line)
    return np.column_stack([line, cluster])[nearest], np.exp(-gaps[nearest] / _NEAR_SECONDS)


def speaking_prior(seeds: csr_array, weights: VoiceWeights) -> np.ndarray:
    share = (0.5 + seeds.sum(axis=0)) ** weights.share_power
    return share / share.sum()


def stranger_log_odds(seeds: csr_array, weights: VoiceWeights) -> float:
    """The less has been heard, the likelier it is that a line is of a voice with no prototype."""
    return np.log(np.exp(weights.stranger_log_odds) + weights.unheard_voices / (1 + seeds.sum()))


def voice_hints(voices: Voices, said_by: np.ndarray, weights: VoiceWeights) -> Hints:
    """For clusters of faces, as the items: the people whose lines sound like theirs. `said_by` is each line's."""
    is_named = said_by != NOBODY
    clusters, of_faces, face_lines = _mean_voices(voices, voices.cluster, voices.seed_weight * ~is_named, weights)
    people, of_people, person_lines = _mean_voices(voices, said_by, is_named * 1.0, weights)
    expected = np.outer(np.vecdot(of_faces, of_faces), np.vecdot(of_people, of_people))
    log_odds = (of_faces @ of_people.T - expected / 2) / weights.spread**2 - np.log1p(len(clusters))
    log_odds = np.minimum(log_odds, _MATCH + _MATCH_GROWTH * np.log(np.minimum.outer(face_lines, person_lines)))
    face, person = np.nonzero(log_odds > 0)
    return Hints.of(Source.VOICE, clusters[face], people[person], log_odds[face, person])


def _mean_voices(
    voices: Voices, owner: np.ndarray, weight: np.ndarray, weights: VoiceWeights
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The owners who have lines, their prototypes, and their lines' summed weight."""
    lines = np.flatnonzero(weight)
    owners, column = np.unique(owner[lines], return_inverse=True)
    seeds = csr_array((weight[lines], (lines, column)), (len(weight), len(owners)))
    prototypes = Prototypes.from_seeds(voices.vectors, voices.reliability, seeds, weights.spread)
    return owners, prototypes.means, seeds.sum(axis=0)


def _centred(lines: Lines, weights: VoiceWeights) -> np.ndarray:
    """Without what all voices share. Each person counts about once, or that would be the lead's voice."""
    vectors = lines.vectors.astype(np.float32)
    sample = vectors[np.random.default_rng(0).permutation(len(vectors))[:_SAMPLE]]
    cosines = sample @ sample.T
    # Far higher within one scene, where everybody shares a room, than over a season.
    shared = float(np.quantile(cosines, weights.impostor_quantile).clip(0, _MOST_SHARED))
    rarity = 1 / (cosines > shared + _SAME_VOICE * (1 - shared)).sum(axis=1).clip(min=1)
    mean = rarity @ sample / rarity.sum()
    vectors = unit(vectors - shared_part(mean, shared))
    directions = np.linalg.eigh(vectors.T @ vectors)[1][:, -_DIMENSIONS:]
    return unit(vectors @ directions).astype(np.float32)
