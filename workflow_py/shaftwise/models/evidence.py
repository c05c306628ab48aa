"""A classifier for few machines and many features: each class trusts its best single features."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import expit, log_expit, softmax

from shaftwise.models.classifier import MultiLabelClassifier
from shaftwise.models.scaling import Floats, feature_scaling
from shaftwise.signal.checks import positive


class EvidenceClassifier(MultiLabelClassifier):
    """A weighted vote of z-scored features for each class, for labels or a 0/1 matrix of labels.

    A feature's weight is sign(D) (|D| / max |D|) ** ``sharpness``, where D = 2 AUROC - 1 is how
    well it alone ranks the class above the rest. Weights are not fitted jointly, so a handful of
    training bearings can't teach it combinations that are peculiar to them. A logistic curve turns
    each vote into a probability (Platt 1999).

    >>> X = [[0.1, 5.0], [0.2, 3.0], [0.9, 4.0], [1.0, 4.5]]
    >>> EvidenceClassifier().fit(X, list("aabb")).predict([[0.8, 9.0]])
    array(['b'], dtype='<U1')
    """

    saved_attributes = (
        "classes_",
        "n_features_in_",
        "multi_label_",
        "centre_",
        "coef_",
        "intercept_",
    )

    def __init__(self, *, sharpness: float = 10.0) -> None:
        self.sharpness = sharpness

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        sharpness = positive(self.sharpness, "sharpness")
        features, members = self._memberships(X, y)
        self.centre_, gain = feature_scaling(features)
        # In proportion to D, within each class.
        merit = np.array([_centred_ranks(column) @ members for column in features.T])
        merit /= np.abs(merit).max(axis=0).clip(1e-12)
        weights = gain[:, None] * np.sign(merit) * np.abs(merit) ** sharpness
        votes = (features - self.centre_) @ weights
        slopes, self.intercept_ = np.transpose(list(map(_logistic, votes.T, members.T)))
        self.coef_ = weights * slopes
        return self

    def _probabilities(self, features: Floats) -> Floats:
        odds = (features - self.centre_) @ self.coef_ + self.intercept_
        return expit(odds) if self.multi_label_ else softmax(log_expit(odds), axis=1)


def _centred_ranks(values: Floats) -> Floats:
    """Ties share their mean rank. SciPy's ``rankdata`` sorts stably, which takes thrice as long."""
    _, places, ties = np.unique(values, return_inverse=True, return_counts=True)
    return (ties.cumsum() - (ties + len(values)) / 2)[places]


def _logistic(votes: Floats, members: NDArray[np.bool_]) -> tuple[float, float]:
    """The slope and intercept, with a ridge that keeps them finite when the votes separate."""
    from sklearn.linear_model import LogisticRegression

    if members.all() or not members.any() or not (spread := votes.std()):
        return 0.0, float(np.log((members.sum() + 0.5) / ((~members).sum() + 0.5)))
    fitted = LogisticRegression(solver="newton-cholesky").fit(votes[:, None] / spread, members)
    return float(fitted.coef_.item() / spread), float(fitted.intercept_.item())
