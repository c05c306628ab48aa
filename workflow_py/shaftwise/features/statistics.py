"""The window statistics of Wang et al. 2019."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from shaftwise._core import features as core
from shaftwise.features.feature_set import FeatureSet, Windows
from shaftwise.features.windows import SHORTEST_WINDOW
from shaftwise.signal.checks import checked_signal, whole
from shaftwise.threads import thread_count

NAMES = (
    *("peak_to_peak", "peak", "mean", "mean_square", "rms", "variance", "deviation"),
    *("mean_magnitude", "root_amplitude", "mean_cube", "mean_fourth_power", "skewness", "kurtosis"),
    *("crest_factor", "impulse_factor", "clearance_factor", "shape_factor"),
    *(
        f"{spectrum}_{name}"
        for spectrum in ("spectrum", "envelope")
        for name in ("mean", "centre_hz", "rms_hz", "spread_hz")
    ),
)


def window_statistics(
    x: ArrayLike, *, rate: float, window: int | None = None, n_jobs: int | None = None
) -> dict[str, NDArray[np.float64]]:
    """The 25 statistics of Wang et al. 2019 (Neurocomputing 363), with a value for each window.

    Seventeen describe the samples, in the unit of ``x`` or as ratios. As in the paper, skewness
    and kurtosis are <x³>/RMS³ and <x⁴>/RMS⁴, with the mean left in. Four describe the amplitude
    spectrum X(f) above 0 Hz: its mean, its centre Σ f X / Σ X, and its RMS frequency and spread.
    Four more describe the spectrum of the Hilbert envelope. ``docs/reltanh.md`` has each formula.

    Parameters
    ----------
    x, rate
        One channel, and its samples a second.
    window
        Samples in each window; by default all. Windows don't overlap, and a last part is dropped.

    Examples
    --------
    >>> tone = np.sin(2 * np.pi * 50 * np.arange(2000) / 1000)
    >>> found = window_statistics(tone, rate=1000, window=1000)
    >>> found["kurtosis"].round(3), found["spectrum_centre_hz"].round(3)
    (array([1.5, 1.5]), array([50., 50.]))
    """
    samples = checked_signal(x, rate=rate, name="x")
    length = len(samples)
    if window is not None:
        length = whole(window, "window", least=SHORTEST_WINDOW, most=length)
    bounds = np.arange(0, len(samples) - length + 1, length)[:, None] + [0, length]
    return _statistics(samples, bounds, rate, thread_count(n_jobs))


def _statistics(
    samples: NDArray[np.floating], bounds: NDArray[np.int64], rate: float, threads: int
) -> dict[str, NDArray[np.float64]]:
    return dict(zip(NAMES, core.window_statistics(samples, bounds, rate, threads).T, strict=True))


class StatisticsFeatures(FeatureSet):
    """``window_statistics`` as a study's feature set."""

    def compute(self, windows: Windows) -> dict[str, NDArray[np.floating]]:
        recording = windows.recording
        return {
            **_statistics(recording.samples, windows.bounds, recording.rate, thread_count(None))
        }
