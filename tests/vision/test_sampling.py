"""Frames that are not decoded still have their times and their cuts."""

import numpy as np
import pytest

from facetracks.vision.sampling import Sampler
from facetracks.vision.shots import mark_cuts
from facetracks.vision.video import Video
from tests.videos import Recipe, scene, steady, write_video

# B-frames in a fixed pattern and no key frame at a cut, so that a cut can fall on any kind of frame.
FIXED_PATTERN = {
    "libx264": {"x264-params": "bframes=3:b-adapt=0:scenecut=0:keyint=24"},
    "libx265": {"x265-params": "bframes=3:b-adapt=0:scenecut=0:keyint=24:log-level=none:pools=1"},
}


def sampled(path, skipping, start=0.0, end=None):
    """The times of all frames, of the pictures looked at, and of the cuts."""
    with Video(path, exact=False) as video:
        sampler = Sampler(video, start, end, skipping=skipping)
        pictures = list(mark_cuts(sampler))
    assert video.damage is None
    return list(sampler.frame_times), [one.time for one, _ in pictures], [one.time for one, cut in pictures if cut]


def film(path, codec="libx264", cut=None, fps=25):
    def picture(time):
        return scene(time) // (1 + 3 * (cut is not None and time * fps >= cut))

    return write_video(path, Recipe(codec, fps, steady(fps, 2), options=FIXED_PATTERN[codec], picture=picture))


@pytest.mark.parametrize(("codec", "suffix"), [("libx264", "mp4"), ("libx264", "mkv"), ("libx265", "mp4")])
@pytest.mark.parametrize("part", [(0.0, None), (0.5, 1.5)])
def test_skipped_frames_keep_their_times(tmp_path, codec, suffix, part):
    path = film(tmp_path / f"film.{suffix}", codec)
    (every, _, _), (times, looked_at, _) = sampled(path, False, *part), sampled(path, True, *part)
    assert times == pytest.approx(every)
    assert len(looked_at) < 0.85 * len(times)
    assert np.diff(looked_at).max() < 1 / 11.5


@pytest.mark.parametrize("cut", range(26, 34))
def test_a_cut_falls_on_its_very_frame_even_if_that_was_skipped(tmp_path, cut):
    assert sampled(film(tmp_path / "film.mp4", cut=cut), True)[2] == pytest.approx([cut / 25])


def test_a_recording_is_decoded_whole_because_it_cannot_be_searched_exactly(tmp_path):
    times, looked_at, _ = sampled(film(tmp_path / "film.ts"), True)
    assert looked_at == times
