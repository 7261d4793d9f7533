from dataclasses import replace

import numpy as np
import pytest
from scipy.special import softmax

import facetracks
from facetracks.analysis.explanations import explain
from facetracks.learn import PrototypeModel


@pytest.fixture(scope="module")
def show(demo_run):
    return facetracks.load(demo_run).shows[0]


def test_explanations_agree_with_the_tracks_that_they_cite(show):
    tracks, vectors, speech = show.episodes[0].tracks, show.people.vectors.astype(float), show.episodes[0].speech
    explanations = explain(show, range(len(tracks)))
    assert all(any(part) for part in zip(*explanations, strict=True))
    for track, why in zip(tracks, explanations, strict=True):
        during = [line for line in speech if line.start <= track.end and track.start <= line.end]
        assert (why.line.speaker if why.line else "") == track.weak_label
        assert not why.line or why.line.during == (why.line.text in {line.text for line in during})
        labelled = [other.index for other in tracks if other.weak_label == other.name and other is not track]
        best = np.sort(vectors[labelled] @ vectors[track.index])[::-1][:4]
        assert np.allclose([neighbour.likeness for neighbour in why.nearest], best, atol=0.006)
        assert all(tracks[link.row].start < track.end and track.start < tracks[link.row].end for link in why.apart)
        assert all(tracks[link.row].name == track.name for link in why.together if link.firm)
        assert {heard.speaker for heard in why.heard if not heard.offset} == {line.speaker for line in during}
        for speaker, offset in why.heard:
            gaps = [
                max(line.start - track.end, track.start - line.end, 0) for line in speech if line.speaker == speaker
            ]
            assert abs(offset) == np.ceil(min(gaps)) <= 5
        assert why.contest.first == (f"Person {track.cluster}" if track.cluster else track.name) != why.contest.second
        assert sum(why.contest.log_odds.values()) > 0
    assert explain(show, [5]) == explanations[5:6]


def test_a_face_is_never_captioned_with_a_label_that_was_overruled(show):
    naming = show.naming
    wrong = np.where(np.arange(len(naming.person)) % 2, naming.weak_person, (naming.person + 1) % len(naming.names))
    explanations = explain(replace(show, naming=replace(naming, weak_person=wrong)), list(show.tracks))
    cited = [neighbour for why in explanations for neighbour in why.nearest]
    assert cited and all(neighbour.label == show.tracks[neighbour.row].name for neighbour in cited)


def test_the_terms_add_up_to_the_models_probabilities():
    rng = np.random.default_rng(0)
    vectors, hints, context = rng.normal(size=(30, 8)), 2.0 * (rng.random((30, 3)) < 0.2), np.zeros((30, 3))
    context[:10, 0] = 5
    model = PrototypeModel(spread=0.4).fit(vectors, hints, context=context, must_link=[(0, 1)], cannot_link=[(2, 3)])
    terms = model.terms_
    assert softmax(sum(terms.values()), axis=1)[:, :3] == pytest.approx(model.proba_.toarray())
    assert terms["hints"][:, :3] == pytest.approx(hints)
    assert terms["prior"][:, :3] == pytest.approx(np.log(1 / 3))
    assert np.flatnonzero(abs(terms["context"]).sum(axis=1) > 1e-9).tolist() == list(range(10))
    assert np.flatnonzero(abs(terms["links"]).sum(axis=1) > 1e-9).tolist() == [0, 1, 2, 3]
