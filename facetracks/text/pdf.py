"""A PDF's pages as plain text, with their indents and blank lines, which are what tell names from speech and action."""

import ctypes
import math
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from pathlib import Path
from statistics import median

import pypdfium2 as pdfium

from facetracks.core.errors import InputError
from facetracks.core.text_files import read_bytes

MAX_BYTES = 500_000_000  # A recognised scan keeps a picture of each page.
MAX_PAGES = 2000
MAX_COLUMNS = 400
MAX_UNREADABLE_SHARE = 0.3
MAX_STRAY_RUNS = 5  # Titles, running heads and page numbers, which keep to neither of two columns.
# In units of the font's size:
SPACE_GAP = 0.15
COLUMN_GAP = 0.9  # Wider than a typewriter's space, narrower than two.
SAME_LINE = 0.45
MIN_SIZE, MAX_SIZE = 0.62, 2.0  # Of the usual size. Smaller is a reading aid above the line, larger a watermark.
PARAGRAPH_GAP = 1.3  # Of the usual distance between lines.

_PAGE_EDGE = 1e5  # Points. Nothing is printed further out than this.


@dataclass(frozen=True, slots=True)
class _Letter:
    text: str
    box: tuple[float, float, float, float]  # Left, bottom, right, top.
    origin: tuple[float, float]  # On the baseline, where the box of a comma or a quotation mark may not be.
    after_space: bool


@dataclass(slots=True)
class _Run:
    """Letters in a row with no wide gap. Lines run from `start` to `end`, and follow each other as `level` rises."""

    text: str
    start: float
    end: float
    level: float
    size: float


def pdf_text(path: Path) -> tuple[str, list[str]]:
    """The text, with a form feed between pages, and warnings."""
    try:
        with closing(pdfium.PdfDocument(read_bytes(path, MAX_BYTES))) as document:
            if len(document) > MAX_PAGES:
                raise InputError(path, f"has {len(document):,} pages, and the limit is {MAX_PAGES:,}")
            pages, pictures = [], []
            for number, page in enumerate(document, 1):
                with closing(page), closing(page.get_textpage()) as text_page:
                    pages.append(_runs(list(_letters(text_page))))
                    if not pages[-1] and any(page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE])):
                        pictures.append(number)
    except pdfium.PdfiumError as error:
        if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
            raise InputError(path, "is encrypted; open it with its password and save a copy without one") from error
        raise InputError(path, "is damaged, or is not a PDF") from error

    text = "".join(run.text for runs in pages for run in runs)
    if 2 * len(pictures) > len(pages) or not text:
        raise InputError(path, "is a scan, or has pictures of its text; recognise the text first, as with OCRmyPDF")
    if text.count("\ufffd") > MAX_UNREADABLE_SHARE * len(text):
        raise InputError(
            path, "has fonts that do not say which letters they draw; recognise the text, as with OCRmyPDF"
        )
    notes = (
        [f"left out {len(pictures)} of its pages, which are pictures; the first is page {pictures[0]}"]
        if pictures
        else []
    )
    return _typed_out([_cells_at_top(column) for page in pages for column in _columns(page)]), notes


def _letters(page: pdfium.PdfTextPage) -> Iterator[_Letter]:
    """In reading order, without those set at a slant, as watermarks are."""
    raw, handle = pdfium.raw, page.raw
    box, matrix, after_space = raw.FS_RECTF(), raw.FS_MATRIX(), False
    x, y = ctypes.c_double(), ctypes.c_double()
    for index in range(page.count_chars()):
        code = raw.FPDFText_GetUnicode(handle, index)
        if raw.FPDFText_HasUnicodeMapError(handle, index) == 1 or 0xD800 <= code < 0xE000 or code > 0x10FFFF:
            code = 0xFFFD
        letter = "-" if code == 2 else chr(code)  # PDFium's code for a hyphen that ends a line.
        if letter.isspace():
            after_space = True
            continue
        raw.FPDFText_GetMatrix(handle, index, matrix)
        raw.FPDFText_GetLooseCharBox(handle, index, box)
        raw.FPDFText_GetCharOrigin(handle, index, x, y)
        edges = box.left, box.bottom, box.right, box.top
        if abs(math.sin(2 * math.atan2(matrix.b, matrix.a))) < 0.3 and all(
            abs(edge) < _PAGE_EDGE for edge in (*edges, x.value, y.value)
        ):
            yield _Letter(letter, edges, (x.value, y.value), after_space)
        after_space = False


