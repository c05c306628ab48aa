import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import hilbert
from scipy.stats import kurtosis, moment

import shaftwise as sw

ANGLE = 2 * np.pi * np.arange(1024) / 1024


def test_a_sine_gives_the_closed_forms():
    found = sw.gear_indicators(7 + np.sin(32 * ANGLE) + 1e-4 * np.sin(9 * ANGLE), teeth=32)
    expected = {"FM0": 2, "FM4": 1.5, "NA4": 1.5, "M6A": 2.5, "M8A": 4.375, "ER": 1e-4}
    expected |= {"RMS": 0.5**0.5, "crest_factor": 2**0.5, "kurtosis": 1.5}
    assert {name: found[name] for name in expected} == pytest.approx(expected, rel=1e-3)


def test_noise_gives_the_closed_forms():
    found = sw.gear_indicators(np.random.default_rng(0).standard_normal(2**19), teeth=10_000)
    expected = {"FM4": 3, "NA4": 3, "M6A": 15, "M8A": 105, "NB4": 3.245}
    assert {name: found[name] for name in expected} == pytest.approx(expected, rel=0.04)


def test_modulation_is_recovered():
    amplitude, phase = 1 + 0.2 * np.cos(ANGLE), 0.3 * np.sin(2 * ANGLE)
    x = amplitude * np.cos(40 * ANGLE + 2 + phase)
    parts, found = sw.gear_signals(x, teeth=40), sw.gear_indicators(x, teeth=40)
    np.testing.assert_allclose([parts.envelope, parts.phase], [amplitude, phase], atol=1e-9)
    assert found["amplitude_modulation"] == pytest.approx(0.2 / 2**0.5)
    assert found["phase_modulation"] == pytest.approx(0.3 / 2**0.5)
    plain = sw.gear_indicators(amplitude * np.cos(40 * ANGLE), teeth=40)
    assert plain["sideband_level"] == pytest.approx(0.2)


@given(seed=st.integers(0, 99), points=st.integers(200, 700), scale=st.sampled_from([1e-9, 1, 1e9]))
def test_matches_a_naive_reference(seed, points, scale):
    x = scale * np.random.default_rng(seed).laplace(size=points)
    spectrum = np.fft.rfft(x)
    meshes = {k * z for z in (48, 24) for k in range(1, 99)}

    def without(orders):
        return np.fft.irfft([0 if k in orders else c for k, c in enumerate(spectrum)], points)

    r = without(meshes | {0, 1, 2})
    d = without({m + side for m in meshes for side in (-1, 0, 1)} | {0, 1, 2})
    envelope = np.abs(hilbert(without(set(range(points)) - set(range(37, 60)))))
    amplitudes = sum(2 * abs(spectrum[m]) / points for m in meshes if m < len(spectrum))
    expected = {
        "FM0": np.ptp(x) / amplitudes,
        "FM4": kurtosis(d, fisher=False),
        "NA4": kurtosis(r, fisher=False),
        "M6A": moment(d, 6) / d.var() ** 3,
        "M8A": moment(d, 8) / d.var() ** 4,
        "ER": d.std() / (x - d).std(),
    }
    found = sw.gear_indicators(x, teeth=[48, 24])
    assert {name: found[name] for name in expected} == pytest.approx(expected)
    assert found["NB4"] == pytest.approx(kurtosis(envelope, fisher=False), rel=0.01)


def test_na4_matches_onebone():
    t = np.arange(16_666) / 50_000
    sizes = {3: 1, 6: 1, 51: 3, 102: 3, 153: 4, 306: 4}
    sound = sum(size * np.sin(2 * np.pi * hz * t) for hz, size in sizes.items())
    records = [sound + k / 3 * np.sin(2 * np.pi * 30 * t) for k in range(1, 11)]
    expected = [1.536982703280907, 3.857738227803903, 5.590250485891509, 10.12454304712786]
    # The reference removes only four of the mesh's harmonics, and the rest hold some leakage.
    assert sw.gear_trend(records, teeth=17)["NA4"][[0, 1, 2, 9]] == pytest.approx(
        expected, rel=3e-4
    )
    spectra = np.fft.rfft(records)
    spectra[:, [17, 34, 51, 102]] = 0
    same_residual = sw.gear_trend(np.fft.irfft(spectra), teeth=8000)
    assert same_residual["NA4"][[0, 1, 2, 9]] == pytest.approx(expected, rel=1e-7)


def test_a_trend_keeps_the_order_of_averages_that_differ_in_length():
    averages = [np.random.default_rng(k).laplace(size=200 + k % 3) for k in range(7)]
    expected = [sw.gear_indicators(average, teeth=20)["FM4"] for average in averages]
    assert sw.gear_trend(averages, teeth=20)["FM4"] == pytest.approx(expected)


def test_starred_indicators_use_the_healthy_variance():
    healthy, worn = (np.sin(32 * ANGLE) + size * np.sin(9 * ANGLE) for size in (0.1, 0.2))
    for given_as in (healthy, [healthy, healthy]):
        found = sw.gear_indicators(worn, teeth=32, healthy=given_as)
        assert [found[name] for name in ("FM4", "FM4*", "NA4*")] == pytest.approx([1.5, 24, 24])


@pytest.mark.parametrize("order", [32, 9])
def test_a_pure_tone_gives_no_nan(order):
    found = sw.gear_indicators(np.sin(order * ANGLE), teeth=32)
    assert np.isfinite(list(found.values())).all()
    assert found["FM4" if order == 32 else "FM0"] == 0


@pytest.mark.parametrize(
    ("average", "teeth", "message"),
    [
        (np.ones(100), 10, "constant"),
        (np.sin(ANGLE), 600, "too short for the mesh"),
        (np.sin(ANGLE), [], "teeth is empty"),
        (np.sin(ANGLE), [12.5], "whole number"),
        (np.sin([ANGLE, ANGLE]), 10, "one channel"),
    ],
)
def test_bad_input_is_refused(average, teeth, message):
    with pytest.raises(sw.ShaftwiseError, match=message):
        sw.gear_indicators(average, teeth=teeth)
