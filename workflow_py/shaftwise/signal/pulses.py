"""A shaft's angle from pulse times: checked, repaired, and counted across gaps."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike, NDArray

from shaftwise._core import angle as kernels
from shaftwise.errors import ShaftwiseError
from shaftwise.signal.angle import ShaftAngle
from shaftwise.signal.checks import positive, real_array, whole

SPEED_TOLERANCE = 0.15
"""How far the tach may be from the stated speed: more than a motor's slip."""
_MOST_DAMAGE = 0.25
_COUNT_DOUBT = 0.3
"""In pulses: a count across a gap that may be this far out is not relied on."""


def angle_from_pulses(
    pulse_times: ArrayLike,
    *,
    pulses_per_rev: int = 1,
    rpm: float | None = None,
    calibrate: bool = False,
) -> ShaftAngle:
    """The angle through every pulse of a tachometer. Times are in seconds.

    Extra pulses are discarded, and up to two missing in a row are filled in. Across a longer gap
    the pulses are counted from the speed on both sides. ``rpm``, if given, must agree with the
    pulses. ``calibrate`` takes each mark's angle to be its mean share of the turn (Resor, Trethewey
    and Maynard 2005), which also removes any real ripple that is locked to the tach's shaft.

    >>> angle = angle_from_pulses(np.delete(np.arange(41) / 100, 17), pulses_per_rev=4)
    >>> angle.turns, angle.missing_pulses
    (10.0, 1)
    """
    per_rev = whole(pulses_per_rev, "pulses_per_rev", most=100_000)
    times = _checked_times(pulse_times)
    angle = ShaftAngle(pulse_times=times, pulses_per_rev=per_rev)
    if repaired := kernels.repair(times, per_rev):
        kept, resumes, missing, extra = repaired
        if missing + extra + 3 * len(resumes) > _MOST_DAMAGE * len(times) + 3 or len(kept) < 2:
            raise ShaftwiseError(
                f"The tach's pulses are too irregular to follow: of {len(times)}, {extra} don't "
                f"fit, {missing} more are missing, and there are {len(resumes)} gaps. "
                "Check the sensor and its marks."
            )
        angle = _joined(np.split(kept, resumes), per_rev)
        angle = replace(angle, missing_pulses=missing, extra_pulses=extra)
    check_speed(angle.rpm, rpm, pulses_per_rev=per_rev)
    return _calibrated(angle) if calibrate else angle


def given_angle(
    pulse_times: ArrayLike | None, pulses_per_rev: int, angle: ShaftAngle | None
) -> ShaftAngle:
    """The angle from whichever of the two a caller gave."""
    if pulse_times is not None and angle is None:
        return angle_from_pulses(pulse_times, pulses_per_rev=pulses_per_rev)
    if pulse_times is None and isinstance(angle, ShaftAngle):
        return angle
    raise ShaftwiseError(
        "Give either pulse_times, or an angle from angle_from_pulses, angle_from_rpm or "
        "angle_from_mesh."
    )


def given_speed_hz(rpm: float | None, angle: ShaftAngle | None) -> float | None:
    """The mean speed from whichever of the two a caller gave. If both, they must agree."""
    if angle is None:
        return None if rpm is None else positive(rpm, "rpm") / 60
    check_speed(given_angle(None, 1, angle).rpm, rpm, pulses_per_rev=round(angle.pulses_per_rev))
    return angle.rpm / 60


def check_speed(measured: float, stated: float | None, *, pulses_per_rev: int | None) -> None:
    """Raise if a tach's mean speed is not the stated one. Both are in rpm."""
    if stated is None or abs(measured / positive(stated, "rpm") - 1) <= SPEED_TOLERANCE:
        return
    remedy = "Correct rpm, or leave it out."
    likely = round(pulses_per_rev * measured / stated) if pulses_per_rev else 0
    if likely not in (0, pulses_per_rev):
        remedy = f"Is pulses_per_rev = {likely}, and not {pulses_per_rev}? Correct it or rpm."
    raise ShaftwiseError(f"The tach gives {measured:.5g} rpm, but {stated:g} is stated. {remedy}")


def _checked_times(pulse_times: ArrayLike) -> NDArray[np.float64]:
    given = real_array(pulse_times, "pulse_times")
    if sum(length > 1 for length in given.shape) > 1:
        raise ShaftwiseError(f"pulse_times has shape {given.shape}. Give one series of times.")
    times = np.require(given.reshape(-1), np.float64, ["C", "A"])
    if len(times) < 2:
        raise ShaftwiseError(
            f"There are {len(times)} pulse times, which is less than one turn. Give at least two."
        )
    if not ((times[1:] > times[:-1]).all() and -np.inf < times[0] < times[-1] < np.inf):
        if not np.isfinite(times).all():
            first = int(np.argmin(np.isfinite(times)))
            raise ShaftwiseError(f"Pulse time {first} is not finite: {times[first]}. Remove it.")
        first = int(np.argmin(times[1:] > times[:-1])) + 1
        raise ShaftwiseError(
            f"Pulse times must increase, but pulse {first} is at {times[first]:g} s, after one at "
            f"{times[first - 1]:g} s. Sort them and remove repeats; for a tachometer's waveform, "
            "use tach_pulses first."
        )
    return times


