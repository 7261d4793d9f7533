"""Lines as the loss's second kind of item, and from their fitted probabilities to a speaker for each."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array, eye_array, vstack
from scipy.special import expit

from facetracks.evidence.table import Evidence, Links
from facetracks.learn.prototypes import PrototypeModel, Rows
from facetracks.naming.decisions import best_in_rows, calibrated
from facetracks.naming.hints import NOBODY
from facetracks.naming.outcome import Speakers, Voices
from facetracks.naming.voice_weights import VoiceWeights
from facetracks.naming.voices import speaking_prior, stranger_log_odds

_TEXT, _FINAL = 5.0, 20.0  # The log-odds of a speaker whom a text gives, and of one whom the user does.
_LINK_DECIDES = _VOICE_DECIDES = 2.0  # The log-odds from which a speaker is put down to a face, or to the voice.
_MOST_CONFIDENCE = 0.995  # A line can hold two people.


@dataclass(frozen=True)
class LineItems:
    """The classes are those of the faces, then one for each person who is heard and has no face."""

    rows: Rows
    links: Links  # Numbered as in the loss, where the lines follow the tracks and the example faces.
    link_weight: float
    owners: csr_array  # (classes, people)
    unseen: np.ndarray  # The people of the further classes.


def said_by(evidence: Evidence, answers: Mapping[int, int]) -> np.ndarray:
    """Each line's person by the texts and the user's answers, or NOBODY."""
    person = evidence.lines.person.copy()
    person[list(answers)] = list(answers.values())
    return person


def line_items(
    evidence: Evidence,
    voices: Voices,
    answers: Mapping[int, int],
    classes: np.ndarray,
    owners: csr_array,
    weights: VoiceWeights,
) -> LineItems:
    """`classes` are the clusters of faces that have a prototype, and `owners` is (classes, people)."""
    person, count = said_by(evidence, answers), len(voices)
    is_answered, named = np.isin(np.arange(count), list(answers)), np.flatnonzero(person != NOBODY)
    unseen = np.setdiff1d(person[named], (owners > 0.5).indices)
    owners = csr_array(vstack([owners, eye_array(owners.shape[1], format="csr")[unseen]]))
    owns = (owners > 0.5) * 1.0
    of_texts = csr_array((np.ones(len(named)), (named, person[named])), (count, owners.shape[1])) @ owns.T

    def of_classes(line: np.ndarray, cluster: np.ndarray, values: np.ndarray) -> csr_array:
        kept = np.isin(cluster, classes) & (values > 0)
        return csr_array((values[kept], (line[kept], np.searchsorted(classes, cluster[kept]))), of_texts.shape)

    of_faces = of_classes(np.arange(count), voices.cluster, voices.seed_weight * ~is_answered)
    seeds = of_texts + of_faces.maximum(of_faces @ owns @ owns.T)  # Two faces of one person have one voice.
    rows = Rows(
        voices.vectors,
        of_texts.multiply(np.where(is_answered, _FINAL, _TEXT)[:, None]),
        weights.spread,
        seeds=seeds,
        reliability=voices.reliability,
        blank=expit(weights.blank_log_odds),
        prior=speaking_prior(seeds, weights),
        context=of_classes(voices.near[:, 0], voices.near[:, 1], voices.nearness) * np.exp(weights.context_gain),
        nobody=np.where(is_answered & (person == NOBODY), _FINAL, stranger_log_odds(seeds, weights)),
        sample_weight=~is_answered * 1.0,
    )
    first, spoken, turns = len(evidence) + len(evidence.examples), evidence.spoken, evidence.turns
    # A mouth that cannot be seen to move fails all of its lines at once, so these links are not independent.
    log_odds = np.where(spoken.log_odds < 0, spoken.log_odds * weights.still_mouth, spoken.log_odds)
    spoken = replace(spoken, pairs=spoken.pairs + np.array([0, first]), log_odds=log_odds)
    links = [spoken, replace(turns, pairs=turns.pairs + first)]
    return LineItems(rows, Links.joined(links), weights.link_weight, owners, unseen)


def decide_speakers(
    evidence: Evidence,
    model: PrototypeModel,
    of_class: csr_array,
    owners: csr_array,
    numbers: np.ndarray,
    min_confidence: float,
    weights: VoiceWeights,
) -> Speakers:
    """`of_class` is (items, classes). `numbers` are the face classes' clusters as shown: 0 for a named one."""
    count, everything = len(evidence.lines), calibrated(of_class, weights.sharpness)
    # A line goes to a person, or to a class that is shown by its number.
    unnamed = np.flatnonzero(numbers)
    to_choice = csr_array(vstack([owners.T, eye_array(owners.shape[0], format="csr")[unnamed]]).T)
    of_choice = everything @ to_choice
    choice, probability = best_in_rows(of_choice[-count:])
    choice[probability < min_confidence] = NOBODY
    line, confidence = np.flatnonzero(choice >= 0), (choice >= 0) * probability.clip(max=_MOST_CONFIDENCE)

    spoken = evidence.spoken.where(evidence.spoken.log_odds > _LINK_DECIDES)
    faces = csr_array((np.ones(len(spoken)), spoken.pairs.T[::-1]), (count, of_choice.shape[0])) @ of_choice
    is_seen = np.zeros(count, bool)
    is_seen[line] = faces[line, choice[line]] > 0.5 if len(line) else False
    by_voice = everything[-count:].multiply(model.log_ratios_[-count:]).sum(axis=1) > _VOICE_DECIDES
    source = np.select([choice < 0, is_seen, by_voice], ["", "face", "voice"], "context")
    people = owners.shape[1]
    cluster = np.concatenate([np.zeros(people, int), numbers[unnamed], [0]])[choice]
    return Speakers(np.where(choice < people, choice, NOBODY), cluster, confidence, source)
