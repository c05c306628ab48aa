"""A centre and a gain for each column, found without a copy of the data."""

import numpy as np

from shaftwise.shallow.network import Floats

_VALUES_AT_ONCE = 1 << 16


def unit_range(X: Floats) -> tuple[Floats, Floats]:
    """Maps each column to [-1, 1], as MATLAB's ``mapminmax`` does. A constant one gets gain 0."""
    low, high = X.min(axis=0) / 2, X.max(axis=0) / 2
    centre, reach = low + high, high - low
    varies = reach > np.maximum(4 * np.spacing(np.abs(centre)), 1e-290)
    return centre, np.divide(1, reach, out=np.zeros_like(reach), where=varies)


def unit_variance(X: Floats) -> tuple[Floats, Floats]:
    """Maps each column to mean 0 and variance 1. A constant one gets gain 0."""
    # Within [-1, 1] the squares can neither overflow nor cancel.
    centre, gain = unit_range(X)
    sums, squares = np.zeros((2, X.shape[1]))
    height = _VALUES_AT_ONCE // X.shape[1] + 1
    for start in range(0, len(X), height):
        block = (X[start : start + height] - centre) * gain
        sums += np.einsum("ij->j", block)
        squares += np.einsum("ij,ij->j", block, block)
    mean, varies = sums / len(X), gain > 0
    deviation = np.sqrt(np.where(varies, squares / len(X) - mean**2, 1))
    return centre + mean / np.where(varies, gain, 1), gain / deviation
