"""A Word document's script, which its styles, its tables or its plain text may lay out."""

import re
import zipfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from io import BytesIO
from itertools import pairwise
from pathlib import Path
from typing import Any

import docx
from docx.enum.style import WD_STYLE_TYPE
from docx.oxml.ns import qn
from docx.text.paragraph import Paragraph

from facetracks.core.errors import InputError
from facetracks.core.text_files import read_bytes
from facetracks.files.tables import column_key
from facetracks.text.label_styles import is_time_or_number
from facetracks.text.names import could_be_speaker, looks_like_name, parse_speaker
from facetracks.text.turns import COLUMN_SYNONYMS, is_scene_heading
from facetracks.text.words import without_brackets

MAX_BYTES = 200_000_000
MIN_NAME_SHARE = 0.7  # Of the paragraphs in one format, or the cells in one column, for those to be the speakers.
COLUMN_POINTS = 7.2  # A typewriter's ten letters to the inch.
SPEECH_INDENT, NAME_INDENT = 10, 25  # Columns, as the screenplay reader expects them.

_OLD_OFFICE_FILE = b"\xd0\xcf\x11\xe0"  # Word also wraps an encrypted .docx in this.
_HIDDEN = "ancestor::w:del or ancestor::w:moveFrom or ancestor::w:rt or ancestor::w:txbxContent or w:rPr/w:vanish"


@dataclass(frozen=True)
class _Paragraph:
    text: str
    style: str = ""
    indent: int = 0  # In columns.
    is_centred: bool = False
    is_spaced: bool = False  # It has space above or below.

    @property
    def format(self) -> tuple[str, int, bool]:
        return self.style, self.indent, self.is_centred


def word_text(path: Path) -> str:
    """The document as plain text in the same layout. Tracked changes count as accepted."""
    content = read_bytes(path, MAX_BYTES)
    if content.startswith(_OLD_OFFICE_FILE):
        raise InputError(path, "is encrypted, or is an old .doc file; save it as .docx without a password")
    try:
        if sum(part.file_size for part in zipfile.ZipFile(BytesIO(content)).infolist()) > MAX_BYTES:
            raise InputError(path, f"unpacks to over the limit of {MAX_BYTES / 1e6:.0f} MB")
        paragraphs = list(_Reader(docx.Document(BytesIO(content))).paragraphs())
    except InputError:
        raise
    except Exception as error:  # python-docx passes on the errors of zipfile and lxml, and raises others of any type.
        raise InputError(path, "is damaged, or is not a Word document") from error
    lines = []
    for paragraph in _as_screenplay(paragraphs):
        indent = NAME_INDENT if paragraph.is_centred else paragraph.indent
        lines += [" " * indent + line for line in paragraph.text.split("\n")] + [""] * paragraph.is_spaced
    return "\n".join(lines)


class _Reader:
    def __init__(self, document: Any) -> None:
        self.document = document
        self.styles = cache(self._styles)  # python-docx searches all styles for each paragraph's.

    def paragraphs(self, parent: Any = None) -> Iterator[_Paragraph]:
        for element in self.document.element.body if parent is None else parent:
            if element.tag == qn("w:p"):
                yield self._paragraph(element)
            elif element.tag == qn("w:tbl"):
                rows = element.iterchildren(qn("w:tr"))
                yield from _table([[list(self.paragraphs(cell)) for cell in row.tc_lst] for row in rows])
            elif element.tag in (qn("w:sdt"), qn("w:sdtContent")):
                yield from self.paragraphs(element)

    def _styles(self, style_id: str | None) -> list[Any]:
        """The style, and those that it is based on."""
        styles = [self.document.styles.get_by_id(style_id, WD_STYLE_TYPE.PARAGRAPH)]
        while styles[-1] is not None and styles[-1] not in styles[:-1]:
            styles.append(styles[-1].base_style)
        return styles[:-1]

    def _paragraph(self, element: Any) -> _Paragraph:
        styles = self.styles(element.style)
        formats = [owner.paragraph_format for owner in (Paragraph(element, self.document), *styles)]

        def setting(name: str) -> Any:
            return next((value for form in formats if (value := getattr(form, name)) is not None), None)

        runs = element.xpath(f".//w:r[not({_HIDDEN})]")
        text = "".join(run.text for run in runs)
        if any(style.font.all_caps for style in styles):
            text = text.upper()
        bold = "".join(run.text for run in runs if run.rPr is not None and run.rPr.b is not None and run.rPr.b.val)
        if bold.strip() and text.startswith(bold) and re.fullmatch(r".*\w +\w", text[: len(bold.rstrip()) + 2]):
            text = f"{bold.rstrip()}\t{text[len(bold) :].lstrip()}"  # Only its weight sets the name apart.
        points = sum(length.pt for name in ("left_indent", "first_line_indent") if (length := setting(name)))
        return _Paragraph(
            text,
            element.style or "",
            min(max(round(points / COLUMN_POINTS), 0), 100),
            element.xpath("w:pPr/w:jc/@w:val") == ["center"] or any(s.paragraph_format.alignment == 1 for s in styles),
            bool(setting("space_before") or setting("space_after")),
        )


