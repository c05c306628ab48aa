"""Finding the time or frequency column among a file's columns, and what it says of the rest."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from shaftwise.recordings.channel import SPECTRUM, Channel, Rate
from shaftwise.recordings.spelling import column_name
from shaftwise.recordings.units import SECONDS, usual_unit

RATE_NAME = re.compile(r"(?:fs|sr|srate|sampl(?:e|ing)_?(?:rate|freq|frequency))(?:_?(k?hz))?")
"""What files call the sample rate. A plain "rate" is left out: MFPT's is the shaft's."""

_TIME_NAME = re.compile(
    r"(?:(?:elapsed|relative|rel)_)?(?:t|time|time_?stamp|date_?time|zeit|temps|tiempo|时间|x_value)"
    r"(?:_(?:in_)?(\w+))?"
)
_FREQUENCY_NAME = re.compile(
    r"(?:freq|frequency|frequencies|frequenz|频率)(_\w+)?|f|f_hz|hz|orders?"
)
_OWNER_END = re.compile(r"[./](?=\D)")
_COUNTER_NAME = re.compile(r"(?:i|n|no|nr|idx|index|row|samples?|sample_\w+|unnamed_0)")
# A bare "time" is in seconds only if that gives a rate that vibration is recorded at.
SLOWEST_UNLABELLED_HZ = 200.0
# A lost sample shifts all later times by a whole step; a clock's jitter is far less.
JITTER_STEPS = 0.4
# No offset lets a waveform stay above zero and rise to this many times its median.
PEAK_OVER_MEDIAN = 5
_UNNAMED_SPECTRUM = (
    "looks like a spectrum: peaks above zero, beside a rising column. Export the waveform, or if "
    'this is one, name the first column "time".'
)
_BLOCK = 1 << 16


def own_name(name: str) -> str:
    """A channel's name without the groups or structs that it lies in.

    >>> own_name("Rig/Motor"), own_name("runs.3.x"), own_name("data.2")
    ('Motor', 'x', 'data.2')
    """
    return _OWNER_END.split(name)[-1]


def is_time_name(name: str) -> bool:
    """Whether a column of this name holds the time of each sample."""
    found = _TIME_NAME.fullmatch(_last_part(name))
    return bool(found and (not found[1] or usual_unit(found[1]) in SECONDS))


def with_axes(columns: list[Channel]) -> list[Channel]:
    """Mark the axes among columns that belong together, and give their verdict to the others.

    An axis rules the columns of its own length: those after it, up to the next axis, and for the
    first one also those before it.
    """
    lengths = [len(column.stored) for column in columns]
    shared = {length for length, count in Counter(lengths).items() if count > 1 and length > 1}
    axes = {
        i: axis
        for i, length in enumerate(lengths)
        if length in shared and (axis := _as_axis(i, columns))
    }
    ruling = [i for i, axis in axes.items() if axis.rate or axis.refusal]
    judged = []
    for i, column in enumerate(columns):
        fitting = [at for at in ruling if len(axes[at].stored) == lengths[i]]
        if i in axes:
            column = replace(column, is_axis=True)
        elif fitting:
            axis = axes[max((at for at in fitting if at < i), default=fitting[0])]
            column = _ruled(column, axis)
        judged.append(column)
    return judged


def _ruled(column: Channel, axis: Channel) -> Channel:
    refusal = column.refusal or axis.refusal
    if column.rate and axis.rate:
        if axis.rate.agrees(column.rate):
            best = min(column.rate, axis.rate, key=lambda rate: rate.tolerance)
            return replace(column, rate=best, refusal=refusal)
        refusal = refusal or (
            f'is stated to be at {column.rate.hz:.10g} Hz, but its time column "{axis.name}" gives '
            f"{axis.rate.hz:.10g} Hz. Correct the one that is wrong."
        )
    return replace(column, rate=column.rate or axis.rate, refusal=refusal)


def _last_part(name: str) -> str:
    return column_name(own_name(name))


def _as_axis(place: int, columns: list[Channel]) -> Channel | None:
    """The column with the rate or refusal that it implies for the others, if it is an axis."""
    column = columns[place]
    name, length = _last_part(column.name), len(column.stored)
    if is_time_name(column.name):
        column = column.loaded()
        return _time_axis(column) if len(column.stored) == length else None
    counts, is_frequency = _COUNTER_NAME.fullmatch(name), _FREQUENCY_NAME.fullmatch(name)
    if not ((place == 0 or counts or is_frequency) and _never_falls(column.stored[:16])):
        return None
    column = column.loaded()
    values, unit = column.samples, usual_unit(column.unit or "")
    if not (len(values) == length and _never_falls(values[:_BLOCK]) and values[-1] > values[0]):
        return None
    beside = [c for i, c in enumerate(columns) if i != place and len(c.stored) == length]
    if is_frequency or (place == 0 and unit in {"hz", "khz"}):
        # Beside a time column, it is the speed of a run-up.
        timed = any(is_time_name(other.name) for other in beside)
        return None if timed else replace(column, refusal=SPECTRUM)
    if place == 0 and unit in SECONDS:
        return _time_axis(column)
    if not (counts or length >= 16):
        return None
    # It may be a time, in a unit that the file doesn't name: it shows gaps, but no rate.
    axis = replace(_time_axis(column), rate=None)
    if not name.isdigit():
        return axis if counts or not axis.refusal else None
    too_slow = (values[-1] - values[0]) / (length - 1) > 1 / SLOWEST_UNLABELLED_HZ
    if too_slow and all(map(_holds_magnitudes, beside)):
        return replace(axis, refusal=_UNNAMED_SPECTRUM)
    return axis


def _holds_magnitudes(column: Channel) -> bool:
    """Whether it is never negative and has tall peaks. A vibration swings both ways."""
    if not (column.stored[:64] >= 0).all():
        return False
    values = column.samples
    return bool(values.min() >= 0 and values.max() > PEAK_OVER_MEDIAN * np.median(values) > 0)


def _never_falls(values: NDArray[np.floating]) -> bool:
    return bool(np.all(values[1:] >= values[:-1]))


def _time_axis(column: Channel) -> Channel:
    times, called = column.samples, f'its time column "{column.name}"'
    if cause := column.problem:
        return replace(column, refusal=f"can't be timed: {called} {cause}")
    step = (float(times[-1]) - float(times[0])) / (len(times) - 1)
    spread = _spread(times, step)
    if step <= 0 or spread > JITTER_STEPS * step + _rounding(times, step):
        steps = np.diff(times)
        at = int(np.argmax(np.abs(steps - step)))
        return replace(
            column,
            refusal=f"is unevenly sampled: {called} goes from {times[at]:.12g} to "
            f"{times[at + 1]:.12g} at sample {at + 1}, and the mean step is {step:.6g}. "
            "Export an unbroken stretch at a fixed rate.",
        )
    named = _TIME_NAME.fullmatch(_last_part(column.name))
    unit = usual_unit(column.unit or (named and named[1]) or "")
    hz = 1 / (step * SECONDS.get(unit, 1.0))
    if unit not in SECONDS and (unit or hz < SLOWEST_UNLABELLED_HZ):
        return replace(column, rate=None)
    tolerance = max(1.5 * spread / (step * (len(times) - 1)), 1e-12)
    return replace(column, rate=Rate.roundest(hz, tolerance))


def _spread(times: NDArray[np.floating], step: float) -> float:
    """The range of the times about an even grid."""
    grid = np.arange(min(_BLOCK, len(times))) * step
    low = high = 0.0
    for start in range(0, len(times), _BLOCK):
        block = times[start : start + _BLOCK]
        off = block - grid[: len(block)]
        origin = float(times[0]) + start * step
        low, high = min(low, off.min() - origin), max(high, off.max() - origin)
    return float(high - low)


def _rounding(times: NDArray[np.floating], step: float) -> float:
    """The spread that the digits of the latest times explain, such as 12 kHz to four decimals."""
    late = times[-1000:].astype(np.float64)
    for decimals in range(13):
        scaled = late * 10.0**decimals
        if np.abs(scaled - np.rint(scaled)).max() < 1e-4:
            break
    digit = 10.0**-decimals
    # A step of a whole number of digits is written exactly, so any spread is a real gap.
    in_digits = step / digit
    if in_digits > 0.5 and abs(in_digits - round(in_digits)) < 0.01:
        digit = 0.0
    single = np.array_equal(late, late.astype(np.float32)) and decimals > 3
    return 2 * max(digit, float(np.spacing(np.float32(abs(late[-1])))) if single else 0.0)
