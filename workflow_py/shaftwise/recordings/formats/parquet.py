"""Parquet files, through Polars."""

from pathlib import Path

import polars as pl

from shaftwise.recordings.channel import Channel, without_empty_end
from shaftwise.recordings.formats.arrays import channels_of


def read(path: Path) -> list[Channel]:
    """A channel for each numeric column. A column of moments or durations is their time."""
    arrays = {}
    for column in pl.read_parquet(path, glob=False).iter_columns():
        if column.dtype.is_temporal() and column.n_unique() > 1:
            arrays["time (s)"] = (column - column[0]).dt.total_nanoseconds().to_numpy() / 1e9
        elif column.dtype.is_numeric() or column.dtype == pl.Boolean:
            values = (column if column.dtype.is_float() else column.cast(pl.Float64)).to_numpy()
            arrays[column.name] = without_empty_end(values) if column.has_nulls() else values
    return channels_of(arrays, path)
