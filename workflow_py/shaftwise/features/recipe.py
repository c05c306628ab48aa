"""From a recording to its rows of the feature table. The workflow and ``predict`` both use this."""

from dataclasses import replace
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, PositiveFloat

from shaftwise.errors import ShaftwiseError
from shaftwise.features.catalogue import FeatureSets
from shaftwise.features.feature_set import Windows
from shaftwise.features.windows import Window
from shaftwise.machine import Machine
from shaftwise.recordings.channel import RATE_TOLERANCE
from shaftwise.recordings.recording import Recording
from shaftwise.settings import Settings
from shaftwise.signal.checks import checked_signal
from shaftwise.signal.tach import shaft_angle


class Recipe(Settings):
    """Everything that decides a recording's features."""

    rate_hz: PositiveFloat | None = None
    """Recordings at a higher rate are resampled to it, and those at a lower one refused."""
    window: Window = Field(default_factory=Window)
    features: FeatureSets = Field(default_factory=dict)
    machine: Machine | None = None

    def narrowed(self, columns: list[str], *, rate_hz: float) -> "Recipe":
        """With only the feature sets of these columns, and at ``rate_hz`` if it names no rate."""
        needed = {column.partition(".")[0] for column in columns}
        features = {name: own for name, own in self.features.items() if name in needed}
        return self.model_copy(update={"features": features, "rate_hz": self.rate_hz or rate_hz})

    def cut(self, recording: Recording) -> Windows:
        if self.features:
            recording = replace(
                recording, samples=checked_signal(recording.samples, rate=recording.rate)
            )
        angle = shaft_angle(recording)
        if self.rate_hz:
            recording = at_rate(recording, self.rate_hz)
        bounds = self.window.bounds(recording, angle)
        return Windows(recording=recording, bounds=bounds, angle=angle, machine=self.machine)

    def measure(self, windows: Windows) -> dict[str, NDArray[np.float64]]:
        """start_s, end_s and each ``<set>.<feature>``, with a value for each window."""
        start, end = (windows.bounds / windows.recording.rate).T
        columns = {"start_s": start, "end_s": end}
        if self.features:
            _check_dropouts(windows)
        for set_name, feature_set in self.features.items():
            for name, values in feature_set.compute(windows).items():
                if (undefined := ~np.isfinite(values)).any():
                    raise ShaftwiseError(
                        f"{set_name}.{name} is undefined in the window from "
                        f"{start[undefined.argmax()]:.3g} s. Check the signal there for a dropout."
                    )
                columns[f"{set_name}.{name}"] = np.asarray(values, dtype=np.float64)
        return columns


def _check_dropouts(windows: Windows) -> None:
    """Levels and ratios of nothing are finite, so a model would give a dead sensor a class."""
    samples, bounds = windows.recording.samples, windows.bounds
    for start, stop in bounds[samples[bounds[:, 0]] == samples[bounds[:, 1] - 1]].tolist():
        if (samples[start:stop] == samples[start]).all():
            raise ShaftwiseError(
                f"the signal is constant in the window from {start / windows.recording.rate:.3g} "
                "s. Cut that dropout out, and check the sensor."
            )


def at_rate(recording: Recording, rate: float) -> Recording:
    """The recording at a lower rate, through an anti-alias filter, and without its tach."""
    if abs(recording.rate / rate - 1) <= RATE_TOLERANCE:
        return recording
    if recording.rate < rate:
        raise ShaftwiseError(
            f"it is sampled at {recording.rate:g} Hz, so it lacks part of the band that features "
            f"at {rate:g} Hz describe. Record at that rate or above, or set resample_hz: "
            f"{recording.rate:g} in the study and run it again."
        )
    from scipy.signal import resample_poly

    ratio = Fraction(recording.rate / rate).limit_denominator(round(1 / RATE_TOLERANCE))
    samples = resample_poly(recording.samples, ratio.denominator, ratio.numerator, padtype="mean")
    return replace(recording, samples=samples, rate=rate, tach=None)
