"""The synchronous average, against a spline of the pulses and NumPy's or SciPy's interpolation."""

from functools import partial

import numpy as np
from scipy.fft import rfft
from scipy.interpolate import CubicSpline
from scipy.ndimage import map_coordinates
from timing import Case

import shaftwise as sw

RATE = 51_200
PEERS = {"linear": "`np.interp`", "cubic": "`map_coordinates`", "sinc": "`map_coordinates`, cubic"}


def recording(samples, *, per_turn=2000, pulses_per_rev=10):
    """A mesh tone and its pulse times, with 1% of speed ripple."""
    turns = np.arange(int(samples / per_turn * pulses_per_rev) - 1) / pulses_per_rev
    pulses = (turns + 0.05 + 0.0012 * np.sin(2 * np.pi * 1.3 * turns)) * per_turn / RATE
    period = np.sin(2 * np.pi * 23 * np.arange(per_turn) / per_turn)
    return np.resize(period, samples), pulses


def scipy_turns(x, pulses, *, pulses_per_rev, points, interpolation, ratio=1):
    turns = int((len(pulses) - 1) / pulses_per_rev * ratio)
    spline = CubicSpline(np.arange(len(pulses)) * (points * ratio / pulses_per_rev), pulses * RATE)
    places = spline(np.arange(turns * points, dtype=np.float64))
    if interpolation == "linear":
        return np.interp(places, np.arange(len(x), dtype=np.float64), x).reshape(turns, points)
    return map_coordinates(x, [places], order=3, mode="mirror").reshape(turns, points)


def agree(ours, theirs):
    np.testing.assert_allclose(ours, theirs, atol=2e-4)


def averaging(work, x, pulses, *, step=None, goal=None, **options):
    options = {"pulses_per_rev": 10, "points": 2048, "interpolation": "sinc"} | options
    channels = x.T if x.ndim == 2 else [x]
    return Case(
        work=work,
        peer=PEERS[options["interpolation"]],
        ours=lambda: sw.tsa(x, rate=RATE, pulse_times=pulses, n_jobs=1, **options).signal,
        theirs=lambda: [scipy_turns(row, pulses, **options).mean(axis=0) for row in channels],
        agree=lambda ours, theirs: agree(ours.T, np.squeeze(theirs)),
        step=step,
        goal=goal,
        note=lambda seconds: f"{x.size / seconds / 1e6:.0f} M samples/s",
    )


def targets():
    x, pulses = recording(4_000_000)
    for interpolation, step, goal in [("linear", 6, 12), ("cubic", 15, 30), ("sinc", 5, 10)]:
        work = f"TSA, {interpolation}"
        yield averaging(work, x, pulses, interpolation=interpolation, step=step, goal=goal)
    x, pulses = recording(40_000_000)
    threaded = partial(sw.tsa, x, rate=RATE, pulse_times=pulses, pulses_per_rev=10, points=2048)
    yield Case(
        work="TSA, sinc, two threads",
        peer="one thread",
        ours=lambda: threaded(n_jobs=2).signal,
        theirs=lambda: threaded(n_jobs=1).signal,
        agree=np.testing.assert_array_equal,
        step=1.7,
        goal=1.9,
        threads=2,
    )


def others():
    yield averaging("TSA, 10 turns", *recording(22_000))
    x, pulses = recording(2_000_000)
    yield averaging("TSA, float32", x.astype(np.float32), pulses)
    yield averaging("TSA, strided", np.repeat(x, 3)[::3], pulses)
    yield averaging("TSA, a prime number of points", x, pulses, points=2053)
    yield averaging("TSA, ratio 35/64", x, pulses, ratio=35 / 64, points=4096)
    yield averaging("TSA, 256 points, without aliasing", x, pulses, points=256)
    many = recording(2_000_000, pulses_per_rev=360)
    yield averaging("TSA, 360 pulses a turn", *many, pulses_per_rev=360)
    short, few = recording(250_000)
    yield averaging("TSA, 16 interleaved channels", np.tile(short[:, None], 16), few)

    options = {"pulses_per_rev": 10, "points": 2048}
    yield Case(
        work="Angular resampling",
        peer=PEERS["sinc"],
        ours=lambda: sw.resample_by_angle(x, rate=RATE, pulse_times=pulses, **options).signal,
        theirs=lambda: scipy_turns(x, pulses, interpolation="cubic", **options).ravel(),
        agree=lambda ours, theirs: np.testing.assert_allclose(ours, theirs, atol=5e-4),
    )

    def scipy_spectrum():
        turns = scipy_turns(x, pulses, interpolation="cubic", **options).ravel()
        return 4 * np.abs(rfft(turns * np.hanning(len(turns) + 1)[:-1], norm="forward"))

    yield Case(
        work="Order spectrum",
        peer=PEERS["sinc"],
        ours=lambda: sw.order_spectrum(x, rate=RATE, pulse_times=pulses, pulses_per_rev=10),
        theirs=scipy_spectrum,
        agree=lambda ours, theirs: agree(ours.amplitudes[2:100_000], theirs[2:100_000]),
    )
