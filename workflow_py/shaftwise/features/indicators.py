"""The classic condition indicators of a gear, from its shaft's synchronous average."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from shaftwise.errors import ShaftwiseError
from shaftwise.signal.averaging import SynchronousAverage
from shaftwise.signal.gear_signals import GearSignals, gear_signals

NORMALISED = {"FM4*": "difference", "NA4": "residual", "NB4": "envelope"}
"""Indicators that are a signal's fourth moment over the square of a reference variance."""


def gear_indicators(
    average: SynchronousAverage | ArrayLike,
    *,
    teeth: int | Sequence[int],
    healthy: Iterable[SynchronousAverage | ArrayLike] | None = None,
    shaft_orders: int = 2,
    sidebands: int = 1,
) -> dict[str, float]:
    """Condition indicators of the gears on one shaft, from its average x.

    With the residual r and the difference d of ``gear_signals``, e the envelope of x round the
    first gear's mesh, and m_k the kth central moment:

    - ``FM0`` = (max x - min x) / Σ mesh amplitudes, and ``ER`` = std(d) / std(x - d).
    - ``FM4`` = m4(d) / m2(d)², ``M6A`` = m6(d) / m2(d)³ and ``M8A`` = m8(d) / m2(d)⁴.
    - ``NA4`` = m4(r) / m2(r)² and ``NB4`` = m4(e) / m2(e)², as for a gear's first record.
      ``gear_trend`` gives them with the variance of all records so far.
    - Given ``healthy`` averages of the same shaft, ``FM4*``, ``NA4*`` and ``NB4*`` divide by the
      square of their mean variance instead.
    - ``RMS``, ``crest_factor`` and ``kurtosis`` of x, about its mean.
    - ``sideband_level``: the first sidebands of the mesh harmonics over those harmonics.
    - ``amplitude_modulation`` = std(e) / mean(e), and ``phase_modulation``: the standard deviation
      of the mesh's phase, in radians.

    A ratio whose signal is empty but for rounding, as in a noiseless test, is 0.

    >>> angle = 2 * np.pi * np.arange(512) / 512
    >>> found = gear_indicators(np.sin(24 * angle) + 0.1 * np.sin(7 * angle), teeth=24)
    >>> round(found["FM4"], 3), round(found["ER"], 3)
    (1.5, 0.1)
    """

    def indicators_of(one: SynchronousAverage | ArrayLike) -> Indicators:
        return Indicators(
            gear_signals(one, teeth=teeth, shaft_orders=shaft_orders, sidebands=sidebands)
        )

    own = indicators_of(average)
    values = own.values()
    if healthy is not None:
        single = isinstance(healthy, SynchronousAverage) or getattr(healthy, "ndim", 0) == 1
        references = [indicators_of(one).moments for one in ([healthy] if single else healthy)]
        if not references:
            raise ShaftwiseError("healthy is empty. Give at least one average of the sound gear.")
        for name, signal in NORMALISED.items():
            variance = np.mean([moments[f"{signal}_m2"] for moments in references])
            values[name.rstrip("*") + "*"] = ratio(own.moments[f"{signal}_m4"], variance**2)
    return {name: float(value) for name, value in values.items()}


def gear_trend(
    averages: Iterable[SynchronousAverage | ArrayLike],
    *,
    teeth: int | Sequence[int],
    shaft_orders: int = 2,
    sidebands: int = 1,
) -> dict[str, NDArray[np.float64]]:
    """Each of ``gear_indicators`` over one gear's records, given oldest first.

    ``NA4`` and ``NB4`` divide by the square of the mean variance of all records so far, so they
    keep rising as damage spreads. That is for trends only: kept for each class of a study, a
    running variance would give the label away.

    >>> angle = 2 * np.pi * np.arange(512) / 512
    >>> records = [np.sin(24 * angle) + k * np.sin(7 * angle) for k in (1, 2)]
    >>> gear_trend(records, teeth=24)["NA4"].round(2)
    array([1.5 , 3.84])
    """
    records = []
    for one in averages:
        found = Indicators(
            gear_signals(one, teeth=teeth, shaft_orders=shaft_orders, sidebands=sidebands)
        )
        records.append(found.values() | found.moments)
    if not records:
        raise ShaftwiseError("There are no averages. Give at least one.")
    trend = {name: np.array([record[name] for record in records]) for name in records[0]}
    for name, signal in NORMALISED.items():
        m2, m4 = trend.pop(f"{signal}_m2"), trend.pop(f"{signal}_m4")
        if name in trend:
            trend[name] = ratio(m4, (np.cumsum(m2) / np.arange(1, len(m2) + 1)) ** 2)
    return trend


@dataclass(frozen=True)
class Indicators:
    """The indicators of one average, or of each in a stack."""

    signals: GearSignals

    @cached_property
    def moments(self) -> dict[str, NDArray[np.float64]]:
        """Second and fourth central moments, from which a reference variance forms the rest."""
        envelope = self.signals.envelope
        centred = {
            "difference": self.signals.difference,
            "residual": self.signals.residual,
            "envelope": envelope - envelope.mean(axis=-1, keepdims=True),
        }
        found = {}
        for name, signal in centred.items():
            squares = signal * signal
            m2 = squares.mean(axis=-1)
            present = m2 > 1e-24 * self._variance
            found[f"{name}_m2"] = m2 * present
            found[f"{name}_m4"] = _mean_product(squares, squares) * present
        return found

    @cached_property
    def _variance(self) -> NDArray[np.float64]:
        return _mean_product(self.signals.average, self.signals.average)

    def values(self) -> dict[str, NDArray[np.float64]]:
        signals, moments, variance = self.signals, self.moments, self._variance
        x, amplitudes, m2 = signals.average, 2 * np.abs(signals.orders), moments["difference_m2"]
        highest, lowest = x.max(axis=-1), x.min(axis=-1)
        mesh = amplitudes[..., signals.mesh_orders].sum(axis=-1)
        mesh = mesh * (mesh > 1e-12 * np.sqrt(variance))
        squares = signals.difference**2 * ratio(1.0, m2)[..., None]
        fourths = squares * squares
        regular = _mean_product(signals.regular, signals.regular)
        standard = x * x / variance[..., None]
        return {
            "FM0": ratio(highest - lowest, mesh),
            "FM4": fourths.mean(axis=-1),
            "NA4": ratio(moments["residual_m4"], moments["residual_m2"] ** 2),
            "NB4": ratio(moments["envelope_m4"], moments["envelope_m2"] ** 2),
            "ER": np.sqrt(ratio(m2, regular * (regular > 1e-24 * variance))),
            "M6A": _mean_product(fourths, squares),
            "M8A": _mean_product(fourths, fourths),
            "RMS": np.sqrt(variance),
            "crest_factor": np.maximum(highest, -lowest) / np.sqrt(variance),
            "kurtosis": _mean_product(standard, standard),
            "sideband_level": ratio(amplitudes[..., signals.sideband_orders].sum(axis=-1), mesh),
            "amplitude_modulation": ratio(
                np.sqrt(moments["envelope_m2"]), signals.envelope.mean(axis=-1)
            ),
            "phase_modulation": signals.phase.std(axis=-1),
        }


def ratio(above: ArrayLike, below: ArrayLike) -> NDArray[np.float64]:
    """``above / below``, and 0 where ``below`` is."""
    return np.asarray(above) / np.where(np.asarray(below) > 0, below, np.inf)


def _mean_product(a: NDArray[Any], b: NDArray[Any]) -> NDArray[np.float64]:
    return np.vecdot(a, b) / a.shape[-1]
