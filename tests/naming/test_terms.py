"""Each term of the loss, and the metric, decides some names. Every test fails if its part is cut out."""

from dataclasses import replace

import numpy as np
import pytest

from facetracks.core.arrays import unit
from facetracks.core.nouns import UNKNOWN
from facetracks.core.settings import NamingSettings
from facetracks.evidence.table import Embedding, Evidence, Hints, Links, Source, Tracks
from facetracks.naming.name_tracks import name_tracks
from facetracks.naming.people import find_people

CLEAR, FAIR, BLANK = 2.5, 2.1, 1.0  # Log lengths of descriptors.
ADA, BO, SIDE = unit(np.random.default_rng(0).normal(size=(3, 128)))


def faces(direction, count, cosine, seed):
    noise = unit(np.random.default_rng(seed).normal(size=(count, 128)))
    return cosine * direction + np.sqrt(1 - cosine**2) * noise


def show(further, lengths, links=(), hints=()):
    """Six clear, labelled faces of Ada and six of Bo, then the `further` faces."""
    vectors = unit(np.vstack([faces(ADA, 6, 0.75, 1), faces(BO, 6, 0.75, 2), further]) + 0.04)
    count = len(vectors)
    traits = np.column_stack([np.append([CLEAR] * 12, np.broadcast_to(lengths, count - 12)), [[0.7, 0.2, 4.6]] * count])
    item, person, log_odds = np.array([*((row, row // 6, 4) for row in range(12)), *hints]).T
    first, second, strength = np.array(links, int).reshape(-1, 3).T
    times = np.arange(count, dtype=float)
    return replace(
        Evidence.of_examples("neural", np.zeros(0), np.zeros((0, 128)), np.zeros((0, 4))),
        names=np.array(["Ada", "Bo"]),
        tracks=Tracks(
            times.astype(str),
            np.zeros(count, int),
            times,
            times + 1,
            np.ones((count, 4)),
            np.ones(count),
            np.full(count, -3),
        ),
        faces=Embedding.of_stills(vectors, traits),
        hints=Hints.of(Source.SPEECH, item, person, log_odds),
        links=Links(np.column_stack([first, second]), strength.astype(float), np.zeros(len(first))),
    )


def with_and_without(evidence, settings, **cut):
    return [name_tracks(evidence, options).name[12:].tolist() for options in (settings, replace(settings, **cut))]


def test_a_must_link_names_the_back_of_a_head():
    evidence = show(faces(SIDE, 1, 0.1, 3), BLANK, links=[(6, 12, 8)])
    assert with_and_without(evidence, NamingSettings(), eta=0) == [["Bo"], [UNKNOWN]]


def test_a_cannot_link_leaves_the_other_character():
    evidence = show(faces(SIDE, 1, 0.1, 3), BLANK, links=[(0, 12, -4)])
    assert with_and_without(evidence, NamingSettings(), gamma=0) == [["Bo"], [UNKNOWN]]


def test_labelled_faces_turn_a_prototype_towards_unlabelled_ones_like_them():
    """Ada's profiles are too poor to start her prototype, and only the labelled term can bring them into it."""
    profiles = faces(unit(0.05 * ADA + SIDE), 20, 0.7, 3)
    evidence = show(profiles, 1.9, hints=[(row, 0, -0.2) for row in range(12, 22)])
    fitted, started = with_and_without(
        evidence, NamingSettings(clustering=False, mu=0, metric="none"), max_iterations=0
    )
    assert fitted[10:].count("Ada") >= started[10:].count("Ada") + 3


def test_unlabelled_faces_turn_a_prototype_towards_themselves():
    evidence = show(faces(unit(0.3 * ADA + SIDE), 60, 0.62, 3), FAIR)
    full, cut = with_and_without(evidence, NamingSettings(clustering=False, metric="none"), mu=0)
    assert full.count("Ada") >= cut.count("Ada") + 5


def test_the_metric_discounts_what_varies_within_a_person():
    rng = np.random.default_rng(4)
    light = 0.8 * rng.normal(size=(150, 3)) @ unit(rng.normal(size=(3, 128))) / np.sqrt(3)
    evidence = show(np.vstack([faces(ADA, 75, 0.55, 3), faces(BO, 75, 0.55, 5)]) + light, 2.3)
    learnt, plain = with_and_without(evidence, NamingSettings(), metric="none")
    assert learnt.count(UNKNOWN) <= plain.count(UNKNOWN) - 5


def test_the_metric_learns_from_dissimilar_pairs():
    """The faces and their clusters are the same; only the cannot-links differ."""
    strangers = unit(np.random.default_rng(3).normal(size=(200, 128)) + 4 * np.tile([SIDE, -SIDE], (100, 1)))
    linked = show(strangers, BLANK, links=[(row, row + 1, -4) for row in range(12, 212, 2)])
    parted, plain = (find_people(one, NamingSettings()).vectors[12:] for one in (linked, show(strangers, BLANK)))
    assert np.vecdot(parted[::2], parted[1::2]).mean() < np.vecdot(plain[::2], plain[1::2]).mean() - 0.005


@pytest.mark.parametrize(("cosine", "names"), [(0.4, ["Ada", UNKNOWN]), (0.8, ["Ada", "Ada"])])
def test_two_faces_in_a_frame_share_a_name_only_if_both_are_clearly_that_person(cosine, names):
    further = np.vstack([faces(ADA, 1, 0.85, 3), faces(ADA, 1, cosine, 4)])
    evidence = show(further, [CLEAR, 1.7 + cosine], links=[(12, 13, -4)], hints=[(13, 0, 4)])
    assert name_tracks(evidence, NamingSettings()).name[12:].tolist() == names
