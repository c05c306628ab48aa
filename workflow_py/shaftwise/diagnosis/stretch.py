"""A stretch of a recording, short enough for its speed to hold."""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from shaftwise.machine import Machine
from shaftwise.signal.angle import ShaftAngle
from shaftwise.signal.mesh_angle import angle_from_mesh

STRETCH_TURNS, SLOWEST_TURNS = 400, 60
"""A stretch has this many turns of the reference shaft, or of the slowest if that takes longer."""
MOST_SAMPLES, MOST_STRETCHES = 1 << 23, 4


@dataclass(frozen=True, kw_only=True, eq=False)
class Stretch:
    """Samples at a speed that is measured (``angle``, from the first sample) or roughly known."""

    samples: NDArray[np.floating]
    rate: float
    shaft_hz: float
    angle: ShaftAngle | None

    @property
    def seconds(self) -> float:
        return len(self.samples) / self.rate

    def divided(self, machine: Machine) -> list[Self]:
        """Itself or, since no speed holds for ever, a few shorter ones spread evenly over it."""
        turns = max(STRETCH_TURNS, SLOWEST_TURNS / min(rotor.ratio for rotor in machine.rotors))
        length = min(math.ceil(turns / self.shaft_hz * self.rate), MOST_SAMPLES)
        first, last = 0, len(self.samples)
        if self.angle:
            first = max(first, math.floor(self.angle.start_s * self.rate))
            last = min(last, math.ceil(self.angle.end_s * self.rate))
        if last - first <= 1.5 * length:
            return [self._cut(first, max(first, last))]
        count = min(MOST_STRETCHES, math.ceil((last - first) / length))
        starts = np.linspace(first, last - length, count).astype(int).tolist()
        return [self._cut(start, start + length) for start in starts]

    def following_mesh(self, machine: Machine) -> Self:
        """With the angle that a mesh harmonic gives."""
        angle = angle_from_mesh(
            self.samples, rate=self.rate, rpm=60 * self.shaft_hz, mesh_orders=machine.mesh_orders
        )
        return replace(self, angle=angle, shaft_hz=angle.rpm / 60)

    def _cut(self, start: int, stop: int) -> Self:
        cut = replace(self, samples=self.samples[start:stop])
        if self.angle is None or stop == start:
            return cut
        angle = replace(self.angle, pulse_times=self.angle.pulse_times - start / self.rate)
        turns = float(np.diff(angle.turns_at([0, cut.seconds]))[0])
        return replace(cut, angle=angle, shaft_hz=turns / cut.seconds)
