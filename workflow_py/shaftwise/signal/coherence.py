"""The spectral coherence, and the improved envelope spectrum that sums it over frequency."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike, NDArray

from shaftwise.errors import ShaftwiseError
from shaftwise.signal.angle import ShaftAngle
from shaftwise.signal.checks import checked_signal, positive, whole
from shaftwise.signal.envelope import EnvelopeSpectrum, checked_band
from shaftwise.signal.fourier import fft, rfft
from shaftwise.signal.pulses import given_speed_hz
from shaftwise.signal.whitening import standardised

MOST_CELLS = 1 << 27
"""Frequencies times frames: 1 GB."""

_SAMPLES_AT_ONCE = 1 << 16
_LOBE = 3
"""Half the main lobe of a squared Hann window, in bins."""


@dataclass(frozen=True, kw_only=True, eq=False)
class SpectralCoherence:
    """How strongly each frequency is modulated at each cyclic frequency, from 0 to about 1."""

    frequencies: NDArray[np.float64]
    cyclic_frequencies: NDArray[np.float64]
    """In hertz. With an angle, those of the orders at the mean speed."""
    orders: NDArray[np.float64] | None
    """The cyclic frequencies in cycles a turn, if the speed is known."""
    coherence: NDArray[np.float32]
    """Magnitudes: frequencies x cyclic frequencies."""

    def improved_envelope_spectrum(
        self, band: tuple[float, float] | None = None
    ) -> EnvelopeSpectrum:
        """The mean coherence over a band in hertz, by default over all frequencies."""
        top, step = float(self.frequencies[-1]), float(self.frequencies[1])
        low, high = (0.0, top) if band is None else checked_band(band, 2 * top, narrowest=step)
        rows = slice(math.ceil(low / step), math.floor(high / step + 1e-9) + 1)
        return EnvelopeSpectrum(
            frequencies=self.cyclic_frequencies,
            orders=self.orders,
            amplitudes=self.coherence[rows].mean(axis=0),
            band_hz=(low, high),
        )


def spectral_coherence(
    x: ArrayLike,
    *,
    rate: float,
    highest_cyclic_hz: float,
    window: int = 256,
    rpm: float | None = None,
    angle: ShaftAngle | None = None,
) -> SpectralCoherence:
    """|S(f, α)| / sqrt(S(f, 0) S(f - α, 0)), where S(f, α) correlates frequencies f and f - α.

    This is the fast spectral correlation of Antoni, Xin and Hamzaoui (2017). Its sum over pairs of
    bins of a short-time transform is taken at once, as a second transform whose window carries a
    Dirichlet kernel (Borghesani and Antoni 2018). It is computed in single precision.

    Args:
        x: One channel.
        rate: Samples a second.
        highest_cyclic_hz: The fastest modulation sought, up to an eighth of the rate.
        window: An even number of samples. Frequencies lie ``rate / window`` apart.
        rpm: A steady speed, for the axis of orders.
        angle: The shaft's angle. Frames then lie at even angles, so the speed may vary.

    >>> t = np.arange(20_000) / 10_000
    >>> x = (1 + np.cos(2 * np.pi * 87 * t)) * np.random.default_rng(0).normal(size=t.size)
    >>> coherence = spectral_coherence(x, rate=10_000, highest_cyclic_hz=200)
    >>> found = coherence.improved_envelope_spectrum()
    >>> round(found.frequencies[10:][found.amplitudes[10:].argmax()])
    87
    """
    from scipy.fft import next_fast_len

    window = whole(window, "window", least=16, most=1 << 16)
    if window % 2:
        raise ShaftwiseError(f"window must be even, but is {window}.")
    samples, rate = checked_signal(x, rate=rate, shortest=8 * window), positive(rate, "rate")
    highest = positive(highest_cyclic_hz, "highest_cyclic_hz")
    if highest > rate / 8:
        raise ShaftwiseError(
            f"highest_cyclic_hz may be {rate / 8:g} at most, an eighth of the rate."
        )
    shaft_hz = given_speed_hz(rpm, angle)
    if angle is None:
        pairs = math.ceil(highest * window / rate) + 1
        hop = max(1, window // (pairs + _LOBE))
        starts, frame_hz = np.arange(0, len(samples) - window + 1, hop), rate / hop
    else:
        starts, frame_hz, shaft_hz, pairs = _even_angles(angle, len(samples), rate, highest, window)
    if len(starts) * (window // 2 + 1) > MOST_CELLS:
        raise ShaftwiseError(
            f"{len(samples):,} samples with cyclic rates up to {highest:g} Hz need over 1 GB. "
            "Give a shorter stretch, or lower highest_cyclic_hz."
        )

    offsets = np.arange(window) - window // 2
    hann = np.cos(np.pi * offsets / window) ** 2
    kernel = np.exp(2j * np.pi * np.outer(offsets, np.arange(-1, pairs + 1)) / window).sum(axis=1)
    products, density = _products(standardised(samples), starts, hann, hann * kernel)
    length = next_fast_len(len(starts))
    cyclic = np.arange(int(highest / frame_hz * length) + 1, dtype=np.float64)
    cyclic *= frame_hz / length
    # The two windows pass each cyclic frequency with a gain that changes slowly.
    knots = np.linspace(0, highest, 16 * pairs)
    gain = np.abs(np.exp(-2j * np.pi * np.outer(knots / rate, offsets)) @ (hann**2 * kernel))
    scale = (hann @ hann / len(starts) / np.interp(cyclic, knots, gain)).astype(np.float32)
    coherence = np.empty((len(products), len(cyclic)), np.float32)
    at_once = max(_SAMPLES_AT_ONCE // length, 4 if length < 1 << 20 else 1)
    for first in range(0, len(products), at_once):
        rows = products[first : first + at_once]
        rows -= rows.mean(axis=1, keepdims=True)  # The power would leak along the cyclic axis.
        spectra = fft(rows, length)[:, : len(cyclic)]
        np.abs(spectra, out=coherence[first : first + at_once])
    _normalise(coherence, density, cyclic * (window / rate), scale)
    coherence[:, 0] = 1
    return SpectralCoherence(
        frequencies=np.arange(window // 2 + 1, dtype=np.float64) * (rate / window),
        cyclic_frequencies=cyclic,
        orders=cyclic / shaft_hz if shaft_hz else None,
        coherence=coherence,
    )


def _normalise(
    magnitudes: NDArray[np.float32], density: NDArray, shifts: NDArray, scale: NDArray
) -> None:
    """Multiplies by ``scale`` / sqrt(S(f) S(f - α)), linear between whole ``shifts`` of bins."""
    inverse, bins = (density + 1e-12 * density.max()) ** -0.5, np.arange(len(density))
    for whole_bins in range(int(shifts[-1]) + 1):
        columns = slice(*np.searchsorted(shifts, [whole_bins, whole_bins + 1]))
        ends = inverse[:, None] * inverse[np.abs(bins[:, None] - whole_bins - np.array([0, 1]))]
        share = shifts[columns] - whole_bins
        weights = np.array([1 - share, share]) * scale[columns]
        magnitudes[:, columns] *= ends.astype(np.float32) @ weights.astype(np.float32)


def _products(
    x: NDArray[np.floating], starts: NDArray[np.intp], plain: NDArray, spread: NDArray
) -> tuple[NDArray[np.complex64], NDArray[np.float64]]:
    """One transform times the conjugate of the other (frequencies x frames), and the mean power."""
    frames = sliding_window_view(x.astype(np.float32, copy=False), len(plain))
    plain, spread = plain.astype(np.float32), spread.astype(np.complex64)
    count, at_once = len(plain) // 2 + 1, max(1, _SAMPLES_AT_ONCE // len(plain))
    products, density = np.empty((count, len(starts)), np.complex64), np.zeros(count)
    for first in range(0, len(starts), at_once):
        block = frames[starts[first : first + at_once]]
        own = rfft(block * plain)
        other = fft(block * spread)[:, :count]
        parts = own.view(np.float32)
        density += np.einsum("fb,fb->b", parts, parts).reshape(-1, 2).sum(axis=1)
        own *= np.conjugate(other, out=other)
        products[:, first : first + at_once] = own.T
    return products, density / len(starts)


def _even_angles(
    angle: ShaftAngle, length: int, rate: float, highest: float, window: int
) -> tuple[NDArray[np.intp], float, float, int]:
    """The frames' first samples, their mean rate, the mean speed, and the pairs of bins needed."""
    ends = np.clip(np.array([window / 2, length - window / 2]) / rate, angle.start_s, angle.end_s)
    if (ends[1] - ends[0]) * rate < 4 * window:
        raise ShaftwiseError(
            "The signal and the angle hardly overlap. Check that times are in seconds."
        )
    first, last = angle.turns_at(ends)
    speeds = angle.speeds_hz(*ends)
    mean = float(speeds.mean())
    pairs = math.ceil(highest * speeds.max() / mean * window / rate) + 1
    step = speeds.min() * window / (pairs + _LOBE) / rate
    centres = angle.times_at(np.arange(first, last, max(step, (last - first) / length))) * rate
    starts = (np.rint(centres).astype(np.intp) - window // 2).clip(0, length - window)
    return starts, mean / max(step, (last - first) / length), mean, pairs
