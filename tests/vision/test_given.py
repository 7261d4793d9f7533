"""The user's own tracks take the place of detection."""

from dataclasses import replace

import numpy as np
import pytest

from facetracks.core.arrays import unit
from facetracks.core.errors import InputError
from facetracks.demo import SETTINGS
from facetracks.files.boxes import read_boxes, read_descriptors
from facetracks.vision.own_tracks import with_descriptors
from facetracks.vision.watch import Watcher
from tests.videos import Recipe, face_box, steady, write_video


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    return write_video(tmp_path_factory.mktemp("given") / "a.mp4", Recipe(times=steady(seconds=6)))


@pytest.fixture
def watch(video, tmp_path):
    def watch(rows, descriptors=None, **part):
        lines = ["time,track,x,y,w,h", *(",".join(map(str, row)) for row in rows)]
        (tmp_path / "a.boxes.csv").write_text("\n".join(lines))
        if descriptors is not None:
            np.save(tmp_path / "a.boxes.npy", descriptors)
            descriptors = read_descriptors(tmp_path / "a.boxes.npy", len(rows))
        features = Watcher(replace(SETTINGS.vision, **part), None).watch(video, None, tmp_path / "a.boxes.csv")
        if descriptors is None:
            return features
        return with_descriptors(features, read_boxes(tmp_path / "a.boxes.csv"), descriptors)

    return watch


def on_face(times, track="face"):
    return [(time, track, *face_box(time)) for time in times]


def times_of(features, label):
    return features.time[features.rows(features.track_ids.tolist().index(label))].round(2).tolist()


def test_sparse_rows_in_any_order_give_a_box_in_every_frame_and_nothing_is_detected(watch):
    features = watch([*on_face([2, 1, 3]), (0.4, "wall", 250, 20, 40, 50), (0.2, "wall", 250, 20, 40, 50)])
    assert times_of(features, "face") == [round(1 + frame / 25, 2) for frame in range(51)]
    assert times_of(features, "wall") == [0.2, 0.24, 0.28, 0.32, 0.36, 0.4]
    assert features.track_count == 2
    assert features.box[-26] == pytest.approx(face_box(2))


def test_a_long_gap_has_neither_boxes_nor_descriptors(watch):
    features = watch(on_face([0, 0.2, 0.4, 5, 5.2, 5.4]))
    for times in (features.time, features.view_time):
        assert times.min() < 0.5 and times.max() > 4.9
        assert not ((times > 0.41) & (times < 4.99)).any()


def test_a_single_box_between_frames_and_one_off_the_picture_are_kept(watch):
    features = watch([*on_face([1.02]), (2, "outside", -500, 900, 40, 40)])
    assert features.track_ids.tolist() == ["face", "outside"]
    assert np.isfinite(features.view_descriptor).all()


def test_only_the_part_asked_for_is_followed(watch):
    features = watch([*on_face([0, 1, 2, 3, 4]), *on_face([0, 1], "early")], start=2, end=3)
    assert features.track_ids.tolist() == ["face"]
    assert (features.time.min(), features.time.max()) == pytest.approx((2, 2.96))


@pytest.mark.parametrize(("length", "dtype"), [(2, np.int8), (128, np.float16), (512, np.float64)])
def test_own_descriptors_belong_to_their_rows(watch, length, dtype):
    first, second = np.eye(2, length) * 7
    rows = [*on_face([3], "b"), *on_face([1], "a"), *on_face([4], "b"), *on_face([2], "a")]
    features = watch(rows, np.array([second, first, second, first], dtype))
    assert features.descriptor_kind == f"own {length}"
    assert features.track_ids.tolist() == ["a", "b"]
    assert features.view_descriptor == pytest.approx(unit(np.array([first, second]))[features.view_track])


@pytest.mark.parametrize(
    ("rows", "descriptors", "cause"),
    [
        ([], None, "holds no boxes"),
        ([(1, "a", 0.2, 0.2, 0.1, 0.3)], None, "not shares of the picture"),
        (on_face([1000, 1040]), None, "must be in seconds"),
        (on_face(range(150)), None, "look like frame numbers"),
        (on_face([1, 2]), np.ones((3, 8)), r"shape \(3, 8\), and needs a row for each of 2"),
        (on_face([1, 2]), np.ones((2, 5000)), "2 to 4096"),
        (on_face([1, 2]), np.full((2, 8), np.nan), "not finite"),
        (on_face([1, 2]), np.array([[1, 1], [0, 0]]), "row 1 .* all zeros"),
        (on_face([1, 2]), np.array([{}, {}]), "not an array of numbers"),
    ],
)
def test_mistakes_are_named(watch, rows, descriptors, cause):
    with pytest.raises(InputError, match=cause):
        watch(rows, descriptors)
