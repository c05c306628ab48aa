"""Where a study's rows come from: a sheet of recordings, or a ready feature table."""

from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from shaftwise.settings import Settings
from shaftwise.studies.selection import Column, Selection


class RecordingsSource(Settings):
    """A sheet with a row for each channel of a recording."""

    sheet: Path
    defaults: dict[str, Any] = Field(default_factory=dict)
    select: Selection = Field(default_factory=list)
    label: str = "label"
    rename: dict[str, str] = Field(default_factory=dict)
    skip_bad: bool = False


class TableSource(Settings):
    """A feature table: a MAT file, a sheet with a row for each example, or scikit-learn's Iris."""

    sklearn: Literal["iris"] | None = None
    file: str | None = None
    url: str | None = None
    sha256: str | None = Field(default=None, pattern="^[0-9a-f]{64}$")
    features: str | list[str] | None = None
    label: str = "label"
    conditions: dict[Column, str] = Field(default_factory=dict)
    rename: dict[Column, dict[str, str]] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _one_origin(self) -> Self:
        if (self.sklearn is None) == (self.file is None):
            raise ValueError('give either "file" or "sklearn".')
        if (self.url is None) != (self.sha256 is None):
            raise ValueError('"url" and "sha256" go together. Give both.')
        return self
