import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from facetracks.core.errors import InputError
from facetracks.store.corrections import Correction, Corrections

ADA = Correction("name", name="Ada", episode="One", video="abc", duration=60, places=((1.5, 0.1, 0.2, 0.3, 0.4),))


@given(st.text(min_size=1, max_size=12))
def test_any_name_is_read_back(tmp_path_factory, name):
    out = tmp_path_factory.mktemp("out")
    Corrections(out).add([replace(ADA, name=name)])
    assert Corrections(out).read() == [replace(ADA, name=name, action=1)]


def test_an_action_is_undone_whole_and_its_number_never_returns(tmp_path):
    corrections = Corrections(tmp_path)
    corrections.add([ADA])
    second = corrections.add([ADA, ADA])
    assert len(corrections.undo()) == 2
    corrections.add([ADA])
    assert corrections.undo(second) == []
    assert [correction.action for correction in corrections.read()] == [1, 3]


def test_writers_at_once_lose_nothing(tmp_path):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda number: Corrections(tmp_path).add([replace(ADA, name=str(number))]), range(20)))
    assert sorted(int(correction.name) for correction in Corrections(tmp_path).read()) == list(range(20))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_the_file_survives_a_windows_editor(tmp_path, encoding):
    corrections = Corrections(tmp_path)
    corrections.add([replace(ADA, name="Zoë")])
    corrections.path.write_text(corrections.path.read_text("utf-8"), encoding, newline="\r\n")
    assert corrections.read()[0].name == "Zoë"


def listing(**changes):
    return json.dumps({"format": 1, "corrections": [vars(ADA), vars(ADA) | changes]})


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("{", "cannot be read"),
        ("[1]", "cannot be read"),
        ('{"format": 1}', "has no 'corrections'"),
        ('{"format": 4, "corrections": []}', "newer facetracks"),
        (listing(kind="paint"), "correction 2: .*'paint'"),
        (listing(name=""), "needs its name"),
        (listing(name=7), "str.*name"),
        (listing(video="", episode=""), "needs its video"),
        (listing(places=[[1, 2, 3]]), "correction 2"),
        (listing(places=[[float("nan"), 0, 0, 1, 1]]), "must be numbers"),
    ],
)
def test_a_damaged_file_is_refused_and_left_as_it_is(tmp_path, text, cause):
    corrections = Corrections(tmp_path)
    corrections.path.write_text(text)
    with pytest.raises(InputError, match=cause):
        corrections.add([ADA])
    assert corrections.path.read_text() == text
