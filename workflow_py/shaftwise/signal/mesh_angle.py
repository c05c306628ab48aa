"""A shaft's angle without a tachometer, from the phase of a mesh harmonic."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from shaftwise.errors import ShaftwiseError
from shaftwise.machine import Machine
from shaftwise.recordings.recording import Recording
from shaftwise.signal.angle import ShaftAngle
from shaftwise.signal.checks import checked_signal, positive
from shaftwise.signal.fourier import fast_length, ifft, irfft, rfft
from shaftwise.signal.tach import shaft_angle
from shaftwise.signal.turns import Turns

SPEED_RANGE = 0.05
"""How far the mean speed may be from the stated one."""
HARMONICS = 4
HALF_WIDTHS = (2.7, 0.9, 0.45, 0.15, 0.05)
"""Bands to try, in orders: wide ones hold more speed swing, narrow ones fewer sidebands."""
LEAST_CLARITY = 12.0
"""The envelope's squared mean over its variance. Noise has 3.7, and slips cycles up to about 10."""
FEWEST_TURNS = 8
_KNOTS_PER_TURN = 16
_JUDGED_TURNS = 128
_MESH_WEIGHT = 4
_LEAST_SHARPNESS = 12
"""One mesh harmonic 20 dB above the noise. Following noise makes a line of it, but a weaker one."""


def angle_from_mesh(
    x: ArrayLike, *, rate: float, rpm: float, mesh_orders: float | Sequence[float]
) -> ShaftAngle:
    """A shaft's angle from vibration alone, after Combet and Gelman (2007).

    ``rpm`` is the shaft's mean speed to within 5%, and ``mesh_orders`` are tooth passes per turn of
    it. Bands round each mesh harmonic are demodulated. Of those that hold one steady line, the one
    is taken whose phase makes all the shaft's orders sharpest, which a sideband's does not. Angle 0
    is at t = 0. Raises ``ShaftwiseError`` if no harmonic is clear enough.

    >>> t = np.arange(20_000) / 5000
    >>> x = np.sin(2 * np.pi * 22 * (20.3 * t + 0.02 * np.sin(3 * t)))
    >>> round(angle_from_mesh(x, rate=5000, rpm=1200, mesh_orders=22).rpm)
    1218
    """
    samples, speed = checked_signal(x, rate=rate), positive(rpm, "rpm") / 60
    meshes = [positive(order, "mesh_orders") for order in np.ravel(np.array(mesh_orders, object))]
    harmonics = sorted({k * order for order in meshes for k in range(1, HARMONICS + 1)})
    harmonics = [order for order in harmonics if order * speed < 0.45 * rate]
    if not harmonics:
        raise ShaftwiseError(
            f"No mesh harmonic lies below half the rate of {rate:g} Hz. Check the rate, rpm and "
            "mesh orders."
        )
    if (turns := len(samples) / rate * speed) < FEWEST_TURNS:
        raise ShaftwiseError(
            f"The signal is too short to follow a mesh: {turns:.2g} turns, where {FEWEST_TURNS} "
            "are needed. Give a longer one, or a tach."
        )
    search = _Search(samples - samples.mean(), float(rate), speed, harmonics)
    tracks = [angle for order in harmonics for angle in search.tracks(order)]
    sharpness = [search.sharpness(angle) for angle in tracks]
    # If some constant speed explains the lines better, the best track follows something else.
    if not tracks or max(sharpness) < max(_LEAST_SHARPNESS, 0.9 * search.steady_sharpness()):
        raise ShaftwiseError(
            f"No mesh harmonic is clear enough to follow near {rpm:g} rpm. Check the speed and the "
            "tooth counts, try a sensor nearer the gears, or record a tach."
        )
    return tracks[int(np.argmax(sharpness))]


def best_angle(recording: Recording, machine: Machine | None) -> ShaftAngle:
    """The reference shaft's angle from the tach or, if there is none, from a mesh harmonic."""
    if angle := shaft_angle(recording):
        return angle
    if machine is None or not machine.gears or recording.rpm is None:
        raise ShaftwiseError(
            "There is no tach, so the angle must come from a gear mesh. Give a tach, or both a "
            "rough rpm and a machine with gears."
        )
    return angle_from_mesh(
        recording.samples, rate=recording.rate, rpm=recording.rpm, mesh_orders=machine.mesh_orders
    )


