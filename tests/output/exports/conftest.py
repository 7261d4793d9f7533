import shutil

import pytest

import facetracks
from facetracks.store.corrections import Correction, Corrections
from facetracks.store.placement import places_of

AWKWARD = {"Ada": "<script>", "Bruno": "=1+1", "Cleo": "../x", "Desmond": "Zoë O'Neil"}


@pytest.fixture
def out(demo_run, tmp_path):
    return shutil.copytree(demo_run, tmp_path / "out")


def store(out, entries):
    episode = facetracks.load(out).episodes[0]
    video = episode.record.video_info.digest
    Corrections(out).add(Correction(**entry, episode=episode.name, video=video) for entry in entries)
    return facetracks.load(out)


@pytest.fixture
def correct(out):
    """Give tracks names; None marks one as not a face."""

    def correct(names):
        features = facetracks.load(out).episodes[0].features()
        kinds = {
            index: {"kind": "name", "name": name} if name else {"kind": "not_face"} for index, name in names.items()
        }
        return store(out, [kind | {"places": places_of(features, index)} for index, kind in kinds.items()])

    return correct


@pytest.fixture(scope="session")
def awkward(demo_run, tmp_path_factory):
    """The demo, with names that some format would take for syntax."""
    out = shutil.copytree(demo_run, tmp_path_factory.mktemp("awkward") / "out")
    result = store(out, [{"kind": "merge", "old_name": old, "name": new} for old, new in AWKWARD.items()])
    assert {track.name for track in result.tracks} == {*AWKWARD.values(), "unknown"}
    return result
