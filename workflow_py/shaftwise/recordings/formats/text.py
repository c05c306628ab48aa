"""Delimited text, plain, zipped or gzipped, parsed by Polars."""

import gzip
import zipfile
from codecs import BOM_UTF8
from collections.abc import Iterator
from dataclasses import replace
from mmap import ACCESS_READ, mmap
from pathlib import Path, PurePosixPath

import numpy as np
import polars as pl

from shaftwise.errors import ShaftwiseError
from shaftwise.recordings.axes import with_axes
from shaftwise.recordings.channel import Channel
from shaftwise.recordings.delimited import (
    SPARE,
    Dialect,
    as_numbers,
    read_columns,
    without_blank_rows,
)
from shaftwise.recordings.formats.arrays import MOST_CHANNELS
from shaftwise.recordings.formats.text_header import SPACES
from shaftwise.recordings.formats.text_layout import Layout, find_layout

LARGEST_TEXT_BYTES = 8_000_000_000
_HEAD_BYTES = 1 << 16
_BLOCK = 1 << 17

Text = bytes | mmap


def read(path: Path) -> list[Channel]:
    """A channel for each numeric column. Without a header they are named 1, 2 and so on."""
    data = _unpacked(path)
    if b"\0" in data[:_HEAD_BYTES]:
        raise ShaftwiseError(f"{path} is UTF-16 or binary, not UTF-8 text. Save it as UTF-8.")
    line_end = "\n" if b"\n" in data[:_HEAD_BYTES] else "\r"  # Excel's "CSV (Macintosh)".
    # Enough for 64 whole lines, however long they are.
    overhang = max(data.find(line_end.encode(), _HEAD_BYTES) - _HEAD_BYTES, 0)
    head = data[: _HEAD_BYTES + 64 * overhang]
    # Numbers are ASCII, so a byte of another encoding can only spoil a name.
    lines = head.decode("utf-8-sig", errors="replace").split(line_end)
    if len(head) < len(data):
        lines.pop()
    if len(lines) < 3 and len(data) > _HEAD_BYTES:
        raise ShaftwiseError(f"{path} has its samples along a row. Export one on each line.")
    layout = find_layout(lines, path)
    if len(layout.columns) > MOST_CHANNELS:
        raise ShaftwiseError(f"{path} has its samples along rows. Export one on each line.")
    dialect = replace(layout.dialect, line_end=line_end)
    if dialect.separator == SPACES:
        data, dialect = _with_tabs(data), replace(dialect, separator="\t")
    dialect = replace(dialect, quoted=_quotes_cells(data, dialect))
    cells, numbers = _sample_rows(data if isinstance(data, bytes) else path, dialect, layout, path)
    channels = with_axes(list(_channels(cells, numbers, layout)))
    # A time or row number shows whether a sample is lost. Without one, an empty row may be one.
    if not any(c.is_axis for c in channels) and (
        line := _empty_row(cells["row"], data, dialect, layout)
    ):
        refusal = (
            f"has an empty row on line {line}, which may be a lost sample. "
            "Fill it in, or remove the line if nothing is missing."
        )
        return [replace(channel, refusal=channel.refusal or refusal) for channel in channels]
    return channels


def _unpacked(path: Path) -> Text:
    too_large = ShaftwiseError(f"{path} is over 8 GB of text. Split it, or save it as Parquet.")
    if path.suffix.lower() == ".zip":
        with zipfile.ZipFile(path) as archive:
            # Finder adds a hidden twin of each file.
            members = [
                member
                for member in archive.infolist()
                if not member.is_dir() and not PurePosixPath(member.filename).name.startswith(".")
            ]
            if len(members) != 1:
                raise ShaftwiseError(f"{path} holds {len(members)} files, not one. Unpack it.")
            if members[0].file_size > LARGEST_TEXT_BYTES:
                raise too_large
            return archive.read(members[0])
    if path.suffix.lower() == ".gz":
        blocks: list[bytes] = []
        with gzip.open(path) as stream:
            while block := stream.read(1 << 24):
                blocks.append(block)
                if len(blocks) << 24 > LARGEST_TEXT_BYTES:
                    raise too_large
        return b"".join(blocks)
    if path.stat().st_size > LARGEST_TEXT_BYTES:
        raise too_large
    with path.open("rb") as stream:
        return mmap(stream.fileno(), 0, access=ACCESS_READ)


def _with_tabs(data: Text) -> bytes:
    """Turn the first space after each cell into a tab. Polars skips the spaces before a number."""
    codes, blocks = np.frombuffer(data, np.uint8), [data[:1]]
    for start in range(1, len(codes), _BLOCK):
        block = codes[start : start + _BLOCK]
        ends = (block == ord(" ")) & (codes[start - 1 : start - 1 + len(block)] > ord(" "))
        blocks.append((block - ends.view(np.uint8) * np.uint8(ord(" ") - ord("\t"))).tobytes())
    return b"".join(blocks)


