"""Cepstral pre-whitening."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from shaftwise.signal.checks import checked_signal


def prewhiten(x: ArrayLike) -> NDArray[np.floating]:
    """``x`` with a flat spectrum and its own phases, at an RMS of 1: ifft(X / |X|).

    This is the same as zeroing the real cepstrum (Borghesani et al. 2013). It removes tones and
    resonances alike, and keeps the timing of impacts that jitter as a bearing's do. Strictly
    periodic impacts are a set of tones, so it removes those too.

    >>> tone = np.sin(np.arange(1000)) + 0.01 * np.random.default_rng(0).normal(size=1000)
    >>> magnitudes = np.abs(np.fft.rfft(prewhiten(tone)))[1:]
    >>> bool(np.allclose(magnitudes, magnitudes[0]))
    True
    """
    from scipy import fft

    samples = checked_signal(x, rate=1)
    white = fft.irfft(unit_magnitudes(fft.rfft(standardised(samples))), len(samples))
    return standardised(white)


def unit_magnitudes(spectrum: NDArray[np.complexfloating]) -> NDArray[np.complexfloating]:
    """Each bin's phase alone. The mean, and bins that are empty, stay empty."""
    magnitudes = np.abs(spectrum)
    magnitudes[0] = 0
    return spectrum * np.reciprocal(magnitudes, out=magnitudes, where=magnitudes > 1e-30)


def standardised(samples: NDArray[np.floating]) -> NDArray[np.floating]:
    """A copy with a mean of 0 and an RMS of 1, whatever the unit. A constant gives zeros."""
    centred = samples - samples.dtype.type(samples.mean(dtype=np.float64))
    if peak := max(centred.max(), -centred.min()):
        centred /= peak  # Squares of the raw values could leave the range of float32.
        centred /= np.sqrt(np.vecdot(centred, centred) / len(centred))
    return centred


def taper(length: int, share: float) -> NDArray[np.float32]:
    """A Tukey window whose cosine covers ``share`` of the length at each end."""
    window = np.ones(length, np.float32)
    if edge := int(share * length):
        rise = np.sin((np.arange(edge, dtype=np.float32) + 0.5) * (np.pi / 2 / edge)) ** 2
        window[:edge], window[-edge:] = rise, rise[::-1]
    return window
