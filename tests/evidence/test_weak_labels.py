import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from facetracks.core.errors import FacetracksError
from facetracks.core.nouns import Speech
from facetracks.evidence.weak_labels import weak_labels
from pipelines import fit_weak_labels

MIDDLE, LEFT, RIGHT = (270, 100, 100, 100), (100, 100, 100, 100), (440, 100, 100, 100)
QUIET = (0, 0)


def label(tracks, lines, signal="lip_motion", *, fps=25, unit=1, zoom=1, thread=None):
    """Tracks are (start, end, box, when the mouth moves); lines are (start, end, speaker[, kind])."""
    rows = np.array(
        [
            (time, track, *box, talks[0] <= time < talks[1])
            for track, (start, end, box, talks) in enumerate(tracks)
            for time in np.arange(start, end, 1 / fps)
        ]
    )
    noise = np.random.default_rng(0).uniform(0.5, 1.5, len(rows))
    values = {"lip_motion": np.where(rows[:, 6], 1, 0.1) * unit, "speaking": np.where(rows[:, 6], 3, -2)}[signal]
    speech = [Speech(start, end, name, "", *kind) for start, end, name, *kind in lines]
    return weak_labels(rows[:, 0], rows[:, 1], rows[:, 2:6] * zoom, speech, thread=thread, **{signal: values * noise})


def named(labels):
    sure = labels.where(labels.confidence > 0.5)
    return dict(zip(sure.track.tolist(), sure.name, strict=True))


TWO_SHOT = [(0, 6, LEFT, (0, 3)), (0, 6, RIGHT, (3, 6))], [(0, 3, "Ada"), (3, 6, "Bram")]
either_signal = pytest.mark.parametrize("signal", ["lip_motion", "speaking"])


@either_signal
@pytest.mark.parametrize("fps", [2, 12, 25, 60])
def test_each_face_takes_the_line_it_speaks(signal, fps):
    labels = label(*TWO_SHOT, signal, fps=fps)
    assert len(labels) == 4
    assert named(labels) == {0: "Ada", 1: "Bram"}
    assert labels.best().line.tolist() == [0, 1]


@either_signal
def test_a_line_spoken_off_screen_does_not_name_the_listener(signal):
    tracks = [(0, 3, MIDDLE, (0, 3)), (4, 7, MIDDLE, QUIET), (8, 11, MIDDLE, (8, 11))]
    assert named(label(tracks, [(0, 3, "Ada"), (4, 7, "Ada"), (8, 11, "Bram")], signal)) == {0: "Ada", 2: "Bram"}


@either_signal
def test_a_small_speaker_beats_a_large_listener(signal):
    tracks = [(0, 3, (550, 50, 50, 50), (0, 3)), (0, 3, (250, 100, 150, 150), QUIET)]
    assert named(label(tracks, [(0, 3, "Ada")], signal)) == {0: "Ada"}


@either_signal
@pytest.mark.parametrize("kind", ["voice", "generic", "group", "none"])
def test_other_lines_name_nobody_but_explain_a_moving_mouth(signal, kind):
    tracks = [(0, 4, MIDDLE, (0, 4)), (9, 12, MIDDLE, QUIET)]
    competing = label(tracks, [(0, 3.6, "Man", kind), (3.6, 6, "Ada")], signal)
    assert competing.name.tolist() == ["Ada"]
    assert competing.confidence[0] < 0.5
    assert competing.confidence[0] < label(tracks, [(3.6, 6, "Ada")], signal).confidence[0]


def test_a_thread_carries_a_name_to_a_silent_track():
    tracks = [(0, 3, LEFT, (0, 3)), (3, 5, RIGHT, (3, 5)), (5, 7, LEFT, QUIET)]
    lines = [(3, 5, "Bram"), (0, 3, "Ada")]
    assert 2 not in label(tracks, lines).track
    best = label(tracks, lines, thread=[7, -1, 7]).best()
    assert (named(best)[2], best.line[2]) == ("Ada", 1)


