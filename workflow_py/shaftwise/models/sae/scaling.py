"""From features in any units to a network's inputs."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from shaftwise.models.inputs import z_scoring

WHITENING_FLOOR = 0.03
"""Added to each variance of the z-scores' principal axes, so that noise is not magnified."""


class Scaling(NamedTuple):
    centre: NDArray[np.float64]
    gain: NDArray[np.float64]
    axes: NDArray[np.float64]
    """Principal axes as rows; none without whitening."""
    stretch: NDArray[np.float64]
    """The gain along each axis."""

    @classmethod
    def of(cls, features: NDArray[np.float64], *, whiten: bool) -> Self:
        """z-scoring, and then optionally the decorrelation that moves the features least (ZCA)."""
        centre, gain = z_scoring(features)
        if not whiten:
            return cls(centre, gain, np.empty((0, len(gain))), np.empty(0))
        scores = (features - centre) * gain / np.sqrt(len(features))
        _, deviations, axes = np.linalg.svd(scores, full_matrices=False)
        # With few rows for each feature, the axes' variances are mostly chance, so whiten less.
        crowding = features.shape[1] / len(features)
        floor = max(WHITENING_FLOOR, crowding + 10 * crowding**2)
        return cls(centre, gain, axes, np.sqrt((1 + floor) / (deviations**2 + floor)))

    def __call__(self, features: NDArray[np.float64]) -> NDArray[np.float64]:
        scores = (features - self.centre) * self.gain
        return (scores @ self.axes.T * self.stretch) @ self.axes if len(self.axes) else scores
