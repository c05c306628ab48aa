"""From a tachometer's waveform to pulse times, and from a recording to its shaft's angle."""

from itertools import pairwise
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from shaftwise._core import angle as kernels
from shaftwise.errors import ShaftwiseError
from shaftwise.recordings.recording import Recording
from shaftwise.signal.angle import ShaftAngle
from shaftwise.signal.checks import channel_rows, check_choice, check_values, positive
from shaftwise.signal.pulses import angle_from_pulses, check_speed
from shaftwise.signal.rpm_trace import angle_from_rpm

Edge = Literal["leading", "rising", "falling"]

_BLOCKS = 16
_LEVEL_BLOCKS = 24
_SPREAD = np.sort(np.arange(2048) * 0.6180339887498949 % 1)
"""Where to sample the waveform's levels. Golden-ratio steps can't fall in step with the pulses."""
_HYSTERESIS = 0.2
"""Half the trigger's dead band, as a share of the step between the two levels."""


def tach_pulses(tach: ArrayLike, *, rate: float, edge: Edge = "leading") -> NDArray[np.float64]:
    """The time of each pulse in a tachometer's waveform, in seconds. Sample 0 is at t = 0.

    The two levels are found from the waveform, and a pulse is timed, between samples, where it
    crosses the middle. Hysteresis and a hold-off ignore noise, ringing and contact bounce.
    ``edge="leading"`` is the rising edge, unless the waveform is high for over 65% of the time
    and so has pulses that point down. ``rate`` is in samples a second.

    >>> tach_pulses(np.tile([0, 0, 0, 5, 0], 4), rate=10)
    array([0.25, 0.75, 1.25, 1.75])
    """
    rate = positive(rate, "rate")
    check_choice(edge, "edge", get_args(Edge))
    rows = channel_rows(tach, "The tach")
    if len(rows) > 1:
        raise ShaftwiseError(f"The tach has {len(rows)} channels. Give one of them.")
    starts = np.arange(_BLOCKS) * rows.shape[1] // _BLOCKS
    lows, highs = (np.sort(f.reduceat(rows[0], starts)) for f in (np.minimum, np.maximum))
    if not -np.inf < lows[0] < highs[-1] < np.inf:
        check_values(rows[0], "The tach")
    # The outermost blocks may hold spikes; or they may hold the only pulses there are.
    for skipped in (_BLOCKS // 2, 2, 0):
        low, high = float(lows[skipped]), float(highs[-1 - skipped])
        pulses = _triggered(rows, low, high, edge) if low < high else np.empty(0)
        if regular := _regularity(pulses, fewest=_BLOCKS // 4 if skipped else 2) >= 0.6:
            break
    if not (regular and _covers(pulses, rows.shape[1])) and rows.shape[1] >= 64 * _LEVEL_BLOCKS:
        levelled = _triggered(_levelled(rows[0])[None], 0, 1, edge)
        if len(levelled) > 1.05 * len(pulses) * regular and _regularity(levelled, fewest=16) > 0.95:
            return levelled / rate
    if regular:
        return pulses / rate
    found = "fewer than two pulses" if len(pulses) < 2 else "no regular pulses"
    raise ShaftwiseError(
        f"The tach has {found}. Check that this channel is the tachometer's waveform, and not "
        "vibration, pulse times or an rpm trace."
    )


def shaft_angle(recording: Recording) -> ShaftAngle | None:
    """The reference shaft's angle from a recording's tach, or None if it has none."""
    if recording.tach is None:
        return None
    try:
        if recording.tach_kind == "rpm":
            angle = angle_from_rpm(recording.tach, rate=recording.rate)
            check_speed(angle.rpm, recording.rpm, pulses_per_rev=None)
            return angle
        times = recording.tach
        if recording.tach_kind == "waveform":
            times = tach_pulses(times, rate=recording.rate)
        return angle_from_pulses(times, pulses_per_rev=recording.pulses_per_rev, rpm=recording.rpm)
    except ShaftwiseError as error:
        raise ShaftwiseError(f"{recording.name}: {error}") from None


def _triggered(rows: NDArray[Any], low: float, high: float, edge: Edge) -> NDArray[np.float64]:
    """Edges in samples, for a waveform whose extremes are about ``low`` and ``high``."""
    picks = (_SPREAD * rows.shape[1]).astype(np.intp)
    values = np.sort(rows[0, picks])
    below = int(np.searchsorted(values, (low + high) / 2))
    # Each level is its state's median, which overshoot and noise don't move.
    if below >= 8:
        low = float(values[below // 2])
    if len(values) - below >= 8:
        high = float(values[(below + len(values)) // 2])
    rising, falling = kernels.edges(rows, (low + high) / 2, _HYSTERESIS * (high - low))
    points_down = below < 0.35 * len(values)
    return _debounced(
        falling if edge == "falling" or (edge == "leading" and points_down) else rising
    )


def _debounced(edges: NDArray[np.float64]) -> NDArray[np.float64]:
    """The first edge of each burst, where bounce makes many edges come in bursts."""
    intervals = edges[1:] - edges[:-1]
    if len(intervals) < 3:
        return edges
    # A few extra pulses are left for the repair, which can tell which of two is the true one.
    if np.count_nonzero(intervals[:-1] < 0.25 * intervals[1:]) / (len(intervals) - 1) < 0.1:
        return edges
    period = np.quantile(intervals, 0.9)
    return edges[np.r_[True, intervals > 0.3 * period]]


def _regularity(pulses: NDArray[np.float64], *, fewest: int) -> float:
    """The share of intervals that are like the next, as those between noise's crossings are not."""
    if len(pulses) < max(fewest, 3):
        return float(len(pulses) >= fewest)
    intervals = pulses[1:] - pulses[:-1]
    alike = np.abs(intervals[1:] - intervals[:-1]) <= 0.3 * intervals[:-1]
    return np.count_nonzero(alike) / len(alike)


def _covers(pulses: NDArray[np.float64], length: int) -> bool:
    """Whether no long stretch of the waveform is without pulses."""
    longest = max(pulses[0], (pulses[1:] - pulses[:-1]).max(), length - pulses[-1])
    return bool(longest < length * max(3 / (len(pulses) + 1), 1 / 50))


def _levelled(tach: NDArray[Any]) -> NDArray[np.float32]:
    """The waveform between 0 and 1, where its levels drift or, as a coil's do, grow with speed."""
    starts = np.arange(_LEVEL_BLOCKS + 1) * len(tach) // _LEVEL_BLOCKS
    lows, highs = (f.reduceat(tach, starts[:-1]).astype(float) for f in (np.minimum, np.maximum))
    # A stretch with no pulses must not have its noise blown up into some.
    steps = np.maximum(highs - lows, 0.05 * np.max(highs - lows))
    middles = (starts[:-1] + starts[1:]) / 2
    levelled = np.empty(len(tach), dtype=np.float32)
    for start, stop in pairwise(starts):
        at = np.arange(start, stop)
        low, step = np.interp(at, middles, lows), np.interp(at, middles, steps)
        levelled[start:stop] = (tach[start:stop] - low) / step
    return levelled