def test_the_network_outweighs_a_wrong_thread():
    tracks = [(0, 3, LEFT, (0, 3)), (4, 7, LEFT, (4, 7))]
    labels = label(tracks, [(0, 3, "Ada"), (4, 7, "Bram")], "speaking", thread=[0, 0])
    assert named(labels) == {0: "Ada", 1: "Bram"}


def test_a_network_that_finds_no_speaker_at_all_gives_way_to_the_framing():
    tracks = [(3 * turn, 3 * turn + 3, (LEFT, RIGHT)[turn % 2], QUIET) for turn in range(10)]
    lines = [(3 * turn, 3 * turn + 3, ("Ada", "Bram")[turn % 2]) for turn in range(10)]
    assert named(label(tracks, lines, "speaking")) == {turn: line[2] for turn, line in enumerate(lines)}
    assert not named(label(tracks[:1], lines[:1], "speaking"))


def test_units_play_no_part():
    tracks = [(0, 2, LEFT, (0, 0.5)), (1, 3, (300, 80, 60, 60), (1.5, 2.5))]
    lines = [(0.2, 1.7, "Ada"), (1.7, 3, "Bram")]
    scaled = label(tracks, lines, unit=1e-4, zoom=1 / 640)
    np.testing.assert_allclose(scaled.confidence, label(tracks, lines).confidence, atol=1e-6)


def test_lines_that_all_overlap_are_refused():
    with pytest.raises(FacetracksError, match="speak at once"):
        label([(0, 600, MIDDLE, QUIET)], [(0, 600, f"Speaker {number}") for number in range(500)])


SECONDS = st.integers(0, 60).map(lambda tenths: tenths / 10)
ROW = st.tuples(SECONDS, st.integers(0, 4), st.integers(0, 500), st.integers(1, 200), st.floats(), st.floats(-99, 99))


@given(
    st.lists(ROW, max_size=40, unique_by=lambda row: row[:2]),
    st.lists(st.tuples(SECONDS, SECONDS, st.sampled_from(["Ada", "Bram", ""])), max_size=6),
    st.lists(st.integers(-1, 1), min_size=5, max_size=5),
)
def test_any_input_gives_probabilities_whatever_the_order_of_rows(rows, lines, thread):
    speech = [Speech(start, end, name, "") for start, end, name in lines]

    def run(table):
        time, track, x, size, lips, speaking = np.array(table).reshape(-1, 6).T
        box = np.c_[x, x, size, size]
        return weak_labels(time, track, box, speech, lip_motion=lips, speaking=speaking, thread=thread)

    labels = run(rows)
    assert (labels.confidence >= 0).all()
    assert (np.bincount(labels.track, labels.confidence) <= 1).all()
    assert [speech[line].speaker for line in labels.line] == labels.name.tolist()
    np.testing.assert_allclose(run(rows[::-1]).confidence, labels.confidence, atol=1e-6)


@pytest.fixture(scope="module")
def examples(data):
    return [e for folder in sorted(data.glob("kit/*01")) for e in fit_weak_labels.read_examples(folder)]


def test_the_fits_gradient(examples):
    cues = [np.stack(list(examples[0].evidence.cues(None).values()), axis=1)]
    weights, step = np.random.default_rng(0).normal(0, 0.3, (2, cues[0].shape[1]))
    (above, _), (below, _), (_, gradient) = (
        fit_weak_labels.loss_and_gradient(weights + size * step, examples[:1], cues) for size in (1e-5, -1e-5, 0)
    )
    assert (above - below) / 2e-5 == pytest.approx(gradient @ step, rel=1e-5)


def test_weights_carry_over_to_another_show(examples):
    weights = fit_weak_labels.fit([example for example in examples if example.show != examples[0].show])
    _, is_right = fit_weak_labels.judge(examples[0], weights)
    assert is_right[: len(examples[0].truth) * 3 // 10].mean() > 0.9
