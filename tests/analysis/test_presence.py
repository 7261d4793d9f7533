from dataclasses import replace

import numpy as np
import pytest

import facetracks
from facetracks.analysis.figures import Exchange, PairPresence
from facetracks.analysis.presence import attributes_by_label, show_presence, unused_attributes
from facetracks.analysis.presence_table import PresenceTable
from facetracks.analysis.scenes import find_scenes
from facetracks.analysis.shots import shots_of
from facetracks.analysis.tally import Tally
from facetracks.core.nouns import Speech, Track

CUTS = [0.0, 10, 20, 30, 40]


def episode(faces=(), speech=(), cuts=CUTS, threads=None, heights=None, backs=()):
    tracks = [Track("e", str(n), n, *span, name, 1.0, "", "face", 0, n) for n, (name, *span) in enumerate(faces)]
    threads = np.arange(len(cuts) - 1) if threads is None else np.array(threads)
    sightings, heights = [(one, (one.start, one.end)) for one in tracks], np.array(heights or [0.2] * len(tracks))
    return PresenceTable.of(
        "e", np.array(cuts, float), threads, sightings, speech, heights, np.isin(range(len(tracks)), backs)
    )


def test_an_episode_worked_by_hand():
    faces = [("Ada", 0, 10), ("Ada", 10, 14), ("Bo", 8, 10), ("Cy", 20, 30), ("unknown", 0, 40)]
    speech = [
        Speech(4, 6, "Ada", "", scene=1),
        Speech(7, 9, "Bo", "", scene=1),
        Speech(19.5, 23, "Bo", "", scene=2),
        Speech(23, 25, "Ada", "", "voice", scene=2),
        Speech(25, 26, "Nurse", "", "generic", scene=2),
    ]
    table = episode(faces, speech, cuts=[0, 10, 20, 30, 40], heights=[0.4, 0.1, 0.2, 0.2, 0.05])
    found = Tally(table).presence({})
    ada, bo = found.characters["Ada"], found.characters["Bo"]
    assert list(found.characters) == ["Ada", "Cy", "Bo"]
    assert (ada.screen_seconds, ada.close_seconds, ada.long_seconds, ada.shots, ada.scenes) == (14, 10, 4, 2, 1)
    assert (ada.speaking_on_screen_seconds, ada.speaking_off_screen_seconds, ada.listening_seconds) == (2, 2, 2)
    assert (bo.speaking_seconds, bo.scenes) == (5.5, 2)
    assert (found.rest["unknown"].screen_seconds, found.rest["unattributed"].speaking_seconds) == (40, 1)
    assert found.pairs == {("Ada", "Bo"): PairPresence(2, 1), ("Bo", "Cy"): PairPresence(0, 1)}
    assert (found.exchanges["Bo", "Ada"], found.exchanges["Ada", "Bo"]) == (Exchange(1, 0), Exchange(1, 2))
    first, second, *_ = shots_of(table)
    assert (first.seen, first.scale) == ({"Ada": "close", "Bo": "medium", "unknown": "long"}, "close")
    assert (first.heard, second.heard) == ({"Ada": 2, "Bo": 2}, {"Bo": 0.5})


def test_a_head_seen_over_the_shoulder_does_not_make_a_close_shot():
    first, second, *_ = shots_of(episode([("Ada", 0, 20), ("Bo", 0, 10)], heights=[0.5, 0.2], backs=[0]))
    assert (first.scale, first.seen["Ada"], second.scale) == ("medium", "close", "close")


def test_lines_count_only_within_the_watched_part():
    found = Tally(episode([], [Speech(0, 6, "Ada", ""), Speech(50, 60, "Bo", "")], cuts=[5, 40])).presence({})
    assert {name: one.speaking_off_screen_seconds for name, one in found.characters.items()} == {"Ada": 1}


def test_an_empty_episode_and_a_picture_of_unknown_size():
    found = Tally(episode(cuts=[0, 5])).presence({"Ada": {"gender": "woman"}})
    assert (found.characters, found.groups, found.scenes, found.rest["unattributed"].speaking_seconds) == (
        {},
        {},
        1,
        None,
    )
    ada = Tally(episode([("Ada", 0, 4)], heights=[np.nan])).presence({}).characters["Ada"]
    assert (ada.screen_seconds, ada.close_seconds, ada.long_seconds) == (4, None, None)


