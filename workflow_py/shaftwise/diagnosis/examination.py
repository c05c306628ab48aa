"""One stretch of a recording, examined for every fault of a machine."""

import math
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal

from shaftwise.diagnosis.bearings import read_bearings
from shaftwise.diagnosis.gears import gear_suspects, read_gears
from shaftwise.diagnosis.result import GEAR_FAULT, Evidence
from shaftwise.diagnosis.spectra import Spectra
from shaftwise.diagnosis.stretch import FEWEST_TURNS, Stretch
from shaftwise.diagnosis.weighing import Reading, Suspect
from shaftwise.errors import ShaftwiseError
from shaftwise.machine import Machine
from shaftwise.signal.combs import HARMONICS, SLIP, bearing_patterns
from shaftwise.signal.known_lines import (
    SPEED_TOLERANCE,
    harmonic_lines,
    mains_lines,
    speed_drift,
    with_refined_speed,
)
from shaftwise.signal.modulation import modulation

STEADY = 0.004
"""Where the speed wanders further than this, a gearbox's mesh stands in for a missing tach."""

SpeedSource = Literal["tach", "spectrum", "stated"]


@dataclass(frozen=True, kw_only=True)
class Examination:
    """What one stretch shows. Readings are strongest first."""

    stretch: Stretch
    shaft_hz: float
    speed_source: SpeedSource
    drift: float = 0.0
    """How far the speed wandered either way, as a share of it."""
    bearings: tuple[Reading, ...] = ()
    gears: tuple[Reading, ...] = ()
    untested: tuple[Evidence, ...] = ()

    @property
    def strength(self) -> float:
        return max((r.evidence.score for r in (*self.bearings, *self.gears)), default=-1.0)


def examine(stretch: Stretch, machine: Machine, baseline: Stretch | None) -> Examination:
    obstacles = [(suspect, _obstacle(suspect, stretch)) for suspect in _suspects(machine, 0)]
    if testable := [suspect for suspect, obstacle in obstacles if not obstacle]:
        found = _tested(stretch, machine, baseline, testable)
    else:
        source: SpeedSource = "tach" if stretch.angle else "stated"
        found = Examination(stretch=stretch, shaft_hz=stretch.shaft_hz, speed_source=source)
    untested = (suspect.untested(found.shaft_hz, why) for suspect, why in obstacles if why)
    return replace(found, untested=tuple(untested))


def _tested(
    stretch: Stretch, machine: Machine, baseline: Stretch | None, testable: list[Suspect]
) -> Examination:
    for suspect in testable:
        if baseline and suspect.fault != "cage" and (obstacle := _obstacle(suspect, baseline)):
            raise ShaftwiseError(f"The baseline can't be used, since {obstacle}.")
    spectra, source, drift = _spectra(stretch, machine, testable)
    if machine.gears and not stretch.angle and (drift > STEADY or source == "stated"):
        with suppress(ShaftwiseError):  # No mesh harmonic is clear enough to follow.
            stretch = stretch.following_mesh(machine)
            (spectra, _, drift), source = _spectra(stretch, machine, testable), "spectrum"
    healthy = _spectra(baseline, machine, testable)[0] if baseline else None
    # A refined speed is sure to about half a bin at the tenth harmonic.
    doubt = SPEED_TOLERANCE if source == "stated" else 0.05 / spectra.whole.turns
    names = {(suspect.part, suspect.fault) for suspect in testable}
    suspects = [s for s in _suspects(machine, doubt) if (s.part, s.fault) in names]
    bearings = [suspect for suspect in suspects if suspect.fault != GEAR_FAULT]
    gears = [suspect for suspect in suspects if suspect.fault == GEAR_FAULT]
    return Examination(
        stretch=stretch,
        shaft_hz=spectra.whole.shaft_hz,
        speed_source=source,
        drift=drift,
        bearings=tuple(read_bearings(spectra, bearings, healthy)),
        gears=tuple(read_gears(spectra, gears, healthy)),
    )


def _suspects(machine: Machine, speed_doubt: float) -> list[Suspect]:
    suspects = []
    for name, mounted in machine.bearings.items():
        ratio = machine.shaft_orders[mounted.shaft]
        patterns = bearing_patterns(
            mounted.type, ratio=ratio, tolerance=math.hypot(SLIP, speed_doubt)
        )
        suspects += [
            Suspect(
                fault=fault, part=name, pattern=pattern, shaft=ratio, must_be_deep=fault == "cage"
            )
            for fault, pattern in patterns.items()
        ]
    return suspects + gear_suspects(machine, 0.002 + speed_doubt)


def _obstacle(suspect: Suspect, stretch: Stretch) -> str | None:
    """What keeps a fault from being tested, if anything does."""
    least = 8 * max(suspect.pattern.order, 1) * stretch.shaft_hz
    if stretch.rate < least:
        return f"the sample rate is too low: {stretch.rate:g} Hz, where {least:.0f} Hz are needed"
    needed = FEWEST_TURNS / (min(suspect.shaft, suspect.pattern.order) * stretch.shaft_hz)
    needed, followed = max(needed, 512 / stretch.rate), stretch.seconds - stretch.seconds_in_gaps
    if followed >= needed:
        return None
    if stretch.seconds >= needed:
        cause = "the tach has gaps, and follows only"
    elif stretch.shortened:
        cause = "the sample rate is so high that a stretch holds only"
    else:
        cause = "the record is too short:"
    return f"{cause} {followed:.3g} s, where {needed:.3g} s are needed"


def _spectra(
    stretch: Stretch, machine: Machine, suspects: list[Suspect]
) -> tuple[Spectra, SpeedSource, float]:
    """The envelope spectra at the true speed, with every rotor's and the mains' lines explained."""
    races = [s.pattern.order for s in suspects if s.fault == "inner_race"]
    highest = max(1.08 * HARMONICS * s.pattern.order + s.pattern.sideband for s in suspects)
    found = modulation(
        stretch.samples,
        rate=stretch.rate,
        shaft_hz=stretch.shaft_hz,
        highest_order=max(highest, 13),
        narrowest_hz=max(3 * min(races, default=0), 12) * stretch.shaft_hz,
        angle=stretch.angle,
    )
    source: SpeedSource = "tach" if stretch.angle else "stated"
    if not stretch.angle and (refined := with_refined_speed(found, machine.mesh_orders)):
        found, source = refined, "spectrum"
    drift = speed_drift(found)
    rotors = harmonic_lines(
        found, [rotor.ratio for rotor in machine.rotors] + machine.mesh_orders, drift
    )
    return Spectra(whole=found, explained=rotors | mains_lines(found)), source, drift