def _runs(letters: list[_Letter]) -> list[_Run]:
    """The page's lines run the way in which most letters follow each other: across, or down as in Japanese."""
    steps = [(b.origin[0] - a.origin[0], b.origin[1] - a.origin[1]) for a, b in pairwise(letters)]
    ways = Counter(("right" if x > 0 else "left") if abs(x) > abs(y) else ("up" if y > 0 else "down") for x, y in steps)
    way = max(ways, key=ways.__getitem__, default="right")
    singles = [_along(way, letter) for letter in letters]
    size = median(single.size for single in singles) if singles else 0.0
    runs: list[_Run] = []
    for letter, single in zip(letters, singles, strict=True):
        run = runs[-1] if runs else None
        is_level = run is not None and abs(single.level - run.level) < SAME_LINE * size
        if run and is_level and run.start - size < single.start < run.end + COLUMN_GAP * size:
            run.text += " " * letter.after_space + letter.text
            run.end, run.size = max(run.end, single.end), max(run.size, single.size)
        else:
            runs.append(single)
    return runs


def _along(way: str, letter: _Letter) -> _Run:
    (left, bottom, right, top), (x, y) = letter.box, letter.origin
    if way in ("right", "left"):
        start, end = (left, right) if way == "right" else (-right, -left)
        return _Run(letter.text, start, end, -y, top - bottom)
    start, end, level = (-top, -bottom, -x) if way == "down" else (bottom, top, x)
    return _Run(letter.text, start, end, level, right - left)


def _columns(runs: list[_Run]) -> list[list[_Run]]:
    """A page set in two columns as two pages. Unlike a table, it is written one column after the other."""
    middle = (min((run.start for run in runs), default=0) + max((run.end for run in runs), default=0)) / 2
    left, right = [run for run in runs if run.start < middle], [run for run in runs if run.start >= middle]
    inside = [run for run in left if run.end <= middle]
    switches = sum((a.start < middle) != (b.start < middle) for a, b in pairwise(runs))
    strays = min(MAX_STRAY_RUNS, len(runs) / 10)
    if max(len(left) - len(inside), switches) > strays or min(len(inside), len(right)) <= strays:
        return [runs]
    narrow, wide = sorted(max(run.end - run.start for run in side) for side in (inside, right))
    if 3 * narrow < 2 * wide:  # A column of names, or of revision marks.
        return [runs]
    shift = median(run.start for run in right) - median(run.start for run in left)
    return [left, [replace(run, start=run.start - shift, end=run.end - shift) for run in right]]


def _cells_at_top(runs: list[_Run]) -> list[_Run]:
    """A table may centre a name on the height of its speech. Move it up beside the first line."""
    rows = [list(row) for _, row in groupby(runs, key=lambda run: round(run.level))]
    for above, row, beside in zip([None, *rows], rows, rows[1:], strict=False):
        is_only_line = above is None or above[-1].start > row[-1].end
        if is_only_line and beside[0].start > row[-1].end and beside[0].level < row[0].level:
            for run in row:
                run.level = beside[0].level
    return runs


def _lines(runs: list[_Run], size: float) -> list[list[_Run]]:
    lines: list[list[_Run]] = []
    for run in sorted(runs, key=lambda run: run.level):
        if not MIN_SIZE * size <= run.size <= MAX_SIZE * size:
            continue
        if not lines or run.level - lines[-1][0].level > SAME_LINE * size:
            lines.append([])
        lines[-1].append(run)
    return [sorted(line, key=lambda run: run.start) for line in lines]


def _typed_out(pages: list[list[_Run]]) -> str:
    """The pages as a typewriter would have set them."""
    runs = [run for page in pages for run in page]
    size = max(median(run.size for run in runs for _ in run.text), 0.1)
    column = max(sum(run.end - run.start for run in runs) / sum(len(run.text) for run in runs), 0.1)
    page_lines = [_lines(page, size) for page in pages]
    margin = min((line[0].start for lines in page_lines for line in lines), default=0.0)
    gaps = sorted(b[0].level - a[0].level for lines in page_lines for a, b in pairwise(lines))
    line_gap = gaps[len(gaps) // 10] if gaps else 0.0
    typed = []
    for lines in page_lines:
        rows = []
        for above, line in zip([None, *lines], lines, strict=False):
            if above and line[0].level - above[0].level > PARAGRAPH_GAP * line_gap:
                rows.append("")
            row, end = "", -math.inf
            for run in line:
                if (gap := (run.start - end) / size) > COLUMN_GAP:
                    row = (row and row + "  ").ljust(min(round((run.start - margin) / column), MAX_COLUMNS))
                row += " " * (SPACE_GAP < gap <= COLUMN_GAP) + run.text
                end = run.end
            rows.append(row)
        typed.append("\n".join(rows))
    return "\f".join(typed)
