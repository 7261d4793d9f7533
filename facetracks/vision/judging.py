"""Judge whole tracks with two logistic models: is it a thing, and if not, is it the back of a head?"""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from facetracks.vision.joining import RawTrack
from facetracks.vision.track_weights import WEIGHTS

MAX_THING_PROBABILITY = 0.5  # Higher keeps more still, blurred faces, and more lamps.
_POOR_LENGTH = 7.0  # SFace's descriptors are about 11 long for a clear face, and 4 to 7 for blurs, hair and things.
_FRONTAL_EYES = 0.3  # In box widths. Half-profiles have about this between the eyes.
_NOISE, _USUAL_DEFORMATION = 0.0005, 0.011

Weights = Mapping[str, tuple[float, float]]


def track_cues(track: RawTrack) -> dict[str, float]:
    """None is a colour or a brightness, so that skin tone and light do not count directly."""
    lengths = np.linalg.norm([view.descriptor for view in track.views], axis=1)
    points = np.array([(view.face.landmarks - view.face.box[:2]) / view.face.box[2:] for view in track.views])
    eyes = np.linalg.norm(points[:, 0] - points[:, 1], axis=1).mean()
    # The least, because a hand may pass before a lamp. A track too short to measure counts as usual.
    deformation = min((value for _, value in track.deformations), default=_USUAL_DEFORMATION)
    cues = {
        "detector score": track.scores.mean(),
        "descriptor length": lengths.mean(),
        "best length above poor": max(lengths.max() - _POOR_LENGTH, 0),
        "nose off centre": np.abs(points[:, 2, 0] - 0.5).mean(),
        # A profile is excused a short descriptor; what seems to face the camera is not.
        "length when frontal": (lengths.mean() - _POOR_LENGTH) * (eyes - _FRONTAL_EYES),
        "deformation": np.log((deformation + _NOISE) / _USUAL_DEFORMATION),
    }
    return {name: float(value) for name, value in cues.items()}


def thing_and_face_probabilities(cues: Mapping[str, float], weights: Weights = WEIGHTS) -> tuple[float, float]:
    log_odds = np.array([1.0, *cues.values()]) @ np.array([weights[name] for name in ("constant", *cues)])
    thing, back_of_head = (1 + np.tanh(log_odds / 2)) / 2
    return float(thing), float((1 - thing) * (1 - back_of_head))


def keep_people(tracks: list[RawTrack]) -> list[RawTrack]:
    """The tracks that are not things, each with its `face_probability`."""
    judged = ((track, *thing_and_face_probabilities(track_cues(track))) for track in tracks)
    return [replace(track, face_probability=face) for track, thing, face in judged if thing <= MAX_THING_PROBABILITY]
