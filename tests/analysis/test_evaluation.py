import csv
import json
import random
import runpy
import shutil
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import facetracks
from facetracks.analysis.scores import share_interval
from facetracks.core.errors import InputError
from facetracks.review.session import Session

HEADER = ("time", "track", "x", "y", "w", "h", "name", "confidence")


def write(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([HEADER[: len(rows[0])] if rows else HEADER, *rows])
    return path


def episode(folder, tracks, name="Pilot"):
    """One track a second, each a true name, the name given (None: not found) and its confidence."""
    truth = [(k + step, k, 10, 10, 50, 50, true) for k, (true, _, _) in enumerate(tracks) for step in (0, 0.25)]
    faces = [
        (k + step, f"t{k}", 12, 10, 50, 50, answer, confidence)
        for k, (_, answer, confidence) in enumerate(tracks)
        for step in (0, 0.25)
        if answer is not None
    ]
    write(folder / "out" / name / "faces.csv", faces)
    return write(folder / "truth" / f"{name}.truth.csv", truth)


TRACKS = [
    ("Ada", "ADA", 0.995),
    ("Ada", "Dr. O'Neil", 0.92),
    ("dr oneil", "Dr. O'Neil", 0.85),
    ("Ada", "unknown", 0.6),
    ("unknown", "Ada", 0.6),
    ("Unknown", None, 0),
]


def test_figures_worked_by_hand(tmp_path):
    evaluation = facetracks.evaluate(tmp_path / "out", episode(tmp_path, TRACKS), save=False)
    assert evaluation.figures == {
        "tracks": 6,
        "track_accuracy": 50.0,
        "name_precision": 50.0,
        "wrong_when_sure": 50.0,
        "false_faces": 0.0,
        "cast_time_found": 100.0,
        "cast_time_named": 50.0,
        "unknown_time_found": 50.0,
        "cast_track_accuracy": 50.0,
        "unknown_track_accuracy": 50.0,
        "track_purity": 100.0,
        "pieces_per_track": 1.0,
        "average_precision": round(100 * (1 + 2 / 3) / 4, 1),
        "calibration_error": round(100 * (0.005 + 0.92 + 0.15 + 1.2) / 5, 1),
    }
    assert evaluation.confusion.names == ["Ada", "dr oneil", "unknown"]
    assert evaluation.confusion.counts == [[1, 1, 1], [0, 1, 0], [1, 0, 1]]
    assert [(c.precision, c.recall) for c in evaluation.characters] == [(50.0, 33.3), (50.0, 100.0), (50.0, 50.0)]
    assert [(b.low, b.tracks, b.accuracy) for b in evaluation.reliability] == [
        (0.5, 2, 0.0),
        (0.8, 1, 100.0),
        (0.9, 1, 0.0),
        (0.99, 1, 100.0),
    ]
    assert [step.named for step in evaluation.withholding] == [4, 4, 3, 3, 2, 1, 1]
    assert not (tmp_path / "out" / "evaluation.json").exists()


def test_things_count_as_false_faces_and_wrong_names_and_as_no_tracks(tmp_path):
    tracks = [("Ada", "Ada", 0.95), ("Not a face", "Ada", 0.99), ("not a face", "unknown", 1), ("not a face", None, 0)]
    evaluation = facetracks.evaluate(tmp_path / "out", episode(tmp_path, [*tracks, ("Bo", "Ada", 0.7)]), save=False)
    keys = "tracks", "track_accuracy", "false_faces", "wrong_when_sure", "name_precision"
    assert [evaluation.figures[key] for key in keys] == [2, 50, 50, 50, 33.3]
    assert evaluation.confusion.names == ["Ada", "Bo"]


def test_equal_confidences_are_withheld_together(tmp_path):
    truth = episode(tmp_path, [("Ada", "Ada", 0.9), ("Bo", "Ada", 0.9)])
    assert facetracks.evaluate(tmp_path / "out", truth, save=False).figures["average_precision"] == 25.0


def test_episodes_are_pooled_without_mixing_their_track_numbers(tmp_path):
    episode(tmp_path, [("Ada", "Ada", 1)], "Season 1/Pilot")
    episode(tmp_path, [("Bo", "Bo", 1), ("Bo", "Ada", 1), ("Bo", "Bo", 1)], "Season 2/Pilot")
    write(tmp_path / "truth" / "Other.truth.csv", [(0, 0, 1, 1, 5, 5, "Cy")])
    evaluation = facetracks.evaluate(tmp_path / "out", tmp_path / "truth", save=False)
    accuracies = {name: figures["track_accuracy"] for name, figures in evaluation.episodes.items()}
    assert accuracies == {"Season 1/Pilot": 100.0, "Season 2/Pilot": 66.7}
    assert [evaluation.figures[key] for key in ("tracks", "track_accuracy", "track_purity")] == [4, 75.0, 100.0]
    assert "Other.truth.csv was left out" in evaluation.notes[0]


def test_an_episode_without_faces_scores_as_missed(tmp_path):
    truth = episode(tmp_path, [("Ada", None, 0), ("unknown", None, 0)])
    evaluation = facetracks.evaluate(tmp_path / "out", truth)
    assert (evaluation.figures["track_accuracy"], evaluation.reliability) == (50.0, [])
    assert "No box of Pilot matches" in evaluation.notes[0]


def test_a_truth_file_must_fit_one_episode(tmp_path):
    first = episode(tmp_path, TRACKS, "A/Pilot")
    episode(tmp_path, TRACKS, "B/Pilot")
    for name, message in {
        "Finale.truth.csv": "fits no episode",
        "pilot.TRUTH.csv": "fits both A/Pilot and B/Pilot",
        "A/Pilot.truth.csv": "belongs to A/Pilot, and so does",
    }.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        with pytest.raises(InputError, match=message):
            facetracks.evaluate(tmp_path / "out", [first, shutil.copy(first, tmp_path / name)])
    assert list(facetracks.evaluate(tmp_path / "out", [first, first], save=False).episodes) == ["A/Pilot"]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([], "has no rows"),
        ([(0, 0, 1, 1, 5, 5, "")], "line 2: has no name"),
        ([(0, "", 1, 1, 5, 5, "Ada")], "line 2: the track is empty"),
        ([(0, 0, 1, 1, 0, 5, "Ada")], "line 2: w and h"),
        ([("soon", 0, 1, 1, 5, 5, "Ada")], "line 2: time is 'soon'"),
        ([(0, 0, 1, 1, 5, 5)], "has no column name"),
    ],
)
def test_bad_truth_is_refused_with_its_cause(tmp_path, rows, message):
    truth = write(episode(tmp_path, TRACKS), rows)
    with pytest.raises(InputError, match=message):
        facetracks.evaluate(tmp_path / "out", truth)


