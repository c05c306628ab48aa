"""What a feature set is given, and what it gives back."""

from abc import abstractmethod
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from shaftwise.machine import Machine
from shaftwise.recordings.recording import Recording
from shaftwise.settings import Settings
from shaftwise.signal.angle import ShaftAngle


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


class FeatureSet(Settings):
    """The options of one feature set, as a study gives them, and its computation."""

    def check(self, machine: Machine | None) -> None:
        """Raise, before any job starts, if the machine lacks something that this set needs."""

    @abstractmethod
    def compute(self, windows: Windows) -> dict[str, NDArray[np.floating]]:
        """Each feature's finite value in each window. A window sees only its own samples."""
