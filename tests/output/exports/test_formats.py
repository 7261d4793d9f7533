"""Each format is read back by the library that its users would reach for."""

import csv
import html
import json
from dataclasses import replace
from xml.etree import ElementTree

import motmetrics
import networkx
import pandas
import pysrt
import pysubs2
import pytest
import webvtt
from click.testing import CliRunner
from pyannote.database.util import load_rttm

import facetracks
from facetracks.cli import main
from facetracks.core.nouns import Speech
from facetracks.files.tables import as_cell
from facetracks.output.exports import FORMATS


def spoken(result, lines):
    episode = replace(result.episodes[0])
    vars(episode)["speech"] = lines
    return replace(result, shows=[replace(result.shows[0], episodes=[episode])])


def test_vtt_has_voice_tags(awkward):
    (path,) = facetracks.export(awkward, "vtt").paths
    cues, lines = webvtt.read(path), awkward.episodes[0].speech
    assert [(html.unescape(cue.voice), cue.text) for cue in cues] == [(line.speaker, line.text) for line in lines]
    assert [cue.start for cue in cues] == [f"00:00:{line.start:06.3f}" for line in lines]
    assert "<script>" not in path.read_text(encoding="utf-8")


def test_srt_names_the_speakers(awkward):
    (path,) = facetracks.export(awkward, "srt").paths
    found = [(cue.start, cue.end, cue.plaintext.replace("\u2060", "")) for cue in pysubs2.load(path)]
    lines = awkward.episodes[0].speech
    assert found == [
        (round(line.start * 1000), round(line.end * 1000), f"{line.speaker}: {line.text}") for line in lines
    ]


def test_dialogue_cannot_become_a_cue_or_a_tag(awkward):
    text = "<i>a</i> & {\\an8} b\\N\n\n2\n00:00:09,000 --> 00:00:10,000"
    result = spoken(
        awkward, [Speech(-2, -1, "A", "before the video"), Speech(-1, 0, "", text), Speech(4000, 4000, "B", "c")]
    )
    vtt, srt = (facetracks.export(result, name).paths[0] for name in ("vtt", "srt"))
    expected = text.replace("\n\n", "\n")
    assert [(cue.start, cue.end, html.unescape(cue.text)) for cue in webvtt.read(vtt)] == [
        ("00:00:00.000", "00:00:00.001", expected),
        ("01:06:40.000", "01:06:40.001", "c"),
    ]
    assert [cue.text.replace("\u2060", "") for cue in pysrt.open(srt)] == [expected, "B: c"]
    assert not any(mark in pysrt.open(srt)[0].text for mark in ("<i", "</", "{\\", "\\N", "-->"))


def test_a_speaker_with_no_name_is_numbered(awkward):
    result = spoken(awkward, [Speech(1, 2, "", "Hello", "none", cluster=1), Speech(3, 4, "", "Who?", "none")])
    assert [cue.voice for cue in webvtt.read(facetracks.export(result, "vtt").paths[0])] == ["Person 1", None]
    (heard,) = load_rttm(facetracks.export(result, "rttm").paths[0]).values()
    assert heard.labels() == ["Person_1"]


def test_rttm_has_who_speaks_and_who_is_seen(awkward):
    episode = awkward.episodes[0]
    heard, seen = (load_rttm(path)[episode.name.replace(" ", "_")] for path in facetracks.export(awkward, "rttm").paths)
    turns = [(round(span.start, 3), round(span.end, 3), name) for span, _, name in heard.itertracks(yield_label=True)]
    assert turns == [(round(s.start, 3), round(s.end, 3), s.speaker.replace(" ", "_")) for s in episode.speech]
    screen_time = {name.replace(" ", "_"): time for name, time in episode.screen_time().items()}
    assert dict(seen.chart()) == pytest.approx(screen_time, abs=0.01)


def test_rttm_keeps_speakers_apart(awkward):
    names = ["A B", "A_B", "A\u00a0B", "NA", "None", '"Doc', "a;b"]
    result = spoken(awkward, [Speech(second, second + 1, name, "") for second, name in enumerate(names)])
    (heard,) = load_rttm(facetracks.export(result, "rttm").paths[0]).values()
    assert len(heard.labels()) == len(names)
    assert all(isinstance(label, str) for label in heard.labels())


