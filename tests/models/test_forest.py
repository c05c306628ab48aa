import numpy as np
import pytest
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier

from shaftwise import ForestClassifier

X = np.random.default_rng(0).normal(size=(4500, 5))


@pytest.mark.parametrize("peer", [RandomForestClassifier, ExtraTreesClassifier])
def test_probabilities_are_scikit_learns(peer):
    y = np.array(list("abc"))[(X[:100, 0] > 0).astype(int) + (X[:100, 1] > 0)]
    options = {"n_estimators": 10, "random_state": 0}
    ours = ForestClassifier(extra_trees=peer is ExtraTreesClassifier, **options).fit(X[:100], y)
    theirs = peer(**options).fit(X[:100], y)
    np.testing.assert_allclose(ours.predict_proba(X), theirs.predict_proba(X))


def test_each_of_several_labels_gets_its_own_probability():
    y = np.column_stack([X[:100, :2] > 0, np.zeros(100)]).astype(int)
    ours = ForestClassifier(n_estimators=10, random_state=0).fit(X[:100], y).predict_proba(X)
    theirs = RandomForestClassifier(10, random_state=0).fit(X[:100], y).predict_proba(X)
    np.testing.assert_allclose(
        ours, np.column_stack([theirs[0][:, 1], theirs[1][:, 1], 0 * X[:, 0]])
    )
