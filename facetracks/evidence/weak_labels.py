"""Weak labels: the probability that a track shows a character, from who speaks while it is on screen.

Each track chooses among its candidates and "somebody else" by a softmax over weighted cues. The first round sees
only the track itself; later rounds add what the tracks around it and in its thread were taken for in the round before.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from facetracks.core.arrays import best_in_group
from facetracks.core.features import EpisodeFeatures
from facetracks.core.nouns import Speech
from facetracks.evidence.weak_candidates import Candidates
from facetracks.evidence.weak_context import Context
from facetracks.evidence.weak_cues import Cues, activity, framing_cues, lip_cues, stillness
from facetracks.evidence.weak_timeline import sample_faces
from facetracks.evidence.weak_weights import WEIGHTS

Weights = Mapping[str, Sequence[float]]  # By cue, a weight for each round.
ROUNDS = 2

# How the speaking network's mean log-odds during a speaker's lines become evidence. These are set, not fitted.
NETWORK_NEUTRAL = -0.3  # A mean that is as common among listeners as among speakers.
NETWORK_SLOPE = 2.5
NETWORK_MOST_FOR = 6.0
NETWORK_MOST_AGAINST = 5.0  # Less, because the network misses speakers in profile or in the dark.
NETWORK_SURE_SECONDS = 0.6  # Counts half at this overlap: a shorter one may be the edge of somebody else's line.
NETWORK_WORKS = 4.0  # Log-odds that it can see who speaks in a video at all. Lower: voice-overs name listeners sooner.
NETWORK_FINDS = 0.85  # Where it can, the share of the expected speakers that it finds.
BLIND_CAUTION = 0.5  # Against every label where it cannot, because the lines may all be spoken off screen.
STILL_MOUTH = 5.0  # Log-odds against a resting mouth, so that a well-framed listener does not take an off-screen line.
MOST_CONFIDENCE = 0.995  # Transcripts are sometimes wrong about who speaks.


@dataclass(frozen=True)
class WeakLabels:
    """An entry for each track and each character who speaks while it or its thread is on screen."""

    track: np.ndarray
    name: np.ndarray
    confidence: np.ndarray  # The probability that the track shows that character.
    line: np.ndarray  # Which of the speech's lines gave the most evidence.

    def __len__(self) -> int:
        return len(self.track)

    def where(self, chosen: np.ndarray) -> "WeakLabels":
        return WeakLabels(self.track[chosen], self.name[chosen], self.confidence[chosen], self.line[chosen])

    def best(self) -> "WeakLabels":
        """Each track's likeliest entry, in order of track."""
        return self.where(best_in_group(self.confidence, self.track))


class EpisodeCues:
    """An episode's candidates and cues, kept apart from the weights so that those can be fitted."""

    def __init__(self, candidates: Candidates, box: np.ndarray, lip_motion: np.ndarray, speaking: np.ndarray) -> None:
        rows = candidates.samples.row
        self.candidates = candidates
        self._lips, self._speaking = activity(lip_motion)[rows], speaking[rows]
        self._own = framing_cues(candidates, box) | lip_cues(candidates, self._lips)
        self._context = Context(candidates, box)
        self._set_scores = -STILL_MOUTH * stillness(candidates, self._lips)
        means, sureness = self._network_means()
        self.network_trust = 1.0
        if sureness.any():
            evidence = _network_evidence(means, NETWORK_NEUTRAL) * sureness
            self.network_trust = self._trust_in(evidence)
            # A network that finds no speaker still ranks the faces, so they are compared with their own median.
            relative = _network_evidence(means, float(np.median(means[sureness > 0]))) * sureness - BLIND_CAUTION
            self._set_scores += self.network_trust * evidence + (1 - self.network_trust) * relative

    def cues(self, guess: np.ndarray | None) -> Cues:
        """The cues of a round, given the probabilities of the round before."""
        return self._own if guess is None else self._own | self._context.cues(guess)

    def probabilities(self, weights: Weights, rounds: int = ROUNDS) -> np.ndarray:
        guess = None
        for number in range(rounds):
            scores = sum(weights[name][number] * values for name, values in self.cues(guess).items())
            guess = self.candidates.probabilities(self._set_scores + scores)
        assert guess is not None
        return guess

    def labels(self, weights: Weights) -> WeakLabels:
        candidates = self.candidates
        confidence = MOST_CONFIDENCE * self.probabilities(weights)
        return WeakLabels(candidates.track, candidates.name, confidence, self._lines()).where(candidates.is_character)

    def _network_means(self) -> tuple[np.ndarray, np.ndarray]:
        """The speaking network's mean log-odds during each candidate's lines, and its weight from 0 to 1."""
        is_scored = np.isfinite(self._speaking)
        seconds = self.candidates.over_lines(is_scored)
        means = self.candidates.over_lines(np.where(is_scored, self._speaking, 0)) / np.maximum(seconds, 1e-9)
        return means, seconds**2 / (seconds**2 + NETWORK_SURE_SECONDS**2)

    def _trust_in(self, evidence: np.ndarray) -> float:
        """The probability that the network can see who speaks here, rather than taking everybody for a listener.

        It fails on some dubs and dark scenes. Then it denies every speaker that the other cues expect.
        """
        expected = NETWORK_FINDS * self.probabilities(WEIGHTS, rounds=1)
        by_track = np.log1p(np.bincount(self.candidates.track, expected * np.expm1(evidence)))
        return float(expit(NETWORK_WORKS + by_track.sum()))

    def _lines(self) -> np.ndarray:
        """For each candidate, the line in which its face, or failing that its thread, speaks most."""
        candidates, line_count = self.candidates, len(self.candidates.line_seconds)
        talk = np.where(np.isfinite(self._speaking), np.tanh(self._speaking), np.nan_to_num(self._lips))
        meetings, meeting = np.unique(candidates.met_candidate * line_count + candidates.met_line, return_inverse=True)
        strength = np.bincount(meeting, (1 + talk[candidates.met_sample]) ** 2)
        owner, line = np.divmod(meetings, line_count)
        lines = line[best_in_group(strength, candidates.shared[owner])][candidates.shared]
        own = best_in_group(strength, owner)
        lines[owner[own]] = line[own]
        return lines


