"""What a few recordings look like, in the views that their machine and tach allow."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from shaftwise.errors import ShaftwiseError
from shaftwise.machine import Bearing, Machine, Rotor
from shaftwise.recordings.recording import Recording
from shaftwise.reports.blocks import Block, Columns, Paragraph, Plot
from shaftwise.reports.plots.gears import plot_average, plot_polar
from shaftwise.reports.plots.spectra import (
    plot_envelope_spectrum,
    plot_order_spectrum,
    plot_spectrum,
    plot_waveform,
)
from shaftwise.reports.plots.speed import FEWEST_PULSES, plot_speed, plot_speed_in_turn
from shaftwise.signal.angle import ShaftAngle
from shaftwise.signal.averaging import SynchronousAverage, tsa
from shaftwise.signal.envelope import envelope_spectrum
from shaftwise.signal.gear_signals import gear_signals
from shaftwise.signal.mesh_angle import best_angle
from shaftwise.signal.orders import order_spectrum

_MOST_SAMPLES = 2_000_000
_TURNS_SHOWN = 6
_SECONDS_SHOWN = 0.25
_HIGHEST_ENVELOPE_HZ = 600
_MOST_LINES = 6


@dataclass(frozen=True, kw_only=True)
class Specimens:
    """Recordings to plot side by side, by name, with what is known of their machine."""

    recordings: dict[str, Recording]
    colors: dict[str, str]
    angles: dict[str, ShaftAngle]
    """The angle of every recording, or of none."""
    machine: Machine | None
    bearing_lines: dict[str, float]
    """The fault orders of the bearing under the sensor, if there is one."""

    @property
    def unit(self) -> str | None:
        return next(iter(self.recordings.values())).unit

    @property
    def has_speed(self) -> bool:
        return bool(self.angles) or all(one.rpm for one in self.recordings.values())

    @property
    def geared(self) -> list[Rotor]:
        return [rotor for rotor in self.machine.rotors if rotor.gears] if self.machine else []

    def speed_of(self, name: str) -> dict[str, Any]:
        """The options that tell a spectrum function the recording's speed."""
        if self.angles:
            return {"angle": self.angles[name]}
        return {"rpm": self.recordings[name].rpm} if self.has_speed else {}


def first_stretch(recording: Recording) -> Recording:
    """As much of a recording as is plotted, so that a page's cost doesn't grow with its length."""
    if len(recording.samples) <= _MOST_SAMPLES:
        return recording
    tach = recording.tach
    if tach is not None:
        timed = recording.tach_kind == "pulse_times"
        tach = tach[tach < _MOST_SAMPLES / recording.rate] if timed else tach[:_MOST_SAMPLES].copy()
    return replace(recording, samples=recording.samples[:_MOST_SAMPLES].copy(), tach=tach)


def specimens_of(
    recordings: dict[str, Recording], *, colors: dict[str, str], machine: Machine | None
) -> Specimens:
    """With their angles where all have one, and the lines of the last one's bearing."""
    angles: dict[str, ShaftAngle] = {}
    with suppress(ShaftwiseError):  # There is no tach, and no clear gear mesh.
        angles = {name: best_angle(one, machine) for name, one in recordings.items()}
    bearing, lines = list(recordings.values())[-1].bearing, {}
    if machine and not bearing and not machine.gears:
        bearing = next(iter(machine.bearings), None)
    if bearing:
        with suppress(ShaftwiseError):  # Only a diagnosis needs the bearing to be a known one.
            lines = machine.fault_orders(bearing) if machine else Bearing.named(bearing).orders
    return Specimens(
        recordings=recordings, colors=colors, angles=angles, machine=machine, bearing_lines=lines
    )


def views(specimens: Specimens, *, shaft: str | None = None) -> list[Block]:
    """Plots of the specimens. A view that they are too short for gives way to the reason."""
    blocks: list[Block] = []
    averaged = specimens.angles and specimens.geared
    for view in (_by_tooth(specimens, shaft) if averaged else _raw(specimens), _spectra(specimens)):
        try:
            blocks.extend(view)
        except ShaftwiseError as error:
            blocks.append(Paragraph(f"A plot is missing here. {error}", quiet=True))
    cut = any(len(one.samples) == _MOST_SAMPLES for one in specimens.recordings.values())
    note = Paragraph(
        f"Of a long recording, the first {_MOST_SAMPLES:,} samples are used.", quiet=True
    )
    return [Columns(blocks), *([note] if cut else [])]


def _raw(specimens: Specimens) -> Iterator[Block]:
    recordings, colors = specimens.recordings, specimens.colors
    rpm = next(iter(recordings.values())).rpm
    seconds = _TURNS_SHOWN * 60 / rpm if rpm else _SECONDS_SHOWN
    yield Plot(
        plot_waveform(recordings, seconds=seconds, colors=colors),
        "A local fault shows as a train of ringing impacts." + _own_scales(specimens),
        title="The start of the signal",
    )
    yield Plot(
        plot_spectrum(recordings, colors=colors),
        "Impacts raise the humps at the structure's resonances.",
        title="Spectrum",
    )
    if specimens.angles:
        yield _speed(specimens)


