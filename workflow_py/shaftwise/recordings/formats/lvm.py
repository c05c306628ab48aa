"""LabVIEW measurement files: the headers through lvm_read, and the numbers through Polars."""

import re
from dataclasses import replace
from datetime import datetime
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any

import lvm_read
import numpy as np
from numpy.typing import NDArray

from shaftwise.recordings.axes import with_axes
from shaftwise.recordings.channel import SPECTRUM, Channel, Rate, without_empty_end
from shaftwise.recordings.delimited import Dialect, as_numbers, read_columns

_NAMES_LINE = re.compile(rb"\nX_Value(.).*\n")
_BLANK_LINE = re.compile(rb"\n[\t,]?\r?\n")


def read(path: Path) -> list[Channel]:
    """The channels. Segments that follow on without a gap are joined, and others kept apart."""
    headers, blocks, separator = _headers_and_blocks(path.read_bytes())
    # lvm_read.read would load a pickle that it finds beside the file, and write one.
    stored = lvm_read.read_str(headers.decode("utf-8-sig", errors="replace"))
    segments = [stored[number] for number in range(stored["Segments"])]
    stride = 2 if stored.get("X_Columns") == "Multi" else 1
    blank = int(stored.get("X_Columns") == "No")  # The X column is there, but has no name.
    headings = [segment["Channel names"] for segment in segments]
    width = blank + max(len(names) - ("Comment" in names[-1:]) for names in headings)
    dialect = Dialect(separator=separator, decimal_mark=stored["Decimal_Separator"])
    table = read_columns(b"".join(blocks), dialect, [True] * width)
    columns = [
        as_numbers(c, dialect.decimal_mark).to_numpy() for c in table.get_columns()[blank:width]
    ]
    ends = accumulate((block.count(b"\n") for block in blocks), initial=0)
    pieces: dict[int, list[tuple[Channel, float]]] = {}
    for segment, (start, end) in zip(segments, pairwise(ends), strict=True):
        for place, piece in _segment(segment, [c[start:end] for c in columns], stride).items():
            pieces.setdefault(place, []).append(piece)
    channels = []
    for series in pieces.values():
        parts = [channel for channel, _ in series]
        if all(_follows(*pair) for pair in pairwise(series)):
            parts = [replace(parts[0], stored=np.concatenate([part.samples for part in parts]))]
        channels += parts
    return channels


def _headers_and_blocks(data: bytes) -> tuple[bytes, list[bytes], str]:
    """The file without its numbers, each segment's lines of numbers, and their separator."""
    data = data if data.endswith(b"\n") else data + b"\n"
    headers, blocks, separator, at = [], [], "\t", 0
    while names := _NAMES_LINE.search(data, at):
        blank = _BLANK_LINE.search(data, names.end() - 1)
        headers.append(data[at : names.end()])
        at = blank.start() + 1 if blank else len(data)
        blocks.append(data[names.end() : at])
        separator = names[1].decode()
    return b"".join([*headers, data[at:]]), blocks, separator


def _segment(
    segment: dict[str, Any], columns: list[NDArray[np.floating]], stride: int
) -> dict[int, tuple[Channel, float]]:
    """Each filled channel by its place in the header, with the time of its first sample."""

    def stated(key: str, place: int) -> Any:
        return next(iter(segment.get(key, [])[place : place + 1]), None)

    found, place, times = {}, -stride, []
    for name, values in zip(segment["Channel names"], columns, strict=False):
        values = without_empty_end(values)
        if name == "X_Value":
            times = [Channel(name=name, stored=values)]
            continue
        place += stride
        if name == "Comment" or not len(values):
            continue
        spectrum = str(stated("X_Dimension", place)).lower() == "frequency"
        channel = Channel(
            name=name,
            stored=values,
            rate=_rate(stated("Delta_X", place) or 0),
            unit=stated("Y_Unit_Label", place) or None,
            started=_started(f"{stated('Date', place)} {stated('Time', place)}"),
            refusal=SPECTRUM if spectrum else None,
        )
        found[place] = (
            with_axes([*times, channel])[-1] if times else channel,
            stated("X0", place) or 0,
        )
    return found


def _rate(step: float) -> Rate | None:
    # LabVIEW writes a step of 1 where it has none, and six decimals for any above 0.0001.
    if not 0 < step != 1:
        return None
    if step >= 1e-4 and round(step, 6) == step:
        return Rate(round(1 / step, 6), 5e-7 / step)
    return Rate.roundest(1 / step, 5e-7)


def _started(text: str) -> datetime | None:
    try:
        return datetime.fromisoformat(text.replace("/", "-"))
    except ValueError:
        return None


def _follows(earlier: tuple[Channel, float], later: tuple[Channel, float]) -> bool:
    (first, first_x0), (second, second_x0) = earlier, later
    if not (first.rate and second.rate) or first.name != second.name or second.refusal:
        return False
    elapsed = second_x0 - first_x0
    if not elapsed and first.started and second.started:
        elapsed = (second.started - first.started).total_seconds()
    slack = 0.5 + len(first.samples) * first.rate.tolerance
    return (
        first.rate.agrees(second.rate) and abs(elapsed * first.rate.hz - len(first.samples)) < slack
    )
