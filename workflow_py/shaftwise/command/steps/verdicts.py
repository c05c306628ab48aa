"""The step that joins a study's diagnoses with its sheet, and follows them over time."""

from pathlib import Path

import polars as pl

from shaftwise.diagnosis.settings import DiagnosisSettings
from shaftwise.diagnosis.trend import trend
from shaftwise.features.columns import read_table, write_table


def verdicts(inputs: list[Path], outputs: list[Path], *, settings: DiagnosisSettings) -> None:
    recordings, *batches = map(read_table, inputs)
    found, key = pl.concat(batches), ["file", "channel"]
    described = recordings.drop(set(found.columns) - set(key), "sheet_row", strict=False)
    diagnoses = described.join(found, key, nulls_equal=True, maintain_order="left")
    write_table(outputs[0], diagnoses)
    write_table(outputs[1], trend(diagnoses, settings))
