"""What a feature set is given, and what it gives back."""

from abc import abstractmethod
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from shaftwise.machine import Machine
from shaftwise.recordings.recording import Recording
from shaftwise.settings import Settings
from shaftwise.signal.angle import ShaftAngle
from shaftwise.signal.mesh_angle import best_angle


@dataclass(frozen=True, kw_only=True)
class Windows:
    """A recording at the study's sample rate, and the windows cut from it."""

    recording: Recording
    bounds: NDArray[np.int64]
    """A row for each window: its first sample, and the one after its last."""
    angle: ShaftAngle | None
    """The reference shaft's angle against time, where there is a tach."""
    machine: Machine | None

    @property
    def rpm(self) -> float | None:
        """The reference shaft's mean speed: measured where there is a tach, else as stated."""
        return self.angle.rpm if self.angle else self.recording.rpm

    @cached_property
    def gear_angle(self) -> ShaftAngle:
        """The reference shaft's angle from the tach or, if there is none, from a mesh harmonic."""
        return self.angle or best_angle(self.recording, self.machine)


class FeatureSet(Settings):
    """The options of one feature set, as a study gives them, and its computation."""

    def check(self, machine: Machine | None) -> None:
        """Raise, before any job starts, if the machine lacks something that this set needs."""

    @abstractmethod
    def compute(self, windows: Windows) -> dict[str, NDArray[np.floating]]:
        """Each feature's finite value in each window. A window sees only its own samples."""


def as_columns(rows: list[dict[str, float]]) -> dict[str, NDArray[np.floating]]:
    """Each feature's values, from each window's features."""
    return dict(zip(rows[0], np.array([[*row.values()] for row in rows]).T.copy(), strict=True))
