"""What one recording shows of each gear in a machine, with no training."""

from dataclasses import dataclass, field, fields, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from shaftwise.errors import ShaftwiseError
from shaftwise.features.indicators import indicators_and_moments
from shaftwise.machine import Machine, Rotor
from shaftwise.recordings.recording import Recording
from shaftwise.signal.angle import ShaftAngle
from shaftwise.signal.averaging import SynchronousAverage, tsa
from shaftwise.signal.checks import checked_signal
from shaftwise.signal.gear_signals import gear_signals
from shaftwise.signal.mesh_angle import best_angle
from shaftwise.signal.tach import shaft_angle

FEWEST_TURNS = 4
IMPACT_FM4 = 4.5
"""Noise gives 3, and with a thousand points or so it seldom passes 4."""


@dataclass(frozen=True, kw_only=True, eq=False)
class GearEvidence:
    """One gear's indicators. They are evidence and no verdict: a sound gear may knock too."""

    gear: str
    rotor: str
    teeth: int
    angle_source: Literal["tach", "mesh"]
    mesh_hz: float | None = None
    fault_hz: float | None = None
    """How often one damaged tooth would strike."""
    revolutions: int = 0
    indicators: dict[str, float] = field(default_factory=dict)
    """Those of ``gear_indicators``, and the moments that a trend's FM4*, NA4 and NB4 need."""
    average: NDArray[np.float64] | None = None
    impact: bool = False
    """Whether the average has a local impact. It may come from any gear on the same shaft."""
    problem: str | None = None
    """Why there is no average."""

    @property
    def summary(self) -> str:
        if self.problem:
            return f"Not assessed. {self.problem}"
        measured = f"FM4 {self.indicators['FM4']:.1f} over {self.revolutions} turns; noise gives 3"
        if self.impact:
            return (
                f"An impact repeats with each turn of {self.rotor} ({measured}). Compare with a "
                "recording of the sound machine, which may have one too."
            )
        return f"No local impact stands out ({measured})."

    def to_dict(self) -> dict[str, Any]:
        """Everything but the average, ready for JSON."""
        plain = {f.name: getattr(self, f.name) for f in fields(self) if f.name != "average"}
        return plain | {"summary": self.summary}


def gear_evidence(
    recording: Recording, machine: Machine, *, angle: ShaftAngle | None = None
) -> list[GearEvidence]:
    """The synchronous average and indicators of each gear, by the tach or else by a mesh harmonic.

    ``angle``, if given, stands in for the recording's tach.
    A bad signal or tach is an error. A gear that can't be averaged says why in its ``problem``.

    >>> from shaftwise import Simulation
    >>> pair = {"shafts": ["in", "out"], "teeth": [35, 64]}
    >>> box = Machine(shafts=["in", "out"], gear_pairs=[pair])
    >>> chipped = Simulation(gear="out_64T").record(box, rpm=1200, load=20, size=10)
    >>> [(found.gear, found.impact) for found in gear_evidence(chipped, box)][1]
    ('out_64T', True)
    """
    checked_signal(recording.samples, rate=recording.rate, name=recording.name)
    angle, problem = angle or shaft_angle(recording), ""
    source: Literal["tach", "mesh"] = "tach" if angle else "mesh"
    try:
        angle = angle or best_angle(recording, machine)
    except ShaftwiseError as error:
        problem = str(error)
    found = []
    for rotor in (rotor for rotor in machine.rotors if rotor.gears):
        average = _average(recording, angle, rotor) if angle else problem
        for gear in rotor.gears:
            named = GearEvidence(
                gear=gear.name,
                rotor=rotor.name,
                teeth=gear.teeth,
                angle_source=source,
                mesh_hz=gear.mesh_order * angle.rpm / 60 if angle else None,
                fault_hz=gear.fault_order * angle.rpm / 60 if angle else None,
            )
            found.append(_measured(named, rotor, average))
    return found


def _average(recording: Recording, angle: ShaftAngle, rotor: Rotor) -> SynchronousAverage | str:
    """The rotor's average, or why there is none."""
    try:
        average = tsa(recording.samples, rate=recording.rate, angle=angle, ratio=rotor.ratio)
    except ShaftwiseError as error:
        return str(error)
    if average.revolutions < FEWEST_TURNS:
        return f"It made {average.revolutions} turns of {FEWEST_TURNS} needed. Record longer."
    return average


def _measured(gear: GearEvidence, rotor: Rotor, average: SynchronousAverage | str) -> GearEvidence:
    if isinstance(average, str):
        return replace(gear, problem=average)
    others = [teeth for teeth in rotor.teeth if teeth != gear.teeth]
    try:
        values = indicators_and_moments(gear_signals(average, teeth=[gear.teeth, *others]))
    except ShaftwiseError as error:
        return replace(gear, problem=str(error))
    return replace(
        gear,
        revolutions=average.revolutions,
        indicators={name: float(value) for name, value in values.items()},
        average=average.signal,
        impact=bool(values["FM4"] > IMPACT_FM4),
    )
