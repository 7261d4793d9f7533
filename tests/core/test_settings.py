import pytest

from facetracks import FacetracksError, Settings


def test_a_file_changes_only_what_it_names(tmp_path):
    (tmp_path / "my.toml").write_text('[Naming]\r\nmetric = "KISSME"\r\nmu = 1\r\n', encoding="utf-16")
    assert Settings.read(tmp_path / "my.toml") == Settings().changed(naming={"metric": "kissme", "mu": 1.0})


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[naming]\nmetrik = 'mmc'", "no setting 'metrik'"),
        ("[naming]\nmetric = 'best'", "one of none, mmc"),
        ("[naming]\nmu = -1", "from 0 to"),
        ("[naming]\nmu = nan", "from 0 to"),
        ("[naming]\nmu = '1'", "must be a number"),
        ("[vision]\ndetection_pixels = 512.5", "whole number"),
        ("[vision]\nbf16 = 'no'", "true or false"),
        ("[vision]\nstart = 60\nend = 30", "must come after"),
        ("mu = 1", "tables"),
        ("[naming", "my.toml"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, cause):
    (tmp_path / "my.toml").write_text(text)
    with pytest.raises(FacetracksError, match=cause):
        Settings.read(tmp_path / "my.toml")
