import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.interpolate import CubicSpline
from scipy.signal import lfilter

import shaftwise as sw
from shaftwise.recordings.recording import Recording
from shaftwise.signal.tach import shaft_angle

RATE = 20_000
TIMES = np.arange(RATE) / RATE
EDGES = (np.arange(37) + 0.5) / 37.3


def square(duty=0.3, softness=3):
    """Rises through its middle at EDGES, over a few samples."""
    from_middle = (TIMES * 37.3 - 0.5 - duty / 2 + 0.5) % 1 - 0.5
    return np.clip((duty / 2 - np.abs(from_middle)) * RATE / 37.3 / softness + 0.5, 0, 1)


def wandering(count=1200, per_rev=10):
    pulses = np.arange(count)
    marks = np.random.default_rng(1).normal(0, 0.003, per_rev)[pulses % per_rev]
    return 0.01 + (pulses + marks + 0.5 * np.sin(pulses / 70)) / 300


def test_matches_matlab():
    t = np.arange(6000) / 2000
    tach = 2 * np.pi * np.cumsum((1200 + 900 * t) / 60) / 2000 % (2 * np.pi) < 0.6
    falling, rising = (sw.tach_pulses(tach, rate=2000, edge=e)[:5] for e in ("falling", "rising"))
    middles = (falling + rising) / 2
    np.testing.assert_allclose(middles, [0.0265, 0.07475, 0.121, 0.16625, 0.21025], atol=1e-12)
    speed = np.polyfit((middles[:2] + middles[1:3]) / 2, 60 / np.diff(middles[:3]), 1)
    np.testing.assert_allclose(
        np.polyval(speed, t[[0, 49]]), [1185.9083361674027, 1213.7911412522808]
    )


@pytest.mark.parametrize(("gain", "offset"), [(5, 0), (-5, 0), (1e-3, 24), (-3000, -100)])
@pytest.mark.parametrize("duty", [0.01, 0.3])
def test_any_polarity_and_level_is_timed_between_samples(gain, offset, duty):
    found = sw.tach_pulses(gain * square(duty) + offset, rate=RATE)
    np.testing.assert_allclose(found, EDGES, atol=0.01 / RATE)


@pytest.mark.parametrize(
    "spoil",
    [
        lambda x, rng: x + rng.normal(0, 0.1, len(x)),
        lambda x, rng: lfilter([0.45], [1, -1.4, 0.85], x),
        lambda x, rng: x + 30 * (np.arange(len(x)) == 6300),
        lambda x, rng: x * np.roll(1 - square(0.01), 10),
        lambda x, rng: x * (1 - np.roll(square(0.01), 10) - np.roll(square(0.01), 25)),
        lambda x, rng: x + 0.2 * np.sin(2 * np.pi * 50 * TIMES),
        lambda x, rng: x + 2 * TIMES,
        lambda x, rng: (x - 0.3) * (0.15 + TIMES),
    ],
    ids=["noise", "ringing", "spike", "bounce", "bounces", "hum", "drift", "growth"],
)
def test_a_spoilt_waveform_gives_the_same_pulses(spoil):
    found = sw.tach_pulses(spoil(square(), np.random.default_rng(0)), rate=RATE)
    np.testing.assert_allclose(found, EDGES, atol=2.5 / RATE)


def test_two_pulses_are_enough():
    tach = np.random.default_rng(0).normal(0, 0.01, 5000)
    tach[[1000, 4000]] = 1
    np.testing.assert_allclose(sw.tach_pulses(tach, rate=1), [999.5, 3999.5], atol=0.05)


@pytest.mark.parametrize(
    ("tach", "message"),
    [
        (np.ones(100), "constant"),
        (np.r_[square(), np.nan], "not finite"),
        (np.arange(100), "fewer than two pulses"),
        (np.random.default_rng(0).normal(size=50_000), "no regular pulses"),
    ],
)
def test_a_channel_that_is_no_tach_is_refused(tach, message):
    with pytest.raises(sw.ShaftwiseError, match=message):
        sw.tach_pulses(tach, rate=RATE)


@given(count=st.integers(2, 90), seed=st.integers(0, 99))
def test_the_angle_is_scipys_spline(count, seed):
    rng = np.random.default_rng(seed)
    times = np.cumsum(rng.uniform(0.98, 1.02, count))
    angle = sw.angle_from_pulses(times, pulses_per_rev=3)
    turns = rng.uniform(0, angle.turns, 20)
    spline = CubicSpline(np.arange(count) / 3, times)
    np.testing.assert_allclose(angle.times_at(turns), spline(turns), atol=1e-10)
    np.testing.assert_allclose(angle.turns_at(spline(turns)), turns, atol=1e-9)
    np.testing.assert_allclose(angle.rpm_at(spline(turns)), 60 / spline(turns, 1))


@given(seed=st.integers(0, 10_000))
def test_isolated_faults_are_repaired_and_counted(seed):
    rng = np.random.default_rng(seed)
    true = wandering()
    places = rng.choice(np.arange(4, 1190, 4), 36, replace=False)
    extra = true[places[24:]] + rng.uniform(0.05, 0.95, 12) / 300
    angle = sw.angle_from_pulses(
        np.sort(np.r_[np.delete(true, places[:24]), extra]), pulses_per_rev=10
    )
    assert (angle.missing_pulses, angle.extra_pulses, len(angle.gaps)) == (24, 12, 0)
    np.testing.assert_allclose(angle.pulse_times, true, atol=0.002 / 300)


@pytest.mark.parametrize("lost", [[1], [2], [1, 2], [1198], [1197], [50, 51], [50, 52, 54]])
def test_missing_pulses_at_the_ends_or_close_together_are_filled(lost):
    angle = sw.angle_from_pulses(np.delete(wandering(), lost), pulses_per_rev=10)
    np.testing.assert_allclose(angle.pulse_times, wandering(), atol=0.002 / 300)


