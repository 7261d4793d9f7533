import numpy as np
import pytest
from matplotlib import font_manager

from facetracks.core.errors import InputError
from facetracks.output.render.lettering import Lettering


@pytest.fixture
def lettering(monkeypatch):
    monkeypatch.setattr(font_manager, "findSystemFonts", list)
    return Lettering()


def ink(lettering, text):
    pixels = lettering.draw(text, 40)[0] > 127
    rows, columns = np.nonzero(pixels)
    return pixels[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]


@pytest.mark.parametrize("letters", ["王明", "さく", "김민", "عل", "ےہ", "שר", "कष", "Иж", "Ωμ", "สม", "$<"])
def test_every_script_has_glyphs_without_the_systems_fonts(lettering, letters):
    first, second = (ink(lettering, letter) for letter in letters)
    assert not np.array_equal(first, second)  # Boxes for missing glyphs would be alike.
    assert lettering.draw(f"Dr {letters} 王 ส", 20)[0].any()
    assert lettering.missing == {}


def test_arabic_joins_and_runs_from_the_right(lettering):
    assert np.array_equal(ink(lettering, "بب"), ink(lettering, "\ufe91\ufe90"))  # The initial and the final form.
    tall_then_flat = ink(lettering, "اب")
    assert np.flatnonzero(tall_then_flat[0]).min() > tall_then_flat.shape[1] / 2


def test_devanagari_forms_conjuncts(lettering):
    assert ink(lettering, "क्ष").shape[1] < 0.7 * ink(lettering, "कष").shape[1]


def test_a_character_without_a_font_is_spelled_out_and_reported(lettering):
    assert np.array_equal(ink(lettering, "A\U000f0000"), ink(lettering, "A[U+F0000]"))
    assert lettering.missing == {"A\U000f0000": "\U000f0000"}


def test_the_users_and_the_systems_fonts_are_used(lettering, monkeypatch):
    serif = font_manager.findfont("STIXGeneral")
    assert not np.array_equal(ink(Lettering([serif]), "Ada"), ink(lettering, "Ada"))
    monkeypatch.setattr(font_manager, "findSystemFonts", lambda: [__file__, serif])
    assert ink(lettering, "\U0001d504").any()
    assert lettering.missing == {}


def test_a_file_that_is_no_font_is_refused(tmp_path):
    (tmp_path / "a.ttf").write_text("text")
    with pytest.raises(InputError, match="not a TrueType"):
        Lettering([tmp_path / "a.ttf"])


def test_without_the_fonts_extra_only_a_name_that_needs_it_asks_for_it(lettering, monkeypatch):
    monkeypatch.setattr("facetracks.output.render.lettering.find_spec", lambda package: None)
    bare = Lettering()
    assert bare.draw("Zoë Иж Ωμ", 20)[0].any() and not bare.warnings()
    bare.draw("王明", 20)
    (warning,) = bare.warnings()
    assert "王明" in warning and 'pip install ".[fonts]"' in warning
