"""Telling faces from things and from backs of heads."""

import runpy
from dataclasses import replace
from pathlib import Path

import av
import cv2
import numpy as np
import pytest

from facetracks.vision.faces import Face
from facetracks.vision.joining import RawTrack
from facetracks.vision.judging import keep_people, thing_and_face_probabilities, track_cues
from facetracks.vision.picture import Picture
from facetracks.vision.stillness import Deformation
from facetracks.vision.views import View

BOX = np.array([100.0, 50, 60, 80])
FRONTAL = Face.from_box(BOX, 0.9)
PROFILE = Face(BOX, BOX[:2] + BOX[2:] * [[0.75, 0.4], [0.9, 0.4], [0.95, 0.58], [0.72, 0.75], [0.85, 0.75]], 0.9)


def track(face, score, length, deformation):
    view = View(1.0, replace(face, score=score), 0.5, np.eye(128)[0] * length, b"", np.zeros(0))
    times, boxes, scores = np.arange(3.0), np.tile(BOX, (3, 1)), np.full(3, score)
    return RawTrack(0, 2, times, boxes, [view], [], scores=scores, deformations=[(1.0, deformation)])


@pytest.mark.parametrize(
    "person",
    [track(FRONTAL, 0.93, 11, 0.0), track(FRONTAL, 0.85, 7.5, 0.03), track(PROFILE, 0.85, 7.5, 0.002)],
    ids=["frozen", "blurred", "listening profile"],
)
def test_faces_are_kept(person):
    (kept,) = keep_people([person])
    assert kept.face_probability > 0.7


def test_a_rigid_thing_that_seems_to_face_the_camera_is_dropped():
    assert keep_people([track(FRONTAL, 0.78, 5.5, 0.001)]) == []


def test_the_back_of_a_head_is_kept_with_a_low_face_probability():
    (kept,) = keep_people([track(PROFILE, 0.68, 4.3, 0.02)])
    assert kept.face_probability < 0.5


@pytest.mark.parametrize(("mouth_opens", "low", "high"), [(False, 0, 0.002), (True, 0.01, 1)])
def test_deformation_ignores_a_pan_and_a_jittering_box(mouth_opens, low, high):
    random = np.random.default_rng(0)
    scene = cv2.resize(random.integers(256, size=(18, 32), dtype=np.uint8), (320, 180), interpolation=cv2.INTER_CUBIC)
    deformation = Deformation()
    for step in range(5):
        grey = scene.copy()
        if mouth_opens and step % 2:
            grey[105:118, 115:145] = 0
        frame = av.VideoFrame.from_ndarray(np.roll(grey, 7 * step, axis=1), format="gray")
        box = BOX + np.array([7 * step, 0, 0, 0]) + random.uniform(-4, 4, 4)
        deformation.update(Picture(frame, step / 2, (320, 180), 0), box)
    assert len(deformation.measured) == 4
    assert all(low <= value < high for _, value in deformation.measured)


def test_a_flat_picture_has_a_finite_deformation():
    frame, deformation = av.VideoFrame.from_ndarray(np.zeros((180, 320), np.uint8), format="gray"), Deformation()
    for time in (0.0, 0.5):
        deformation.update(Picture(frame, time, (320, 180), 0), BOX)
    assert np.isfinite(deformation.measured).all() and deformation.measured


def test_the_fitted_weights_apply_to_cues_as_they_are_measured():
    script = runpy.run_path(str(Path(__file__).parents[2] / "pipelines/fit_track_kinds.py"))
    kinds = {
        "face": track(FRONTAL, 0.9, 11, 0.03),
        "back of a head": track(PROFILE, 0.7, 4, 0.03),
        "not a face": track(FRONTAL, 0.7, 6, 0.001),
    }
    examples = [script["Example"]("video", False, kind, 2.0, track_cues(own)) for kind, own in kinds.items()]
    weights = script["fit"](examples * 30)
    found = [thing_and_face_probabilities(example.cues, weights) for example in examples]
    np.testing.assert_allclose(found, [(0, 1), (0, 0), (1, 0)], atol=0.05)
