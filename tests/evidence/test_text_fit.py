from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from facetracks.core.features import EpisodeFeatures
from facetracks.core.nouns import Speech
from facetracks.evidence.text_fit import fit_texts, surely_fits
from pipelines.benchmarks.text_fit import clip, lines_within, retimed, with_sound_of

FPS = 10
NO_SOUND = {"sound_mfcc": np.zeros((0, 13)), "sound_voice": np.zeros(0)}


def conversation(seed, count=90):
    """Four people take turns. Most lines show their speaker, and each voice has a colour of its own."""
    random = np.random.default_rng(seed)
    spans = np.cumsum(np.c_[random.exponential(0.7, count), random.uniform(1, 3, count)]).reshape(-1, 2)
    speaker = np.cumsum(random.integers(1, 4, count)) % 4
    shown = np.where(random.random(count) < 0.8, speaker, (speaker + 1) % 4)
    time = np.arange(0, spans[-1, 1] + 1, 1 / FPS)
    track = (np.searchsorted(spans[:, 0], time, "right") - 1).clip(min=0)
    talks = (shown == speaker)[track] & (time < spans[track, 1])
    mfcc = random.normal(0, 5, (len(time) * 100 // FPS, 13))
    syllables, voices = random.normal(0, 10, mfcc.shape).repeat(10, axis=0), random.normal(0, 3, (4, 13))
    for (start, end), who in zip((spans * 100).astype(int), speaker, strict=True):
        mfcc[start:end] += syllables[start:end] + voices[who]
    features = EpisodeFeatures(
        width=640,
        height=360,
        fps=FPS,
        duration=time[-1],
        damage="",
        descriptor_kind="neural",
        frame_times=time,
        shot_starts=spans[:, 0],
        shot_threads=shown,
        time=time,
        track=track,
        box=np.tile([250.0, 100, 100, 100], (len(time), 1)),
        speaking=np.where(talks, 2.0, -2.0),
        lip_motion=np.full(len(time), np.nan),
        track_ids=np.arange(count).astype(str),
        view_track=np.arange(count),
        view_descriptor=(random.normal(size=(4, 128))[shown] + random.normal(size=(count, 128))).astype(np.float32),
        view_quality=np.ones(count),
        view_turn=np.zeros(count),
        view_time=spans[:, 0],
        view_attire=np.zeros((count, 2, 1)),
        view_portrait=np.zeros((count, 2)),
        portrait_bytes=np.zeros(0),
        sound_mfcc=mfcc.astype(np.float16),
        sound_voice=np.ones(len(mfcc)),
        sound_start=0.0,
    )
    return features, [Speech(*spans[k].tolist(), "ABCD"[speaker[k]], f"{seed}/{k}") for k in range(count)]


VIDEO, SPEECH = conversation(0)
OTHER_VIDEO, OTHER_SPEECH = conversation(1)
VIDEOS = {"sound": VIDEO, "no sound": replace(VIDEO, **NO_SOUND), "other sound": with_sound_of(VIDEO, OTHER_VIDEO)}
any_sound = pytest.mark.parametrize("video", VIDEOS.values(), ids=VIDEOS)


def rightly_placed(fit, speech=SPEECH):
    true_starts = {line.text: line.start for line in speech}
    return sum(abs(line.start - true_starts.get(line.text, np.inf)) < 0.5 for line in fit.speech)


@any_sound
def test_texts_in_time_are_left_alone(video):
    fit = fit_texts(video, SPEECH)
    assert (fit.verdict, fit.speech, fit.correction, fit.misfit) == ("in time", SPEECH, "", "")


@any_sound
@pytest.mark.parametrize(("rate", "offset"), [(1, 4), (1.25, 0), (0.96, -2), (1, 3600), (1, 36_000), (1, 5000)])
def test_the_offset_and_rate_are_found(video, rate, offset):
    fit = fit_texts(video, retimed(SPEECH, rate, offset))
    assert fit.verdict == "corrected"
    assert rightly_placed(fit) == len(SPEECH)


def test_an_advert_break_is_found_without_sound():
    fit = fit_texts(VIDEOS["no sound"], SPEECH[:45] + retimed(SPEECH[45:], 1, 70))
    assert fit.verdict == "corrected" and rightly_placed(fit) >= len(SPEECH) - 3


def test_an_excerpt_with_a_cut_is_placed():
    added = retimed(OTHER_SPEECH[:3], 1, SPEECH[44].end)
    text = SPEECH[:45] + added + retimed(SPEECH[45:], 1, OTHER_SPEECH[2].end)
    start, end = SPEECH[33].start - 0.1, SPEECH[57].end
    fit = fit_texts(clip(VIDEO, start, end), text + retimed(OTHER_SPEECH, 1, 300))
    assert fit.verdict == "corrected" and "left out, at 0:" in fit.misfit
    assert rightly_placed(fit, lines_within(SPEECH, start, end)) >= 24 and len(fit.speech) <= 26


@any_sound
def test_another_episodes_text_is_refused(video):
    fit = fit_texts(video, conversation(2)[1])
    assert (fit.verdict, fit.speech) == ("fits nowhere", [])
    assert "another episode" in fit.misfit


def test_the_video_that_a_text_belongs_to_is_recognised():
    assert surely_fits(VIDEO, retimed(SPEECH, 1, 4)) and not surely_fits(OTHER_VIDEO, SPEECH)


def test_a_stretch_that_does_not_fit_is_left_out():
    fit = fit_texts(VIDEO, SPEECH[:50] + [line for line in OTHER_SPEECH if line.start > SPEECH[49].end])
    assert fit.verdict == "fits in part"
    assert rightly_placed(fit) >= 48 and len(fit.speech) <= 53


def test_a_few_lines_raise_no_alarm_unless_the_text_is_far_longer():
    short = clip(VIDEO, 0, 6)
    fit = fit_texts(short, lines_within(SPEECH, 0, 6))
    assert (fit.verdict, fit.speech) == ("too little to tell", lines_within(SPEECH, 0, 6))
    assert fit_texts(short, OTHER_SPEECH).verdict == "fits nowhere"


def test_broadcast_timecode_is_taken_off_without_any_evidence():
    blank = replace(clip(VIDEO, 0, 6), **NO_SOUND)
    fit = fit_texts(blank, retimed(SPEECH[:5], 1, 36_000))
    assert rightly_placed(fit) == 5 and "10:00:00" in fit.correction
    title = replace(SPEECH[0], start=0, end=0.3)
    assert fit_texts(blank, [title, *retimed(SPEECH[:5], 1, 36_000)]).speech == fit.speech


TIMES = st.floats(-50, 100) | st.sampled_from([np.nan, np.inf, 1e300, 0.0])


@settings(max_examples=15)
@given(st.lists(st.tuples(TIMES, TIMES, st.sampled_from(["A", "B", ""])), max_size=12), st.sampled_from([0.1, 20]))
def test_any_lines_give_times_that_can_be_used(lines, seconds):
    fit = fit_texts(clip(VIDEO, 0, seconds), [Speech(start, end, name, "") for start, end, name in lines])
    assert all(0 <= line.start <= line.end < np.inf for line in fit.speech)