def test_too_many_boxes_at_one_time_are_refused(tmp_path):
    truth = episode(tmp_path, TRACKS)
    write(tmp_path / "out" / "Pilot" / "faces.csv", [(0, k, 1, 1, 5, 5, "Ada") for k in range(5001)])
    with pytest.raises(InputError, match="the limit is 5,000"):
        facetracks.evaluate(tmp_path / "out", truth)


def test_corrections_are_counted(tmp_path):
    truth = episode(tmp_path, TRACKS)
    (tmp_path / "out" / "Pilot" / "tracks.csv").write_text("track,source\nt0,correction\nt1,face\n")
    evaluation = facetracks.evaluate(tmp_path / "out", truth, save=False)
    assert evaluation.corrected_tracks == 1
    assert "inflates" in evaluation.notes[0]


def test_scores_are_saved_under_the_runs_key_and_an_edited_file_is_kept(demo_run, tmp_path):
    out = shutil.copytree(demo_run, tmp_path / "out")
    evaluation = facetracks.evaluate(out, out / "episode")
    saved = json.loads((out / "evaluation.json").read_text())
    assert (saved["format"], saved["result_key"]) == (3, facetracks.load(out).key)
    assert saved["track_accuracy"] == evaluation.figures["track_accuracy"]
    assert (out / "reliability.png").read_bytes().startswith(b"\x89PNG")

    faces = facetracks.load(out).episodes[0].folder / "faces.csv"
    faces.write_text(edited := faces.read_text().replace(evaluation.characters[0].name, "Nobody"))
    again = facetracks.evaluate(out, out / "episode")
    assert again.figures["track_accuracy"] < evaluation.figures["track_accuracy"]
    assert again.result_key is None
    assert faces.read_text() == edited


def test_a_result_is_scored_in_memory_as_its_files_are(demo_run, tmp_path):
    out = shutil.copytree(demo_run, tmp_path / "out")
    from_files, result = facetracks.evaluate(out, out / "episode", save=False), facetracks.load(out)
    for name in ("evaluation.json", f"{result.episodes[0].name}/faces.csv"):
        (out / name).unlink(missing_ok=True)
    assert facetracks.evaluate(result, out / "episode") == from_files
    assert not (out / "evaluation.json").exists()


