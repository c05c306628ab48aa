import numpy as np
import polars as pl
import pytest
from sklearn.utils.estimator_checks import check_estimator

import shaftwise as sw

MOMENTS = pl.DataFrame(
    {
        "gear.idler.FM0": [1.0, 2, 3],
        "gear.idler.difference_m2": [1.0, 3, 50],
        "gear.idler.difference_m4": [4.0, 8, 400],
    }
)


def test_the_reference_comes_from_healthy_training_rows_alone():
    fitted = sw.HealthyReference(healthy="ok").fit(MOMENTS, ["ok", "ok", "chipped"])
    expected = {"gear.idler.FM0": [3], "gear.idler.FM4*": [100]}
    assert fitted.transform(MOMENTS[2:]).to_dict(as_series=False) == expected


def test_a_fold_without_healthy_rows_is_refused():
    with pytest.raises(sw.ShaftwiseError, match='Did you mean "Healthy"'):
        sw.HealthyReference().fit(MOMENTS, ["Healthy", "a", "b"])


def test_signature_classifier_follows_scikit_learns_protocol():
    check_estimator(sw.SignatureClassifier(), on_skip=None)


def operating_points(points, rng):
    """One group shows the class everywhere. The favoured one shows it differently at each point."""
    classes = np.tile(np.arange(3), 12 * len(points))
    conditions = np.repeat(points, 36)
    steady = np.eye(3)[classes] + rng.normal(0, 0.2, (len(classes), 3))
    fickle = np.eye(3)[(classes + conditions) % 3] + rng.normal(0, 0.01, (len(classes), 3))
    names = [f"{group}.f{k}" for group in ("gear.input", "signature.background") for k in range(3)]
    return pl.DataFrame(np.hstack([steady, fickle]), schema=names), classes, conditions


def test_a_group_that_does_not_carry_over_to_another_speed_loses_its_say():
    rng = np.random.default_rng(0)
    X, y, conditions = operating_points([0, 1], rng)
    model = sw.SignatureClassifier().fit(X, y, conditions=conditions)
    assert list(model.groups_) == ["gear.input", "signature.background"]
    assert model.weights_[0] > 3 * model.weights_[1]
    assert model.score(*operating_points([2], rng)[:2]) > 0.95


def test_columns_in_another_order_are_refused():
    X, y, _ = operating_points([0], np.random.default_rng(0))
    with pytest.raises(sw.ShaftwiseError, match="same order"):
        sw.SignatureClassifier().fit(X, y).predict(X.select(reversed(X.columns)))


def test_one_wild_feature_does_not_outvote_the_rest():
    rng = np.random.default_rng(0)
    patterns, y = rng.normal(size=(3, 50)), np.repeat(np.arange(3), 4)
    model = sw.SignatureClassifier().fit(patterns[y] + rng.normal(0, 0.3, (12, 50)), y, groups=y)
    wild = patterns.copy()
    wild[:, 0] = 1000
    assert model.predict(wild).tolist() == [0, 1, 2]
