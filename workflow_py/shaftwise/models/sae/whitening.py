"""From features in any units to a network's inputs."""

from typing import NamedTuple, Self

import numpy as np

from shaftwise.models.scaling import Floats, feature_scaling

WHITENING_FLOOR = 0.03
"""Added to each variance of the z-scores' principal axes, so that noise is not magnified."""


class Whitening(NamedTuple):
    centre: Floats
    gain: Floats
    axes: Floats
    """Principal axes as rows; none for plain z-scores."""
    stretch: Floats
    """The gain along each axis."""

    @classmethod
    def of(cls, features: Floats, *, decorrelate: bool) -> Self:
        """z-scoring, and then optionally the decorrelation that moves the features least (ZCA)."""
        centre, gain = feature_scaling(features)
        if not decorrelate:
            return cls(centre, gain, np.empty((0, len(gain))), np.empty(0))
        scores = (features - centre) * gain / np.sqrt(len(features))
        _, deviations, axes = np.linalg.svd(scores, full_matrices=False)
        # With few rows for each feature, the axes' variances are mostly chance, so whiten less.
        crowding = features.shape[1] / len(features)
        floor = max(WHITENING_FLOOR, crowding + 10 * crowding**2)
        return cls(centre, gain, axes, np.sqrt((1 + floor) / (deviations**2 + floor)))

    def __call__(self, features: Floats) -> Floats:
        scores = (features - self.centre) * self.gain
        return (scores @ self.axes.T * self.stretch) @ self.axes if len(self.axes) else scores
