"""One code for the many ways in which file names and containers spell a language."""

import re
from functools import cache


@cache
def _codes_by_spelling() -> dict[str, str]:
    import iso639  # It takes 0.2 s to load its tables.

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
    word = re.split(r"[-_]", (spelling or "").strip())[0].casefold()
    # The usual cases need no tables.
    if word in ("", "und") or any(map(str.isdigit, word)):
        return None
    return "en" if word in ("en", "eng", "english") else _codes_by_spelling().get(word)
