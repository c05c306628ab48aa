"""Simulated vibration of sound machines and of damaged bearings."""

import numpy as np

import shaftwise as sw

RATES = [8192, 12_000, 20_480, 25_600, 48_000]


def rings(strikes, *, rate, hz, decay):
    """A train of strikes, one value a sample, through one resonance. ``decay`` is per second."""
    t = np.arange(int(6 / decay * rate)) / rate
    length = len(strikes) + len(t)
    length = 1 << length.bit_length()
    ring = np.exp(-decay * t) * np.sin(2 * np.pi * hz * t)
    return np.fft.irfft(np.fft.rfft(strikes, length) * np.fft.rfft(ring, length))[: len(strikes)]


def impacts(turns, bearing, fault, *, rate, rng, hz=3000, decay=900, slip=0.0, jitter=0.005):
    """The ringing of one fault, with an RMS of 1. ``turns`` is the shaft's angle at each sample."""
    order = bearing.orders[fault] * (1 + slip)
    angles = np.cumsum(1 + jitter * rng.normal(size=int(turns[-1] * order) - 1)) / order
    loaded = {"inner_race": 1, "rolling_element": bearing.orders["cage"]}.get(fault, 0)
    heights = (1 + 0.8 * np.cos(2 * np.pi * loaded * angles)) * rng.uniform(0.8, 1.2, len(angles))
    places = np.searchsorted(turns, angles)
    strikes = np.bincount(places, heights, len(turns))[: len(turns)]
    x = rings(strikes, rate=rate, hz=hz, decay=decay)
    return x / x.std()


def faulty(
    fault, *, bearing="6205", rate=12_000, rpm=1750, seconds=3, noise=1.5, seed=0, **options
):
    """Impacts in white noise, with three shaft harmonics."""
    rng = np.random.default_rng(seed)
    turns = np.arange(int(seconds * rate)) * rpm / 60 / rate
    x = noise * rng.normal(size=len(turns))
    x += sum(np.sin(2 * np.pi * k * turns + k) / k for k in (1, 2, 3))
    if fault:
        x += impacts(turns, sw.Bearing.named(bearing), fault, rate=rate, rng=rng, **options)
    return x


def sound_machine(seed):
    """A random sound machine's signal, its true angle, and the options that a user would give.

    It has coloured noise that swells with each turn, shaft harmonics, a mesh with the sidebands of
    two shafts, mains harmonics and buzz, random knocks and a wandering speed. The stated speed is
    up to 3% off, and the gears are not described.
    """
    rng = np.random.default_rng(seed)
    rate, hz = int(rng.choice(RATES)), np.exp(rng.uniform(np.log(8), np.log(60)))
    t = np.arange(int(rate * rng.uniform(40, 160) / hz)) / rate
    t = t[: len(t) // 2048 * 2048][: 1 << 17]
    wander = rng.choice([0, 0.001, 0.004]) * np.sin(2 * np.pi * rng.uniform(0.1, 1) * t + seed)
    turns = np.cumsum(hz * (1 + wander)) / rate

    def tone(cycles):
        return np.sin((2 * np.pi * ((cycles + rng.random()) % 1)).astype(np.float32))

    f = np.fft.rfftfreq(len(t), 1 / rate)
    colour = (1 + f / 100) ** -rng.uniform(0, 1)
    for centre in rng.uniform(0.05, 0.45, 3) * rate:
        colour *= 1 + rng.uniform(0, 8) / np.hypot(1, (f - centre) / (0.03 * centre))
    x = np.fft.irfft(np.fft.rfft(rng.normal(size=len(t))) * colour)
    x *= (1 + rng.uniform(0, 0.3) * tone(turns) + rng.uniform(0, 0.15) * tone(2 * turns)) / x.std()
    for k in range(1, rng.integers(3, 13)):
        x += rng.uniform(0, 3) / k**0.5 * tone(k * turns)
    teeth, other = rng.integers(13, 60), rng.integers(17, 90)
    for k in range(1, 4):
        if 1.1 * k * teeth * hz < rate / 2:
            swell = 1 + sum(
                rng.uniform(0, 0.3) / n * tone(n * ratio * turns)
                for ratio in (1, teeth / other)
                for n in (1, 2, 3)
            )
            x += rng.uniform(0, 4) / k * swell * tone(k * teeth * turns)
    mains = rng.choice([50, 60]) * rng.uniform(0.9995, 1.0005) * t
    for k in range(1, rng.integers(2, 14)):
        x += rng.uniform(0, 2) / k**0.5 * tone(k * mains)
    if rng.random() < 0.3:
        x += rng.uniform(0, 2) * tone(mains) ** 8 * rng.normal(size=len(t))
    knocks = np.zeros(len(t))
    count = rng.integers(0, 20)
    knocks[rng.integers(len(t), size=count)] = rng.uniform(3, 30, count)
    x += rings(knocks, rate=rate, hz=rng.uniform(0.1, 0.4) * rate, decay=rng.uniform(200, 1500))

    elements = int(rng.integers(7, 20))
    size = rng.uniform(0.5, 0.85) * np.sin(np.pi / elements)
    bearing = sw.Bearing(
        elements=elements,
        element_diameter=size,
        pitch_diameter=1,
        contact_angle=float(rng.choice([0, 0, 15, 40])),
    )
    return x, turns, {"rate": rate, "rpm": 60 * hz * rng.uniform(0.97, 1.03), "bearing": bearing}
