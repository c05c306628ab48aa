"""From the combs in many envelope spectra to the evidence for one fault."""

import math
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from shaftwise.diagnosis.result import GEAR_FAULT, THRESHOLD, Evidence, Spectrum
from shaftwise.diagnosis.spectra import Spectra
from shaftwise.signal.combs import Combs, Pattern, best_combs
from shaftwise.signal.modulation import Modulation

Scores = NDArray[np.float64]

DEPTHS = (0.3, 0.7)
"""Among other unexplained lines a comb must be this deep, whitened or raw."""
GEAR_DEPTHS = (0.75, 2.2)
"""The same for a gear without a baseline, since run-out and pitch errors modulate sound gears."""
CROWDED = 1.3
"""A spectrum is crowded if its highest unexplained points are this many times those of noise."""
GROWTH = 2.0
"""A line that a healthy baseline has too must be this many times as deep."""

SHALLOW = "are too shallow to tell from a sound machine's"
BEATS = "may be the beat of two tones"
DENSER = "belong to a denser comb, such as another shaft's"
IN_BASELINE = "are in the baseline too"


@dataclass(frozen=True, kw_only=True)
class Suspect:
    """One fault of one part."""

    fault: str
    part: str
    pattern: Pattern
    shaft: float
    """The order of the part's shaft."""
    must_be_deep: bool = False
    """Whether sound machines show this pattern faintly as a rule."""

    def untested(self, shaft_hz: float, doubt: str | None = None) -> Evidence:
        order = self.pattern.order
        return Evidence(
            fault=self.fault,
            part=self.part,
            expected_order=order,
            expected_hz=order * shaft_hz,
            doubt=doubt,
        )


@dataclass(frozen=True, kw_only=True)
class Reading:
    """The evidence for a fault, with where it was read."""

    suspect: Suspect
    evidence: Evidence
    row: int
    order: float
    smear: float
    suspicion: float
    """The best score if depth is not asked for. For a bearing, only whitened bands count."""

    def changed(self, **evidence: Any) -> Self:
        return replace(self, evidence=replace(self.evidence, **evidence))

    def doubted(self, doubt: str) -> Self:
        return self.changed(score=min(self.evidence.score, THRESHOLD / 2), doubt=doubt)


def weigh(spectra: Spectra, suspect: Suspect, baseline: Spectra | None = None) -> Reading:
    """The band in which a fault's pattern scores highest."""
    found, pattern = spectra.rest, suspect.pattern
    combs = best_combs(found, pattern)
    significance = np.maximum(combs.significance - math.log10(len(found.levels)), 0)
    clearest = int(significance.argmax())
    family = spectra.family(
        combs.orders[clearest], pattern.sideband or suspect.shaft, combs.smears[clearest]
    )
    crowding = spectra.crowding(family, max(6.5 * pattern.order, 8 * suspect.shaft))
    uncapped = significance / crowding
    caps = _caps(found, combs, suspect, crowding, baseline.rest if baseline else None)
    caps[DENSER] = _denser_comb_caps(
        spectra, combs, suspect, np.min([uncapped, *caps.values()], 0), uncapped
    )
    scores, known = np.min([uncapped, *caps.values()], axis=0), caps[IN_BASELINE] == 0
    row, is_gear = int(scores.argmax()), suspect.fault == GEAR_FAULT
    if scores[row] < THRESHOLD and (is_gear or known[clearest]):
        row = int(uncapped.argmax())
    score = float(scores[row])
    if score >= THRESHOLD:  # Of the bands that pass, the most significant shows the fault best.
        row = int(np.where(scores >= THRESHOLD, significance, 0).argmax())
    order, smear = float(combs.orders[row]), float(combs.smears[row])
    evidence = replace(
        suspect.untested(found.shaft_hz),
        score=score,
        significance=float(significance[row]),
        depth=float(combs.depths[row]),
        found_order=order,
        found_hz=order * found.shaft_hz,
        band_hz=tuple(found.bands_hz[row].tolist()),
        whitened=bool(found.whitened[row]),
        lines=spectra.lines(row, order, pattern.sideband, smear),
        doubt=min(caps, key=lambda d: caps[d][row])
        if scores[row] < THRESHOLD <= uncapped[row]
        else None,
        spectrum=Spectrum(
            orders=np.arange(found.tones.size) * found.step,
            level_db=10 * np.log10(spectra.whole.levels[row] + 1e-3),
        ),
    )
    open_rows = (found.whitened | is_gear) & ~known & np.isinf(caps[DENSER])
    suspicion = float(np.max(uncapped, where=open_rows, initial=0))
    return Reading(
        suspect=suspect, evidence=evidence, row=row, order=order, smear=smear, suspicion=suspicion
    )


def _caps(
    found: Modulation, combs: Combs, suspect: Suspect, crowding: Scores, baseline: Modulation | None
) -> dict[str, Scores]:
    """For each doubt, the highest score that it leaves each row."""
    crowded = (crowding > CROWDED) | (np.quantile(crowding[~found.whitened], 0.75) > CROWDED)
    depths = GEAR_DEPTHS if suspect.fault == GEAR_FAULT and baseline is None else DEPTHS
    known = np.zeros_like(crowded)
    if baseline is not None:
        present, before = _in_baseline(baseline, found, suspect.pattern)
        known = present & (combs.depths < GROWTH * before)
        crowded &= combs.depths < 2 * GROWTH * before
    # A band still crowded after whitening is ruled by the skirts of loud tones, which beat too.
    needed = np.where(found.whitened, depths[0] * np.sqrt(np.maximum(crowding / 2, 1)), depths[1])
    deep_enough = THRESHOLD * (combs.depths / needed) ** 2
    second, first = np.sort(combs.powers)[:, -2:].T
    return {
        IN_BASELINE: np.where(known, 0, np.inf),
        SHALLOW: np.where(crowded | suspect.must_be_deep, deep_enough, np.inf),
        # Two tones beat with one deep line, and the logarithm adds only faint harmonics to it.
        BEATS: np.where(~found.whitened & (second < first / 16), 1, np.inf),
    }


def _denser_comb_caps(
    spectra: Spectra, combs: Combs, suspect: Suspect, scores: Scores, uncapped: Scores
) -> Scores:
    """Caps the best rows until one is free of a denser comb, and all rows if four are not."""
    own = [suspect.shaft, suspect.pattern.sideband]
    if suspect.fault == "rolling_element":
        own.append(suspect.pattern.order / 2)  # Its spin.
    caps = np.full(len(scores), np.inf)
    for row in np.argsort(-scores)[:4].tolist():
        unimportant = uncapped[row] < THRESHOLD or scores[row] < THRESHOLD / 2
        if unimportant or not spectra.in_denser_comb(row, combs.orders[row], own):
            return caps
        caps[row] = THRESHOLD / 2
    return np.full(len(scores), THRESHOLD / 2)


def _in_baseline(
    baseline: Modulation, found: Modulation, pattern: Pattern
) -> tuple[NDArray[np.bool_], NDArray[np.float64]]:
    """For each row of ``found``: whether the baseline has the comb in that band, and how deep."""
    combs = best_combs(baseline, pattern)
    apart = np.abs(np.log(found.bands_hz[:, None] / baseline.bands_hz)).sum(axis=2)
    rows = np.where(found.whitened[:, None] == baseline.whitened, apart, np.inf).argmin(axis=1)
    # A comb that is plain in one band is there, under the noise, in its neighbours too.
    known = (combs.significance[rows] > 2) | (combs.significance.max() > THRESHOLD)
    return known, combs.depths[rows]
