"""What the first lines of a delimited text file say about the rest."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from shaftwise.errors import ShaftwiseError
from shaftwise.recordings.channel import Rate
from shaftwise.recordings.delimited import Dialect
from shaftwise.recordings.formats.text_header import (
    SPACES,
    header_cells,
    headings,
    split,
    stated_rate,
)
from shaftwise.recordings.formats.text_start import NUMBER, first_sample
from shaftwise.recordings.spelling import MISSING, readings
from shaftwise.recordings.units import split_unit

_SAMPLE_LINES = 40
_DATE = re.compile(r"\d{1,4}([./-])\d{1,2}\1\d{1,4}")
_NUMBER_LIKE = re.compile(r"[(+−-]?[.,]?\d")
_COMMA_NUMBER = re.compile(r"[+−-]?\d+(?:,\d+)?(?:[eE][+-]?\d+)?")
_CLOCK = re.compile(r"\d:\d\d:\d\d")


@dataclass(frozen=True)
class Column:
    """One column's heading."""

    name: str
    unit: str | None
    numeric: bool
    clock: bool
    """Its cells are times of day, with or without a date."""


@dataclass(frozen=True)
class Layout:
    """How to parse the lines of numbers."""

    dialect: Dialect
    columns: list[Column]
    rate: Rate | None
    """As stated in the preamble."""


def find_layout(lines: list[str], path: Path) -> Layout:
    """Work out the layout from the last of these lines, which lie beyond any preamble."""
    late = [line for line in lines[-10 * _SAMPLE_LINES :] if re.search(r"\d", line)]
    sample = late[len(late) // 2 :: len(late) // (2 * _SAMPLE_LINES) + 1]
    separator = _separator(sample, lines, path)
    rows = [cells for line in sample if any(map(NUMBER.fullmatch, cells := split(line, separator)))]
    if not rows:
        raise ShaftwiseError(
            f"{path} has no rows of numbers. Export the waveform with one sample on each line."
        )
    width = Counter(map(len, rows)).most_common(1)[0][0]
    by_column = list(zip(*(row for row in rows if len(row) == width), strict=True))
    numeric = [i for i, cells in enumerate(by_column) if _mostly(NUMBER.fullmatch, cells)]
    start = first_sample(lines, separator, numeric, rows, path)
    above = [header_cells(line, separator, width) for line in lines[:start]]
    above = [cells for cells in above if any(cells)]
    first = split(lines[start], separator)
    filled = max(i + 1 for i, cell in enumerate(first) if cell or i in numeric)
    names, units = headings(above, filled)
    columns = []
    for i in range(max(width, len(first))):
        name, unit = split_unit(names[i] if i < len(names) and names[i] else str(i + 1))
        stated = units[i].strip("()[]- ") if i < len(units) else ""
        # The first line counts too: a shorter column, such as pulse times, ends early.
        cells = [*first[i : i + 1], *(by_column[i] if i < width else [])]
        clock = _mostly(_CLOCK.search, cells)
        # Numbers with units or brackets make a faulty channel, not a column of remarks.
        numbers = _mostly(_NUMBER_LIKE.match, cells) and not _mostly(_DATE.match, cells)
        # A unit such as m/s² that was not saved as UTF-8 is unknown, so that a sheet can give it.
        unit = None if "\ufffd" in (stated or unit or "") else stated or unit
        columns.append(Column(name, unit, numbers and not clock, clock))
    comma = _has_decimal_comma([by_column[i] for i in numeric], path)
    if separator == "," and above:
        _check_not_split_at_decimals(above[-1], first, path)
    dialect = Dialect(separator=separator, decimal_mark="," if comma else ".", lines_above=start)
    return Layout(dialect, columns, stated_rate(lines[:start]))


def _separator(sample: list[str], lines: list[str], path: Path) -> str:
    def in_most(character: str) -> bool:
        return 2 * sum(character in line for line in sample) > len(sample)

    if found := next((character for character in ";\t|" if in_most(character)), None):
        return found
    words = [line.replace('"', "").split() for line in sample]
    with_comma = [line for line in words if "," in "".join(line)]
    if not with_comma:
        return SPACES if 2 * sum(len(line) > 1 for line in words) > len(words) else ";"
    if any(line.count('"') > 2 for line in sample):
        return ","
    if not all(_COMMA_NUMBER.fullmatch(word) for line in with_comma for word in line):
        return "," if in_most(",") else ";"
    if any(len(line) > 1 for line in with_comma):
        return SPACES
    # Lines such as 12,5 are one column with a decimal comma, or two of whole numbers.
    text = "\n".join(lines)
    if len(with_comma) < len(words) or re.search(r'(?m)^"?(-0,|\d+,0\d|-?\d+,\d+[eE"])', text):
        return ";"
    if re.search(r"(?m)^-?\d+,-\d", text):
        return ","
    if headers := [line for line in lines if re.search(r"[^\W\d]", line)]:
        return "," if "," in headers[-1] else ";"
    raise ShaftwiseError(
        f'{path}: "{sample[0].strip()}" could be one number with a decimal comma, or two whole '
        "numbers. Add a first line that names the column or columns."
    )


def _mostly(matches: Callable[[str], object], cells: Sequence[str]) -> bool:
    filled = [cell for cell in cells if cell.lower() not in MISSING]
    return 2 * sum(bool(matches(cell)) for cell in filled) > len(filled)


def _has_decimal_comma(columns: list[tuple[str, ...]], path: Path) -> bool:
    marked = {mark: [c for cells in columns for c in cells if mark in c] for mark in ".,"}
    if marked["."] and marked[","]:
        raise ShaftwiseError(
            f'{path} has numbers with a point and with a comma, such as "{marked[","][0]}". '
            "Export it with one decimal mark and no thousands separators."
        )
    for cells in columns:
        doubtful = [cell for cell in cells if not cell.lstrip("+-").isdigit() and cell]
        whole = [cell for cell in cells if len(cell.lstrip("+-")) == 3 and cell not in doubtful]
        if doubtful and whole and all(len(set(readings(c).values())) == 2 for c in doubtful):
            raise ShaftwiseError(
                f'{path}: "{doubtful[0]}" beside "{whole[0]}" may have a thousands separator. '
                "Export the numbers without one."
            )
    return bool(marked[","])


def _check_not_split_at_decimals(last_above: list[str], first: list[str], path: Path) -> None:
    if 2 * len(last_above) == len(first) > 2 and all(cell.isdigit() for cell in first[1::2]):
        raise ShaftwiseError(
            f"{path} has twice as many columns as names, so its commas seem to be both separators "
            "and decimal marks. Export it with semicolons, or with decimal points."
        )