@dataclass(frozen=True)
class _Search:
    x: NDArray[np.floating]
    rate: float
    speed: float
    """As stated, in turns a second."""
    harmonics: list[float]

    @cached_property
    def length(self) -> int:
        """Padded, so that the filters don't join the signal's two ends."""
        padding = min(len(self.x), self.rate / self.speed / HALF_WIDTHS[-1])
        return fast_length(len(self.x) + round(padding))

    @cached_property
    def spectrum(self) -> NDArray[np.complexfloating]:
        return rfft(self.x, self.length)

    @property
    def bins_per_order(self) -> float:
        return self.speed * self.length / self.rate

    def tracks(self, order: float) -> Iterator[ShaftAngle]:
        """The angle from each band that holds one steady line which could be this harmonic."""
        first, last = (round(order * (1 + s * SPEED_RANGE) * self.bins_per_order) for s in (-1, 1))
        for width in HALF_WIDTHS:
            half = round(width * self.bins_per_order)
            # In too narrow a band, noise itself looks steady.
            if half * len(self.x) < 5 * self.length or width > order / 2:
                continue
            lowest = max(0, first - half)
            power = np.abs(self.spectrum[lowest : last + half + 1]).astype(float) ** 2
            for _ in range(3):
                inside = power[first - lowest : last - lowest + 1]
                if not inside.any():
                    break
                centre = first - lowest + int(inside.argmax())
                for _ in range(2):
                    near = np.arange(max(0, centre - half), min(len(power), centre + half + 1))
                    weights = power[near] ** 2 + 1e-300
                    centre = round(float(near @ weights / weights.sum()))
                if angle := self._track(order, lowest + centre, half):
                    yield angle
                power[near] = 0

    def _track(self, order: float, centre: int, half: int) -> ShaftAngle | None:
        offsets = np.arange(-min(half, centre), min(half, len(self.spectrum) - 1 - centre) + 1)
        taper = np.sin(np.pi / 2 * np.clip((1 - np.abs(offsets) / half) / 0.4, 0, 1)) ** 2
        band = np.zeros(fast_length(8 * half), dtype=np.complex128)
        band[offsets] = self.spectrum[centre + offsets] * taper
        step = self.length / len(band) / self.rate
        # Within this many steps of each end, the filter lacks data.
        edge = math.ceil(len(band) / half / 2)
        line = ifft(band)[edge : int(len(self.x) / self.rate / step) - edge + 1]
        envelope = np.abs(line)
        if not envelope.mean() ** 2 > LEAST_CLARITY * envelope.var():
            return None
        times = np.arange(edge, edge + len(line)) * step
        cycles = np.angle(line) / (2 * np.pi)
        cycles[1:] -= np.cumsum(np.rint(np.diff(cycles)))  # As np.unwrap, in a quarter of the time.
        cycles += times * (centre * self.rate / self.length)
        if np.diff(cycles).min() <= 0:
            return None
        # The speed just inside each end is carried out to it.
        end = len(self.x) / self.rate
        before = cycles[0] - times[0] * (cycles[edge] - cycles[0]) / (edge * step)
        after = cycles[-1] + (end - times[-1]) * (cycles[-1] - cycles[-1 - edge]) / (edge * step)
        knots = (np.r_[before, cycles, after] - before) * _KNOTS_PER_TURN / order
        if abs(knots[-1] / _KNOTS_PER_TURN / end / self.speed - 1) > 1.1 * SPEED_RANGE:
            return None
        pulses = np.interp(np.arange(int(knots[-1]) + 1), knots, np.r_[0, times, end])
        return ShaftAngle(pulse_times=pulses, pulses_per_rev=_KNOTS_PER_TURN)

    @cached_property
    def _judged(self) -> tuple[NDArray[np.float64], float, NDArray[np.float32]]:
        """The start of the signal, whitened and at a rate just enough; that rate; its spectrum.

        Noise has unit power in that spectrum.
        """
        count = min(len(self.x), round(_JUDGED_TURNS * self.rate / self.speed))
        length = fast_length(count)
        per_order = self.speed * length / self.rate
        kept = min(length // 2, fast_length(math.ceil(1.3 * (self.harmonics[-1] + 2) * per_order)))
        spectrum = rfft(self.x[:count], length)[: kept + 1].astype(np.complex128)
        blocks = np.array_split(np.abs(spectrum) ** 2, max(1, int(kept / per_order / 3)))
        medians = np.array([np.median(block) for block in blocks]) / math.log(2)
        floor = np.interp(
            np.linspace(-0.5, len(blocks) - 0.5, kept + 1), range(len(blocks)), medians
        )
        spectrum /= np.sqrt(floor + 1e-8 * np.abs(spectrum).max() ** 2 + 1e-300)
        white = irfft(spectrum, 2 * kept)[: 2 * kept * count // length]
        return white, self.rate * 2 * kept / length, _fine_power(white)

    @cached_property
    def _lines(self) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """The orders at which the machine makes lines, and how much each counts."""
        orders = np.union1d(np.arange(1, int(self.harmonics[-1]) + 1), self.harmonics)
        return orders, np.where(np.isin(orders, self.harmonics), _MESH_WEIGHT, 1.0)

    def sharpness(self, angle: ShaftAngle) -> float:
        """How far the mesh harmonics and whole orders stand out of the noise, under this angle."""
        white, rate, _ = self._judged
        turns = Turns.within(white[None], rate=rate, angle=angle, ratio=1)
        points = fast_length(turns.most_samples())
        power = _fine_power(turns.resampled(points, interpolation="cubic", n_jobs=1)[0])
        return float(self._evidence(power, np.array([2 * (len(power) - 1) / points]))[0])

    def steady_sharpness(self) -> float:
        """The same for the best constant speed."""
        _, rate, power = self._judged
        per_order = self.speed * 2 * (len(power) - 1) / rate
        steps = int(2 * SPEED_RANGE * per_order * self.harmonics[-1]) + 2
        speeds = np.linspace(1 - SPEED_RANGE, 1 + SPEED_RANGE, steps) * per_order
        blocks = np.array_split(speeds, 1 + steps * len(self._lines[0]) // 1_000_000)
        return max(float(self._evidence(power, block).max()) for block in blocks)

    def _evidence(self, power: NDArray[np.floating], bins_per_order: NDArray) -> NDArray:
        """Many lines count for more than one strong one, and unit noise for next to nothing."""
        orders, weights = self._lines
        found = power.take(np.rint(np.outer(bins_per_order, orders)).astype(np.intp), mode="clip")
        return np.log(np.maximum(found / 5, 1)) @ weights


def _fine_power(x: NDArray[np.float64]) -> NDArray[np.float32]:
    """Padded fourfold, so that a line between two bins loses little."""
    return np.abs(rfft((x / len(x)).astype(np.float32), 4 * fast_length(len(x)))) ** 2
