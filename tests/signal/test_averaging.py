import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.interpolate import CubicSpline
from scipy.ndimage import map_coordinates
from scipy.special import i0

import shaftwise as sw

RATE = 10_000


def decibels(found, expected):
    return 20 * np.log10(np.linalg.norm(found - expected) / np.linalg.norm(expected))


def rippling(wave, *, pulses_per_rev=60, seconds=2, ripple=0.03):
    """A function of angle in turns, on a shaft near 10 Hz whose speed varies within a turn."""

    def turns(t):
        return 10 * (t - 0.01) + ripple * 10 / (2 * np.pi * 27) * np.sin(2 * np.pi * 27 * t)

    t = np.arange(seconds * RATE) / RATE
    inverse = CubicSpline(turns(t), t)
    pulses = inverse(np.arange(int(turns(t[-1]) * pulses_per_rev)) / pulses_per_rev)
    return wave(turns(t)), {"rate": RATE, "pulse_times": pulses, "pulses_per_rev": pulses_per_rev}


def tones(*orders):
    return lambda turns: sum(np.cos(2 * np.pi * order * turns + order) for order in orders)


def naive_sinc(x, places):
    taps = np.floor(places).astype(int)[:, None] + np.arange(-11, 13)
    distance = taps - places[:, None]
    weights = np.sinc(distance) * i0(7.5 * np.sqrt(1 - (distance / 12) ** 2))
    return (x[taps] * weights).sum(axis=1) / weights.sum(axis=1)


NAIVE = {
    "linear": (lambda x, places: np.interp(places, np.arange(len(x)), x), 1e-9),
    "cubic": (lambda x, places: map_coordinates(x, [places], order=3), 1e-7),
    "sinc": (naive_sinc, 3e-4),
}


@pytest.mark.parametrize("interpolation", NAIVE)
def test_matches_matlab(interpolation):
    n = np.arange(4000)
    x = np.sin(np.pi * n / 100) + 0.5 * np.sin(3 * np.pi * n / 100) + 0.05 * (n % 11) / 11
    average = sw.tsa(x, rate=1000, pulse_times=np.arange(20) * 0.2, interpolation=interpolation)
    expected = {
        1: 0.021291866028705517,
        2: 0.099039078416800735,
        23: 1.0968691957993328,
        50: 0.52469208524122612,
        100: 0.099756781766093275,
        150: -0.47684519528907232,
        200: -0.057890753057959494,
    }
    assert (len(average.signal), average.revolutions) == (200, 19)
    assert average.rpm == pytest.approx(300)
    for point, value in expected.items():
        assert average.signal[point - 1] == pytest.approx(value, abs=1e-8)


@pytest.mark.parametrize("interpolation", NAIVE)
@given(
    seed=st.integers(0, 1000),
    per_rev=st.integers(1, 40),
    ratio=st.sampled_from([1, 35 / 64, 2.5]),
    points=st.integers(500, 1200),
)
def test_matches_a_naive_reference(interpolation, seed, per_rev, ratio, points):
    rng = np.random.default_rng(seed)
    x = rng.standard_normal(1500)
    pulses = 30 + np.cumsum(rng.uniform(0.99, 1.01, 7 * per_rev)) * 200 / per_rev
    turns = int((len(pulses) - 1) / per_rev * ratio)
    places = CubicSpline(np.arange(len(pulses)) / per_rev * ratio, pulses)(
        np.arange(turns * points) / points
    )
    naive, tolerance = NAIVE[interpolation]
    options = {"ratio": ratio, "points": points, "interpolation": interpolation}
    found = sw.tsa(x, rate=1, pulse_times=pulses, pulses_per_rev=per_rev, **options)
    expected = naive(x, places).reshape(turns, points).mean(axis=0)
    np.testing.assert_allclose(found.signal, expected, atol=tolerance)


def test_recovers_content_up_to_035_of_the_rate_while_speed_varies():
    wave = tones(3, 35, 170, 340)
    x, tach = rippling(wave)
    revised, ordinary = (sw.tsa(x, **tach, method=m).signal for m in ("revised", "ordinary"))
    expected = wave(np.arange(len(revised)) / len(revised))
    assert decibels(revised, expected) < -70
    assert decibels(ordinary, expected) > -10


def test_ordinary_method_is_linear_within_each_turn():
    x, tach = rippling(tones(3, 35))
    marks = tach["pulse_times"][::60] * RATE
    places = np.interp(np.arange((len(marks) - 1) * 2048) / 2048, np.arange(len(marks)), marks)
    found = sw.tsa(x, **tach, method="ordinary", interpolation="linear", points=2048).signal
    expected = np.interp(places, np.arange(len(x)), x).reshape(-1, 2048).mean(axis=0)
    np.testing.assert_allclose(found, expected, atol=1e-9)


