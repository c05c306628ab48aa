"""The plain baseline: scikit-learn's random forest, kept as arrays so that it can be saved."""

from typing import Annotated, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field, PositiveInt

from shaftwise._core import forest as kernels
from shaftwise.models.classifier import MultiLabelClassifier
from shaftwise.models.scaling import Floats
from shaftwise.threads import thread_count


class ForestClassifier(MultiLabelClassifier):
    """A random forest, or extremely randomised trees, for labels or a 0/1 matrix of labels.

    The options are those of scikit-learn's ``RandomForestClassifier``.

    >>> ForestClassifier(random_state=0).fit([[0], [1], [8], [9]], list("aabb")).predict([[7]])
    array(['b'], dtype='<U1')
    """

    saved_attributes = (
        "classes_",
        "n_features_in_",
        "multi_label_",
        "roots_",
        "children_",
        "feature_",
        "threshold_",
        "shares_",
    )

    def __init__(
        self,
        *,
        n_estimators: PositiveInt = 200,
        extra_trees: bool = False,
        max_features: Literal["sqrt", "log2"]
        | PositiveInt
        | Annotated[float, Field(gt=0, le=1)] = "sqrt",
        min_samples_leaf: PositiveInt = 1,
        class_weight: Literal["balanced"] | None = None,
        random_state: int | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.extra_trees = extra_trees
        self.max_features = max_features
        self.min_samples_leaf = min_samples_leaf
        self.class_weight = class_weight
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier

        values, targets = self._examples(X, y)
        options = self.get_params() | {"n_jobs": thread_count(self.n_jobs)}
        grower = ExtraTreesClassifier if options.pop("extra_trees") else RandomForestClassifier
        self.multi_label_ = targets.ndim == 2
        forest = grower(**options).fit(values, targets.astype(np.int64))
        trees = [estimator.tree_ for estimator in forest.estimators_]
        self.roots_ = np.cumsum([0] + [tree.node_count for tree in trees[:-1]])
        self.children_ = np.concatenate(
            [
                np.column_stack([tree.children_left, tree.children_right]) + root
                for tree, root in zip(trees, self.roots_, strict=True)
            ]
        )
        self.feature_ = np.concatenate([tree.feature for tree in trees])  # Negative at a leaf.
        self.threshold_ = np.concatenate([tree.threshold for tree in trees])
        shares = np.concatenate([tree.value for tree in trees])
        if self.multi_label_:
            self.shares_ = np.column_stack(
                [shares[:, k, : len(seen)] @ seen for k, seen in enumerate(forest.classes_)]
            )
        else:
            self.shares_ = shares[:, 0]
        return self

    def _probabilities(self, features: Floats) -> Floats:
        values = features.astype(np.float32, order="C")  # As the trees were grown.
        trees = self.roots_, self.children_, self.feature_, self.threshold_, self.shares_
        return kernels.mean_shares(values, *trees).reshape(len(values), -1)
