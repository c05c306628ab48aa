"""Evidence of a damaged tooth on each gear."""

import math
from dataclasses import replace

from shaftwise.diagnosis.result import GEAR_FAULT, Evidence
from shaftwise.diagnosis.spectra import Spectra
from shaftwise.diagnosis.weighing import Reading, Suspect, weigh
from shaftwise.features.gear_evidence import gear_evidence
from shaftwise.machine import Machine
from shaftwise.recordings.recording import Recording
from shaftwise.signal.angle import ShaftAngle
from shaftwise.signal.combs import Pattern
from shaftwise.signal.known_lines import harmonic_lines, mains_lines


def gear_suspects(machine: Machine, tolerance: float) -> list[Suspect]:
    """A damaged tooth strikes once a turn of its rotor, with no slip.

    It meets each planet in turn, but the planets' paths to the sensor differ, so the rotor's own
    order is the fundamental.
    """
    return [
        Suspect(
            fault=GEAR_FAULT,
            part=gear.name,
            pattern=Pattern(order=rotor.ratio, tolerance=tolerance),
            shaft=rotor.ratio,
            must_be_deep=True,
        )
        for rotor in machine.rotors
        for gear in rotor.gears
    ]


def read_gears(
    spectra: Spectra, suspects: list[Suspect], baseline: Spectra | None
) -> list[Reading]:
    """Each gear's evidence, on the lines that no other rotor explains, strongest first."""
    readings = {}
    orders = sorted({suspect.shaft for suspect in suspects})
    for suspect in {suspect.shaft: suspect for suspect in suspects}.values():
        others = [o for o in orders if abs(math.remainder(suspect.shaft / o, 1)) > 1e-6]
        own, own_baseline = (
            s
            and replace(s, explained=mains_lines(s.whole) | harmonic_lines(s.whole, others, 0.001))
            for s in (spectra, baseline)
        )
        assert own is not None
        readings[suspect.shaft] = weigh(own, suspect, own_baseline)
    found = [replace(readings[s.shaft], suspect=s).changed(part=s.part) for s in suspects]
    return sorted(found, key=lambda reading: -reading.evidence.score)


def with_indicators(
    gears: list[Evidence], recording: Recording, machine: Machine, angle: ShaftAngle | None
) -> tuple[Evidence, ...]:
    """Adds the indicators of each gear's synchronous average, where one can be formed."""
    averaged = gear_evidence(recording, machine, angle=angle) if gears else []
    indicators = {found.gear: found.indicators for found in averaged}
    return tuple(replace(one, indicators=indicators[one.part]) for one in gears)
