"""Add an episode's lines to its evidence: their voices, the faces that speak them, and turn-taking."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from facetracks.core.arrays import ranges
from facetracks.core.features import EpisodeFeatures
from facetracks.core.nouns import Speech
from facetracks.evidence.cues import Cues, weighted
from facetracks.evidence.line_weights import SPOKEN, TURNS
from facetracks.evidence.table import Evidence, HeardLines, Lines, Links, Source
from facetracks.evidence.turns import turn_cues
from facetracks.evidence.weak_labels import weak_labels

_WEAKEST_LINK = 0.7  # In log-odds. Weaker ones change little, and each costs time in the loss.
_STRONGEST_LINK = 5.0  # Subtitles are sometimes mistimed, and dubbing moves the wrong mouth.
_SURE_SECONDS = 0.5  # The speaking network's mean over this much time counts half.


def with_lines(evidence: Evidence, features: EpisodeFeatures, speech: Sequence[Speech], heard: HeardLines) -> Evidence:
    """The lines that a text attributes are already hints about the tracks, so only the others are linked to them."""
    heard = heard.where(heard.seconds > 0)
    said = [speech[number] for number in heard.number.tolist()]
    speakers = np.array([line.speaker for line in said], str)
    evidence = evidence.with_names(speakers[speakers != ""])
    person = np.where(speakers == "", -1, np.searchsorted(evidence.names, speakers))
    middles = np.array([(line.start + line.end) / 2 for line in said])
    lines = Lines(np.zeros(len(heard), np.int32), heard.number, middles, heard.vectors, heard.seconds, person)

    pairs, cues = spoken_cues(features, speech, heard.number[person < 0])
    pairs[:, 1] = np.searchsorted(heard.number, pairs[:, 1])
    spoken = _links(pairs, weighted(cues, SPOKEN), Source.SPEECH)
    pairs, cues = turn_cues(said, heard.after_dash)
    turns = _links(pairs, weighted(cues, TURNS) * (np.diff(heard.number[pairs])[:, 0] == 1), Source.TURN)
    return replace(evidence, lines=lines, spoken=spoken, turns=turns.where((person[turns.pairs] < 0).any(axis=1)))


def spoken_cues(features: EpisodeFeatures, speech: Sequence[Speech], numbers: np.ndarray) -> tuple[np.ndarray, Cues]:
    """Pairs of a track and one of those lines that is heard during it, and what suggests that the face speaks it."""
    chosen = set(numbers.tolist())
    anonymous = [
        replace(line, speaker=str(number), kind="character") if number in chosen else replace(line, kind="none")
        for number, line in enumerate(speech)
    ]
    lips, speaking = features.lip_motion, features.speaking
    weak = weak_labels(features.time, features.track, features.box, anonymous, lip_motion=lips, speaking=speaking)
    track, line = weak.track, weak.name.astype(int)
    nobody = 1 - np.bincount(track, weak.confidence)[track]
    spans = np.array([(one.start, one.end) for one in speech]).reshape(-1, 2)[line]
    seen = _Overlaps.of(features, track, spans)
    share = (seen.seconds / np.diff(spans)[:, 0].clip(min=0.1)).clip(max=1)
    network = seen.speaking * seen.scored / (seen.scored + _SURE_SECONDS)
    cues = {
        "constant": np.ones(len(track)),
        "weak label": np.log(weak.confidence.clip(min=1e-9) / nobody).clip(-5, 5),
        "speaking": network,
        "speaking for much of the line": network * share,
        "share of the line": share,
    }
    return np.column_stack([track, line]), cues


@dataclass(frozen=True)
class _Overlaps:
    """For tracks and spans side by side."""

    seconds: np.ndarray
    scored: np.ndarray  # The seconds that the speaking network scored.
    speaking: np.ndarray  # Its mean, from -1 to 1.

    @classmethod
    def of(cls, features: EpisodeFeatures, track: np.ndarray, spans: np.ndarray) -> "_Overlaps":
        lane = features.end + 1  # Lays the tracks end to end, so that one search serves all.
        edges = track[:, None] * lane + spans.clip(0, features.end)
        pair, row = ranges(*np.searchsorted(features.track * lane + features.time, edges.T))
        scores = np.tanh(features.speaking[row].astype(float) / 2)
        rows, scored, total = (
            np.bincount(pair, v, len(track)) for v in (None, ~np.isnan(scores), np.nan_to_num(scores))
        )
        return cls(rows / features.fps, scored / features.fps, total / scored.clip(min=1))


def _links(pairs: np.ndarray, log_odds: np.ndarray, source: Source) -> Links:
    log_odds = log_odds.clip(-_STRONGEST_LINK, _STRONGEST_LINK).astype(np.float32)
    return Links(pairs, log_odds, np.full(len(pairs), source, np.int8)).where(np.abs(log_odds) > _WEAKEST_LINK)
