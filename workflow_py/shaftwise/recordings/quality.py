"""Faults of the measurement, which would otherwise pass for faults of the machine."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

# A sine that is rounded to levels stays at its top one at most 2.4 times as long as at the next.
CLIPPING_PILE_UP = 3
FEWEST_CLIPPED = 4
# In mean lengths of a run of equal samples, which is 1 unless the levels are coarse.
DROPOUT_RUNS = 32
FEWEST_LEVELS = 16
_BLOCK = 1 << 16  # Stays in the cache through all that is asked of it.

Samples = NDArray[np.floating]


@dataclass(frozen=True, kw_only=True)
class Quality:
    """A signal as a measurement."""

    problems: list[str]
    """Phrases that start with their kind: dead, coarse, clipped or dropout."""
    fingerprint: str
    """A digest that copies of one signal share, even if they were scaled, shifted or inverted."""
    rms: float
    """About the mean, as is ``peak``."""
    peak: float


@dataclass(frozen=True)
class _Sweep:
    """What one pass over the samples gathers."""

    extremes: NDArray[np.float64]
    """The lowest and the highest sample of each block."""
    mean: float
    rms: float
    rises: NDArray[np.uint8]
    """A bit for each step from one sample to the next, as is ``falls``."""
    falls: NDArray[np.uint8]


def assess(x: Samples) -> Quality:
    """The quality of finite samples.

    >>> assess(np.random.default_rng(0).normal(size=1000).clip(max=2)).problems
    ['clipped: 17 samples (1.7%) stop at 2']
    """
    sweep = _sweep(x)
    return Quality(
        problems=_problems(x, sweep),
        fingerprint=_fingerprint(x, sweep),
        rms=sweep.rms,
        peak=float(np.abs(sweep.extremes - sweep.mean).max()),
    )


def _sweep(x: Samples) -> _Sweep:
    figures, rises, falls = [], [], []
    for start in range(0, len(x), _BLOCK):
        block, reach = x[start : start + _BLOCK], x[start : start + _BLOCK + 1]
        low, high = float(block.min()), float(block.max())
        centre = float(block[0])  # So that the sums lose no digits to an offset.
        off = block.astype(np.float64)
        off -= centre
        total, squares = float(np.einsum("i->", off)), float(np.einsum("i,i", off, off))
        shift = total / len(block)
        figures.append((low, high, len(block), centre + shift, squares - total * shift))
        rises.append(np.packbits(reach[1:] > reach[:-1]))
        falls.append(np.packbits(reach[1:] < reach[:-1]))
    table = np.array(figures)
    counts, means, squared = table[:, 2:].T
    mean = float((counts * means).sum() / len(x))
    variance = (squared + counts * (means - mean) ** 2).sum() / len(x)
    rms = float(np.sqrt(max(variance, 0)))
    return _Sweep(table[:, :2], mean, rms, np.concatenate(rises), np.concatenate(falls))


def _problems(x: Samples, sweep: _Sweep) -> list[str]:
    low, high = float(sweep.extremes.min()), float(sweep.extremes.max())
    if low == high:
        return [f"dead: every sample is {low + 0.0:g}"]
    if len(x) > 16 * FEWEST_LEVELS and (levels := _levels(x)) < FEWEST_LEVELS:
        return [f"coarse: only {levels} different values, like a tach or an idle input"]
    rails = _rails(x, sweep.extremes, low, high)
    problems = []
    if rails:
        count, limits = sum(rails.values()), " and ".join(f"{rail:.4g}" for rail in rails)
        share = float(f"{100 * count / len(x):.2g}")
        problems.append(f"clipped: {count:,} samples ({share:g}%) stop at {limits}")
    starts, lengths = _stalls(sweep.rises | sweep.falls, len(x))
    off_rail = (x[starts, None] != np.array([*rails])).all(axis=1)
    if off_rail.any():
        problems.append(
            f"dropout: {lengths[off_rail].sum():,} samples don't change, "
            f"first from sample {starts[off_rail][0] + 1:,}"
        )
    return problems


def _levels(x: Samples) -> int:
    """The number of different values, counted no further than ``FEWEST_LEVELS`` needs."""
    levels = set(x[:256].tolist())
    for start in range(0, len(x), _BLOCK):
        if len(levels) >= FEWEST_LEVELS:
            break
        levels.update(np.unique(x[start : start + _BLOCK])[:FEWEST_LEVELS].tolist())
    return len(levels)


def _rails(x: Samples, extremes: NDArray[np.float64], low: float, high: float) -> dict[float, int]:
    """The extremes at which samples pile up, and how many."""

    def blocks_at(rail: float) -> Iterator[Samples]:
        for start in np.flatnonzero((extremes == rail).any(axis=1)) * _BLOCK:
            yield x[start : start + _BLOCK]

    counts = {r: sum(np.count_nonzero(b == r) for b in blocks_at(r)) for r in (low, high)}
    # A converter's limits mirror each other but for one step, so there a single tie is telling.
    if 1e-6 * high < -low - high < 1e-3 * high and sum(counts.values()) > 2:
        return counts
    return {
        rail: count
        for rail, count in counts.items()
        if count >= FEWEST_CLIPPED
        and count > CLIPPING_PILE_UP * _at_next_level(x, extremes, rail, 1e-6 * (high - low))
    }


def _at_next_level(x: Samples, extremes: NDArray[np.float64], rail: float, rounding: float) -> int:
    """The number of samples at the level next to an extreme, which is as wide as ``rounding``."""
    nearest, found = np.inf, []
    reaches = np.abs(extremes - rail).min(axis=1)
    for block in np.argsort(reaches):
        if reaches[block] > nearest + 2 * rounding:
            break
        distance = np.abs(x[block * _BLOCK :][:_BLOCK] - rail)
        distance = distance[distance <= nearest + rounding]
        distance = distance[distance > rounding]
        nearest = distance.min(initial=nearest)
        found.append(distance[distance <= nearest + rounding])
    return int(np.count_nonzero(np.concatenate(found) <= nearest + rounding))


def _stalls(moves: NDArray[np.uint8], length: int) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The start and length of each run of equal samples that is too long for chance."""
    # Such a run spans whole bytes of steps, and ends within the bytes on either side.
    still = np.flatnonzero(moves == 0)
    breaks = np.flatnonzero(np.diff(still, prepend=-2, append=-2) != 1)
    first, last = still[breaks[:-1]], still[breaks[1:] - 1]
    before = np.unpackbits(moves[first - 1, None], axis=1, bitorder="little").argmax(axis=1)
    after = np.unpackbits(moves[(last + 1) % len(moves), None], axis=1).argmax(axis=1)
    starts = np.maximum(8 * first - before, 0)
    lengths = np.minimum(8 * (last + 1) + after + 1, length) - starts
    runs = 1 + int(np.bitwise_count(moves).sum()) if len(still) else 1
    long = lengths >= DROPOUT_RUNS * length / runs
    return starts[long], lengths[long]


def _fingerprint(x: Samples, sweep: _Sweep) -> str:
    """A digest of where the samples rise and where they fall."""
    patterns = sorted([sweep.rises.tobytes(), sweep.falls.tobytes()])
    digest = hashlib.sha256(str(len(x)).encode())
    for pattern in patterns:
        digest.update(pattern)
    # Samples that are few, or never turn, share a pattern by chance: their values must match too.
    if len(x) < 256 or not (sweep.rises.any() and sweep.falls.any()):
        for start in range(0, len(x), _BLOCK):
            digest.update(x[start : start + _BLOCK].astype(np.float64).data)
    return digest.hexdigest()[:32]
