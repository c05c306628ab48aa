"""A user's table of ready features, from CSV, xlsx or Parquet."""

import math
from codecs import BOM_UTF8
from collections.abc import Collection, Iterable
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np
import polars as pl

from shaftwise.errors import ShaftwiseError
from shaftwise.recordings.cells import NOT_UTF8, Cells, is_total, listed, read_cells, row_problem
from shaftwise.recordings.columns import category_parser, meanings
from shaftwise.recordings.delimited import (
    SPARE,
    Dialect,
    as_numbers,
    read_columns,
    without_blank_rows,
)
from shaftwise.recordings.spelling import cell_text, column_name, decimal_mark, is_numeral, number
from shaftwise.recordings.units import is_unit

_TELLING_ROWS = 12
_TELLING_CELLS = 5
_BLOCK = 1 << 18

Faults = dict[int, ValueError]
"""What is wrong with a column's cells, by their places."""


def read_feature_table(path: Path, *, text: Collection[str]) -> pl.DataFrame:
    """A table whose columns keep their names as written.

    The columns named in ``text``, in any letter case, are read as a sheet's labels and conditions
    are; the header is the first row that names one of them. Any other column that starts mostly
    with numbers becomes Float64, and a cell in it that is no number is an error. The rest is text.
    """
    wanted = {column_name(name) for name in text}
    if path.suffix.lower() == ".parquet":
        return _parquet(path, wanted)
    read = partial(
        read_cells,
        path,
        is_header=lambda cells: (
            sum(map(bool, cells)) > 1 and any(column_name(c) in wanted for c in cells)
        ),
        wanted=" or ".join(f'"{name}"' for name in text),
    )
    top = read(csv_rows=_TELLING_ROWS)
    plain = top.separator and _is_plain(path, top.separator)
    if top.separator and not plain:
        top = read()
    first = top.rows[0][1]
    has_units = any(cell == "-" or is_unit(cell) for cell in first)
    if len(top.rows) > 1 and has_units and not any(map(is_numeral, first)):
        del top.rows[0]
    may_be_numeric = {name for name in top.header if name and column_name(name) not in wanted}
    if top.separator and plain:
        numeric = [
            name in may_be_numeric and _starts_with_numbers(cells)
            for name, cells in zip(top.header, top.columns(), strict=True)
        ]
        rows, *given = _all_rows(path, top.separator, top, numeric).get_columns()
    else:
        rows = pl.Series([row for row, _ in top.rows])
        given = [pl.Series(cells).replace("", None) for cells in top.columns()]
    mark = top.decimal_mark
    if mark is None and top.separator:  # Later rows may settle it.
        mark = decimal_mark(cell for c in given if c.dtype == pl.String for cell in c.drop_nulls())
    columns, problems = [], []
    for name, cells in zip(top.header, given, strict=False):
        if name:
            is_numeric = cells.dtype != pl.String or (
                name in may_be_numeric and _starts_with_numbers(cells.drop_nulls()[:_TELLING_CELLS])
            )
            column, faults = (_numbers if is_numeric else _categories)(cells.alias(name), mark)
            columns.append(column)
            problems += [f"{path}, row {rows[i]}, {name}: {fault}" for i, fault in faults.items()]
    if problems:
        raise ShaftwiseError(listed(problems))
    return pl.DataFrame(columns)


def _starts_with_numbers(cells: Iterable[str]) -> bool:
    numerals = [is_numeral(cell) for cell in islice(filter(None, cells), _TELLING_CELLS)]
    return 2 * sum(numerals) > len(numerals)


def _is_plain(path: Path, separator: str) -> bool:
    """Whether each line of a CSV file is a row, and quotes only ever enclose a whole cell.

    Polars misreads the rest: inch marks, line breaks in cells, and lines that end in a lone CR.
    """
    cr, lf, quote = b'\r\n"'
    edges = [cr, lf, ord(separator)]
    with path.open("rb") as stream:
        while lines := stream.read(_BLOCK).removeprefix(BOM_UTF8) + stream.readline():
            if cr not in lines and quote not in lines:
                continue
            codes = np.frombuffer(b"\n%b\n" % lines, np.uint8)
            places = np.flatnonzero(codes <= quote)
            returns, ends, quotes = (places[codes[places] == code] for code in (cr, lf, quote))
            if (
                (codes[returns + 1] != lf).any()
                or (quotes.searchsorted(ends) % 2).any()
                or not np.isin(codes[np.r_[quotes[::2] - 1, quotes[1::2] + 1]], edges).all()
            ):
                return False
    return True


