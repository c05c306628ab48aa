"""Choosing rows by the values in their columns."""

from collections.abc import Callable, Iterable
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator

from shaftwise.errors import ShaftwiseError, suggestion
from shaftwise.models.labels import label_key
from shaftwise.recordings.sheet_marks import sheet_column

Column = Annotated[str, AfterValidator(sheet_column)]
"""A column's name, spelt as the sheet's reader spells it."""


def comparable(value: object) -> str:
    """A value as it is matched: as a label is, and with 30.0 equal to 30."""
    try:
        return repr(float(str(value)))
    except ValueError:
        return label_key(str(value))


def as_list(given: Any) -> Any:
    return given if isinstance(given, list | tuple) else [given]


def _alternatives(given: Any) -> Any:
    return [
        {
            sheet_column(str(column)): [str(value) for value in as_list(values)]
            for column, values in alternative.items()
        }
        if isinstance(alternative, dict)
        else alternative
        for alternative in as_list(given)
    ]


Selection = Annotated[list[dict[str, list[str]]], BeforeValidator(_alternatives)]
"""Columns and the values they may have. A list of such selects the rows that match any."""


def matches_any(value: object, wanted: list[str]) -> bool:
    """An empty cell matches nothing, not even "none"."""
    return value is not None and comparable(value) in map(comparable, wanted)


def selects(selection: Selection, value_of: Callable[[str], object]) -> bool:
    """Whether a row, given as a look-up of its columns, is selected."""
    return any(
        all(matches_any(value_of(column), values) for column, values in alternative.items())
        for alternative in selection
    )


def columns_of(selection: Selection) -> list[str]:
    return sorted({column for alternative in selection for column in alternative})


def require_present(selection: Selection, values_in: Callable[[str], Iterable[object]]) -> None:
    """Raise if a value occurs in no row, since a misspelt one would silently select nothing."""
    for column in columns_of(selection):
        present = {
            comparable(value): str(value) for value in values_in(column) if value is not None
        }
        for value in {value for alternative in selection for value in alternative.get(column, [])}:
            if comparable(value) not in present:
                raise ShaftwiseError(
                    f'no row has the {column} "{value}". {suggestion(value, present.values())}'
                )
