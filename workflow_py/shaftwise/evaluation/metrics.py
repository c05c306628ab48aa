"""Accuracy and AUROC, with intervals over groups of windows (Rubin's Bayesian bootstrap)."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


def auroc(truth: NDArray[np.bool_], scores: Floats, weights: Floats) -> Floats:
    """The area under the ROC curve, once for each column of window weights. A tie counts half."""
    order = np.argsort(scores[~truth])
    negatives = scores[~truth][order]
    below = np.cumsum(np.vstack([np.zeros(weights.shape[1]), weights[~truth][order]]), axis=0)
    beaten = below[np.searchsorted(negatives, scores[truth], "left")]
    beaten += below[np.searchsorted(negatives, scores[truth], "right")]
    positive = weights[truth]
    return (positive * beaten).sum(axis=0) / (2 * positive.sum(axis=0) * below[-1])


def macro_auroc(
    truth: NDArray[np.bool_], scores: Floats, weights: Floats
) -> tuple[Floats, Floats] | None:
    """The mean AUROC of the classes (columns) that occur and don't fill the set, and its weight.

    A class counts by the mean weight of its pairs of windows. Otherwise the weight of a part that
    stands alone for its class would cancel, and the bootstrap would show no spread.
    """
    mixed = np.flatnonzero(truth.any(axis=0) & ~truth.all(axis=0))
    if not mixed.size:
        return None
    areas = [auroc(truth[:, k], scores[:, k], weights) for k in mixed]
    pairs = [weights[own].mean(axis=0) * weights[~own].mean(axis=0) for own in truth.T[mixed]]
    return np.average(areas, axis=0, weights=pairs), np.mean(pairs, axis=0)


def accuracy_interval(
    right: NDArray[np.integer], total: NDArray[np.integer]
) -> tuple[float, float]:
    """The 95% interval of the accuracy, from each group's right and total predictions.

    Half a group that is all right and half a one that is all wrong are added, so that a perfect
    score on a few recordings isn't called certain. For groups of one, this is Jeffreys' interval.
    """
    kinds, counts = np.unique(np.column_stack([right, total]), axis=0, return_counts=True)
    typical = total.mean()
    kinds = np.vstack([kinds, [typical, typical], [0, typical]])
    weights = np.random.default_rng(0).gamma([*counts, 0.5, 0.5], size=(2000, len(kinds)))
    sums = weights @ kinds
    return interval(sums[:, 0] / sums[:, 1], right.sum() / total.sum())


def interval(draws: Floats, value: float) -> tuple[float, float]:
    """The central 95% of the draws, widened where needed to hold the measured value."""
    low, high = np.quantile(draws, [0.025, 0.975])
    return float(min(low, value)), float(max(high, value))
