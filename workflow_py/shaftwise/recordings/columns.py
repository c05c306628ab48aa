"""What the cells of one column of a sheet mean. Each distinct cell is looked at once."""

import re
import unicodedata
from collections.abc import Callable, Mapping
from typing import Any

from shaftwise.recordings.spelling import number, number_text

Parser = Callable[[str], Any]

FORMULA = re.compile(r"'*[=+@-]")
"""A spreadsheet runs a cell that starts so, unless an apostrophe is put before it."""
_SPREADSHEET_ERRORS = {"#REF!", "#VALUE!", "#DIV/0!", "#NAME?", "#NUM!", "#N/A"}
# Between digits a gap keeps two numbers apart, and before a digit a hyphen may be a minus.
_GAP = re.compile(r"[\0\u200b\ufeff]|(?<![\d\s_])[\s_]+|[\s_]+(?![\d\s_])|(?<=[^\W\d])-(?=[^\W\d])")


def meanings(counts: Mapping[str, int], parse: Parser) -> dict[str, Any]:
    """For each distinct cell, commonest first: its value, None if empty, or a ValueError."""
    meant: dict[str, Any] = {}
    for cell in sorted(counts, key=counts.__getitem__, reverse=True):
        text = cell[1:] if cell.startswith("'") and FORMULA.match(cell) else cell
        try:
            if text in _SPREADSHEET_ERRORS:
                raise ValueError(f"{text} is a spreadsheet error. Correct the formula.")
            meant[cell] = parse(text) if text else None
        except ValueError as error:
            meant[cell] = error
    return meant


def folded(text: str) -> str:
    """A label without regard to letter case or spacing.

    >>> folded("Inner race") == folded("inner_race"), folded("1 2") == folded("12")
    (True, False)
    """
    return _GAP.sub("", unicodedata.normalize("NFKC", text).casefold()).rstrip(".")


def category_parser(name: str, mark: str | None) -> Parser:
    """Gives each value the spelling it first came in, so that "Inner race" is "inner_race"."""
    spellings: dict[str, str] = {}

    def parse(text: str) -> str | None:
        if text.lower() in {"n/a", "nan"}:
            return None
        if name in {"speed", "load", "level"} and (value := number(text, mark)) is not None:
            return number_text(value)
        # Other numerals may be names: part 1.10 is not part 1.1, nor is 007 the same as 7.
        if re.fullmatch(r"-?\d+[.,]\d+", text):
            text = re.sub(r"\.00?$", "", text.replace(",", ".") if mark == "," else text)
        text = " ".join(text.split())
        return spellings.setdefault(folded(text), unicodedata.normalize("NFC", text))

    return parse
