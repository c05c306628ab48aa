"""The features that tell the classes apart, against fault level."""

import polars as pl

from shaftwise.evaluation.results import StudyResults
from shaftwise.features.columns import feature_columns
from shaftwise.reports.blocks import Block, Columns, Heading, Paragraph, Plot
from shaftwise.reports.pages.classes import class_looks
from shaftwise.reports.plots.indicators import plot_indicator

_MOST_ROWS_RANKED = 4000
_ALIKE = 0.95


def telling_features(features: pl.DataFrame, *, most: int) -> dict[str, float]:
    """The features whose ranks differ most between classes, with the share of variance explained.

    The share is Kruskal and Wallis's H / (n - 1). Of features that rank alike, the best is kept.
    """
    labelled = features.drop_nulls("label")
    if labelled["label"].n_unique() < 2:
        return {}
    rows = labelled.sample(min(len(labelled), _MOST_ROWS_RANKED), seed=0)
    columns = pl.selectors.by_name(feature_columns(rows.schema))
    ranks = rows.select("label", columns.rank())
    shares = ranks.select((columns.mean().over("label").var() / columns.var()).fill_nan(0))
    chosen: dict[str, float] = {}
    for name, share in sorted(shares.row(0, named=True).items(), key=lambda item: -(item[1] or 0)):
        if len(chosen) == most or not share:
            break
        alike = (pl.select(pl.corr(ranks[name], ranks[other])).item() for other in chosen)
        if all(abs(correlation) < _ALIKE for correlation in alike):
            chosen[name] = share
    return chosen


def indicators(
    results: StudyResults, where: dict[str, str] | None = None, *, names: list[str] | None = None
) -> list[Block]:
    """Indicators against fault level; on one level's page, against another condition.

    Without ``names``, those that best tell the whole study's classes apart are shown.
    """
    if not len(results.features):
        return []
    rows = results.features.filter(True, *(pl.col(k) == v for k, v in (where or {}).items()))
    shares = telling_features(results.features, most=2 if where else 4)
    if not len(rows) or not (names or shares):
        return []
    varied = [c for c, values in results.conditions.items() if rows[c].drop_nulls().n_unique() > 1]
    if "level" in varied and not rows["level"].null_count():
        against = "level"
    else:
        against = varied[0] if varied and "level" in (where or {}) else "label"
    classes = class_looks(results)
    order = list(classes) if against == "label" else results.conditions[against]
    plots = [
        Plot(
            plot_indicator(rows, name, against=against, order=order, classes=classes),
            f"Class explains {shares[name]:.0%} of the rank variance of {name}."
            if name in shares
            else name,
        )
        for name in names or shares
    ]
    return [
        Heading(f"Indicators against {'class' if against == 'label' else against}"),
        Paragraph(
            f"A mark is a {'row' if results.study.table else 'window'} and a bar is a median. "
            + ("" if names else "These features differ most between the study's classes. ")
            + "The plots describe all the data, and no model or score depends on them."
        ),
        Columns(plots),
    ]
