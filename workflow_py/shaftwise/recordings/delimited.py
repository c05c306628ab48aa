"""The rows of a delimited text file, parsed by Polars."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

SPARE = "spare"
"""The column that catches a cell beyond the last."""
_PADDING = ' \t\r"\xa0\x1a'
# A point that is not the decimal mark is spoilt, so that it can't pass for one.
_RESPELT = {".": {}, ",": {",": ".", ".": "?"}, None: {".": "?"}}


@dataclass(frozen=True, kw_only=True)
class Dialect:
    """How a file's rows are written."""

    separator: str
    decimal_mark: str | None
    lines_above: int = 0
    line_end: str = "\n"
    quoted: bool = False
    """Whether quotes may hold a separator in."""


def read_columns(source: Path | bytes, dialect: Dialect, numeric: Sequence[bool]) -> pl.DataFrame:
    """A row for each line, in columns named 0, 1 and so on and ``SPARE``. An empty cell is null.

    Numeric columns are Float64 if they hold plain numbers alone. Otherwise they are trimmed text
    like the rest, for ``as_numbers``.
    """
    options: dict[str, Any] = {
        "has_header": False,
        "separator": dialect.separator,
        "decimal_comma": dialect.decimal_mark == ",",
        "skip_lines": dialect.lines_above,
        "eol_char": dialect.line_end,
        "quote_char": '"' if dialect.quoted else None,
        "encoding": "utf8-lossy",
        "glob": False,
    }
    types = {str(i): pl.Float64 if wanted else pl.String for i, wanted in enumerate(numeric)}
    try:
        columns = pl.read_csv(source, schema=types, **options).get_columns()
        columns.append(pl.Series(SPARE, dtype=pl.Null).clear(len(columns[0])))
    except (pl.exceptions.ComputeError, pl.exceptions.SchemaError):
        texts = dict.fromkeys([*types, SPARE], pl.String)
        ragged = pl.scan_csv(
            source, schema=texts, missing_columns="insert", truncate_ragged_lines=True, **options
        )
        columns = ragged.collect().get_columns()
    return pl.DataFrame([_trimmed(c) if c.dtype == pl.String else c for c in columns])


def _trimmed(cells: pl.Series) -> pl.Series:
    text = pl.first().str.strip_chars(_PADDING)
    return cells.rechunk().to_frame().select(pl.when(text != "").then(text)).to_series()


def as_numbers(cells: pl.Series, mark: str | None) -> pl.Series:
    """Float64, with null for a cell that is no plain number under this decimal mark."""
    if cells.dtype != pl.String:
        return cells
    return cells.str.replace_many({"−": "-", **_RESPELT[mark]}).cast(pl.Float64, strict=False)


def without_blank_rows(table: pl.DataFrame, *, first: int) -> pl.DataFrame:
    """The filled rows, each with its number, counted from ``first``, in the column ``row``."""
    numbered = table.with_row_index("row", first)
    if not all(table.null_count().row(0)):
        return numbered
    return numbered.filter(~pl.all_horizontal(pl.exclude("row").is_null()))
