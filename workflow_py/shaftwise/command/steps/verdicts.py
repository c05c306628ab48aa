"""The step that joins a study's diagnoses with its sheet, and follows them over time."""

from pathlib import Path

import polars as pl

from shaftwise.command.steps.facts import KEY
from shaftwise.diagnosis.settings import DiagnosisSettings
from shaftwise.diagnosis.trend import trend
from shaftwise.features.columns import read_table, write_table


def verdicts(inputs: list[Path], outputs: list[Path], *, settings: DiagnosisSettings) -> None:
    recordings, *batches = map(read_table, inputs)
    found = pl.concat(batches)
    described = recordings.drop(set(found.columns) - set(KEY), "sheet_row", strict=False)
    diagnoses = described.join(found, [*KEY], nulls_equal=True, maintain_order="left")
    write_table(outputs[0], diagnoses)
    write_table(outputs[1], trend(diagnoses, settings))
