import json
from dataclasses import replace

import numpy as np
import pytest

import facetracks
from facetracks.analysis.questions import questions
from facetracks.analysis.scores import wilson
from facetracks.core.errors import FacetracksError
from facetracks.demo import SETTINGS
from facetracks.review.editions import Stale, TrackRef
from facetracks.review.session import Session, track_ref

SHOW = "Harbour Cafe"


def names(session):
    return [track.name for track in session.result().tracks]


def refs(session, name):
    (episode,) = session.result().episodes
    return [track_ref(episode, track.index) for track in episode.tracks if track.name == name]


def test_a_name_spreads_and_its_undoing_takes_all_back(session):
    before, (first, second) = names(session), refs(session, "unknown")
    outcome = session.name(SHOW, [first], "  Eve   Ray ")
    assert names(session)[first.index] == names(session)[second.index] == "Eve Ray"
    assert [(change.row, change.old_name) for change in outcome.changes] == [(second.index, "unknown")]
    assert names(Session(session.out)) == names(session)
    session.undo(SHOW, outcome.action)
    assert names(session) == before
    with pytest.raises(Stale):
        session.undo(SHOW, outcome.action)


def test_the_model_never_overrules_and_known_names_keep_their_spelling(session):
    first, second, *_ = refs(session, "Ada")
    session.name(SHOW, [first], "bRUNO")
    session.name(SHOW, [second], "Unknown")
    assert [names(session)[track.index] for track in (first, second)] == ["Bruno", "unknown"]


def test_a_merge_takes_faces_and_speech_and_can_be_undone(session):
    before = names(session)
    outcome = session.merge(SHOW, "Ada", "Cleo")
    assert names(session) == ["Cleo" if name == "Ada" else name for name in before]
    assert "Ada" not in {line.speaker for line in session.result().episodes[0].speech}
    with pytest.raises(FacetracksError, match="is now called Cleo"):
        session.name(SHOW, refs(session, "Bruno"), "Ada")
    session.undo(SHOW, outcome.action)
    assert names(session) == before


def test_a_face_confirmed_under_a_new_name_is_still_that_person(session):
    before, adas = session.result().tracks, refs(session, "Ada")
    renamed = session.merge(SHOW, "Ada", "Ada Reed")
    assert [replace(t, name="", weak_label="") for t in session.result().tracks] == [
        replace(t, name="", weak_label="") for t in before
    ]
    session.name(SHOW, adas[:2], "Ada Reed")
    assert refs(session, "Ada Reed") == adas
    session.undo(SHOW, renamed.action)
    assert names(session) == [track.name for track in before]


def test_undoing_a_merge_gives_a_confirmed_face_back_to_its_own_character(session):
    before, ada = names(session), refs(session, "Ada")[0]
    merged = session.merge(SHOW, "Ada", "Cleo")
    session.name(SHOW, [ada], "Cleo")
    session.undo(SHOW, merged.action)
    assert names(session) == before


def test_a_rename_stored_by_names_alone_can_be_undone(session):
    before, renamed = names(session), session.merge(SHOW, "Ada", "Ada Reed")
    session.name(SHOW, refs(session, "Ada Reed")[:1], "Ada Reed")
    entries = json.loads(session.corrections.path.read_bytes())["corrections"]
    entries = [{key: entry[key] for key in entry.keys() - {"person", "into", "speaks"}} for entry in entries]
    session.corrections.path.write_text(json.dumps({"format": 1, "corrections": entries}))
    session.undo(SHOW, renamed.action)
    assert names(session) == before


def test_corrections_follow_a_speaker_who_is_respelled(session):
    before = names(session)
    session.name(SHOW, refs(session, "Ada")[:2], "Ada")
    (transcript,) = (session.out / "episode").glob("*.txt")
    transcript.write_text(transcript.read_text().replace("Ada:", "Quill:"))
    (show,) = facetracks.identify(session.out / "episode", session.out, settings=SETTINGS).shows
    assert names(session) == ["Quill" if name == "Ada" else name for name in before]
    assert show.notes == ("The texts now call Ada Quill, and your corrections follow",)


def test_a_new_name_on_a_speakers_face_gets_a_hint(session):
    session.name(SHOW, refs(session, "Ada")[:1], "Eve")
    assert "named Eve look like Ada" in session.show(SHOW).notes[0]
    assert len(refs(session, "Ada")) > 2


def test_names_that_differ_in_an_apostrophe_are_one(session):
    first, second = refs(session, "unknown")
    session.name(SHOW, [first], "O’Neil")
    session.name(SHOW, [second], "O'Neil")
    assert refs(session, "O’Neil") == [first, second]


def test_not_a_face_leaves_the_result(session):
    count, track = len(names(session)), refs(session, "unknown")[0]
    session.not_face(SHOW, [track])
    assert len(names(session)) == count - 1
    assert track.index not in {question.row for question in questions(session.show(SHOW))}


def test_a_split_leaves_other_peoples_tracks_as_they_were(session):
    before, ada = session.result().tracks, refs(session, "Ada")[1]
    session.split(SHOW, ada, before[ada.index].start + 1)
    after = session.result().tracks
    for track in (track for track in before if track.name != "Ada"):
        assert after[track.index].name == track.name
        assert after[track.index].confidence == pytest.approx(track.confidence, abs=1e-3)