@pytest.mark.parametrize(
    ("times", "per_rev"),
    [
        (np.sqrt(np.arange(2, 200)), 1),
        (np.sqrt(np.arange(1, 200)), 1),
        (np.cumsum(np.r_[np.ones(50), np.full(50, 1.25)]), 1),
        (np.cumsum(np.tile([1, 1, 1, 1.4, 1, 1, 1, 1, 1, 1, 1, 1], 20)), 12),
        (np.round(np.arange(500) * 8.1), 60),
        (np.arange(500) + 0.25 * np.sin(np.arange(500) * 0.7), 20),
    ],
    ids=["run-up", "from rest", "step", "tape joint", "whole samples", "strong ripple"],
)
def test_real_changes_of_speed_are_left_alone(times, per_rev):
    angle = sw.angle_from_pulses(times, pulses_per_rev=per_rev)
    np.testing.assert_array_equal(angle.pulse_times, times)


@pytest.mark.parametrize("lost", [3, 14, 47])
def test_a_gap_drops_its_turns_and_keeps_the_angle(lost):
    true = wandering()
    x = np.sin(2 * np.pi * 7 * CubicSpline(true, np.arange(1200) / 10)(np.arange(81_000) / RATE))
    found = sw.tsa(
        x,
        rate=RATE,
        pulse_times=np.delete(true, range(502, 502 + lost)),
        pulses_per_rev=10,
        points=64,
    )
    dropped = (502 + lost - 1) // 10 - 49
    assert (found.revolutions, found.dropped_revolutions) == (119 - dropped, dropped)
    np.testing.assert_allclose(found.angle.gaps, [[50.1, 50.2 + lost / 10]])
    np.testing.assert_allclose(found.signal, np.sin(2 * np.pi * 7 * np.arange(64) / 64), atol=2e-3)


def test_no_average_spans_a_gap_that_cannot_be_counted():
    pulses = np.r_[np.arange(30), 100.5 + np.arange(10)]
    t = np.arange(11_200) / 100
    found = sw.tsa(np.sin(2 * np.pi * (t - 0.5 * (t > 60))), rate=100, pulse_times=pulses)
    assert (found.revolutions, len(found.angle.breaks)) == (29, 1)


def test_random_times_are_refused():
    with pytest.raises(sw.ShaftwiseError, match="too irregular"):
        sw.angle_from_pulses(np.sort(np.random.default_rng(0).random(500)))


def test_calibration_evens_the_marks_during_a_run_up():
    marks = np.array([0, 0.02, -0.03, 0.01, 0.015, -0.01, 0, 0.02])
    pulses = np.arange(400)
    found = sw.angle_from_pulses(
        np.sqrt(900 + pulses + marks[pulses % 8]), pulses_per_rev=8, calibrate=True
    )
    np.testing.assert_allclose(found.pulse_times, np.sqrt(900 + pulses), atol=1e-6)


def test_a_wrong_count_of_marks_suggests_the_right_one():
    recording = Recording(name="run.csv", samples=TIMES, rate=RATE, rpm=565, tach=square())
    with pytest.raises(sw.ShaftwiseError, match=r"run.csv: .*2238 rpm.*pulses_per_rev = 4"):
        shaft_angle(recording)


def test_an_rpm_trace_is_integrated():
    t = np.arange(200_000) / RATE
    recording = Recording(name="", samples=t, rate=RATE, tach=600 + 120 * t, tach_kind="rpm")
    probes = np.array([0, 0.123, 5, 9.9])
    np.testing.assert_allclose(
        shaft_angle(recording).turns_at(probes), 10 * probes + probes**2, atol=1e-7
    )


def test_a_trace_that_starts_at_rest_has_angle_0_where_the_shaft_starts():
    angle = sw.angle_from_rpm(np.r_[np.zeros(70_001), np.full(1000, 600)].astype("i2"), rate=100)
    assert angle.times_at([0, 50]) == pytest.approx([700, 705.005])


@pytest.mark.parametrize("trace", [[600, -1, 600], [600, np.nan], np.zeros(100), [600]])
def test_a_bad_rpm_trace_is_refused(trace):
    with pytest.raises(sw.ShaftwiseError, match="rpm trace"):
        sw.angle_from_rpm(trace, rate=10)


@pytest.mark.parametrize("speed", [30, 50])
def test_a_damaged_real_tach_gives_the_same_average(mirror, speed):
    path = next(mirror.glob(f"phm2009/**/helical*2_{speed}hz_High_1*"))
    recording = sw.read(path, rate=200_000 / 3, channel="1", tach="3")
    pulses = sw.tach_pulses(recording.tach, rate=recording.rate)
    options = {"rate": recording.rate, "pulses_per_rev": 10, "points": 2048}
    whole = sw.tsa(recording.samples, pulse_times=pulses, **options)
    assert (whole.angle.missing_pulses, whole.angle.extra_pulses) == (0, 0)
    compared = 0
    for seed in range(10):
        rng = np.random.default_rng(seed)
        lost = rng.choice(np.arange(1, len(pulses) - 1), len(pulses) // 50, replace=False)
        extra = rng.uniform(pulses[0], pulses[-1], len(pulses) // 100)
        damaged = np.sort(np.r_[np.delete(pulses, lost), extra])
        found = sw.tsa(recording.samples, pulse_times=damaged, **options)
        if found.revolutions == whole.revolutions:
            compared += 1
            assert np.std(found.signal - whole.signal) < 10 ** (-30 / 20) * np.std(whole.signal)
    assert compared >= 9
