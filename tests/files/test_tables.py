import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from facetracks.core.errors import InputError
from facetracks.core.text_files import read_text
from facetracks.files.tables import as_cell, read_table, write_table


@pytest.fixture(scope="module")
def table_of(tmp_path_factory):
    path = tmp_path_factory.mktemp("tables") / "table.csv"

    def read(text, required=("time", "name"), optional=()):
        path.write_bytes(text.encode())
        return read_table(path, required, optional)

    return read


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("José: ¿Qué tal?\nZoë: Bien.", "cp1252"),
        ("Ann: It’s fine", "cp1252"),
        ("Иван: Привет, как дела?", "cp1251"),
        ("小明：你今天晚上想吃什么东西？我们一起去饭馆吧。", "gb18030"),
        ("Zoë", "utf-8-sig"),
        ("Zoë: hello there", "utf-16"),
        pytest.param("a,b\n" * 100_000 + "Zoë", "utf-8", id="one accent far down"),
    ],
)
def test_encodings(tmp_path, text, encoding):
    (tmp_path / "t").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert read_text(tmp_path / "t") == text


def test_unreadable_files_name_the_cause(tmp_path):
    (tmp_path / "noise").write_bytes(np.random.default_rng(0).bytes(3000))
    for name, cause in [("gone", "no such file"), ("noise", "not a text file"), (".", "directory|permission")]:
        with pytest.raises(InputError, match=cause):
            read_text(tmp_path / name)
    with pytest.raises(InputError, match="limit"):
        read_text(tmp_path / "noise", max_bytes=100)


@pytest.mark.parametrize(
    "text",
    [
        "time,name\n1.5,Ada\n1234.25,Ben\n",
        "Time;NAME\n1,5;Ada\n1.234,25;Ben",
        " name \ttime\tnote\nAda\t1.5\nBen\t1234.25\tlate\n",
        'My tracks, by time\n\n"time", "name"\n1.5, Ada,,\n,\n\n"1,234.25", "Ben"\n',
        "sep=;\ntime;name\n1.5;Ada\n1234.25;Ben\n",
        "time,name\n1.5,Ada\ntime,name\n1234.25,Ben\n",
        'time,name\r"1,5",Ada\r"1 234,25",Ben\r',
    ],
)
def test_tables_as_people_save_them(table_of, text):
    table = table_of(text, optional=["thread"])
    assert table.numbers("time").tolist() == [1.5, 1234.25]
    assert table.text("name") == ["Ada", "Ben"]
    assert "time" in table
    assert "thread" not in table


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("\n", "is empty"),
        ("time,who\n1,Ada", "no column name"),
        ("time,name,Time\n1,Ada,2", "two columns are called time"),
        ("title\ntime,name\n1,Ada\n\nsoon,Ben", "line 5: time is 'soon'"),
        ("time,name\ninf,Ada", "line 2: time is 'inf'"),
        ("time,name\n,Ada", "line 2: time is ''"),
        ("time,name\n1_0,Ada", "line 2: time is '1_0'"),
        ("time,name\n1,5,Ada", "line 2 has 3 cells"),
        ('time,name\n"1,234",Ada', "decimals or thousands"),
        ('time,name\n1,"Ada\n2,Ben\n', "quote"),
    ],
)
def test_refusals_name_the_place(table_of, text, cause):
    with pytest.raises(InputError, match=cause):
        table_of(text).numbers("time")


def test_blank_cells_take_the_given_value(table_of):
    assert table_of("time,name\n,a\nNA,b\n2,c").numbers("time", blank=-1).tolist() == [-1, -1, 2]


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", "- Hello", "\t=1"])
def test_formulas_are_guarded_once(text):
    assert as_cell(text) == as_cell(as_cell(text)) == "'" + text


@pytest.mark.parametrize("text", ["Hello", "-3.5", "'Tis", ""])
def test_other_text_is_left_alone(text):
    assert as_cell(text) == text


@given(st.lists(st.tuples(st.floats(-1e9, 1e9), st.text('=+-@"é,;\n aЖ1').map(str.strip))))
def test_what_is_written_reads_back(table_of, rows):
    file = io.StringIO()
    write_table(file, ["time", "name"], rows)
    table = table_of(file.getvalue())
    assert list(zip(table.numbers("time"), table.text("name"), strict=True)) == rows
