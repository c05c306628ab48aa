"""What a diagnosis says."""

from dataclasses import asdict, dataclass, field, fields
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

BEARING_FAULTS = ("inner_race", "outer_race", "rolling_element", "cage")
GEAR_FAULT = "gear_tooth"
THRESHOLD = 6.0
"""A fault passes from this score on."""


@dataclass(frozen=True, kw_only=True)
class Line:
    """A line of a fault's comb that stands out of the noise."""

    harmonic: int
    sideband: int
    order: float
    hz: float
    level_db: float
    """Above the local noise."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Spectrum:
    """The envelope spectrum that a piece of evidence was read from."""

    orders: NDArray[np.floating]
    level_db: NDArray[np.float32]
    """Above the local noise."""


@dataclass(frozen=True, kw_only=True)
class Evidence:
    """The case for one fault of one bearing or gear. Orders are of the reference shaft."""

    fault: str
    part: str
    """The bearing's or gear's name."""
    expected_order: float
    expected_hz: float
    score: float = 0.0
    """The significance, lowered where the lines are shallow or have another explanation."""
    significance: float = 0.0
    """-log10 of the chance that noise alone gives such lines."""
    depth: float = 0.0
    """How deeply the lines modulate their band's power. Clear impacts reach 0.5 to 2."""
    found_order: float | None = None
    found_hz: float | None = None
    band_hz: tuple[float, float] | None = None
    whitened: bool = False
    lines: tuple[Line, ...] = ()
    doubt: str | None = None
    """Why significant lines don't pass, or why the fault couldn't be tested."""
    indicators: dict[str, float] = field(default_factory=dict)
    """A gear's condition indicators, where its shaft could be averaged."""
    spectrum: Spectrum | None = field(default=None, repr=False, compare=False)
    """None if the fault couldn't be tested."""

    @property
    def passes(self) -> bool:
        return self.score >= THRESHOLD

    def to_dict(self) -> dict[str, Any]:
        own = {f.name: getattr(self, f.name) for f in fields(self) if f.name != "spectrum"}
        return own | {
            "passes": self.passes,
            "band_hz": self.band_hz and list(self.band_hz),
            "lines": [asdict(line) for line in self.lines],
        }


@dataclass(frozen=True, kw_only=True)
class Severity:
    """How hard the machine shakes."""

    velocity_rms_mm_s: float | None
    """Over 10 to 1,000 Hz, as in ISO 20816. None unless the unit is one of motion."""
    shaft_1x: float | None
    """The peak amplitude at the reference shaft's rate, in ``unit``. None if it isn't resolved."""
    shaft_2x: float | None
    rms: float
    kurtosis: float
    unit: str | None


@dataclass(frozen=True, kw_only=True)
class Diagnosis:
    """A verdict, and the evidence for and against each fault."""

    verdict: str
    """A fault's name, ``no_fault`` or ``inconclusive``."""
    reason: str
    rpm: float
    """The speed that the evidence was read at."""
    speed_source: Literal["tach", "spectrum", "stated"]
    severity: Severity
    evidence: tuple[Evidence, ...]
    """Each fault of each bearing, strongest first."""
    gears: tuple[Evidence, ...] = ()
    threshold: float = THRESHOLD

    @property
    def findings(self) -> list[Evidence]:
        """All that passes, each with its bearing or gear. Bearings come first."""
        return [one for one in (*self.evidence, *self.gears) if one.passes]

    @property
    def faults(self) -> list[str]:
        """The names of the faults that pass."""
        return list(dict.fromkeys(one.fault for one in self.findings))

    @property
    def bearing(self) -> str | None:
        """The bearing that the verdict is about, if it names a bearing's fault."""
        return self.evidence[0].part if self.verdict in BEARING_FAULTS else None

    @property
    def scores(self) -> dict[str, float]:
        """Each bearing fault's highest score."""
        return {
            fault: max((one.score for one in self.evidence if one.fault == fault), default=0.0)
            for fault in BEARING_FAULTS
        }

    def to_dict(self) -> dict[str, Any]:
        """Everything but the spectra, ready for JSON."""
        plain = [
            "verdict",
            "reason",
            "bearing",
            "faults",
            "scores",
            "threshold",
            "rpm",
            "speed_source",
        ]
        listed = ("findings", "evidence", "gears")
        return (
            {name: getattr(self, name) for name in plain}
            | {"severity": asdict(self.severity)}
            | {name: [one.to_dict() for one in getattr(self, name)] for name in listed}
        )
