"""Recognising units in headers, and telling two spellings of one unit from two units."""

import re
import unicodedata

SECONDS = {"s": 1.0, "ms": 1e-3, "us": 1e-6, "ns": 1e-9, "min": 60.0, "h": 3600.0}
"""Seconds in each unit of time."""

_SPELLINGS = {
    "s": "sec secs second seconds 秒",
    "ms": "msec millisecond milliseconds",
    "us": "usec microsecond microseconds",
    "g": "gs g's gn",
    "v": "volt volts",
    "mv": "millivolt millivolts",
    "n": "newton newtons",
    "m/s2": "m/s/s m/sec2 ms-2 m/ss",
    "in/s": "ips in/sec",
    "rpm": "1/min r/min u/min",
}
_USUAL = {other: unit for unit, others in _SPELLINGS.items() for other in others.split()}
_KNOWN = {*SECONDS, *_SPELLINGS, "hz", "khz", "mg", "m/s", "mm/s", "mm/s2", "in/s2", "mm", "um"}
_KNOWN |= {"mil", "mils", "pa", "nm", "counts", "db", "°c", "%", "eu"}


def usual_unit(unit: str) -> str:
    """One lower-case spelling for each unit.

    >>> usual_unit("m/s²"), usual_unit("[m/s^2]"), usual_unit("Volts")
    ('m/s2', 'm/s2', 'v')
    """
    plain = unicodedata.normalize("NFKC", unit).casefold().replace("μ", "u").replace("−", "-")
    plain = re.sub(r"[\s^*·()\[\]]", "", plain)
    return _USUAL.get(plain, plain)


def is_unit(text: str) -> bool:
    """Whether a header cell is a unit and no name."""
    return usual_unit(text) in _KNOWN or bool(re.fullmatch(r"[(\[].*[)\]]", text))


def split_unit(header: str) -> tuple[str, str | None]:
    """A header's name, and the unit in brackets after it.

    >>> split_unit("Time (ms)"), split_unit("Motor (drive end)"), split_unit("acc[0]")
    (('Time', 'ms'), ('Motor (drive end)', None), ('acc[0]', None))
    """
    found = re.fullmatch(r"(.+?)([(\[（/])([^()\[\]（）]+)[)\]）]?", header)
    # Square brackets hold a unit, however unusual, unless they hold an index.
    bracketed = found and found[2] == "[" and header.endswith("]") and not found[3].isdigit()
    if found and (bracketed or usual_unit(found[3]) in _KNOWN):
        return found[1].strip(), found[3].strip()
    return header, None
