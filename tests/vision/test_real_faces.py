"""Detection and tracking on the moments of real footage that are hardest for them."""

import numpy as np
import pytest

from facetracks.core.settings import VisionSettings
from facetracks.vision.watch import Watcher


@pytest.fixture
def watch(data):
    def watch(video, start, end):
        return Watcher(VisionSettings(start=start, end=end, bf16=False), data / "models").watch(data / video, None)

    return watch


def tracks_at(features, time, point=None):
    """The tracks on screen, or only those whose box holds `point`."""
    rows = np.abs(features.time - time) < 0.02
    if point:
        rows &= ((features.box[:, :2] < point) & (features.box[:, :2] + features.box[:, 2:] > point)).all(axis=1)
    return set(features.track[rows].tolist())


def test_small_faces_in_a_wide_shot_are_found(watch):
    assert len(tracks_at(watch("drama/Drama S01E02.mp4", 110.5, 112), 111.21)) >= 3


def test_a_large_half_covered_profile_is_found(watch):
    assert tracks_at(watch("sitcom/Sitcom S01E01.mp4", 87.08, 90), 89.21, (130, 180))


def test_a_lamp_beside_a_face_is_no_face(watch):
    features = watch("scenes/phone/phone.mp4", 29.4, 30.8)
    assert tracks_at(features, 30, (680, 220)) and not tracks_at(features, 30, (452, 145))


@pytest.mark.parametrize(
    ("video", "behind", "in_front"),
    [
        ("drama/Drama S01E02.mp4", (221.92, (535, 185)), (223.0, (370, 120))),
        ("drama/Drama S01E01.mp4", (29.13, (530, 320)), (31.0, (340, 200))),
    ],
)
def test_a_track_stays_with_its_person_when_another_passes_in_front(watch, video, behind, in_front):
    features = watch(video, behind[0] - 0.13, in_front[0] + 0.8)
    first, second = tracks_at(features, *behind), tracks_at(features, *in_front)
    assert first and second - first  # The hidden track may run on behind the other.