def test_truth_beyond_the_part_that_was_run_is_pointed_out(demo_run):
    result = facetracks.load(demo_run)
    (show,), (whole,) = result.shows, result.episodes
    part = replace(whole, record=replace(whole.record, vision=replace(whole.record.vision, end=5.0)))
    assert not facetracks.evaluate(result, demo_run / "episode").notes
    (note,) = facetracks.evaluate(replace(result, shows=[replace(show, episodes=[part])]), demo_run / "episode").notes
    assert "outside the part of Harbour Cafe S01E01 that was run" in note


def test_a_renamed_character_is_still_right(demo_run, tmp_path):
    out = shutil.copytree(demo_run, tmp_path / "out")
    before = facetracks.evaluate(out, out / "episode", save=False)
    Session(out).merge("Harbour Cafe", "Ada", "Ada Reed")
    after = facetracks.evaluate(out, out / "episode", save=False)
    assert (after.figures, after.result_key) == (before.figures, facetracks.load(out).key)
    assert "Ada Reed" in after.confusion.names


def test_a_small_sample_shows_its_interval_and_the_episodes_left_out(tmp_path):
    episode(tmp_path, [("Ada", "Ada", 1)], "Finale")
    truth = episode(tmp_path, [("Ada", "Ada", 1)] * 13 + [("Ada", "Bo", 1)] * 2)
    evaluation = facetracks.evaluate(tmp_path / "out", truth, save=False)
    # Wilson's for 13 of 15. Twice as many samples of the same tracks say no more.
    assert evaluation.intervals["track_accuracy"] == evaluation.intervals["cast_time_named"] == (62.1, 96.3)
    assert "unknown_track_accuracy" not in evaluation.intervals
    assert (list(evaluation.episode_intervals), evaluation.episodes_without_truth) == (["Pilot"], ["Finale"])


def test_no_interval_is_rounded_to_a_certainty():
    tracks = np.arange(20_000)
    assert [share_interval(hits, tracks) for hits in (tracks >= 0, tracks < 0)] == [(99.9, 100), (0, 0.1)]


def test_the_interval_of_a_share_of_time_covers_it_although_long_tracks_err_as_a_whole():
    rng, covered = np.random.default_rng(0), []
    for _ in range(400):
        track = np.arange(30).repeat(rng.geometric(0.05, 30))
        low, high = share_interval((rng.random(30) < 0.85)[track], track)
        covered.append(low <= 85 <= high)
    assert 0.93 <= np.mean(covered) <= 0.99


@pytest.fixture(scope="module")
def agrees_with_the_independent_scorer(data, tmp_path_factory):
    scorer, folder = runpy.run_path(str(data.parent / "score.py")), tmp_path_factory.mktemp("scored")

    def check(faces, truth):
        files = write(folder / "out" / "Pilot" / "faces.csv", faces), write(folder / "Pilot.truth.csv", truth)
        expected = scorer["score_faces"](*map(scorer["read"], files))
        figures = facetracks.evaluate(folder / "out", files[1], save=False).figures
        assert {key: figures[key] for key in expected} == expected

    return check


def rows_of(names):
    times, places = st.sampled_from([0, 0.04, 0.05, 0.1, 0.25, 0.3]), st.sampled_from([0, 4, 7, 20])
    return st.tuples(times, st.integers(0, 2), places, st.just(0), st.just(13), st.just(10), st.sampled_from(names))


@given(
    faces=st.lists(rows_of(["Ada", "ADA", "Bo", "unknown", ""]), max_size=20),
    truth=st.lists(rows_of(["Ada", "Bo", "Unknown"]), min_size=1, max_size=20),
)
def test_ties_and_limits_fall_as_in_the_independent_scorer(agrees_with_the_independent_scorer, faces, truth):
    agrees_with_the_independent_scorer(faces, truth)


@pytest.mark.parametrize("seed", range(3))
def test_perturbed_real_boxes_score_as_in_the_independent_scorer(agrees_with_the_independent_scorer, data, seed):
    rng = random.Random(seed)
    for path in sorted((data / "truth").glob("*.truth.csv")):
        truth = list(csv.reader(path.read_text().splitlines()))[1:]
        names = sorted({row[6] for row in truth})
        faces = [
            (
                round(float(time) + rng.uniform(-0.06, 0.06), 3),
                int(track) // 2 + (rng.random() < 0.1),
                *(round(float(side) * rng.uniform(0.9, 1.1), 1) for side in box),
                rng.choice(names) if rng.random() < 0.5 else name.upper(),
            )
            for time, track, *box, name in truth * 2
            if rng.random() < 0.7
        ]
        agrees_with_the_independent_scorer(faces, truth)
