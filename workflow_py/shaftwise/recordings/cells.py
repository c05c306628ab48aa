"""The cells of a CSV file or workbook, below whatever title a person put above the header."""

import csv
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from shaftwise.errors import ShaftwiseError
from shaftwise.recordings.spelling import decimal_mark

LARGEST_TABLE_BYTES = 500_000_000
HEADER_WITHIN_ROWS = 100
SEPARATORS = ",;\t|"
WORKBOOKS = {".xlsx", ".xlsm"}
NOT_UTF8 = 'this is not UTF-8 text. Save it as "CSV UTF-8" or as xlsx.'

Row = tuple[int, list[str]]
"""A row's number as a spreadsheet shows it, and its cells."""
HeaderTest = Callable[[list[str]], bool]


@dataclass(frozen=True)
class Cells:
    """A table of trimmed text, without its blank rows. Every row is as long as the header."""

    header: list[str]
    """Empty above a blank column, and above the row index that pandas and R write."""
    rows: list[Row]
    decimal_mark: str | None
    """None where neither the cells nor the separator settle it."""
    separator: str | None
    """None for a workbook."""

    def columns(self) -> list[tuple[str, ...]]:
        return list(zip(*(cells for _, cells in self.rows), strict=True))


def read_cells(
    path: Path, *, is_header: HeaderTest, wanted: str, csv_rows: int | None = None
) -> Cells:
    """Read from the first row that ``is_header`` accepts. ``wanted`` describes it in a message.

    With ``csv_rows``, only that many rows of a CSV file are read.
    """
    try:
        if path.stat().st_size > LARGEST_TABLE_BYTES:
            raise ShaftwiseError(f"{path} is over 500 MB, too large for a table. Check the path.")
        if path.suffix.lower() in WORKBOOKS:
            table = _from_workbook(path, is_header)
        else:
            table = _from_csv(path, is_header, csv_rows)
    except OSError as error:
        raise ShaftwiseError(f"{path} can't be read: {error.strerror}. Check the path.") from None
    except UnicodeDecodeError as error:
        before = error.object[: error.start].rpartition(b"\n")[2]
        near = before[-40:].decode(errors="replace")
        raise ShaftwiseError(f"{path}, after {near!r}: {NOT_UTF8}") from None
    except csv.Error as error:
        raise ShaftwiseError(f"{path} is not valid CSV: {error}. Check its quotes.") from None
    if table is None:
        raise ShaftwiseError(f"{path} has no header row with {wanted}. Add one.")
    return table


def is_total(cells: list[str]) -> bool:
    """Whether a filled row is the sum that a spreadsheet puts below a table."""
    return next(filter(None, cells)).lower().rstrip(":") in {"total", "grand total"}


def row_problem(cells: list[str], header: list[str], separator: str | None) -> str | None:
    """Why a row doesn't fit under the header, and the remedy."""
    # A note may have line breaks, but then it doesn't go on with what looks like a row.
    if separator and "\n" in (text := "".join(cells)):
        fewest = sum(map(bool, header)) - 1
        if any(line.count(separator) >= fewest for line in text.split("\n")[1:]):
            return "an unclosed quote takes in later rows. Close it."
    if len(cells) > len(header) or not all(header):
        for i, cell in enumerate(cells[1:], 1):
            if cell and not any(header[i : i + 1]):
                return (
                    f'"{cell}" is under no column name. '
                    "Name its column, or put quotes round a cell that holds the separator."
                )
    return None


def listed(problems: list[str], *, most: int = 50) -> str:
    """Problems as one message, a line for each."""
    more = [f"... and {len(problems) - most} more."] if len(problems) > most else []
    return "\n".join(problems[:most] + more)


def _table(path: Path, header: list[str], rows: list[Row], separator: str | None) -> Cells:
    if rows and is_total(rows[-1][1]):
        rows.pop()
    if not rows:
        raise ShaftwiseError(f"{path} has a header and no rows. Add a row below it.")
    if twice := [name for name, count in Counter(header).items() if name and count > 1]:
        raise ShaftwiseError(f'{path} has two columns named "{twice[0]}". Rename one.')
    problems = [
        f"{path}, row {row}: {problem}"
        for row, cells in rows
        if (problem := row_problem(cells, header, separator))
    ]
    if problems:
        raise ShaftwiseError(listed(problems))
    width = max(len(header), len(rows[0][1]))
    for _, cells in rows:
        if len(cells) != width:
            cells[:] = (cells + [""] * width)[:width]
    marked = {c for _, cells in rows for c in cells if ("." in c or "," in c) and c[-1].isdigit()}
    # Spreadsheets turn to other separators where the comma is the decimal mark.
    points = separator in {",", None} and not any("," in cell for cell in marked)
    mark = decimal_mark(marked, usual="." if points else None)
    if separator is None and mark == ",":
        mark = None  # A workbook's numeric cells came with a point, whatever its text cells use.
    return Cells(header + [""] * (width - len(header)), rows, mark, separator)


def _filled(rows: Iterable[list[str]], *, first: int) -> Iterator[Row]:
    trimmed = (list(map(str.strip, cells)) for cells in rows)
    return (row for row in enumerate(trimmed, first) if any(row[1]))


def _header(rows: Iterable[list[str]], is_header: HeaderTest, within: int) -> Row | None:
    """The header, with ``rows`` left just below it."""
    return next((row for row in _filled(islice(rows, within), first=1) if is_header(row[1])), None)


def _from_csv(path: Path, is_header: HeaderTest, most_rows: int | None) -> Cells | None:
    with path.open(encoding="utf-8-sig", newline="") as stream:
        found, within = {}, HEADER_WITHIN_ROWS
        for separator in SEPARATORS:
            reader = csv.reader(stream, delimiter=separator, skipinitialspace=True)
            with suppress(csv.Error):  # Under the wrong separator, a long line is too long a cell.
                if header := _header(reader, is_header, within):
                    found[separator], within = header, header[0]
            stream.seek(0)
        if not found:
            return None
        separator = max(found, key=lambda separator: len(found[separator][1]))
        row, names = found[separator]
        reader = csv.reader(stream, delimiter=separator, skipinitialspace=True)
        _header(reader, is_header, row)
        rows = list(islice(_filled(reader, first=row + 1), most_rows))
    return _table(path, names, rows, separator)


def _from_workbook(path: Path, is_header: HeaderTest) -> Cells | None:
    from shaftwise.recordings.workbook import worksheets

    found = {
        title: (header[1], list(_filled(rows, first=header[0] + 1)))
        for title, rows in worksheets(path)
        if (header := _header(rows, is_header, HEADER_WITHIN_ROWS))
    }
    if len(found) > 1:
        titles = " and ".join(f'"{title}"' for title in found)
        raise ShaftwiseError(f"{path} has such a table in {titles}. Keep one in the workbook.")
    return _table(path, *found.popitem()[1], None) if found else None