def test_keeps_one_shaft_and_rejects_another():
    x, tach = rippling(tones(35, 18 * 35 / 64, 7), seconds=13)
    found = sw.tsa(x, **tach, ratio=35 / 64, points=256)
    assert found.revolutions == 71
    amplitudes = np.abs(np.fft.rfft(found.signal)) / 128
    np.testing.assert_allclose(amplitudes[[18, 64]], 1, atol=1e-3)
    assert np.delete(amplitudes, [18, 64]).max() < 0.02


@pytest.mark.parametrize("points", [64, 65, 500])
def test_a_coarse_grid_does_not_alias(points):
    x, tach = rippling(tones(5, 300, 333))
    found = sw.tsa(x, **tach, points=points).signal
    assert decibels(found, tones(5)(np.arange(points) / points)) < -65


@pytest.mark.parametrize("dtype", ["f8", "f4", "i2", "i4", "i8", ">f8", "f2"])
def test_any_layout_and_number_type_gives_the_same(dtype):
    x, tach = rippling(tones(3, 35))
    columns = np.round(np.column_stack([x, -x, x**2]) * 300).astype(dtype)
    expected = np.array([sw.tsa(column.astype(float), **tach).signal for column in columns.T])
    for found in [
        sw.tsa(columns, **tach).signal.T,
        sw.tsa(columns.T.copy(), **tach).signal,
        sw.tsa(columns[::-1].copy()[::-1], **tach).signal.T,
    ]:
        np.testing.assert_allclose(found, expected, atol=1e-9)


def test_threads_do_not_change_the_result():
    x = np.random.default_rng(0).standard_normal(600_000)
    one, three = (sw.tsa(x, rate=1000, pulse_times=np.arange(599), n_jobs=n) for n in (1, 3))
    np.testing.assert_array_equal(one.signal, three.signal)


def test_pulses_beyond_the_signal_keep_point_0_on_the_first_pulse():
    x = np.sin(2 * np.pi * (np.arange(1000) / 100 + 0.25))
    found = sw.tsa(x, rate=100, pulse_times=np.arange(-9, 80) / 4, pulses_per_rev=4)
    assert found.revolutions == 9
    np.testing.assert_allclose(found.signal, np.sin(2 * np.pi * np.arange(100) / 100), atol=1e-9)


def test_a_long_signal_is_not_copied():
    x = np.resize(np.arange(2000, dtype=np.float32), 10_000_000)
    pulses = np.arange(300_000) / 60
    tracemalloc.start()
    sw.tsa(x, rate=2000, pulse_times=pulses, pulses_per_rev=60)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5e6


def spoilt(index, value=np.nan):
    x = np.sin(np.arange(1000.0))
    x[index] = value
    return x


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"x": np.full(1000, 2.7)}, "constant"),
        ({"x": np.zeros(1000), "points": 10}, "constant"),
        ({"x": np.column_stack([spoilt(0, 1), np.ones(1000)])}, "Channel 1 is constant"),
        ({"x": [1.0, 2.0]}, "too short"),
        ({"x": []}, "too short"),
        ({"x": spoilt(500)}, "sample 500 is nan"),
        ({"x": spoilt(500), "points": 4, "interpolation": "linear"}, "sample 500 is nan"),
        ({"x": spoilt(0)}, "sample 0 is nan"),
        ({"x": spoilt(999, np.inf)}, "sample 999 is inf"),
        ({"x": spoilt(0, 1) + 1j}, "real numbers"),
        ({"pulse_times": [1, 3, 2, 4]}, "must increase"),
        ({"pulse_times": [1, 2, np.nan]}, "not finite"),
        ({"pulse_times": [1]}, "less than one turn"),
        ({"pulses_per_rev": 20}, "less than one turn"),
        ({"pulse_times": [100, 200, 300]}, "less than one turn"),
        ({"pulse_times": None}, "either pulse_times"),
        ({"ratio": 1000}, "lasts only"),
        ({"rate": 0}, "rate must be a positive"),
        ({"points": 2.5}, "points must be a whole"),
        ({"interpolation": "cubik"}, 'Did you mean "cubic"'),
    ],
)
def test_bad_input_gets_a_clear_error(change, message):
    good = {"x": spoilt(0, 1), "rate": 100, "pulse_times": np.arange(1, 9)}
    with pytest.raises(sw.ShaftwiseError, match=message):
        sw.tsa(**good | change)
