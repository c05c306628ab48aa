"""A shaft's angle against time."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from shaftwise._core import angle as kernels


@dataclass(frozen=True, kw_only=True, eq=False)
class ShaftAngle:
    """A cubic spline (not-a-knot) of time against angle, through evenly spaced angles.

    Angles are in turns from the first pulse, and times in seconds from sample 0. Beyond the first
    and last pulse the speed is held. ``angle_from_pulses`` and its like build one from raw data.

    >>> angle = ShaftAngle(pulse_times=np.arange(11) / 100, pulses_per_rev=2)
    >>> angle.turns, angle.rpm, float(angle.times_at(2.5))
    (5.0, 3000.0, 0.05)
    """

    pulse_times: NDArray[np.float64]
    """The time of every pulse, after repair."""
    pulses_per_rev: float
    missing_pulses: int = 0
    """Isolated pulses that were filled in."""
    extra_pulses: int = 0
    """Pulses that were discarded."""
    gaps: NDArray[np.float64] = field(default_factory=lambda: np.empty((0, 2)))
    """The first and last angle of each stretch without usable pulses. No average uses these."""
    breaks: NDArray[np.float64] = field(default_factory=lambda: np.empty(0))
    """An angle inside each gap across which pulses couldn't be counted. No average spans one."""

    @property
    def start_s(self) -> float:
        return float(self.pulse_times[0])

    @property
    def end_s(self) -> float:
        return float(self.pulse_times[-1])

    @property
    def turns(self) -> float:
        """The angle at the last pulse."""
        return (len(self.pulse_times) - 1) / self.pulses_per_rev

    @property
    def rpm(self) -> float:
        """The mean speed."""
        return 60 * self.turns / (self.end_s - self.start_s)

    @cached_property
    def slopes(self) -> NDArray[np.float64]:
        """The spline's slope at each pulse, in seconds per pulse."""
        return kernels.spline_slopes(self.pulse_times)

    def times_at(self, turns: ArrayLike) -> NDArray[np.float64]:
        """When the shaft reaches each angle."""
        return self._spline(np.asarray(turns, dtype=np.float64) * self.pulses_per_rev)[0]

    def turns_at(self, times: ArrayLike) -> NDArray[np.float64]:
        """The angle at each time."""
        return self._pulses_at(times) / self.pulses_per_rev

    def rpm_at(self, times: ArrayLike) -> NDArray[np.float64]:
        """The speed at each time."""
        return 60 / (self._spline(self._pulses_at(times))[1] * self.pulses_per_rev)

    def speeds_hz(self, start_s: float, end_s: float) -> NDArray[np.float64]:
        """The mean speed in each of 32 equal stretches of time."""
        return np.diff(self.turns_at(np.linspace(start_s, end_s, 33))) * 32 / (end_s - start_s)

    def usable_turns(self, starts: NDArray[Any], length: float) -> NDArray[Any]:
        """Those ``starts`` from which the next ``length`` turns lie clear of every gap."""
        if not len(self.gaps):
            return starts
        following = np.searchsorted(self.gaps[:, 1], starts + 1e-9)
        return starts[starts + length - 1e-9 <= np.r_[self.gaps[:, 0], np.inf][following]]

    def _pulses_at(self, times: ArrayLike) -> NDArray[np.float64]:
        """The fractional pulse number at each time."""
        times = np.asarray(times, dtype=np.float64)
        return kernels.spline_inverse(self.pulse_times, self.slopes, times.ravel()).reshape(
            times.shape
        )

    def _spline(self, pulses: NDArray[np.float64]) -> tuple[NDArray, NDArray]:
        """The time and the slope at fractional pulse numbers."""
        times, slopes = kernels.spline_at(self.pulse_times, self.slopes, pulses.ravel())
        return times.reshape(pulses.shape), slopes.reshape(pulses.shape)
