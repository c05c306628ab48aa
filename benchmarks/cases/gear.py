"""The gear chain from a tach's waveform to indicators, against vectorised NumPy and SciPy."""

from dataclasses import replace
from functools import cache

import numpy as np
from scipy import fft
from scipy.integrate import cumulative_trapezoid
from scipy.interpolate import CubicSpline
from scipy.ndimage import map_coordinates, spline_filter1d
from scipy.signal import butter, sosfilt
from timing import Case

import shaftwise as sw
from shaftwise.features.recipe import Recipe

PEER = "NumPy and SciPy"
RATE = 51_200
MACHINE = sw.Machine(
    shafts=["input", "idler", "output"],
    gear_pairs=[
        {"shafts": ["input", "idler"], "teeth": [16, 48]},
        {"shafts": ["idler", "output"], "teeth": [24, 40]},
    ],
)


@cache
def recording(seconds):
    plan = sw.Simulation(
        gear="idler_24T",
        rate_hz=RATE,
        seconds=seconds,
        pulses_per_rev=10,
        ripple=0.002,
        tach_faults=0,
    )
    made = plan.record(MACHINE, rpm=1800, load=20, size=2)
    # The peer's cubic interpolation is only right at low frequencies.
    low = sosfilt(butter(8, 8000, fs=RATE, output="sos"), made.samples)
    return replace(made, samples=low)


def numpy_pulses(tach):
    middle = (tach.min() + tach.max()) / 2
    above = tach > middle
    before = np.flatnonzero(~above[:-1] & above[1:])
    return (before + (middle - tach[before]) / (tach[before + 1] - tach[before])) / RATE


def numpy_trigger(tach):
    """As ``tach_pulses``: levels from the two states' medians, and hysteresis."""
    high = tach > (tach.min() + tach.max()) / 2
    bottom, top = np.median(tach[~high][::16]), np.median(tach[high][::16])
    centred = tach - (bottom + top) / 2
    settled = np.flatnonzero(np.abs(centred) > 0.2 * (top - bottom))
    rises = settled[1:][np.diff((centred[settled] > 0).view(np.int8)) > 0]
    crossings = np.flatnonzero((centred[:-1] < 0) & (centred[1:] >= 0))
    before = crossings[np.searchsorted(crossings, rises) - 1]
    return (before + centred[before] / (centred[before] - centred[before + 1])) / RATE


def numpy_indicators(x, teeth):
    """Each row of ``x`` is an average."""
    x = x - x.mean(axis=-1, keepdims=True)
    spectrum, points = fft.rfft(x, norm="forward"), x.shape[-1]
    orders = np.arange(spectrum.shape[-1])
    offset = np.min(
        [np.abs(orders - z * np.maximum(1, np.round(orders / z))) for z in teeth], axis=0
    )
    r, d = (
        fft.irfft(spectrum * ((offset > k) & (orders > 2)), points, norm="forward") for k in (0, 1)
    )
    reach = (min(teeth) - 1) // 2
    mesh = fft.ifft(2 * spectrum * (np.abs(orders - teeth[0]) <= reach), points, norm="forward")
    envelope = np.abs(mesh)
    carrier = np.exp(-2j * np.pi * teeth[0] * np.arange(points) / points)
    d2, r2, x2 = d * d, r * r, x * x
    d4, e2 = d2 * d2, (envelope - envelope.mean(axis=-1, keepdims=True)) ** 2
    lines, m2, rms = 2 * np.abs(spectrum), d2.mean(-1), np.sqrt(x2.mean(-1))
    return {
        "FM0": np.ptp(x, axis=-1) / lines[..., offset == 0].sum(-1),
        "FM4": d4.mean(-1) / m2**2,
        "NA4": (r2 * r2).mean(-1) / r2.mean(-1) ** 2,
        "NB4": (e2 * e2).mean(-1) / e2.mean(-1) ** 2,
        "ER": np.sqrt(m2) / (x - d).std(-1),
        "M6A": (d4 * d2).mean(-1) / m2**3,
        "M8A": (d4 * d4).mean(-1) / m2**4,
        "RMS": rms,
        "crest_factor": np.abs(x).max(-1) / rms,
        "kurtosis": (x2 * x2).mean(-1) / rms**4,
        "sideband_level": lines[..., offset == 1].sum(-1) / lines[..., offset == 0].sum(-1),
        "amplitude_modulation": np.sqrt(e2.mean(-1)) / envelope.mean(-1),
        "phase_modulation": np.angle(mesh * carrier * spectrum[..., teeth[0], None].conj()).std(-1),
    }


