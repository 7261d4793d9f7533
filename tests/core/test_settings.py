from dataclasses import replace

import numpy as np
import pytest

from facetracks import FacetracksError, Settings


def test_a_file_changes_only_what_it_names(tmp_path):
    (tmp_path / "my.toml").write_text('[Naming]\r\nmetric = "KISSME"\r\nmu = 1\r\n', encoding="utf-16")
    assert Settings.read(tmp_path / "my.toml") == Settings().changed(naming={"metric": "kissme", "mu": 1.0})


def test_values_from_python_are_checked_and_made_plain():
    settings = Settings().changed(vision={"start": 1, "end": np.float64(2), "front_end": "Classic"})
    assert repr(settings) == repr(Settings().changed(vision={"start": 1.0, "end": 2.0, "front_end": "classic"}))
    with pytest.raises(FacetracksError, match="end cannot be -1"):
        replace(settings.vision, end=-1)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[naming]\nmetrik = 'mmc'", "no setting 'metrik'"),
        ("[naming]\nmetric = 'best'", "one of none, mmc"),
        ("[naming]\nmu = -1", "mu cannot be -1.*>= 0"),
        ("[naming]\nmu = nan", "mu cannot be nan"),
        ("[naming]\nmu = '1'", "Expected `float`"),
        ("[vision]\ndetection_pixels = 512.5", "detection_pixels.*`int`"),
        ("[vision]\nbf16 = 'no'", "bf16.*`bool`"),
        ("[vision]\nstart = 60\nend = 30", "must come after"),
        ("mu = 1", "tables"),
        ("[naming", "my.toml"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, cause):
    (tmp_path / "my.toml").write_text(text)
    with pytest.raises(FacetracksError, match=cause):
        Settings.read(tmp_path / "my.toml")
