import shutil

import numpy as np
import pytest

import facetracks
from facetracks.analysis.checks import TRUTH_COLUMNS, copy_path, read_checks, truth_rows
from facetracks.analysis.truth import read_named_boxes, read_truth, stored_boxes
from facetracks.demo import truth_file
from facetracks.files.tables import table_text
from facetracks.review.check import Check
from facetracks.review.session import Session, track_ref
from facetracks.review.truth_copies import write_truth_copies

SHOW = "Harbour Cafe"


@pytest.fixture
def session(out, tmp_path):
    truth_file(out).rename(tmp_path / "own.csv")
    return Session(out)


@pytest.fixture
def episode(session):
    return session.result().episodes[0]


def answer(session, count, others=()):
    """With the result's own names, but for the first ones. Returns the rows asked about."""
    check, asked, others = Check(session), [], list(others)
    for _ in range(count):
        show = session.show(SHOW)
        asked.append(row := check.tally(SHOW).upcoming[0])
        check.answer(SHOW, track_ref(show.episodes[0], row), others.pop(0) if others else show.tracks[row].name)
    write_truth_copies(session.result())
    return asked


def assert_agreement(session, episode, answered, accuracy):
    tally = Check(session).tally(SHOW)
    assert (tally.answered, tally.accuracy) == (answered, accuracy)
    for truth in (session.out, session.out / "checks.json", copy_path(episode)):
        figures = facetracks.evaluate(session.out, truth, save=False).figures
        assert (figures["tracks"], figures["track_accuracy"]) == (answered, accuracy)


def test_a_check_changes_no_name_and_agrees_with_evaluate_whatever_happens(session, episode, tmp_path):
    asked = answer(session, 11, [None, "=1+1", "Nobody"])
    assert len(set(asked)) == 11
    assert asked != sorted(asked)
    assert facetracks.load(session.out).tracks == episode.tracks
    assert ",'=1+1" in copy_path(episode).read_text()
    assert_agreement(session, episode, 10, 80)

    for name in ("Ada", "Cleo"):
        session.merge(SHOW, name, f"Dr {name}")
    assert_agreement(session, episode, 10, 80)

    backup, check = shutil.copy(session.out / "checks.json", tmp_path), Check(session)
    for _ in range(5):
        check.undo(check.tally(SHOW).last_action)
    write_truth_copies(session.result())
    assert check.tally(SHOW).upcoming[:5] == asked[-5:]
    assert_agreement(session, episode, 5, 60)
    shutil.copy(backup, session.out)
    assert_agreement(session, episode, 10, 80)

    session.not_face(SHOW, [track_ref(episode, next(row for row in asked[3:] if episode.tracks[row].cluster == 0))])
    assert_agreement(session, episode, 10, 70)


def test_a_users_truth_file_is_left_alone_and_never_mixed_with_the_answers(session, episode, tmp_path):
    own = (tmp_path / "own.csv").read_bytes()
    copy_path(episode).write_bytes(own)
    answer(session, 1, [None])
    assert facetracks.evaluate(session.out, session.out, save=False).figures["tracks"] == 25
    answer(session, 2)
    assert [path.read_bytes() for path in episode.folder.glob("*truth*")] == [own]
    assert facetracks.evaluate(session.out, session.out / "checks.json", save=False).figures["tracks"] == 2
    with pytest.raises(facetracks.InputError, match="give one of them"):
        facetracks.evaluate(session.out, session.out, save=False)


def test_a_copy_that_an_earlier_version_wrote_follows_the_answers(session, episode):
    Check(session).answer(SHOW, track_ref(episode, 0), "Ada")
    answers = read_checks(session.result(), session.out / "checks.json")[episode.name]
    copy_path(episode).write_bytes(table_text(TRUTH_COLUMNS, truth_rows(episode, answers)).encode())
    session.merge(SHOW, "Ada", "Adeline")
    assert_agreement(session, episode, 1, 100)
    write_truth_copies(session.result())
    assert ["Adeline" in path.read_text() for path in episode.folder.glob("*truth*")] == [True]


def test_a_users_truth_follows_a_rename_but_not_a_merge_of_two_of_its_people(session, episode, tmp_path):
    session.merge(SHOW, "Ada", "Adeline")
    session.merge(SHOW, "Cleo", "Bruno")
    truth, notes = read_truth(tmp_path / "own.csv", [episode.name], session.result())
    assert set(truth[episode.name].names) == {"Adeline", "Bruno", "Cleo", "Desmond", "unknown"}
    assert notes == ["The truth's Ada counts as Adeline, as renamed"]


def test_stored_boxes_are_the_rows_of_faces_csv(episode):
    stored, written = stored_boxes(episode), read_named_boxes(episode.folder / "faces.csv", is_truth=False)
    for column in ("time", "box", "confidence"):
        assert np.array_equal(getattr(stored, column), getattr(written, column))
    assert np.array_equal(np.take(stored.names, stored.name), np.take(written.names, written.name))
