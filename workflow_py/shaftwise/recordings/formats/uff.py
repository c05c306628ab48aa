"""Universal files with data sets 58 and 58b, through pyuff."""

import math
from dataclasses import replace
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

import pyuff
from numpy.typing import NDArray

from shaftwise.recordings.axes import with_axes
from shaftwise.recordings.channel import SPECTRUM, Channel, Deferred, Rate
from shaftwise.recordings.units import SECONDS, usual_unit

_UNKNOWN, _TIME_RESPONSE = 0, 1
_TIME_AXIS = 17
_COMPLEX = {5, 6}


def read(path: Path) -> list[Channel]:
    """A channel for each function, named after its response point or else its first title."""
    file = pyuff.UFF(str(path))
    places = [place for place, kind in enumerate(file.get_set_types()) if kind == 58]
    return [_channel(file, place, number) for number, place in enumerate(places, 1)]


def _channel(file: pyuff.UFF, place: int, number: int) -> Channel:
    function = file.read_sets(place, header_only=True)
    count = function["num_pts"]

    def values(key: str, part: slice) -> NDArray[Any]:
        stored = file.read_sets(place)[key]
        if len(stored) < count:
            raise ValueError(f"function {number} has {len(stored)} of its {count} samples")
        return stored[:count][part]  # Some writers fill the last line with zeros.

    def text(*keys: str) -> str | None:
        given = (str(function.get(key) or "").strip() for key in keys)
        return next((value for value in given if value not in {"", "NONE"}), None)

    channel = Channel(
        name=text("rsp_ent_name", "ordinate_axis_lab", "id1") or str(number),
        stored=Deferred(count, partial(values, "data")),
        unit=text("ordinate_axis_units_lab"),
        started=_started(text("id3") or ""),
    )
    seconds = SECONDS.get(usual_unit(text("abscissa_axis_units_lab") or "s"))
    in_time = function["abscissa_spec_data_type"] in {_UNKNOWN, _TIME_AXIS}
    is_response = function["func_type"] in {_UNKNOWN, _TIME_RESPONSE}
    if not (seconds and in_time and is_response) or function["ord_data_type"] in _COMPLEX:
        return replace(channel, refusal=SPECTRUM)
    if not function["abscissa_spacing"]:
        times = Channel(name="time", stored=values("x", slice(None)) * seconds, unit="s")
        return with_axes([times, channel])[1]
    if (step := function["abscissa_inc"]) <= 0:
        return channel
    last_digit = 10.0 ** (math.floor(math.log10(step)) - 5)  # The format keeps six digits.
    return replace(channel, rate=Rate.roundest(1 / (step * seconds), 0.51 * last_digit / step))


def _started(text: str) -> datetime | None:
    try:
        return datetime.strptime(text, "%d-%b-%y %H:%M:%S")
    except ValueError:
        return None
