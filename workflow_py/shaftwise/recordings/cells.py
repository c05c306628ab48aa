"""The cells of a CSV file or workbook, below whatever title a person put above the header."""

import csv
import io
import warnings
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from zipfile import ZipFile

from shaftwise.errors import ShaftwiseError
from shaftwise.recordings.spelling import decimal_mark, number_text

LARGEST_TABLE_BYTES = 500_000_000
MOST_WORKSHEET_CELLS = 10_000_000
HEADER_WITHIN_ROWS = 100
SEPARATORS = ",;\t|"
WORKBOOKS = {".xlsx", ".xlsm"}

Row = tuple[int, list[str]]
"""A row's number as a spreadsheet shows it, and its cells."""


@dataclass(frozen=True)
class Cells:
    """A table of trimmed text, without its blank rows and columns."""

    header: list[str]
    rows: list[Row]
    decimal_mark: str | None
    """None where neither the cells nor the separator settle it."""


def read_cells(path: Path, *, is_header: Callable[[list[str]], bool], wanted: str) -> Cells:
    """Read from the first row that ``is_header`` accepts. ``wanted`` describes it in a message."""
    try:
        if path.stat().st_size > LARGEST_TABLE_BYTES:
            raise ShaftwiseError(f"{path} is over 500 MB, too large for a table. Check the path.")
        workbook = path.suffix.lower() in WORKBOOKS
        found = []
        for source, rows in _worksheets(path) if workbook else _splittings(path):
            top = list(islice(rows, HEADER_WITHIN_ROWS))
            at = next((i for i, (_, cells) in enumerate(top) if is_header(cells)), None)
            if at is not None:
                found.append((source, top[at:], rows))
        if not found:
            raise ShaftwiseError(f"{path} has no header row with {wanted}. Add one.")
        if workbook and len(found) > 1:
            names = " and ".join(f'"{source}"' for source, _, _ in found)
            raise ShaftwiseError(f"{path} has such a table in {names}. Keep one in the workbook.")
        source, top, rest = max(found, key=lambda table: len(table[1][0][1]))
        return _table(path, [*top, *rest], separator=None if workbook else source)
    except OSError as error:
        raise ShaftwiseError(f"{path} can't be read: {error.strerror}. Check the path.") from None
    except csv.Error as error:
        raise ShaftwiseError(f"{path} is not valid CSV: {error}. Check its quotes.") from None


def _table(path: Path, rows: list[Row], *, separator: str | None) -> Cells:
    header, body = rows[0][1], [row for row in rows[1:] if any(row[1])]
    if body and next(filter(None, body[-1][1])).lower().rstrip(":") in {"total", "grand total"}:
        body.pop()
    if not body:
        raise ShaftwiseError(f"{path} has a header and no rows. Add a row below it.")
    named = [i for i, name in enumerate(header) if name]
    if twice := [name for name, count in Counter(header).items() if name and count > 1]:
        raise ShaftwiseError(f'{path} has two columns named "{twice[0]}". Rename one.')
    kept, problems = [], []
    for row, cells in body:
        # A note may have line breaks, but then it doesn't go on with what looks like a row.
        further = "".join(cells).split("\n")[1:]
        if separator and further and max(t.count(separator) for t in further) >= len(header) - 1:
            problems.append(f"{path}, row {row}: an unclosed quote takes in later rows. Close it.")
        if len(cells) != len(named) or len(named) != len(header):
            cells += [""] * (len(header) - len(cells))
            # An unnamed first column is the row index that pandas and R write.
            strays = [c for i, c in enumerate(cells) if c and i and not any(header[i : i + 1])]
            if strays:
                problems.append(
                    f'{path}, row {row}: "{strays[0]}" is under no column name. '
                    "Name its column, or put quotes round a cell that holds the separator."
                )
            cells = [cells[i] for i in named]
        kept.append((row, cells))
    if problems:
        raise ShaftwiseError(listed(problems))
    marked = (cell for _, cells in kept for cell in cells if "." in cell or "," in cell)
    texts = set(islice(marked, 2000))
    # Spreadsheets turn to other separators where the comma is the decimal mark.
    points = separator in {",", None} and not any("," in t and t[-1].isdigit() for t in texts)
    mark = decimal_mark(texts, usual="." if points else None)
    if separator is None and mark == ",":
        mark = None  # A workbook's numeric cells came with a point, whatever its text cells use.
    return Cells([header[i] for i in named], kept, mark)


def listed(problems: list[str], *, most: int = 50) -> str:
    """Problems as one message, a line for each."""
    more = [f"... and {len(problems) - most} more."] if len(problems) > most else []
    return "\n".join(problems[:most] + more)


def _splittings(path: Path) -> Iterator[tuple[str, Iterator[Row]]]:
    try:
        text = path.read_bytes().decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise ShaftwiseError(
            f'{path}, line {line}: this is not UTF-8 text. Save it as "CSV UTF-8" or as xlsx.'
        ) from None
    for separator in SEPARATORS:
        if separator == "," or separator in text:
            yield separator, _split(text, separator)


def _split(text: str, separator: str) -> Iterator[Row]:
    lines = io.StringIO(text, newline="")
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    for row, cells in enumerate(reader, 1):
        yield row, [cell.strip() for cell in cells]


def _worksheets(path: Path) -> Iterator[tuple[str, Iterator[Row]]]:
    import openpyxl

    stream = io.BytesIO(path.read_bytes())
    too_large = ShaftwiseError(f"{path} is too large a workbook. Save the table as CSV.")
    try:
        if sum(part.file_size for part in ZipFile(stream).infolist()) > LARGEST_TABLE_BYTES:
            raise too_large
        with warnings.catch_warnings(action="ignore"):  # About styles and validation lists.
            book = openpyxl.load_workbook(stream, data_only=True)
    except ShaftwiseError:
        raise
    except Exception as error:  # A damaged workbook fails in its zip, XML or cell layer.
        raise ShaftwiseError(
            f"{path} can't be read as a workbook ({error}). Save it again as xlsx or CSV."
        ) from None
    for sheet in (sheet for sheet in book.worksheets if sheet.sheet_state == "visible"):
        if sheet.max_row * sheet.max_column > MOST_WORKSHEET_CELLS:
            raise too_large
        rows = [[_text(value) for value in row] for row in sheet.values]
        # A cell that is merged down several rows is stored only in the first.
        for merged in sheet.merged_cells.ranges:
            for row in rows[merged.min_row : merged.max_row]:
                row[merged.min_col - 1] = rows[merged.min_row - 1][merged.min_col - 1]
        yield sheet.title, enumerate(rows, 1)


def _text(value: object) -> str:
    if isinstance(value, float):
        return number_text(value)
    return "" if value is None else str(value).strip()