@pytest.mark.filterwarnings("ignore:Operation with tuple")  # Within motmetrics.
def test_mot_holds_the_boxes_of_faces_csv(correct):
    result = correct({0: None})
    boxes, names = facetracks.export(result, "mot").paths
    found = motmetrics.io.loadtxt(boxes, "mot15-2D", min_confidence=1).reset_index()
    found = found.merge(pandas.read_csv(names, dtype={"track": str}), left_on="Id", right_on="id")
    faces, fps = result.to_frame("faces"), result.episodes[0].record.video_info.fps
    assert "0" not in set(faces.track)
    assert found[["track", "name"]].values.tolist() == faces[["track", "name"]].values.tolist()
    assert found.FrameId.tolist() == (faces.time * fps + 1).round().tolist()
    assert found[["X", "Y", "Width", "Height"]].values == pytest.approx(faces[["x", "y", "w", "h"]].values, abs=0.11)


def test_json_holds_everything(awkward):
    episode = awkward.episodes[0]
    content = json.loads(facetracks.export(awkward, "json").paths[0].read_bytes())
    assert (content["format"], content["episode"]) == (3, episode.name)
    faces = [
        (time, t["track"], *box, t["name"], t["confidence"]) for t in content["tracks"] for time, *box in t["boxes"]
    ]
    assert sorted(faces) == sorted(face._replace(time=round(face.time, 3)) for face in episode.faces())
    assert [line["speaker"] for line in content["speech"]] == [line.speaker for line in episode.speech]
    assert sum(shot["end"] - shot["start"] for shot in content["shots"]) == pytest.approx(content["video"]["duration"])
    assert {entry["name"] for entry in content["characters"]} == set(episode.screen_time())


def test_csv_has_screen_time_and_a_network(awkward):
    times, frames, *_ = facetracks.export(awkward, "csv").paths
    expected = {as_cell(name): seconds for name, seconds in awkward.screen_time().items()}
    assert "'=1+1" in expected
    assert dict(pandas.read_csv(times).set_index("name").screen_seconds) == pytest.approx(expected, abs=1e-3)

    graph = networkx.from_pandas_edgelist(pandas.read_csv(frames), "Source", "Target", "Weight")
    faces, fps = awkward.to_frame("faces"), awkward.episodes[0].record.video_info.fps
    seen = {as_cell(name.replace("unknown", "Person 1")): set(rows.time) for name, rows in faces.groupby("name")}
    shared = {(a, b): len(seen[a] & seen[b]) / fps for a in seen for b in seen if a < b and seen[a] & seen[b]}
    assert shared
    assert {tuple(sorted(pair)): weight for *pair, weight in graph.edges.data("Weight")} == pytest.approx(shared)


def test_scenes_make_a_network_and_shows_keep_their_own_nodes(awkward):
    lines = [Speech(0, 1, "A", "", scene=1), Speech(1, 1.5, "B", "", scene=1), Speech(30, 31, "C", "", scene=2)]
    show = spoken(awkward, lines).shows[0]
    written = facetracks.export(replace(awkward, shows=[replace(show, name="One"), replace(show, name="Two")]), "csv")
    with written.paths[2].open(encoding="utf-8") as file:
        edges = list(csv.reader(file))
    assert ["A (One)", "B (One)", "Undirected", "1"] in edges
    assert ["A (Two)", "B (Two)", "Undirected", "1"] in edges
    assert written.warnings == []


def test_drawings_keep_names_as_text_and_do_not_change(awkward):
    written = facetracks.export(awkward, "svg").paths
    for path in written:
        assert {text.text for text in ElementTree.parse(path).findall(".//{*}text")} >= set(awkward.screen_time())
    before = [path.read_bytes() for path in written]
    assert [path.read_bytes() for path in facetracks.export(awkward, "svg").paths] == before


def test_the_command_prints_what_it_wrote(out):
    before = set(out.rglob("*"))
    done = CliRunner().invoke(main, ["export", str(out), *(f"--format={name.upper()}" for name in FORMATS)])
    assert done.exit_code == 0, done.output
    new = {path for path in set(out.rglob("*")) - before if ".facetracks" not in path.parts and path.suffix != ".jpg"}
    assert sorted(done.stdout.splitlines()) == sorted(map(str, new - {out / "crops", out / "figures"}))


def test_bad_requests_get_one_line(out, tmp_path):
    assert CliRunner().invoke(main, ["export", str(out), "--format", "xls"]).exit_code == 2
    done = CliRunner().invoke(main, ["export", str(tmp_path / "nowhere"), "--format", "vtt"])
    assert (done.exit_code, done.stderr.count("\n"), "holds no finished run" in done.stderr) == (1, 1, True)
    with pytest.raises(facetracks.FacetracksError, match="format must be one of elan"):
        facetracks.export(out, "xls")
