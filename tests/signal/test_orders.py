import numpy as np
import pytest

import shaftwise as sw

RATE = 8000
TIMES = np.arange(4 * RATE) / RATE
TURNS = 10 * TIMES + TIMES**2 - 0.5
PULSES = np.sqrt(25.5 + np.arange(550) / 10) - 5
RUN_UP = {"rate": RATE, "pulse_times": PULSES, "pulses_per_rev": 10}


def tone(order, turns=TURNS):
    return np.cos(2 * np.pi * order * turns)


def test_resampling_undoes_a_run_up():
    found = sw.resample_by_angle(tone(7.3), **RUN_UP, points=1000)
    np.testing.assert_allclose(found.signal, tone(7.3, np.arange(54_000) / 1000), atol=1e-3)


def test_sparse_points_do_not_alias():
    found = sw.resample_by_angle(tone(25) + tone(33) + tone(150), **RUN_UP, points=64).signal
    np.testing.assert_allclose(found[64:-64], tone(25, np.arange(64, 53 * 64) / 64), atol=1e-3)


def test_turns_in_a_gap_are_left_out():
    gapped = RUN_UP | {"pulse_times": np.delete(PULSES, range(103, 118))}
    found = sw.resample_by_angle(np.column_stack([tone(3), tone(4)]), **gapped)
    assert set(range(54)) - set(found.turn_numbers) == {10, 11}
    assert found.signal.shape == (52 * found.points, 2)
    assert sw.order_spectrum(tone(3), **gapped).orders[1] == pytest.approx(1 / 42)


def test_the_order_spectrum_gives_each_amplitude_at_its_order():
    x = 5 + 2 * tone(3.5) + 0.5 * tone(40) + tone(170)
    found = sw.order_spectrum(x, **RUN_UP, highest_order=50)
    assert found.orders[-1] == 50
    assert np.interp([3.5, 40], found.orders, found.amplitudes) == pytest.approx([2, 0.5], abs=1e-3)
    assert np.count_nonzero(found.amplitudes > 1e-3) == 6


@pytest.mark.parametrize("function", ["order_spectrum", "resample_by_angle"])
def test_a_bad_signal_is_refused(function):
    with pytest.raises(sw.ShaftwiseError, match="not finite"):
        getattr(sw, function)(np.r_[tone(3), np.nan], **RUN_UP)
