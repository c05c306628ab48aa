"""What can be found wrong with a study before any recording is read."""

from collections.abc import Iterator
from contextlib import contextmanager

from shaftwise.errors import ShaftwiseError, suggestion
from shaftwise.evaluation.experiments.experiment import Experiment
from shaftwise.recordings.sheet_row import SheetRow
from shaftwise.studies.listed_folds import read_listed_folds
from shaftwise.studies.loading import sheet_columns
from shaftwise.studies.splits import ListedSplit
from shaftwise.studies.study import Study

_MEASURED = {"window", "windows", "start_s", "end_s", "seconds", "fingerprint", "quality"}
_MEASURED |= {"left_out", "read", "row", "sheet_row"}
_PREDICTED = {"model", "split", "fold", "seed", "predicted"}
"""Columns of the results. Every condition stands beside the first, and reported ones beside all."""


def study_problems(
    study: Study, rows: list[SheetRow], experiments: dict[str, Experiment]
) -> list[str]:
    """A line for each problem, starting with the study's key."""
    found = []

    @contextmanager
    def at(key: str) -> Iterator[None]:
        try:
            yield
        except ShaftwiseError as error:
            found.append(f"{key}: {error}")

    with at("simulation"):
        if study.simulation:
            study.simulation.check(study.machine)
    for name, feature_set in study.features.items():
        with at(f"features.{name}"):
            feature_set.check(study.machine)
    sets = ["table"] if study.table else list(study.features)
    for name, spec in (study.models or {}).items():
        with at(f"models.{name}"):
            spec.build()
            for pattern in spec.features:
                if "*" not in (wanted := pattern.split(".")[0]) and wanted not in sets:
                    raise ShaftwiseError(
                        f'"{pattern}" is in none of the study\'s feature sets. '
                        + suggestion(f"{wanted}.*", [f"{own}.*" for own in sets])
                    )
    for name, experiment in experiments.items():
        with at(f"experiments.{name}"):
            _require(experiment.split, list(study.splits or {}), "split")
    columns = ["recording", *sheet_columns(rows)]
    for name, split in (study.splits or {}).items():
        with at(f"splits.{name}"):
            for column in split.columns() if rows else []:
                _require(column, columns, "column")
            if isinstance(split, ListedSplit):
                read_listed_folds(split.folds)
    with at("recordings" if rows else "table"):
        own = {*columns, *(study.table.conditions if study.table else [])}
        for name in sorted(own & _MEASURED | set(study.reports.conditions) & _PREDICTED):
            raise ShaftwiseError(f'the results have a column "{name}" of their own. Rename yours.')
    with at("reports"):
        for column in study.reports.conditions if rows else []:
            _require(column, columns, "column")
        if study.reports.notebook and not study.reports.notebook.is_file():
            raise ShaftwiseError(f"there is no notebook {study.reports.notebook}. Check the path.")
    with at("classes"):
        labels = list({row.label for row in rows if row.label})
        if len(study.labels.completed(labels).classes) == 1 and study.multi_label:
            raise ShaftwiseError('the labels name only one fault. Remove "multi_label".')
        if rows and study.models and len(labels) < 2:
            raise ShaftwiseError('a model needs two labels. Label the sheet, or remove "models".')
    return found


def _require(name: str, known: list[str], kind: str) -> None:
    if name not in known:
        raise ShaftwiseError(f'there is no {kind} "{name}". {suggestion(name, known)}')
