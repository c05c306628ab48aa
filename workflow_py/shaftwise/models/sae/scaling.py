"""From features in any units to a network's inputs."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

WHITENING_FLOOR = 1e-3
"""Added to each variance of the z-scores' principal axes, so that rounding is not magnified."""


class Scaling(NamedTuple):
    centre: NDArray[np.float64]
    gain: NDArray[np.float64]
    """Zero for a feature that was constant in training: nothing was learned about it."""
    axes: NDArray[np.float64]
    """Principal axes as rows; none without whitening."""
    stretch: NDArray[np.float64]
    """The gain along each axis, relative to that of all other directions."""

    @classmethod
    def of(cls, features: NDArray[np.float64], *, whiten: bool) -> Self:
        """z-scoring, and then optionally the decorrelation that moves the features least (ZCA)."""
        size = np.abs(features).max(axis=0).clip(np.finfo(np.float64).tiny)
        unit = features / size  # So that squares neither overflow nor vanish.
        centre, spread = unit.mean(axis=0), unit.std(axis=0)
        gain = np.divide(1, spread, out=np.zeros_like(spread), where=spread > 1e-12)
        if not whiten:
            return cls(centre * size, gain / size, np.empty((0, len(gain))), np.empty(0))
        scores = (unit - centre) * gain / np.sqrt(len(unit))
        _, deviations, axes = np.linalg.svd(scores, full_matrices=False)
        return cls(centre * size, gain / size, axes, (deviations**2 + WHITENING_FLOOR) ** -0.5)

    def __call__(self, features: NDArray[np.float64]) -> NDArray[np.float64]:
        scores = (features - self.centre) * self.gain
        return (scores @ self.axes.T * self.stretch) @ self.axes if len(self.axes) else scores
