"""What a study gets where it makes no choice of its own."""

from typing import Any

from shaftwise.recordings.sheet_row import SheetRow
from shaftwise.studies.study import Study

_MODELS = {"default": {"steps": ["LMClassifier"]}, "forest": {"steps": ["ForestClassifier"]}}


def with_defaults(study: Study, rows: list[SheetRow]) -> Study:
    """The study with its features, models and sample rate filled in, as its rows allow."""
    chosen: dict[str, Any] = {}
    learns = study.table is not None or len({row.label for row in rows} - {None}) > 1
    if study.models is None:
        chosen["models"] = _MODELS if learns else {}
    if not study.table and not study.features and (study.models or chosen.get("models")):
        chosen["features"] = ["statistics"]
    rates = {row.rate_hz for row in rows if row.label or not learns}
    if (study.features or "features" in chosen) and len(rates) > 1 and None not in rates:
        # Most features depend on the rate, which would otherwise leak into the label.
        chosen["resample_hz"] = study.resample_hz or min(filter(None, rates))
    return Study.parse(study.model_dump() | chosen, source="the study's defaults")
