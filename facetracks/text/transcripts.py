"""Transcripts of any layout as turns."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from facetracks.core.errors import InputError
from facetracks.core.text_files import read_text
from facetracks.files.tables import column_key, read_table
from facetracks.text.label_styles import NAME_AND_COLON
from facetracks.text.layouts import read_any_layout
from facetracks.text.names import could_be_speaker
from facetracks.text.pages import join_pages
from facetracks.text.relabelling import expand_abbreviations, name_introduced, restore_names
from facetracks.text.screenplay import read_screenplay
from facetracks.text.subtitles import MAX_TEXT_BYTES
from facetracks.text.turns import COLUMN_SYNONYMS, Draft, Turn, is_scene_heading
from facetracks.text.web_page import page_text
from facetracks.text.words import without_markup

_UNREAD_DOCUMENTS = (".doc", ".odt", ".rtf", ".pages", ".xls", ".xlsx", ".ods")
_WEB_PAGE = re.compile(r"<(?:!doctype html|html|body|pre)\b", re.I)


@dataclass(frozen=True)
class Transcript:
    path: Path
    turns: list[Turn]
    warnings: list[str] = field(default_factory=list)


def read_transcript(path: Path | str) -> Transcript:
    """Read `Name: line` text, a web page, a script in plain text, PDF or Word, Fountain, CSV or JSON."""
    path = Path(path)
    suffix = path.suffix.lower()
    if suffix in _UNREAD_DOCUMENTS:
        raise InputError(path, f"{suffix} files cannot be read; save it as plain text, DOCX or CSV")
    text, notes = _text_of(path)
    if not text.strip():
        raise InputError(path, "is empty")
    if suffix in (".csv", ".tsv"):
        table = read_table(path, ("speaker", "text"), ("scene",), synonyms=COLUMN_SYNONYMS)
        drafts = _from_rows(zip(table.text("speaker"), table.text("text"), table.text("scene"), strict=True))
    elif suffix in (".json", ".jsonl"):
        drafts = _from_rows(_json_rows(path, text))
    elif suffix in (".fountain", ".spmd"):
        drafts = read_screenplay(text)
    else:
        is_page = suffix in (".html", ".htm") or _WEB_PAGE.search(text[:2000])
        drafts = read_any_layout(without_markup(page_text(text) if is_page else join_pages(text)))
    turns = [turn for draft in drafts for turn in draft.turns()]
    if not any(turn.speaker for turn in turns):
        raise InputError(path, "names no speakers; expected `Name: line`, a screenplay, or speaker and text columns")
    turns, expanded = expand_abbreviations(turns, without_markup(text))
    turns, restored = restore_names(turns)
    turns, introduced = name_introduced(turns)
    return Transcript(path, turns, [f"{path}: {note}" for note in (*notes, *expanded, *restored, *introduced)])


def _text_of(path: Path) -> tuple[str, list[str]]:
    """With warnings. The libraries for documents are slow to import, and most runs need neither."""
    if path.suffix.lower() == ".pdf":
        from facetracks.text.pdf import pdf_text

        return pdf_text(path)
    if path.suffix.lower() == ".docx":
        from facetracks.text.word_document import word_text

        return word_text(path), []
    return read_text(path, max_bytes=MAX_TEXT_BYTES), []


def _from_rows(rows: Iterable[tuple[str, str, str]]) -> list[Draft]:
    drafts, scene, last_place = [], 0, ""
    for written, text, place in rows:
        label = without_markup(written).strip()
        scene += place not in ("", last_place)
        last_place = place or last_place
        if could_be_speaker(label):
            drafts.append(Draft(label, scene, [without_markup(text)]))
        elif (whole := NAME_AND_COLON.pattern.match(label)) and could_be_speaker(whole[1]):
            drafts.append(Draft(whole[1], scene, [whole[2], without_markup(text)]))  # Cut at a later colon.
        elif not place:
            scene += is_scene_heading(label) or is_scene_heading(text)
    return drafts


def _json_rows(path: Path, text: str) -> list[tuple[str, str, str]]:
    try:
        if path.suffix.lower() == ".jsonl" or re.match(r"\{.*\}\n\{", text):
            text = "[" + ",\n".join(line for line in text.split("\n") if line.strip()) + "]"
        return list(_records(json.loads(text), ""))
    except (ValueError, RecursionError) as error:
        raise InputError(path, f"is not valid JSON: {error}") from error


def _records(value: object, place: str) -> Iterator[tuple[str, str, str]]:
    """Every object with a speaker and a text, however deep. Each list of them is a scene, unless they name theirs."""
    if isinstance(value, list):
        for item in value:
            yield from _records(item, f"list {id(value)}")
    elif isinstance(value, dict):
        fields = {column_key(key): item for key, item in value.items()}
        speaker, text, scene = (
            next((fields[key] for key in (column, *synonyms) if key in fields), None)
            for column, synonyms in COLUMN_SYNONYMS.items()
        )
        if isinstance(speaker, str) and isinstance(text, str):
            yield speaker, text, place if scene is None else str(scene)
        elif isinstance(speaker, list) and isinstance(text, list) and all(isinstance(line, str) for line in text):
            yield from ((str(name or ""), line, place) for name, line in zip(speaker, text, strict=False))
        else:
            for item in value.values():
                yield from _records(item, place)
