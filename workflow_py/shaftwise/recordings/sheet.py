"""Reading and writing the sheet that lists a study's recordings."""

import csv
import os
from collections import Counter
from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from shaftwise.errors import ShaftwiseError
from shaftwise.outputs import atomic
from shaftwise.recordings.cells import listed, read_cells
from shaftwise.recordings.columns import FORMULA, Parser, category_parser, meanings
from shaftwise.recordings.dates import day_comes_first, parse_date
from shaftwise.recordings.download import check_source
from shaftwise.recordings.sheet_marks import sheet_column
from shaftwise.recordings.sheet_row import COLUMNS
from shaftwise.recordings.sheet_row import SheetRow as SheetRow
from shaftwise.recordings.spelling import MISSING, column_name, number, number_text, readings
from shaftwise.settings import problems as described

_UNITS = {"rate_hz": {"hz": 1, "khz": 1000}, "rpm": {"rpm": 1}, "pulses_per_rev": {}}


def read_sheet(
    path: str | os.PathLike[str],
    *,
    defaults: Mapping[str, Any] | None = None,
    check_files: bool = True,
) -> list[SheetRow]:
    """The rows of a CSV or xlsx sheet, or one error that lists every problem in it.

    ``defaults`` fill empty cells and absent columns. Files are relative to the sheet.
    """
    path = Path(path)
    table = read_cells(
        path, is_header=lambda cells: "file" in map(sheet_column, cells), wanted='a "file" column'
    )
    names = _names(path, table.header)
    shared = _shared_values(path, defaults or {})
    given = [(row, cells) for row, cells in table.rows if not _is_units_row(names, cells)]
    columns = zip(*(cells for _, cells in given), strict=True)
    meant = [
        meanings(column, _parser(name, column, table.decimal_mark))
        for name, column in zip(names, columns, strict=False)
    ]
    folder = path.resolve().parent
    rows, problems = [], []
    first_row: dict[tuple[str, str | None], int] = {}
    for line, cells in given:
        where = f"{path}, row {line}"
        values = dict.fromkeys((name for name in names if name not in COLUMNS), "") | shared
        for name, meaning, cell in zip(names, meant, cells, strict=True):
            if isinstance(value := meaning[cell], ValueError):
                problems.append(f"{where}, {name}: {value}")
            elif value is not None:
                values[name] = value
        try:
            values["path"] = _place(values, folder, check_files)
        except ValueError as error:
            problems.append(f"{where}: {error}")
        further = {name: values.pop(name) for name in [*values] if name not in [*COLUMNS, "path"]}
        try:
            row = SheetRow.model_validate(
                {"file": "", **values, "conditions": further, "row": line}
            )
        except ValidationError as error:
            problems += described(error, where)
            continue
        earlier = first_row.setdefault((str(row.path or row.file), row.channel), line)
        if earlier != line and row.file:
            problems.append(f"{where}: the same file and channel as row {earlier}. Remove one.")
        rows.append(row)
    if len({row.recorded_at.tzinfo for row in rows if row.recorded_at}) > 1:
        problems.append(f"{path}, recorded_at: only some have a time zone. Give it in all or none.")
    if not given:
        problems.append(f"{path} lists no recordings. Add a row for each.")
    if problems:
        raise ShaftwiseError(listed(problems))
    return rows


def write_sheet(path: str | os.PathLike[str], rows: list[dict[str, Any]]) -> None:
    """Write rows as a CSV sheet in which a spreadsheet takes no text for a formula."""
    names = list(dict.fromkeys(name for row in rows for name in row))
    # Without the byte-order mark, Excel takes UTF-8 for the local code page.
    with atomic(path) as draft, draft.open("w", encoding="utf-8-sig", newline="") as stream:
        table: list[list[Any]] = [names, *([row.get(name) for name in names] for row in rows)]
        csv.writer(stream).writerows([_cell(value) for value in cells] for cells in table)


def _cell(value: object) -> str:
    text = number_text(value) if isinstance(value, float) else "" if value is None else str(value)
    return f"'{text}" if FORMULA.match(text) and not readings(text) else text


def _names(path: Path, header: list[str]) -> list[str]:
    names = [sheet_column(cell) for cell in header]
    absent = [name for name in COLUMNS if name not in names]
    problems = [
        f'{path} has two "{name}" columns. Rename one.'
        for name, count in Counter(names).items()
        if count > 1
    ]
    for written, name in zip(header, names, strict=True):
        # Taken for a further condition, a misspelt column would silently lose its meaning.
        if name not in COLUMNS and (near := get_close_matches(name, absent, n=1, cutoff=0.8)):
            problems.append(
                f'{path}: did you mean "{near[0]}" for the column "{written}"? '
                "Rename it so, or less like it if it is a condition of your own."
            )
    if problems:
        raise ShaftwiseError(listed(problems))
    return names


def _is_units_row(names: list[str], cells: list[str]) -> bool:
    if cells[names.index("file")].strip("-[]()"):
        return False
    return any(column_name(c) in _UNITS.get(name, ()) for name, c in zip(names, cells, strict=True))


def _shared_values(path: Path, defaults: Mapping[str, Any]) -> dict[str, Any]:
    values = {}
    for key, given in defaults.items():
        text = _cell(given)
        value = meanings([text], _parser(sheet_column(key), [text], None if "," in text else "."))[
            text
        ]
        if isinstance(value, ValueError):
            raise ShaftwiseError(f"The default {key} for {path}: {value}")
        if value is not None:
            values[sheet_column(key)] = value
    return values


def _parser(name: str, column: Sequence[str], mark: str | None) -> Parser:
    if name in _UNITS:
        return partial(_quantity, units=_UNITS[name], mark=mark)
    if name == "recorded_at":
        day_first = day_comes_first(column)
        return lambda text: (
            None if text.lower() in MISSING else parse_date(text, day_first=day_first)
        )
    plain: dict[str, Parser] = {"tach_kind": column_name, "sha256": str.lower}
    plain |= dict.fromkeys(["file", "url", "unit"], str)
    return plain.get(name) or category_parser(name, mark)


def _quantity(text: str, *, units: dict[str, int], mark: str | None) -> float | None:
    if text.lower() in MISSING:
        return None
    numeral = text.rstrip("HKMPRZhkmprz")
    scale = {"": 1, **units}.get(text[len(numeral) :].lower())
    if scale is None or (value := number(numeral, mark)) is None:
        raise ValueError(f'"{text}" is not a number. Write the number alone.')
    return value * scale


def _place(values: dict[str, Any], folder: Path, check_files: bool) -> Path | None:
    """Where a row's file lies, or None if it is downloaded."""
    if not (file := values.get("file")):
        raise ValueError('"file" is empty. Name a file, or remove the row.')
    if "url" in values:
        check_source(file, url=values["url"], sha256=values.get("sha256"))
        return None
    path = folder / file
    if "\\" in file and not os.path.isfile(path):  # noqa: PTH113
        path = folder / file.replace("\\", "/")
    # Unlike Path.is_file, this doesn't raise for a name that is too long.
    if check_files and not os.path.isfile(path):  # noqa: PTH113
        raise ValueError(
            f'there is no file "{file}" in {folder}. '
            "Check its name, letter case and ending; paths are relative to the sheet."
        )
    return path
