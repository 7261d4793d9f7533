"""Voices in a whole run, on the start of real footage with subtitles alone."""

import csv
import shutil
from itertools import pairwise
from statistics import mode

import numpy as np
import pytest
from click.testing import CliRunner

import facetracks
from facetracks.cli import main
from facetracks.networks.downloads import ALL_NETWORKS, CAMPPLUS
from facetracks.review.session import Session
from facetracks.store.cast import Cast

SETTINGS = facetracks.Settings().changed(vision={"end": 30})
EPISODE = "Sitcom S01E01"


def linked(folder, paths):
    folder.mkdir()
    for path in paths:
        (folder / path.name).symlink_to(path)
    return folder


@pytest.fixture(scope="module")
def root(data, tmp_path_factory):
    """With `out`, a run whose folder of networks lacked the one for voices."""
    root = tmp_path_factory.mktemp("voices")
    linked(root / "plain", [data / "sitcom" / f"{EPISODE}{suffix}" for suffix in (".mp4", ".srt")])
    linked(root / "models", [data / "models" / network.name for network in ALL_NETWORKS if network != CAMPPLUS])
    facetracks.identify(root / "plain", root / "out", settings=SETTINGS, models=root / "models")
    return root


@pytest.fixture
def out(root, tmp_path):
    return shutil.copytree(root / "out", tmp_path / "out")


def run(folder, out, models, *options):
    arguments = ["run", folder, "--out", out, "--models", models, "--end", 30, *options]
    finished = CliRunner().invoke(main, list(map(str, arguments)))
    assert finished.exit_code == 0, finished.output
    with (out / EPISODE / "speech.csv").open(newline="") as file:
        return finished.stderr, [row for row in csv.DictReader(file) if float(row["start"]) < 30]


def test_without_the_network_a_run_says_so_once_and_with_it_lines_get_people(root, out, data):
    said, rows = run(root / "plain", out, root / "models")
    assert said.count(CAMPPLUS.name) == 1 and "`facetracks models" in said
    assert {row["speaker"] + row["cluster"] + row["source"] for row in rows} == {""}

    said, rows = run(root / "plain", out, data / "models")
    found = [row for row in rows if row["cluster"]]
    assert CAMPPLUS.name not in said and len(found) > len(rows) / 3
    assert all(not row["speaker"] and row["source"] and 0.6 <= float(row["confidence"]) < 1 for row in found)
    assert {int(row["cluster"]) for row in found} <= {track.cluster for track in facetracks.load(out).tracks}
    said, again = run(root / "plain", out, root / "models")
    assert again == rows and CAMPPLUS.name not in said and "listening" not in said


def test_a_whole_transcript_needs_no_voices_until_a_cast_is_saved(root, out, data, tmp_path):
    said, rows = run(data / "sitcom", out, root / "models")
    assert CAMPPLUS.name not in said and {row["source"] for row in rows} == {"text"}
    tracks = facetracks.load(out).tracks
    run(data / "sitcom", out, data / "models", "--save-cast", tmp_path / "show.cast")
    assert facetracks.load(out).tracks == tracks
    assert set(Cast.read(tmp_path / "show.cast").voice_name) == {row["speaker"] for row in rows}

    named = run(root / "plain", out, data / "models", "--cast", tmp_path / "show.cast")[1]
    assert np.mean([a["speaker"] == b["speaker"] for a, b in zip(named, rows, strict=True)]) >= 0.9


@pytest.mark.parametrize(
    "damage", [{"voice": np.ones((1, 5))}, {"voice": np.full((1, 192), np.nan)}, {"voice_seconds": np.zeros(1)}]
)
def test_a_cast_with_damaged_voices_is_refused(tmp_path, damage):
    whole = {"voice_name": np.array(["Ada"]), "voice": np.eye(1, 192), "voice_seconds": np.ones(1)}
    faces = "neural", np.array(["Ada"]), np.eye(1, 128), np.ones((1, 4))
    Cast(*faces, **whole).save(tmp_path / "whole")
    Cast(*faces, **whole | damage).save(tmp_path / "damaged")
    assert Cast.read(tmp_path / "whole").voice_name.tolist() == ["Ada"]
    with pytest.raises(facetracks.InputError, match="is not a cast file"):
        Cast.read(tmp_path / "damaged")


def test_people_who_answer_to_a_name_get_it_and_keep_it_through_a_rename(root, out, data, tmp_path):
    """Each cue is given a call to whoever speaks next, by a name made up for them."""
    said = facetracks.identify(data / "sitcom", out, models=data / "models").episodes[0]
    leads = dict(zip(said.screen_time(), ("Margot", "Oswin", "Thea", "Ivo"), strict=False))
    folder, cues = linked(tmp_path / "called", [data / "sitcom" / f"{EPISODE}.mp4"]), ["WEBVTT"]
    for line, following in pairwise(said.speech):
        call = f", {leads[following.speaker]}" if following.speaker in leads.keys() - {line.speaker} else ""
        times = " --> ".join(f"{int(time // 60):02}:{time % 60:06.3f}" for time in (line.start, line.end))
        cues.append(f"{times}\n{line.text.rstrip('.?!')}{call}.")
    (folder / f"{EPISODE}.vtt").write_text("\n\n".join(cues), encoding="utf-8")
    (show,) = facetracks.identify(folder, out, models=data / "models").shows
    names = [(track.name, leads.get(true.name)) for track, true in zip(show.tracks.values(), said.tracks, strict=True)]
    assert sum(given == true for given, true in names) >= 15
    assert sum(given not in (true, "unknown") for given, true in names) <= 2
    # Five or six calls each leave some names only suggested, but every one goes to its own person.
    seen = [(track.cluster, true) for track, (_, true) in zip(show.tracks.values(), names, strict=True)]
    proposed = [called for called in show.called if called.name in leads.values()]
    assert len(proposed) >= 3
    for called in proposed:
        assert called.accepted or mode(true for cluster, true in seen if cluster == called.cluster) == called.name

    session, first = Session(out), min({name for name, _ in names} - {"unknown"})
    session.merge(show.name, first, "Quill")
    assert session.show(show.name).screen_time()["Quill"] == show.screen_time()[first]
    assert not session.show(show.name).notes
