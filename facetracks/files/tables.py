"""Read users' CSV files as they really save them, and write CSV that spreadsheets leave alone."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import TextIO

import numpy as np

from facetracks.core.errors import InputError
from facetracks.core.text_files import read_text

SEPARATORS = ",;\t|"
MAX_LINES_ABOVE_HEADER = 50
ROWS_AT_ONCE = 2_000  # More rows than this as Python lists cost memory and gain no speed.

_STRINGS = np.dtypes.StringDType()
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_GUARDED_STARTS = tuple("'" + start for start in _FORMULA_STARTS)
_PLAIN_NUMBER = re.compile(r"[+-]?\d+(\.\d*)?(e[+-]?\d+)?")
_COMMA_GROUPS = re.compile(r"[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?")
_POINT_GROUPS = re.compile(r"[+-]?[1-9]\d{0,2}(\.\d{3})+(,\d*)?")
_END_ROW = "\uffff"  # Not a character, so no text holds it.
_MISSING = ("", "nan", "NaN", "NA", "N/A", "n/a", "#N/A", "null", "NULL", "None", "-")


@dataclass(frozen=True)
class Table:
    """The wanted columns of a CSV file. An optional column that the file lacks reads as empty cells."""

    path: Path
    columns: dict[str, np.ndarray]
    lines: np.ndarray  # Each row's line in the file, for messages.
    separator: str

    def __len__(self) -> int:
        return len(self.lines)

    def __contains__(self, column: str) -> bool:
        return column in self.columns

    def text(self, column: str) -> list[str]:
        return [cell[1:] if cell.startswith(_GUARDED_STARTS) else cell for cell in self._cells(column).tolist()]

    def numbers(self, column: str, blank: float | None = None) -> np.ndarray:
        """The column as finite floats. Empty cells become `blank`, and are refused if that is None."""
        cells = self._cells(column)
        missing = np.zeros(len(cells), dtype=bool)
        if blank is not None:
            for spelling in _MISSING:
                missing |= cells == spelling
            cells = np.where(missing, "0", cells)
        try:
            values = cells.astype(float)
        except ValueError:
            values = self._local_numbers(column, cells.tolist())
        # Python would read 1_0 as ten.
        for row in np.flatnonzero(~np.isfinite(values) | (np.strings.find(cells, "_") >= 0))[:1]:
            raise self._refusal(column, row, "which is not a number")
        values[missing] = blank
        return values

    def refuse(self, is_wrong: np.ndarray, cause: str) -> None:
        """Raise an error that names the first wrong row's line, if there is one."""
        if is_wrong.any():
            raise InputError(self.path, f"line {self.lines[is_wrong.argmax()]}: {cause}")

    def _cells(self, column: str) -> np.ndarray:
        return self.columns[column] if column in self else np.zeros(len(self), _STRINGS)

    def _local_numbers(self, column: str, written: list[str]) -> np.ndarray:
        """Numbers with decimal commas or grouped thousands; NaN where a cell is no number."""
        cells = ["".join(cell.replace("−", "-").replace("'", "").split()) for cell in written]
        with_comma = [row for row, cell in enumerate(cells) if "," in cell]
        comma_is_decimal = any(not _COMMA_GROUPS.fullmatch(cells[row]) for row in with_comma)
        if with_comma and not comma_is_decimal and not any("." in cell for cell in cells):
            if self.separator != ";":
                cause = "where the comma may mark decimals or thousands; save numbers as 1234.5"
                raise self._refusal(column, with_comma[0], cause)
            comma_is_decimal = True
        groups, group_mark = (_POINT_GROUPS, ".") if comma_is_decimal else (_COMMA_GROUPS, ",")
        values = np.full(len(cells), np.nan)
        for row, cell in enumerate(cells):
            plain = cell.replace(group_mark, "") if "," in cell and groups.fullmatch(cell) else cell
            try:
                values[row] = float(plain.replace(",", "."))
            except ValueError:
                break
        return values

    def _refusal(self, column: str, row: int, cause: str) -> InputError:
        return InputError(self.path, f"line {self.lines[row]}: {column} is {self.columns[column][row][:40]!r}, {cause}")


def numbered(texts: Iterable[str]) -> tuple[list[str], np.ndarray]:
    """The distinct texts in order of first appearance, and each text's index among them."""
    numbers: dict[str, int] = {}
    places = np.array([numbers.setdefault(text, len(numbers)) for text in texts], int)
    return list(numbers), places


