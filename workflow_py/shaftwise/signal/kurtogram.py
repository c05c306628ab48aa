"""The fast kurtogram: which band of a signal is the most impulsive."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from shaftwise._core import spectral as kernels
from shaftwise.signal.checks import checked_signal, positive, whole

MOST_LEVELS = 12
_SPARE_LEVELS = 7
"""The narrowest bands keep 2**7 samples each."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Kurtogram:
    """Spectral kurtosis for ever finer divisions of 0 Hz to half the rate."""

    rows: list[NDArray[np.float64]]
    """The excess kurtosis of each band, for 1, 2, 3, 4, 6, 8, 12 ... bands. Noise gives 0."""
    rate: float

    @property
    def levels(self) -> NDArray[np.float64]:
        """log2 of each row's number of bands."""
        return np.log2([len(row) for row in self.rows])

    @property
    def kurtosis(self) -> float:
        """The highest of all."""
        return float(max(row.max() for row in self.rows))

    @property
    def band_hz(self) -> tuple[float, float]:
        """The edges of the band with the highest kurtosis."""
        row = max(self.rows, key=np.max)
        band, width = int(row.argmax()), self.rate / 2 / len(row)
        return band * width, (band + 1) * width

    @property
    def image(self) -> NDArray[np.float64]:
        """The rows stretched to one length, to be drawn against frequency."""
        return np.array([np.repeat(row, 3 * len(self.rows[-1]) // len(row)) for row in self.rows])


def kurtogram(x: ArrayLike, *, rate: float, levels: int | None = None) -> Kurtogram:
    """The fast kurtogram of Antoni (2007), with its tree of halving and thirding filters.

    A band's spectral kurtosis is E|c|⁴ / (E|c|²)² - 2, where c is its complex envelope. The first
    row is the signal's own kurtosis less 3. The narrowest bands are ``rate / 2**(levels + 1)``
    hertz wide; ``levels`` is 7 by default, or as many as a short signal allows.

    >>> t = np.arange(20_000) / 10_000
    >>> rings = np.exp(-400 * (t % 0.1)) * np.sin(2 * np.pi * 3400 * t)
    >>> noise = np.random.default_rng(0).normal(0, 0.2, t.size)
    >>> low, high = kurtogram(rings + noise, rate=10_000).band_hz
    >>> low < 3400 < high
    True
    """
    samples = checked_signal(x, rate=rate, shortest=2 ** (_SPARE_LEVELS + 1))
    most = min(MOST_LEVELS, len(samples).bit_length() - 1 - _SPARE_LEVELS)
    count = min(7, most) if levels is None else whole(levels, "For this length, levels", most=most)
    rows = kernels.kurtogram(samples, float(samples.mean(dtype=np.float64)), count)
    return Kurtogram(rows=rows, rate=positive(rate, "rate"))
