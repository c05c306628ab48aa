"""What a study gets where it makes no choice of its own."""

from typing import Any

from shaftwise.recordings.sheet_row import SheetRow
from shaftwise.studies.study import Study

_NOTHING_TO_DO = (
    "The recordings were only checked for quality. For a diagnosis, give each its rpm, and a "
    "bearing or a machine. For a model, give the sheet two or more labels."
)


def with_defaults(study: Study, rows: list[SheetRow]) -> Study:
    """The study with its features, models, diagnosis and sample rate, as its rows allow."""
    labelled = [row for row in rows if row.label]
    learns = bool(study.table) or len({row.label for row in labelled}) > 1
    chosen: dict[str, Any] = study.model_dump()
    if study.models is None:
        chosen["models"] = _models(study, labelled) if learns else {}
    if rows and chosen["models"] and not study.features:
        chosen["features"] = _features(study, labelled)
    if study.recordings and not study.models and not study.diagnosis:
        if all((row.rpm or row.tach) and (row.bearing or study.machine) for row in rows):
            chosen["diagnosis"] = {}
        elif not chosen["models"]:
            chosen["notes"] = [*study.notes, _NOTHING_TO_DO]
    rates = {row.rate_hz for row in (labelled if chosen["models"] else rows)}
    if chosen["features"] and len(rates) > 1 and None not in rates:
        # Most features depend on the rate, which would otherwise leak into the label.
        chosen["resample_hz"] = study.resample_hz or min(filter(None, rates))
    return Study.parse(chosen, source="the study's defaults")


def _follows_gears(study: Study, rows: list[SheetRow]) -> bool:
    return bool(study.machine and study.machine.gears) and all(row.tach for row in rows)


def _features(study: Study, rows: list[SheetRow]) -> list[str]:
    return ["gear", "signature"] if _follows_gears(study, rows) else ["statistics", "spectrum"]


def _models(study: Study, rows: list[SheetRow]) -> dict[str, Any]:
    sets = study.features or ([] if study.table else _features(study, rows))
    by_signature = "signature" in sets and not study.multi_label
    return {
        "default": {"steps": ["SignatureClassifier" if by_signature else "LMClassifier"]},
        "forest": {"steps": ["ForestClassifier"]},
    }