def _network_evidence(means: np.ndarray, neutral: float) -> np.ndarray:
    return np.clip(NETWORK_SLOPE * (means - neutral), -NETWORK_MOST_AGAINST, NETWORK_MOST_FOR)


def lips_miss_the_lines(features: EpisodeFeatures, speech: Sequence[Speech]) -> bool:
    """Whether the speaking network finds nobody saying the lines, so that weak labels rest on the other cues."""
    scores = features.speaking[np.isfinite(features.speaking)]
    if not len(scores) or np.quantile(scores, 0.9) > 1:  # It plainly finds speakers; this saves computing the cues.
        return False
    cues = episode_cues(features.time, features.track, features.box, speech, None, features.speaking, None)
    return cues is not None and cues.network_trust < 0.5


def weak_labels(
    time: np.ndarray,
    track: np.ndarray,
    box: np.ndarray,
    speech: Sequence[Speech],
    *,
    lip_motion: np.ndarray | None = None,
    speaking: np.ndarray | None = None,
    thread: np.ndarray | None = None,
) -> WeakLabels:
    """Name tracks from who speaks. Rows are faces in frames, in any order and at any frame rate; tracks count from 0.

    `lip_motion` (in any unit) and `speaking` (the network's log-odds) have a value for each row, NaN where unknown.
    `thread` has one for each track: equal for tracks in one place of a repeated camera set-up, and -1 for none.
    Only characters' lines give a name, but all lines compete to explain a moving mouth.
    """
    evidence = episode_cues(time, track, box, speech, lip_motion, speaking, thread)
    if evidence is None:
        return WeakLabels(np.zeros(0, np.int64), np.zeros(0, object), np.zeros(0), np.zeros(0, np.int64))
    return evidence.labels(WEIGHTS)


def episode_cues(
    time: np.ndarray,
    track: np.ndarray,
    box: np.ndarray,
    speech: Sequence[Speech],
    lip_motion: np.ndarray | None,
    speaking: np.ndarray | None,
    thread: np.ndarray | None,
) -> EpisodeCues | None:
    """None if nobody speaks while a face is on screen."""
    time, track, box = np.asarray(time, float), np.asarray(track, np.int64), np.asarray(box, float).reshape(-1, 4)
    lips, network = (np.full(len(time), np.nan) if v is None else np.asarray(v, float) for v in (lip_motion, speaking))
    for name, values in {"track": track, "box": box, "lip_motion": lips, "speaking": network}.items():
        if len(values) != len(time):
            raise ValueError(f"{name} has {len(values)} rows, and time has {len(time)}")
    if not len(time) or not speech:
        return None
    thread = np.full(track.max() + 1, -1) if thread is None else np.asarray(thread, np.int64)
    if track.min() < 0 or track.max() >= len(thread):
        raise ValueError(f"tracks run from {track.min()} to {track.max()}, and must be from 0 to {len(thread) - 1}")
    candidates = Candidates(sample_faces(time, track), speech, thread)
    return EpisodeCues(candidates, box, lips, network) if len(candidates) else None
