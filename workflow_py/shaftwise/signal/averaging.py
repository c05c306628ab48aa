"""The time-synchronous average."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from shaftwise.signal.angle import ShaftAngle
from shaftwise.signal.checks import channel_rows, laid_out_like, whole
from shaftwise.signal.fourier import fast_length, irfft, rfft
from shaftwise.signal.pulses import given_angle
from shaftwise.signal.turns import MOST_POINTS, Interpolation, Method, Turns

_MOST_GROUPS = 32
"""Turns are summed in groups that threads share out. The groups depend on the sizes alone."""


@dataclass(frozen=True, kw_only=True, eq=False)
class SynchronousAverage:
    """One turn of a shaft, averaged over many."""

    signal: NDArray[np.float64]
    """At evenly spaced angles, in the input's unit. Channels lie as they did in the input."""
    revolutions: int
    """The turns averaged."""
    rpm: float
    """The shaft's mean speed over those turns."""
    dropped_revolutions: int
    """Turns left out for a gap in the tach."""
    angle: ShaftAngle
    """The tach shaft's angle, with the counts of repaired pulses."""


def tsa(
    x: ArrayLike,
    *,
    rate: float,
    pulse_times: ArrayLike | None = None,
    pulses_per_rev: int = 1,
    angle: ShaftAngle | None = None,
    ratio: float = 1.0,
    points: int | None = None,
    interpolation: Interpolation = "sinc",
    method: Method = "revised",
    n_jobs: int | None = None,
) -> SynchronousAverage:
    """The time-synchronous average of ``x`` over the turns of one shaft.

    Point j is the mean over turns k of x(t(k + j / points)), where t is the time at which the
    shaft reaches an angle. Point 0 lies at the first pulse. The revised method (after Bechhoefer)
    takes t from a cubic spline through every pulse; the ordinary one is linear within each turn.

    Args:
        x: One channel, or a matrix of several with time along its longer axis.
        rate: Samples a second. Sample 0 is at t = 0.
        pulse_times: The tach's pulses in seconds. They are repaired as in ``angle_from_pulses``.
        pulses_per_rev: Pulses in a turn of the tach's shaft.
        angle: The tach shaft's angle, in place of ``pulse_times``.
        ratio: Turns of the studied shaft per turn of the tach's.
        points: By default, enough to keep all that was sampled. With fewer, orders above
            ``points / 2`` are removed and don't alias.
        interpolation: "sinc" is good to 0.4 of the rate, "cubic" to 0.13, "linear" to 0.015.
        n_jobs: Threads; by default every core. The result doesn't depend on it.

    >>> t = np.arange(4000) / 1000
    >>> x = np.sin(2 * np.pi * 5 * t) + np.sin(2 * np.pi * 7.5 * t)
    >>> average = tsa(x, rate=1000, pulse_times=np.arange(21) / 5, points=4)
    >>> average.revolutions, average.signal.round(2) + 0
    (20, array([ 0.,  1.,  0., -1.]))
    """
    rows = channel_rows(x)
    angle = given_angle(pulse_times, pulses_per_rev, angle)
    turns = Turns.within(rows, rate=rate, angle=angle, ratio=ratio)
    if points is not None:
        points = whole(points, "points", least=2, most=MOST_POINTS)
    with np.errstate(invalid="ignore", over="ignore"):
        signal = mean_turn(
            turns, points=points, interpolation=interpolation, method=method, n_jobs=n_jobs
        )
        turns.check_signal(signal)
    return SynchronousAverage(
        signal=laid_out_like(x, signal),
        revolutions=len(turns.starts),
        rpm=60 * len(turns.starts) / turns.seconds,
        dropped_revolutions=turns.dropped,
        angle=angle,
    )


def mean_turn(
    turns: Turns,
    *,
    points: int | None = None,
    interpolation: Interpolation = "sinc",
    method: Method = "revised",
    n_jobs: int | None = None,
) -> NDArray[np.float64]:
    """The average of the turns: channels x points."""
    samples, count = turns.most_samples(), len(turns.starts)
    points = points or fast_length(samples)
    # On a grid of M points, order k folds onto M - k. Only folds below points / 2 matter, since
    # the rest are cut from the average's spectrum.
    grid = points if points >= samples else fast_length((samples + points) // 2 + 1)
    table = grid * len(turns.rows)
    groups = max(1, min(_MOST_GROUPS, count // 16, table * count // 50_000, 2**21 // table))
    sums = turns.sums(
        points=grid,
        group=-(-count // groups),
        interpolation=interpolation,
        method=method,
        n_jobs=n_jobs,
    )
    mean = (sums[0] if len(sums) == 1 else sums.sum(axis=0)) * (1 / count)
    if grid == points:
        return mean
    orders = rfft(mean)[:, : points // 2 + 1] / grid
    if points % 2 == 0:
        orders[:, -1] *= 2
    return irfft(orders, points)
