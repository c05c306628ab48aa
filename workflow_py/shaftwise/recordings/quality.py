"""Faults of the measurement, which would otherwise pass for faults of the machine."""

import hashlib

import numpy as np
from numpy.typing import NDArray

from shaftwise.recordings.recording import Recording

# A sine that is rounded to levels stays at its top one at most 2.4 times as long as at the next.
CLIPPING_PILE_UP = 3
FEWEST_CLIPPED = 4
# In mean lengths of a run of equal samples, which is 1 unless the levels are coarse.
DROPOUT_RUNS = 32
FEWEST_LEVELS = 16


def quality_problems(recording: Recording) -> list[str]:
    """What is wrong with a recording as a measurement: dead, coarse, clipped or with dropouts.

    Each problem is a phrase that starts with its kind, and the list is empty for a sound one.

    >>> x = np.random.default_rng(0).normal(size=1000).clip(max=2)
    >>> quality_problems(Recording(name="x", samples=x, rate=1000))
    ['clipped: 17 samples (1.7%) stop at 2']
    """
    return sample_problems(recording.samples)


def sample_problems(x: NDArray[np.floating]) -> list[str]:
    """The quality problems of finite samples, whose rate need not be known."""
    low, high = float(x.min()), float(x.max())
    if low == high:
        return [f"dead: every sample is {low + 0.0:g}"]
    if len(x) > 16 * FEWEST_LEVELS and len(np.unique(x[:256])) < FEWEST_LEVELS:
        levels = len(np.unique(x))
        if levels < FEWEST_LEVELS:
            return [f"coarse: only {levels} different values, like a tach or an idle input"]
    rails = _rails(x, low, high)
    problems = []
    if rails:
        count, limits = sum(rails.values()), " and ".join(f"{rail:.4g}" for rail in rails)
        share = float(f"{100 * count / len(x):.2g}")
        problems.append(f"clipped: {count:,} samples ({share:g}%) stop at {limits}")
    starts, lengths = _stalls(x)
    off_rail = ~np.isin(x[starts], [*rails])
    if off_rail.any():
        problems.append(
            f"dropout: {lengths[off_rail].sum():,} samples don't change, "
            f"first from sample {starts[off_rail][0] + 1:,}"
        )
    return problems


def _rails(x: NDArray[np.floating], low: float, high: float) -> dict[float, int]:
    """The extremes at which samples pile up, and how many."""
    counts = {rail: int(np.count_nonzero(x == rail)) for rail in (low, high)}
    # A converter's limits mirror each other but for one step, so there a single tie is telling.
    if 1e-6 * high < -low - high < 1e-3 * high and sum(counts.values()) > 2:
        return counts
    rails = {}
    for rail, count in counts.items():
        if count >= FEWEST_CLIPPED:
            distance = np.abs(x - rail)
            # Values that differ only by rounding are one level.
            apart = distance[distance > 1e-6 * (high - low)]
            nearest = np.count_nonzero(apart <= apart.min() + 1e-6 * (high - low))
            if count > CLIPPING_PILE_UP * nearest:
                rails[rail] = count
    return rails


def _stalls(x: NDArray[np.floating]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The start and length of each run of equal samples that is too long for chance."""
    repeats = np.flatnonzero(x[1:] == x[:-1])
    firsts = np.flatnonzero(np.diff(repeats, prepend=-2) > 1)
    lengths = np.diff(firsts, append=len(repeats)) + 1
    long = lengths >= DROPOUT_RUNS * len(x) / (len(x) - len(repeats))
    return repeats[firsts[long]], lengths[long]


def fingerprint(recording: Recording) -> str:
    """A digest that copies of one signal share, even if they were scaled, shifted or inverted."""
    return sample_fingerprint(recording.samples)


def sample_fingerprint(x: NDArray[np.floating]) -> str:
    """A digest of where the samples rise and where they fall."""
    patterns = sorted(np.packbits(steps).tobytes() for steps in (x[1:] > x[:-1], x[1:] < x[:-1]))
    # Samples that are few, or never turn, share a pattern by chance: their values must match too.
    if len(x) < 256 or not patterns[0].strip(b"\0"):
        patterns.append(x.astype(np.float64).tobytes())
    return hashlib.sha256(b"".join([str(len(x)).encode(), *patterns])).hexdigest()[:32]
