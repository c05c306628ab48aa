import numpy as np
import pytest
import scipy.signal

from shaftwise import ShaftwiseError
from shaftwise.features.feature_set import Windows
from shaftwise.features.spectrum import SpectrumFeatures
from shaftwise.recordings.recording import Recording


def levels(x, bounds, bands):
    recording = Recording(name="x", samples=x, rate=800)
    windows = Windows(recording=recording, bounds=np.array(bounds), angle=None, machine=None)
    return SpectrumFeatures(bands=bands).compute(windows)


def test_levels_match_a_periodogram_whatever_the_gain_and_offset():
    x = np.random.default_rng(0).standard_normal(400)
    bounds = [[0, 81], [50, 370], [200, 281]]
    found = levels(1e-6 * (x + 9), bounds, 4)
    assert list(found) == ["45_hz", "135_hz", "225_hz", "315_hz"]
    for row, (a, b) in zip(np.column_stack(list(found.values())), bounds, strict=True):
        power = scipy.signal.periodogram(x[a:b], window=np.hanning(b - a))[1][
            1 : (b - a) * 9 // 20 + 1
        ]
        expected = 10 * np.log10(power).reshape(4, -1).mean(axis=1)
        np.testing.assert_allclose(row, expected - expected.mean(), atol=1e-7)


def test_a_silent_window_is_flat():
    np.testing.assert_allclose(
        list(levels(np.zeros(64, np.float32), [[0, 64]], 4).values()), 0, atol=1e-9
    )


def test_too_short_a_window_is_refused():
    with pytest.raises(ShaftwiseError, match="28 bands or fewer"):
        levels(np.arange(64.0), [[0, 64]], 128)
