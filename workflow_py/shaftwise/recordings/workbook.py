"""The cells of an xlsx workbook as text, through openpyxl."""

import io
import warnings
from collections.abc import Iterator
from pathlib import Path
from zipfile import ZipFile

import openpyxl

from shaftwise.errors import ShaftwiseError
from shaftwise.recordings.spelling import cell_text

LARGEST_UNPACKED_BYTES = 500_000_000
MOST_WORKSHEET_CELLS = 10_000_000


def worksheets(path: Path) -> Iterator[tuple[str, Iterator[list[str]]]]:
    """The title and the rows of each visible worksheet."""
    stream = io.BytesIO(path.read_bytes())
    too_large = ShaftwiseError(f"{path} is too large a workbook. Save the table as CSV.")
    try:
        if sum(part.file_size for part in ZipFile(stream).infolist()) > LARGEST_UNPACKED_BYTES:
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
        rows = [list(map(cell_text, row)) for row in sheet.values]
        # A cell that is merged down several rows is stored only in the first.
        for merged in sheet.merged_cells.ranges:
            for row in rows[merged.min_row : merged.max_row]:
                row[merged.min_col - 1] = rows[merged.min_row - 1][merged.min_col - 1]
        yield sheet.title, iter(rows)
