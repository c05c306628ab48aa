"""The verdict that an examination supports, and its reason in a sentence or two."""

from shaftwise.diagnosis.examination import Examination
from shaftwise.diagnosis.result import GEAR_FAULT, THRESHOLD, Evidence
from shaftwise.diagnosis.weighing import IN_BASELINE, SHALLOW

NEAR_MISS = 0.75 * THRESHOLD
MOST_DRIFT = 0.015
"""A speed that wanders further than this either way smears a fault's lines into the noise."""


def judge(found: Examination) -> tuple[str, str]:
    readings = (*found.bearings, *found.gears)
    passing = [reading.evidence for reading in readings if reading.evidence.passes]
    if passing:
        return passing[0].fault, _named(passing, [r.evidence for r in readings] + [*found.untested])
    if not readings:
        return "inconclusive", f"Nothing could be tested, since {found.untested[0].doubt}."
    suspicious = [
        reading.evidence
        for reading in found.bearings
        if reading.suspicion >= THRESHOLD
        or reading.evidence.score
        >= (THRESHOLD / 2 if reading.evidence.doubt == SHALLOW else NEAR_MISS)
    ]
    if suspicious:
        cases = "; ".join(
            f"lines at the order of {_title(one)} {one.doubt or 'are too weak to be sure of'}"
            for one in suspicious[:3]
        )
        return "inconclusive", (
            f"The evidence is mixed: {cases}. A longer record, another speed or a healthy baseline "
            "may settle it."
        )
    gears = sorted(found.gears, key=lambda reading: -reading.suspicion)
    if knocking := [reading.evidence for reading in gears if reading.suspicion >= THRESHOLD]:
        rates = {one.expected_order: f"{one.part} ({one.found_hz:.3g} Hz)" for one in knocking}
        return "inconclusive", (
            f"The envelope has lines at the fault rate of {', '.join(rates.values())}, "
            "but no deeper than sound gears can make them. A healthy baseline would settle it."
            + (" No bearing fault was found." if found.bearings else "")
        )
    # A cage is the slowest part, and the rarest to fail first.
    if missed := [one for one in found.untested if one.fault not in ("cage", GEAR_FAULT)]:
        return "inconclusive", (
            f"No fault was found, but {_title(missed[0])} couldn't be tested, since "
            f"{missed[0].doubt}."
        )
    if found.drift > MOST_DRIFT:
        return "inconclusive", (
            f"No fault was found, but the speed wanders by {found.drift:.1%} either way, which "
            "would smear a fault's lines. Give a tach."
        )
    reason = "No fault's lines stand out from the noise and from shaft and mains harmonics."
    if known := [r.evidence for r in readings if r.evidence.doubt == IN_BASELINE]:
        reason = f"Lines at the order of {_title(known[0])} {IN_BASELINE}, and haven't grown."
    if found.speed_source == "stated":
        reason += " No shaft line confirms the speed, so this holds only if it is right and steady."
    if found.untested:
        cases = "; ".join(f"{_title(one)}, since {one.doubt}" for one in found.untested)
        reason += f" Not tested: {cases}."
    return "no_fault", reason


def _named(passing: list[Evidence], everything: list[Evidence]) -> str:
    best = passing[0]
    assert best.band_hz is not None
    harmonics = len({line.harmonic for line in best.lines})
    sidebands = sum(line.sideband != 0 for line in best.lines)
    seen = f"{harmonics} harmonic{'s' * (harmonics != 1)}" if harmonics else "a broad line"
    seen += f" and {sidebands} sideband{'s' * (sidebands != 1)}" if sidebands else ""
    reason = (
        f"The envelope from {best.band_hz[0]:,.0f} to {best.band_hz[1]:,.0f} Hz shows {seen} at "
        f"{best.found_hz:.4g} Hz, where {_title(best)} would strike at {best.expected_hz:.4g} Hz."
    )
    if best.significance < best.score:
        reason += " It also swells and fades at the cage's rate."
    twins = [
        one.part
        for one in everything
        if one.fault == best.fault
        and one.part != best.part
        and abs(one.expected_order / best.expected_order - 1) < 0.005
    ]
    if twins:
        reason += f" {' and '.join(twins)} would give the same lines."
    if others := [one for one in passing[1:] if one.part not in twins]:
        reason += f" Also found: {', '.join(map(_title, others))}."
    return reason


def _title(evidence: Evidence) -> str:
    if evidence.fault == GEAR_FAULT:
        return f"a damaged tooth or run-out of {evidence.part}"
    article = "an" if evidence.fault[0] in "io" else "a"
    return f"{article} {evidence.fault.replace('_', '-')} fault of {evidence.part}"
