"""Recognising a sheet and its columns. A command on one recording imports no more than this."""

import csv
import os
import re
from pathlib import Path

from shaftwise.recordings.cells import HEADER_WITHIN_ROWS, SEPARATORS, WORKBOOKS
from shaftwise.recordings.spelling import column_name

_OTHER_NAMES = {
    **dict.fromkeys(["filename", "file_name"], "file"),
    **dict.fromkeys(["sample_rate", "sample_rate_hz", "sampling_rate", "fs"], "rate_hz"),
}
_FILE_NAME = re.compile(r"\.[a-zA-Z]\w{1,6}\s*$|\.\d+\.\d+\.\d+\.")


def sheet_column(header: str) -> str:
    """The column that a header cell means.

    >>> sheet_column("Sample rate (Hz)")
    'rate_hz'
    """
    name = column_name(header) or header
    if (bare := column_name(re.split(r"[(\[（]", header)[0])) in {"speed", "load", "level"}:
        return bare
    return _OTHER_NAMES.get(name, name)


def is_sheet(path: str | os.PathLike[str]) -> bool:
    """Whether a file is a sheet and no recording: it has a "file" column with a file under it."""
    path = Path(path)
    if path.suffix.lower() in WORKBOOKS:
        return True
    if path.suffix.lower() not in {".csv", ".tsv", ".txt"}:
        return False
    try:
        with path.open(encoding="utf-8-sig", errors="replace") as stream:
            lines = stream.read(1 << 16).splitlines()[: 2 * HEADER_WITHIN_ROWS]
    except OSError:
        return False
    lines = [line for line in lines if line.strip(SEPARATORS + " ")]
    headers = [at for at, line in enumerate(lines) if "file" in line.lower()]
    for at, separator in ((at, separator) for at in headers for separator in SEPARATORS):
        header, *below = csv.reader(lines[at : at + 3], delimiter=separator, skipinitialspace=True)
        if "file" in (names := [sheet_column(cell) for cell in header]):
            column = names.index("file")
            for cell in (cells[column] for cells in below if len(cells) > column):
                if _FILE_NAME.search(cell) or os.path.isfile(path.parent / cell):  # noqa: PTH113
                    return True
    return False
