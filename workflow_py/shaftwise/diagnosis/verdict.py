"""A verdict on one recording, with no training."""

import os
from numbers import Integral

from numpy.typing import ArrayLike

from shaftwise.diagnosis.examination import examine
from shaftwise.diagnosis.gears import with_indicators
from shaftwise.diagnosis.reasons import judge
from shaftwise.diagnosis.result import GEAR_FAULT, Diagnosis
from shaftwise.diagnosis.severity import severity
from shaftwise.diagnosis.stretch import Stretch
from shaftwise.errors import ShaftwiseError
from shaftwise.machine import Bearing, Machine, MountedBearing
from shaftwise.recordings.recording import Recording
from shaftwise.signal.angle import ShaftAngle
from shaftwise.signal.checks import checked_signal, positive
from shaftwise.signal.pulses import given_angle, given_speed_hz
from shaftwise.signal.tach import shaft_angle


def diagnose(
    x: ArrayLike,
    *,
    rate: float,
    rpm: float | None = None,
    bearing: Bearing | str | int | None = None,
    machine: Machine | str | os.PathLike[str] | None = None,
    pulse_times: ArrayLike | None = None,
    pulses_per_rev: int = 1,
    angle: ShaftAngle | None = None,
    unit: str | None = None,
    baseline: ArrayLike | Recording | None = None,
) -> Diagnosis:
    """Which bearing or gear fault, if any, a vibration signal shows, and on what evidence.

    Each fault's harmonics and sidebands are sought in the envelope spectra of many bands, raw and
    pre-whitened, and weighed against the local noise. Shaft, mesh and mains lines don't count.
    The method follows Randall and Antoni (2011), with the test of ``docs/diagnosis.md``.

    Args:
        x: One channel, in any unit. Acceleration shows faults best.
        rate: Samples a second.
        rpm: The reference shaft's speed, to within 3%. With a tach it is only a check.
        bearing: Its geometry, or its name in the catalogue or in ``machine``.
        machine: A machine or its YAML file. All its bearings and gears are examined.
        pulse_times: A tach's pulses in seconds. With them the speed may vary.
        pulses_per_rev: Pulses in a turn of the reference shaft.
        angle: The reference shaft's angle, in place of ``pulse_times``.
        unit: Such as "g", "m/s2" or "mm/s". It is needed only for the velocity RMS.
        baseline: The same sensor on the healthy machine: samples at the same rate and speed, or a
            ``Recording``. Lines that it has too don't count unless they have grown.

    >>> import numpy as np
    >>> t = np.arange(24_000) / 12_000
    >>> ring = np.exp(-900 * (t % (1 / 107.4))) * np.sin(2 * np.pi * 3000 * t)
    >>> x = ring + 0.3 * np.random.default_rng(0).normal(size=len(t))
    >>> diagnose(x, rate=12_000, rpm=1797, bearing="6205").verdict
    'outer_race'
    """
    if pulse_times is not None or angle is not None:
        angle = given_angle(pulse_times, pulses_per_rev, angle)
    if unit is not None and not isinstance(unit, str):
        raise ShaftwiseError(f'unit must be text such as "g", but is {unit!r:.60}.')
    stretch = _stretch(x, rate, rpm, angle, "The signal")
    healthy = None
    if isinstance(baseline, Recording):
        own_angle = shaft_angle(baseline)
        own_rpm = baseline.rpm or (None if own_angle else 60 * stretch.shaft_hz)
        healthy = _stretch(baseline.samples, baseline.rate, own_rpm, own_angle, "The baseline")
    elif baseline is not None:
        healthy = _stretch(baseline, rate, 60 * stretch.shaft_hz, None, "The baseline")
    return _diagnosis(stretch, _whole_machine(bearing, machine), healthy, unit)


def diagnose_recording(
    recording: Recording, machine: Machine | None = None, baseline: Recording | None = None
) -> Diagnosis:
    """``diagnose`` with the rate, speed, tach, unit and bearing that a recording carries."""
    angle = shaft_angle(recording)
    try:
        return diagnose(
            recording.samples,
            rate=recording.rate,
            rpm=recording.rpm,
            bearing=recording.bearing,
            machine=machine,
            angle=angle,
            unit=recording.unit,
            baseline=baseline,
        )
    except ShaftwiseError as error:
        raise ShaftwiseError(f"{recording.name}: {error}") from None


def _diagnosis(
    whole: Stretch, machine: Machine, baseline: Stretch | None, unit: str | None
) -> Diagnosis:
    healthy = baseline and min(baseline.divided(machine), key=lambda one: one.seconds_in_gaps)
    examinations = (examine(stretch, machine, healthy) for stretch in whole.divided(machine))
    found = max(examinations, key=lambda examination: examination.strength)
    verdict, reason = judge(found)
    everything = [reading.evidence for reading in (*found.bearings, *found.gears)]
    everything += found.untested
    stretch = found.stretch
    return Diagnosis(
        verdict=verdict,
        reason=reason,
        rpm=60 * found.shaft_hz,
        speed_source=found.speed_source,
        severity=severity(
            stretch.samples,
            rate=whole.rate,
            shaft_hz=found.shaft_hz,
            unit=unit,
            angle=stretch.angle,
        ),
        evidence=tuple(one for one in everything if one.fault != GEAR_FAULT),
        gears=with_indicators(
            [one for one in everything if one.fault == GEAR_FAULT],
            Recording(
                name="The signal", samples=stretch.samples, rate=whole.rate, rpm=60 * found.shaft_hz
            ),
            machine,
            stretch.angle,
        ),
    )


def _stretch(
    x: ArrayLike, rate: float, rpm: float | None, angle: ShaftAngle | None, name: str
) -> Stretch:
    samples = checked_signal(x, rate=rate, name=name)
    if (shaft_hz := given_speed_hz(rpm, angle)) is None:
        raise ShaftwiseError("A diagnosis needs the shaft's speed. Give rpm, or a tach.")
    rate = positive(rate, "rate")
    if angle and not (angle.start_s < (len(samples) - 16) / rate and angle.end_s > 16 / rate):
        raise ShaftwiseError(
            f"{name} lasts {len(samples) / rate:.4g} s, but the pulses run from "
            f"{angle.start_s:.4g} to {angle.end_s:.4g} s. Give their times in seconds."
        )
    return Stretch(samples=samples, rate=rate, shaft_hz=shaft_hz, angle=angle)


def _whole_machine(
    bearing: Bearing | str | int | None, machine: Machine | str | os.PathLike[str] | None
) -> Machine:
    """The machine with the given bearing first among its bearings, so that it wins a tie."""
    if isinstance(machine, str | os.PathLike):
        machine = Machine.read(machine)
    if not isinstance(machine, Machine | None) or not isinstance(
        bearing, Bearing | str | Integral | None
    ):
        raise ShaftwiseError(
            "Give bearing as a Bearing or a name, and machine as a Machine or a path."
        )
    machine = machine or Machine(shafts=("shaft",))
    if bearing is not None:
        if isinstance(bearing, Bearing):
            name, mounted = "the bearing", MountedBearing(shaft=machine.shafts[0], type=bearing)
        else:
            name, mounted = str(bearing), machine.bearing(str(bearing))
        if name not in machine.bearings:
            alike = [
                known for known, other in machine.bearings.items() if other.type == mounted.type
            ]
            name = alike[0] if alike else name
        machine = machine.model_copy(update={"bearings": {name: mounted} | machine.bearings})
    if not machine.bearings and not machine.gears:
        raise ShaftwiseError(
            "There is nothing to diagnose. Give a bearing, or a machine that has bearings or gears."
        )
    return machine
