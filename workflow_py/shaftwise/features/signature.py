"""What a gearbox sounds like, in terms that change little with its speed."""

import math
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from shaftwise.errors import ShaftwiseError
from shaftwise.features.feature_set import FeatureSet, Windows, as_columns
from shaftwise.features.gear import geared_rotors
from shaftwise.machine import Machine, Rotor
from shaftwise.signal.angle import ShaftAngle
from shaftwise.signal.averaging import mean_turn
from shaftwise.signal.fourier import padded_length, rfft
from shaftwise.signal.turns import Turns

LONG_FRAME_S = 0.015
"""Short enough to fit between knocks, and too short to resolve a shaft's harmonics."""
BANDS_PER_OCTAVE = 12
TREND_OCTAVES = 0.75
_FRAME_SAMPLES_AT_ONCE = 1 << 17
_DEPTH = 1e-12


class SignatureFeatures(FeatureSet):
    """Levels in dB, none of which depends on the sensor's gain.

    A change of speed slides every line of the spectrum across the housing's resonances, so line
    amplitudes say little at a speed not seen before. These avoid them:

    - ``background.quiet_<hz>``: a band's power in its quietest quarter of the time, so without
      knocks.
    - ``background.floor_<hz>``: its mean log power at full resolution, so without lines.
    - ``modulation.<shaft>_<hz>``: how deeply each band's envelope follows each shaft;
      ``other_<hz>``, how much it varies besides; and ``random_<hz>``, its spectrum's floor.

    The background is relative to the spectrum's trend, which tilts with speed.
    """

    def check(self, machine: Machine | None) -> None:
        geared_rotors(machine)

    def compute(self, windows: Windows) -> dict[str, NDArray[np.floating]]:
        rotors, angle = geared_rotors(windows.machine), windows.gear_angle
        samples, rate = windows.recording.samples, windows.recording.rate
        frame = 1 << max(7, round(math.log2(LONG_FRAME_S * rate)))
        rows = []
        for start, stop in windows.bounds.tolist():
            if stop - start < 4 * frame:
                raise ShaftwiseError(
                    f"a window of {stop - start} samples is too short for the signature, which "
                    f"needs {4 * frame}. Lengthen the window."
                )
            x = samples[start:stop] - samples[start:stop].mean()
            x = (x / (np.abs(x).max() or 1)).astype(np.float32)
            rows.append(
                _spectra(x, rate, frame) | _modulation(x, rate, frame // 4, start, angle, rotors)
            )
        return as_columns(rows)


def _spectra(x: NDArray[np.float32], rate: float, frame: int) -> dict[str, float]:
    # Lower down, a frame holds too few cycles, and a shaft's own first orders dominate.
    edges = _band_edges(4, frame // 2, BANDS_PER_OCTAVE)
    powers = np.sort(_frame_powers(x, frame, np.arange(frame // 2 + 1)))
    quiet = _decibels(powers[:, : powers.shape[1] // 4].mean(axis=1))
    length = padded_length(len(x))
    fine = _decibels(np.abs(rfft(x * _hann(len(x)), length)) ** 2)
    floor_edges = 3 * 2 ** np.arange(0, math.log2(frame / 6), 1 / BANDS_PER_OCTAVE)
    found: dict[str, float] = {}
    for name, levels, bins, hz in [
        ("quiet", quiet, edges, edges * rate / frame),
        ("floor", fine, _rounded(floor_edges * length / frame), floor_edges * rate / frame),
    ]:
        means = np.add.reduceat(levels[: bins[-1]], bins[:-1], dtype=float) / np.diff(bins).clip(1)
        found |= _named(f"background.{name}_", hz, _detrended(means))
    return found


def _modulation(
    x: NDArray[np.float32],
    rate: float,
    frame: int,
    start: int,
    angle: ShaftAngle,
    rotors: list[Rotor],
) -> dict[str, float]:
    edges, hop = _band_edges(2, frame // 2, 4), frame // 4
    envelopes = np.sqrt(_frame_powers(np.pad(x, frame // 2, "reflect"), frame, edges), dtype=float)
    envelopes = envelopes / (envelopes.mean(axis=1, keepdims=True) + _DEPTH) - 1
    total = np.mean(envelopes**2, axis=1)
    found: dict[str, float] = {}
    other = total
    whole = np.array([[0, envelopes.shape[1]]])
    for rotor in rotors:
        (turns,) = Turns.in_windows(
            envelopes,
            whole,
            rate=rate / hop,
            angle=angle,
            ratio=rotor.ratio,
            first_sample=start / hop,
        )
        powers = 2 * _line_powers(mean_turn(turns, interpolation="cubic"))
        orders = np.arange(powers.shape[1]) * rotor.ratio
        own = orders > 0
        # An order that two shafts share is the faster one's.
        for faster in (r.ratio for r in rotors if r.ratio > rotor.ratio):
            own &= np.abs(orders / faster - np.round(orders / faster)) > 1e-9
        depth = powers[:, own].sum(axis=1)
        other = other - depth
        found |= _named(f"modulation.{rotor.name}_", edges * rate / frame, _decibels(depth))
    other = np.maximum(other, 0.01 * total)
    lines = _line_powers(envelopes * _hann(envelopes.shape[1]))
    random = _decibels(lines[:, 1 : lines.shape[1] // 2]).mean(axis=1)
    found |= _named("modulation.random_", edges * rate / frame, random)
    return found | _named("modulation.other_", edges * rate / frame, _decibels(other))


def _frame_powers(x: NDArray[np.float32], frame: int, edges: NDArray[np.intp]) -> NDArray[Any]:
    """Bands x frames: the power between bins ``edges``, in Hann frames that overlap by 75%."""
    frames, taper = sliding_window_view(x, frame)[:: frame // 4], _hann(frame)
    powers = np.empty((len(edges) - 1, len(frames)), dtype=np.float32)
    size = max(1, _FRAME_SAMPLES_AT_ONCE // frame)
    for first in range(0, len(frames), size):
        lines = np.abs(rfft(frames[first : first + size] * taper)[:, : edges[-1]]) ** 2
        bands = lines if len(powers) == edges[-1] else np.add.reduceat(lines, edges[:-1], axis=1)
        powers[:, first : first + size] = bands.T
    return powers


def _line_powers(rows: NDArray[np.float64]) -> NDArray[np.float64]:
    return (np.abs(rfft(rows)) / rows.shape[1]) ** 2


def _band_edges(first: int, last: int, per_octave: int) -> NDArray[np.intp]:
    """Bins in geometric steps, with at least one bin in a band."""
    steps = np.arange(int(math.log2(last / first) * per_octave) + 1)
    return np.unique(_rounded(first * 2 ** (steps / per_octave)))


def _detrended(levels: NDArray[np.float64]) -> NDArray[np.float64]:
    from scipy.ndimage import gaussian_filter1d

    return levels - gaussian_filter1d(levels, TREND_OCTAVES * BANDS_PER_OCTAVE)


def _named(prefix: str, edges_hz: NDArray[Any], levels: NDArray[Any]) -> dict[str, float]:
    """Each band by its lower edge."""
    pairs = zip(edges_hz.tolist(), levels.tolist(), strict=False)
    return {f"{prefix}{hz:.0f}_hz": level for hz, level in pairs}


def _rounded(values: NDArray[Any]) -> NDArray[np.intp]:
    return np.round(values).astype(np.intp)


def _hann(length: int) -> NDArray[np.float32]:
    return np.sin(np.arange(length, dtype=np.float32) * np.float32(np.pi / length)) ** 2


def _decibels(power: NDArray[Any]) -> NDArray[Any]:
    return (10 / math.log(10)) * np.log(power + _DEPTH)  # Only the natural logarithm vectorises.
