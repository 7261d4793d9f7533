from dataclasses import replace

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from facetracks.core.arrays import linked_groups, pair_dots, unit
from facetracks.evidence.gather import gather_evidence
from facetracks.evidence.links import cannot_links
from facetracks.evidence.space import FaceSpace
from facetracks.evidence.table import Evidence
from facetracks.store.stages import Store
from pipelines.benchmarks.simulated_show import simulate_cast, simulate_episode

NO_SPLITS = np.zeros((0, 2), int)


def episode(seed=0, tracks=60):
    return simulate_episode(simulate_cast(5), tracks, seed)


def test_exactly_the_faces_that_share_a_frame_cannot_link():
    assert cannot_links(episode().features).tolist() == np.arange(60).reshape(-1, 2).tolist()


def test_two_boxes_on_one_head_may_be_one_person():
    features = episode().features
    assert not len(cannot_links(replace(features, box=np.tile(features.box[0], (len(features.box), 1)))))


@given(st.integers(0, 1000))
def test_firm_links_never_join_faces_that_share_a_frame(seed):
    features = episode(seed, 20).features
    alike = replace(features, view_descriptor=features.view_descriptor + 3 * features.view_descriptor[0])
    evidence = gather_evidence(alike, [], NO_SPLITS)
    group = linked_groups(20, evidence.must_link[evidence.must_firm])
    assert (group[evidence.cannot_link[:, 0]] != group[evidence.cannot_link[:, 1]]).all()


def test_a_place_in_a_repeated_set_up_links_faces_too_poor_to_link_themselves():
    features = episode(tracks=4).features
    noise = unit(np.random.default_rng(0).normal(size=(4, 128))).repeat(2, axis=0)
    faint = noise + 0.8 * np.tile(np.eye(128)[:2].repeat(2, axis=0), (2, 1))
    features = replace(features, view_descriptor=faint.astype(np.float32))
    assert not gather_evidence(features, [], NO_SPLITS).must_firm.any()
    threaded = gather_evidence(replace(features, shot_threads=np.zeros(2, int)), [], NO_SPLITS)
    assert sorted(threaded.must_link[threaded.must_firm].tolist()) == [[0, 2], [1, 3]]
    assert set(threaded.must_reason[threaded.must_firm]) == {"thread"}


def test_joined_evidence_keeps_each_label_on_its_track_and_name(tmp_path):
    parts = [gather_evidence(e.features, e.speech, NO_SPLITS) for e in (episode(1, 20), episode(2, 20))]
    store = Store(tmp_path)
    store.save("part", parts[1])
    whole = Evidence.joined([parts[0], store.load("part", Evidence)])
    count = len(parts[1].weak_track)
    assert whole.weak_track[-count:].tolist() == (parts[1].weak_track + 20).tolist()
    assert whole.names[whole.weak_name[-count:]].tolist() == parts[1].names[parts[1].weak_name].tolist()


def test_what_all_descriptors_share_is_taken_out_even_when_one_person_dominates():
    rng = np.random.default_rng(0)
    who = np.where(rng.random(300) < 0.6, 0, rng.integers(1, 30, 300))
    descriptors = unit(2 + rng.normal(size=(30, 64))[who] + 0.4 * rng.normal(size=(300, 64))).astype(np.float32)
    pairs = rng.integers(300, size=(600, 2))
    same = who[pairs[:, 0]] == who[pairs[:, 1]]
    space = FaceSpace.fit(descriptors, np.zeros((300, 4), np.float32), "own 64", pairs[~same])
    assert abs(pair_dots(space.vectors, pairs[~same]).mean()) < 0.1
    assert pair_dots(space.vectors, pairs[same]).mean() > 0.75
