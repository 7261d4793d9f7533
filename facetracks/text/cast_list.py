"""cast.toml: the user's list of names, aliases, speakers to ignore and attributes."""

import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from unicodedata import normalize

from facetracks.core.errors import InputError
from facetracks.core.nouns import UNKNOWN
from facetracks.core.text_files import read_text
from facetracks.text.names import name_key

VERSION = 1
MAX_BYTES = 1_000_000
_KEYS = ("version", "names", "ignore", "aliases", "attributes")
_EXAMPLE = 'Ada = { gender = "woman" }'


@dataclass(frozen=True)
class CastList:
    names: dict[str, str] = field(default_factory=dict)  # From the name key of every name and alias to the name.
    ignored: frozenset[str] = frozenset()  # Name keys.
    attributes: dict[str, dict[str, str]] = field(default_factory=dict)  # By name. They change no naming.

    def resolve(self, name: str) -> str | None:
        """The list's spelling of a name, the name itself if it is not listed, or None if it is to be ignored."""
        listed = self.names.get(name_key(name), name)
        return None if {name_key(name), name_key(listed)} & self.ignored else listed


def read_cast_list(path: Path | str) -> CastList:
    try:
        document = tomllib.loads(read_text(path, max_bytes=MAX_BYTES).replace("\N{NO-BREAK SPACE}", " "))
    except (ValueError, RecursionError) as error:
        hint = 'put names with spaces or accents in straight quotes, as in "Dr. Ada" = ["ADA"]'
        raise InputError(path, f"is not valid TOML: {error}; {hint}") from error
    settings = {key.lower(): value for key, value in document.items()}
    if strange := [key for key in settings if key not in _KEYS]:
        raise InputError(path, f"has the unknown key {strange[0]!r}; the keys are {', '.join(_KEYS)}")
    if str(settings.get("version", VERSION)) != str(VERSION):
        raise InputError(path, f"has version {settings['version']!r}, and this facetracks reads version {VERSION}")
    aliases = settings.get("aliases", {})
    if not isinstance(aliases, dict):
        raise InputError(path, 'aliases must be a table: [aliases], then lines such as Ada = ["ADA L."]')
    if misplaced := [key for key in aliases if key in _KEYS]:
        raise InputError(path, f"{misplaced[0]} stands below [aliases]; move it above")

    names: dict[str, str] = {}
    listed = [(name, name) for name in _names(path, "names", settings.get("names", []))]
    for name, spellings in aliases.items():
        listed += [(spelling, name.strip()) for spelling in _names(path, name, spellings) + _names(path, name, [name])]
    for spelling, name in listed:
        if name_key(name) == UNKNOWN:
            raise InputError(path, f"{name!r} is kept for faces outside the cast; list such speakers under ignore")
        if name_key(other := names.setdefault(name_key(spelling), name)) != name_key(name):
            raise InputError(path, f"{spelling!r} stands for both {other!r} and {name!r}")
    ignored = frozenset(map(name_key, _names(path, "ignore", settings.get("ignore", []))))
    return CastList(names, ignored, _attributes(path, settings.get("attributes", {}), names))


def _attributes(path: Path | str, tables: object, names: dict[str, str]) -> dict[str, dict[str, str]]:
    """Keys are put in lower case, and a value keeps its first spelling. An alias stands for its character."""
    if not isinstance(tables, dict):
        raise InputError(path, f"attributes must be a table: [attributes], then lines such as {_EXAMPLE}")
    found: dict[str, dict[str, str]] = {}
    spellings, values = dict(names), dict[tuple[str, str], str]()
    for written, table in tables.items():
        if written.lower() in _KEYS and not isinstance(table, dict):
            raise InputError(path, f"{written} stands below [attributes]; move it above")
        if not isinstance(table, dict) or not name_key(written):
            raise InputError(path, f"{written!r} under [attributes] must be a character, as in {_EXAMPLE}")
        name = spellings.setdefault(name_key(written), written.strip())
        for key, value in table.items():
            if isinstance(value, list | dict) or not key.strip():
                hint = "a name with a dot needs quotes" if isinstance(value, dict) else "give one value under a key"
                raise InputError(path, f"the attribute {key!r} of {written!r} must be a text or a number; {hint}")
            text = str(value).lower() if isinstance(value, bool) else str(value).strip()
            column = key.strip().lower()
            text = values.setdefault((column, normalize("NFKC", text).casefold()), text)
            if text and found.setdefault(name, {}).setdefault(column, text) != text:
                raise InputError(path, f"gives {name!r} two values for {key!r}")
    return found


def _names(path: Path | str, key: str, value: object) -> list[str]:
    if not isinstance(value, list) or not all(isinstance(name, str) and name_key(name) for name in value):
        raise InputError(path, f'{key!r} must be a list of names, such as ["Ada", "Ben"]')
    return [name.strip() for name in value]