def _all_rows(path: Path, separator: str, top: Cells, numeric: list[bool]) -> pl.DataFrame:
    """The number of each filled row, and then its cells."""
    first = top.rows[0][0]
    # Polars takes any point for a decimal mark, but here one may group thousands.
    if top.decimal_mark != "." and b"." in path.read_bytes():
        numeric = [False] * len(numeric)
    dialect = Dialect(
        separator=separator, decimal_mark=top.decimal_mark, lines_above=first - 1, quoted=True
    )
    table = without_blank_rows(read_columns(path, dialect, numeric), first=first)
    if is_total(list(map(cell_text, table.row(-1)[1:]))):
        table = table[:-1]
    unnamed = [SPARE, *(str(i) for i, name in enumerate(top.header) if i and not name)]
    odd = {
        at for name in unnamed if table[name].count() for at in table[name].is_not_null().arg_true()
    }
    problems = [
        f"{path}, row {row}: {problem}"
        for row, *cells in map(table.row, sorted(odd))
        if (problem := row_problem(list(map(cell_text, cells)), top.header, separator))
    ]
    if problems:
        raise ShaftwiseError(listed(problems))
    return table


def _numbers(cells: pl.Series, mark: str | None) -> tuple[pl.Series, Faults]:
    # Polars takes the cells that can mean only one thing, and the rest are looked at one by one.
    values = as_numbers(cells, mark)
    if not values.has_nulls() and math.isfinite(values.sum()):
        return values, {}
    others = (~values.is_finite().fill_null(False)).arg_true().to_list()
    read, faults = [], {}
    for i, cell in zip(others, map(cell_text, cells.gather(others)), strict=True):
        try:
            if (value := number(cell, mark)) is None:
                raise ValueError(f'"{cell}" is not a number. Correct it, or remove the row.')
            read.append(value)
        except ValueError as error:
            faults[i] = error
    return values if faults else values.scatter(others, read), faults


def _categories(cells: pl.Series, mark: str | None) -> tuple[pl.Series, Faults]:
    counted = cells.drop_nulls()
    counts = dict(zip(counted.unique(maintain_order=True), counted.unique_counts(), strict=True))
    meant = meanings(counts, category_parser(column_name(cells.name), mark))
    meant |= {cell: ValueError(NOT_UTF8) for cell in meant if "\ufffd" in cell}
    if wrong := [cell for cell, value in meant.items() if isinstance(value, ValueError)]:
        return cells, {i: meant[cells[i]] for i in cells.is_in(wrong).arg_true()}
    respelt = {cell: value for cell, value in meant.items() if value != cell}
    return cells.replace(respelt) if respelt else cells, {}


def _parquet(path: Path, wanted: set[str]) -> pl.DataFrame:
    try:
        table = pl.read_parquet(path, glob=False)
    except (OSError, pl.exceptions.PolarsError) as error:
        raise ShaftwiseError(f"{path} can't be read as Parquet ({error}). Check it.") from None
    columns, problems = [], []
    for column in table.get_columns():
        is_numeric = column.dtype.is_numeric() or column.dtype == pl.Boolean
        if is_numeric and column_name(column.name) not in wanted:
            columns.append(column.cast(pl.Float64))
        elif not column.dtype.is_nested():
            labels, faults = _categories(column.cast(pl.String).str.strip_chars(), ".")
            columns.append(labels)
            problems += [f"{path}, row {i + 1}, {column.name}: {f}" for i, f in faults.items()]
    if problems:
        raise ShaftwiseError(listed(problems))
    return pl.DataFrame(columns)
