from pathlib import PureWindowsPath
from unicodedata import normalize
from xml.etree.ElementTree import Element, fromstring, tostring

from hypothesis import example, given
from hypothesis import strategies as st

from facetracks.output.exports.spelling import distinct, file_name, one_line

ANY_TEXT = st.text(st.characters(exclude_categories=()))


@given(st.sets(ANY_TEXT | st.text("aA./ _")))
@example({"../x", "..\\x", "..", ".", "", "CON", "con", "_CON", "nul.txt", "COM1", "C:", "x.", "x ", "-rf"})
@example({"Zoë", "Zoe\u0308", "ZOË", "名" * 200, "名" * 201, "\ud800", "\x00"})
def test_file_names_are_safe_and_distinct(names):
    spelled = list(distinct(names, file_name).values())
    assert len({normalize("NFD", name).lower() for name in spelled}) == len(names)
    for name in spelled:
        assert PureWindowsPath(name).parts == (name,)
        assert name.split(".")[0].upper() not in ("", "CON", "NUL", "COM1")
        assert name == name.strip(". ").lstrip("-")
        assert not set(name) & set('<>:"|?*\x00\n')
        assert len(name.encode()) <= 110


def test_ordinary_names_stay_as_they_are():
    names = ["Zoë O'Neil", "Dr. Who", "王小明", "=1+1", "Connor"]
    assert list(distinct(names, file_name).values()) == names


@given(ANY_TEXT)
def test_one_line_passes_through_xml(text):
    element = Element("a", b=one_line(text))
    assert fromstring(tostring(element, "utf-8")).get("b") == one_line(text) == one_line(one_line(text))