def _are_speakers(labels: list[str]) -> bool:
    names = [parse_speaker(label)[0] for label in labels if looks_like_name(label) and not is_scene_heading(label)]
    return len(names) >= MIN_NAME_SHARE * len(labels) and 1 < len(set(names)) < len(names)


def _table(rows: list[list[list[_Paragraph]]]) -> Iterator[_Paragraph]:
    """A table with a column of speakers as `Name: line`. Any other is read cell by cell."""
    texts = [[" ".join(" ".join(part.text for part in cell).split()) for cell in row] for row in rows]
    columns = defaultdict(list)
    width = max(Counter(map(len, texts)).most_common(1), default=(0, 0))[0]
    for row in texts:
        for number, text in enumerate(row if len(row) == width else []):
            if text and not is_time_or_number(text):
                columns[number].append(text)
    # Shot sizes and actors recur as speakers do. The heading decides, or else the larger cast.
    headings = ("speaker", *COLUMN_SYNONYMS["speaker"])
    headed = [number for heading in headings for number in columns if column_key(columns[number][0]) == heading]
    by_cast = sorted(filter(lambda n: _are_speakers(columns[n]), sorted(columns)), key=lambda n: -len(set(columns[n])))
    names = next(iter(headed + by_cast), width)
    # Of a line and its translation or notes, the line comes first.
    sizes = {number: sum(map(len, columns[number])) for number in sorted(columns) if number > names}
    speech = next((number for number in sizes if 2 * sizes[number] >= max(sizes.values())), None)
    for number, (row, cells) in enumerate(zip(texts, rows, strict=True)):
        if speech is None or len(row) != width:
            yield from (part for cell in cells for part in (*cell, _Paragraph("")))
        elif number or not _is_column_heading(row[names], row[speech], columns[names]):
            label = row[names].rstrip(":： ")
            yield _Paragraph(f"{label}: {row[speech]}" if label else row[speech])


def _is_column_heading(label: str, text: str, labels: list[str]) -> bool:
    return labels.count(label) == 1 and could_be_speaker(text) and text[-1].isalnum()


def _as_screenplay(paragraphs: list[_Paragraph]) -> list[_Paragraph]:
    """Where one format is kept for the speakers' names, set the paragraphs at a screenplay's usual indents."""
    filled = [paragraph for paragraph in paragraphs if paragraph.text.strip()]
    by_format = defaultdict(list)
    for paragraph in filled:
        by_format[paragraph.format].append(paragraph.text.strip())
    names = {form for form, texts in by_format.items() if _are_speakers(texts)}
    spoken = [paragraph for paragraph in filled if without_brackets(paragraph.text).strip()]
    below = Counter(b.format for a, b in pairwise(spoken) if a.format in names and b.format not in names)
    if not below or 10 * below.total() < len(filled):
        return paragraphs
    laid_out: list[_Paragraph] = []
    speech_format, awaits_speech = None, False
    for paragraph in filled:
        text, is_note = paragraph.text.strip(), not without_brackets(paragraph.text).strip()
        if paragraph.format in names and not is_note:
            laid_out += [_Paragraph(""), _Paragraph(f"@{text}", indent=NAME_INDENT)]  # Fountain's mark of a name.
            awaits_speech = True
        elif is_note or (awaits_speech and below[paragraph.format]):
            laid_out.append(_Paragraph(text, indent=SPEECH_INDENT))
            speech_format, awaits_speech = (speech_format, True) if is_note else (paragraph.format, False)
        else:  # After a blank line, the subtitles decide whether it is more speech.
            laid_out += [_Paragraph(""), _Paragraph(text, indent=SPEECH_INDENT * (paragraph.format == speech_format))]
            awaits_speech = False
    return laid_out
