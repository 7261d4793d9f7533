import csv
from fractions import Fraction

import av
import numpy as np
import pytest

import facetracks

RATE = 48_000
NUMBERS = {"film": 0, "drop": 1, "non-drop": 2, "broadcast": 3}


class Supercut:
    def __init__(self, written):
        assert not written.problems
        video, listing = written.paths
        self.clips = list(csv.DictReader(listing.read_text().splitlines()))
        with av.open(str(video)) as container:
            self.rate = container.streams.video[0].average_rate
            frames = list(container.decode(video=0))
        self.times = [frame.pts * frame.time_base for frame in frames]
        self.pixels = [frame.to_ndarray(format="rgb24", threads=1) for frame in frames]
        with av.open(str(video)) as container:
            self.sound = np.concatenate([frame.to_ndarray()[0] for frame in container.decode(audio=0)])

    def frames(self, clip):
        return range(*(round(float(clip[f"supercut_{side}"]) * self.rate) for side in ("start", "end")))

    def source_frame(self, number):
        """The episode's number and the frame's, read from the stripes between any black bars."""
        pixels = self.pixels[number]
        left, *_, right = np.flatnonzero(pixels[-8, :, 1] > 100)
        stripes = pixels[8, (left + (np.arange(12) + 0.5) / 12 * (right + 1 - left)).astype(int), 1] > 127
        return divmod(int(stripes @ 2 ** np.arange(12)), 1000)


@pytest.fixture(scope="module")
def mixed(season, tmp_path_factory):
    return Supercut(facetracks.find(season, with_="Cleo").save(tmp_path_factory.mktemp("cut") / "cleo.mp4"))


def test_the_commonest_size_and_rate_hold_throughout(mixed):
    assert mixed.rate == Fraction(30_000, 1001)
    assert mixed.times == [number / mixed.rate for number in range(len(mixed.times))]
    assert [number for clip in mixed.clips for number in mixed.frames(clip)] == list(range(len(mixed.times)))
    assert len(mixed.sound) / RATE == pytest.approx(float(len(mixed.times) / mixed.rate), abs=1024 / RATE)
    for clip in mixed.clips:
        pixels = mixed.pixels[mixed.frames(clip)[1]]
        assert pixels.shape == (72, 128, 3)
        assert pixels[-8, 64].tolist() == pytest.approx([40, 190, 60], abs=6)
        assert (pixels[:, :12].max() < 16) == (clip["episode"] == "drop")


def test_no_frame_of_another_shot_gets_in_and_at_the_same_rate_none_is_lost(mixed, shot_frames):
    for clip in mixed.clips:
        episodes, frames = zip(*map(mixed.source_frame, mixed.frames(clip)), strict=True)
        own = shot_frames[int(clip["shot"])]
        assert set(episodes) == {NUMBERS[clip["episode"]]}
        assert set(frames) <= set(own)
        assert (frames[0], frames[-1]) == pytest.approx((own[0], own[-1]), abs=1)
        assert "drop" not in clip["episode"] or list(frames) == list(own)


@pytest.mark.parametrize("episode", ["film", "drop", "broadcast"])
def test_handles_are_whole_frames_and_the_sound_swells_with_its_frame(season, shot_frames, tmp_path, episode):
    found = facetracks.find(season, with_="Cleo", episode=episode)
    cut = Supercut(found.save(tmp_path / "cleo.mp4", handles=0.2))
    handle, own = round(0.2 * cut.rate), [shot_frames[shot.shot] for shot in found.shots]
    frames = [cut.source_frame(number)[1] for number in range(len(cut.times))]
    assert frames == sorted({frame for shot in own for frame in range(shot.start - handle, shot.stop + handle)})
    middles = (round((time + 0.5 / cut.rate) * RATE) for time in cut.times)
    loudness = np.array([np.abs(cut.sound[middle - 50 : middle + 50]).max() for middle in middles])
    assert (loudness > 1.8 * np.median(loudness)).tolist() == [frame % 7 == 3 for frame in frames]


def test_cuts_do_not_click_and_shots_that_follow_each_other_keep_their_sound(mixed):
    steps = np.abs(np.diff(mixed.sound))
    for before, clip in zip(mixed.clips, mixed.clips[1:], strict=False):
        cut = round(mixed.frames(clip).start / mixed.rate * RATE)
        loudest = np.abs(mixed.sound[cut - 2000 : cut + 2000]).max()
        assert steps[cut - 100 : cut + 100].max() <= 0.08 * loudest + 1e-4  # The hum's own steepest is 0.065.
        if clip["episode"] != "non-drop":
            is_unbroken = (before["episode"], before["end"]) == (clip["episode"], clip["start"])
            assert (np.abs(mixed.sound[cut - 30 : cut + 30]).max() > 0.4 * loudest) == is_unbroken


def test_an_episode_without_sound_is_silent_and_the_next_stays_in_step(mixed):
    for clip in mixed.clips:
        start, end = (round(float(clip[f"supercut_{side}"]) * RATE) for side in ("start", "end"))
        for part in mixed.sound[start + 400 : start + 600], mixed.sound[end - 600 : end - 400]:
            assert (np.abs(part).max() < 0.02) == (clip["episode"] == "non-drop")
