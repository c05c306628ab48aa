"""The file of a ``listed`` split."""

import csv
from pathlib import Path

from shaftwise.errors import ShaftwiseError
from shaftwise.studies.selection import Selection


def read_listed_folds(path: Path) -> dict[str, tuple[Selection, Selection]]:
    """Each fold's training and test rows.

    The file has the columns ``fold`` and ``role`` (train or test), and any of the sheet's. A line
    selects the rows that match its other cells; a cell may list values with "|", or be empty.
    """
    try:
        lines = list(csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines()))
    except (OSError, UnicodeError) as error:
        raise ShaftwiseError(f"{path} can't be read as UTF-8 text: {error}.") from None
    folds: dict[str, tuple[Selection, Selection]] = {}
    for number, line in enumerate(lines, start=2):
        cells = {str(name).strip().lower(): str(cell or "").strip() for name, cell in line.items()}
        fold, role = cells.pop("fold", ""), cells.pop("role", "").lower()
        if not fold or role not in ("train", "test"):
            raise ShaftwiseError(
                f'{path}, row {number}: give a "fold", and a "role": train or test.'
            )
        selected = {name: cell.split("|") for name, cell in cells.items() if cell}
        folds.setdefault(fold, ([], []))[role == "test"].append(selected)
    return folds
