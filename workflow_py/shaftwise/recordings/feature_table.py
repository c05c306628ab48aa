"""A user's table of ready features, from CSV, xlsx or Parquet."""

from collections.abc import Collection
from pathlib import Path

import polars as pl

from shaftwise.errors import ShaftwiseError
from shaftwise.recordings.cells import listed, read_cells
from shaftwise.recordings.columns import category_parser, meanings
from shaftwise.recordings.spelling import column_name, number, number_text, readings
from shaftwise.recordings.units import is_unit


def read_table(path: Path, *, text: Collection[str]) -> pl.DataFrame:
    """A table whose columns keep their names as written.

    The columns named in ``text``, in any letter case, are read as a sheet's labels and conditions
    are; the header is the first row that names one of them. Any other column in which most cells
    are numbers becomes Float64, and a cell in it that is no number is an error. The rest is text.
    """
    wanted = {column_name(name) for name in text}
    if path.suffix.lower() == ".parquet":
        return _parquet(path, wanted)
    table = read_cells(
        path,
        is_header=lambda cells: (
            sum(map(bool, cells)) > 1 and any(column_name(c) in wanted for c in cells)
        ),
        wanted=" or ".join(f'"{name}"' for name in text),
    )
    rows = table.rows
    if len(rows) > 1 and any(map(is_unit, rows[0][1])) and not any(map(readings, rows[0][1])):
        rows = rows[1:]
    columns, problems = [], []
    by_column = zip(*(cells for _, cells in rows), strict=True)
    for name, cells in zip(table.header, by_column, strict=True):
        numerals = [bool(readings(cell)) for cell in cells[:100] if cell]
        if column_name(name) not in wanted and 2 * sum(numerals) > len(numerals):
            column, faults = _numbers(pl.Series(name, cells), table.decimal_mark)
        else:
            meaning = meanings(cells, category_parser(column_name(name), table.decimal_mark))
            values = [meaning[cell] for cell in cells]
            faults = {i: value for i, value in enumerate(values) if isinstance(value, ValueError)}
            column = pl.Series(name, [] if faults else values, pl.String)
        columns.append(column)
        problems += [f"{path}, row {rows[i][0]}, {name}: {fault}" for i, fault in faults.items()]
    if problems:
        raise ShaftwiseError(listed(problems))
    return pl.DataFrame(columns)


def _numbers(cells: pl.Series, mark: str | None) -> tuple[pl.Series, dict[int, ValueError]]:
    # Polars takes the cells that can mean only one thing, and the rest are looked at one by one.
    plain = cells if mark == "." else cells.set(cells.str.contains(r"\."), None)
    if mark == ",":
        plain = plain.str.replace(",", ".", literal=True)
    values = plain.cast(pl.Float64, strict=False)
    others = (~values.is_finite().fill_null(False)).arg_true().to_list()
    read, faults = [], {}
    for i, cell in zip(others, cells.gather(others), strict=True):
        try:
            if (value := number(cell, mark)) is None:
                raise ValueError(f'"{cell}" is not a number. Correct it, or remove the row.')
            read.append(value)
        except ValueError as error:
            faults[i] = error
    return values.scatter(others, read) if read and not faults else values, faults


def _parquet(path: Path, wanted: set[str]) -> pl.DataFrame:
    try:
        table = pl.read_parquet(path, glob=False)
    except (OSError, pl.exceptions.PolarsError) as error:
        raise ShaftwiseError(f"{path} can't be read as Parquet ({error}). Check it.") from None
    columns = []
    for column in table.iter_columns():
        if not column.dtype.is_numeric():
            if not column.dtype.is_nested():
                columns.append(column.cast(pl.String))
        elif column_name(column.name) in wanted:
            spelled = [None if value is None else number_text(float(value)) for value in column]
            columns.append(pl.Series(column.name, spelled, pl.String))
        else:
            columns.append(column.cast(pl.Float64))
    return pl.DataFrame(columns)
