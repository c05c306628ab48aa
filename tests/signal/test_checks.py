import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import shaftwise as sw
from shaftwise._core import angle as kernels
from shaftwise.signal.checks import checked_signal


@given(st.integers(1, 9000), st.sampled_from(["f8", "f4", "i2", "i4"]), st.sampled_from([1, -2]))
def test_extremes_are_numpys(length, kind, stride):
    x = np.random.default_rng(length).normal(0, 1000, length).astype(kind)[::stride]
    assert kernels.extremes(x[None]) == [x.min(), x.max()]


@pytest.mark.parametrize("stride", [1, 2])
@pytest.mark.parametrize("place", [0, 4500, 5002])
def test_one_bad_sample_is_found_wherever_it_lies(place, stride):
    x = np.arange(5003.0 * stride)[::stride]
    x[place] = np.nan
    with pytest.raises(sw.ShaftwiseError, match=f"sample {place} is nan"):
        checked_signal(x, rate=1)
