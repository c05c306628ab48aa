"""Linear discriminant analysis for a machine that runs at several operating points."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from shaftwise.errors import ShaftwiseError
from shaftwise.models.inputs import scorable, validated, z_scoring

LEAST_SHRINKAGE = 1e-3
"""Keeps a covariance invertible where one feature is a combination of others."""
PRIOR_ROWS_PER_FEATURE = 4
"""The weight, in rows, of the pooled covariance in that of one operating point."""
UNSEEN_POINT_PRIOR = 0.01
MOST_FEATURES = 4096


class GaussianClassifier(ClassifierMixin, BaseEstimator):
    """A Gaussian for each class at each operating point, where classes share their covariance.

    Speed and load move a machine's features further than most faults do, and change how they
    scatter. So ``fit`` takes each training row's operating point. Predicting doesn't need it: a
    class's probability is summed over the points, and over one broad Gaussian for points not
    seen. With one point this is linear discriminant analysis with Ledoit-Wolf shrinkage.

    After Hastie and Tibshirani 1996 (mixture discriminant analysis), with known subclasses.

    >>> X, y = [[0.0], [0.2], [1.0], [1.2], [5.0], [5.2], [6.0], [6.2]], list("aabbaabb")
    >>> model = GaussianClassifier().fit(X, y, conditions=["idle"] * 4 + ["loaded"] * 4)
    >>> model.predict([[1.1], [5.1]])
    array(['b', 'a'], dtype='<U1')
    """

    saved_attributes = (
        "classes_",
        "n_features_in_",
        "centre_",
        "gain_",
        "whiteners_",
        "means_",
        "log_weights_",
        "members_",
    )

    def fit(self, X: ArrayLike, y: ArrayLike, conditions: ArrayLike | None = None) -> Self:
        """``conditions`` names each row's operating point; by default there is one."""
        features, labels = validated(self, X, y)
        self.classes_, classes = np.unique(labels, return_inverse=True)
        rows, width = features.shape
        if not 1 < len(self.classes_) < rows:
            raise ShaftwiseError(
                f"y has {len(self.classes_)} class(es) in {rows} rows. Give more than one class, "
                "and more rows than classes."
            )
        if width > MOST_FEATURES:
            raise ShaftwiseError(f"X has {width} features. Choose at most {MOST_FEATURES}.")
        if conditions is not None and np.shape(conditions) != (rows,):
            raise ShaftwiseError(f"conditions has shape {np.shape(conditions)}. Give one a row.")
        self.centre_, self.gain_ = z_scoring(features)
        scores = (features - self.centre_) * self.gain_

        named = np.zeros(rows) if conditions is None else conditions
        points = np.unique(named, return_inverse=True)[1]
        cells = np.unique(points * len(self.classes_) + classes, return_inverse=True)[1]
        self.whiteners_: list[NDArray[np.float64]] = []
        self.means_: list[NDArray[np.float64]] = []
        self.log_weights_: list[NDArray[np.float64]] = []
        self.members_: list[NDArray[np.int64]] = []
        # Points with one row for each class say nothing about scatter.
        several = points.any() and rows >= 2 * (cells.max() + 1)
        broad = _shrunk_covariance(scores - _means(scores, classes)[classes])
        self._add(scores, classes, classes, broad, UNSEEN_POINT_PRIOR if several else 1)
        if not several:
            return self

        residuals = scores - _means(scores, cells)[cells]
        pooled = _shrunk_covariance(residuals)
        sizes = np.bincount(points)
        for point in np.flatnonzero(sizes >= width):
            own, prior = points == point, PRIOR_ROWS_PER_FEATURE * width
            covariance = (residuals[own].T @ residuals[own] + prior * pooled) / (own.sum() + prior)
            self._add(scores[own], cells[own], classes[own], covariance, 1)
        if (rest := sizes[points] < width).any():
            self._add(scores[rest], cells[rest], classes[rest], pooled, 1)
        return self

    def _add(
        self,
        scores: NDArray[np.float64],
        cells: NDArray[np.int64],
        classes: NDArray[np.int64],
        covariance: NDArray[np.float64],
        prior: float,
    ) -> None:
        """Adds a Gaussian for each cell, all with this covariance."""
        _, first, cells = np.unique(cells, return_index=True, return_inverse=True)
        root = np.linalg.cholesky(covariance)
        self.whiteners_.append(whitener := np.linalg.inv(root).T.copy())
        self.means_.append(_means(scores, cells) @ whitener)
        self.log_weights_.append(np.log(prior * np.bincount(cells)) - np.log(root.diagonal()).sum())
        self.members_.append(classes[first])

    @np.errstate(over="ignore", invalid="ignore")  # `scorable` reports an overflow.
    def predict_proba(self, X: ArrayLike) -> NDArray[np.float64]:
        check_is_fitted(self, "members_")
        scores = (validated(self, X, reset=False) - self.centre_) * self.gain_
        evidence = np.full((len(self.classes_), len(scores)), -np.inf)
        gaussians = self.whiteners_, self.means_, self.log_weights_, self.members_
        for whitener, means, log_weights, members in zip(*gaussians, strict=True):
            white = scores @ whitener
            common = np.einsum("ij,ij->i", white, white) / 2
            for mean, log_weight, member in zip(means, log_weights, members, strict=True):
                density = white @ mean - common + (log_weight - mean @ mean / 2)
                np.logaddexp(evidence[member], density, out=evidence[member])
        odds = np.exp(evidence - evidence.max(axis=0)).T
        return scorable(odds / odds.sum(axis=1, keepdims=True))

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        probabilities = self.predict_proba(X)
        return self.classes_[probabilities.argmax(axis=1)]


def _means(scores: NDArray[np.float64], cells: NDArray[np.int64]) -> NDArray[np.float64]:
    members = csr_array((1 / np.bincount(cells)[cells], (cells, np.arange(len(cells)))))
    return members @ scores


def _shrunk_covariance(residuals: NDArray[np.float64]) -> NDArray[np.float64]:
    """Shrunk towards its diagonal by Ledoit and Wolf's rule (2004)."""
    rows, width = residuals.shape
    covariance = residuals.T @ residuals / rows
    variances = covariance.diagonal().clip(1e-12)  # For a feature that is constant in each class.
    # The rule, from the product above; scikit-learn's function would form two more as large.
    correlation = covariance / np.sqrt(np.outer(variances, variances))
    lengths = np.einsum("ij,ij,j->i", residuals, residuals, 1 / variances)
    uncertainty = (np.mean(lengths**2) - np.sum(correlation**2)) / rows
    distance = np.sum((correlation - np.eye(width)) ** 2)
    shrinkage = np.clip(uncertainty / distance, LEAST_SHRINKAGE, 1) if distance else 1
    return (1 - shrinkage) * covariance + np.diag(shrinkage * variances)