def _joined(runs: list[NDArray[np.float64]], per_rev: int) -> ShaftAngle:
    """Runs of pulses as one angle, with as many pulses in each gap as the shaft passed there."""
    pieces, gaps, breaks = [runs[0]], [], []
    last = len(runs[0]) - 1
    for before, after in pairwise(runs):
        estimate, doubt = _count_across(before, after, per_rev)
        # A pause of hours needs no pulses: they can't be counted, and no average reads them.
        count = int(np.clip(round(estimate), 1, 100_000))
        if max(doubt, abs(estimate - count)) > _COUNT_DOUBT:
            breaks.append(last + count / 2)
        pieces += [_filling(before, after, count), after]
        gaps.append((last, last + count))
        last += count + len(after) - 1
    return ShaftAngle(
        pulse_times=np.concatenate(pieces),
        pulses_per_rev=per_rev,
        gaps=np.reshape(gaps, (-1, 2)) / per_rev,
        breaks=np.array(breaks) / per_rev,
    )


def _count_across(before: NDArray, after: NDArray, per_rev: int) -> tuple[float, float]:
    """The intervals in a gap, and how wrong that method is on a gap cut into the pulses nearby."""
    rough = (after[0] - before[-1]) / (before[-1] - before[-2])
    # Whole turns on each side, so that uneven marks and ripple cancel.
    reach = per_rev * max(1, round(rough / per_rev / 2))
    estimate = _estimate(before[-reach - 1 :], after[: reach + 1])
    count = max(1, round(estimate))
    needed = count + 2 * reach + 1
    trials = [run for run in (before[-needed:], after[:needed]) if len(run) >= count + 3]
    errors = []
    for run in trials:
        side = (len(run) - count + 1) // 2
        errors.append(abs(_estimate(run[:side], run[side - 1 + count :]) - count))
    if not errors:
        # No run is as long as the gap: assume the speed wanders as much as it does within them.
        intervals = np.r_[np.diff(before), np.diff(after)]
        errors.append(count * intervals.std() / intervals.mean())
    return estimate, max(errors)


def _estimate(before: NDArray, after: NDArray) -> float:
    """Intervals between two runs, if the speed changes steadily between their middles."""
    middles = [(run[0] + run[-1]) / 2 for run in (before, after)]
    rates = [(len(run) - 1) / (run[-1] - run[0]) for run in (before, after)]
    return float(np.interp((before[-1] + after[0]) / 2, middles, rates) * (after[0] - before[-1]))


def _filling(before: NDArray, after: NDArray, count: int) -> NDArray[np.float64]:
    """Pulses inside a gap that meet the speed at both ends, so that the spline doesn't ring."""
    span = after[0] - before[-1]
    # A cubic with end slopes up to three times its chord's stays increasing.
    first, last = (min(count * (b - a) / span, 2.9) for a, b in (before[-2:], after[:2]))
    u = np.arange(1, count) / count
    return before[-1] + span * (u + u * (1 - u) * ((first - 1) * (1 - u) - (last - 1) * u))


def _calibrated(angle: ShaftAngle) -> ShaftAngle:
    from scipy.interpolate import CubicSpline

    times, per_rev = angle.pulse_times, int(angle.pulses_per_rev)
    if len(angle.breaks):
        raise ShaftwiseError(
            "The marks can't be calibrated: the count is lost in a gap. Use one side of the gap."
        )
    turns = angle.usable_turns(np.arange(int(angle.turns)), 1).astype(np.intp)
    if len(turns) < 8:
        raise ShaftwiseError(f"Calibration needs 8 whole turns, but there are {len(turns)}.")
    # Against a smooth curve through whole turns, a steady run-up is not mistaken for uneven marks.
    smooth = ShaftAngle(pulse_times=times[::per_rev].copy(), pulses_per_rev=1)
    marks = smooth.turns_at(times[turns[:, None] * per_rev + np.arange(per_rev)]) - turns[:, None]
    pulses = np.arange(len(times))
    true_turns = pulses // per_rev + marks.mean(axis=0)[pulses % per_rev]
    return replace(angle, pulse_times=CubicSpline(true_turns, times)(pulses / per_rev))
