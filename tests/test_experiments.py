"""What docs/experiments.md offers a researcher."""

import csv
import shutil

import numpy as np
import pytest

import facetracks
from facetracks import Experiment, FacetracksError
from facetracks.cli.summary import print_summary
from facetracks.demo import SETTINGS
from facetracks.demo.episode import NAME, SUBTITLES, TRANSCRIPT, TRUTH, VIDEO
from facetracks.execution.worker import Worker
from facetracks.networks.own import OnnxFaceNetwork
from facetracks.networks.runtime import ops, ov
from facetracks.review.session import Session, track_ref


@pytest.fixture(scope="module")
def experiment(demo_run, tmp_path_factory):
    return Experiment(shutil.copytree(demo_run, tmp_path_factory.mktemp("experiment") / "out"))


@pytest.fixture
def out(demo_run, tmp_path):
    return shutil.copytree(demo_run, tmp_path / "out")


@pytest.fixture
def accuracy(demo_episode):
    return lambda result: facetracks.evaluate(result, demo_episode / TRUTH).figures["track_accuracy"]


def names(result):
    return [track.name for track in result.tracks]


def forbid_decoding(monkeypatch):
    monkeypatch.setattr(Worker, "submit", lambda *arguments: pytest.fail("A video was decoded"))


def test_the_arrays_agree_with_the_result_and_give_it_again(experiment):
    before = {path: path.stat().st_mtime_ns for path in experiment.result.out.rglob("*.*")}
    for track, probabilities in zip(experiment.tracks, experiment.probabilities, strict=True):
        if track.name != "unknown":
            assert experiment.names[probabilities.argmax()] == track.name
            assert probabilities.max() == pytest.approx(track.confidence, abs=0.01)
    assert {"together", "thread"} <= set(experiment.links.source)
    again = experiment.run(labels=experiment.labels, context=experiment.context, links=experiment.links)
    assert again.tracks == experiment.result.tracks
    assert before == {path: path.stat().st_mtime_ns for path in experiment.result.out.rglob("*.*")}


def test_other_labels_descriptors_and_names_change_the_score(experiment, accuracy):
    own = names(experiment.result)
    assert set(
        names(
            experiment.run(
                labels=[(track, f"Dr {name}") for track, name in enumerate(own) if name == "Ada"], context=[]
            )
        )
    ) == {"Dr Ada", "unknown"}
    noise = np.random.default_rng(0).normal(size=(len(own), 32))
    assert accuracy(experiment.run(descriptors=noise, links=[])) < accuracy(experiment.result) - 10
    assert accuracy(experiment.with_names(own)) == accuracy(experiment.result)
    assert accuracy(experiment.with_names(own[1:] + own[:1], 0.5)) < 50


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"labels": [(-1, "Ada")]}, "place in `tracks`"),
        ({"labels": ["Ada"]}, "A row is"),
        ({"links": [(0, 1)]}, "A row is"),
        ({"links": [(0, 0, 1.0)]}, "two different"),
        ({"links": [(0, 1, "must")]}, "must be a number"),
        ({"descriptors": np.ones((3, 8))}, "a row for each"),
    ],
)
def test_mistakes_in_arrays_are_named(experiment, given, cause):
    with pytest.raises(FacetracksError, match=cause):
        experiment.run(**given)


def run_with_links(out, text):
    (out.parent / "links.csv").write_text(text)
    return facetracks.identify(out / "episode", out, settings=SETTINGS, links=out.parent / "links.csv")


def test_the_users_links_reach_the_evidence_and_take_the_place_of_those_found(experiment, out):
    a, b, *_ = experiment.links[experiment.links.source == "thread"][0]
    other = next(number for number, track in enumerate(experiment.tracks) if track.name == "unknown")
    a_id, b_id, other_id = (experiment.tracks[number].id for number in (a, b, other))
    run_with_links(out, f"episode,track_a,track_b,link\n{NAME},{a_id},{b_id}.0,Cannot-link\n,{other_id},{b_id},must\n")
    links = Experiment(out).links
    given = {(*sorted((one.a, one.b)), one.log_odds > 0) for one in links[links.source == "given"]}
    assert given == {(*sorted((a, b)), False), (*sorted((b, other)), True)}
    assert sum({one.a, one.b} == {a, b} for one in links) == 1


def test_links_that_the_names_go_against_are_reported(experiment, out, capsys):
    ada, ada_again = [track.id for track in experiment.tracks if track.name == "Ada"][:2]
    bruno = next(track.id for track in experiment.tracks if track.name == "Bruno")
    session = Session(out)
    for name, ids in (("Ada", (ada, ada_again)), ("Bruno", (bruno,))):  # Corrections outrank links.
        session.name("Harbour Cafe", [track_ref(session.result().episodes[0], int(one)) for one in ids], name)
    result = run_with_links(out, f"track_a,track_b,link\n{ada},{ada_again},must\n{ada},{bruno},must\n")
    print_summary(result)
    first, second = sorted((ada, bruno), key=int)
    assert f"overruled 1 of your links, such as {NAME} #{first} with {NAME} #{second}" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (",0,999,must", "line 2: .* has no track '999'"),
        (",0,1,maybe", "line 2: the link must be"),
        (",0,0,must", "to itself"),
        ("S09E09,0,1,must", "names no one episode"),
        (",0,1,must\n,1,2,must\n,2,0,cannot", "line 4: must-links make"),
    ],
)
def test_mistakes_in_links_are_named(out, rows, cause):
    with pytest.raises(facetracks.InputError, match=cause):
        run_with_links(out, f"episode,track_a,track_b,link\n{rows}\n")


