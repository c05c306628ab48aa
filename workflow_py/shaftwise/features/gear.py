"""Gear indicators of each window, from the synchronous average of each shaft."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from shaftwise.errors import ShaftwiseError
from shaftwise.features.feature_set import FeatureSet, Windows
from shaftwise.features.indicators import Indicators
from shaftwise.machine import Machine, Rotor
from shaftwise.signal.averaging import mean_turn
from shaftwise.signal.checks import channel_rows
from shaftwise.signal.gear_signals import GearSignals, check_mesh_fits
from shaftwise.signal.turns import Method, Turns, fast_length


class GearFeatures(FeatureSet):
    """The indicators of ``gear_indicators``, and the moments that ``HealthyReference`` needs.

    Columns are named ``<shaft>.<indicator>``, or by the indicator alone if ``shaft`` is given.
    """

    shaft: str | None = None
    """A shaft or planetary member of the machine. By default, each that has a gear."""
    method: Method = "revised"

    def check(self, machine: Machine | None) -> None:
        self._rotors(machine)

    def compute(self, windows: Windows) -> dict[str, NDArray[np.floating]]:
        columns: dict[str, NDArray[np.floating]] = {}
        for rotor in self._rotors(windows.machine):
            rows = []
            for turns in window_turns(windows, rotor):
                points = fast_length(turns.most_samples())
                check_mesh_fits(max(rotor.teeth), points)
                average = mean_turn(turns, points=points, method=self.method)[0]
                found = Indicators(
                    GearSignals(average=average - average.mean(), teeth=tuple(rotor.teeth))
                )
                rows.append(found.values() | found.moments)
            prefix = "" if self.shaft else f"{rotor.name}."
            columns |= {prefix + name: np.array([row[name] for row in rows]) for name in rows[0]}
        return columns

    def _rotors(self, machine: Machine | None) -> list[Rotor]:
        if machine is None or not machine.gears:
            raise ShaftwiseError('Gear features need a "machine" that has gears. Add one.')
        if self.shaft is None:
            return [rotor for rotor in machine.rotors if rotor.gears]
        if not (rotor := machine.rotor(self.shaft)).gears:
            raise ShaftwiseError(
                f'"{self.shaft}" has no gear of its own. Name a planetary stage\'s _sun, _planet '
                "or _ring."
            )
        return [rotor]


def window_turns(windows: Windows, rotor: Rotor) -> Iterator[Turns]:
    """The whole turns of a shaft in each window, counted from the window's start."""
    recording, angle = windows.recording, windows.angle
    if angle is None:
        raise ShaftwiseError("Gear features need a tach.")
    samples = channel_rows(recording.samples)
    for start, stop in windows.bounds.tolist():
        yield Turns.within(
            samples[:, start:stop],
            rate=recording.rate,
            angle=angle,
            ratio=rotor.ratio,
            first_sample=start,
        )
