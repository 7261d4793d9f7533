from dataclasses import replace

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from facetracks.core.arrays import pair_dots, unit
from facetracks.evidence.gather import NO_SPLITS, gather_evidence
from facetracks.evidence.links import cannot_links
from facetracks.evidence.repeats import repeated_tracks
from facetracks.evidence.space import FaceSpace
from facetracks.evidence.table import Evidence, Source
from facetracks.naming.clusters import pool_tracks
from facetracks.store.stages import Store
from pipelines.benchmarks.simulated_show import simulate_cast, simulate_episode


def episode(seed=0, tracks=60):
    return simulate_episode(simulate_cast(5), tracks, seed)


def test_exactly_the_faces_that_share_a_frame_cannot_link():
    assert cannot_links(episode().features, NO_SPLITS).pairs.tolist() == np.arange(60).reshape(-1, 2).tolist()


def test_two_boxes_on_one_head_are_apart_only_if_their_faces_differ():
    features = episode(tracks=2).features
    touching = replace(features, box=np.where(features.track[:, None], [400, 200, 120, 150], [300, 200, 120, 150]))
    faces = 11 * unit(np.eye(2, 128, dtype=np.float32) + 0.04)
    two, one = (
        gather_evidence(replace(touching, view_descriptor=faces[rows], view_quality=np.ones(4)), [])
        for rows in ([0, 0, 1, 1], [0, 0, 0, 0])
    )
    assert (len(two.links.cannot), len(one.links.cannot)) == (1, 0)


@given(st.integers(0, 1000))
def test_an_appearance_never_holds_faces_that_share_a_frame(seed):
    features = episode(seed, 20).features
    alike = replace(features, view_descriptor=features.view_descriptor + 3 * features.view_descriptor[0])
    links = gather_evidence(alike, []).links
    first, second = pool_tracks(20, links.must, links.cannot.pairs)[links.cannot.pairs].T
    assert (first != second).all()


def test_a_place_in_a_repeated_set_up_strengthens_a_link():
    features = episode(tracks=4).features
    noise = unit(np.random.default_rng(0).normal(size=(4, 128))).repeat(2, axis=0)
    faint = 6 * unit(noise + 0.8 * np.tile(np.eye(128)[:2].repeat(2, axis=0), (2, 1)))
    features = replace(features, view_descriptor=faint.astype(np.float32))
    plain, threaded = (
        gather_evidence(replace(features, shot_threads=np.array(threads)), []).links.must
        for threads in ([0, 1], [0, 0])
    )
    in_thread = threaded.where(threaded.source == Source.THREAD)
    assert sorted(in_thread.pairs.tolist()) == [[0, 2], [1, 3]]
    assert in_thread.log_odds.min() > plain.log_odds.max() + 0.3


def test_joined_evidence_keeps_each_hint_on_its_track_and_name(tmp_path):
    parts = [gather_evidence(e.features, e.speech) for e in (episode(1, 20), episode(2, 20))]
    store = Store(tmp_path)
    store.save("part", parts[1])
    whole = Evidence.joined([parts[0], store.load("part", Evidence)])
    hints = whole.hints.where(whole.hints.item >= 20)
    assert hints.item.tolist() == (parts[1].hints.item + 20).tolist()
    assert whole.names[hints.person].tolist() == parts[1].names[parts[1].hints.person].tolist()
    np.testing.assert_equal(vars(whole.where(whole.tracks.episode == 1).links), vars(parts[1].links))


def test_only_the_same_footage_in_another_episode_is_a_repeat():
    first, other = episode(1, 20).features, episode(2, 20).features
    noise = np.random.default_rng(0).normal(0, 0.1, first.view_descriptor.shape).astype(np.float32)
    encoded_again = replace(first, box=first.box + 2, view_descriptor=first.view_descriptor + noise)
    groups = repeated_tracks(Evidence.joined([gather_evidence(one, []) for one in (first, other, encoded_again)]))
    assert groups[:20].tolist() == groups[40:].tolist()
    assert len(set(groups)) >= 39  # Simulated shots all have one length and place.


def test_what_all_descriptors_share_is_taken_out_even_when_one_person_dominates():
    rng = np.random.default_rng(0)
    who = np.where(rng.random(300) < 0.6, 0, rng.integers(1, 30, 300))
    descriptors = unit(2 + rng.normal(size=(30, 64))[who] + 0.4 * rng.normal(size=(300, 64))).astype(np.float32)
    pairs = rng.integers(300, size=(600, 2))
    same = who[pairs[:, 0]] == who[pairs[:, 1]]
    space = FaceSpace.fit(descriptors, np.zeros((300, 4), np.float32), "own 64", pairs[~same])
    assert abs(pair_dots(space.vectors, pairs[~same]).mean()) < 0.1
    assert pair_dots(space.vectors, pairs[same]).mean() > 0.75