def test_a_face_network_gets_aligned_faces_and_another_one_decodes_nothing(experiment, out, monkeypatch):
    def colours(faces):
        assert faces.shape[1:] == (112, 112, 3) and faces.dtype == np.uint8
        return faces.reshape(-1, 4, 28, 4, 28, 3).mean(axis=(2, 4)).reshape(-1, 48) - 128

    def share_nearest_to_a_namesake():
        vectors, people = Experiment(out).descriptors, np.array(names(experiment.result))
        return np.mean(people[(vectors @ vectors.T).argsort()[:, -2]] == people)

    result = facetracks.identify(out / "episode", out, settings=SETTINGS, face_network=colours)
    assert result.problems == [] and share_nearest_to_a_namesake() > 0.8
    result.save_cast(out / "own.cast")
    forbid_decoding(monkeypatch)
    rng = np.random.default_rng(0)
    facetracks.identify(
        out / "episode", out, settings=SETTINGS, face_network=lambda faces: rng.normal(size=(len(faces), 48))
    )
    assert share_nearest_to_a_namesake() < 0.6
    with pytest.raises(FacetracksError, match="a row for each"):
        facetracks.identify(out / "episode", out, settings=SETTINGS, face_network=lambda faces: faces)


@pytest.mark.parametrize(
    ("shape", "scales_itself"), [([-1, 3, 112, 112], False), ([2, 160, 160, 3], False), ([1, 3, -1, -1], True)]
)
def test_a_network_file_is_fed_as_it_asks(tmp_path, shape, scales_itself):
    pictures = ops.parameter(shape, np.float32)
    scaled = ops.subtract(ops.divide(pictures, np.float32(127.5)), np.float32(1)) if scales_itself else pictures
    means = ops.reduce_mean(scaled, [2, 3] if shape[1] == 3 else [1, 2])
    ov.save_model(ov.Model([means], [pictures]), tmp_path / "means.xml", compress_to_fp16=False)
    faces = np.broadcast_to(np.array([255, 0, 51], np.uint8), (3, 112, 112, 3))
    assert OnnxFaceNetwork(tmp_path / "means.xml", 1)(faces) == pytest.approx(np.tile([1, -1, -0.6], (3, 1)), abs=1e-3)


def test_a_file_that_is_no_network_is_refused_before_decoding(demo_episode, tmp_path, monkeypatch):
    forbid_decoding(monkeypatch)
    (path := tmp_path / "mine.onnx").write_text("no network")
    with pytest.raises(facetracks.InputError, match="not an ONNX network"):
        facetracks.identify(demo_episode, tmp_path / "out", settings=SETTINGS, face_network=path)


def test_boxes_descriptors_and_texts_need_no_video(demo_episode, tmp_path, accuracy, monkeypatch):
    forbid_decoding(monkeypatch)
    (folder := tmp_path / "tracks").mkdir()
    for name in (SUBTITLES, TRANSCRIPT):
        shutil.copy(demo_episode / name, folder)
    shutil.copy(demo_episode / TRUTH, folder / f"{NAME}.boxes.csv")
    with (demo_episode / TRUTH).open() as file:
        rows = list(csv.DictReader(file))
    people = np.unique([row["name"] for row in rows], return_inverse=True)[1]
    rng = np.random.default_rng(0)

    def run(signal):
        descriptors = signal * rng.normal(size=(5, 64))[people] + rng.normal(size=(len(people), 64))
        np.save(folder / f"{NAME}.boxes.npy", descriptors)
        return facetracks.identify(folder, tmp_path / "out")

    result = run(1)
    assert result.problems == [] and accuracy(result) >= 80
    by_track = "track,name\n" + "".join({f"{row['track']},{row['name']}\n" for row in rows})
    (truth := tmp_path / "by-track.csv").write_text(by_track)
    assert facetracks.evaluate(result, truth).figures == facetracks.evaluate(result, demo_episode / TRUTH).figures
    truth.write_text(by_track + "0,Zed\n")
    with pytest.raises(facetracks.InputError, match="another name"):
        facetracks.evaluate(result, truth)
    assert accuracy(run(0)) < 80
    assert "without a video" in facetracks.export(result, "crops").problems[0].cause


def test_other_descriptors_beside_a_video_decode_nothing(demo_episode, tmp_path, monkeypatch):
    (folder := tmp_path / "show").mkdir()
    for name in (VIDEO, SUBTITLES, TRANSCRIPT):
        shutil.copy(demo_episode / name, folder)
    boxes = shutil.copy(demo_episode / TRUTH, folder / f"{NAME}.boxes.csv")
    for length in (8, 16):
        count = len(boxes.read_text().splitlines()) - 1
        np.save(boxes.with_suffix(".npy"), np.random.default_rng(0).normal(size=(count, length)))
        facetracks.identify(folder, tmp_path / "out", settings=SETTINGS.changed(vision={"end": 3}))
        assert Experiment(tmp_path / "out").descriptors.shape[1] == length
        forbid_decoding(monkeypatch)
