from dataclasses import replace

import numpy as np
import pytest

import facetracks
from facetracks.store.corrections import Correction
from facetracks.store.placement import place_corrections, places_of, split_tracks, tracks_at


@pytest.fixture(scope="module")
def features(demo_run):
    return facetracks.load(demo_run).episodes[0].features()


def cut(features, track, seconds):
    return Correction("split", places=places_of(features, track, features.track_starts[track] + seconds))


def test_places_find_their_own_track_even_at_another_size_and_with_other_boxes(features):
    other = replace(features, width=2 * features.width, height=2 * features.height, box=features.box * [2, 2, 2.3, 2.2])
    for track in range(features.track_count):
        assert (
            tracks_at(features, places_of(features, track)) == tracks_at(other, places_of(features, track)) == [track]
        )
    assert tracks_at(features, [(0.5, 0.0, 0.0, 0.01, 0.01)]) == tracks_at(features, [(999, 0, 0, 1, 1)]) == []


def test_the_later_answer_holds(features):
    named, denied = (Correction(kind, "Ada", places=places_of(features, 2)) for kind in ("name", "not_face"))
    assert place_corrections(features, [named, denied]) == place_corrections(features, [denied, named]) == ({2: 1}, 0)


@pytest.mark.parametrize("seconds", [0.05, 0.8])
def test_a_split_keeps_every_frame_and_gives_each_half_a_portrait(features, seconds):
    split, halves = split_tracks(features, [cut(features, 3, seconds)] * 2)
    new = features.track_count
    assert halves.tolist() == [[3, new]]
    assert split.track_ends[3] == split.track_starts[new] == pytest.approx(features.track_starts[3] + seconds)
    assert np.array_equal(
        np.vstack([split.box[split.rows(3)], split.box[split.rows(new)]]), features.box[features.rows(3)]
    )
    assert split.portrait(3)[:2] == split.portrait(new)[:2] == b"\xff\xd8"
    assert len(set(split.track_ids)) == new + 1


def test_a_name_covers_the_pieces_that_its_track_is_later_cut_into(features):
    split = split_tracks(features, [cut(features, 3, 0.8)])[0]
    answers, _ = place_corrections(split, [Correction("name", "Ada", places=places_of(features, 3))])
    assert answers == {3: 0, features.track_count: 0}


def test_undoing_a_split_does_not_spread_not_a_face_over_the_other_part(features):
    split = split_tracks(features, [cut(features, 3, features.track_ends[3] - features.track_starts[3] - 1)])[0]
    named = Correction("name", "Ada", places=places_of(split, 3))
    denied = Correction("not_face", places=places_of(split, features.track_count))
    assert place_corrections(features, [named, denied])[0] == {3: 0}
    assert place_corrections(features, [denied])[0] == {}
