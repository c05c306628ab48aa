import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from shaftwise.models.scaling import robust_unit_variance, unit_range, unit_variance


def scaled(scaling, X):
    centre, gain = scaling(X)
    return (X - centre) * gain


@given(st.integers(2, 300), st.integers(1, 9), st.integers(-250, 250))
def test_columns_reach_their_range_or_variance_in_any_unit(rows, columns, exponent):
    plain = 5 + np.random.default_rng(rows).normal(size=(rows, columns))
    X = np.asfortranarray(plain * 10.0**exponent)
    expected = (plain - plain.mean(axis=0)) / plain.std(axis=0)
    np.testing.assert_allclose(scaled(unit_variance, X), expected, atol=1e-9)
    expected = 2 * (plain - plain.min(axis=0)) / np.ptp(plain, axis=0) - 1
    np.testing.assert_allclose(scaled(unit_range, X), expected, atol=1e-9)


@pytest.mark.parametrize("scaling", [unit_range, unit_variance, robust_unit_variance])
def test_a_column_that_differs_only_by_rounding_gets_no_gain(scaling):
    X = np.array([[0.3, 1.0], [0.1 + 0.2, 2.0]])
    assert (scaling(X)[1] > 0).tolist() == [False, True]


def test_a_wild_value_counts_at_the_fence():
    X = np.random.default_rng(0).normal(size=(1000, 1))
    X[0] = 1e9
    low, high = np.sort(X[:, 0])[[50, -51]]
    fenced = X.clip(None, high + 1.5 * (high - low))
    centre, gain = robust_unit_variance(X)
    assert (centre[0], 1 / gain[0]) == pytest.approx((fenced.mean(), fenced.std()))


def test_a_field_of_a_packed_record_array_is_read_as_it_is():
    records = np.zeros(20, [("label", "u1"), ("features", "f8", 3)])
    records["features"] = X = np.random.default_rng(0).normal(size=(20, 3))
    np.testing.assert_allclose(unit_variance(records["features"]), [X.mean(0), 1 / X.std(0)])
