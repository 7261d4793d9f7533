import dataclasses
import json

import numpy as np
import pysrt
import pytest
from hypothesis import given
from hypothesis import strategies as st

from facetracks.sound import Sound, TimeCorrection, find_time_correction, hear


def conversation(seed, cues=120):
    """Spans, and features whose spectral shape changes with each syllable inside them."""
    random = np.random.default_rng(seed)
    spans = np.cumsum(np.c_[random.exponential(1, cues), random.uniform(0.8, 3, cues)]).reshape(-1, 2)
    mfcc = random.normal(0, 5, (round(spans[-1, 1] * 100) + 200, 13))
    syllables = random.normal(0, 10, mfcc.shape).repeat(10, axis=0)
    for start, end in (spans * 100).astype(int):
        mfcc[start:end] += syllables[start:end]
    return spans, Sound(mfcc.astype(np.float16), np.ones(len(mfcc), np.float16))


SPANS, SOUND = conversation(0)
LATER = np.arange(len(SPANS))[:, None]


def errors(given_spans, true_spans, sound):
    correction = find_time_correction(given_spans.tolist(), sound)
    return np.abs([correction.apply_span(*span) for span in given_spans] - true_spans).max(axis=1)


@pytest.mark.parametrize(
    "spoiled",
    [SPANS + 4, SPANS - 0.6, SPANS + 700, SPANS * 24 / 25, SPANS * 1.0427083 + 2, SPANS + 90 * (LATER > 50)],
    ids=["late", "early", "far off", "25 fps", "23.976 fps and late", "advert break"],
)
def test_spoiled_subtitles_are_put_back(spoiled):
    assert errors(spoiled, SPANS, SOUND).max() < 0.1


def test_a_recap_that_only_the_subtitles_have():
    recap = conversation(1, 20)[0]
    correction = find_time_correction([*recap, *(SPANS + recap.max())], SOUND)
    assert correction.apply(100 + recap.max()) == pytest.approx(100, abs=0.1)


def test_part_of_the_sound_is_enough():
    part = Sound(SOUND.mfcc[12_000:20_000], SOUND.voice[12_000:20_000], 120)
    assert not find_time_correction(SPANS.tolist(), part)
    assert errors(SPANS + 4, SPANS, part).max() < 0.1


def test_subtitles_in_time_are_left_alone():
    assert not find_time_correction(SPANS.tolist(), SOUND)
    assert not find_time_correction((SPANS + np.array([-0.2, 0.3])).tolist(), SOUND)


@pytest.mark.parametrize("seed", range(1, 6))
def test_unrelated_sound_changes_nothing(seed):
    assert not find_time_correction(SPANS.tolist(), conversation(seed)[1])


@pytest.mark.parametrize("rows", [0, 1, 30_000])
def test_silence_changes_nothing(rows):
    assert not find_time_correction(SPANS.tolist(), Sound(np.zeros((rows, 13), np.float16), np.zeros(rows)))


@given(st.lists(st.tuples(st.floats(-50, 400) | st.floats(), st.floats(-50, 400) | st.floats()), max_size=40))
def test_any_spans_give_a_well_formed_correction(spans):
    correction = find_time_correction(spans, SOUND)
    assert len(correction.offsets) == len(correction.breaks) + 1
    assert TimeCorrection(**json.loads(json.dumps(dataclasses.asdict(correction)))).apply(7) == correction.apply(7)


def test_a_cue_that_ends_on_a_break_keeps_its_length():
    assert TimeCorrection(1, (0, 30), (10,)).apply_span(8, 10) == (8, 10)


def test_description():
    assert TimeCorrection(25 / 24, (-4, 2.5), (605,)).describe() == (
        "subtitles retimed from 25 to 24 fps, moved 4.00 s earlier, from their 10:05 on moved 2.50 s later"
    )


@pytest.mark.parametrize("name", ["drama/Drama S01E01.en.srt", "sitcom/Sitcom S01E01.srt", "clips/video-clip.srt"])
def test_real_sound(data, name):
    spans = np.array([(cue.start.ordinal, cue.end.ordinal) for cue in pysrt.open(data / name)]) / 1000
    sound = hear(data / f"{name.split('.')[0]}.mp4")
    assert not find_time_correction(spans.tolist(), sound)
    if len(spans) > 3:
        assert errors(spans + 4, spans, sound).max() < 0.1
        assert errors(spans * 24 / 25, spans, sound).max() < 0.1
