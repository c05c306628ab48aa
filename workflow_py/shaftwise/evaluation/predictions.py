"""Held-out predictions of one model."""

import polars as pl

from shaftwise.evaluation.table import Fold, LabelledTable
from shaftwise.models.pipeline import Pipeline, fit_all
from shaftwise.models.spec import ModelSpec

FOLDS_AT_ONCE = 40
"""Bounds the number of fitted models and training sets held in memory."""


def held_out_predictions(data: LabelledTable, spec: ModelSpec, folds: list[Fold]) -> pl.DataFrame:
    """Fit the model anew on each fold's training rows, and predict its test rows.

    The columns are fold, seed, window, predicted and ``p.<class>``.
    """
    tables = []
    for start in range(0, len(folds), FOLDS_AT_ONCE):
        chunk = folds[start : start + FOLDS_AT_ONCE]
        pipelines = [Pipeline.from_spec(spec, data.feature_names, seed=fold.seed) for fold in chunk]
        fit_all(pipelines, [data.examples(fold.train) for fold in chunk])
        for fold, pipeline in zip(chunk, pipelines, strict=True):
            rows = data.frame[fold.test]
            predicted, probabilities = pipeline.predict(rows, data.classes)
            tables.append(
                rows.select(
                    fold=pl.lit(fold.name),
                    seed=pl.lit(fold.seed, pl.Int64),
                    window="window",
                    predicted=pl.Series(data.labels.names(predicted)),
                ).hstack(
                    pl.DataFrame(probabilities, [f"p.{c}" for c in data.classes], orient="row")
                )
            )
    return pl.concat(tables)
