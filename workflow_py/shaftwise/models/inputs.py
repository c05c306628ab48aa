"""Checking and scaling the rows that a classifier is given."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import validate_data

from shaftwise.errors import ShaftwiseError


def validated(estimator: BaseEstimator, *arrays: ArrayLike, **options: bool) -> Any:
    """scikit-learn's checks of X, or X and y, with its complaint as a ``ShaftwiseError``."""
    try:
        checked = validate_data(estimator, *arrays, dtype=np.float64, **options)
        if len(arrays) > 1:
            check_classification_targets(checked[1])
        return checked
    except ValueError as error:
        raise ShaftwiseError(f"{type(estimator).__name__}: {error}") from None


def z_scoring(features: NDArray[np.float64]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Each feature's mean, and the gain that gives it unit variance.

    The gain of a constant feature is zero: nothing can be learned about it, so it must not count
    when it later takes another value.
    """
    size = np.abs(features).max(axis=0).clip(np.finfo(np.float64).tiny)
    unit = features / size  # So that squares neither overflow nor vanish.
    spread = unit.std(axis=0)
    gain = np.divide(1, spread, out=np.zeros_like(spread), where=spread > 1e-12)
    if not gain.any():
        raise ShaftwiseError("Every feature of X is constant. Give features that vary.")
    return unit.mean(axis=0) * size, gain / size


def scorable(probabilities: NDArray[np.float64]) -> NDArray[np.float64]:
    """``probabilities``, unless a row of X was so large that they overflowed."""
    if not (finite := np.isfinite(probabilities).all(axis=1)).all():
        raise ShaftwiseError(
            f"Row {finite.argmin()} of X is too far from the training rows. Check its units."
        )
    return probabilities
