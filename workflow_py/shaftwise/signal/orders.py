"""A signal against angle instead of time, and its spectrum in orders."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from shaftwise.errors import ShaftwiseError
from shaftwise.signal.angle import ShaftAngle
from shaftwise.signal.checks import channel_rows, check_values, laid_out_like, positive, whole
from shaftwise.signal.fourier import fast_length, rfft
from shaftwise.signal.pulses import given_angle
from shaftwise.signal.turns import MOST_POINTS, Interpolation, Turns

MOST_RESAMPLED = 10**9
_LINES_AT_ONCE = 1 << 13


@dataclass(frozen=True, kw_only=True, eq=False)
class AngularSignal:
    """Whole turns of a shaft, sampled at even angles."""

    signal: NDArray[np.float64]
    """``points`` values for each turn, one turn after another."""
    points: int
    turn_numbers: NDArray[np.int64]
    """Which turn each is, from the first pulse. Those in a gap in the tach are missing."""


@dataclass(frozen=True, kw_only=True, eq=False)
class OrderSpectrum:
    orders: NDArray[np.float64]
    """Cycles per turn of the shaft."""
    amplitudes: NDArray[np.float64]
    """Peak, in the signal's unit."""


def resample_by_angle(
    x: ArrayLike,
    *,
    rate: float,
    pulse_times: ArrayLike | None = None,
    pulses_per_rev: int = 1,
    angle: ShaftAngle | None = None,
    ratio: float = 1.0,
    points: int | None = None,
    interpolation: Interpolation = "sinc",
    n_jobs: int | None = None,
) -> AngularSignal:
    """``x`` at ``points`` even angles in each whole turn of a shaft. The options are ``tsa``'s.

    Where the points are sparser than the samples, a low-pass filter keeps orders up to 0.4
    ``points`` and stops those from 0.5 ``points`` by 80 dB.

    >>> x = np.cos(2 * np.pi * np.arange(64) / 4)
    >>> resample_by_angle(x, rate=4, pulse_times=[4, 5, 6]).signal.round(6) + 0
    array([ 1.,  0., -1.,  0.,  1.,  0., -1.,  0.])
    """
    angle = given_angle(pulse_times, pulses_per_rev, angle)
    turns = Turns.within(channel_rows(x), rate=rate, angle=angle, ratio=ratio)
    samples = turns.most_samples()
    points = (
        fast_length(samples)
        if points is None
        else whole(points, "points", least=2, most=MOST_POINTS)
    )
    finer = 1 if points >= samples else math.ceil((samples + points) / (2 * points))
    runs = _resampled(turns, points * finer, interpolation, n_jobs)
    if finer > 1:
        from scipy.signal import firwin, resample_poly

        taps = firwin(52 * finer + 1, 0.9 / finer, window=("kaiser", 8))
        runs = [
            resample_poly(run, 1, finer, axis=1, window=taps, padtype="reflect") for run in runs
        ]
    return AngularSignal(
        signal=laid_out_like(x, runs[0] if len(runs) == 1 else np.hstack(runs)),
        points=points,
        turn_numbers=np.round(turns.starts).astype(np.int64),
    )


def order_spectrum(
    x: ArrayLike,
    *,
    rate: float,
    pulse_times: ArrayLike | None = None,
    pulses_per_rev: int = 1,
    angle: ShaftAngle | None = None,
    rpm: float | None = None,
    ratio: float = 1.0,
    highest_order: float | None = None,
    n_jobs: int | None = None,
) -> OrderSpectrum:
    """The amplitude spectrum of ``x`` against a shaft's angle, under a Hann window.

    The options are ``tsa``'s; or give a constant ``rpm`` in place of the tach. Lines are 1/n orders
    apart for the n turns of the longest run without a gap, and reach ``highest_order``, by default
    half the samples in the slowest turn. A tone between two lines reads up to 1.4 dB low.

    >>> x = 3 * np.sin(2 * np.pi * 70 * np.arange(2000) / 1000)
    >>> found = order_spectrum(x, rate=1000, rpm=600)
    >>> float(found.orders[found.amplitudes.argmax()]), round(float(found.amplitudes.max()), 3)
    (7.0, 3.0)
    """
    rows = channel_rows(x)
    if rpm is not None and angle is None and pulse_times is None:
        seconds = rows.shape[1] / positive(rate, "rate")
        per_rev = 60 / positive(rpm, "rpm") / seconds
        angle = ShaftAngle(pulse_times=np.array([0, seconds]), pulses_per_rev=per_rev)
    elif rpm is not None:
        raise ShaftwiseError("Give only one of rpm, angle and pulse_times.")
    angle = given_angle(pulse_times, pulses_per_rev, angle)
    turns = Turns.within(rows, rate=rate, angle=angle, ratio=ratio)
    samples = turns.most_samples()
    highest = samples / 2
    if highest_order is not None:
        highest = min(highest, positive(highest_order, "highest_order"))
    points = fast_length(math.ceil(samples / 2 + highest))
    run = max(_resampled(turns, points, "sinc", n_jobs), key=np.size)
    count = run.shape[1] // points
    lines, gain = rfft(run)[:, : int(highest * count) + 2], 1 / run.shape[1]
    del run
    lines[:, 0] = 0
    # A Hann window is a three-tap filter of the spectrum; this one has a gain of 2 for the peak.
    amplitudes = np.empty((len(lines), lines.shape[1] - 1))
    amplitudes[:, 0] = 2 * gain * np.abs(lines[:, 1].real)
    for first in range(1, amplitudes.shape[1], _LINES_AT_ONCE):
        near = lines[:, first - 1 : first + _LINES_AT_ONCE + 1]
        filtered = 2 * near[:, 1:-1] - near[:, :-2] - near[:, 2:]
        amplitudes[:, first : first + _LINES_AT_ONCE] = gain * np.abs(filtered)
    orders = np.arange(amplitudes.shape[1], dtype=np.float64)
    orders /= count
    return OrderSpectrum(orders=orders, amplitudes=laid_out_like(x, amplitudes))


def _resampled(
    turns: Turns, points: int, interpolation: Interpolation, n_jobs: int | None
) -> list[NDArray[np.float64]]:
    """Channels x points for each unbroken run of turns."""
    if (size := points * len(turns.starts) * len(turns.rows)) > MOST_RESAMPLED:
        raise ShaftwiseError(
            f"That needs {size:,} points, above the limit of {MOST_RESAMPLED:,}. Ask for fewer "
            "points, or take a part of the signal."
        )
    for row in turns.rows:
        check_values(row, "The signal")
    ends = np.cumsum([round(last - first) * points for first, last in turns.runs])
    return np.hsplit(turns.resampled(points, interpolation=interpolation, n_jobs=n_jobs), ends[:-1])
