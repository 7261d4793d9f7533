import csv
import subprocess
import sys
from collections import defaultdict
from dataclasses import replace

import pytest
from click.testing import CliRunner

import facetracks
from facetracks.analysis.queries import episodes_meant, people_meant
from facetracks.cli import main

NAMES = ["Gregory House", "Zoë O'Neil", "Joanna", "Lisa", "Lisa Cameron", "Allison Cameron", "Person 12", "王", "+"]


def run(out, *options):
    done = CliRunner().invoke(main, ["find", str(out), *map(str, options)])
    return done, list(csv.DictReader(done.stdout.splitlines()))


def table(out, name):
    return list(csv.DictReader(next(out.glob(f"*/{name}")).read_text(encoding="utf-8").splitlines()))


@pytest.mark.parametrize(
    ("options", "fits"),
    [
        (["--with", "ada", "--with", "BRUNO"], lambda seen, heard: {"Ada", "Bruno"} <= seen),
        (["--with", "Cleo", "--without", "Desmond"], lambda seen, heard: "Cleo" in seen and "Desmond" not in seen),
        (["--speaking", "Bruno", "--without", "Bruno"], lambda seen, heard: "Bruno" in heard - seen),
        (["--with", "person 1", "--speaking", "Cleo"], lambda seen, heard: "Person 1" in seen and "Cleo" in heard),
    ],
)
def test_the_shots_follow_from_the_tables(demo_run, options, fits):
    clusters = {row["track"]: row["cluster"] for row in table(demo_run, "tracks.csv")}
    shots, seen, heard = run(demo_run)[1], defaultdict(set), defaultdict(set)
    faces, lines = table(demo_run, "faces.csv"), table(demo_run, "speech.csv")
    for shot in shots:
        start, end = float(shot["start"]), float(shot["end"])
        for face in (face for face in faces if start <= float(face["time"]) < end):
            seen[shot["shot"]].add(f"Person {clusters[face['track']]}" if clusters[face["track"]] else face["name"])
        heard[shot["shot"]] = {
            one["speaker"] for one in lines if float(one["start"]) < end and float(one["end"]) > start
        }
    done, found = run(demo_run, *options)
    assert done.stdout.startswith("episode,start,end,")
    assert found == [shot for shot in shots if fits(seen[shot["shot"]], heard[shot["shot"]])]
    assert 0 < len(found) < len(shots)


def test_scales_select_by_the_largest_face_and_no_match_is_no_error(demo_run):
    shots = facetracks.find(demo_run).shots
    assert facetracks.find(demo_run, scale=["Close", "long"]).shots == [one for one in shots if one.scale != "medium"]
    done, found = run(demo_run, "--scale", "long")
    assert (done.exit_code, found, done.stderr) == (0, [], "No shot matches.\n")


def test_a_person_who_never_speaks_is_said_not_to(demo_run):
    assert facetracks.find(demo_run, speaking="Person 1").warnings == ["No line is given to Person 1"]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        (" house ", "Gregory House"),
        ("zoe o’neil", "Zoë O'Neil"),
        ("LISA", "Lisa"),
        ("person12", "Person 12"),
        ("王", "王"),
        ("+", "+"),
    ],
)
def test_names_are_matched_as_typed(typed, meant):
    assert people_meant(typed, NAMES) == [meant]


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("Huose", r"did you mean Gregory House\?"),
        ("Anna", "did you mean Joanna"),
        ("Person 1", "did you mean Person 12"),
        ("Cameron", "more than one character: there are Lisa Cameron, Allison Cameron$"),
        ("Joanna, Lisa", "give Joanna and Lisa one at a time"),
        ("", "there are Gregory House, "),
    ],
)
def test_a_wrong_name_gets_the_near_ones(typed, message):
    with pytest.raises(facetracks.FacetracksError, match=message):
        people_meant(typed, NAMES)


def test_episodes_keep_the_order_of_the_run():
    names = ["Show S01E01", "Show S01E02", "Show S01E03"]
    assert episodes_meant(["e03", "s01e01"], names) == [names[0], names[2]]


def test_timecodes_start_at_the_files_own(season, shot_frames):
    shots = {(shot.episode, shot.shot): shot for shot in facetracks.find(season).shots}
    assert shot_frames[8] == range(277, 317)
    assert {name: shot[3:5] for (name, number), shot in shots.items() if number == 8} == {
        "film": ("01:00:11:13", "01:00:13:05"),
        "drop": ("01:00:59;07", "01:01:00;19"),
        "non-drop": ("00:01:04:07", "00:01:05:17"),
        "broadcast": ("00:00:11:02", "00:00:12:17"),
    }


def test_without_its_video_an_episode_is_still_searched_but_left_out_of_the_supercut(season, tmp_path):
    (show,), first = season.shows, season.episodes[0]
    gone = replace(first, record=replace(first.record, episode=replace(first.episode, video=tmp_path / "gone.mkv")))
    result = replace(season, shows=[replace(show, episodes=[gone, *show.episodes[1:]])])
    found = facetracks.find(result, with_=["Ada", "Bruno"], speaking="Ada", episode=["film", "drop"])
    assert found.shots[0].timecode_in == "00:00:00:00"
    assert "gone.mkv" in found.warnings[0]
    written = found.save(tmp_path / "cut.mp4")
    assert ["is gone" in str(problem) for problem in written.problems] == [True]
    assert [row["episode"] for row in csv.DictReader(written.paths[1].read_text().splitlines())] == ["drop"]


@pytest.mark.parametrize(
    ("options", "status", "cause"),
    [
        (["--with", "Brunno"], 1, "did you mean Bruno?"),
        (["--scale", "huge"], 1, "close, medium, long"),
        (["--episode", "S09"], 1, "names no episode"),
        (["--handles", "1"], 2, "needs --save"),
        (["--save", "a.otio", "--save", "b.xml"], 1, "must end in .otio, .edl or .mp4"),
        (["--save", "a.otio", "--with", "Ada", "--without", "Ada"], 1, "no shot to save"),
        (["--save", "a.otio", "--save", "mine.mp4"], 1, "mine.mp4: exists"),
        (["--save", "listed.mp4"], 1, "listed.sources.csv: exists"),
    ],
)
def test_bad_requests_name_the_cause_and_write_nothing(demo_run, tmp_path, monkeypatch, options, status, cause):
    monkeypatch.chdir(tmp_path)
    for name in (own := {"mine.mp4", "listed.sources.csv"}):
        (tmp_path / name).write_text("mine")
    done, _ = run(demo_run, *options)
    assert (done.exit_code, cause in done.stderr) == (status, True), done.output
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == dict.fromkeys(own, "mine")


def test_saving_keeps_standard_output_for_the_table_and_may_be_repeated(demo_run, tmp_path):
    for _ in range(2):
        done, _ = run(demo_run, "--with", "Cleo", "--save", tmp_path / "cleo.EDL", "--handles", "0.5")
        assert (done.exit_code, done.stdout) == (0, facetracks.find(demo_run, with_="Cleo").to_csv())
        assert done.stderr.endswith(f"Saved {tmp_path / 'cleo.EDL'}\n")


def test_a_search_loads_no_slow_library(demo_run):
    facetracks.find(demo_run)
    code = "import sys, facetracks; facetracks.find(sys.argv[1]); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code, demo_run], check=True, capture_output=True, text=True).stdout
    assert not {"cv2", "opentimelineio", "sklearn", "matplotlib", "openvino"} & set(loaded.split())
