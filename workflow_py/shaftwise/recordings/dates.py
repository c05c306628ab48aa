"""Dates as sheets and file names spell them. Day and month are never told apart by guessing."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime

_YEAR_LAST = re.compile(r"(?<![\d:./-])(\d{1,2})([./-])(\d{1,2})\2(\d{4}|\d{2})(?!\d)")
_STAMP = re.compile(
    r"(?<!\d)((?:19|20)\d\d)([-_./]?)(\d\d)\2(\d\d)"
    r"(?:[-_. T]{0,3}(\d\d)[-_.:h]?(\d\d)(?:[-_.:m]?(\d\d))?)?(?!\d)"
)
_REMEDY = "Write it as year-month-day, such as 2024-03-25 14:30."


def day_comes_first(cells: Iterable[str]) -> bool | None:
    """Whether a column's dates are day first, or None if they don't settle it."""
    orders = set()
    dates = (cell for cell in cells if not cell[:4].isdigit())  # Not those that start with a year.
    for found in filter(None, map(_YEAR_LAST.search, dates)):
        if int(found[3]) > 12:
            orders.add(False)
        elif int(found[1]) > 12 or found[2] == ".":  # No country writes month.day.year.
            orders.add(True)
    return orders.pop() if len(orders) == 1 else None


def parse_date(text: str, *, day_first: bool | None) -> datetime:
    """The moment in a cell, in UTC if it names a zone. Raises ValueError with the remedy."""
    if not text.strip("0123456789.,") and text.count(".") < 2:
        if stamped := _STAMP.fullmatch(text) and date_in_name(text):
            return stamped
        raise ValueError(f'"{text}" is a number, not a date. {_REMEDY}')
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        moment = _spelled_date(text, day_first)
    return moment.astimezone(UTC) if moment.tzinfo else moment


def _spelled_date(text: str, day_first: bool | None) -> datetime:
    from dateutil import parser

    if _STAMP.fullmatch(text) and (stamped := date_in_name(text)):
        return stamped
    if found := _YEAR_LAST.search(text):
        if len(found[4]) == 2 and found[2] != ".":
            raise ValueError(f'"{text}" has no four-digit year. {_REMEDY}')
        if day_first is None and int(found[1]) != int(found[3]):
            raise ValueError(f'"{text}" could be day first or month first. {_REMEDY}')
    plain = re.sub(r"(\d+)年(\d+)月(\d+)日", r"\1-\2-\3 ", text)
    # dateutil reads "UTC+2" the POSIX way, as two hours behind.
    plain = re.sub(r"(?:UTC|GMT)(?=[+-]\d)", "", plain)
    try:
        # dateutil fills in what is missing from `default`, so two defaults expose a partial date.
        one, other = (
            parser.parse(plain, default=default, dayfirst=bool(found and day_first), tzinfos=_zone)
            for default in (datetime(2000, 1, 1), datetime(2004, 3, 2))
        )
    except (ValueError, OverflowError):
        raise ValueError(f'"{text}" is not a date that can be read. {_REMEDY}') from None
    if one != other:
        raise ValueError(f'"{text}" lacks a year, month or day. {_REMEDY}')
    return one


def _zone(name: str | None, offset: int | None) -> int | None:
    if name and offset is None:
        raise ValueError("an abbreviation such as CST names several zones")
    return offset


def date_in_name(name: str) -> datetime | None:
    """The one year-first date, with its time, in a file's name.

    >>> str(date_in_name("fault_20170926180904_51200.csv"))
    '2017-09-26 18:09:04'
    """
    if len(stamps := _STAMP.findall(name)) != 1:
        return None
    year, _, month, day, hour, minute, second = stamps[0]
    try:
        date = datetime(int(year), int(month), int(day))
        return date.replace(hour=int(hour or 0), minute=int(minute or 0), second=int(second or 0))
    except ValueError:
        return None
