"""What the classifiers share: checks of their rows, and the way from probabilities to labels."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, get_tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from shaftwise.errors import ShaftwiseError
from shaftwise.models.scaling import Floats


class Classifier(ClassifierMixin, BaseEstimator):
    """For one label a row. A subclass gives ``fit``, ``_probabilities`` and ``saved_attributes``."""

    saved_attributes: tuple[str, ...]
    """The fitted values that predicting needs."""

    def _probabilities(self, features: Floats) -> Floats:
        raise NotImplementedError

    @np.errstate(over="ignore", invalid="ignore")  # An overflow is reported below.
    def predict_proba(self, X: ArrayLike) -> Floats:
        """Each row's probability of each of ``classes_``."""
        check_is_fitted(self, self.saved_attributes)
        probabilities = self._probabilities(self._validated(X, reset=False))
        if not np.isfinite(probabilities).all():
            row = np.isfinite(probabilities).all(axis=1).argmin()
            raise ShaftwiseError(
                f"Row {row} of X is too far from the training rows. Check its units."
            )
        return probabilities

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Each row's label, or after a fit to a 0/1 matrix, its row of 0 and 1."""
        return self._decided(self.predict_proba(X))

    def _decided(self, probabilities: Floats) -> NDArray[Any]:
        if getattr(self, "multi_label_", False):
            return (probabilities > 0.5).astype(np.int64)
        return self.classes_[probabilities.argmax(axis=1)]

    def _examples(self, X: ArrayLike, y: ArrayLike) -> tuple[Floats, NDArray[Any]]:
        """Sets ``classes_``. Gives the features, and each row's place in it or the 0/1 matrix."""
        features, labels = self._validated(X, y, multi_output=True)
        labels = labels.toarray() if issparse(labels) else labels
        if labels.ndim == 1 or labels.shape[1] == 1:
            self.classes_, targets = np.unique(column_or_1d(labels, warn=True), return_inverse=True)
            return features, targets
        if not get_tags(self).classifier_tags.multi_label:
            name = type(self).__name__
            raise ShaftwiseError(f"{name} takes one label a row. For several, use LMClassifier.")
        if not np.isin(labels, (0, 1)).all():
            raise ShaftwiseError(
                "y has several columns, with values other than 0 and 1. "
                "Give one label a row, or a 0/1 column for each fault."
            )
        self.classes_ = np.arange(labels.shape[1])
        return features, labels == 1

    def _validated(self, *arrays: Any, **options: bool) -> Any:
        """scikit-learn's checks of X, or X and y, with its complaint as a ``ShaftwiseError``."""
        try:
            checked = validate_data(self, *arrays, dtype=np.float64, **options)
            if len(arrays) > 1:
                check_classification_targets(checked[1])
            return checked
        except ValueError as error:
            raise ShaftwiseError(f"{type(self).__name__}: {error}") from None


class MultiLabelClassifier(Classifier):
    """For one label a row, or a 0/1 column for each of several labels."""

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = True
        return tags

    def _memberships(self, X: ArrayLike, y: ArrayLike) -> tuple[Floats, NDArray[np.bool_]]:
        """Sets ``classes_`` and ``multi_label_``. Gives the features, and a column for each class."""
        features, targets = self._examples(X, y)
        if (targets == targets[0]).all():
            raise ShaftwiseError("y has only one class. Give examples of at least two.")
        self.multi_label_ = targets.ndim == 2
        if self.multi_label_:
            return features, targets
        return features, targets[:, None] == np.arange(len(self.classes_))


def numbered(names: ArrayLike, rows: int, argument: str) -> NDArray[np.intp]:
    """Each row's recording or operating point, as a number from 0."""
    if np.shape(names) != (rows,):
        raise ShaftwiseError(f"{argument} has shape {np.shape(names)}. Give one a row.")
    return np.unique(names, return_inverse=True)[1]
