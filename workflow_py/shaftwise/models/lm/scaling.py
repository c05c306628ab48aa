"""A centre and a gain for each column, found without a copy of the data."""

import numpy as np

from shaftwise.shallow.network import Floats

_VALUES_AT_ONCE = 1 << 16
_SAMPLED_ROWS = 2000
_MAD_TO_DEVIATION = 1.4826  # For a Gaussian.
_MOST_STRETCH = 20
_FENCE = 1.5
"""How far beyond the middle 90% a value still counts in full, in widths of that 90%."""


def unit_range(X: Floats) -> tuple[Floats, Floats]:
    """Maps each column to [-1, 1], as MATLAB's ``mapminmax`` does. A constant one gets gain 0."""
    return _range_scaling(X.min(axis=0), X.max(axis=0))


def unit_variance(X: Floats) -> tuple[Floats, Floats]:
    """Maps each column to mean 0 and variance 1. A constant one gets gain 0."""
    return _clipped_scaling(X, X.min(axis=0), X.max(axis=0))


def robust_unit_variance(X: Floats) -> tuple[Floats, Floats]:
    """``unit_variance``, with wild values counted at a fence so that they don't flatten the rest.

    The fence is 6.6 deviations out for a Gaussian column. Only the scale is affected: the network
    still sees the values as they are.
    """
    low, high = X.min(axis=0), X.max(axis=0)
    ordered = np.sort(_sample(X), axis=0)
    tail = len(ordered) // 20 or int(len(ordered) >= 10)
    centre, gain = _range_scaling(ordered[tail], ordered[-1 - tail])
    with np.errstate(divide="ignore", over="ignore"):
        reach = (1 + 2 * _FENCE) / gain
        return _clipped_scaling(
            X, np.maximum(low, centre - reach), np.minimum(high, centre + reach)
        )


def bulk_scaling(X: Floats) -> tuple[Floats, Floats]:
    """``robust_unit_variance``, but a heavy-tailed column is centred and scaled by its bulk.

    Indicators such as kurtosis soar for severe faults, which would squeeze the sound and the
    slightly damaged together. A column counts as heavy-tailed where 1.5 times its deviation, as
    estimated from the median absolute deviation, is still below its standard deviation.
    """
    centre, gain = robust_unit_variance(X)
    sample = (_sample(X) - centre) * gain
    middle = np.median(sample, axis=0)
    spread = 1.5 * _MAD_TO_DEVIATION * np.median(np.abs(sample - middle), axis=0)
    tailed = (spread > 0) & (spread < 1)
    shift = np.divide(middle, gain, out=np.zeros_like(gain), where=tailed)
    return centre + shift, gain / np.where(tailed, np.maximum(spread, 1 / _MOST_STRETCH), 1)


def _sample(X: Floats) -> Floats:
    return X[:: len(X) // _SAMPLED_ROWS + 1]


def _range_scaling(low: Floats, high: Floats) -> tuple[Floats, Floats]:
    centre, reach = low / 2 + high / 2, high / 2 - low / 2
    varies = reach > np.maximum(4 * np.spacing(np.abs(centre)), 1e-290)
    return centre, varies / np.where(varies, reach, 1)


def _clipped_scaling(X: Floats, low: Floats, high: Floats) -> tuple[Floats, Floats]:
    # Within [-1, 1] the squares can neither overflow nor cancel.
    centre, gain = _range_scaling(low, high)
    sums, squares = np.zeros((2, X.shape[1]))
    height = _VALUES_AT_ONCE // X.shape[1] + 1
    for start in range(0, len(X), height):
        block = X[start : start + height] - centre
        block *= gain
        block.clip(-1, 1, out=block)
        sums += np.einsum("ij->j", block)
        squares += np.einsum("ij,ij->j", block, block)
    mean, varies = sums / len(X), gain > 0
    deviation = np.sqrt(np.where(varies, squares / len(X) - mean**2, 1))
    return centre + mean / np.where(varies, gain, 1), gain / deviation
