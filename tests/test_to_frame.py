import sys
from dataclasses import replace

import pandas
import pytest

import facetracks


@pytest.fixture(scope="module")
def result(demo_run):
    return facetracks.load(demo_run)


@pytest.mark.parametrize("table", ["tracks", "faces", "speech"])
def test_a_frame_holds_what_the_csv_file_does(result, table):
    episode, frame = result.episodes[0], result.to_frame(table)
    written = pandas.read_csv(episode.folder / f"{table}.csv", dtype={"track": str}, keep_default_na=False)
    if table != "faces":
        written["cluster"] = [int(cluster or 0) for cluster in written.cluster]
        written["confidence"] = pandas.to_numeric(written.confidence)
    assert len(written) > 5
    assert set(frame.episode) == {episode.name}
    pandas.testing.assert_frame_equal(frame.drop(columns="episode"), written, check_like=True, atol=1e-3, rtol=0)


@pytest.mark.parametrize("table", ["tracks", "faces", "speech"])
def test_an_empty_frame_keeps_its_columns(result, table):
    empty = replace(result, shows=[]).to_frame(table)
    assert (len(empty), list(empty)) == (0, list(result.to_frame(table)))


def test_what_is_missing_is_named(result, monkeypatch):
    with pytest.raises(facetracks.FacetracksError, match="tracks, faces or speech, not 'shots'"):
        result.to_frame("shots")
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(facetracks.FacetracksError, match="`pandas` extra"):
        result.to_frame()
