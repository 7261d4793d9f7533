"""Draw a name in any script. Matplotlib's wheel shapes text, orders it and falls back between fonts by itself.

Pillow's wheel shapes only where the system has FriBiDi, and OpenCV's font has no Greek, CJK, Thai or Devanagari.
"""

import unicodedata
from collections.abc import Iterator, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from facetracks.core.errors import InputError
from facetracks.output.exports.spelling import one_line
from facetracks.output.plotting import keep_matplotlib_in_cache

keep_matplotlib_in_cache()

from matplotlib import font_manager, ft2font, get_data_path  # noqa: E402

_FONT_PACKAGES = (  # The `fonts` extra.
    "noto_cjk_sans_jp_regular",
    "fontpkg_noto_sans_arabic",
    "fontpkg_noto_sans_devanagari",
    "fontpkg_noto_sans_thai",
)
_MAX_CHARACTERS = 60


class Lettering:
    """Chooses fonts for each name by their glyphs: the user's first, then the packaged ones, then the system's."""

    def __init__(self, fonts: Sequence[Path] = ()) -> None:
        for font in fonts:
            if _open(str(font)) is None:
                raise InputError(font, "is not a TrueType or OpenType font" if font.is_file() else "no such file")
        self._own = [*map(str, fonts), str(Path(get_data_path(), "fonts", "ttf", "DejaVuSans.ttf")), *_packaged_fonts()]
        self.missing: dict[str, str] = {}  # By name: the characters that no font has.

    def draw(self, name: str, size_pixels: int) -> tuple[np.ndarray, int]:
        """The ink, from 0 to 255, and the row of its baseline. A character without a font is drawn as `[U+1234]`."""
        text = unicodedata.normalize("NFC", one_line(name))
        text = text if len(text) <= _MAX_CHARACTERS else f"{text[:_MAX_CHARACTERS]}…"
        paths, missing = self._choose(text)
        if missing:
            self.missing[name] = "".join(sorted(missing))
            text = "".join(f"[U+{ord(letter):04X}]" if letter in missing else letter for letter in text)
        font = font_manager.get_font([*paths, *self._own])
        font.set_size(size_pixels, 72)
        font.set_text(text)
        font.draw_glyphs_to_bitmap()
        ink = np.array(font.get_image())
        return ink, len(ink) - round(font.get_descent() / 64)

    def warnings(self) -> list[str]:
        """A line for each name that was drawn with characters missing."""
        advice = "name a font with --font"
        if not all(map(find_spec, _FONT_PACKAGES)):
            advice = f'install the `fonts` extra (`pip install ".[fonts]"` in the facetracks folder), or {advice}'
        return [
            f"No font has {letters!r} of {name!r}, so numbers stand in; {advice}"
            for name, letters in self.missing.items()
        ]

    def _choose(self, text: str) -> tuple[list[str], set[str]]:
        """As few fonts as possible, because letters join and take marks only within one font."""
        needed = {letter for letter in text if not _is_invisible(letter)}
        for path in self._own:
            if _covered(path, needed) == needed:
                return [path], set()
        coverage = {path: _covered(path, needed) for path in (*self._own, *_system_fonts())}
        chosen = []
        while needed & coverage[best := max(coverage, key=lambda path: len(coverage[path] & needed))]:
            chosen.append(best)
            needed = needed - coverage[best]
        return chosen, needed


def _is_invisible(letter: str) -> bool:
    return unicodedata.category(letter) == "Cf" or "VARIATION SELECTOR" in unicodedata.name(letter, "")


def _open(path: str) -> Any:
    try:
        font = ft2font.FT2Font(path)
    except (OSError, RuntimeError):
        return None
    return font if font.scalable else None


def _covered(path: str, letters: set[str]) -> set[str]:
    font = _open(path)
    # A last-resort font has a box for everything, and the outlines of a colour font are empty.
    if font is None or any(word in font.family_name.lower().replace(" ", "") for word in ("lastresort", "color")):
        return set()
    return {letter for letter in letters if font.get_char_index(ord(letter))}


def _packaged_fonts() -> Iterator[str]:
    for package in _FONT_PACKAGES:
        if (spec := find_spec(package)) and spec.origin:
            yield from map(str, sorted(Path(spec.origin).parent.rglob("*.[ot]tf")))


def _system_fonts() -> list[str]:
    """Plain sans-serif faces first."""

    def rank(path: str) -> tuple[bool, bool, str]:
        name = Path(path).name.lower()
        return any(word in name for word in ("bold", "italic", "oblique", "thin", "light")), "sans" not in name, path

    return sorted(font_manager.findSystemFonts(), key=rank)
