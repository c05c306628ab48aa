"""Delimited text, plain, zipped or gzipped, parsed by Polars."""

import gzip
import zipfile
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np
import polars as pl

from shaftwise.errors import ShaftwiseError
from shaftwise.recordings.axes import with_axes
from shaftwise.recordings.channel import Channel, without_empty_end
from shaftwise.recordings.formats.arrays import MOST_CHANNELS
from shaftwise.recordings.formats.text_header import SPACES
from shaftwise.recordings.formats.text_layout import Column, Layout, find_layout

LARGEST_TEXT_BYTES = 8_000_000_000
_HEAD_BYTES = 1 << 16
_BLOCK = 1 << 17


def read(path: Path) -> list[Channel]:
    """A channel for each numeric column. Without a header they are named 1, 2 and so on."""
    data = _unpacked(path)
    if b"\0" in data[:_HEAD_BYTES]:
        raise ShaftwiseError(f"{path} is UTF-16 or binary, not UTF-8 text. Save it as UTF-8.")
    if b"\n" not in data[:_HEAD_BYTES]:
        data = data.replace(b"\r", b"\n")  # Excel's "CSV (Macintosh)".
    head = data[: _HEAD_BYTES + 64 * max(data.find(b"\n", _HEAD_BYTES) - _HEAD_BYTES, 0)]
    # Numbers are ASCII, so a byte of another encoding can only spoil a name.
    lines = head.decode("utf-8-sig", errors="replace").split("\n")
    if len(head) < len(data):
        lines.pop()
    if len(lines) < 3 and len(data) > _HEAD_BYTES:
        raise ShaftwiseError(f"{path} has its samples along a row. Export one on each line.")
    layout = find_layout(lines, path)
    if len(layout.columns) > MOST_CHANNELS:
        raise ShaftwiseError(f"{path} has its samples along rows. Export one on each line.")
    if layout.separator == SPACES:
        data = _with_tabs(data)
    table, faults = _clean_table(data, layout), dict[int, str]()
    if table is None:
        table, faults = _untidy_table(data, layout, path)
    channels = []
    for i, column in enumerate(layout.columns):
        values = table[str(i)]
        if column.clock and (seconds := _seconds(values)) is not None:
            values, column = seconds, Column("time", "s", numeric=True, clock=False)
        if column.numeric:
            samples = values.to_numpy()
            channels.append(
                Channel(
                    name=column.name,
                    samples=without_empty_end(samples) if values.has_nulls() else samples,
                    rate=layout.rate,
                    unit=column.unit,
                    refusal=faults.get(i),
                )
            )
    return with_axes(channels)


def _unpacked(path: Path) -> bytes:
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
    return path.read_bytes()


def _with_tabs(data: bytes) -> bytes:
    """Turn the first space after each cell into a tab. Polars skips the spaces before a number."""
    codes, blocks = np.frombuffer(data, np.uint8), [data[:1]]
    for start in range(1, len(codes), _BLOCK):
        block = codes[start : start + _BLOCK]
        ends = (block == ord(" ")) & (codes[start - 1 : start - 1 + len(block)] > ord(" "))
        blocks.append((block - ends.view(np.uint8) * np.uint8(ord(" ") - ord("\t"))).tobytes())
    return b"".join(blocks)


def _options(layout: Layout) -> dict[str, Any]:
    return {
        "has_header": False,
        "separator": "\t" if layout.separator == SPACES else layout.separator,
        "skip_lines": layout.first_line,
        "encoding": "utf8-lossy",
    }


def _clean_table(data: bytes, layout: Layout) -> pl.DataFrame | None:
    """The table, if every line holds a number in every numeric column."""
    schema = {str(i): pl.Float64 if c.numeric else pl.String for i, c in enumerate(layout.columns)}
    try:
        table = pl.read_csv(
            data, schema=schema, decimal_comma=layout.decimal_comma, **_options(layout)
        )
    except pl.exceptions.PolarsError:
        return None
    numbers = [str(i) for i, column in enumerate(layout.columns) if column.numeric]
    if any(table[name].has_nulls() for name in numbers):
        table = table.filter(~pl.all_horizontal(pl.all().is_null()))
    return None if any(table[name].has_nulls() for name in numbers) else table


def _untidy_table(data: bytes, layout: Layout, path: Path) -> tuple[pl.DataFrame, dict[int, str]]:
    """The table by way of text, and for each damaged column its first fault."""
    names = [str(i) for i in range(len(layout.columns))]
    cells = pl.read_csv(
        data,
        schema=dict.fromkeys([*names, "extra"], pl.String),
        truncate_ragged_lines=True,
        quote_char=None if layout.separator != "," else '"',
        **_options(layout),
    ).select(pl.all().str.strip_chars(' \t\r"\xa0\x1a').replace("", None))
    cells = cells.with_row_index("line", layout.first_line + 1)
    cells = cells.filter(~pl.all_horizontal(pl.exclude("line").is_null()))
    numeric = [name for name, column in zip(names, layout.columns, strict=True) if column.numeric]
    respell = {"−": "-", ",": "."} if layout.decimal_comma else {"−": "-"}
    table = cells.with_columns(
        pl.col(numeric).str.replace_many(respell).cast(pl.Float64, strict=False)
    )
    # Lines after the last number are a footer.
    last = table.select(pl.any_horizontal(pl.col(numeric).is_not_null()).arg_true().max()).item()
    cells, table = cells[: (last or 0) + 1], table[: (last or 0) + 1]
    if not (extra := cells.filter(pl.col("extra").is_not_null())).is_empty():
        raise ShaftwiseError(
            f"{path}, line {extra['line'][0]} has more than the {len(names)} columns of the other "
            "lines. Correct or remove it."
        )
    faults = {}
    for name in numeric:
        filled = cells[name].is_not_null().arg_true()
        length = filled[-1] + 1 if len(filled) else 0
        # One empty cell at the end is a cut line, not a shorter column.
        length += length == len(cells) - 1
        if len(bad := table[name][:length].is_null().arg_true()):
            found = cells[name][bad[0]]
            what = "an empty cell" if found is None else f'"{found[:40]}", which is no number,'
            faults[int(name)] = f"has {what} on line {cells['line'][bad[0]]}. Correct that line."
            table = table.with_columns(pl.col(name).fill_null(np.nan))
    return table, faults


def _seconds(clock: pl.Series) -> pl.Series | None:
    """Seconds since the first of these times of day. The date's spelling doesn't matter."""
    parts = clock.str.extract_groups(r"(\d+):(\d\d):(\d\d(?:[.,]\d+)?)").struct.unnest()
    hour, minute, second = (part.str.replace(",", ".").cast(pl.Float64) for part in parts)
    of_day = hour * 3600 + minute * 60 + second
    # Stamps to the whole second say nothing of a vibration record's rate.
    if of_day.has_nulls() or (second == second.floor()).all():
        return None
    return ((of_day - of_day[0]) % (12 * 3600)).round(9)
