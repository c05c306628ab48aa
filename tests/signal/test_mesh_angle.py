import numpy as np
import pytest

import shaftwise as sw

RATE = 10_000
TIMES = np.arange(4 * RATE) / RATE
NOISE = np.random.default_rng(0).standard_normal(len(TIMES))


@pytest.mark.parametrize("swing", [0, 0.005, 0.03])
@pytest.mark.parametrize("stated", [1160, 1240])
def test_a_wandering_speed_is_followed(swing, stated):
    turns = 20 * TIMES + swing * 20 / 3 * np.sin(3 * TIMES)
    x = np.sin(2 * np.pi * 31 * turns) + 0.5 * np.sin(2 * np.pi * 62 * turns + 1) + 0.5 * NOISE
    angle = sw.angle_from_mesh(x, rate=RATE, rpm=stated, mesh_orders=31)
    assert np.std(angle.turns_at(TIMES) - turns) < 0.001


def test_a_sideband_louder_than_the_mesh_is_not_followed():
    lines = {1: 0.3, 2: 0.3, 30: 0.5, 31: 1, 32: 2, 62: 0.5}
    x = sum(size * np.sin(2 * np.pi * order * 20 * TIMES) for order, size in lines.items())
    angle = sw.angle_from_mesh(x + 0.5 * NOISE, rate=RATE, rpm=1220, mesh_orders=31)
    assert angle.rpm == pytest.approx(1200, abs=0.1)


@pytest.mark.parametrize(
    ("x", "rpm", "message"),
    [
        (NOISE, 1200, "No mesh harmonic is clear enough"),
        (np.sin(2 * np.pi * 620 * TIMES) + NOISE, 1500, "No mesh harmonic is clear enough"),
        (NOISE, 12_000, "below half the rate"),
        (NOISE[:1000], 1200, "too short"),
    ],
)
def test_it_says_when_it_cannot_follow(x, rpm, message):
    with pytest.raises(sw.ShaftwiseError, match=message):
        sw.angle_from_mesh(x, rate=RATE, rpm=rpm, mesh_orders=31)


def test_a_real_faulty_gear_shows_its_impact(samples):
    x = sw.read(samples / "gearbox_no_tach/fault_20170926180904_51200.csv", rate=51_200).samples
    angle = sw.angle_from_mesh(x, rate=51_200, rpm=1650, mesh_orders=22)
    average = sw.tsa(x, rate=51_200, angle=angle, points=22 * 80)
    by_tooth = sw.gear_signals(average, teeth=22).difference.reshape(22, -1).std(axis=1)
    assert by_tooth.max() > 3 * np.median(by_tooth)
    assert average.signal.std() > 0.85 * x.std()


@pytest.mark.parametrize("name", ["helical 1_30hz_Low", "helical 5_50hz_High", "spur 1_40hz_High"])
def test_real_mesh_amplitudes_agree_with_the_tachs(mirror, name):
    made = sw.read(mirror / f"phm2009/{name}_1.zip", rate=200_000 / 3, channel=1, tach=3)
    meshes = [16, 32] if "spur" in name else [8, 16]
    rpm = 60 * int(name.split("_")[1][:2])
    angles = [
        sw.angle_from_pulses(sw.tach_pulses(made.tach, rate=made.rate), pulses_per_rev=10),
        sw.angle_from_mesh(made.samples, rate=made.rate, rpm=rpm, mesh_orders=meshes),
    ]
    averages = [sw.tsa(made.samples, rate=made.rate, angle=a, points=256).signal for a in angles]
    by_tach, by_mesh = np.abs(np.fft.rfft(averages))[:, meshes]
    np.testing.assert_allclose(by_mesh, by_tach, rtol=0.05)
