"""How hard a machine shakes: its velocity, and its shaft's first two orders."""

import math

import numpy as np
from numpy.typing import NDArray

from shaftwise._core import angle as kernels
from shaftwise.diagnosis.result import Severity
from shaftwise.recordings.units import usual_unit
from shaftwise.signal.angle import ShaftAngle
from shaftwise.signal.fourier import padded_length, rfft, taper

BAND_HZ = (10.0, 1000.0)
MOTIONS = {
    "g": (9806.65, 2),
    "mg": (9.80665, 2),
    "m/s2": (1000.0, 2),
    "mm/s2": (1.0, 2),
    "in/s2": (25.4, 2),
    "m/s": (1000.0, 1),
    "mm/s": (1.0, 1),
    "in/s": (25.4, 1),
    "mm": (1.0, 0),
    "um": (1e-3, 0),
    "mil": (0.0254, 0),
    "mils": (0.0254, 0),
}
"""Millimetres in each unit's length, and which derivative of displacement it is."""

_TURNS_AT_ONCE = 32
"""Orders are measured over so few turns that an error of 0.3% in the speed hardly matters."""


def severity(
    samples: NDArray[np.floating],
    *,
    rate: float,
    shaft_hz: float,
    unit: str | None,
    angle: ShaftAngle | None,
) -> Severity:
    x = samples - samples.mean(dtype=np.float64)
    second_moment, fourth_moment = kernels.even_moments(x[None])[2:4].tolist()
    first, second = _shaft_amplitudes(x, rate, shaft_hz, angle)
    return Severity(
        velocity_rms_mm_s=_velocity_rms(x, rate, unit),
        shaft_1x=first,
        shaft_2x=second,
        rms=math.sqrt(second_moment),
        kurtosis=fourth_moment / second_moment**2 if second_moment else 0.0,
        unit=unit,
    )


def _velocity_rms(x: NDArray[np.float64], rate: float, unit: str | None) -> float | None:
    """None if the unit is no motion, or the record too short or too slow to hold the band."""
    motion = MOTIONS.get(usual_unit(unit or ""))
    if motion is None or len(x) / rate < 2 / BAND_HZ[0] or rate < 2 * BAND_HZ[1]:
        return None
    window, length = taper(len(x), 0.25), padded_length(len(x))
    low, high = (math.ceil(hz * length / rate) for hz in BAND_HZ)
    bins = rfft(x * window, length)[low : high + 1]
    radians = 2 * np.pi * rate / length * np.arange(low, low + len(bins))
    velocity = np.abs(bins) * motion[0] * radians ** (1 - motion[1])
    return math.sqrt(2 * (velocity @ velocity) / (length * np.square(window).sum(dtype=float)))


def _shaft_amplitudes(
    x: NDArray[np.float64], rate: float, shaft_hz: float, angle: ShaftAngle | None
) -> list[float | None]:
    """The RMS over blocks of each block's amplitude at one and two cycles a turn."""
    turns = len(x) / rate * shaft_hz
    if turns < 4 or rate < 5 * shaft_hz:
        return [None, None]
    length = len(x) // math.ceil(turns / _TURNS_AT_ONCE)
    blocks = x[: len(x) // length * length].reshape(-1, length) * taper(length, 0.5)
    if angle is None:
        phases = np.arange(length) * (shaft_hz / rate)
    else:
        knots = np.linspace(0, blocks.size, 16 * math.ceil(turns))
        phases = np.interp(np.arange(blocks.size), knots, angle.turns_at(knots / rate))
        phases = (phases - np.floor(phases)).reshape(blocks.shape)
    radians, amplitudes = (2 * np.pi * phases).astype(np.float32), []
    for order in (1, 2):
        parts = [np.vecdot(blocks, wave(order * radians)) for wave in (np.cos, np.sin)]
        amplitudes.append(4 / length * math.sqrt(np.mean(parts[0] ** 2 + parts[1] ** 2)))
    return list(amplitudes)
