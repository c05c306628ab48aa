"""Choosing rows by the values in their columns."""

from collections.abc import Callable
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator

from shaftwise.recordings.sheet_marks import sheet_column

Column = Annotated[str, AfterValidator(sheet_column)]
"""A column's name, spelt as the sheet's reader spells it."""


def comparable(value: object) -> str:
    """A value as it is matched: without letter case, and with 30.0 equal to 30."""
    text = str(value).strip().casefold()
    try:
        return repr(float(text))
    except ValueError:
        return text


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


def selects(selection: Selection, value_of: Callable[[str], object]) -> bool:
    """Whether a row, given as a look-up of its columns, is selected."""
    return any(
        all(
            comparable(value_of(column)) in map(comparable, values)
            for column, values in alternative.items()
        )
        for alternative in selection
    )


def columns_of(selection: Selection) -> list[str]:
    return sorted({column for alternative in selection for column in alternative})
