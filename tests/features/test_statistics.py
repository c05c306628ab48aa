import numpy as np
import pytest
import scipy.signal
from hypothesis import given
from hypothesis import strategies as st

from shaftwise import ShaftwiseError
from shaftwise.features.feature_set import Windows
from shaftwise.features.statistics import NAMES, StatisticsFeatures, window_statistics
from shaftwise.recordings.recording import Recording
from shaftwise.signal.morlet import morlet_transient


def naive_statistics(x, rate):
    peak, rms, magnitude = abs(x).max(), np.sqrt(np.mean(x**2)), abs(x).mean()
    root, cube, fourth = np.sqrt(abs(x)).mean() ** 2, np.mean(x**3), np.mean(x**4)
    row = [np.ptp(x), peak, x.mean(), rms**2, rms, x.var(), x.std(), magnitude, root, cube, fourth]
    row += [cube / rms**3, fourth / rms**4, peak / rms, peak / magnitude, peak / root]
    row += [rms / magnitude]
    f = np.fft.rfftfreq(len(x), 1 / rate)[1:]
    for wave in (x, abs(scipy.signal.hilbert(x - x.mean()))):
        X = 2 * abs(np.fft.rfft(wave))[1:] / len(x)
        centre = np.average(f, weights=X)
        row += [X.mean(), centre, np.sqrt(np.average(f**2, weights=X))]
        row += [np.sqrt(np.average((f - centre) ** 2, weights=X))]
    return row


def table(found):
    return np.column_stack(list(found.values()))


def windows_of(x, bounds):
    recording = Recording(name="x", samples=x, rate=1000)
    return Windows(recording=recording, bounds=np.array(bounds), angle=None, machine=None)


@given(st.integers(16, 700), st.floats(-100, 100), st.integers(0, 99))
def test_statistics_match_their_formulas(length, offset, seed):
    x = offset + np.random.default_rng(seed).standard_t(4, 3 * length + 5)
    expected = [naive_statistics(w, 1000) for w in x[: 3 * length].reshape(3, -1)]
    found = window_statistics(x, rate=1000, window=length)
    assert tuple(found) == NAMES
    np.testing.assert_allclose(table(found), expected, rtol=1e-8, atol=1e-12)


def test_the_envelope_spectrum_of_a_modulated_tone_lies_at_the_modulation():
    t = np.arange(4000) / 4000
    x = (1 + 0.5 * np.cos(2 * np.pi * 30 * t)) * np.sin(2 * np.pi * 900 * t)
    found = window_statistics(x, rate=4000)
    assert found["envelope_centre_hz"] == pytest.approx([30])
    assert found["spectrum_centre_hz"] == pytest.approx([900])
    assert found["spectrum_spread_hz"] == pytest.approx([30 / np.sqrt(3)])


def test_precision_layout_and_threads_change_nothing():
    x = np.random.default_rng(0).standard_normal((9000, 2)).astype(np.float32)[::-1, 1]
    plain = window_statistics(x.astype(np.float64), rate=1, window=257, n_jobs=1)
    other = window_statistics(x, rate=1, window=257, n_jobs=2)
    np.testing.assert_array_equal(table(other), table(plain))


def test_windows_may_overlap_and_differ_in_length():
    x = np.random.default_rng(0).standard_normal(500)
    bounds = [[0, 301], [100, 200], [199, 500]]
    found = StatisticsFeatures().compute(windows_of(x, bounds))
    expected = [naive_statistics(x[a:b], 1000) for a, b in bounds]
    np.testing.assert_allclose(table(found), expected, rtol=1e-9)


def test_a_silent_window_gives_zeros():
    found = window_statistics(
        np.r_[np.zeros(64), np.arange(64)], rate=1, window=64, transient=(1, 2)
    )
    assert not table(found)[0].any()


@pytest.mark.parametrize("window", [0, 15, 101, 20.5])
def test_an_impossible_window_is_refused(window):
    with pytest.raises(ShaftwiseError, match="window must be a whole number from 16 to 100"):
        window_statistics(np.arange(100), rate=1, window=window)


def test_the_transient_statistics_are_those_of_each_window_by_itself():
    x = np.random.default_rng(0).standard_t(3, 500)
    bounds = [[0, 301], [100, 200], [199, 500]]
    features = StatisticsFeatures(transient={"centre": 2, "bandwidth": 9})
    found = table(features.compute(windows_of(x, bounds)))
    transients = [morlet_transient(x[a:b], wavelet=(2, 9)) for a, b in bounds]
    expected = [naive_statistics(transient, 1000) for transient in transients]
    np.testing.assert_allclose(found[:, 25:], expected, rtol=1e-7)


def test_a_late_window_has_the_same_transient_as_when_alone():
    x = np.random.default_rng(0).standard_normal(100 * 32)
    every = table(window_statistics(x, rate=1, window=32, transient=(2, 9)))
    alone = table(window_statistics(x[-32:], rate=1, transient=(2, 9)))
    np.testing.assert_allclose(every[-1:], alone, rtol=1e-7)


@pytest.mark.parametrize("length", range(4, 41))
def test_every_short_length_matches_the_formulas(length):
    x = np.random.default_rng(length).standard_normal(length)
    found = StatisticsFeatures().compute(windows_of(x, [[0, length]]))
    np.testing.assert_allclose(table(found)[0], naive_statistics(x, 1000), rtol=1e-9, atol=1e-4)


@pytest.mark.parametrize("line", [1, 512, 1000, 1024])
def test_a_pure_tone_has_no_spread(line):
    found = window_statistics(np.cos(2 * np.pi * line * np.arange(2048) / 2048), rate=2048)
    assert found["spectrum_centre_hz"] == pytest.approx([line])
    assert 0 <= found["spectrum_spread_hz"][0] < 0.01