def numpy_features(made, turns):
    pulses = numpy_pulses(made.tach) * RATE
    spline = CubicSpline(np.arange(len(pulses)) / 10, pulses)
    coefficients = spline_filter1d(made.samples, 3)
    windows, columns = (len(pulses) - 1) // (10 * turns), {}
    for rotor in MACHINE.rotors:
        points = fft.next_fast_len(int(np.diff(pulses).max() * 10 / rotor.ratio) + 1, real=True)
        count = round(turns * rotor.ratio)
        places = spline(np.arange(windows * count * points) / (points * rotor.ratio))
        resampled = map_coordinates(coefficients, [places], prefilter=False, mode="mirror")
        found = numpy_indicators(
            resampled.reshape(windows, count, points).mean(axis=1), rotor.teeth
        )
        columns |= {f"gear.{rotor.name}.{name}": values for name, values in found.items()}
    return columns


def agree_within(tolerance):
    def agree(ours, theirs):
        for name, expected in theirs.items():
            assert np.median(np.abs(ours[name] / expected - 1)) < tolerance, name

    return agree


def features(work, seconds, turns, **target):
    made = recording(seconds)
    recipe = Recipe(window={"turns": turns}, features={"gear": {}}, machine=MACHINE)
    return Case(
        work=work,
        peer=PEER,
        ours=lambda: recipe.measure(recipe.cut(made)),
        theirs=lambda: numpy_features(made, turns),
        agree=agree_within(0.01),
        **target,
    )


def targets():
    yield features("Recordings to features, gear", 20, 30, step=5, goal=10)


def others():
    yield features("Gear features, 4 s", 4, 30)
    yield features("Gear features, 60 s in windows of 300 turns", 60, 300)
    for seconds in (1, 60):
        tach = recording(seconds).tach
        yield Case(
            work=f"Tach pulses, {seconds} s, float32",
            peer="a Schmitt trigger in NumPy",
            ours=lambda tach=tach: sw.tach_pulses(tach, rate=RATE),
            theirs=lambda tach=tach: numpy_trigger(tach),
            agree=lambda ours, theirs: np.testing.assert_allclose(ours, theirs, atol=0.1 / RATE),
        )
    for points in (2048, 100_003):
        average = np.random.default_rng(0).standard_normal(points)
        yield Case(
            work=f"Gear indicators, {points:,} points",
            peer=PEER,
            ours=lambda average=average: sw.gear_indicators(average, teeth=[48, 24]),
            theirs=lambda average=average: numpy_indicators(average, [48, 24]),
            agree=agree_within(0.02),
        )
    rpm = 1800 + 20 * np.sin(np.arange(60 * RATE) / RATE)

    def scipy_angle():
        turns = cumulative_trapezoid(rpm, dx=1 / 60 / RATE, initial=0)
        return np.interp(np.arange(int(turns[-1] * 64) + 1) / 64, turns, np.arange(len(rpm))) / RATE

    yield Case(
        work="Angle from an rpm trace, 60 s",
        peer=PEER,
        ours=lambda: sw.angle_from_rpm(rpm, rate=RATE).pulse_times,
        theirs=scipy_angle,
        agree=lambda ours, theirs: np.testing.assert_allclose(ours, theirs, atol=1e-9),
    )
