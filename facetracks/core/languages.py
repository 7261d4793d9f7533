"""One code for the many ways in which file names and containers spell a language."""

import re
from functools import cache

import iso639


@cache
def _codes_by_spelling() -> dict[str, str]:
    languages = [language for language in iso639.iter_langs() if language.pt1]
    codes = {}
    for language in languages:
        code = (language.macro() or language).pt1 or language.pt1  # Bokmål subtitles go with Norwegian sound.
        names = [re.sub(r"^Modern | \(.*", "", name) for name in (language.name, *language.other_names())]
        for spelling in (*names, language.pt1, language.pt2b, language.pt2t):
            codes[spelling.casefold()] = language.pt1 if code == "sh" else code  # Serbian is not Croatian.
    return codes


def language_code(spelling: str | None) -> str | None:
    """The ISO 639-1 code for `de`, `ger`, `deu`, `German` or `de-AT`; None for anything else, such as `und`."""
    return _codes_by_spelling().get(re.split(r"[-_]", (spelling or "").strip())[0].casefold())
