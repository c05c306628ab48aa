"""A model's steps, chained: fitted on rows of a feature table, and applied to others."""

import inspect
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from shaftwise.models.spec import ModelSpec


@dataclass
class Pipeline:
    """The columns that a model reads, its transformers, and last its classifier."""

    columns: list[str]
    steps: list[Any]

    @classmethod
    def from_spec(cls, spec: ModelSpec, available: list[str], *, seed: int) -> Self:
        """Unfitted. A step gets ``seed`` unless the study fixes its ``random_state``."""
        steps = spec.build()
        for step in steps:
            if step.get_params().get("random_state", "absent") is None:
                step.set_params(random_state=seed)
        return cls(spec.columns(available), steps)

    @property
    def classifier(self) -> Any:
        return self.steps[-1]

    def fit_transformers(self, rows: pl.DataFrame, y: NDArray[Any], groups: NDArray[Any]) -> Any:
        """Fit every step but the last, and return the last one's input."""
        values = rows.select(self.columns)
        for step in self.steps[:-1]:
            values = _input_of(step, values)
            _fit(step, values, rows, y, groups)
            values = step.transform(values)
        return _input_of(self.classifier, values)

    def fit(self, rows: pl.DataFrame, y: NDArray[Any], groups: NDArray[Any]) -> Self:
        _fit(self.classifier, self.fit_transformers(rows, y, groups), rows, y, groups)
        return self

    def transform(self, rows: pl.DataFrame) -> Any:
        """The classifier's input for these rows."""
        values = rows.select(self.columns)
        for step in self.steps[:-1]:
            values = step.transform(_input_of(step, values))
        return _input_of(self.classifier, values)

    def predict(
        self, rows: pl.DataFrame, classes: list[str]
    ) -> tuple[NDArray[Any], NDArray[np.float64]]:
        """Each row's label (or 0/1 for each class), and its probability for each class."""
        values = self.transform(rows)
        predicted = np.asarray(self.classifier.predict(values))
        if not hasattr(self.classifier, "predict_proba"):
            certain = predicted if predicted.ndim == 2 else predicted[:, None] == np.array(classes)
            return predicted, certain.astype(np.float64)
        found = np.asarray(self.classifier.predict_proba(values), dtype=np.float64)
        if predicted.ndim == 2:
            return predicted, found
        probabilities = np.zeros((len(found), len(classes)))
        probabilities[:, [classes.index(name) for name in self.classifier.classes_]] = found
        return predicted, probabilities


Examples = tuple[pl.DataFrame, NDArray[Any], NDArray[Any]]
"""Rows of a feature table, their targets and their recordings."""


def fit_all(pipelines: list[Pipeline], examples: list[Examples]) -> None:
    """Fit each pipeline on its own examples, in one pass where the classifier can do that."""
    pairs = list(zip(pipelines, examples, strict=True))
    if together := getattr(pipelines[0].classifier, "fit_together", None):
        inputs = [pipeline.fit_transformers(*own) for pipeline, own in pairs]
        together(
            [pipeline.classifier for pipeline in pipelines], inputs, [y for _, y, _ in examples]
        )
    else:
        for pipeline, own in pairs:
            pipeline.fit(*own)


def _input_of(step: Any, values: Any) -> Any:
    if getattr(step, "needs_names", False) or not isinstance(values, pl.DataFrame):
        return values
    return values.to_numpy(order="c").astype(np.float64, copy=False)


def _fit(step: Any, values: Any, rows: pl.DataFrame, y: NDArray[Any], groups: NDArray[Any]) -> None:
    """A step whose ``fit`` asks for them gets each row's recording and its operating point."""
    wanted = inspect.signature(step.fit).parameters
    context = {"groups": groups} if "groups" in wanted else {}
    if "conditions" in wanted:
        context["conditions"] = rows.select(pl.struct("speed", "load").rank("dense")).to_numpy()[
            :, 0
        ]
    step.fit(values, y, **context)
