"""Transient extraction by an optimised Morlet wavelet.

Qin, Xing, Mao 2016, Measurement Science and Technology 27, 085003.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from shaftwise._core import features as core
from shaftwise.errors import ShaftwiseError
from shaftwise.signal.checks import checked_signal, positive, real_array
from shaftwise.threads import thread_count

SCALES = np.linspace(1, 40, 1000).tolist()
"""The authors' scales, in samples. The transient is a sum over them, so they set its size too."""
CENTRES = (np.arange(2, 81) / 10).tolist()
BANDWIDTHS = (np.arange(5, 201) / 5).tolist()
FIRST_BANDWIDTH = 30.0
MOST_COEFFICIENTS = 2**30
LONGEST_SEARCH = 2**18
"""Samples. The search makes 275 transforms, which for this many takes minutes."""


class Morlet(NamedTuple):
    """ψ(t) = exp(-t² / bandwidth) cos(2π centre t) / sqrt(π bandwidth), cut off at t = ±5.

    At a scale of a samples it passes centre / a cycles a sample.
    """

    centre: float
    bandwidth: float


def morlet_transform(
    x: ArrayLike, *, wavelet: tuple[float, float], scales: ArrayLike, n_jobs: int | None = None
) -> NDArray[np.float64]:
    """W(a, n) = Σ x(m) ψ((m - n) / a) / sqrt(a), with a row for each scale a, in samples.

    ``wavelet`` is a ``Morlet``, or its centre and bandwidth. ``x`` is taken without its mean, and
    as zero beyond its ends.

    >>> tone = np.sin(2 * np.pi * np.arange(500) / 10)
    >>> rows = morlet_transform(tone, wavelet=(1, 2), scales=[5, 10, 20])
    >>> rows.shape, int(rows.std(axis=1).argmax())
    ((3, 500), 1)
    """
    samples = _samples(x)
    sizes = real_array(scales, "scales").astype(float).ravel()
    if not (sizes.size and np.all((sizes >= 0.1) & (sizes <= 1e9))):
        raise ShaftwiseError("scales must be from 0.1 to 1e9 samples. Give at least one.")
    if sizes.size * samples.size > MOST_COEFFICIENTS:
        raise ShaftwiseError(
            f"{sizes.size} scales of {samples.size} samples would take over 8 GB. "
            "Transform a part of the signal, or of the scales, at a time."
        )
    kernel = (*_checked(wavelet), sizes.tolist())
    return core.morlet_transform(samples, kernel, thread_count(n_jobs))


def optimise_morlet(x: ArrayLike, *, n_jobs: int | None = None) -> Morlet:
    """The wavelet that gathers the coefficients of ``x`` into the fewest scales.

    The centre is chosen from 0.2 to 8 at a bandwidth of 30, and then the bandwidth from 1 to 40.
    Each minimises the Shannon entropy of the scales' shares of Σ |W|. This takes 275 transforms,
    so run it once for a machine, on a few thousand samples.

    >>> ringing = np.sin(2.5 * np.arange(64)) * 0.9 ** np.arange(64)
    >>> 0.2 <= optimise_morlet(ringing).centre <= 8
    True
    """
    samples, threads = _samples(x), thread_count(n_jobs)
    if len(samples) > LONGEST_SEARCH:
        raise ShaftwiseError(
            f"x has {len(samples):,} samples, and the search takes at most {LONGEST_SEARCH:,}. "
            "Give a stretch of a few thousand that holds several impacts."
        )

    def entropy(wavelet: Morlet) -> float:
        return core.morlet_entropy(samples, (*wavelet, SCALES), threads)

    centre = min((Morlet(centre, FIRST_BANDWIDTH) for centre in CENTRES), key=entropy).centre
    return min((Morlet(centre, bandwidth) for bandwidth in BANDWIDTHS), key=entropy)


def morlet_transient(
    x: ArrayLike, *, wavelet: tuple[float, float], n_jobs: int | None = None
) -> NDArray[np.float64]:
    """The impacts in ``x``, with its tones and most of its noise removed.

    Of 1,000 scales from 1 to 40 samples, those whose kurtosis is above 0.75 of the largest are
    kept. Each is soft-thresholded at twice its standard deviation, and W(a, n) / a^1.5 is summed
    over them. The result is proportional to ``x``, but not calibrated in its unit.

    >>> x = np.sin(0.3 * np.arange(1000))
    >>> x[600] += 5
    >>> int(abs(morlet_transient(x, wavelet=(1, 2))).argmax())
    600
    """
    samples = _samples(x)
    return window_transients(samples, np.array([[0, len(samples)]]), wavelet, thread_count(n_jobs))


def window_transients(
    samples: NDArray[np.floating],
    bounds: NDArray[np.int64],
    wavelet: tuple[float, float],
    threads: int,
) -> NDArray[np.float64]:
    """The transient of each window by itself, end to end."""
    wide = samples.astype(np.float64, copy=False)
    return core.morlet_transients(wide, bounds, (*_checked(wavelet), SCALES), threads)


def _samples(x: ArrayLike) -> NDArray[np.float64]:
    # Scales are in samples, so the rate plays no part.
    return checked_signal(x, rate=1, name="x").astype(np.float64, copy=False)


def _checked(wavelet: tuple[float, float]) -> Morlet:
    if np.shape(wavelet) != (2,):
        raise ShaftwiseError(
            f"wavelet is {wavelet!r:.60}. Give (centre, bandwidth), as optimise_morlet does."
        )
    return Morlet(*map(positive, wavelet, Morlet._fields))