def _quotes_cells(data: Text, dialect: Dialect) -> bool:
    """Whether the first quote among the samples opens a cell, and so is no inch mark."""
    start = len(BOM_UTF8) if data[: len(BOM_UTF8)] == BOM_UTF8 else 0
    for _ in range(dialect.lines_above):
        start = data.find(dialect.line_end.encode(), start) + 1
    for block in range(start, len(data), _BLOCK):  # A mapped file's own search is far slower.
        if (at := block + data[block : block + _BLOCK].find(b'"')) >= block:
            return at == start or chr(data[at - 1]) in {dialect.separator, dialect.line_end}
    return False


def _sample_rows(
    source: bytes | Path, dialect: Dialect, layout: Layout, path: Path
) -> tuple[pl.DataFrame, dict[str, pl.Series]]:
    """The filled lines down to the last number, and the values of their numeric columns."""
    numeric = [column.numeric for column in layout.columns]
    cells = without_blank_rows(
        read_columns(source, dialect, numeric), first=dialect.lines_above + 1
    )
    names = [str(i) for i, is_numeric in enumerate(numeric) if is_numeric]
    numbers = {name: as_numbers(cells[name], dialect.decimal_mark) for name in names}
    end = max(map(_filled_length, numbers.values()), default=0)  # What follows is a footer.
    if end < 2:
        raise ShaftwiseError(f"{path} has no column of numbers. Export one sample on each line.")
    cells = cells[:end]
    if cells[SPARE].count():
        line = cells.drop_nulls(SPARE)["row"][0]
        raise ShaftwiseError(
            f"{path}, line {line} has more than the {len(numeric)} columns of the other lines. "
            "Correct or remove it."
        )
    return cells, {name: values[:end] for name, values in numbers.items()}


def _filled_length(column: pl.Series) -> int:
    if not column.has_nulls():
        return len(column)
    return int(column.is_not_null().arg_true()[-1]) + 1 if column.count() else 0


def _channels(
    cells: pl.DataFrame, numbers: dict[str, pl.Series], layout: Layout
) -> Iterator[Channel]:
    for i, column in enumerate(layout.columns):
        given = cells[str(i)]
        if column.clock and (seconds := _seconds(given)) is not None:
            yield Channel(name="time", stored=seconds.to_numpy(), rate=layout.rate, unit="s")
        elif column.numeric:
            length = _filled_length(given)
            # One empty cell at the end is a cut line, not a shorter column.
            values = numbers[str(i)][: length + (length == len(cells) - 1)]
            refusal = None
            if values.has_nulls():
                at = values.is_null().arg_true()[0]
                what = f'"{given[at][:40]}", which is no number,' if given[at] else "an empty cell"
                refusal = f"has {what} on line {cells['row'][at]}. Correct that line."
            yield Channel(
                name=column.name,
                stored=values.to_numpy(),
                rate=layout.rate,
                unit=column.unit,
                refusal=refusal,
            )


def _empty_row(filled: pl.Series, data: Text, dialect: Dialect, layout: Layout) -> int | None:
    """The first line before the last filled one that is empty, and not merely for spacing."""
    if filled[0] > dialect.lines_above + 1:
        return dialect.lines_above + 1
    if filled[-1] - filled[0] < len(filled):
        return None
    lines = filled.to_numpy().astype(np.intp)
    steps = np.diff(lines)
    # Some exports leave a blank line after every sample.
    gaps = np.flatnonzero(steps > steps.min())
    if len(layout.columns) == 1:
        return int(lines[gaps[0]] + steps.min()) if len(gaps) else None
    # A row of several empty cells has separators, which a blank line lacks.
    ends = np.flatnonzero(np.frombuffer(data, np.uint8) == ord(dialect.line_end))
    for line in (line for gap in gaps for line in range(lines[gap] + 1, lines[gap + 1])):
        if dialect.separator.encode() in data[ends[line - 2] : ends[line - 1]]:
            return int(line)
    return None


def _seconds(clock: pl.Series) -> pl.Series | None:
    """Seconds since the first of these times of day. The date's spelling doesn't matter."""
    parts = clock.str.extract_groups(r"(\d+):(\d\d):(\d\d(?:[.,]\d+)?)").struct.unnest()
    hour, minute, second = (part.str.replace(",", ".").cast(pl.Float64) for part in parts)
    of_day = hour * 3600 + minute * 60 + second
    # Stamps to the whole second say nothing of a vibration record's rate.
    if of_day.has_nulls() or (second == second.floor()).all():
        return None
    return ((of_day - of_day[0]) % (12 * 3600)).round(9)
