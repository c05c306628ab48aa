"""A shaft's angle from a trace of its speed."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from shaftwise.errors import ShaftwiseError
from shaftwise.signal.angle import ShaftAngle
from shaftwise.signal.checks import positive, real_array

_MOST_KNOTS_PER_TURN = 64
_BLOCK = 1 << 16


def angle_from_rpm(rpm: ArrayLike, *, rate: float) -> ShaftAngle:
    """The angle as the integral of a speed trace, which has ``rate`` values a second.

    Angle 0 is at t = 0. An error in the trace builds up: 0.1% is a whole turn in a thousand.

    >>> round(float(angle_from_rpm(np.full(101, 600.0), rate=100).turns_at(0.5)), 9)
    5.0
    """
    rate = positive(rate, "rate")
    speeds = real_array(rpm, "The rpm trace").squeeze()
    if speeds.ndim != 1 or len(speeds) < 2:
        raise ShaftwiseError(f"The rpm trace has shape {speeds.shape}. Give one series of speeds.")
    if not 0 <= speeds.min() <= speeds.max() <= 1e6:
        first = int(np.argmin((speeds >= 0) & (speeds <= 1e6)))
        raise ShaftwiseError(
            f"The rpm trace is {speeds[first]} at sample {first}. Speeds must be from 0 to a "
            "million rpm: check the channel, or cut that stretch out."
        )
    turns_per_sample = float(speeds.mean(dtype=np.float64)) / 60 / rate
    if not 1 <= turns_per_sample * len(speeds) <= 1e8:
        raise ShaftwiseError(
            f"The rpm trace adds up to {turns_per_sample * len(speeds):.3g} turns, but from one to "
            "100 million are needed. Check its rate, and that it is in rpm and not volts or Hz."
        )
    knots_per_turn = int(np.clip(1 / turns_per_sample / 8, 2, _MOST_KNOTS_PER_TURN))
    pieces: list[NDArray[np.float64]] = []
    reached, done = 0.0, 0
    for start in range(0, len(speeds) - 1, _BLOCK):
        block = speeds[start : start + _BLOCK + 1].astype(np.float64) * (knots_per_turn / 60 / rate)
        knots = reached + np.r_[0, np.cumsum(block[:-1] + block[1:]) / 2]
        wanted = np.arange(done, int(knots[-1] + 1e-6) + 1)
        before = np.minimum(np.searchsorted(knots, wanted, side="right") - 1, len(block) - 2)
        # The speed is linear between samples, so the time to the knot solves a quadratic.
        left, speed, change = wanted - knots[before], block[before], np.diff(block)[before]
        mean_speed = (speed + np.sqrt(np.maximum(speed**2 + 2 * change * left, 0))) / 2
        pieces.append((start + before + left / np.maximum(mean_speed, 1e-300)) / rate)
        reached, done = knots[-1], done + len(wanted)
    times = np.concatenate(pieces)
    return ShaftAngle(
        pulse_times=times, pulses_per_rev=knots_per_turn, gaps=_standstills(times) / knots_per_turn
    )


def _standstills(times: NDArray[np.float64]) -> NDArray[np.float64]:
    """Stretches, in knots, where the shaft all but stops and a spline would overshoot."""
    intervals = np.diff(times)
    slow = np.flatnonzero(intervals > 20 * np.median(intervals))
    return np.column_stack([slow - 4.0, slow + 5.0])
