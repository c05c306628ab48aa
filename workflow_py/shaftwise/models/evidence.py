"""A classifier for few machines and many features: each class trusts its best single features."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from shaftwise.errors import ShaftwiseError
from shaftwise.models.inputs import scorable, validated, z_scoring
from shaftwise.signal.checks import positive


class EvidenceClassifier(ClassifierMixin, BaseEstimator):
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

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = True
        return tags

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        from scipy.stats import rankdata

        sharpness = positive(self.sharpness, "sharpness")
        features, targets = validated(self, X, y, multi_output=True)
        self.multi_label_ = targets.ndim == 2
        self.classes_ = np.arange(targets.shape[1]) if self.multi_label_ else np.unique(targets)
        members = targets == 1 if self.multi_label_ else targets[:, None] == self.classes_
        if (members == members[0]).all():
            raise ShaftwiseError("y has one class only. Give more than one class.")
        self.centre_, gain = z_scoring(features)
        ranks = rankdata(features, axis=0) - (len(features) + 1) / 2
        merit = ranks.T @ members  # In proportion to D, within each class.
        merit /= np.abs(merit).max(axis=0).clip(1e-12)
        weights = gain[:, None] * np.sign(merit) * np.abs(merit) ** sharpness
        votes = (features - self.centre_) @ weights
        slopes, self.intercept_ = np.transpose(list(map(_logistic, votes.T, members.T)))
        self.coef_ = weights * slopes
        return self

    def predict_proba(self, X: ArrayLike) -> NDArray[np.float64]:
        check_is_fitted(self, "coef_")
        odds = (validated(self, X, reset=False) - self.centre_) @ self.coef_ + self.intercept_
        logs = -np.logaddexp(0, -odds)
        if self.multi_label_:
            return np.exp(logs)
        shares = np.exp(logs - logs.max(axis=1, keepdims=True))
        return scorable(shares / shares.sum(axis=1, keepdims=True))

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        probabilities = self.predict_proba(X)
        if self.multi_label_:
            return (probabilities > 0.5).astype(np.int64)
        return self.classes_[probabilities.argmax(axis=1)]


def _logistic(votes: NDArray[np.float64], members: NDArray[np.bool_]) -> tuple[float, float]:
    """The slope and intercept, with a ridge that keeps them finite when the votes separate."""
    from sklearn.linear_model import LogisticRegression

    if members.all() or not members.any() or not (spread := votes.std()):
        return 0.0, float(np.log((members.sum() + 0.5) / ((~members).sum() + 0.5)))
    fitted = LogisticRegression(solver="newton-cholesky").fit(votes[:, None] / spread, members)
    return float(fitted.coef_.item() / spread), float(fitted.intercept_.item())
