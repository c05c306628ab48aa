"""A diagnosis as one row of a table."""

from typing import Any

import polars as pl

from shaftwise.diagnosis.result import BEARING_FAULTS, Diagnosis

GEAR = pl.Struct(
    {"gear": pl.String(), "passes": pl.Boolean()}
    | dict.fromkeys(["score", "depth", "fault_hz", "RMS", "FM4", "m2", "m4"], pl.Float64())
)
"""``m2`` and ``m4`` are the moments of the residual, from which a trend forms NA4."""

ROW = pl.Schema(
    dict.fromkeys(["verdict", "reason", "top_fault", "bearing"], pl.String())
    | {"faults": pl.List(pl.String)}
    | {f"{kind}.{f}": pl.Float64() for kind in ("score", "depth") for f in BEARING_FAULTS}
    | dict.fromkeys(["refined_rpm", "velocity_rms_mm_s", "shaft_1x", "shaft_2x"], pl.Float64())
    | {"rms": pl.Float64(), "kurtosis": pl.Float64(), "gears": pl.List(GEAR)}
)


def as_row(found: Diagnosis) -> dict[str, Any]:
    """The values of ``ROW``. ``top_fault`` is the highest-scoring bearing fault, pass or not."""
    tested = [one for one in found.evidence if one.spectrum]
    strongest = {one.fault: one for one in reversed(tested)}
    measures = ("velocity_rms_mm_s", "shaft_1x", "shaft_2x", "rms", "kurtosis")
    return (
        dict.fromkeys(ROW)
        | {name: getattr(found, name) for name in ("verdict", "reason", "bearing", "faults")}
        | {"top_fault": tested[0].fault if tested else None, "refined_rpm": found.rpm}
        | {f"score.{fault}": one.score for fault, one in strongest.items()}
        | {f"depth.{fault}": one.depth for fault, one in strongest.items()}
        | {name: getattr(found.severity, name) for name in measures}
        | {
            "gears": [
                {
                    "gear": one.part,
                    "passes": one.passes,
                    "score": one.score if one.spectrum else None,
                    "depth": one.depth if one.spectrum else None,
                    "fault_hz": one.expected_hz,
                    "RMS": one.indicators.get("RMS"),
                    "FM4": one.indicators.get("FM4"),
                    "m2": one.indicators.get("residual_m2"),
                    "m4": one.indicators.get("residual_m4"),
                }
                for one in found.gears
            ]
        }
    )
