"""Where a text file's header ends and its samples begin."""

import re
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from shaftwise.errors import ShaftwiseError
from shaftwise.recordings.formats.text_header import split
from shaftwise.recordings.spelling import MISSING, readings
from shaftwise.recordings.units import is_unit

NUMBER = re.compile(r"(?!\d+\.\d\d?\.)[+−-]?(?:\d[\d.,]*|[.,]\d+)(?:[eE][+-]?\d+)?")
_NO_VALUE = re.compile(r"[+-]?(inf|infinity|nan)|#\S+[!?]", re.IGNORECASE)
_AMONG_WORDS = re.compile(r"([^\d:=]*?)([+−-]?\d+(?:[.,](\d+))?)([^\d:=]*|\s*m+/s\^?2)")
_HEDGES = {"about", "approx", "approximately", "around", "ca", "circa", "est", "roughly"}


def first_sample(
    lines: list[str], separator: str, numeric: list[int], late: list[list[str]], path: Path
) -> int:
    """Where the data starts. Damaged first samples count, so as to be reported and not dropped.

    ``numeric`` gives the places of the numeric columns, and ``late`` some rows that are samples.
    """
    damaged_since = None
    for at, line in enumerate(lines):
        cells = split(line, separator)
        values = [cells[i] if i < len(cells) else "" for i in numeric]
        # A blank line may be for spacing, but a writer puts "" only for an empty cell.
        if not "".join(values).strip("-") and line.strip() != '""':
            continue
        plain = [bool(NUMBER.fullmatch(value)) for value in values]
        spoilt = [_is_spoilt(value, beside_number=any(plain)) for value in values]
        if len(late[0]) == 1:
            spoilt[0] |= len(cells) == 1 and _is_sample_with_words(values[0], late)
        # Two cells may be a setting and its value; more, led by a number, are a sample.
        sample_like = all(spoilt) or (plain[0] and len(late[0]) > 2)
        is_header = _numbers_the_columns(cells, late)
        if cells == ["0"] and not any(map(str.strip, lines[:at])):
            is_header = _zero_is_header(lines[at + 1 :], path)
        if is_header or not sample_like:
            damaged_since = None
        elif all(plain):
            return at if damaged_since is None else damaged_since
        elif damaged_since is None:
            damaged_since = at
    raise ShaftwiseError(f"{path} has no line of plain numbers. Export it without units or gaps.")


def _is_spoilt(cell: str, *, beside_number: bool) -> bool:
    """Whether a cell is a number, or what is left of one, and so no heading."""
    if cell.lower() in MISSING or _NO_VALUE.fullmatch(cell):
        return True
    has_letters = re.search(r"[^\W\d]", re.sub(r"\d[eE]", "", cell))
    return bool(re.search(r"\d", cell)) and (beside_number or not has_letters)


def _is_sample_with_words(cell: str, late: list[list[str]]) -> bool:
    """Whether a cell of the only column is like "about 708.8" or "0.25 g", and unlike "Pump 3"."""
    if not (found := _AMONG_WORDS.fullmatch(cell)):
        return False
    before, numeral, decimals, after = found.groups("")
    if before.lower().strip(". ") in _HEDGES:
        return True
    # Otherwise it must be written as the samples are, and lie among them.
    samples = [row[0] for row in late]
    if len(decimals) not in {len(re.split(r"[.,]|$", sample)[1]) for sample in samples}:
        return False
    [value], values = _values([numeral]), _values(samples)
    among = len(values) > 0 and abs(value - values.mean()) <= np.ptp(values)
    return bool(among and (decimals or (not before and is_unit(after))))


def _numbers_the_columns(cells: list[str], late: list[list[str]]) -> bool:
    """Whether a line is a header such as 0,1,2, which pandas writes above an unnamed array."""
    indexed = not cells[0]
    given = cells[indexed:]
    counts = any(given == [str(start + i) for i in range(len(given))] for start in (0, 1))
    if not counts or len(cells) < 2:
        return False
    last = [row[-1] for row in late]
    # Two whole numbers could well be a sample.
    return indexed or len(cells) > 2 or not _all_whole(last) or _keep_off_zero(last)


def _zero_is_header(below: list[str], path: Path) -> bool:
    """Whether a first line "0" is the name that pandas gives a column, and no sample."""
    cells = [cell for line in below if NUMBER.fullmatch(cell := line.strip())]
    if _keep_off_zero(cells[:200]):
        return True
    if len(cells) < 2 or any(_all_whole([cell]) for cell in cells):
        return False
    # The writer would have put 0.0 for a sample if it keeps trailing zeros, or if it is Python,
    # whose floats have more digits than a spreadsheet's 15, or just those that a float32 needs.
    mantissas = [re.split("[eE]", cell)[0] for cell in cells[:500]]
    digits = max(len(re.sub(r"\D", "", mantissa).lstrip("0")) for mantissa in mantissas)
    values = _values(cells[:500])
    single = digits > 7 and all(float(str(np.float32(value))) == value for value in values)
    if digits > 15 or single or any(mantissa.endswith("0") for mantissa in mantissas):
        return True
    if digits == 15:
        return False
    raise ShaftwiseError(
        f'{path}: the first line, "0", could be a sample or the header that pandas writes. '
        "Write it as 0.0 if it is a sample, or else as a name."
    )


def _all_whole(cells: list[str]) -> bool:
    return all(cell.lstrip("+−-").isdigit() for cell in cells)


def _keep_off_zero(cells: list[str]) -> bool:
    values = _values(cells)
    return len(values) > 20 and bool(np.abs(values).min() > np.ptp(values))


def _values(cells: list[str]) -> NDArray[np.float64]:
    return np.array([min(found.values(), key=abs) for cell in cells if (found := readings(cell))])
