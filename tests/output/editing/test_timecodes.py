import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from opentimelineio.opentime import RationalTime

from facetracks.output.editing.timecodes import Timecodes


@pytest.mark.parametrize("fps", [24000 / 1001, 25, 30000 / 1001, 30, 50, 60000 / 1001])
@given(frame=st.integers(0, 2_000_000))
@example(frame=1799)
@example(frame=1800)
@example(frame=3600)
@example(frame=17_981)
@example(frame=17_982)
def test_labels_are_those_of_opentimelineio_and_are_read_back(fps, frame):
    timecodes = Timecodes.at(fps)
    label = timecodes.label(frame / fps)
    assert label == RationalTime(frame, fps).to_timecode()
    assert timecodes.starting_at(label).first_frame == frame


@pytest.mark.parametrize(
    ("stated", "a_minute_on"),
    [
        ("", "00:01:00;02"),
        ("10:00:00;00", "10:01:00;02"),
        ("10:00:00.00", "10:01:00;02"),
        ("10:00:00:00", "10:01:00:00"),
        ("23:59:30:00", "00:00:30:00"),
        ("soon", "00:01:00;02"),
    ],
)
def test_the_files_own_timecode_sets_the_start_and_the_way_of_counting(stated, a_minute_on):
    assert Timecodes.at(29.97).starting_at(stated).label(1800 / 29.97) == a_minute_on


@pytest.mark.parametrize(
    ("fps", "rate"),
    [(23.98, 24000 / 1001), (24, 24), (12.5, 25), (15, 30), (100, 50), (29.8, 30000 / 1001), (1, 24)],
)
def test_odd_rates_are_counted_at_a_standard_one(fps, rate):
    assert Timecodes.at(fps).rate == rate