def conversations(*couples):
    """Each couple talks for a minute, in shot and reverse shot."""
    cuts, names = np.arange(0, 60 * len(couples) + 1, 5), [name for couple in couples for name in couple * 6]
    faces = [(name, start, start + 5) for name, start in zip(names, cuts.tolist(), strict=False)]
    threads = [2 * (shot // 12) + shot % 2 for shot in range(len(names))]
    return faces, [Speech(start + 0.5, end - 0.5, name, "") for name, start, end in faces], cuts, threads


@pytest.mark.parametrize("has_lines", [True, False])
def test_without_headings_a_scene_starts_where_the_set_ups_and_the_cast_change(has_lines):
    faces, speech, cuts, threads = conversations(("Ada", "Bo"), ("Cy", "Di"), ("Ada", "Ed"))
    scenes = find_scenes(episode(faces, speech * has_lines, cuts, threads))
    assert (scenes.edges.tolist(), set(scenes.sources)) == ([0, 60, 120, 180], {"picture"})


def test_neither_a_long_conversation_nor_a_lack_of_names_makes_more_scenes():
    faces, speech, cuts, _ = conversations(*[("Ada", "Bo")] * 3)
    assert len(find_scenes(episode(faces, speech, cuts, np.arange(len(faces)) % 2))) == 1
    faces, _, cuts, threads = conversations(*[("unknown", "unknown")] * 3)
    assert find_scenes(episode(faces, [], cuts, threads)).edges.tolist() == [0, 60, 120, 180]


def test_headings_decide_where_the_transcript_reaches_and_the_picture_beyond():
    faces, speech, cuts, threads = conversations(("Ada", "Bo"), ("Cy", "Di"), ("Ed", "Flo"), ("Gus", "Hal"))
    scripted = [replace(line, scene=int(line.start > 20)) for line in speech if line.start < 100]
    scenes = find_scenes(episode(faces, scripted, cuts, threads))
    assert scenes.edges.tolist() == [0, 20, 120, 180, 240]
    assert scenes.sources == ["transcript", "transcript", "picture", "picture"]


def test_a_heading_within_a_shot_parts_its_lines():
    scenes = find_scenes(episode([], [Speech(1, 3, "Ada", "", scene=1), Speech(5, 7, "Bo", "", scene=2)]))
    assert scenes.edges.tolist() == [0, 4, 40]


def test_attributes_follow_renames_and_merges(demo_run):
    given = {"ada": {"gender": "woman", "age": "30"}, "Adeline": {"age": "31"}, "Cleo": {"age": "9"}, "Brunno": {}}
    show = facetracks.load(demo_run).shows[0]
    show = replace(show, attributes=given, shown=show.shown | {"Ada": "Adeline", "Cleo": "unknown"})
    assert attributes_by_label(show)["Adeline"] == {"gender": "woman", "age": "31"}
    assert "unknown" not in attributes_by_label(show)
    assert unused_attributes(show) == ["cast.toml gives attributes to Brunno, who is neither seen nor heard"]


def test_the_users_own_track_is_not_counted_while_it_is_out_of_sight(tmp_path):
    times = [*np.arange(0, 2, 0.2), *np.arange(10, 11, 0.2)]
    (tmp_path / "in").mkdir()
    rows = "".join(f"{time:.1f},a,10,10,50,50\n" for time in times)
    (tmp_path / "in" / "Film.boxes.csv").write_text(f"time,track,x,y,w,h\n{rows}")
    np.save(tmp_path / "in" / "Film.boxes.npy", np.ones((len(times), 8)))
    (tmp_path / "in" / "cast.toml").write_text('[attributes]\nAda = { gender = "woman" }')
    result = facetracks.identify(tmp_path / "in", tmp_path / "out")
    (show,), (film,) = result.shows, result.episodes
    unknown = show_presence(show).total.rest["unknown"]
    assert unknown.screen_seconds == result.screen_time()["unknown"] < 4
    assert unknown.screen_seconds == pytest.approx(len(list(film.faces())) / film.record.video_info.fps)
    assert (unknown.close_seconds, show.attributes) == (None, {"Ada": {"gender": "woman"}})
    report = (result.out / "report.html").read_text("utf-8")
    assert "supplied without a video" in report and "YuNet" not in report