def test_naming_all_of_a_person_spares_the_face_that_the_user_put_out(session):
    first, second = refs(session, "unknown")
    session.name(SHOW, [first], "unknown")
    session.name(SHOW, [first, second], "Eve", keep_answers=True)
    assert refs(session, "Eve") == [second]
    with pytest.raises(FacetracksError, match="answered each of these faces already"):
        session.name(SHOW, [first, second], "Finn", keep_answers=True)


def test_history_has_the_faces_of_each_action_and_outlives_the_session(session):
    ada, stranger, count = refs(session, "Ada")[1], refs(session, "unknown")[0], len(names(session))
    session.not_face(SHOW, [stranger])
    session.split(SHOW, ada, session.result().tracks[ada.index].start + 1)
    renamed = session.merge(SHOW, "Ada", "Ada Reed")
    after = names(session)
    session.undo(SHOW, renamed.action)
    later = Session(session.out)
    assert [(action.text, action.undone, action.rows) for action in later.history(SHOW)] == [
        ("Renamed Ada to Ada Reed", True, []),
        ("Split a track", False, [ada.index, count]),
        ("Marked a track as not a face", False, [stranger.index]),
    ]
    later.redo(SHOW, renamed.action)
    assert names(later) == after
    with pytest.raises(Stale):
        later.redo(SHOW, renamed.action)


def test_a_stale_page_corrects_the_face_that_it_showed_or_nothing(session):
    ada, bruno = refs(session, "Ada")[1], refs(session, "Bruno")[1]
    count, starts = len(names(session)), [track.start for track in session.result().tracks]
    first = session.split(SHOW, ada, starts[ada.index] + 1)
    ada_half = track_ref(session.result().episodes[0], count)
    session.split(SHOW, bruno, starts[bruno.index] + 1)
    bruno_half = track_ref(session.result().episodes[0], count + 1)
    with pytest.raises(Stale):
        session.name(SHOW, [ada], "Eve")  # Now two tracks.
    session.undo(SHOW, first.action)  # Bruno's half takes the number of Ada's.
    with pytest.raises(Stale):
        session.name(SHOW, [ada_half], "Eve")
    session.name(SHOW, [bruno_half], "Finn")
    (corrected,) = (track for track in session.result().tracks if track.source == "correction")
    assert (corrected.name, corrected.start) == ("Finn", pytest.approx(starts[bruno.index] + 1))


@pytest.mark.parametrize("name", ["", "  ", "a" * 101, "a\x1b[0m", "\ud800"])
def test_an_unusable_name_saves_nothing(session, name):
    with pytest.raises(FacetracksError, match="A name needs"):
        session.name(SHOW, refs(session, "Ada"), name)
    assert not session.corrections.path.exists()


def test_a_persons_number_is_no_name(session):
    with pytest.raises(FacetracksError, match="has no name yet"):
        session.name(SHOW, refs(session, "Ada")[:1], "person 1")


def test_a_split_must_fall_inside_its_track(session):
    track = session.result().tracks[3]
    for time in (track.start, track.end + 1, float("nan")):
        with pytest.raises(FacetracksError, match="inside this track"):
            session.split(SHOW, track_ref(session.result().episodes[0], 3), time)


def test_without_texts_the_people_who_recur_are_asked_about_first_and_stay_there(out):
    for text in [*(out / "episode").glob("*.srt"), *(out / "episode").glob("*.txt")]:
        text.unlink()
    show = facetracks.identify(out / "episode", out, settings=SETTINGS).shows[0]
    assert "Nobody could be named" in (out / "report.html").read_text("utf-8")
    asked = questions(show)
    seconds = np.bincount(show.naming.cluster, show.evidence.tracks.end - show.evidence.tracks.start)[1:]
    people = (np.argsort(-seconds)[: np.count_nonzero(seconds)] + 1).tolist()
    assert len(people) > 2
    assert [question.cluster for question in asked[: len(people)]] == people
    session = Session(out)
    for turn, name in enumerate(["Ada", "Bruno"], 1):
        session.name(SHOW, [track_ref(session.result().episodes[0], asked[0].row)], name)
        asked = questions(session.show(SHOW))
        assert [question.cluster for question in asked[: len(people) - turn]] == people[turn:]


def test_questions_follow_doubt_and_conflict_and_spare_what_is_answered(session):
    show = session.show(SHOW)
    alone, people = replace(show.naming), replace(show.people, appearance=np.arange(len(show.evidence)))
    alone.confidence[:], alone.cluster[:] = 1, 0
    alone.confidence[[2, 4]], alone.source[4], alone.weak_label[3] = 0.5, "correction", "Cleo"
    asked = [one for one in questions(replace(show, naming=alone, people=people)) if alone.name[one.row] != "unknown"]
    assert [question.row for question in asked] == [2, 3]
    assert asked[1].reason == "Seems to speak a line of Cleo"


def test_wilson_matches_scipy():
    from scipy.stats import binomtest

    for right, count in [(0, 5), (9, 10), (50, 50), (81, 263)]:
        assert wilson(right, count) == pytest.approx(binomtest(right, count).proportion_ci(method="wilson"), abs=1e-6)


def test_an_unknown_edition_or_track_is_stale(session):
    for track in (TrackRef("other", 0), refs(session, "Ada")[0]._replace(index=-1)):
        with pytest.raises(Stale):
            session.not_face(SHOW, [track])
