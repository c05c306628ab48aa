"""A synchronous average split into what a sound gear makes and what it doesn't."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from shaftwise.errors import ShaftwiseError
from shaftwise.signal.averaging import SynchronousAverage
from shaftwise.signal.checks import checked_signal, whole
from shaftwise.signal.fourier import ifft, irfft, rfft


@dataclass(frozen=True, kw_only=True, eq=False)
class GearSignals:
    """The parts of an average, or of each row in a stack of them. None has a mean."""

    average: NDArray[np.float64]
    teeth: tuple[int, ...]
    shaft_orders: int = 2
    sidebands: int = 1

    @cached_property
    def orders(self) -> NDArray[np.complex128]:
        """The average's Fourier coefficients: half the amplitude of each order."""
        orders = rfft(self.average)
        orders *= 1 / self.average.shape[-1]
        return orders

    @cached_property
    def mesh_orders(self) -> NDArray[np.intp]:
        """Every harmonic of every gear's mesh."""
        return self._within(0).nonzero()[0]

    @cached_property
    def sideband_orders(self) -> NDArray[np.intp]:
        return (self._within(max(1, self.sidebands)) ^ self._within(0)).nonzero()[0]

    @cached_property
    def residual(self) -> NDArray[np.float64]:
        """The average without the first shaft orders and the mesh harmonics."""
        return self._without(0)

    @cached_property
    def difference(self) -> NDArray[np.float64]:
        """The residual without the mesh harmonics' first sidebands."""
        return self._without(self.sidebands)

    @cached_property
    def regular(self) -> NDArray[np.float64]:
        """What the difference lacks: shaft orders, mesh harmonics and their first sidebands."""
        return self.average - self.difference

    @cached_property
    def envelope(self) -> NDArray[np.float64]:
        """The amplitude of the first gear's mesh through the turn."""
        return np.abs(self.demodulated(self.average.shape[-1]))

    @cached_property
    def phase(self) -> NDArray[np.float64]:
        """The phase of the first gear's mesh about its mean, in radians within ±π."""
        return np.angle(self.demodulated(self.average.shape[-1]))

    def demodulated(self, points: int | None = None) -> NDArray[np.complex128]:
        """The analytic signal of the band round the first gear's mesh, less the mesh's own phase.

        The band reaches halfway to the nearest other mesh harmonic, of any gear on the shaft.
        By default there are 16 points or more to a cycle of its outermost sidebands.
        """
        mesh = self.teeth[0]
        others = self.mesh_orders[self.mesh_orders != mesh]
        nearest = int(np.abs(others - mesh).min(initial=mesh))
        reach = min(max(1, (nearest - 1) // 2), (self.average.shape[-1] - 1) // 2 - mesh)
        points = points or 1 << max(8, (16 * reach).bit_length())
        band = np.zeros((*self.orders.shape[:-1], points), dtype=np.complex128)
        line = self.orders[..., mesh, None]
        near = self.orders[..., mesh - reach : mesh + reach + 1] * (
            2 * np.exp(-1j * np.angle(line))
        )
        band[..., : reach + 1], band[..., points - reach :] = near[..., reach:], near[..., :reach]
        return ifft(band)

    def _near_meshes(self, reach: int) -> list[slice]:
        """The orders that are at most ``reach`` from a mesh harmonic."""
        return [
            slice(teeth + offset, None, teeth)
            for teeth in self.teeth
            for offset in range(-min(reach, teeth), min(reach, teeth) + 1)
        ]

    def _within(self, reach: int) -> NDArray[np.bool_]:
        near = np.zeros(self.average.shape[-1] // 2 + 1, dtype=bool)
        for orders in self._near_meshes(reach):
            near[orders] = True
        return near

    def _without(self, reach: int) -> NDArray[np.float64]:
        kept = self.orders.copy()
        for orders in slice(self.shaft_orders + 1), *self._near_meshes(reach):
            kept[..., orders] = 0
        return irfft(kept, self.average.shape[-1])


def gear_signals(
    average: SynchronousAverage | ArrayLike,
    *,
    teeth: int | Sequence[int],
    shaft_orders: int = 2,
    sidebands: int = 1,
) -> GearSignals:
    """The regular, residual and difference signals, and the mesh's envelope and phase.

    ``average`` is one turn of a shaft, and ``teeth`` lists every gear on it; the first is the one
    demodulated. The residual lacks orders up to ``shaft_orders`` and all mesh harmonics. The
    difference also lacks ``sidebands`` orders on each side of those harmonics.

    >>> angle = 2 * np.pi * np.arange(256) / 256
    >>> parts = gear_signals((1 + 0.2 * np.cos(3 * angle)) * np.sin(20 * angle), teeth=20)
    >>> round(float(parts.envelope.max()), 6), round(float(parts.residual.std()), 6)
    (1.2, 0.1)
    """
    given = average.signal if isinstance(average, SynchronousAverage) else average
    signal = checked_signal(given, rate=1, name="The average").astype(np.float64, copy=False)
    counts = tuple(whole(z, "teeth", most=10_000) for z in np.array(teeth, dtype=object).flat)
    if not counts:
        raise ShaftwiseError("teeth is empty. Give the tooth count of each gear on the shaft.")
    if len(signal) <= (needed := 2 * (max(counts) + 1)):
        raise ShaftwiseError(
            f"An average of {len(signal)} points is too short for the mesh of {max(counts)} teeth "
            f"and its sidebands. It needs over {needed}: use more points, or a higher sample rate."
        )
    return GearSignals(
        average=signal - signal.sum() / len(signal),
        teeth=counts,
        shaft_orders=whole(shaft_orders, "shaft_orders", least=0, most=100),
        sidebands=whole(sidebands, "sidebands", least=0, most=100),
    )
