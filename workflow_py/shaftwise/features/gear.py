"""Gear indicators of each window, from the synchronous average of each shaft."""

import numpy as np
from numpy.typing import NDArray

from shaftwise.errors import ShaftwiseError
from shaftwise.features.feature_set import FeatureSet, Windows
from shaftwise.features.indicators import indicators_and_moments
from shaftwise.machine import Machine, Rotor
from shaftwise.signal.averaging import mean_turn
from shaftwise.signal.checks import channel_rows
from shaftwise.signal.gear_signals import GearSignals
from shaftwise.signal.turns import Method, Turns

_WINDOWS_AT_ONCE = 16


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
        for first in range(0, len(windows.bounds), _WINDOWS_AT_ONCE):
            bounds = windows.bounds[first : first + _WINDOWS_AT_ONCE]
            for rotor in rotors:
                # The averages that have one length are worked on as a stack.
                stacks: dict[int, dict[int, NDArray[np.float64]]] = {}
                cut = Turns.in_windows(samples, bounds, rate=rate, angle=angle, ratio=rotor.ratio)
                for row, turns in enumerate(cut, first):
                    average = mean_turn(turns, method=self.method)[0]
                    stacks.setdefault(len(average), {})[row] = average
                for stack in stacks.values():
                    for name, values in _indicators(np.array([*stack.values()]), rotor).items():
                        column = name if self.shaft else f"{rotor.name}.{name}"
                        columns.setdefault(column, np.empty(len(windows.bounds)))[[*stack]] = values
        return columns


def _indicators(averages: NDArray[np.float64], rotor: Rotor) -> dict[str, NDArray[np.float64]]:
    if max(rotor.teeth) + 1 >= averages.shape[1] / 2:
        raise ShaftwiseError(
            f'the mesh of the {max(rotor.teeth)}-tooth gear on "{rotor.name}" lies above half the '
            "sample rate. Record at a higher rate, or name another shaft."
        )
    centred = averages - averages.mean(axis=1, keepdims=True)
    return indicators_and_moments(GearSignals(average=centred, teeth=tuple(rotor.teeth)))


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
