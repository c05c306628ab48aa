"""What the cells of one column of a sheet mean. Each distinct cell is looked at once."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any

from shaftwise.recordings.spelling import number, number_text

Parser = Callable[[str], Any]

FORMULA = re.compile(r"'*[=+@-]")
"""A spreadsheet runs a cell that starts so, unless an apostrophe is put before it."""
_SPREADSHEET_ERROR = re.compile(r"#(REF!|VALUE!|DIV/0!|NAME\?|NUM!|N/A)")


def meanings(column: Iterable[str], parse: Parser) -> dict[str, Any]:
    """For each distinct cell, commonest first: its value, None if empty, or a ValueError."""
    meant: dict[str, Any] = {}
    for cell, _ in Counter(column).most_common():
        text = cell[1:] if cell.startswith("'") and FORMULA.match(cell) else cell
        try:
            if _SPREADSHEET_ERROR.fullmatch(text):
                raise ValueError(f"{text} is a spreadsheet error. Correct the formula.")
            meant[cell] = parse(text) if text else None
        except ValueError as error:
            meant[cell] = error
    return meant


def category_parser(name: str, mark: str | None) -> Parser:
    """Gives each value the spelling it first came in, so that "Healthy" is no new class."""
    spellings: dict[str, str] = {}

    def parse(text: str) -> str | None:
        if text.lower() in {"n/a", "nan"}:
            return None
        if name in {"speed", "load", "level"} and (value := number(text, mark)) is not None:
            return number_text(value)
        # Other numerals may be names: part 1.10 is not part 1.1, nor is 007 the same as 7.
        if re.fullmatch(r"-?\d+[.,]\d+", text):
            text = re.sub(r"\.00?$", "", text.replace(",", ".") if mark == "," else text)
        folded = " ".join(unicodedata.normalize("NFKC", text).casefold().split()).rstrip(".")
        return spellings.setdefault(folded, unicodedata.normalize("NFC", text))

    return parse
