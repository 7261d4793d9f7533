import errno
import json
import os
from dataclasses import dataclass, make_dataclass

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import facetracks
from facetracks.core.errors import FacetracksError, OutputError
from facetracks.files.atomic import replacing
from facetracks.store.stages import Store


@dataclass
class Record:
    title: str
    values: np.ndarray


@given(st.integers(0, 10_000), st.booleans())
def test_a_damaged_stage_is_never_read_as_something_else(tmp_path_factory, place, cut):
    store = Store(tmp_path_factory.mktemp("out"))
    store.save("stage", Record("Zoë", np.arange(50.0)))
    (path,) = store.folder.rglob("*.npz")
    content = bytearray(path.read_bytes())
    content[place % len(content)] ^= 0xFF
    path.write_bytes(content[: place % len(content)] if cut else content)
    record = store.remember("stage", Record, lambda: Record("Zoë", np.arange(50.0)))
    assert (record.title, record.values.tolist()) == ("Zoë", list(range(50)))


@dataclass
class Outer:
    first: Record
    second: Record
    added_later: float = 0.5


def test_nested_records_come_back_and_a_new_field_takes_its_default(tmp_path):
    store, older = Store(tmp_path), make_dataclass("Older", ["first", "second"])
    store.save("stage", older(Record("a", np.arange(2)), Record("b", np.arange(3))))
    outer = store.load("stage", Outer)
    assert (outer.first.title, outer.second.values.tolist(), outer.added_later) == ("a", [0, 1, 2], 0.5)
    assert store.load("stage", Record) is None


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    (tmp_path / "faces.csv").write_text("old")
    with pytest.raises(OutputError, match="No space left"), replacing(tmp_path / "faces.csv") as partial:
        partial.write_text("ne")
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("faces.csv", "old")]


def test_a_change_deep_in_a_file_of_the_same_size_changes_its_digest(tmp_path):
    store, video = Store(tmp_path / "out"), tmp_path / "video.mkv"
    video.write_bytes(bytes(300_000))
    before = store.digest(video)
    video.write_bytes(bytes(200_000) + b"x" + bytes(99_999))
    os.utime(video, (0, 0))
    assert store.digest(video) != before


@pytest.mark.parametrize(
    ("content", "cause"), [(json.dumps({"format": 99}), "newer"), ("{", "damaged"), (None, "no finished run")]
)
def test_a_record_that_cannot_be_used_says_why(tmp_path, content, cause):
    if content:
        (tmp_path / ".facetracks").mkdir()
        (tmp_path / ".facetracks/run.json").write_text(content)
    with pytest.raises(FacetracksError, match=cause):
        facetracks.load(tmp_path)


def test_a_path_inside_an_out_is_refused_with_the_name_of_that_out(tmp_path):
    (tmp_path / ".facetracks").mkdir()
    (tmp_path / ".facetracks/run.json").touch()
    with pytest.raises(FacetracksError) as refusal:
        facetracks.load(tmp_path / "Season 1/Episode 1")
    assert f"inside {tmp_path}, which does" in str(refusal.value)
