"""Gear indicators of each window, from the synchronous average of each shaft."""

import numpy as np
from numpy.typing import NDArray

from shaftwise.errors import ShaftwiseError
from shaftwise.features.feature_set import FeatureSet, Windows
from shaftwise.features.indicators import indicator_series
from shaftwise.machine import Machine, Rotor
from shaftwise.signal.averaging import mean_turn
from shaftwise.signal.checks import channel_rows
from shaftwise.signal.gear_signals import GearSignals
from shaftwise.signal.turns import Method, Turns


class GearFeatures(FeatureSet):
    """The indicators of ``gear_indicators``, and the moments that ``HealthyReference`` needs.

    Columns are named ``<shaft>.<indicator>``, or by the indicator alone if ``shaft`` is given.
    """

    shaft: str | None = None
    """A shaft or planetary member of the machine. By default, each that has a gear."""
    method: Method = "revised"

    def check(self, machine: Machine | None) -> None:
        geared_rotors(machine, self.shaft)

    def compute(self, windows: Windows) -> dict[str, NDArray[np.floating]]:
        rotors, angle = geared_rotors(windows.machine, self.shaft), windows.gear_angle
        samples, rate = channel_rows(windows.recording.samples), windows.recording.rate
        columns: dict[str, NDArray[np.floating]] = {}
        for rotor in rotors:
            cut = Turns.in_windows(
                samples, windows.bounds, rate=rate, angle=angle, ratio=rotor.ratio
            )
            averages = (mean_turn(turns, method=self.method)[0] for turns in cut)
            found = indicator_series(_parts(average, rotor) for average in averages)
            prefix = "" if self.shaft else f"{rotor.name}."
            columns |= {prefix + name: values for name, values in found.items()}
        return columns


def _parts(average: NDArray[np.float64], rotor: Rotor) -> GearSignals:
    teeth = tuple(rotor.teeth)
    if max(teeth) + 1 >= len(average) / 2:
        raise ShaftwiseError(
            f'the mesh of the {max(teeth)}-tooth gear on "{rotor.name}" lies above half the '
            "sample rate. Record at a higher rate, or name another shaft."
        )
    return GearSignals(average=average - average.sum() / len(average), teeth=teeth)


def geared_rotors(machine: Machine | None, only: str | None = None) -> list[Rotor]:
    """The machine's shafts and planetary members that have a gear, or the one named."""
    if machine is None or not (rotors := [rotor for rotor in machine.rotors if rotor.gears]):
        raise ShaftwiseError('Gear features need a "machine" that has gears. Add one.')
    if only is None:
        return rotors
    if not (rotor := machine.rotor(only)).gears:
        raise ShaftwiseError(
            f'"{only}" has no gear of its own. Name a planetary stage\'s _sun, _planet or _ring.'
        )
    return [rotor]