def column_key(heading: str) -> str:
    """`Lip Motion ` and `lip_motion` are one column."""
    return "_".join(re.findall(r"[^\W_]+", heading.casefold()))


def read_table(
    path: Path | str,
    required: Sequence[str],
    optional: Sequence[str] = (),
    *,
    synonyms: Mapping[str, Sequence[str]] | None = None,
) -> Table:
    """Read the named columns. `synonyms` gives other headings that a column may have, the likeliest first."""
    text = read_text(path)
    if not text or text.isspace():
        raise InputError(path, "is empty")
    headings = {name: [column_key(name), *(synonyms or {}).get(name, ())] for name in (*required, *optional)}
    header_line, separator, header = _find_header(path, text, {name: headings[name] for name in required})
    places = {}
    for name, keys in headings.items():
        if key := next((key for key in keys if key in header), None):
            if header.count(key) > 1:
                raise InputError(path, f"line {header_line}: two columns are called {key}")
            places[name] = header.index(key)

    rows = _rows(path, text, header_line, separator)
    parts: dict[str, list[np.ndarray]] = {name: [np.array([], dtype=_STRINGS)] for name in places}
    lines = [np.array([], dtype=int)]
    while batch := list(islice(rows, ROWS_AT_ONCE)):
        lines.append(np.array([line for line, _ in batch]))
        for name, place in places.items():
            parts[name].append(np.array([row[place].strip() for _, row in batch], dtype=_STRINGS))
    columns = {name: np.concatenate(parts.pop(name)) for name in places}
    return Table(Path(path), columns, np.concatenate(lines), separator)


def _lines(text: str) -> Iterator[str]:
    return (match[0] for match in re.finditer(r".*\n|.+", text))


def _find_header(path: Path | str, text: str, wanted: Mapping[str, list[str]]) -> tuple[int, str, list[str]]:
    """The first line that names every wanted column: its number, its separator and its headings."""
    fewest_missing = list(wanted)
    for number, line in enumerate(islice(_lines(text), MAX_LINES_ABOVE_HEADER), 1):
        for separator in sorted(SEPARATORS, key=line.count, reverse=True):
            cells = next(csv.reader([line[: csv.field_size_limit()]], delimiter=separator, skipinitialspace=True))
            header = [column_key(cell) for cell in cells]
            missing = [name for name, keys in wanted.items() if not any(key in header for key in keys)]
            if not missing:
                return number, separator, header
            fewest_missing = min(fewest_missing, missing, key=len)
    needed = f"; the header needs {', '.join(wanted)}" if len(fewest_missing) < len(wanted) else ""
    raise InputError(path, f"has no column {', '.join(fewest_missing)}{needed}")


def _rows(path: Path | str, text: str, header_line: int, separator: str) -> Iterator[tuple[int, list[str]]]:
    # A quote left open would swallow the rest of the file, and this last row with it.
    lines = chain(islice(_lines(text), header_line - 1, None), [_END_ROW])
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    line = header_line
    try:
        titles = next(reader)
        width = len(titles)
        for row in reader:
            if row == [_END_ROW]:
                return
            if row and row[-1].endswith(_END_ROW):
                break
            line = header_line - 1 + reader.line_num
            if row == titles or not "".join(row).strip():  # Joined files repeat their header.
                continue
            if len(row) != width:
                if "".join(row[width:]).strip():
                    cause = f"has {len(row)} cells and the header {width}; quote cells that hold {separator!r}"
                    raise InputError(path, f"line {line} {cause}")
                row += [""] * (width - len(row))
            yield line, row
    except csv.Error as error:
        raise InputError(path, f"after line {line}: {error}; is a quote left open?") from error
    raise InputError(path, f"after line {line}: a quote is left open")


def as_cell(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula. `Table.text` takes it off."""
    return "'" + text if text.startswith(_FORMULA_STARTS) and not _PLAIN_NUMBER.fullmatch(text) else text


def write_table(file: TextIO, header: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    """Write CSV to an open text file. Every string goes through `as_cell`."""
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(map(as_cell, header))
    writer.writerows([as_cell(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)


def table_text(header: Sequence[str], rows: Iterable[Iterable[object]]) -> str:
    write_table(text := io.StringIO(), header, rows)
    return text.getvalue()


def row_text(cells: Iterable[object]) -> str:
    return table_text(list(map(str, cells)), ())
