"""Weighing the faults of a machine's bearings against each other."""

from dataclasses import replace

import numpy as np

from shaftwise.diagnosis.result import THRESHOLD
from shaftwise.diagnosis.spectra import Spectra
from shaftwise.diagnosis.weighing import DEPTHS, Reading, Suspect, weigh

HIDDEN = "lie on harmonics of a shaft or the mains"
_ECHO = "come with a stronger fault"
_CARRIED = "come from a damaged element passing through the load zone"
_SAME = 0.01
"""Orders within this share of each other are one comb."""


def read_bearings(
    spectra: Spectra, suspects: list[Suspect], baseline: Spectra | None
) -> list[Reading]:
    """Each suspect's evidence, strongest first. A line counts for one fault only.

    The strongest fault takes its harmonics and sidebands, and the others are weighed on the rest.
    """
    settled: list[Reading] = []
    while suspects:
        readings = [weigh(spectra, suspect, baseline) for suspect in suspects]
        if settled:
            readings = [_unless_echo(spectra, reading, settled) for reading in readings]
        readings = _with_cage_rates_assigned(spectra, readings, baseline)
        # Of bearings with the same lines, the first listed is named.
        best = max(readings, key=lambda reading: reading.evidence.score)
        if not best.evidence.passes:
            settled += readings if settled else [_or_hidden(spectra, r, baseline) for r in readings]
            break
        best = _by_sidebands(best, readings)
        settled.append(best)
        own = best.suspect
        spectra = spectra.without(
            spectra.family(best.order, own.pattern.sideband or own.shaft, max(best.smear, 0.002))
        )
        suspects = [suspect for suspect in suspects if suspect is not own]
    first = settled[0].evidence.score if settled and settled[0].evidence.passes else np.inf
    # Taking lines away can clear the ground for another fault, but can't make it the strongest.
    settled[1:] = [r.changed(score=min(r.evidence.score, 0.999 * first)) for r in settled[1:]]
    return sorted(settled, key=lambda reading: -reading.evidence.score)


def _by_sidebands(best: Reading, readings: list[Reading]) -> Reading:
    """Where a bearing's geometry puts two faults on the same lines, their sidebands decide."""

    def support(reading: Reading) -> float:
        if not reading.suspect.pattern.sideband:
            return 1.5
        return sum(line.sideband != 0 for line in reading.evidence.lines)

    alike = [
        reading
        for reading in readings
        if reading.suspect.part == best.suspect.part
        and reading.evidence.passes
        and abs(reading.order / best.order - 1) < _SAME
    ]
    return max(alike, key=support)


def _unless_echo(spectra: Spectra, reading: Reading, stronger: list[Reading]) -> Reading:
    """Doubts what a stronger fault brings with it.

    The two races' orders sum to a whole number, so one's far sidebands land on the other. And the
    elements differ a little, so any fault's impacts vary at the cage's rate.
    """
    if not reading.evidence.passes:
        return reading
    offsets = reading.suspect.shaft * np.array([2.0, 3.0])
    multiples = [reading.order / other.order for other in stronger]
    if (
        any(abs(ratio / k - 1) < _SAME for ratio in multiples for k in (1, 2, 3))
        or not spectra.stands_out(reading.row, reading.order, offsets)
        or (reading.suspect.fault == "cage" and not _knocks(spectra, reading))
    ):
        return reading.doubted(_ECHO)
    return reading


def _knocks(spectra: Spectra, reading: Reading) -> bool:
    """Whether the harmonics reach as high as those of an impact do, and of a smooth swell don't."""
    powers = spectra.powers(reading.row, reading.order * np.arange(1, 11))
    return bool(np.median(powers[4:]) > powers[:4].mean() / 8)


def _with_cage_rates_assigned(
    spectra: Spectra, readings: list[Reading], baseline: Spectra | None
) -> list[Reading]:
    """Lines at the cage's rate count for a rolling element that has lines of its own.

    A damaged element is loaded for part of each turn of the cage, so its impacts swell and fade
    at that rate. A broken cage knocks, and its harmonics reach as high as the element's order.
    """
    by_name = {(r.suspect.part, r.suspect.fault): r for r in readings}
    for (part, fault), cage in list(by_name.items()):
        element = by_name.get((part, "rolling_element"))
        if fault != "cage" or element is None or not cage.evidence.passes:
            continue
        if knocks := _knocks(spectra, cage):
            apart = spectra.without(spectra.family(cage.order, 0, cage.smear))
            element = weigh(apart, element.suspect, baseline)
        if element.evidence.passes if knocks else element.suspicion >= THRESHOLD / 3:
            score = element.evidence.score + cage.evidence.score
            element = element.changed(score=score, doubt=None)
            by_name[part, fault] = cage.doubted(_CARRIED)
        by_name[part, "rolling_element"] = element
    return list(by_name.values())


def _or_hidden(spectra: Spectra, reading: Reading, baseline: Spectra | None) -> Reading:
    """Looks again at a deep comb that only the discounting of known lines has removed."""
    suspect = reading.suspect
    sharp = replace(suspect.pattern, smears=(0.0,), sideband=0)
    low, high = (
        int(sharp.order * (1 + side * sharp.tolerance) / spectra.whole.step) for side in (-1, 1)
    )
    points = low + np.flatnonzero(spectra.explained[low : high + 1])
    powers = spectra.whole.levels[:, points] * spectra.whole.noise[:, points]
    if powers.max(initial=0) < min(DEPTHS) ** 2 / 8:
        return reading
    bare, bare_baseline = (
        s and replace(s, explained=s.explained & False) for s in (spectra, baseline)
    )
    assert bare is not None
    found = weigh(bare, replace(suspect, pattern=sharp, must_be_deep=True), bare_baseline)
    offsets = suspect.shaft * np.array([1.0, 2.0])
    if not (found.evidence.passes and bare.stands_out(found.row, found.order, offsets)):
        return reading
    if suspect.fault == "rolling_element" and _has_cage_sidebands(spectra, found, suspect):
        lines = bare.lines(found.row, found.order, suspect.pattern.sideband, 0)
        return replace(found.changed(lines=lines), suspect=suspect)
    return replace(found.doubted(HIDDEN), suspect=suspect, suspicion=found.evidence.score)


def _has_cage_sidebands(spectra: Spectra, found: Reading, suspect: Suspect) -> bool:
    """No shaft or mains line has sidebands at the cage's rate."""
    lines = spectra.lines(found.row, found.order, suspect.pattern.sideband, 0)
    plain = [
        line.order for line in lines if line.sideband and line.harmonic <= 3 and line.level_db > 10
    ]
    main = spectra.powers(found.row, found.order * np.arange(1, 4)).mean()
    return len(plain) >= 5 and bool(
        np.median(spectra.powers(found.row, np.array(plain))) > main / 25
    )
