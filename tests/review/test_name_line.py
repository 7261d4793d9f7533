import csv
import json
from dataclasses import replace

import pytest

import facetracks
from facetracks.core.nouns import UNKNOWN, Speech
from facetracks.output.result_files import write_results
from facetracks.review.app import create_app
from facetracks.review.editions import edition_of
from facetracks.review.media import Clips
from facetracks.review.writer import Writer
from facetracks.store.corrections import Correction
from facetracks.store.placement import lines_at

SHOW = "Harbour Cafe"


def episode_of(session):
    return session.show(SHOW).episodes[0]


def name_line(session, number, name):
    line = episode_of(session).speech[number]
    return session.name_line(SHOW, edition_of(episode_of(session)), line.start, line.end, name)


def test_a_lines_speaker_is_corrected_written_renamed_and_undone(session):
    before = episode_of(session).speech
    first = name_line(session, 1, "Eve")
    corrected = replace(before[1], speaker="Eve", source="correction", confidence=1.0)
    assert facetracks.load(session.out).episodes[0].speech == [before[0], corrected, *before[2:]]
    write_results(session.result())
    with (episode_of(session).folder / "speech.csv").open(newline="") as file:
        assert list(csv.DictReader(file))[1]["speaker"] == "Eve"

    second = name_line(session, 1, before[0].speaker.upper())
    renamed = session.merge(SHOW, before[0].speaker, "Zoe")
    assert [line.speaker for line in episode_of(session).speech[:2]] == ["Zoe", "Zoe"]
    for outcome in (renamed, second, first):
        session.undo(SHOW, outcome.action)
    assert episode_of(session).speech == before


def test_unknown_takes_the_speaker_away(session):
    name_line(session, 0, UNKNOWN)
    line = episode_of(session).speech[0]
    assert (line.speaker, line.kind, line.source) == ("", "none", "correction")


def test_the_route_stores_a_line_and_refuses_times_that_are_no_line(session):
    client = create_app(session, Writer(session.out, pause_seconds=3600), Clips()).test_client()
    line = episode_of(session).speech[0]
    asked = {
        "show": SHOW,
        "edition": edition_of(episode_of(session)),
        "start": line.start,
        "end": line.end,
        "name": "Eve",
    }
    for changes in ({"start": 9000, "end": 9002}, {"end": -1}, {"end": float("nan")}, {"end": 10**400}, {"end": "2"}):
        assert client.post("/api/name_line", json=asked | changes).status_code in (400, 409)
    assert not session.corrections.path.exists()
    assert client.post("/api/name_line", json=asked).json["action"] == 1
    assert episode_of(session).speech[0].speaker == "Eve"


def test_a_correction_follows_a_line_whose_times_have_moved_a_little():
    speech = [Speech(start, start + 2, "", "Words.", "none") for start in (0.4, 2.4, 9)]
    corrections = [Correction("speaker", span=span) for span in ((2, 4), (5, 7), (0, 60))]
    assert lines_at(speech, corrections) == [1, None, None]
    assert lines_at([], corrections) == [None] * 3


@pytest.mark.parametrize("span", [None, [3, 1], [1], [0, "nan"]])
def test_a_stored_speaker_needs_a_span(session, span):
    entry = {"kind": "speaker", "name": "Eve", "video": "0", "span": span}
    session.corrections.path.write_text(json.dumps({"format": 2, "corrections": [entry]}))
    with pytest.raises(facetracks.InputError, match="correction 1"):
        session.corrections.read()
