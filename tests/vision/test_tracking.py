"""Tracking and cuts, on flat pictures with a scripted front end."""

import av
import cv2
import numpy as np
import pytest

from facetracks.core.settings import VisionSettings
from facetracks.vision.background import ahead, spare_threads
from facetracks.vision.faces import Face, PlainSearch
from facetracks.vision.picture import Picture
from facetracks.vision.sampling import Sample
from facetracks.vision.shots import mark_cuts
from facetracks.vision.speaking import LipScorer
from facetracks.vision.threads import ShotList
from facetracks.vision.tracker import DetectingTracker
from facetracks.vision.tracklet import Tools

FPS = 24


def texture(seed, width=320, height=180):
    return cv2.resize(np.random.default_rng(seed).integers(256, size=(9, 16), dtype=np.uint8), (width, height))


def picture(grey, number):
    frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(grey), format="gray").reformat(format="yuv420p")
    return Picture(frame, number / FPS, grey.shape[::-1], 0)


class ScriptedFrontEnd:
    """`script(time)` lists (person, x, score)."""

    start_score, same_person, other_person = 0.55, 0.4, 0.15

    def __init__(self, script, shared=0.0):
        self.script, self.shared, self.detections = script, shared, 0

    def detect(self, picture):
        self.detections += 1
        return [Face.from_box(np.array([x, 40.0, 60, 80]), score) for _, x, score in self.script(picture.time)]

    def describe(self, picture, face, mirrored):
        person = min(self.script(picture.time), key=lambda seen: abs(seen[1] - face.box[0]), default=[7])[0]
        return np.append(np.eye(8)[person], self.shared)

    def search(self):
        return PlainSearch(self.detect)

    def may_be_face(self, scores):
        return max(scores) >= 0.7

    def judge(self, tracks):
        return tracks


def follow(script, seconds=4, look=lambda person: person, shared=0.0):
    pictures = []
    for number in range(round(seconds * FPS)):
        grey = np.full((180, 320), 90, np.uint8)
        for person, x, _ in script(number / FPS):
            grey[40:120, round(x) : round(x) + 60] = texture(look(person), 60, 80)
        pictures.append(picture(grey, number))
    front_end = ScriptedFrontEnd(script, shared)
    with spare_threads(0) as later:
        tracker = DetectingTracker(Tools(front_end, LipScorer(), VisionSettings(), later))
        for start in range(0, len(pictures), 12):
            tracker.update(pictures[start : start + 12], start + 12 >= len(pictures))
        return tracker.take()(), front_end.detections


def people(tracks):
    return [{int(view.descriptor.argmax()) for view in track.views} for track in tracks]


def test_still_faces_span_their_shot_on_few_detections():
    tracks, detections = follow(lambda time: [(0, 20, 0.9), (1, 200, 0.9)])
    assert people(tracks) == [{0}, {1}]
    assert [(track.start, track.end) for track in tracks] == [(0, 95 / FPS)] * 2
    assert detections <= 10


@pytest.mark.parametrize("frames", range(1, 30))
def test_a_face_has_a_box_up_to_its_shots_last_frame(frames):
    (track,), _ = follow(lambda time: [(0, 20, 0.9)], seconds=frames / FPS)
    assert (track.start, track.end) == (0, (frames - 1) / FPS)


def test_a_quick_face_is_detected_more_often_and_not_lost():
    (track,), detections = follow(lambda time: [(0, 10 + 120 * time, 0.9)], seconds=2)
    np.testing.assert_allclose(track.boxes[:, 0], 10 + 120 * track.times)
    assert detections > 10


@pytest.mark.parametrize(("hidden", "count"), [(0.8, 1), (2.0, 2)])
def test_a_track_outlasts_only_a_short_occlusion(hidden, count):
    tracks, _ = follow(lambda time: [] if 1 < time < 1 + hidden else [(0, 100, 0.9)])
    assert people(tracks) == [{0}] * count


def test_somebody_else_who_steps_into_the_place_gets_a_new_track():
    tracks, _ = follow(lambda time: [] if 1.5 < time < 2 else [(int(time > 1.7), 100, 0.9)])
    assert people(tracks) == [{0}, {1}]


def test_descriptors_split_two_people_whose_pixels_run_together():
    tracks, _ = follow(lambda time: [(int(time > 2), 100, 0.95)], look=lambda person: 0)
    assert people(tracks) == [{0}, {1}]


@pytest.mark.parametrize("speed", [100, 150, 250])
@pytest.mark.parametrize("meeting", [1.3, 1.45, 1.6])
def test_a_head_that_passes_before_another_does_not_take_over_its_track(speed, meeting):
    def script(time):
        x = float(np.clip(130 + speed * (time - meeting), 0, 260))
        return [(0, 130, 0.9)] * (abs(x - 130) > 35) + [(1, x, 0.9)]

    # The two look alike to the tracker, and their descriptors are too alike for a split.
    tracks, _ = follow(script, seconds=3, look=lambda person: 0, shared=0.5)
    assert people(tracks) == [{1}, {0}]


def test_what_never_looks_much_like_a_face_is_dropped():
    tracks, _ = follow(lambda time: [(0, 20, 0.6), (1, 200, 0.9 if time < 1 else 0.45)])
    assert people(tracks) == [{1}]
    assert tracks[0].end == 95 / FPS


def cuts(frames):
    samples = (Sample(picture(grey, number), 0, list) for number, grey in enumerate(frames))
    return [number for number, (_, cut) in enumerate(mark_cuts(samples)) if cut]


@pytest.mark.parametrize("lengths", [(10, 10, 10), (1, 12, 2), (12, 1, 12), (2, 1), (1,)])
def test_cuts_are_found_on_their_frame(lengths):
    frames = [texture(shot) for shot, length in enumerate(lengths) for _ in range(length)]
    assert cuts(frames) == np.cumsum(lengths)[:-1].tolist()


@pytest.mark.parametrize("repeats", [1, 2])
def test_a_pan_is_no_cut_even_with_doubled_frames(repeats):
    found = cuts([np.roll(texture(0), 4 * (n // repeats), axis=1) for n in range(30)])
    assert not set(found) & set(range(3, 27))


def test_a_set_up_is_recognised_when_it_returns():
    shots = ShotList()
    for number, seed in enumerate([0, 1, 0, 1, 2]):
        shots.update([picture(np.pad(texture(seed), ((30, 30), (0, 0))), number)], True)
    assert shots.threads == [0, 1, 0, 1, 4]


def test_work_done_ahead_keeps_its_order_and_its_errors():
    def items():
        yield from range(1, 20)
        raise ValueError("broken")

    seen = []
    with pytest.raises(ValueError, match="broken"):
        seen.extend(ahead(items()))
    assert seen == list(range(1, 20))
