"""From held-out predictions to scores for each fold, and their summary with intervals."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl

from shaftwise.evaluation.metrics import accuracy_interval, interval, macro_auroc
from shaftwise.evaluation.table import LabelledTable
from shaftwise.studies.splits import Split, held_out_column, strictness
from shaftwise.studies.study import MOST_CONDITION_VALUES

AUROC_DRAWS = 400
SCORES = pl.Schema(
    dict.fromkeys(["model", "split", "condition", "fold"], pl.String())
    | {"seed": pl.Int64(), "metric": pl.String(), "value": pl.Float64()}
)
SUMMARY = pl.Schema(
    dict.fromkeys(["model", "split", "condition", "metric"], pl.String())
    | dict.fromkeys(["value", "low", "high"], pl.Float64())
    | {"over": pl.String(), "groups": pl.Int64(), "strictness": pl.Int64()}
)


def score(
    data: LabelledTable, predictions: pl.DataFrame, splits: dict[str, Split], conditions: list[str]
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The tables ``scores`` and ``summary``.

    The summary's accuracy is over all held-out predictions; its AUROC is the mean of the folds'.
    """
    conditions = [
        name
        for name in conditions
        if data.column(name).drop_nulls().n_unique() <= MOST_CONDITION_VALUES
    ]
    scores: list[dict[str, Any]] = []
    summary: list[dict[str, Any]] = []
    for (model, name), own in predictions.group_by("model", "split", maintain_order=True):
        scored = _Scored(data, own, splits[str(name)])
        names = {"model": model, "split": name, "strictness": strictness(splits[str(name)])}
        for folds, overall in [*scored.accuracies(conditions), *scored.aurocs()]:
            scores += [names | overall | fold for fold in folds]
            summary.append(names | overall | {"over": scored.over})
    return pl.DataFrame(scores, SCORES), pl.DataFrame(summary, SUMMARY)


Scored = tuple[list[dict[str, Any]], dict[str, Any]]


class _Scored:
    """One model's predictions on one split."""

    def __init__(self, data: LabelledTable, predictions: pl.DataFrame, split: Split) -> None:
        self.data, self.predictions = data, predictions
        self.rows = np.searchsorted(data.frame["window"], predictions["window"])
        self.truth = data.membership[self.rows]
        self.over = "recording"
        self.groups = data.groups[self.rows]
        if strictness(split) == 4 and (column := held_out_column(split)):
            self.over, self.groups = column, data.codes(column)[self.rows]

    def accuracies(self, conditions: list[str]) -> Iterator[Scored]:
        predicted = self.data.labels.membership(self.predictions["predicted"].to_list())
        marked = self.predictions.select(
            "fold", "seed", right=(predicted == self.truth).all(axis=1), group=self.groups
        )
        yield self._accuracy("all", marked)
        for column in dict.fromkeys(["label", *conditions]):
            valued = marked.with_columns(value=self.data.column(column)[self.rows]).drop_nulls()
            for (value,), own in valued.group_by("value", maintain_order=True):
                yield self._accuracy(f"{column}={value}", own)

    def _accuracy(self, condition: str, marked: pl.DataFrame) -> Scored:
        folds = marked.group_by("fold", "seed", maintain_order=True).agg(value=pl.mean("right"))
        groups = marked.group_by("group").agg(pl.sum("right"), pl.len())
        low, high = accuracy_interval(groups["right"].to_numpy(), groups["len"].to_numpy())
        overall = {"condition": condition, "metric": "accuracy", "value": marked["right"].mean()}
        return folds.to_dicts(), overall | {"low": low, "high": high, "groups": len(groups)}

    def aurocs(self) -> Iterator[Scored]:
        """Nothing if no fold tests two classes. The interval is for multi-label studies."""
        names, groups = np.unique(self.groups, return_inverse=True)
        draws = AUROC_DRAWS if self.data.labels.multi_label else 0
        weights = np.random.default_rng(0).exponential(size=(len(names), 1 + draws))
        weights[:, 0] = 1
        probabilities = self.predictions[[f"p.{name}" for name in self.data.classes]].to_numpy()
        indexed = self.predictions.select("fold", "seed").with_row_index()
        folds, areas = [], []
        for (fold, seed), own in indexed.group_by("fold", "seed", maintain_order=True):
            rows = own["index"].to_numpy()
            area = macro_auroc(self.truth[rows], probabilities[rows], weights[groups[rows]])
            if area is not None:
                folds.append({"fold": fold, "seed": seed, "value": area[0][0]})
                areas.append(area)
        if areas:
            values, counts = np.swapaxes(areas, 0, 1)
            value, *drawn = np.average(values, axis=0, weights=counts)
            # Where every draw is perfect, an interval of no width would claim certainty.
            varies = drawn and np.ptp(drawn) > 1e-12
            low, high = interval(np.array(drawn), value) if varies else (None, None)
            overall = {"condition": "all", "metric": "macro_auroc", "value": value}
            yield folds, overall | {"low": low, "high": high, "groups": len(names)}
