import numpy as np
import pytest
import scipy.io
from sklearn.covariance import ledoit_wolf
from sklearn.datasets import load_iris
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.preprocessing import scale
from sklearn.utils.estimator_checks import parametrize_with_checks

from shaftwise import ShaftwiseError
from shaftwise.models.gaussian import GaussianClassifier, _shrunk_covariance


def machine(seed, rows=600):
    """Simulated: the load moves a feature ten times as far as the fault does."""
    generator = np.random.default_rng(seed)
    load, faulty = generator.integers(3, size=rows), generator.integers(2, size=rows)
    X = generator.standard_normal((rows, 3))
    X[:, 0] += 80 * load + 8 * faulty
    return X, faulty, load


def test_with_one_operating_point_it_is_linear_discriminant_analysis():
    generator = np.random.default_rng(0)
    y = (generator.random(5000) < 0.3).astype(int)
    X = generator.standard_normal((5000, 2)) @ [[1, 1], [0, 1]] + np.outer(y, [1, 0])
    expected = LinearDiscriminantAnalysis().fit(X, y).predict_proba(X)
    np.testing.assert_allclose(GaussianClassifier().fit(X, y).predict_proba(X), expected, atol=0.01)


def test_operating_points_in_training_uncover_a_fault_that_load_hides():
    X, y, load = machine(0)
    assert GaussianClassifier().fit(X, y, load).score(*machine(1)[:2]) > 0.99
    assert GaussianClassifier().fit(X, y).score(*machine(1)[:2]) < 0.7


def test_an_operating_point_for_each_row_counts_as_none():
    X, y = load_iris(return_X_y=True)
    found = GaussianClassifier().fit(X, y, np.arange(150)).predict_proba(X)
    np.testing.assert_array_equal(found, GaussianClassifier().fit(X, y).predict_proba(X))


def test_constant_repeated_and_label_like_features_do_no_harm():
    X, y = load_iris(return_X_y=True)
    model = GaussianClassifier().fit(np.c_[X, X, y == 0, np.ones(150)], y)
    assert model.score(np.c_[X, X, y == 0, np.full(150, 1e9)], y) > 0.95


def test_conditions_of_another_length_are_refused():
    with pytest.raises(ShaftwiseError, match="Give one a row"):
        GaussianClassifier().fit(*machine(0)[:2], conditions=[1, 2])


def test_it_beats_the_paper_on_the_authors_gearbox(mirror):
    path = mirror / "planetary" / "gear_fault_featuredata_5120.mat"
    data = scipy.io.loadmat(path, simplify_cells=True)["featuredata"]
    X, y, load = data["feature"], data["label"], data["load"]
    train, test = np.split(np.random.default_rng(0).permutation(4000), 2)
    assert GaussianClassifier().fit(X[train], y[train], load[train]).score(X[test], y[test]) > 0.985


@parametrize_with_checks([GaussianClassifier()])
def test_it_is_a_scikit_learn_estimator(estimator, check):
    check(estimator)


def test_the_shrinkage_is_ledoit_and_wolfs():
    X = scale(np.random.default_rng(0).standard_normal((30, 8)).cumsum(axis=1))
    np.testing.assert_allclose(_shrunk_covariance(3 * X), 9 * ledoit_wolf(X)[0])