def _own_scales(specimens: Specimens) -> str:
    return " Each trace has its own scale." if len(specimens.recordings) > 1 else ""


def _speed(specimens: Specimens) -> Plot:
    angles, colors = specimens.angles, specimens.colors
    tachs = all(one.tach is not None for one in specimens.recordings.values())
    if tachs and all(angle.pulses_per_rev >= FEWEST_PULSES for angle in angles.values()):
        return Plot(
            plot_speed_in_turn(angles, colors=colors),
            "The line is the mean over turns, and includes any unevenness of the tach's marks. "
            "The band holds 80% of turns.",
            title="Speed within a turn",
        )
    source = "the tach" if tachs else "the gear mesh where there is no tach"
    return Plot(
        plot_speed(angles, colors=colors), f"Each turn's mean, from {source}.", title="Speed"
    )


def _averages(specimens: Specimens, rotor: Rotor) -> dict[str, SynchronousAverage]:
    return {
        name: tsa(one.samples, rate=one.rate, angle=specimens.angles[name], ratio=rotor.ratio)
        for name, one in specimens.recordings.items()
    }


def _most_impulsive(specimens: Specimens) -> Rotor:
    """The shaft whose difference signal has the highest crest factor in any specimen."""
    crests = {}
    for rotor in specimens.geared:
        with suppress(ShaftwiseError):  # A slow shaft may not make one whole turn.
            parts = [
                gear_signals(a, teeth=rotor.teeth) for a in _averages(specimens, rotor).values()
            ]
            crests[rotor] = max(np.abs(p.difference).max() / p.difference.std() for p in parts)
    return max(specimens.geared, key=lambda rotor: crests.get(rotor, 0))


def _by_tooth(specimens: Specimens, shaft: str | None) -> Iterator[Block]:
    rotor = next((r for r in specimens.geared if r.name == shaft), None) or _most_impulsive(
        specimens
    )
    averages = _averages(specimens, rotor)
    options: dict[str, Any] = {
        "teeth": rotor.teeth,
        "unit": specimens.unit,
        "colors": specimens.colors,
    }
    why = "" if shaft or len(specimens.geared) == 1 else " This is the most impulsive shaft."
    yield Plot(
        plot_average(averages, **options),
        f"What repeats with each turn. Teeth count from a recording's first pulse.{why}",
        title=f"Synchronous average of “{rotor.name}”",
    )
    yield Plot(
        plot_average(averages, part="difference", **options),
        "The average without shaft orders, mesh harmonics and their first sidebands. One damaged "
        "tooth leaves one burst.",
        title="Difference signal",
    )
    yield Plot(
        plot_polar(averages, **options),
        f"Round the {rotor.teeth[0]}-tooth gear, clockwise.",
        title="Difference signal, polar",
    )
    yield _speed(specimens)


def _spectra(specimens: Specimens) -> Iterator[Block]:
    options: dict[str, Any] = {"unit": specimens.unit, "colors": specimens.colors}
    machine, faults = specimens.machine, _fault_lines(specimens)
    if specimens.has_speed:
        meshes = _mesh_lines(machine) if machine else {}
        lines = meshes or faults
        orders = {
            name: order_spectrum(one.samples, rate=one.rate, **specimens.speed_of(name))
            for name, one in specimens.recordings.items()
        }
        yield Plot(
            plot_order_spectrum(orders, lines=lines, harmonics=4 if meshes else 3, **options),
            "A damaged gear raises sidebands round the marked mesh harmonics."
            if meshes
            else "A bearing's own lines rise here only once a fault is advanced.",
            title="Order spectrum",
        )
    envelopes = {
        name: envelope_spectrum(one.samples, rate=one.rate, **specimens.speed_of(name))
        for name, one in specimens.recordings.items()
    }
    highest = None if specimens.has_speed else _HIGHEST_ENVELOPE_HZ
    yield Plot(
        plot_envelope_spectrum(envelopes, lines=faults, highest=highest, **options),
        "How often impacts repeat."
        + " Peaks on a part's marks point to that part." * bool(faults)
        + _own_scales(specimens),
        title="Envelope spectrum",
    )


def _mesh_lines(machine: Machine) -> dict[str, float]:
    """The highest meshes, each named by its gears' tooth counts."""
    return {
        "mesh " + ":".join(str(g.teeth) for g in machine.gears if g.mesh_order == order): order
        for order in machine.mesh_orders[-_MOST_LINES:]
    }


def _fault_lines(specimens: Specimens) -> dict[str, float]:
    """How often a damaged part would strike: a bearing's faults, else each gear's one tooth."""
    if not specimens.has_speed:
        return {}
    teeth = {rotor.name: rotor.ratio for rotor in specimens.geared}
    lines = specimens.bearing_lines or teeth or {"shaft": 1.0}
    return dict(list(lines.items())[:_MOST_LINES])
